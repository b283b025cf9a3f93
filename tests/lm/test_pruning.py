"""Relative-entropy pruning, against the definitions on models small enough to enumerate."""

import math
import random
from collections import Counter
from dataclasses import replace
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from plain_estimator import largest_difference, read_entries
from pytest import approx

import lmsearch as ls
from lmsearch.lm.editing import marginals
from lmsearch.lm.editing.entropy_pruning import losses_of
from lmsearch.lm.model import store_of
from lmsearch.lm.stores.listing import list_ngrams
from lmsearch.testing import TinyModel, fragments, models

pytestmark = pytest.mark.filterwarnings("ignore:the text is too small")

corpora = st.lists(fragments(["a", "b", "c"]), min_size=1, max_size=12).filter(any)


def spelled(ngrams):
    """Each level's n-grams, as tuples of words."""
    levels = [[()]]
    for level in ngrams.levels:
        pairs = zip(level.first.tolist(), level.suffix.tolist(), strict=True)
        levels.append([(ngrams.vocabulary[first], *levels[-1][rest]) for first, rest in pairs])
    return levels[1:]


def as_tiny(lm):
    ngrams = list_ngrams(store_of(lm))
    entries = {}
    for names, level in zip(spelled(ngrams), ngrams.levels, strict=True):
        values = zip(level.prob.tolist(), level.backoff.tolist(), strict=True)
        entries.update(zip(names, values, strict=True))
    return TinyModel(lm.order, entries)


def events_of(model, steps=150):
    """The share of each whole history and next word in the model's text, by a lazy random walk."""
    words = [word for word in model.vocabulary if word != "<s>"]
    histories, chances = {("<s>",): 1.0}, {}
    for _ in range(steps):
        events, following = {}, Counter()
        for history, share in histories.items():
            if history not in chances:
                chances[history] = {word: 10 ** model.logprob(history, word) for word in words}
            following[history] += share / 2
            for word, chance in chances[history].items():
                events[(*history, word)] = share * chance
                state = ("<s>",) if word == "</s>" else (*history, word)[1 - model.order :]
                following[state] += share * chance / 2
        histories = following
    return events


def cross_entropy(events, model):
    return -math.log(10) * sum(share * model.logprob(g[:-1], g[-1]) for g, share in events.items())


def renormalised(model):
    entries = dict(model.entries)
    for context in sorted((g for g in entries if len(g) < model.order), key=len):
        listed = [g[-1] for g in entries if g[:-1] == context]
        left, left_below = (
            1 - sum(10 ** TinyModel(model.order, entries).logprob(h, word) for word in listed)
            for h in (context, context[1:])
        )
        entries[context] = entries[context][0], math.log10(left / left_below)
    return TinyModel(model.order, entries)


@pytest.fixture(scope="module")
def small():
    rng = random.Random(0)
    phrases = ["a b", "c e", "b d a", "d d f", "a c g e"]
    text = [" ".join(rng.choices(phrases, k=rng.randrange(1, 4))) for _ in range(40)]
    return ls.estimate(text, 3)


@settings(max_examples=20)
@given(corpora, st.integers(2, 4))
def test_marginals_are_those_of_the_models_own_text(sentences, order):
    lm = ls.estimate(sentences, order)
    ngrams, events = list_ngrams(store_of(lm)), events_of(as_tiny(lm))
    with patch.object(marginals, "WARMING_STEPS", 100):
        found = marginals.marginals_of(ngrams)
    ends, follows = Counter(), Counter()
    for event, share in events.items():
        ends.update({event[start:]: share for start in range(len(event))})
        follows.update({event[start:-1]: share for start in range(len(event))})
    names = spelled(ngrams)
    for index, contexts in enumerate([[()], *names[:-1]]):
        assert found.ngrams[index].tolist() == approx([ends[g] for g in names[index]], abs=1e-3)
        assert found.contexts[index].tolist() == approx([follows[g] for g in contexts], abs=1e-3)


