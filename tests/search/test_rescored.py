"""The rescored forest, and minimum Bayes risk."""

import math
import pickle
from collections import Counter

import pytest
import test_neural
import test_several_models
from against_brute_force import EVERY, identity, wide_forests
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from test_features import NAMED, Estimated

import lmsearch as ls
from lmsearch import readable
from lmsearch.testing import brute_force, forests, models, weights

beams = st.sampled_from([None, 2, 7])
MAKERS = [ls.LeftToRight, ls.Incremental, ls.CubePruning, ls.CoarseToFine, readable.CubePruning]
searches = st.builds(lambda make, beam: make(beam), st.sampled_from(MAKERS), beams)


def assert_same_derivations(result, chosen, trees=True):
    expected = {identity(d): d for d in result.derivations()}
    forest = result.to_forest()
    assert forest.count_derivations() == len(expected)
    found = ls.decode(forest, None, chosen).kbest(EVERY)
    assert [d.score for d in found] == approx([d.score for d in expected.values()], abs=1e-4)
    for derivation in found:
        twin = expected.pop(identity(derivation))
        assert derivation.words == twin.words
        assert derivation.score == approx(twin.score, abs=1e-9)
        assert derivation.features == approx(twin.features, abs=1e-9)
        assert derivation.tree == twin.tree or not trees
    assert not expected


@given(test_several_models.systems(), forests(), searches, st.booleans(), st.booleans())
def test_it_has_the_same_derivations_with_no_model(system, forest, search, minimize, has_features):
    lm, _, chosen = system
    options = {"minimize": minimize, "features": [Estimated()] * has_features}
    result = ls.decode(forest, lm, chosen | NAMED, search, **options)
    is_narrow = all(len(set(e.target)) < 3 for cell in forest.cells for e in cell.edges)
    assert_same_derivations(
        result, chosen | NAMED, is_narrow or not isinstance(search, ls.LeftToRight)
    )


@settings(max_examples=50)
@given(models(), wide_forests(), weights(), st.sampled_from(MAKERS[:2]), beams, st.booleans())
def test_wide_edges_too(model, forest, chosen, make, beam, has_features):
    features = [Estimated()] * has_features
    result = ls.decode(forest, model.load(), chosen | NAMED, make(beam), features=features)
    assert_same_derivations(result, chosen | NAMED, trees=False)


@settings(max_examples=50)
@given(test_neural.systems(), forests(), st.sampled_from([None, 60]))
def test_neural_models_too(system, forest, beam):
    lm, _, chosen = system
    assert_same_derivations(
        ls.decode(forest, lm, chosen, ls.LeftToRight(beam)), chosen, trees=False
    )


@settings(max_examples=50)
@given(models(), forests(), weights(), weights(), st.sampled_from(MAKERS[:2]))
def test_it_is_saved_and_decoded_under_new_weights(tmp_path_factory, model, forest, old, new, make):
    rescored = ls.decode(forest, model.load(), old, make(None)).to_forest()
    rescored.save(path := tmp_path_factory.getbasetemp() / "rescored")
    expected = [d.score for d in brute_force(forest, model, new)]
    for copy in ls.Forest.load(path), pickle.loads(pickle.dumps(rescored)):
        assert [d.score for d in ls.decode(copy, None, new).kbest(EVERY)] == approx(expected)
        assert [d.score for d in brute_force(copy, None, new)] == approx(expected)


def test_one_edge_over_many_cells_stays_small(toy_lm):
    forest = ls.Forest()
    cell = forest.add([ls.Edge(word) for word in ["the", "a", "man", "boy"]])
    forest.add([ls.Edge([cell] * 40, payload="wide")])
    for search in ls.Incremental(None), ls.LeftToRight(None):
        rescored = ls.decode(forest, toy_lm, {"LanguageModel": 1}, search).to_forest()
        assert (rescored.count_derivations(), rescored.edge_count < 1000 * 40) == (4**40, True)
        assert ls.decode(rescored, None, {"LanguageModel": 1}).best.payloads == ["wide"]


@pytest.mark.parametrize("search", [None, ls.LeftToRight(), ls.CoarseToFine()])
def test_steps_keep_their_rules(search, toy, toy_lm, tmp_path):
    forest = ls.Grammar.load(toy / "toy.scfg").parse("zzz a vu la maison de la fille avec un chat")
    chosen = ls.Weights.load(toy / "toy.weights")
    result = ls.decode(forest, toy_lm, chosen, search)
    best = ls.decode(result.to_forest(), None, chosen).best
    assert best.tree in [d.tree for d in result.kbest(20) if d.score == approx(result.best.score)]
    assert best.alignment == ((0, 0),)
    assert best.tree.source == best.tree.children
    with pytest.raises(ls.InputError, match="cannot hold a rescored forest"):
        result.to_forest().save(tmp_path / "forest", format="lazy")


def ngrams(words):
    return Counter(words[n : n + k] for k in range(1, 5) for n in range(len(words) - k + 1))


def agreement(words, chances):
    """BLEU against the counts that listing every derivation gives."""
    expected, length = Counter(), sum(p * len(d.words) for d, p in chances)
    for derivation, chance in chances:
        expected.update({ngram: chance * n for ngram, n in ngrams(derivation.words).items()})
    if not words:
        return max(0, 1 - length)
    orders = range(1, min(4, len(words)) + 1)
    matched = ngrams(words) & expected
    shares = [
        sum(n for g, n in matched.items() if len(g) == k) / (len(words) - k + 1) for k in orders
    ]
    return math.prod(shares) ** (1 / len(orders)) * math.exp(min(0, 1 - length / len(words)))


@settings(max_examples=60)
@given(models(), forests(max_derivations=60), weights(), st.sampled_from([0, 0.1, 1]), searches)
def test_mbr_equals_enumeration(model, forest, chosen, scale, search):
    result = ls.decode(forest, model.load(), chosen, search)
    everything = result.kbest(EVERY)
    if not everything:
        assert result.mbr() is None
        return
    masses = [math.exp(scale * (d.score - everything[0].score)) for d in everything]
    chances = [(d, mass / sum(masses)) for d, mass in zip(everything, masses, strict=True)]
    best = max(agreement(words, chances) for words in {d.words for d in everything})
    assert agreement(result.mbr(EVERY, scale=scale).words, chances) == approx(best, abs=1e-5)


def test_mbr_prefers_the_string_that_the_others_are_like():
    forest = ls.Forest()
    alike = [ls.Edge(f"the man saw a {word}", -0.1) for word in ("cat", "dog", "boy")]
    forest.add([ls.Edge("so it goes on here"), *alike])
    result = ls.decode(forest, None, {})
    assert result.mbr().text.startswith("the man saw")
    assert result.mbr(scale=100) == result.mbr(1) == result.best
