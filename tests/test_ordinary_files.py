"""Files as other programs write them give the clean result, or a message with the cause."""

import bz2
import gzip
import lzma
import os

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import lmsearch as ls
from lmsearch._util import files
from lmsearch.testing import brute_force
from lmsearch.training import Extractor
from lmsearch.training.bitexts import CONVINCING_PAIRS, read_pairs
from lmsearch.training.references import read_dev_set

COMPRESSORS = pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress])
K2 = "0 1 1 -0.5\n0 1 2 -1.5\n1 2 -1 -0.25\n2\n"


def lines_in(path):
    with files.read_lines(path) as lines:
        return list(lines)


def paths_of(lattice):
    return {d.text: d.score for d in brute_force(lattice.to_forest(), None, {"LatticeScore": 1})}


@COMPRESSORS
@pytest.mark.parametrize("padding", [b"", bytes(4), bytes(2 * files.BLOCK_BYTES)], ids=len)
def test_every_stream_of_a_file_is_read(write, pack, padding):
    parts = [b"a\n" * files.BLOCK_BYTES, b"", b"b\n"]
    path = write(b"".join(pack(part) + padding for part in parts))
    assert lines_in(path) == ["a"] * files.BLOCK_BYTES + ["b"]


@COMPRESSORS
@pytest.mark.parametrize("rest", [lambda b: b"junk" + b, lambda b: b"c\n", lambda b: b[:-5]])
def test_other_bytes_among_streams_are_named(write, pack, rest):
    with pytest.raises(ls.FormatError, match="is damaged or cut short"):
        lines_in(write(pack(b"a\n") + rest(pack(b"b\n"))))


def test_an_output_is_synced_before_it_is_renamed(write, monkeypatch):
    path, seen = write("old"), []
    monkeypatch.setattr(
        os, "fsync", lambda number: seen.append((os.fstat(number), path.read_text()))
    )
    ls.Weights({"F": 1}).save(path)
    [(file, before), (folder, after)] = seen
    assert (file.st_size, before, after) == (len("F 1.0\n"), "old", "F 1.0\n")
    assert os.path.samestat(folder, path.parent.stat())


def test_estimate_does_not_write_over_its_text(write):
    with pytest.raises(ls.InputError, match="is also an input"):
        ls.estimate(write("a b\n"), 1, write("a b\n"))


@pytest.mark.parametrize(
    "text",
    ["a\n7\n", "a 7\n", "a 12\n7 3\nzz 1\n", "  12 a\n   3 7\n 1 zz", "2 a 1\n3 7 1\n4 zz 1"],
)
def test_a_vocabulary_may_have_counts_or_ids(write, text):
    listed = write(text.replace("a 7\n", "a 7 c\n"))
    lm = ls.estimate(["a 7 b 12 3 1"], 1, smoothing="witten-bell", vocabulary=listed)
    assert set(lm.vocabulary[3:]) == {"a", "7"}


def test_a_line_that_breaks_a_table_of_counts_is_named(write):
    with pytest.raises(ls.FormatError, match="line 1: most lines hold a word with its count"):
        ls.estimate(["a"], 1, vocabulary=write("word count\na 1\nb 2\n"))


@pytest.mark.parametrize("place", [0, 1])
def test_an_end_marker_that_was_copied_from_the_start_marker_is_ignored(
    toy_arpa, toy_lm, write, place
):
    lines = toy_arpa.read_text().splitlines()
    start, end = (
        next(n for n, x in enumerate(lines) if x.split("\t")[1:2] == [m]) for m in ("<s>", "</s>")
    )
    lines.insert(end + place, lines[start].replace("<s>", "</s>"))
    text = "\n".join(lines).replace("1=74", "1=75")
    with pytest.warns(ls.DataWarning, match="</s> is listed twice"):
        assert ls.load(write(text)).score("zzz") == toy_lm.score("zzz")


