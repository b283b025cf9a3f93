"""Any number of n-gram models, some of classes, in every search."""

import pickle

import numpy as np
import pytest
from against_brute_force import EVERY, identity, scores, wide_forests
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import lmsearch as ls
from lmsearch import readable
from lmsearch.backends import Dictionary
from lmsearch.testing import brute_force, forests, models, weights

ROUNDING = 1e-4  # Search ranks by sums that are rounded to single precision.
CLASSES = {"a": "b", "b": "b", "z": "a", "<s>": "c"}
SEARCHES = [
    None,
    ls.Exhaustive(),
    ls.Incremental(None),
    ls.CubePruning(None),
    ls.CubePruning(None, "pop"),
    ls.LeftToRight(None),
    ls.CoarseToFine(None),
    readable.Incremental(None),
    readable.CubePruning(None),
]
quarters = st.integers(-6, 8).map(lambda n: n / 4)


class AsClasses:
    """The oracle of a mapped model."""

    def __init__(self, model):
        self.model = model

    def __contains__(self, word):
        return CLASSES.get(word, "z") in self.model

    def score(self, words):
        return self.model.score([CLASSES.get(word, "z") for word in words])


class BlackBox:
    def __init__(self, lm):
        self.order, self.lm = lm.order, lm

    def __contains__(self, word):
        return word in self.lm

    def logprob(self, context, word):
        bos, words = context[:1] == ("<s>",), [w for w in context if w != "<s>"]
        if word == "</s>":
            return self.lm.explain(words, bos=bos)[-1].score
        return self.lm.explain([*words, word], bos=bos, eos=False)[-1].score


@st.composite
def systems(draw):
    """The models as search takes them and as brute force does, and all the weights."""
    compiled, plain, chosen = {}, {}, draw(weights())
    for name in ["LanguageModel", "Second", "Third"][: draw(st.sampled_from([2, 3, 1, 0]))]:
        plain[name] = tiny = draw(models())
        kind = draw(st.sampled_from(["plain", "upper", "pessimistic", "classes", "black box"]))
        if kind == "classes":
            compiled[name], plain[name] = ls.MappedModel(tiny.load(), CLASSES), AsClasses(tiny)
        elif kind == "black box":
            compiled[name] = ls.LanguageModel(BlackBox(tiny.load()))
        else:
            compiled[name] = tiny.load(kind)
        chosen |= {name: draw(quarters), f"{name}_OOV": draw(quarters)}
    return compiled, plain, chosen


def assert_true_scores(found, everything):
    truth = {identity(derivation): derivation for derivation in everything}
    assert len(set(map(identity, found))) == len(found)
    for derivation in found:
        assert derivation.score == approx(truth[identity(derivation)].score, abs=1e-9)
        assert derivation.features == approx(truth[identity(derivation)].features, abs=1e-9)


@pytest.mark.parametrize("search", SEARCHES, ids=repr)
@settings(max_examples=40)
@given(systems(), forests(), st.booleans())
def test_with_no_beam_a_search_equals_brute_force(search, system, forest, minimize):
    compiled, plain, chosen = system
    everything = brute_force(forest, plain, chosen)
    found = ls.decode(forest, compiled, chosen, search, minimize=minimize).kbest(EVERY)
    assert scores(found) == approx(scores(everything), abs=ROUNDING)
    assert_true_scores(found, everything)


@settings(max_examples=60)
@given(systems(), forests() | wide_forests(), st.integers(1, 4))
def test_with_any_beam_the_scores_are_true(system, forest, beam):
    compiled, plain, chosen = system
    everything = brute_force(forest, plain, chosen)
    for make in ls.LeftToRight, ls.CoarseToFine, ls.Incremental, ls.CubePruning:
        found = ls.decode(forest, compiled, chosen, make(beam)).kbest(EVERY)
        assert bool(found) == bool(everything)
        assert_true_scores(found, everything)


@settings(max_examples=40)
@given(systems(), forests())
def test_the_readable_search_from_left_to_right_finds_the_best(system, forest):
    compiled, plain, chosen = system
    found = ls.decode(forest, compiled, chosen, readable.LeftToRight(None)).kbest(1)
    assert scores(found) == approx(scores(brute_force(forest, plain, chosen)[:1]), abs=ROUNDING)


@pytest.fixture(scope="module")
def fussy():
    return ls.LanguageModel(
        Dictionary({"</s>": -1, "<unk>": -1, "an": (-1, -9), "lawyer": -1, "an lawyer": 0})
    )


