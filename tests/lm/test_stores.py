"""Stores, rest costs and per-word queries."""

import random
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from plain_estimator import read_entries
from pytest import approx

import lmsearch as ls
from lmsearch.testing import TinyModel, bracketings, brute_force, forests, fragments, models

RESTS = ["plain", "lower", "pessimistic", "upper"]
rests = st.sampled_from(RESTS)
stores = st.sampled_from(["probing", "trie"])
texts = st.lists(fragments(max_size=10), max_size=6)


def assemble(lm, bracketing):
    if isinstance(bracketing, tuple):
        return lm.fragment(bracketing)
    return lm.join(*(assemble(lm, part) for part in bracketing))


@pytest.fixture(scope="module")
def text():
    rng = random.Random(1)
    names, odds = [f"w{n}" for n in range(3000)], [1 / (n + 1) for n in range(3000)]
    return [" ".join(rng.choices(names, odds, k=rng.randrange(20))) for _ in range(6000)]


@given(models(), rests, texts)
def test_exact_stores_agree_on_scores_and_states(model, rest, sentences):
    probing, trie = model.load(rest, "probing"), model.load(rest, "trie")
    for words in sentences:
        assert probing.fragment(words) == trie.fragment(words)
        assert probing.score(words) == trie.score(words)


@given(models(), rests, stores, fragments(max_size=10), st.data())
def test_no_rest_cost_changes_a_sentences_score(model, rest, store, words, data):
    lm = model.load(rest, store)
    whole = assemble(lm, data.draw(bracketings([ls.BOS, *words, ls.EOS])))
    assert lm.score(words) == whole.score == model.score(words)


@given(models(), rests, stores, forests(), st.sampled_from([ls.Incremental, ls.CubePruning]))
def test_every_store_and_rest_cost_serves_both_searches(model, rest, store, forest, search):
    weights = {"LanguageModel": 1, "F": 0.5}
    found = ls.decode(forest, model.load(rest, store), weights, search(None)).kbest(20)
    expected = brute_force(forest, model, weights)[:20]
    assert [d.score for d in found] == approx([d.score for d in expected], abs=1e-4)


@given(models(pruned=False, odd=False), fragments(["a", "b", "c"], min_size=1, max_size=1))
def test_an_upper_rest_cost_is_the_best_over_left_extensions(model, word):
    best = max(prob for ngram, (prob, _) in model.entries.items() if ngram[-1:] == word)
    assert model.load("upper").fragment(word).score == best


def test_a_pessimistic_store_charges_backoffs_at_once_and_refuses_single_words(tmp_path):
    entries = {("<unk>",): (-3, 0), ("<s>",): (-99, -1), ("</s>",): (-1, 0), ("a",): (-1, -0.5)}
    lm = TinyModel(2, entries).load("pessimistic")
    assert (lm.fragment("a").score, lm.fragment("a").state.right) == (-1.5, ())
    for query in [lm.explain, lm.distribution, lambda text: lm.score(text, eos=False)]:
        with pytest.raises(ls.InputError, match="lost its separate probabilities"):
            query("a")
    with pytest.raises(ls.InputError, match="cannot be listed"):
        lm.save(tmp_path / "model.arpa")
    assert not list(tmp_path.iterdir())


@given(models(pruned=False), stores)
def test_a_store_lists_its_entries(model, store):
    with tempfile.TemporaryDirectory() as folder:
        model.load("upper", store).save(Path(folder, "model"))
        assert read_entries(Path(folder, "model")) == model.entries


def test_stores_agree_on_a_model_with_many_pointer_blocks(text):
    probing, trie = (ls.estimate(text[500:], 4, store=store) for store in ("probing", "trie"))
    scores = probing.score_batch(text)
    assert np.array_equal(scores, trie.score_batch(text, threads=3))
    assert scores.tolist() == [trie.score(sentence) for sentence in text]


def test_quantization_is_smaller_close_and_consistent(text, tmp_path):
    exact = ls.estimate(text[500:], 4, store="trie", rest="lower")
    errors, sizes = [], []
    for bits in (2, 5, 8):
        lm = ls.estimate(text[500:], 4, quantize=bits, rest="lower")
        lm.save(tmp_path / "model.lms")
        sizes.append((tmp_path / "model.lms").stat().st_size)
        errors.append(np.abs(lm.score_batch(text) - exact.score_batch(text)).mean())
        for sentence in text[450:550]:
            pieces = [lm.fragment([token]) for token in [ls.BOS, *sentence.split(), ls.EOS]]
            assert lm.join(*pieces).score == approx(lm.score(sentence), abs=1e-4)
    assert sizes == sorted(set(sizes))
    assert errors[0] > errors[1] > errors[2]
    assert 0 < errors[2] < 0.03


@given(models(), stores, texts, st.booleans(), st.booleans())
def test_batches_equal_a_naive_scorer(model, store, sentences, bos, eos):
    lm = model.load(store=store)
    expected = [model.score(words, bos=bos, eos=eos) for words in sentences]
    assert lm.score_batch(iter(sentences), bos=bos, eos=eos, threads=2).tolist() == expected
    by_word = [account.score for words in sentences for account in lm.explain(words)]
    assert lm.score_ids(lm.encode(sentences)).tolist() == by_word


@given(models(pruned=False), stores, fragments())
def test_an_account_names_the_longest_match_and_its_backoffs(model, store, words):
    line = ("<s>", *(word if word in model else "<unk>" for word in words), "</s>")
    for end, account in enumerate(model.load(store=store).explain(words), 2):
        endings = [line[start:end] for start in range(max(0, end - model.order), end)]
        match = next(ngram for ngram in endings if ngram in model.entries)
        contexts = [g[:-1] for g in endings[: endings.index(match)] if g[:-1] in model.entries]
        assert (account.length, account.prob) == (len(match), model.entries[match][0])
        assert account.backoffs == tuple(model.entries[context][1] for context in contexts)
        assert account.score == model.logprob(line[: end - 1], line[end - 1])
        assert account.unknown == (line[end - 1] == "<unk>")


@given(models(), stores, fragments(), st.booleans(), st.integers(0, 7))
def test_the_distribution_holds_each_words_score(model, store, context, bos, k):
    lm = model.load(store=store)
    expected = {word: model.logprob(("<s>",) * bos + context, word) for word in lm.vocabulary}
    expected["<s>"] = -np.inf
    assert lm.distribution(context, bos=bos).tolist() == list(expected.values())
    assert (
        lm.top_words(context, k, bos=bos) == sorted(expected.items(), key=lambda w: -w[1])[:-1][:k]
    )


@pytest.mark.parametrize("ids", [[-1], [10**6], [1.5], [[1]]])
def test_bad_ids_are_refused(toy_lm, ids):
    with pytest.raises((ls.InputError, TypeError), match="id"):
        toy_lm.score_ids(ids)
