"""The searches against brute force, on random models and forests."""

import pytest
from against_brute_force import assert_complete, assert_sound
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import lmsearch as ls
from lmsearch.testing import brute_force, forests, models, weights

rests = st.sampled_from(["plain", "lower"])
BEAM_SEARCHES = {
    "incremental": ls.Incremental,
    "cube-push": ls.CubePruning,
    "cube-pop": lambda beam: ls.CubePruning(beam, score_on="pop"),
}
beam_searches = pytest.mark.parametrize("make", BEAM_SEARCHES.values(), ids=BEAM_SEARCHES)


@pytest.mark.parametrize(
    "search", [ls.Exhaustive(), *(make(None) for make in BEAM_SEARCHES.values())], ids=str
)
@given(models(), rests, forests(), weights())
def test_an_unbounded_search_equals_brute_force(search, model, rest, forest, weights):
    result = ls.decode(forest, model.load(rest), weights, search)
    everything = brute_force(forest, model, weights)
    assert forest.count_derivations() == len(everything)
    assert_complete(result, everything)


@beam_searches
@given(models(), rests, forests(), weights(), st.integers(1, 8))
def test_any_beam_gives_true_derivations_in_order(make, model, rest, forest, weights, beam):
    result = ls.decode(forest, model.load(rest), weights, make(beam))
    assert_sound(result, brute_force(forest, model, weights))
    assert result.stats.pops <= beam * len(forest.cells)


@beam_searches
@given(models(), st.lists(st.lists(st.sampled_from("abc"), max_size=3), min_size=1), st.data())
def test_a_chart_and_a_forest_agree(make, model, phrases, data):
    lm, search = model.load(), make(data.draw(st.integers(1, 6)))

    def build(add):
        cell = add([ls.Edge(words, score=-n / 7) for n, words in enumerate(phrases)])
        pair = ls.Bundle([ls.Edge([1, "a", 0]), ls.Edge([0, 1], score=-0.3)])
        return add([pair(cell, add([pair(cell, cell)])), ls.Edge([cell, "b"])])

    forest, chart = ls.Forest(), ls.Chart(lm, {"LanguageModel": 1}, search)
    build(forest.add)
    whole = ls.decode(forest, lm, {"LanguageModel": 1}, search)
    stepwise = chart.finish(build(chart.fill))
    assert stepwise.kbest(50) == whole.kbest(50)
    assert stepwise.stats.pops == whole.stats.pops


@beam_searches
def test_stats_count_the_work(make, toy_lm):
    forest = ls.Forest()
    forest.add([ls.Edge("the man"), ls.Edge("the man", score=-1), ls.Edge("the boy", score=-9)])
    stats = ls.decode(forest, toy_lm, {"LanguageModel": 1}, make(2)).stats
    assert (stats.pops, stats.recombinations) == (2, 1)
    assert stats.queries > 4
    assert stats.seconds > 0


def test_the_default_search_and_missing_weights(toy_lm):
    forest = ls.Forest()
    forest.add([ls.Edge("qq", score=-1, features={"F": 9}), ls.Edge("the man", score=-2)])
    assert ls.decode(forest, toy_lm, {}).best.score == -1


@beam_searches
def test_deep_and_wide_forests_need_no_recursion(make, toy_lm):
    forest = ls.Forest()
    word = cell = forest.add([ls.Edge("the"), ls.Edge("man")])
    for _ in range(20_000):
        cell = forest.add([ls.Edge([cell, word])])
    forest.add([ls.Edge([cell] + [word] * 300)])
    first, second = ls.decode(forest, toy_lm, {"LanguageModel": 1}, make(2)).kbest(2)
    assert len(first.words) == len(second.words) == 20_301
    assert first.score == approx(toy_lm.score(first.words))
    assert len(first.tree.children) == 301


def test_kbest_is_lazy(toy_lm):
    forest = ls.Forest()
    word = forest.add([ls.Edge("the"), ls.Edge("man"), ls.Edge("man", score=-0.5)])
    cell = word
    for _ in range(60):
        cell = forest.add([ls.Edge([cell, word])])
    result = ls.decode(forest, toy_lm, {"LanguageModel": 1}, ls.Exhaustive())
    assert forest.count_derivations() > 1e28
    assert len({derivation.text for derivation in result.kbest(200, unique=True)}) == 200


def test_a_chart_shows_its_beams_and_can_go_on_after_finish(toy_lm):
    chart = ls.Chart(toy_lm, {"LanguageModel": 1})
    rule = object()
    noun = chart.fill([ls.Edge("the man", payload=rule), ls.Edge("lad")], label="NP", span=(1, 2))
    early = chart.finish(noun)
    late = chart.finish(chart.fill(ls.Edge([chart.fill([ls.Edge(v)]), noun]) for v in ["saw"]))
    assert {h.text: h.score for h in chart.derivations(noun)} == approx(
        {text: toy_lm.fragment(text).score for text in ["the man", "lad"]}
    )
    assert early.best.text == "the man"
    assert late.best.payloads == [rule]
    assert late.best.tree.children[1] == ls.Step(("the", "man"), rule, "NP", (1, 2))
