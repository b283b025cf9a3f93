"""Lists of distinct strings, which compare hashes first and then words."""

from random import Random

import pytest
from against_brute_force import best_of_each_string, scores
from pytest import approx
from shape_forests import deep_forest

import lmsearch as ls
from lmsearch.testing import brute_force

WEIGHTS = {"LanguageModel": 1}
searches = pytest.mark.parametrize(
    "search", [ls.Incremental(None), ls.LeftToRight(None)], ids=["bottom-up", "left-to-right"]
)


@searches
@pytest.mark.parametrize("seed", range(5))
def test_strings_that_are_bracketed_in_many_ways(search, seed, tiny_lm):
    """The model knows neither word, so only their spelling tells two strings apart."""
    random, forest, cells = Random(seed), ls.Forest(), {}
    for length in range(1, 5):
        for start in range(5 - length):
            stop = start + length
            targets = [[cells[start, k], cells[k, stop]] for k in range(start + 1, stop)]
            targets = targets or random.sample(["", "x", "y", "x y", "y x", "x x"], 3)
            cells[start, stop] = forest.add([ls.Edge(t, -random.random()) for t in targets])
    expected = brute_force(forest, tiny_lm, WEIGHTS, unique=True)
    found = ls.decode(forest, tiny_lm, WEIGHTS, search).kbest(1000, unique=True)
    assert [d.text for d in found] == [d.text for d in expected]
    assert scores(found) == approx(scores(expected), abs=1e-4)
    assert len(found) < forest.count_derivations() / 4


@searches
def test_strings_with_equal_hashes_stay_apart(search, tiny_lm):
    """A long Thue-Morse word and its complement collide in any polynomial hash modulo 2**64."""
    forest = ls.Forest()
    one, other = forest.add([ls.Edge("x")]), forest.add([ls.Edge("y")])
    for _ in range(11):
        one, other = forest.add([ls.Edge([one, other])]), forest.add([ls.Edge([other, one])])
    spelled = ["xy"[n.bit_count() % 2] for n in range(2**11)]
    forest.add([ls.Edge([one]), ls.Edge([other], -1), ls.Edge(spelled, -2), ls.Edge([other], -3)])
    result = ls.decode(forest, tiny_lm, {}, search)
    assert scores(result.kbest(9)) == [0, -1, -2, -3]
    assert scores(result.kbest(9, unique=True)) == [0, -1]


@searches
def test_a_deep_list_is_the_plain_one_without_its_repeats(search, toy_lm):
    random, forest = Random(0), ls.Forest()
    cell = forest.add([ls.Edge("")])
    for _ in range(300):
        words = random.choices(["the", "man", "saw", "a"], k=3)
        cell = forest.add([ls.Edge([cell, word], -3 * random.random()) for word in words])
    result = ls.decode(forest, toy_lm, WEIGHTS, search)
    expected = best_of_each_string(result.kbest(300))
    assert 20 < len(expected) < 280
    assert scores(result.kbest(len(expected), unique=True)) == approx(scores(expected))


@pytest.mark.memory_cap
@searches
def test_great_depth_needs_little_memory(capped, search, toy_lm):
    """A copy of each cell's best string alone would take 800 MB."""
    words = toy_lm.vocabulary[3:]
    forest = deep_forest(Random(0), Random(1).choices(words, k=20_000), words)
    code = """
        found = ls.decode(forest, lm, {"LanguageModel": 1}, search).kbest(5, unique=True)
        print(len({d.text for d in found}), *{len(d.words) for d in found})
    """
    assert capped(code, 300, forest=forest, lm=toy_lm, search=search) == "5 20000"