def test_a_loss_is_the_relative_entropy_of_dropping_one_ngram(small):
    """On a bigram model whose unigrams are its marginals, which is when that is exact."""
    model = as_tiny(small)
    entries = {g: (prob, 0) for g, (prob, _) in model.entries.items() if len(g) < 3}
    events = events_of(renormalised(TinyModel(2, entries)))
    for _ in range(12):
        for word in set(model.vocabulary) - {"<s>"}:
            share = sum(s for g, s in events.items() if g[-1] == word) / sum(events.values())
            entries[(word,)] = math.log10(share), 0
        events = events_of(bigrams := renormalised(TinyModel(2, entries)))
    ngrams = list_ngrams(store_of(bigrams.load()))
    losses = losses_of(ngrams, marginals.marginals_of(ngrams))[1]
    for name, loss in zip(spelled(ngrams)[1], losses, strict=True):
        without = renormalised(TinyModel(2, {g: v for g, v in entries.items() if g != name}))
        expected = cross_entropy(events, without) - cross_entropy(events, bigrams)
        assert loss == approx(expected, rel=0.02, abs=1e-5)


def test_no_change_to_a_kept_value_brings_the_model_closer(small):
    events, model = events_of(as_tiny(small)), as_tiny(ls.prune(small, size="50%"))
    best = cross_entropy(events, model)
    old_values = replace(model, entries={g: as_tiny(small).entries[g] for g in model.entries})
    assert best < cross_entropy(events, renormalised(old_values)) - 0.001
    for ngram, (prob, _) in model.entries.items():
        for step in (-0.005, 0.005) if len(ngram) > 1 else ():
            nudged = replace(model, entries={**model.entries, ngram: (prob + step, 0)})
            assert best < cross_entropy(events, renormalised(nudged))


@settings(max_examples=30)
@given(
    st.one_of(models().map(TinyModel.load), st.builds(ls.estimate, corpora, st.just(4))), st.data()
)
def test_the_result_has_the_size_asked_for_and_sums_to_one(lm, data):
    entries = as_tiny(lm).entries
    size = data.draw(st.integers(len(lm.vocabulary), len(entries) + 1))
    pruned = ls.prune(lm, size=size)
    kept = as_tiny(pruned).entries
    assert len(kept) == min(size, len(entries))
    assert kept.keys() <= entries.keys()
    for context in entries:
        scores = pruned.distribution([w for w in context if w != "<s>"], bos=context[0] == "<s>")
        assert (10**scores).sum() == approx(1, abs=1e-4)


def test_a_threshold_of_zero_changes_nothing_and_larger_ones_drop_more(toy_lm):
    kept = [as_tiny(ls.prune(toy_lm, threshold=t)).entries for t in (0, 1e-3, 1e-2, 1e3)]
    assert largest_difference(kept[0], as_tiny(toy_lm).entries) < 1e-4
    assert kept[0].keys() > kept[1].keys() > kept[2].keys() > kept[3].keys()
    assert len(kept[3]) == len(toy_lm.vocabulary)


def test_the_command_keeps_the_kind_of_store_and_rest_costs(command, toy, toy_arpa, tmp_path):
    whole, small = tmp_path / "whole.lms", tmp_path / "small.lms"
    ls.estimate(toy / "toy.en", 3, whole, smoothing="witten-bell", rest="lower", store="trie")
    assert "1-grams: 74 of 74" in command("prune", whole, small, "--size", "40%").stderr
    assert (ls.load(small).rest, store_of(ls.load(small)).kind) == ("lower", "trie")
    assert as_tiny(ls.load(small)).entries == as_tiny(ls.prune(ls.load(whole), size="40%")).entries
    command("prune", toy_arpa, tmp_path / "small.arpa", "--size", 100)
    assert len(read_entries(tmp_path / "small.arpa")) == 100


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "either"),
        ({"size": 100, "threshold": 0}, "either"),
        ({"threshold": -1}, "negative"),
        ({"threshold": math.nan}, "finite"),
        ({"size": "half"}, "count of n-grams or a percentage"),
        ({"size": "1%"}, "keeps all 74 unigrams"),
    ],
)
def test_a_bad_goal_is_refused(toy_lm, options, cause):
    with pytest.raises(ls.InputError, match=cause):
        ls.prune(toy_lm, **options)
