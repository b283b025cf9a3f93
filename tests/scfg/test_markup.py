"""What a line of input can hold besides words, when the files are named one by one."""

import pytest

import lmsearch as ls
from lmsearch.scfg.moses_input import read_tree


def test_joshuas_escapes(command, write):
    rules = write("[X] ||| -lsb- haus -rsb- ||| -lsb- house -rsb- ||| 0\n", "rules")
    options = ["--grammar", rules, "--weights", write("OOVPenalty 1\n"), "--format", "joshua"]
    assert command("decode", *options, stdin="[ haus ] a|b\n").stdout == "[ house ] a|b\n"
    lattice = write("((('[',0,1),),(('haus',0,1),),((']',0,1),),)\n", "lattice")
    assert command("decode", *options, "--lattices", lattice).stdout == "[ house ]\n"


def test_references_are_tuned_against_as_joshua_spells_them(command, write):
    rules = write("[X] ||| das haus ||| the -lsb- old -rsb- a-pipe-b ||| 1\n", "rules")
    options = ["--grammar", rules, "--format", "joshua", "--weights", write("OOVPenalty 1\n")]
    references = write("the [ old ] a|b\n", "references")
    done = command("tune", *options, "--references", references, stdin="das haus\n")
    assert "BLEU 100.00" in done.stderr


def test_moses_trees_steer_source_labels(command, samples, write):
    options = ["--grammar", samples / "moses-syntax.rules", "--format", "moses"]
    options += ["--weights", write("TranslationModel1 -1\n")]
    line = "<tree label='NP'><tree label='D'>le</tree> <tree label='NB'> <tree label='N'>chat"
    line += "</tree> <tree label='{}'> noir </tree></tree></tree>\n"
    text = line.format("A") + line.format("N") + "<tree> le\n"
    done = command("decode", *options, stdin=text, status=1)
    assert done.stdout == "the black cat\nthe cat dark\n"
    assert "line 3: <tree> is never closed" in done.stderr


@pytest.mark.parametrize(
    ("line", "brackets"),
    [
        ('<tree label="A"><tree label="B">a</tree></tree>', [("A", 0, 1), ("B", 0, 1)]),
        ('a <tree label="A"> b </tree> <tree label="B"/>', [("X", 0, 2), ("A", 1, 2)]),
        ('a b <tree span="1" label="B"/><tree label="A" span="0-1"/>', [("A", 0, 2), ("B", 1, 2)]),
    ],
)
def test_the_brackets_of_a_moses_tree(line, brackets):
    assert list(read_tree(line).brackets) == brackets


@pytest.mark.parametrize(
    "line",
    ["a </tree>", "<tree> <b> a </tree> </b>", 'a <tree label="A" span="x"/>', "<tree>" * 100_001],
    ids=range(4),
)
def test_a_malformed_moses_tree_is_refused(line):
    with pytest.raises(ls.InputError, match=r"closes no tag|expected a span|100,000 tags"):
        read_tree(line)


def test_a_reference_goes_with_cdecs_mark_up(command, samples):
    options = ["--grammar", samples / "cdec.rules", "--weights", samples / "cdec.weights"]
    options += ["--lm", samples / "tiny.arpa", "--sentence-grammars"]
    text = "le chat ||| a\n<seg> le chat ||| b </seg>\n<seg id=1> le chat </seg> ||| c\n"
    done = command("decode", *options, stdin=text + "<seg> le </seg> chat\n", status=1)
    assert done.stdout == "the cat\n" * 3
    assert "line 4: expected <seg ...> words </seg>" in done.stderr
