"""Neural backends in left-to-right search."""

import math
import zlib

import pytest
from against_brute_force import EVERY, assert_complete, assert_sound
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import lmsearch as ls
from lmsearch import readable
from lmsearch.testing import brute_force, check_backend, forests, models, weights


def log_prob(prefix, word, salt=0):
    """It depends on every word before."""
    return -(zlib.crc32(" ".join([*prefix, word]).encode(), salt) % 64) / 16


class Hashed:
    def __init__(self, salt=0):
        self.salt, self.batches = salt, []

    def __contains__(self, word):
        return word != "z"

    def start(self):
        return []  # Not hashable.

    def extend(self, pairs):
        self.batches.append([(*prefix, word) for prefix, word in pairs])
        return [(log_prob(prefix, word, self.salt), [*prefix, word]) for prefix, word in pairs]


class Oracle(Hashed):
    def score(self, words):
        words = [word if word in self else "<unk>" for word in words] + ["</s>"]
        return sum(log_prob(words[:n], word, self.salt) for n, word in enumerate(words))


@st.composite
def systems(draw):
    compiled, plain, chosen = {}, {}, draw(weights())
    if draw(st.integers(0, 3)):
        plain["LanguageModel"] = draw(models())
        compiled["LanguageModel"] = plain["LanguageModel"].load(
            draw(st.sampled_from(["plain", "pessimistic"]))
        )
    for salt in range(draw(st.integers(1, 2))):
        name = f"Neural{salt}"
        compiled[name], plain[name] = ls.LanguageModel(Hashed(salt)), Oracle(salt)
        chosen |= {name: draw(st.sampled_from([1, 0.25, -0.5, 0])), f"{name}_OOV": -salt}
    return compiled, plain, chosen


@given(systems(), forests(), st.booleans())
def test_with_no_beam_it_equals_brute_force(system, forest, recombine):
    compiled, plain, chosen = system
    result = ls.decode(forest, compiled, chosen, ls.LeftToRight(None), recombine=recombine)
    assert result.exact
    assert_complete(result, brute_force(forest, plain, chosen))


@settings(max_examples=60)
@given(systems(), forests(), st.sampled_from([1, 2, 40, 100]))
def test_with_any_beam_the_scores_are_true(system, forest, beam):
    compiled, plain, chosen = system
    everything = brute_force(forest, plain, chosen)
    assert_sound(ls.decode(forest, compiled, chosen, ls.LeftToRight(beam)), everything)
    assert len(ls.decode(forest, compiled, chosen, kbest=EVERY).kbest(EVERY)) == len(everything)


def lattice(words, choices):
    forest = ls.Forest()
    cell = forest.add([ls.Edge([])])
    for _ in range(words):
        cell = forest.add([ls.Edge([cell, word]) for word in choices])
    return forest


def test_it_is_called_once_for_each_position_about_the_best_few(toy_lm):
    backend, forest = Hashed(), lattice(5, ["the", "man", "boy", "saw", "zzz"])
    both = {"LanguageModel": toy_lm, "Neural": ls.LanguageModel(backend)}
    chosen = {"LanguageModel": 1, "LanguageModel_OOV": -20, "Neural": 1}
    best = ls.decode(forest, both, chosen, ls.LeftToRight(160)).best
    assert [set(map(len, batch)) for batch in backend.batches] == [{n} for n in range(1, 7)]
    assert max(map(len, backend.batches)) == 4
    assert not any("zzz" in asked for batch in backend.batches for asked in batch)
    assert best.features["Neural"] == approx(Oracle().score(best.words))


def test_words_still_to_come_count_against_a_prefix():
    forest = ls.Forest()
    forest.add([ls.Edge("a b c d e f g h", score=1), ls.Edge("b")])
    neural = ls.LanguageModel(Hashed())
    assert ls.decode(forest, neural, {"LanguageModel": 1}, ls.LeftToRight(1)).best.text == "b"


class Unary:
    name = "Unary"

    def score(self, edge, children):
        return float(len(children) == 1), None


def unary_steps(step):
    return (len(step.children) == 1) + sum(map(unary_steps, step.children))


