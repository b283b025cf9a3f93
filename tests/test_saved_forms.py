"""Every reader, on its files as people save them."""

import gzip
import re

import pytest

import lmsearch as ls
from lmsearch.lattices.fst import read_symbols
from lmsearch.testing import brute_force
from lmsearch.trees import read_trees
from lmsearch.trees.evalb import Parameters

SENTENCE, TREE = "le chat noir", "(NP (D le) (NB (N chat) (A noir)))"


def listed(forest, samples):
    derivations = brute_force(forest, ls.load(samples / "tiny.arpa"), {})
    return sorted((found.text, sorted(found.features.items())) for found in derivations)


def grammar(dialect):
    def read(path, samples):
        rules = ls.Grammar.load(path, format=dialect)
        return len(rules), listed(rules.parse(SENTENCE, tree=TREE), samples)

    return read


def glue(dialect):
    def read(path, samples):
        rules = ls.Grammar.load(samples / f"{dialect}.rules", format=dialect, glue=path)
        return listed(rules.parse(SENTENCE), samples)

    return read


def weights(dialect):
    return lambda path, _: ls.Weights.load(path, format=dialect)


def forest(path, samples):
    return listed(ls.Forest.load(path), samples)


def lattice(path, samples):
    return ls.Lattice.load(path, symbols=samples / "tiny.syms").arcs


DIALECTS = ["cdec", "joshua", "moses"]
READERS = {
    "tiny.arpa": lambda path, _: ls.load(path).explain("the black cat sleeps"),
    **{f"{dialect}.rules": grammar(dialect) for dialect in DIALECTS},
    **{f"{dialect}.glue": glue(dialect) for dialect in DIALECTS[1:]},
    **{f"{dialect}.weights": weights(dialect) for dialect in DIALECTS},
    "moses-syntax.rules": grammar("moses"),
    "tree-to-string.rules": grammar("cdec"),
    "tiny.lazy": forest,
    "../stored/v1.forest": forest,
    **dict.fromkeys(["tiny.plf", "tiny.slf", "nested.slf"], lattice),
    **dict.fromkeys(["acceptor.fst", "transducer.fst"], lattice),
    "tiny.syms": lambda path, _: read_symbols(path),
    "tiny.mrg": lambda path, _: read_trees(path),
    "tiny.prm": lambda path, _: Parameters.load(path),
}


def respaced(space):
    """Spaces inside quotes belong to a word."""
    return lambda text: re.sub(
        r'"(?:\\.|[^"\\\n])*"|([ \t])', lambda m: space if m[1] else m[0], text
    )


LINE_FORMS = {
    "windows": lambda text: text.replace("\n", "\r\n"),
    "byte-order mark": lambda text: "\ufeff" + text,
    "tabs": respaced("\t"),
    "double spaces": respaced("  "),
    "trailing spaces": lambda text: text.replace("\n", " \t\n"),
    "indented": lambda text: re.sub("(?m)^(?=.)", "  ", text),
    "no final newline": lambda text: text.rstrip("\n"),
}
FORMS = LINE_FORMS | {"blank lines": lambda text: "\n" + text.replace("\n", "\n \n")}
# These formats mark where their content starts, so what comes before it is plainly a title.
TITLE_IS_SKIPPED = ["tiny.arpa"]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("name", READERS)
def test_a_saved_form_gives_the_clean_result(samples, write, name, form):
    clean = READERS[name](samples / name, samples)
    assert clean
    text = FORMS[form]((samples / name).read_text(encoding="utf-8"))
    assert READERS[name](write(text), samples) == clean
    assert READERS[name](write(gzip.compress(text.encode())), samples) == clean


@pytest.mark.parametrize("name", READERS)
def test_a_title_is_skipped_or_named(samples, write, name):
    path = write("My own file\n" + (samples / name).read_text(encoding="utf-8"))
    if name in TITLE_IS_SKIPPED:
        assert READERS[name](path, samples) == READERS[name](samples / name, samples)
    else:
        with pytest.raises(ls.FormatError, match=r"line 1: .*My"):
            READERS[name](path, samples)


@pytest.mark.parametrize("name", READERS)
def test_utf_16_is_named(samples, write, name):
    path = write((samples / name).read_text(encoding="utf-8").encode("utf-16"))
    with pytest.raises(ls.FormatError, match="line 1: not UTF-8"):
        READERS[name](path, samples)


@pytest.mark.parametrize("name", READERS)
def test_carriage_returns_alone_are_named(samples, write, name):
    text = (samples / name).read_text(encoding="utf-8")
    with pytest.raises(ls.FormatError, match=r"line 1: .*carriage returns"):
        READERS[name](write((text * 2).replace("\n", "\r")), samples)


@pytest.mark.parametrize("form", LINE_FORMS)
def test_text_gives_the_clean_model(toy, toy_arpa, write, tmp_path, form):
    text = write(LINE_FORMS[form]((toy / "toy.en").read_text()))
    ls.estimate(text, 3, tmp_path / "model.arpa", smoothing="witten-bell")
    assert (tmp_path / "model.arpa").read_bytes() == toy_arpa.read_bytes()


def test_an_empty_grammar_warns(write):
    with pytest.warns(ls.DataWarning, match="has no rules"):
        ls.Grammar.load(write("\n"))
