"""HTK's and Kaldi's lattices, scored as their own tools score them."""

import math
import pickle

import pytest
from pytest import approx

import lmsearch as ls
from lmsearch.testing import brute_force

LN_10 = math.log(10)
TWO_WAYS = "N=3 L=3\nJ=0 S=0 E=1 W=the {}\nJ=1 S=1 E=2 W=house {}\nJ=2 S=0 E=2 W=it {}\n"
ARCHIVE = """first
0 1 the 1.5,20.25,4_16
1 2 cat 0.5,-3,
0 2 dog Infinity,Infinity,
2 1,0,

nothing

7
0 1 5 it 1,2
1 2 6 <eps>
2
"""


@pytest.fixture
def scores(tiny_lm):
    def scores(lattice, feature="LatticeScore"):
        return {d.text: d.score for d in brute_force(lattice.to_forest(), tiny_lm, {feature: 1})}

    return scores


@pytest.mark.parametrize(
    ("header", "links", "the_house", "it"),
    [
        ("base=10 wdpenalty=-1", ("a=-0.5", "a=-0.5", "a=-1.7"), -3 * LN_10, -2.7 * LN_10),
        ("wdpenalty=-1\nbase=10", ("", "", ""), -2 * LN_10, -LN_10),
        ("base=0 wdpenalty=0.1", ("a=0.1", "", ""), -3 * LN_10, -LN_10),
        ("base=0 wdpenalty=0", ("a=0.1", "", "l=0"), -LN_10, None),
        ("prscale=2", ("a=-1 r=-3", "", "a=-2"), -7, -2),
        ("", ("r=-1 ngram=-2", "ds=-4 x1=-8", ""), -3, 0),
        ("ngscale=2 duscale=3 x9scale=5", ("n=-1", "ds=-10", "x9=-1 x8=-1"), -32, -5),
        ("", ("", "l=-inf", "a=-2"), None, -2),
        ("base=0.5", ("", "l=-inf", "a=1"), None, math.log(0.5)),
        ("lmscale=0", ("a=-1", "l=-inf", "a=-2"), -1, -2),
        ("", ("a=-inf", "", "a=-Infinity"), None, None),
    ],
)
def test_the_scores_of_links_add_up(write, scores, header, links, the_house, it):
    lattice = ls.Lattice.load(write(f"{header}\n{TWO_WAYS.format(*links)}"))
    expected = {"the house": the_house, "it": it}
    assert scores(lattice) == approx({text: s for text, s in expected.items() if s is not None})


def test_each_score_is_a_feature_of_its_own(write):
    text = "base=10 prscale=2\nN=2 L=1\nJ=0 S=0 E=1 W=it r=-1 x2=-2\n"
    assert ls.Lattice.load(write(text)).arcs[-1].features == approx(
        {"LatticeScore": -2 * LN_10, "Acoustic": 0, "Language": 0}
        | {"Pronunciation": -LN_10, "Extra2": -2 * LN_10}
    )


def test_a_link_takes_what_it_lacks_from_its_end_node(write, scores):
    nodes = "I=0 W=!ENTER\nI=1 W=the a=-1 r=-2\nI=2 W=no a=-inf\nI=3 W=!EXIT a=-16\n"
    links = ["S=0 E=1 W=!NULL", "S=0 E=1 W=a a=-4", "S=0 E=2", "S=1 E=3", "S=2 E=3"]
    listed = "".join(f"J={number} {link}\n" for number, link in enumerate(links))
    lattice = ls.Lattice.load(write(f"wdpenalty=-100\nN=4 L=5\n{nodes}{listed}"))
    assert scores(lattice) == {"the": -119, "a": -122}


def test_an_archive_has_many_lattices(write, scores):
    first, nothing, last = ls.Lattice.load_all(write(ARCHIVE))
    assert [first.key, nothing.key, pickle.loads(pickle.dumps(last)).key] == [
        "first",
        "nothing",
        "7",
    ]
    assert scores(first) == {"the cat": -20.25}
    assert scores(first, "Graph") == {"the cat": -3}
    assert scores(first, "Acoustic") == {"the cat": -17.25}
    assert (scores(nothing), scores(last)) == ({}, {"it": -3})
    with pytest.raises(ls.FormatError, match=r"several lattices.*load_all"):
        ls.Lattice.load(write(ARCHIVE))


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ("12\n0 1 it\n1\n", ["12"]),
        ("0\n0 1 it 0,0,\n1", ["0"]),
        ("\ufeff\r\nnone \r\n\r\n\r\n1\r\n0 1 it\r\n1\r\n\r\n\r\n", ["none", "1"]),
        ("0\n\n0 1 it\n1\n", [None]),  # OpenFst, with a start that is final.
    ],
)
def test_a_key_is_told_from_a_state(write, scores, text, keys):
    lattices = list(ls.Lattice.load_all(write(text)))
    assert [lattice.key for lattice in lattices] == keys
    assert scores(lattices[-1])["it"] == 0


@pytest.mark.parametrize("arcs", ["0 1 0\n1 2 9 0,0", "0 1 4 0\n1 2 4 9", "0 1 4 0 0,0\n1 2 0 9"])
def test_word_ids_are_looked_up(write, scores, arcs):
    path, symbols = write(f"a=b\n{arcs}\n2\n"), write("<eps> 0\nno 4\nit 9\n", "words.txt")
    assert scores(ls.Lattice.load(path, format="kaldi", symbols=symbols)) == {"it": 0}
    assert scores(ls.Lattice.load(path, format="kaldi", symbols=False)) == {"9": 0}
    with pytest.raises(ls.FormatError, match=r"its labels are ids.*--symbols"):
        ls.Lattice.load(path, format="kaldi")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("key\n0 1 it 1.5\n1\n", "line 2: expected Kaldi's graph and acoustic costs"),
        ("key\n0 1 it nan,1,\n1\n", "line 2: expected a cost"),
        ("key\n0 1 it\n\n1 2 is\n2\n", "line 4: .*a blank line ends a lattice"),
        ("key\n0 1 it\n1\nnext\n0\n", "line 4: expected 'from to"),
        ("key\n0 1 it\n1 0 is\n1\n", "cycle"),
        ("N=2 L=1\nJ=0 S=0 E=1 r=inf\n", "line 2: expected r= and a finite number"),
        ("base=0\nN=2 L=1\nI=1 a=-1\n", "line 3: .*must be a likelihood"),
    ],
)
def test_a_malformed_file_names_its_line_and_cause(write, text, cause):
    with pytest.raises(ls.FormatError, match=cause):
        list(ls.Lattice.load_all(write(text)))


def test_the_command_gives_a_record_for_each_key(command, samples, write):
    options = "--lm", samples / "tiny.arpa", "--weights", write("LanguageModel 1\nGraph 1")
    done = command("decode", *options, "--lattices", "-", stdin=ARCHIVE)
    assert done.stdout == "the cat\n\nit\n"
    assert "standard input, lattice nothing: no parse" in done.stderr
    listed = command("decode", *options, "--lattices", "-", "--kbest", 1, stdin=ARCHIVE).stdout
    assert listed.splitlines()[1] == "nothing |||  |||  ||| -inf"
