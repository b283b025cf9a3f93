"""Models written in Python, against the compiled stores and the definition."""

import math
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import lmsearch as ls
from lmsearch.backends import Dictionary
from lmsearch.seams import NgramEntry
from lmsearch.testing import brute_force, forests, fragments, models, weights

KINDS = {"black box": lambda model: model, "n-gram": lambda model: Dictionary(model.entries)}
kinds = pytest.mark.parametrize("backend_of", KINDS.values(), ids=KINDS)
searches = st.sampled_from(
    [ls.Exhaustive(), ls.Incremental(None), ls.CubePruning(None), ls.CubePruning(None, "pop")]
)


@kinds
@given(models(), forests(), weights(), searches)
def test_every_search_is_exact_over_a_backend(backend_of, model, forest, weights, search):
    result = ls.decode(forest, ls.LanguageModel(backend_of(model)), weights, search)
    expected = [derivation.score for derivation in brute_force(forest, model, weights)]
    assert [derivation.score for derivation in result.kbest(1000)] == approx(expected, abs=1e-9)


@kinds
@given(models(), fragments(), fragments())
def test_scores_and_joins_equal_the_definition(backend_of, model, one, other):
    lm = ls.LanguageModel(backend_of(model))
    assert lm.score(one + other) == model.score(one + other)
    whole = lm.join(lm.fragment([ls.BOS, *one]), lm.fragment([*other, ls.EOS]))
    assert whole.score == model.score(one + other)


@given(models(), fragments())
def test_a_black_box_keeps_full_state_and_an_ngram_backend_minimizes(model, words):
    full = ls.LanguageModel(model).fragment(words).state
    assert len(full.left) == len(full.right) == min(len(words), model.order - 1)
    minimized = ls.LanguageModel(Dictionary(model.entries)).fragment(words).state
    compiled = model.load().fragment(words).state
    assert minimized.left == compiled.left
    assert len(minimized.right) <= len(compiled.right)


def test_a_model_over_a_backend_pickles_but_is_not_saved(tmp_path):
    lm = ls.LanguageModel(Dictionary({"a": (-1, -0.5), "a a": -0.25, "</s>": -2}))
    assert pickle.loads(pickle.dumps(lm)).score("a a") == lm.score("a a") == -3.75
    with pytest.raises(ls.InputError, match="cannot be listed"):
        lm.save(tmp_path / "a.lms")


class Moody:
    order = 2

    def __init__(self, answer):
        self.answer = answer

    def logprob(self, context, word):
        if word == "bad" and isinstance(self.answer, BaseException):
            raise self.answer
        return self.answer if word == "bad" else -1.0


class MoodyNgrams:
    order = 2

    def __init__(self, answer):
        self.answer = answer

    def lookup(self, ngram):
        return self.answer if ngram == ("bad",) else NgramEntry(-1.0)


@pytest.mark.parametrize("search", [ls.Incremental(), ls.CubePruning(), ls.Exhaustive()], ids=str)
def test_a_backends_exception_reaches_the_caller_and_the_chart_goes_on(search):
    failure = KeyError("mine")
    chart = ls.Chart(ls.LanguageModel(Moody(failure)), {"LanguageModel": 1}, search)
    good = chart.fill([ls.Edge("good")])
    with pytest.raises(KeyError) as caught:
        chart.fill([ls.Edge([good, "bad"])])
    assert caught.value is failure
    assert chart.finish(chart.fill([ls.Edge([good, good])])).best.score == -3


@pytest.mark.parametrize(
    ("backend", "method"),
    [
        *((Moody(answer), "Moody.logprob") for answer in (math.nan, -math.inf, "-1", None, 1e300)),
        (MoodyNgrams(-1.0), "MoodyNgrams.lookup"),
        (MoodyNgrams(NgramEntry(math.nan)), "MoodyNgrams.lookup"),
        (MoodyNgrams(NgramEntry(-1.0, backoff="0")), "MoodyNgrams.lookup"),
        (MoodyNgrams(NgramEntry(-1.0, rest=math.inf)), "MoodyNgrams.lookup"),
    ],
)
def test_a_bad_answer_names_the_method(backend, method):
    lm = ls.LanguageModel(backend)
    with pytest.raises((TypeError, ls.InputError), match=method):
        lm.score("so bad")
    assert lm.score("so good") == -3


def test_what_is_no_backend_is_refused():
    with pytest.raises(TypeError, match=r"use ls\.load"):
        ls.LanguageModel("model.arpa")
