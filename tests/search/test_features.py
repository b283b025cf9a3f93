"""Stateful features."""

import dataclasses
import math
import pickle
import zlib

import pytest
from against_brute_force import EVERY, identity, scores, wide_forests
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sample_features import Forced, HotPhrase

import lmsearch as ls
from lmsearch import readable
from lmsearch.testing import brute_force, forests, fragments, models, weights

searches = st.sampled_from(
    [
        ls.Exhaustive(),
        ls.Incremental(None),
        ls.CubePruning(None),
        readable.Incremental(None),
        ls.LeftToRight(None),
        ls.CoarseToFine(None),
        None,
    ]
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


class Everything:
    """It reads all that an edge shows, and its values depend on its children in their order."""

    name = "Own"

    def score(self, edge, children):
        filled = [children[item] if isinstance(item, int) else str(item) for item in edge.target]
        number = zlib.crc32(repr((filled, edge.payload, edge.label, edge.span)).encode())
        if number % 11 == 0:
            return None
        return {"Own": number % 5, f"Named{number % 2}": 0.25}, number % 3

    def finish(self, state):
        return {"End": state} if state else 2


class Estimated(Everything):
    def estimate(self, edge):
        return {"Own": len(edge.target), "Named0": 1}


def plainly(step, totals):
    """The state of a derivation's tree, or None if it is rejected."""
    states = [plainly(child, totals) for child in step.children]
    gaps = iter(range(len(states)))
    target = [next(gaps) if isinstance(item, ls.Step) else item for item in step.target]
    answer = None not in states and Everything().score(
        dataclasses.replace(step, target=target), states
    )
    for name, value in answer[0].items() if answer else ():
        totals[name] = totals.get(name, 0) + value
    return answer[1] if answer else None


NAMED = {"Own": 0.5, "Named0": -2, "Named1": 1, "End": 0.25}


def rescored(everything):
    for derivation in everything:
        totals = {}
        if (state := plainly(derivation.tree, totals)) is not None:
            totals |= {"End": state} if state else {"Own": totals["Own"] + 2}
            yield dataclasses.replace(
                derivation,
                score=derivation.score + ls.Weights(NAMED).dot(totals),
                features={**derivation.features, **totals},
            )


@given(models(), forests() | wide_forests(), weights(), searches, st.booleans(), st.integers(1, 5))
def test_named_values_equal_walking_the_tree(model, forest, weights, search, estimates, beam):
    expected = {identity(d): d for d in rescored(brute_force(forest, model, weights))}
    inputs, features = (
        (forest, model.load(), weights | NAMED),
        [Estimated() if estimates else Everything()],
    )
    if search is not None and not isinstance(search, readable.Incremental):
        found = ls.decode(*inputs, search, features=features).kbest(EVERY)
        assert scores(found) == approx(sorted(scores(expected.values()), reverse=True), abs=1e-9)
    for narrow in None, ls.LeftToRight(beam), ls.CoarseToFine(beam):
        for derivation in ls.decode(*inputs, narrow, features=features).kbest(EVERY):
            assert derivation.score == approx(expected[identity(derivation)].score, abs=1e-9)
            assert derivation.features == approx(expected[identity(derivation)].features, abs=1e-9)


class Witness:
    name = "Witness"

    def __init__(self):
        self.edges = []

    def score(self, edge, children):
        self.edges.append(edge)
        return 0, None


@pytest.mark.parametrize("search", [ls.Incremental(None), ls.LeftToRight(None)])
def test_a_feature_sees_the_span_label_and_source_side(search, toy_lm):
    grammar = ls.Grammar.from_rules(
        "[N] ||| le [X] ||| the [1] ||| F=1 ||| 0-0", goal="N", glue=False
    )
    lattice, witness = ls.Lattice([(0, 1, "le", {"F": 2}), (1, 2, "chat")], 0, 2), Witness()
    ls.decode(grammar.parse(lattice), toy_lm, {}, search, features=[witness])
    word, phrase = witness.edges
    assert (word.source, word.label, word.span) == (("chat",), "X", (1, 2))
    assert (phrase.label, phrase.span) == ("N", (0, 2))
    plain = ls.Edge(["the", 0], 0, {"F": 3}, None, ["le", 0], [(0, 0)])
    assert isinstance(phrase, ls.Edge)
    assert plain == phrase == pickle.loads(pickle.dumps(phrase))
    assert dataclasses.replace(phrase, score=1) == dataclasses.replace(plain, score=1)


def test_a_feature_cannot_give_a_value_that_search_computes(toy_lm):
    chart = ls.Chart(toy_lm, {}, features=[Faulty(score=({"WordPenalty": 1}, 0))])
    with pytest.raises(ls.InputError, match="search computes WordPenalty itself"):
        chart.fill([ls.Edge("bad")])
    chart = ls.Chart(toy_lm, {}, features=[Faulty(score=({"Part": math.inf}, 0))])
    with pytest.raises(ls.InputError, match=r"'Part' from Faulty\.score must be finite"):
        chart.fill([ls.Edge("bad")])