def test_a_kenlm_trie_with_two_end_markers(stored, toy_lm, tmp_path):
    """KenLM's `build_binary` made it from such a copy of the toy model."""
    lm = ls.load(stored.parent / "samples/two-ends.kenlm")
    lm.save(tmp_path / "back.arpa")
    for model in (lm, ls.load(tmp_path / "back.arpa")):
        for text in ("zzz", "the boy saw the man"):
            assert model.score(text) == approx(toy_lm.score(text), abs=1e-5)


@pytest.mark.parametrize("name", ["trie-no-words", "trie", "probing"])
def test_a_deepspeech_scorer_is_its_model(data, write, name):
    path = data / f"kenlm/{name}.bin"
    scorer = write(path.read_bytes() + b"EIRT\x06\0\0\0" + bytes(range(99)))
    assert ls.load(scorer).score("ein mann") == ls.load(path).score("ein mann")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (K2, {"a": -0.75, "b": -1.75}),
        ("0 1 9 1 -0.5\n1 2 9 0 -1\n2 3 -1 -1 0\n3\n", {"a": -1.5}),
        ("0 1 9 2\n1 2 -1 -1\n2\n", {"b": 0}),
        ("0 1 1\n1 2 -1\n2\n", {"a": 0}),
    ],
)
def test_k2_has_scores_and_no_word_on_its_final_arcs(write, text, expected):
    assert (
        paths_of(ls.Lattice.load(write(text), symbols=write("<eps> 0\na 1\nb 2", "t"))) == expected
    )


def test_ids_are_words_only_on_request(write):
    with pytest.raises(ls.FormatError, match="its labels are ids"):
        ls.Lattice.load(write(K2))
    assert paths_of(ls.Lattice.load(write(K2), symbols=False)) == {"1": -0.75, "2": -1.75}


@pytest.mark.parametrize(
    "text",
    ["0 \n0 1 a\n1 2 b 1,2,3_4\n2\n", "0\n0 1 a\n1 2 b\n2\n\n", "0\n0 1 a\n1 2 b\n2\n\n1\n0\n"],
)
def test_a_kaldi_key_of_0_is_no_final_state(write, text):
    first = next(ls.Lattice.load_all(write(text)))
    assert (first.key, list(paths_of(first))) == ("0", ["a b"])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"0\n0 1 a\n1\n", "may be Kaldi's key or OpenFst's final state"),
        (b"utt1 \xd6\xfd\xb2\x7e\x06\0\0\0vector", "binary Kaldi archive.*lattice-copy ark:"),
        (b"utt1 \0B\xd6\xfd\xb2\x7e", "binary Kaldi archive"),
        (b"\xd6\xfd\xb2\x7e\x06\0\0\0vector", "OpenFst's binary format.*fstprint"),
    ],
)
def test_a_lattice_that_cannot_be_read_says_what_to_do(write, content, cause):
    for saved in (content, gzip.compress(content)):
        with pytest.raises(ls.FormatError, match=cause):
            ls.Lattice.load(write(saved))


@given(st.integers(0, 999), st.integers(1, 4), st.integers(1, 3))
def test_thinning_wordless_paths_loses_no_best_path(seed, features, slots):
    random, names = np.random.default_rng(seed), "ABCD"[:features]
    width = {1: 30, 2: 12, 3: 6}[slots]
    values = random.integers(-9, 9, (slots, width, features)) / 10
    arcs = [
        (n, n + 1, None, dict(zip(names, v, strict=True))) for n in range(slots) for v in values[n]
    ]
    weights = random.normal(size=features)
    forest = ls.Grammar.from_rules([]).parse(ls.Lattice([*arcs, (slots, "end", "a")], 0, "end"))
    found = ls.decode(forest, None, dict(zip(names, weights, strict=True)))
    assert (found.exact, found.best.score) == (True, approx((values @ weights).max(1).sum()))


def test_too_many_wordless_paths_are_refused():
    values = np.random.default_rng(0).random((40, 2, 3))
    arcs = [
        (n, n + 1, None, dict(zip("ABC", v, strict=True))) for n in range(40) for v in values[n]
    ]
    with pytest.raises(ls.LimitError, match="over 1,000 wordless paths"):
        ls.Grammar.from_rules([]).parse(ls.Lattice([*arcs, (40, 41, "a")], 0, 41))


