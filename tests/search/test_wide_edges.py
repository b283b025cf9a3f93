"""Edges of nine children or more, which the bottom-up searches build in pieces."""

from random import Random

import pytest
from against_brute_force import EVERY, assert_complete, assert_sound, scores, wide_forests
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from sample_features import Forced, HotPhrase
from shape_forests import wide_edge

import lmsearch as ls
from lmsearch import readable
from lmsearch.testing import brute_force, fragments, models, weights

COMPILED = {
    "incremental": ls.Incremental,
    "cube-push": ls.CubePruning,
    "cube-pop": lambda beam: ls.CubePruning(beam, score_on="pop"),
    "coarse-to-fine": ls.CoarseToFine,
}
compiled = pytest.mark.parametrize("make", COMPILED.values(), ids=COMPILED)
MAKERS = [*COMPILED.values(), readable.Incremental, readable.CubePruning]
UNBOUNDED = [ls.Exhaustive(), *(make(None) for make in MAKERS)]
rests = st.sampled_from(["plain", "lower", "pessimistic"])
few = settings(max_examples=25)
WEIGHTS = {"LanguageModel": 1}


@few
@given(models(), rests, wide_forests(), weights(), st.integers(1, 8), st.booleans(), st.booleans())
def test_every_search_against_brute_force(model, rest, forest, weights, beam, minimize, recombine):
    lm, everything = model.load(rest), brute_force(forest, model, weights)
    switches = {"minimize": minimize, "recombine": recombine}
    for search in UNBOUNDED:
        assert_complete(ls.decode(forest, lm, weights, search, **switches), everything)
    for make in MAKERS:
        assert_sound(ls.decode(forest, lm, weights, make(beam), **switches), everything)


@few
@given(models(), wide_forests(), weights(), fragments("abc", min_size=1, max_size=2), st.data())
def test_a_feature_gets_each_childs_state(model, forest, weights, phrase, data):
    def uses(words):
        return sum(words[n : n + len(phrase)] == phrase for n in range(len(words)))

    lm, feature, hot = model.load(), HotPhrase(" ".join(phrase)), {**weights, "HotPhrase": 1.5}
    everything = brute_force(forest, model, weights)
    truth = {tuple(d.payloads): d.score + 1.5 * uses(d.words) for d in everything}
    for make in COMPILED.values():
        for beam in None, data.draw(st.integers(1, 8)):
            found = ls.decode(forest, lm, hot, make(beam), features=[feature]).kbest(EVERY)
            assert len(found) == len(truth) if beam is None else found
            assert scores(found) == approx([truth[tuple(d.payloads)] for d in found], abs=1e-9)
            assert [d.features["HotPhrase"] for d in found] == [uses(d.words) for d in found]


@few
@given(models(), wide_forests(), weights(), st.data())
def test_a_feature_can_reject_a_wide_edge(model, forest, weights, data):
    lm, everything = model.load(), brute_force(forest, model, weights)
    reference = data.draw(st.sampled_from([d.text for d in everything]))
    for search in UNBOUNDED:
        result = ls.decode(forest, lm, weights, search, features=[Forced(reference)])
        assert {tuple(d.payloads): d.score for d in result.kbest(EVERY)} == approx(
            {tuple(d.payloads): d.score for d in everything if d.text == reference}, abs=1e-9
        )


@compiled
def test_a_rejected_rule_takes_no_place_in_the_beam(make, toy_lm):
    forest = ls.Forest()
    words = [forest.add([ls.Edge("the")])] * 9
    forest.add([ls.Edge([*words, "man"]), ls.Edge([*words, "zzz"], -9)])
    wanted = "the " * 9 + "zzz"
    best = ls.decode(forest, toy_lm, WEIGHTS, make(1), features=[Forced(wanted)]).best
    assert best.text == wanted


@pytest.mark.parametrize("make", [ls.Incremental, ls.CubePruning])
def test_a_cell_keeps_one_beam_of_its_wide_and_narrow_edges(make, toy_lm):
    chart = ls.Chart(toy_lm, {}, make(3), recombine=False)
    word, nothing = chart.fill([ls.Edge("the"), ls.Edge("man", -1)]), chart.fill([ls.Edge("")])
    wide = ls.Edge([word, word, *[nothing] * 7], -0.5)
    cell = chart.fill([ls.Edge([word, word]), wide])
    assert scores(chart.hypotheses(cell)) == [0, -0.5, -1]


def edge_over(arity, lm):
    words = lm.vocabulary[3:]
    return wide_edge(Random(0), Random(1).choices(words, k=arity), words)


@compiled
def test_the_pops_grow_in_step_with_the_arity(make, toy_lm):
    small, large = (
        ls.decode(edge_over(arity, toy_lm), toy_lm, WEIGHTS, make(30)).stats.pops
        for arity in (50, 500)
    )
    assert 5 * small < large < 12 * small


@pytest.mark.memory_cap
def test_a_wide_edge_needs_little_memory(capped, toy_lm):
    code = """
        for forest in forests:
            for search in ls.Incremental(), ls.CubePruning(), ls.CoarseToFine(300):
                print(len(ls.decode(forest, lm, {"LanguageModel": 1}, search).best.words))
    """
    forests = [edge_over(arity, toy_lm) for arity in (8, 12, 1000)]
    lengths = capped(code, 150, forests=forests, lm=toy_lm).split()
    assert lengths == ["8"] * 3 + ["12"] * 3 + ["1000"] * 3
