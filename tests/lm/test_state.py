"""The laws of scoring and state, on random models."""

import copy
import pickle
from collections import defaultdict
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import lmsearch as ls
from lmsearch.testing import TinyModel, bracketings, fragments, models

rests = st.sampled_from(["plain", "lower"])
SPECIAL = {("<unk>",): (-3, 0), ("<s>",): (-99, 0), ("</s>",): (-1, 0)}


def assemble(lm, bracketing):
    if isinstance(bracketing, tuple):
        return lm.fragment(bracketing)
    return lm.join(*(assemble(lm, part) for part in bracketing))


@given(models(max_order=7), rests, st.lists(fragments(max_size=12)), st.booleans(), st.booleans())
def test_scores_equal_a_naive_backoff_scorer(model, rest, sentences, bos, eos):
    lm = model.load(rest)
    for words in sentences:
        assert lm.score(words, bos=bos, eos=eos) == model.score(words, bos=bos, eos=eos)


@settings(max_examples=300)
@given(models(), rests, fragments(max_size=10), st.data())
def test_every_bracketing_gives_the_left_to_right_score(model, rest, words, data):
    lm = model.load(rest)
    whole = assemble(lm, data.draw(bracketings([ls.BOS, *words, ls.EOS])))
    assert whole.score == model.score(words)
    assert assemble(lm, data.draw(bracketings(words))) == lm.fragment(words)


@given(models(min_order=2, max_order=4), rests, st.lists(st.tuples(fragments(), fragments())))
def test_equal_states_get_equal_corrections_in_every_context(model, rest, contexts):
    lm = model.load(rest)
    alike = defaultdict(list)
    for length in range(5):
        for words in product("abc", repeat=length):
            fragment = lm.fragment(words)
            alike[fragment.state].append((words, fragment.score))
    for before, after in [((), ()), *contexts[:3]]:
        for group in alike.values():
            corrections = {model.score(before + words + after) - score for words, score in group}
            assert len(corrections) == 1


@given(models(pruned=False, odd=False), fragments(["a", "b", "c"]))
def test_states_are_minimal(model, words):
    state = model.load().fragment(words).state
    ends = {ngram[1:] for ngram in model.entries}
    starts = {ngram[:-1] for ngram in model.entries}
    sizes = range(len(words) + 1)
    assert state.left == max((words[:n] for n in sizes if words[:n] in ends), key=len)
    assert state.right == max((words[n:] for n in sizes if words[n:] in starts), key=len)


@pytest.mark.parametrize("order", [1, 2, 15, 16])
@pytest.mark.parametrize("rest", ["plain", "lower"])
def test_orders_1_to_16(order, rest):
    chain = {("a",) * n: (-1 / n, -0.25 * (n < order)) for n in range(1, order + 1)}
    model = TinyModel(order, SPECIAL | chain)
    lm = model.load(rest)
    words = ["a"] * 20
    assert lm.order == order
    assert lm.score(words) == approx(model.score(words))
    assert len(lm.fragment(words).state.left) == len(lm.fragment(words).state.right) == order - 1
    for cut in range(21):
        halves = lm.fragment([ls.BOS, *words[:cut]]), lm.fragment([*words[cut:], ls.EOS])
        assert lm.join(*halves).score == approx(model.score(words))


def test_a_backoff_that_nothing_continues_is_reached_through_a_join():
    entries = {("a",): (-1, 0), ("b",): (-1, 0), ("a", "b"): (-0.5, -2)}
    lm = TinyModel(3, SPECIAL | entries).load()
    a, b = lm.fragment("a"), lm.fragment("b")
    assert lm.join(a, lm.join(b, b)).score == lm.join(lm.join(a, b), b).score == -1 - 0.5 - 2 - 1


def test_a_sentence_longer_than_the_scoring_window():
    entries = {("a",): (-1, -0.5), ("b",): (-2, -0.25), ("a", "b"): (-0.5, -1)}
    model = TinyModel(3, SPECIAL | entries | {("a", "b", "a"): (-0.125, 0)})
    words = list("abaab" * 700)
    assert model.load().score(words) == model.score(words)


def test_words_spelled_like_markers_are_unknown(toy_lm):
    assert toy_lm.score("<s> the </s>") == toy_lm.score("qq the qq")
    assert toy_lm.fragment("<s> the") == toy_lm.fragment("qq the")
    assert toy_lm.fragment([ls.BOS, "the"]).state.anchored
    assert "the" in toy_lm
    assert not any(word in toy_lm for word in ["<s>", "</s>", "<unk>", "qq", ""])


def test_states_are_immutable_hashable_and_picklable(toy_lm, toy_arpa):
    fragment = toy_lm.fragment([ls.BOS, "the", "man", ls.EOS])
    for clone in (pickle.loads(pickle.dumps(fragment)), copy.deepcopy(fragment)):
        assert {clone.state} == {fragment.state}
        assert ls.load(toy_arpa).join(clone) == fragment
    with pytest.raises(AttributeError):
        fragment.state.left = ()


def test_a_state_from_another_model_is_refused(toy_lm):
    with pytest.raises(ls.InputError, match="another model"):
        toy_lm.join(toy_lm.fragment("the"), TinyModel(1, SPECIAL).load().fragment("the"))


@pytest.mark.parametrize("words", [["a", ls.BOS], [ls.EOS, "a"], ["a b"], [""]])
def test_misplaced_markers_and_non_words_are_refused(toy_lm, words):
    with pytest.raises(ls.InputError):
        toy_lm.fragment(words)