@pytest.mark.parametrize("search", [None, ls.LeftToRight(1), ls.CoarseToFine(1), ls.Incremental(5)])
def test_estimates_and_pruning_heed_every_model(search, toy, toy_lm):
    grammar, weights = ls.Grammar.load(toy / "toy.scfg"), ls.Weights.load(toy / "toy.weights")
    keen = ls.MappedModel(toy_lm, {"avocado": "zzz", "<unk>": "the"})
    for weight, word in [(50, "avocado"), (-50, "lawyer"), (50, "avocado")]:
        both = {"LanguageModel": toy_lm, "Keen": keen}
        chosen = {**weights, "Keen": 0, "Keen_OOV": weight}
        forest = grammar.parse("La fille mange un avocat")
        assert ls.decode(forest, both, chosen, search).best.words[-1] == word


def test_a_chart_takes_them_and_scores_fragments_as_each_does(toy_lm, fussy):
    both = {"A": toy_lm, "B": fussy}
    chart = ls.Chart(both, {"A": 1, "B": 2})
    noun = chart.fill([ls.Edge("lawyer"), ls.Edge("avocado")])
    phrase = chart.fill([ls.Edge(["an", noun])])
    for derivation in chart.derivations(phrase):
        expected = {name: lm.fragment(derivation.words).score for name, lm in both.items()}
        assert {name: derivation.features[name] for name in both} == approx(expected)
    assert chart.finish(phrase).best.text == "an lawyer"


def test_with_no_model_it_is_the_forests_own_best(toy):
    forest = ls.Grammar.load(toy / "toy.scfg").parse("La fille mange un avocat")
    weights = {**ls.Weights.load(toy / "toy.weights"), "LanguageModel": 0}
    result = ls.decode(forest, None, weights)
    assert result.exact
    assert scores(result.kbest(5)) == approx(scores(brute_force(forest, None, weights)[:5]))
    assert "LanguageModel" not in result.best.features


def test_names_and_scales_follow_the_conventions(toy_lm):
    forest = ls.Forest(conventions="moses")
    forest.add([ls.Edge("the zzz")])
    features = ls.decode(forest, {"LM0": toy_lm, "LM1": toy_lm}, {"LM0": 1, "LM1": 1}).best.features
    assert (features["LM1"], features["LM1_oov"]) == approx(
        (toy_lm.score("the zzz") * np.log(10), 1)
    )


def test_compare_takes_a_set_of_models_or_alternatives(toy_lm, fussy):
    forest = ls.Forest()
    forest.add([ls.Edge("an lawyer"), ls.Edge("an avocado")])
    both, chosen = {"LanguageModel": toy_lm, "B": fussy}, {"LanguageModel": 1, "B": 1}

    def rows(lm, **options):
        found = ls.compare([forest], lm, chosen, [ls.Incremental], [5], **options).rows
        return {row.model: row.mean_score for row in found}

    together, alone = (ls.decode(forest, lm, chosen).best.score for lm in (both, toy_lm))
    assert rows(both) == {"LanguageModel + B": together}
    assert rows(None, alternatives={"a": both, "b": toy_lm}) == {"a": together, "b": alone}
    assert rows(toy_lm, alternatives={"a": both}) == {"plain": alone, "a": together}


@pytest.mark.parametrize("name", ["WordPenalty", "A_OOV"])
def test_a_model_cannot_take_a_computed_name(name, toy_lm):
    with pytest.raises(ls.InputError, match=f"no model can be named {name}"):
        ls.Chart({"A": toy_lm, name: toy_lm}, {})


def test_a_backend_that_fails_leaves_the_chart_usable(toy_lm):
    class Touchy:
        order = 2

        def logprob(self, context, word):
            return -1 / ((*context, word) != ("a", "man") or has_recovered)

    has_recovered = False
    chart = ls.Chart({"A": toy_lm, "B": ls.LanguageModel(Touchy())}, {"A": 1, "B": 1})
    with pytest.raises(ZeroDivisionError):
        chart.fill([ls.Edge("a man")])
    has_recovered = True
    best = chart.finish(chart.fill([ls.Edge("a man")])).best
    assert chart.hypotheses(chart.fill([ls.Edge([ls.BOS, "a", "man", ls.EOS])]))[0].score == approx(
        toy_lm.score("a man") - 3
    )
    assert best.features["B"] == -3


def test_a_map_is_read_from_a_file(write, toy_lm):
    mapped = ls.MappedModel(toy_lm, write("\ufeffle\tthe\r\n\r\nhomme  man\r\nle the"))
    assert mapped.score("le homme the") == toy_lm.score("the man zzz")
    assert pickle.loads(pickle.dumps(mapped)).score("le") == toy_lm.score("the")
    assert ("le" in mapped, "the" in mapped) == (True, False)


@pytest.mark.parametrize(
    ("text", "message"),
    [("a b\nc", "line 2: expected a word and its"), ("a b\na c", "already has"), ("", "no words")],
)
def test_a_bad_map(write, toy_lm, text, message):
    with pytest.raises(ls.FormatError, match=message):
        ls.MappedModel(toy_lm, write(text))
