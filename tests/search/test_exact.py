"""`result.exact`, which promises the optimum."""

from dataclasses import dataclass
from itertools import product
from unittest.mock import patch

import pytest
from against_brute_force import scores, wide_forests
from hypothesis import given, settings
from pytest import approx

import lmsearch as ls
from lmsearch import readable
from lmsearch.backends import Dictionary
from lmsearch.search import coarse_to_fine
from lmsearch.testing import brute_force, forests, models, weights


@dataclass
class Driven:
    beam: int | None

    def search(self, forest, driver):
        for cell in forest.cells:
            driver.fill(cell, ls.Incremental(self.beam))


SEARCHES = {
    "incremental": ls.Incremental,
    "cube-push": ls.CubePruning,
    "cube-pop": lambda beam: ls.CubePruning(beam, score_on="pop"),
    "coarse-to-fine": ls.CoarseToFine,
    "left-to-right": ls.LeftToRight,
    "cell strategy": readable.CubePruning,
    "forest strategy": Driven,
}
searches = pytest.mark.parametrize("make", SEARCHES.values(), ids=SEARCHES)
WEIGHTS = {"LanguageModel": 1}


@settings(max_examples=60)
@given(models(), forests() | wide_forests(), weights())
def test_exact_means_the_optimum_and_no_beam_means_exact(model, forest, weights):
    lm, optimum = model.load(), scores(brute_force(forest, model, weights)[:1])
    unbounded = [ls.Exhaustive(), *(make(None) for make in SEARCHES.values())]
    bounded = [None, *(make(beam) for make, beam in product(SEARCHES.values(), [1, 2, 5, 30]))]
    for search in unbounded + bounded:
        with patch.object(coarse_to_fine, "SMALL_FOREST", 0):
            result = ls.decode(forest, lm, weights, search)
        assert result.exact or search not in unbounded, search
        if result.exact:
            found = [result.best.score] if result.best else []
            assert found == approx(optimum, abs=1e-9), search


@searches
@pytest.mark.parametrize("arity", [2, 9])
def test_a_search_error_is_never_called_exact(make, arity):
    """Only the last word shows that the first should have been `b`."""
    entries = {"a": -1, "b": -9, "c": -9, "x": -1, "</s>": -1, "b c": -0.1, "a c": -30}
    lm, forest = ls.LanguageModel(Dictionary(entries)), ls.Forest()
    padding = [forest.add([ls.Edge("x")])] * (arity - 2)
    first, last = forest.add(map(ls.Edge, "ab")), forest.add([ls.Edge("c")])
    forest.add([ls.Edge([*padding, first, last])])
    narrow, whole = (ls.decode(forest, lm, WEIGHTS, make(beam)) for beam in (1, None))
    assert (narrow.best.words[-2], narrow.exact) == ("a", False)
    assert (whole.best.words[-2], whole.exact) == ("b", True)


@searches
def test_a_beam_that_holds_everything_is_exact(make, toy_lm):
    forest = ls.Forest()
    word = forest.add([ls.Edge("the"), ls.Edge("man")])
    pair = ls.Bundle([ls.Edge([0, 1]), ls.Edge([1, "saw", 0])])(word, word)
    forest.add([pair, pair])
    assert ls.decode(forest, toy_lm, WEIGHTS, make(1000)).exact


@searches
def test_a_parsed_forest_with_many_labels(make, write, tiny_lm):
    """A first pass can drop labels before any search begins."""
    rules = [f"[L{n}] ||| a ||| cat ||| F={-n}\n[S] ||| [L{n}] b ||| [1]\n" for n in range(50)]
    rules += ["[L50] ||| a ||| black ||| F=-50\n[S] ||| [L50] b ||| [1] ||| F=100\n"]
    grammar = ls.Grammar.load(write("".join(rules)), glue=False, pass_through=False)
    for beam in 1, 20, None:
        result = ls.decode(grammar.parse("a b"), tiny_lm, {**WEIGHTS, "F": 1}, make(beam))
        assert result.exact or beam
        assert result.best.text == "black" or not result.exact


@pytest.mark.parametrize("skipped", [0, 2])
def test_a_cell_that_a_strategy_never_fills_is_pruned(skipped, toy_lm):
    class Skipping:
        def search(self, forest, driver):
            for cell in forest.cells:
                if cell.index != skipped:
                    driver.fill(cell, ls.Exhaustive())

    forest = ls.Forest()
    words = [forest.add([ls.Edge(word)]) for word in ("man", "boy")]
    forest.add([ls.Edge([word]) for word in words])
    assert not ls.decode(forest, toy_lm, WEIGHTS, Skipping()).exact


def test_a_strategy_that_stops_early_or_repeats_itself_has_pruned(toy_lm):
    @dataclass
    class OnlyTheFirst:
        times: int
        beam = None

        def fill(self, grids, scorer):
            return [scorer.combine(grids[0].rules[0], ())] * self.times

    forest = ls.Forest()
    forest.add([ls.Bundle([ls.Edge("man"), ls.Edge("boy")])()])
    for times in 1, 2:
        assert not ls.decode(forest, toy_lm, WEIGHTS, OnlyTheFirst(times)).exact


def test_a_chart_is_exact_until_it_prunes(toy_lm):
    chart = ls.Chart(toy_lm, WEIGHTS, ls.Incremental(2))
    word = chart.fill([ls.Edge("the"), ls.Edge("man")])
    early = chart.finish(word)
    late = chart.finish(chart.fill([ls.Edge([word, word])]))
    assert (early.exact, late.exact) == (True, False)