@settings(max_examples=30)
@given(systems(), forests())
def test_features_score_too(system, forest):
    compiled, plain, chosen = system
    chosen = {**chosen, "Unary": -0.5}
    found = ls.decode(forest, compiled, chosen, ls.LeftToRight(None), features=[Unary()])
    everything = brute_force(forest, plain, chosen)
    expected = sorted((d.score - unary_steps(d.tree) / 2 for d in everything), reverse=True)
    assert [d.score for d in found.kbest(EVERY)] == approx(expected, abs=1e-9)
    assert all(d.features["Unary"] == unary_steps(d.tree) for d in found.kbest(EVERY))


@pytest.mark.parametrize(
    "search", [ls.Incremental(), ls.CubePruning(), ls.CoarseToFine(), readable.LeftToRight()]
)
def test_a_bottom_up_search_says_why_it_cannot(search):
    neural = {"Neural": ls.LanguageModel(Hashed())}
    with pytest.raises(ls.InputError, match=r"Neural needs each word's whole prefix.*LeftToRight"):
        ls.decode(lattice(1, "ab"), neural, {"Neural": 1}, search)
    with pytest.raises(ls.InputError, match="whole prefix"):
        ls.Chart(neural, {"Neural": 1})


def test_a_neural_model_scores_sentences_and_shares_their_prefixes():
    backend = Hashed()
    lm, sentences = ls.LanguageModel(backend), ["a b", "a z <s>", "", "a b"]
    expected = [Oracle().score(s.replace("<s>", "z").split()) for s in sentences]
    assert lm.score_batch(sentences).tolist() == expected
    assert list(map(len, backend.batches)) == [2, 2, 2, 1]
    assert lm.score("a", eos=False) == log_prob([], "a")
    for refused in (lambda: lm.fragment("a"), lambda: lm.score("a", bos=False)):
        with pytest.raises(ls.InputError, match="a neural model"):
            refused()


class Faulty(Hashed):
    def __init__(self, spoil):
        super().__init__()
        self.spoil = spoil

    def extend(self, pairs):
        return self.spoil(super().extend(pairs))


@pytest.mark.parametrize(
    ("spoil", "error", "message"),
    [
        (lambda answers: answers[1:], ls.InputError, "Faulty.extend gave 1 answers for 2 pairs"),
        (lambda answers: [(math.nan, 0)] * len(answers), ls.InputError, "Faulty.extend.*finite"),
        (lambda answers: [0.0] * len(answers), TypeError, r"Faulty.extend must return a \(score"),
        (lambda answers: None, TypeError, "Faulty.extend must return"),
        (lambda answers: 1 / 0, ZeroDivisionError, "division"),
    ],
)
def test_a_bad_batch_is_named_and_does_no_harm(spoil, error, message):
    backend, forest = Faulty(spoil), lattice(2, "ab")
    lm = ls.LanguageModel(backend)
    with pytest.raises(error, match=message):
        ls.decode(forest, lm, {"LanguageModel": 1})
    backend.spoil = list
    found = ls.decode(forest, lm, {"LanguageModel": 1}).best
    assert found.score == approx(brute_force(forest, Oracle(), {"LanguageModel": 1})[0].score)


class ChangesItsState(Hashed):
    def extend(self, pairs):
        answers = super().extend(pairs)
        for prefix, word in pairs:
            prefix.append(word)
        return answers


class SeesItsBatch(Hashed):
    def extend(self, pairs):
        longest = max(len(prefix) for prefix, _ in pairs)
        return [(s - longest + len(state) - 1, state) for s, state in super().extend(pairs)]


TEXT = ["a b c a", "b b a", "c z"]


def test_check_backend_passes_a_sound_one():
    check_backend(Hashed(), text=TEXT)
    check_backend(Hashed(), text=TEXT, reference=ls.LanguageModel(Hashed()))


@pytest.mark.parametrize(
    ("backend", "options", "message"),
    [
        (ChangesItsState(), {}, "once its state has been extended"),
        (SeesItsBatch(), {}, "in a batch"),
        (Hashed(), {"reference": ls.LanguageModel(Hashed(1))}, "in the reference"),
    ],
)
def test_check_backend_catches(backend, options, message):
    with pytest.raises(AssertionError, match=message):
        check_backend(backend, text=TEXT, **options)


def test_check_backend_sums_a_distribution():
    class Uniform(Hashed):
        vocabulary = ("a", "b", "c")

        def extend(self, pairs):
            return [(-math.log10(self.salt), None)] * len(pairs)

    check_backend(Uniform(5), normalized=True)
    with pytest.raises(AssertionError, match=r"sum to 1\.25"):
        check_backend(Uniform(4), normalized=True)
