"""Reading a bitext, and aligning one."""

import gzip
import sys
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lmsearch as ls
from lmsearch._fast.training import NO_WORD, SORTED_WORDS, sort_suffixes
from lmsearch.training import Extractor
from lmsearch.training.alignment import grow_diag_final_and, links_of
from lmsearch.training.bitexts import read_pairs
from lmsearch.training.references import read_dev_set

SOURCE, TARGET, LINKS = "a b\nc\n", "x y\nz\n", "0-0 1-1\n0-0\n"
links = st.sets(st.tuples(st.integers(0, 5), st.integers(0, 5)), max_size=12)


@pytest.fixture
def rules(write, tmp_path):
    def rules(source=SOURCE, target=TARGET, links=LINKS, **options):
        paths = write(source, "source"), write(target, "target"), write(links, "links")
        Extractor(*paths, **options).save_rules(tmp_path / "rules", ["a b c"])
        return (tmp_path / "rules").read_text()

    return rules


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"target": "x y\n"}, r"source, line 2: \S+target has no such line: it ends after 1"),
        ({"target": TARGET + "\nw\n"}, r"target, line 4: \S+source has no such line"),
        ({"links": "0-0\n"}, r"source, line 2: \S+links has no such line"),
        ({"links": "0-0\n0-1\n"}, "links, line 2: the link 0-1 is outside its pair of 1 source"),
        ({"links": "0-0 2-0\n0-0\n"}, "links, line 1: the link 2-0 is outside"),
        ({"links": "0-0 1:1\n0-0\n"}, "links, line 1: expected links such as 0-0 1-2, found '1:1'"),
        ({"links": "0-0-1\n0-0\n"}, "links, line 1: expected links"),
        ({"links": f"0-{10**30}\n0-0\n"}, "links, line 1: expected links"),
        ({"links": "\n\n"}, "links: the file has no links"),
        ({"source": "\n\n"}, "source: no sentence pair can be used: 2 with an empty side"),
        ({"source": b"a b\n\xe9\n"}, "source, line 2: not UTF-8"),
    ],
)
def test_a_bad_bitext_is_refused_with_its_file_and_line(rules, files, message):
    with pytest.raises(ls.FormatError, match=message):
        rules(**files)


def test_empty_and_overlong_pairs_are_skipped_and_counted(rules):
    counts = "skipped 3 of 5 pairs: 2 with an empty side, and 1 with over 2 words"
    with pytest.warns(ls.DataWarning, match=counts):
        found = rules(
            "\na b\nc\na\nc\n", "x\nx y\n\nx y y\nz\n", "\n0-0 1-1\n\n0-2\n0-0\n", max_length=2
        )
    assert found == rules()


@pytest.mark.parametrize(
    "files",
    [
        {"links": "1-1\t0-0 1-1 \r\n 0-0"},
        {"source": "\ufeffa  b\r\nc\r\n\r\n"},
        {"target": gzip.compress(TARGET.encode())},
    ],
)
def test_files_are_read_however_they_were_saved(rules, files):
    assert rules(**files) == rules()


def test_a_dev_sentence_needs_one_reference(write):
    source, first = write("a\n\nb\nc\n", "source"), write("x\n\n\nz\n", "first")
    dev = read_dev_set(source, [first, write("w\n\ny\n\n", "second")])
    assert dev == (["a", "b", "c"], [["x", "w"], ["y"], ["z"]])
    with pytest.raises(ls.FormatError, match="first, line 3: the line is blank"):
        read_dev_set(source, [first])
    with pytest.raises(ls.FormatError, match=r"source, line 1: \S+empty has no such line"):
        read_dev_set(source, [write("", "empty")])
    with pytest.raises(ls.InputError, match="source has no references"):
        read_dev_set(source, [])


@given(st.lists(st.integers(2, 5), max_size=60))
def test_suffixes_are_sorted_as_far_as_they_are_searched(numbers):
    words = [*numbers, NO_WORD]
    padded = words + [NO_WORD] * SORTED_WORDS
    expected = sorted(range(len(words)), key=lambda start: padded[start : start + SORTED_WORDS])
    assert sort_suffixes(np.array(words, np.uint32)).tolist() == expected


def test_symmetrising_grows_diagonally_and_then_adds_links_of_unaligned_words():
    both = {(0, 0), (1, 2)}
    forward, reverse = both | {(1, 1), (5, 5), (0, 7)}, both | {(2, 3), (3, 3), (0, 2), (5, 6)}
    assert grow_diag_final_and(forward, reverse) == [(0, 0), (1, 1), (1, 2), (2, 3), (3, 3), (5, 5)]


@given(links, links)
def test_symmetrising_ends_only_when_nothing_more_can_be_added(forward, reverse):
    kept = set(grow_diag_final_and(forward, reverse))
    assert forward & reverse <= kept <= forward | reverse
    sources, targets = ({link[side] for link in kept} for side in (0, 1))
    for source, target in (forward | reverse) - kept:
        assert source in sources or target in targets
        around = product(range(source - 1, source + 2), range(target - 1, target + 2))
        assert (source in sources and target in targets) or not forward & reverse & set(around)


def test_eflomal_finds_most_of_the_toy_links(toy_bitext, write):
    pytest.importorskip("eflomal")
    source, target, alignments = (path.read_text("utf-8") for path in toy_bitext)
    source = source.replace("chat", "|||").replace("fille", "jeune\u00a0fille")
    pairs = read_pairs(
        write(source * 20, "s"), write(target * 20, "t"), write(alignments * 20), 100
    )
    found, true = (
        {*map(tuple, some.tolist())} for some in (links_of(*pairs[:2], None), pairs.links)
    )
    assert len(found & true) > 0.75 * max(len(found), len(true))


def test_without_eflomal_its_extra_is_named(toy_bitext, monkeypatch):
    monkeypatch.setitem(sys.modules, "eflomal", None)
    with pytest.raises(ls.MissingExtraError, match=r"lmsearch\[align\]"):
        Extractor(*toy_bitext[:2])
