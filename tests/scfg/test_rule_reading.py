"""The shortcuts in reading rules, each against the plain way."""

import gzip
import lzma
import pickle
import re
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

import lmsearch as ls
from lmsearch._fast.core import Lines, split_words
from lmsearch._fast.scfg import CdecReader, GrammarIndex, JoshuaReader
from lmsearch.scfg.dialects import Style

numbers = st.from_regex(r"-?([0-9]{1,9}(\.[0-9]{0,9})?|\.[0-9]{1,3})(e-?[0-9])?", fullmatch=True)
names = st.sampled_from(["A=", "A=", "A=", "B=", "B=", "AB=", "A=1=", ""])
features = st.lists(st.tuples(st.sampled_from([" ", " ", " ", "\t", "  "]), names, numbers))
openings = st.sampled_from(["[X] ||| [X,1] a", "[X] ||| [X,1] a b", "[Y] ||| [X,1] a"])
rules = st.tuples(openings, st.sampled_from(["[X,1]", "u [X,1]"]), features)
endings = st.sampled_from(["", " ", "\r", " ||| A=7"])


def read(reader, lines):
    """In blocks of five lines, so that some repeats span two."""
    index = GrammarIndex()
    blocks = ("\n".join([*lines[n : n + 5], ""]).encode() for n in range(0, len(lines), 5))
    reader(Lines(blocks, "rules"), index, Style("PhraseModel")).read()
    return index


def outcome(reader, lines):
    try:
        return vars_of(read(reader, lines))
    except ls.FormatError as error:
        return str(error)


def vars_of(index):
    state = index.__reduce__()[2]
    return state | {"table": state["table"].__reduce__()[2]}


def line_of(opening, target, features):
    return f"{opening} ||| {target} |||" + "".join(map("".join, features))


@given(st.lists(rules, max_size=6), endings)
def test_features_are_those_of_a_plain_reader(rules, ending):
    table = read(CdecReader, [line_of(*rule) + ending for rule in rules]).table
    for number, (_, _, features) in enumerate(rules):
        expected = {}
        for position, (_, name, value) in enumerate(features):
            name = name[:-1] or f"PhraseModel_{position}"
            expected[name] = expected.get(name, 0) + float(value)
        assert table.describe(number)[2] == expected


@pytest.mark.parametrize("reader", [CdecReader, JoshuaReader])
@given(st.lists(rules, max_size=6), st.sampled_from(["", "x", ";A=2", "=3", ".", " [X,1]"]))
def test_spacing_that_hides_every_repeat_changes_nothing(reader, rules, ending):
    lines = [line_of(*rule) for rule in rules]
    lines += [line + ending for line in lines] + ["# A comment", *lines]
    spaced = [line.replace(" ", "\t" * number) for number, line in enumerate(lines, 1)]
    assert outcome(reader, lines) == outcome(reader, spaced)


@pytest.mark.parametrize(
    ("rest", "cause"),
    [
        ("u", "no target side"),
        ("", "gap 1 is missing"),
        (" [Y,1]", "labelled 'X'"),
        (" [1] [1]", "twice"),
        (" [1] ||| A=1 A=", "'A=' has no finite number"),
    ],
)
def test_a_fault_after_a_repeated_source_side(rest, cause):
    with pytest.raises(ls.FormatError, match=f"line 2: .*{cause}"):
        read(CdecReader, ["[X] ||| [X,1] a |||" + end for end in (" [1] ||| A=1 A=2", rest)])


@given(st.text("ab!é€\x00\x0b\x1f\x7f\xa0 \t\r\n", min_size=8) | st.text())
def test_words_end_where_a_regular_expression_says(text):
    assert split_words(text) == re.findall(r"[^ \t\r\n]+", text)


@pytest.mark.parametrize("compress", [bytes, gzip.compress, lzma.compress])
@pytest.mark.parametrize("fault", [None, "rule", "cut"])
def test_two_threads_read_what_one_does(write, compress, fault):
    lines = [f"[X] ||| s{n // 7} ||| {'t' * 200} ||| A={n}\n" for n in range(5000)]
    lines[3000] = "no rule\n" if fault == "rule" else "\n"
    data = compress("".join(lines).encode())
    path = write(data[:-40] if fault == "cut" else data)

    def load(threads):
        try:
            return pickle.dumps(ls.Grammar.load(path, threads=threads))
        except ls.FormatError as error:
            return str(error)

    before = set(threading.enumerate())
    assert load(2) == load(1)
    assert set(threading.enumerate()) <= before
