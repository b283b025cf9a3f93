"""Lattices: their files, rescoring them, and translating them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import lmsearch as ls
from lmsearch.testing import brute_force

WEIGHTS = {"LanguageModel": 1, "Cost": 1, "Phrase": 1, "Glue": -0.3, "PhrasePenalty0": 0.2}
PATHS = {"the black cat": -1.5, "the cat": -2.5, "the blackcat": -4.5}


@st.composite
def arc_lists(draw, words):
    """Arcs over the nodes 0 to 4, in any order, some of which lead nowhere."""
    ends = st.lists(st.integers(0, 4), min_size=2, max_size=2, unique=True).map(sorted)
    parts = st.tuples(ends, st.sampled_from([*words, None]), st.integers(-8, 0))
    return [
        (a, b, word, {"Cost": n / 4})
        for (a, b), word, n in draw(st.lists(parts, min_size=3, max_size=9))
    ]


def paths(arcs, node=0):
    if node == 4:
        yield (), 0
    for start, end, word, features in arcs:
        for words, cost in paths(arcs, end) if start == node else ():
            yield (word,) * bool(word) + words, cost + features["Cost"]


@given(
    arcs=arc_lists(["the", "cat", "black"]),
    search=st.sampled_from([ls.Incremental(None), ls.CubePruning(None), ls.Exhaustive(), None]),
)
def test_rescoring_equals_enumerating_the_paths(tiny_lm, arcs, search):
    found = ls.decode(ls.Lattice(arcs, 0, 4).to_forest(), tiny_lm, WEIGHTS, search).kbest(1000)
    expected = sorted((tiny_lm.score(words) + cost for words, cost in paths(arcs)), reverse=True)
    assert [derivation.score for derivation in found] == approx(expected, abs=1e-5)


@given(arcs=arc_lists(["chat", "noir", "de", "x"]), dialect=st.sampled_from(["cdec", "moses"]))
def test_translating_equals_translating_each_path(samples, tiny_lm, arcs, dialect):
    grammar = ls.Grammar.load(samples / f"{dialect}.rules", format=dialect)
    expected = [
        (derivation.text, round(derivation.score + cost, 4))
        for words, cost in paths(arcs)
        for derivation in brute_force(grammar.parse(words), tiny_lm, WEIGHTS)
    ]
    found = brute_force(grammar.parse(ls.Lattice(arcs, 0, 4)), tiny_lm, WEIGHTS)
    assert sorted((d.text, round(d.score, 4)) for d in found) == sorted(expected)


def test_the_span_limit_counts_the_fewest_arcs(write):
    grammar = ls.Grammar.load(write("[X] ||| a b c ||| d"), pass_through=False)
    arcs = [(0, 1, "a"), (1, 2, "b"), (2, 3, "c")]
    assert grammar.parse(ls.Lattice(arcs, 0, 3), 2).count_derivations() == 0
    assert grammar.parse(ls.Lattice([*arcs, (0, 2, "ab")], 0, 3), 2).count_derivations() == 1


def test_a_long_lattice_makes_a_forest_of_linear_size(samples):
    arcs = [(n, n + 1, word) for n in range(20_000) for word in ("le", "chat")]
    lattice = ls.Lattice(arcs, 0, 20_000)
    assert lattice.to_forest().edge_count == 40_001
    assert ls.Grammar.load(samples / "cdec.rules").parse(lattice).edge_count == 100_000


def scores_of(lattice, lm):
    weights = {"LatticeScore": 1, "LatticeCost_0": 1}
    return {d.text: d.score for d in brute_force(lattice.to_forest(), lm, weights)}


@pytest.mark.parametrize(
    "name", ["tiny.plf", "tiny.slf", "acceptor.fst", "transducer.fst", "tiny.kaldi"]
)
def test_one_lattice_in_every_format(samples, tiny_lm, name):
    lattice = ls.Lattice.load(samples / name, symbols=samples / "tiny.syms")
    assert scores_of(lattice, tiny_lm) == approx(PATHS)


def test_sub_lattices_escapes_and_bases(samples, write, tiny_lm):
    nested = ls.Lattice.load(samples / "nested.slf")
    assert scores_of(nested, tiny_lm) == {"the cat sleeps": -1, "the garçon sleeps": -2}
    lattice = ls.Lattice.load(write("base=10 wdpenalty=-1\nN=2 L=1\nJ=0 S=0 E=1 W='em a=-1\n"))
    assert scores_of(lattice, tiny_lm) == approx({"'em": -2 * 2.302585})


def test_plf_values_under_each_convention():
    def features(line, conventions):
        return ls.Lattice.from_plf(line, conventions=conventions).arcs[0][2:]

    assert features(r"((('l\'a',{'F':2},1)))", "cdec") == ("l'a", {"F": 2})
    assert features("((('(',0.5,1),),)", "joshua") == ("(", {"SourcePath": 0.5})
    assert features("((('a',0,x=3,1),),)", "moses") == ("a", {"InputFeature0": -100, "x": 3})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("((('a',0,2),),)", "does not lead to a later node"),
        ("((('a',0,0),),)", "does not lead to a later node"),
        ("((('a',0,1),),))", "closing bracket too many"),
        ("((('a',0,1),),) b", "b after its end"),
        ("((('a',nan,1),),)", "finite"),
        ("((('a',0,1),)", "never closes"),
        pytest.param("(" * 100_000, "nests", id="deep"),
        ("0 1 2 3\n1\n", "name the lattice format"),
        ("0 1 a\n1 0 b\n1\n", "cycle"),
        ("N=99999999999 L=1\n", "over 5,000,000 arcs"),
        ("N=2 L=1\nJ=0 S=0 E=1 W=caf\\351\n", "line 2: .* not UTF-8"),
        ("N=2 L=2\nJ=0 S=0 E=1\n", "promises 2 links"),
        ("N=3 L=2\nJ=0 S=0 E=2\nJ=1 S=1 E=2\n", "could be the start"),
        ("My lattice\nN=1 L=0\n", "expected name=value"),
    ],
)
def test_a_malformed_lattice_names_its_cause(write, text, cause):
    with pytest.raises(ls.FormatError, match=cause):
        ls.Lattice.load(write(text))


def test_the_command_rescores_and_translates(command, samples):
    options = ["decode", "--lm", samples / "tiny.arpa", "--weights", samples / "cdec.weights"]
    done = command(*options, "--lattices", samples / "tiny.slf", samples / "acceptor.fst")
    assert done.stdout == "the black cat\n" * 2
    assert "acceptor.fst: its scores are ignored: no weight for LatticeScore" in done.stderr
    lines = "\n((('le',0,1),),(('chat',0,1),('chas',0,1),),)\n"
    done = command(*options, "--grammar", samples / "cdec.rules", "--lattices", "-", stdin=lines)
    assert done.stdout == "\nthe cat\n"


@pytest.mark.parametrize(("weight", "cost"), [(1, 0), (-1, -sum(range(1, 61)))])
def test_exponentially_many_empty_paths_keep_their_best(samples, tiny_lm, weight, cost):
    arcs = [(n, n + 1, None, {"Cost": value}) for n in range(60) for value in (0, -1 - n)]
    lattice = ls.Lattice([*arcs, (60, 61, "chat")], 0, 61)
    forest = ls.Grammar.load(samples / "cdec.rules").parse(lattice)
    assert ls.decode(forest, tiny_lm, {"Cost": weight}).best.features.get("Cost", 0) == cost


def test_markers_and_a_comment_in_plf_are_no_words(write, tiny_lm):
    text = "# A title\n((('<s>',0,1),),(('cat',0,1),),(('</s>',0,1),),)"
    assert scores_of(ls.Lattice.load(write(text)), tiny_lm) == {"cat": 0}


@pytest.mark.parametrize(("conventions", "word"), [("joshua", None), ("cdec", "<eps>")])
def test_only_joshua_drops_eps(conventions, word):
    assert ls.Lattice.from_plf("((('<eps>',-1,1),),)", conventions=conventions).arcs[0].word == word


@given(words=st.lists(st.text("\\'\"(),{}:=_a", min_size=1), min_size=1, max_size=3))
def test_plf_quotes_words_as_python_does(words):
    line = repr(tuple(((word, 0, 1),) for word in words))
    assert [arc.word for arc in ls.Lattice.from_plf(line).arcs] == words


def test_each_line_of_plf_is_loaded(write):
    lattices = ls.Lattice.load_all(write("((('a',0,1),),)\n\n((('b',0,1),),)\n"))
    assert [[arc.word for arc in lattice.arcs] for lattice in lattices] == [["a"], [], ["b"]]


@pytest.mark.memory_cap
@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (r"""'((' + "('a',0,1)," * 5_000_001 + '),)'""", "over 5,000,000 arcs"),
        (r""" "((('" + "\\'" * 20_000_000""", "never closes"),
        (r""" '(((' + "\\'" * 20_000_000 + ',1),),)'""", "is not in quotes"),
    ],
    ids=["arcs", "open word", "bare word"],
)
def test_a_huge_bad_line_of_plf_is_refused_in_little_memory(capped, line, cause):
    code = f"try: ls.Lattice.from_plf({line})\nexcept ls.InputError as error: print(error)"
    printed = capped(code, 200, loaded=ls.Lattice)
    assert cause in printed
    assert len(printed) < 200
