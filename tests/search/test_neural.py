"""Neural backends in left-to-right search."""

import math
import weakref
import zlib

import pytest
from against_brute_force import EVERY, assert_complete, assert_sound, wide_forests
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import lmsearch as ls
from lmsearch import readable
from lmsearch._fast.forest import PrefixChart
from lmsearch.forest.forest import contents_of
from lmsearch.search.neural.beam import flattened
from lmsearch.search.neural.costs import WordScores
from lmsearch.testing import brute_force, check_backend, forests, models, targets, weights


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


def test_it_is_asked_once_about_each_of_the_best_few_prefixes(toy_lm):
    """First about the incumbents, and then about the beam, each a position at a time."""
    backend, forest = Hashed(), lattice(5, ["the", "man", "boy", "saw", "zzz"])
    both = {"LanguageModel": toy_lm, "Neural": ls.LanguageModel(backend)}
    chosen = {"LanguageModel": 1, "LanguageModel_OOV": -20, "Neural": 1}
    best = ls.decode(forest, both, chosen, ls.LeftToRight(160)).best
    asked = [prefix for batch in backend.batches for prefix in batch]
    assert len(asked) == len(set(asked))
    assert all(len(set(map(len, batch))) == 1 for batch in backend.batches)
    assert len(backend.batches) <= 12
    assert max(map(len, backend.batches)) <= 4
    assert not any("zzz" in prefix for prefix in asked)
    assert best.features["Neural"] == approx(Oracle().score(best.words))


class Scaled(Hashed):
    """With guesses, which may be far off."""

    def __init__(self, scale, error):
        super().__init__()
        self.scale, self.error = scale, error

    def extend(self, pairs):
        return [(self.scale * score, state) for score, state in super().extend(pairs)]

    def guess(self, states, words):
        return [[self.scale * log_prob(s, word, self.error) for word in words] for s in states]


@settings(max_examples=150)
@given(
    st.one_of(forests(), wide_forests(), st.just(lattice(7, "abc"))),
    models(),
    weights(),
    st.sampled_from([0.1, 1, 10]),
    st.booleans(),
    st.sampled_from([ls.Auto(1), ls.Auto(40), ls.LeftToRight(1), ls.LeftToRight(9)]),
    st.sampled_from([1, 3, 20]),
)
def test_it_is_never_worse_than_reranking(forest, model, chosen, scale, errs, search, size):
    lm, neural = model.load(), ls.LanguageModel(Scaled(scale, errs))
    first = ls.decode(forest, lm, chosen, search, kbest=size).kbest(size, unique=True)
    both = {"LanguageModel": lm, "Neural": neural}, {**chosen, "Neural": 0.7}
    found = ls.decode(forest, *both, search, kbest=size).kbest(EVERY, unique=True)
    scores = {derivation.words: derivation.score for derivation in found}
    for listed in first:
        assert scores[listed.words] >= listed.score + 0.7 * neural.score(listed.words) - 1e-5


@given(systems(), forests(), targets(), st.sampled_from([None, 1]))
def test_a_target_holds(system, forest, target, beam):
    compiled, plain, chosen = system
    if everything := brute_force(forest, plain, chosen, target=target):
        result = ls.decode(forest, compiled, chosen, ls.Auto(beam), target=target)
        (assert_sound if beam else assert_complete)(result, everything)


@given(forests(), st.sampled_from([math.inf, 1.0]))
def test_the_prefix_chart_has_the_best_score_through_each_next_word(forest, width):
    everything, expected = brute_force(forest, None, {"F": 1}), WordScores({"a": -0.5}, 0.25)
    scores = [(d.words, d.score + sum(map(expected.of, d.words))) for d in everything]
    least = max((score for _, score in scores), default=0) - width + 1e-9
    chart = PrefixChart(flattened(contents_of(forest), {"F": 1}, expected))
    waiting = [((), chart.start(least))]
    for prefix, (column, found) in waiting:
        true = {}
        for words, score in sorted(scores, key=lambda pair: pair[1]):
            if words[: len(prefix)] == prefix and score >= least:
                true[(*words, None)[len(prefix)]] = score
        assert {word: s for word, s in found.items() if s >= least} == approx(true)
        waiting += [((*prefix, w), chart.extend(column, w, least)) for w in found if w]


@pytest.mark.parametrize("children", [3, 4, 6, 12])
def test_a_wide_edge_keeps_its_links(toy_lm, children):
    forest = ls.Forest()
    edges = [ls.Edge(word, source="f", alignment=[(0, 0)]) for word in ("the", "man", "boy saw")]
    cells = [forest.add(edges) for _ in range(children)]
    target, source = ["a", *cells, "book"], ["f", *reversed(cells), "g"]
    forest.add([ls.Edge(target, source=source, alignment=[(0, 0), (children + 1, children + 1)])])
    both = {"LanguageModel": toy_lm, "Neural": ls.LanguageModel(Hashed())}
    for found in ls.decode(forest, both, {"LanguageModel": 0.1, "Neural": 1}, kbest=20).kbest(20):
        firsts = [n for n, word in enumerate(found.words) if word != "saw"]
        sources = [0, *range(children, 0, -1), children + 1]
        assert found.alignment == tuple(sorted(zip(sources, firsts, strict=True)))


def test_a_result_holds_no_state_and_few_are_alive_at_once():
    class State(list):
        __hash__ = object.__hash__

    class Counted(Hashed):
        alive, most = weakref.WeakSet(), 0

        def extend(self, pairs):
            answers = [(score, State(state)) for score, state in super().extend(pairs)]
            self.alive.update(state for _, state in answers)
            self.most = max(self.most, len(self.alive))
            return answers

    backend = Counted()
    neural = ls.LanguageModel(backend)
    result = ls.decode(lattice(40, "abc"), neural, {"LanguageModel": 1}, kbest=100)
    assert len(result.kbest(100, unique=True)) == 100
    assert (len(backend.alive), backend.most < 800) == (0, True)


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
