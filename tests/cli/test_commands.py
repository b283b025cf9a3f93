"""The commands, run as a user would."""

import gzip
import os
import pty
import signal
import subprocess
import sys

import pytest
from pytest import approx

import lmsearch as ls

TALK_SENTENCE = "Le garçon a vu l'homme avec un télescope"
TALK_TRANSLATION = "the boy saw the man with a telescope"


@pytest.fixture
def search_options(toy, toy_arpa):
    return ["decode", "--lm", toy_arpa, "--weights", toy / "toy.weights"]


@pytest.fixture
def decode_options(search_options, toy):
    return [*search_options, "--grammar", toy / "toy.scfg"]


def start(arguments, **pipes):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | pipes
    return subprocess.Popen(
        [sys.executable, "-m", "lmsearch", *map(str, arguments)],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        **pipes,
    )


def test_the_demo_shows_the_model_at_work_and_a_search_error(command, tmp_path):
    first = command("demo", cwd=tmp_path).stdout.split("\n\n")[1].splitlines()
    rows = {line[:24].strip(): line for line in first[2:]}
    assert first[0].startswith(TALK_SENTENCE)
    assert "waiter" in rows["without the model"]
    assert rows["cube pruning, beam 1"].endswith("search error")
    for name in ["cube pruning, beam 30", "incremental, beam 30", "exact"]:
        assert rows[name].endswith(TALK_TRANSLATION)


@pytest.mark.parametrize("search", ["incremental", "cube", "cube-pop", "exhaustive"])
def test_decode(command, decode_options, search):
    done = command(*decode_options, "--search", search, "--beam", "none", stdin=TALK_SENTENCE)
    assert (done.stdout, done.stderr) == (TALK_TRANSLATION + "\n", "")


def test_kbest_lines(command, decode_options, toy):
    weights = ls.Weights.load(toy / "toy.weights")
    for flags, distinct in [([], False), (["--unique"], True)]:
        output = command(*decode_options, "--kbest", 4, *flags, stdin=f"chat\n{TALK_SENTENCE}")
        records = [line.split(" ||| ") for line in output.stdout.splitlines()]
        assert [record[0] for record in records] == ["0"] * (2 if distinct else 3) + ["1"] * 4
        assert (len({record[1] for record in records}) == len(records)) == distinct
        for _, _, features, score in records:
            values = {name: float(v) for name, v in (f.split("=") for f in features.split())}
            assert weights.dot(values) == approx(float(score), abs=1e-5)


@pytest.mark.parametrize("threads", [1, 3])
def test_bad_lines_keep_their_records(command, decode_options, threads):
    options = [*decode_options, "--no-pass-through", "--threads", threads]
    text = "chat\n\nqq\n" + "chat " * 1001 + "\nrouge\n"
    done = command(*options, stdin=text)
    assert done.stdout == "cat\n\n\n\nred\n"
    unused, no_parse, too_long = done.stderr.splitlines()
    assert "the weight PassThrough matches no feature" in unused
    assert "line 3: no parse" in no_parse
    assert "line 4: the sentence has 1,001 words" in too_long
    records = command(*options, "--kbest", 1, stdin=text).stdout.splitlines()
    assert [record.split(" ||| ")[0] for record in records] == list("01234")


def test_threads_and_compressed_input_change_nothing(command, decode_options, toy, write):
    text = (toy / "toy.fr").read_text(encoding="utf-8") * 40
    options = [*decode_options, "--kbest", 3]
    packed = write(gzip.compress(("\ufeff" + text.replace("\n", "\r\n")).encode()), "input.gz")
    assert command(*options, "--threads", 4, packed).stdout == command(*options, stdin=text).stdout


def test_awkward_words_pass_through_in_any_locale(command, decode_options):
    text = "[note] [1] ||| <s> ☃\n"
    environment = {**os.environ, "LC_ALL": "C", "PYTHONIOENCODING": "ascii"}
    assert command(*decode_options, stdin=text, env=environment).stdout == text


def test_decoding_saved_forests(command, search_options, toy, tmp_path):
    grammar = ls.Grammar.load(toy / "toy.scfg")
    for number in range(11):
        forest = grammar.parse(TALK_SENTENCE if number == 2 else "chat")
        forest.save(tmp_path / f"{number}.gz", format="lazy" if number % 2 else "lmsearch")
    expected = ["cat", "cat", TALK_TRANSLATION] + ["cat"] * 8
    assert command(*search_options, "--forests", tmp_path).stdout.splitlines() == expected
    (tmp_path / "4.gz").unlink()
    assert "no forest 4" in command(*search_options, "--forests", tmp_path, status=1).stderr


@pytest.mark.parametrize("option", ["--lm", "--weights", "--grammar"])
def test_a_bad_or_missing_file_is_one_line_of_error(command, decode_options, write, option):
    path, at = write("nonsense\n"), decode_options.index(option)
    others = [*decode_options[:at], *decode_options[at + 2 :]]
    done = command(*others, option, path, status=1)
    assert done.stderr.startswith(f"lmsearch: error: {path}, line 1: ")
    done = command(*others, option, "absent", status=1)
    assert done.stderr == "lmsearch: error: absent: No such file or directory\n"


@pytest.mark.parametrize("threads", [1, 2])
def test_each_line_is_answered_at_once_and_ctrl_c_ends_quietly(decode_options, threads):
    with start([*decode_options, "--threads", threads]) as child:
        for source, target in [(b"chat\n", b"cat\n"), (b"rouge\n", b"red\n")]:
            child.stdin.write(source)
            child.stdin.flush()
            assert child.stdout.readline() == target
        child.send_signal(signal.SIGINT)
        assert (child.wait(10), child.stderr.read()) == (130, b"")


@pytest.mark.parametrize("threads", [1, 2])
def test_a_closed_pipe_ends_quietly(decode_options, write, threads):
    with start([*decode_options, "--threads", threads, write("chat\n" * 100_000)]) as child:
        child.stdout.readline()
        child.stdout.close()
        assert (child.wait(30), child.stderr.read()) == (141, b"")


def test_a_terminal_gets_a_progress_bar(decode_options, toy, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    ours, theirs = pty.openpty()
    with start([*decode_options, toy / "toy.fr"], stderr=theirs) as child:
        assert len(child.communicate()[0].splitlines()) == 4
        assert b"4/4" in os.read(ours, 1 << 16)
    os.close(ours)
    os.close(theirs)


def test_score(command, toy_arpa, toy_lm):
    sentences = ["the boy saw qq", "", "a cat"]
    done = command("score", "--lm", toy_arpa, stdin="\n".join(sentences))
    rows = [line.split("\t") for line in done.stdout.splitlines()]
    scores = [toy_lm.score(sentence) for sentence in sentences]
    assert [float(score) for score, _ in rows] == approx(scores)
    assert [unknown for _, unknown in rows] == ["1", "0", "0"]
    assert done.stderr == f"perplexity {10 ** (-sum(scores) / 9):.4f} (9 tokens, 1 unknown)\n"


@pytest.mark.parametrize(
    ("flags", "cause"),
    [(["--constraint", "soft"], "needs source trees"), (["--search", "os:getcwd"], "takes a beam")],
)
def test_an_option_that_cannot_work_is_refused(command, decode_options, flags, cause):
    assert cause in command(*decode_options, *flags, status=1).stderr