@pytest.mark.parametrize(
    "text",
    [
        "new york 1.5 2.5\ncat 0.5 -1\nwindows 10 3.5 4.5\ndog 1e-1 2\n",
        "4 2\n. . .\t1.5 2.5\ncat\t0.5 -1\nwindows 10\t3.5 4.5\ndog\t1e-1 2\n",
    ],
)
def test_word_vectors_of_phrases_are_skipped(write, text):
    pytest.importorskip("torch")
    from lmsearch.parser.learning.word_vectors import read_word_vectors

    vectors = {word: list(vector) for word, vector in read_word_vectors(write(text)).items()}
    assert vectors == {"cat": [0.5, -1], "dog": approx([0.1, 2])}


@pytest.mark.parametrize("between", ["\t", " ||| ", "\t|||\t"])
@pytest.mark.parametrize("columns", [2, 3])
def test_a_bitext_may_be_one_file(toy, write, tmp_path, between, columns):
    paths = [toy / f"toy.train.{suffix}" for suffix in ("fr", "en", "align")]
    rows = zip(*(lines_in(path) for path in paths[:columns]), strict=True)
    joined = write("".join(f"{between.join(row)}\n" for row in rows))
    for name, named in {"a": paths, "b": [joined, None, *paths[columns:]]}.items():
        Extractor(*named).save_rules(tmp_path / name, ["le chat noir dort"])
    assert (tmp_path / "a").read_text() == (tmp_path / "b").read_text() != ""


def test_a_line_with_one_side_is_named(write):
    with pytest.raises(ls.FormatError, match=r"line 2: expected a source and a target with \|"):
        Extractor(write("a ||| b ||| 0-0\na b\n"))


@pytest.mark.parametrize(
    ("links", "pairs"), [("0-0 1-0 2-1 3-2", 1), ("0-0 1-1 2-2", CONVINCING_PAIRS)], ids=str
)
def test_links_may_count_a_no_break_space_either_way(write, links, pairs):
    found = read_pairs(write(f"10\xa0000 b c ||| x y z ||| {links}\n" * pairs), None, None, 9)
    assert sorted({(s % 4, t % 4) for s, t in found.links.tolist()}) == [(1, 1), (2, 2), (3, 3)]


def test_links_that_could_count_it_both_ways_are_named(write):
    with pytest.raises(ls.FormatError, match=r"line 2: .* no-break space"):
        Extractor(write("a ||| x ||| 0-0\n10\xa0000 b c ||| x y z ||| 0-0 2-1\n"))


def test_a_pair_too_long_for_the_aligner_is_skipped(write):
    pytest.importorskip("eflomal")
    path = write("a b ||| x y\n" * 20 + f"{'a ' * 1024} ||| x\n")
    with pytest.warns(ls.DataWarning, match="1 with over 1,023 words"):
        assert Extractor(path, max_length=5000).parse("a b").count_derivations() > 1


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x y\tz\nw\t\n\n \n", [["x y", "z"], ["w"]]),
        ("x y ||| z\nw ||| v\n", [["x y", "z"], ["w", "v"]]),
        ("x\ty\nw\n", [["x y"], ["w"]]),
        ("x ||| y\nw\t\n", [["x ||| y"], ["w"]]),
    ],
)
def test_references_may_share_a_line(write, text, expected):
    found = read_dev_set(write("a\nb\n", "source"), [write(text)]).references
    assert [[" ".join(text.split()) for text in some] for some in found] == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [("x y\nw\tv\n", "line 2: a tab may separate"), ("1\tx y\n2\tw\n", "holds ids")],
)
def test_a_tab_of_doubtful_meaning_is_named(write, text, cause):
    with pytest.raises(ls.FormatError, match=cause):
        read_dev_set(write("a\nb\n", "source"), [write(text)])


def test_a_dev_set_may_be_one_file(write):
    dev = read_dev_set(write("a b\tx\ty\n\nc\tz\n"), None)
    assert dev == (["a b", "c"], [["x", "y"], ["z"]])
