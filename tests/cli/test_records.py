"""`decode`: trained systems, trees, alignments and saved forests."""

import shutil

import pytest

import lmsearch as ls

RULES = "[X] ||| [X] noir ||| black [1] ||| F=1 ||| 1-0\n[X] ||| chat ||| cat ||| F=1 ||| 0-0\n"
WEIGHTS = "LanguageModel 1\nF 1\nPassThrough -9\nWordPenalty -1\n"


@pytest.fixture
def model(write, toy_arpa):
    return "--lm", toy_arpa, "--grammar", write(RULES, "rules"), "--weights", write(WEIGHTS, "w")


def test_trees_and_alignments_are_fields(command, model):
    flags = "--print-tree", "--print-alignment", "--no-pass-through"
    assert command("decode", *model, *flags, stdin="chat noir\nzzz\n").stdout.splitlines() == [
        "black cat ||| 0-1 1-0 ||| (S (X black (X cat)))",
        " |||  ||| ",
    ]
    listed = command("decode", *model, "--kbest", 1, "--print-tree", stdin="(\n").stdout
    assert listed.split(" ||| ")[1::3] == ["(", "(S (X -LRB-))\n"]


def test_saved_forests_decode_alike_with_no_model(command, model, tmp_path):
    text, folder = f"chat noir\n\n{'a ' * 1001}\nnoir chat\n", tmp_path / "new/forests"
    flags = "--kbest", 3, "--print-alignment", "--threads", 2

    def fields(*arguments, **options):
        lines = command("decode", *arguments, *flags, **options).stdout.splitlines()
        return [[*line.split(" ||| ")[:2], *line.split(" ||| ")[3:]] for line in lines]

    first = fields(*model, "--save-forests", folder, stdin=text)
    assert len(first) == 7
    assert sorted(fields("--forests", folder, *model[-2:])) == sorted(first)
    again = command("decode", *model, "--save-forests", folder, stdin=text, status=1)
    assert "has forests already" in again.stderr
    assert ls.Forest.load(folder / "0").count_derivations() > 1


def test_a_system_that_has_moved_translates(command, stored, tmp_path, toy_arpa, write):
    system = shutil.copytree(stored / "v1.system", tmp_path / "elsewhere")
    done = command("decode", "--system", system, "--threads", 2, stdin="chat noir\n\nchat\n")
    assert (done.stdout, done.stderr) == ("black cat\n\ncat\n", "")
    extra = "--lm", f"B={toy_arpa}", "--weights", write("LanguageModel 1\nB 1\nPassThrough 99")
    listed = command("decode", "--system", system, *extra, "--kbest", 1, stdin="chat\n").stdout
    assert listed.startswith("0 ||| chat ||| ")
    assert " B=" in listed


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--grammar rules", "--grammar is unused"),
        ("--no-glue", "--no-glue is unused"),
        ("--lattices a.plf", "--lattices is unused"),
    ],
)
def test_what_a_system_has_no_use_for_is_refused(command, stored, options, message):
    arguments = "--system", stored / "v1.system", *options.split()
    assert message in command("decode", *arguments, status=1).stderr
