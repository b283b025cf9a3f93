"""Stateful features, through the two worked examples."""

import math
import runpy
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import lmsearch as ls
from lmsearch import readable
from lmsearch.testing import brute_force, forests, fragments, models, weights

EXAMPLES = Path(__file__).parents[2] / "examples"
Forced = runpy.run_path(str(EXAMPLES / "forced_decoding.py"))["Forced"]
HotPhrase = runpy.run_path(str(EXAMPLES / "hot_words.py"))["HotPhrase"]
searches = st.sampled_from(
    [ls.Exhaustive(), ls.Incremental(None), ls.CubePruning(None), readable.Incremental(None)]
)


@given(models(), forests(), weights(), searches, fragments("abc", min_size=1, max_size=3))
def test_hot_words_equal_counting_in_whole_sentences(model, forest, weights, search, phrase):
    def uses(words):
        return sum(words[n : n + len(phrase)] == phrase for n in range(len(words)))

    feature, hot = HotPhrase(" ".join(phrase)), {**weights, "HotPhrase": 1.5}
    found = ls.decode(forest, model.load(), hot, search, features=[feature]).kbest(1000)
    expected = [d.score + 1.5 * uses(d.words) for d in brute_force(forest, model, weights)]
    assert [d.score for d in found] == approx(sorted(expected, reverse=True), abs=1e-9)
    assert all(d.features["HotPhrase"] == uses(d.words) for d in found)


@given(models(), forests(), weights(), searches, st.data())
def test_forced_decoding_lists_the_derivations_of_one_string(model, forest, weights, search, data):
    everything = brute_force(forest, model, weights)
    reference = data.draw(st.sampled_from([*(d.text for d in everything), "c z c"]))
    result = ls.decode(forest, model.load(), weights, search, features=[Forced(reference)])
    expected = [d.score for d in everything if d.text == reference]
    assert [d.score for d in result.kbest(1000)] == approx(expected, abs=1e-9)


@pytest.mark.parametrize("search", [ls.Incremental(1), ls.CubePruning(1), readable.CubePruning(1)])
def test_a_rejected_hypothesis_is_no_pop(search, toy_lm):
    chart = ls.Chart(toy_lm, {"LanguageModel": 1}, search, features=[Forced("zzz")])
    assert chart.finish(chart.fill([ls.Edge("the"), ls.Edge("zzz", -9)])).best.text == "zzz"


class Faulty:
    name = "Faulty"

    def __init__(self, **answers):
        self.answers = {"score": (0, ()), "estimate": 0, "finish": 0, **answers}

    def score(self, edge, children):
        return self.answers["score"] if "bad" in edge.target else (0, "good")

    def estimate(self, edge):
        return self.answers["estimate"] if "bad" in edge.target else 0

    def finish(self, state):
        return 0 if state == "good" else self.answers["finish"]


@pytest.mark.parametrize(
    ("method", "answer"),
    [
        *(("score", answer) for answer in [(math.nan, 0), ("1", 0), (0, []), 1.0, (1, 2, 3)]),
        *((method, answer) for method in ("estimate", "finish") for answer in (math.nan, "1")),
    ],
)
def test_a_bad_answer_names_the_method(method, answer, toy_lm):
    chart = ls.Chart(toy_lm, {}, features=[Faulty(**{method: answer})])
    with pytest.raises((TypeError, ls.InputError), match=f"Faulty.{method}"):
        chart.finish(chart.fill([ls.Edge("bad")]))
    assert chart.finish(chart.fill([ls.Edge("good")])).best.text == "good"
