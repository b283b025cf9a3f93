"""Forests from arrays, new scores, masks and edge indices."""

import math
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import lmsearch as ls
from lmsearch import targets, testing
from lmsearch.testing import brute_force, forests, models, weights

EVERY = 1000
SEARCHES = [ls.Auto(None), ls.CubePruning(None), ls.LeftToRight(None), ls.CoarseToFine(None)]
# The cells `a | b`, and `c [0] [0] | d`.
ARRAYS = {
    "heads": [1, 0, 0, 1],
    "offsets": [0, 3, 4, 5, 6],
    "symbols": [~2, 0, 0, ~0, ~1, ~3],
    "scores": [-1.0, -2.0, -3.0, -9.0],
    "words": ["a", "b", "c", "d"],
}


def listed(derivations):
    return sorted((d.words, round(d.score, 6)) for d in derivations)


def by_indices(derivations):
    return {(d.words, d.indices): d.score for d in derivations}


def some_scores(data, forest):
    values = st.one_of(
        st.integers(-8, 8).map(float), st.integers(-8, 8).map(float), st.just(-math.inf)
    )
    return np.array(
        data.draw(st.lists(values, min_size=forest.edge_count, max_size=forest.edge_count))
    )


def shuffled(arrays, random):
    """Its edges, and all its cells but the root, in another order."""
    heads, offsets, symbols, scores, words, (names, starts, columns, values), spans, *rest = arrays
    edges = random.sample(range(len(heads)), len(heads))
    cells = np.array([*random.sample(range(len(spans) - 1), len(spans) - 1), len(spans) - 1])

    def rows(starts, items):
        parts = [items[starts[edge] : starts[edge + 1]] for edge in edges]
        return np.cumsum([0, *map(len, parts)]), np.concatenate([items[:0], *parts])

    offsets, symbols = rows(offsets, np.where(symbols < 0, symbols, cells[symbols.clip(0)]))
    features = names, *rows(starts, columns), rows(starts, values)[1]
    return cells[heads[edges]], offsets, symbols, scores[edges], words, features, spans, *rest


@given(forests(), models(), weights(), st.randoms())
def test_arrays_in_any_order_give_the_same_derivations(forest, model, weights, random):
    arrays = shuffled(forest.to_arrays(), random)
    made = ls.Forest.from_arrays(*arrays)
    assert listed(brute_force(made, model, weights)) == listed(brute_force(forest, model, weights))
    assert made.to_arrays().scores.tolist() == arrays[3].tolist() or made.root != made.cells[-1]
    for found in ls.decode(made, None, {}, ls.Exhaustive()).kbest(EVERY):
        assert arrays[3][list(found.indices)].sum() == approx(found.score)


@given(forests(), models(), weights(), st.sampled_from(SEARCHES), st.data())
def test_new_scores_and_masks_hold_in_every_search(forest, model, weights, search, data):
    before, scores = forest.to_arrays().scores, some_scores(data, forest)
    if not forest.edge_count:
        return
    unmasked = brute_force(forest.with_scores(0 * before), model, weights)
    totals = {key: s + scores[list(key[1])].sum() for key, s in by_indices(unmasked).items()}
    expected = {key: score for key, score in totals.items() if score > -math.inf}
    changed = forest.with_scores(scores)
    result = ls.decode(changed, model.load(), weights, search)
    assert by_indices(result.kbest(EVERY)) == approx(expected)
    assert changed.count_derivations() == len(expected)
    assert forest.to_arrays().scores.tolist() == before.tolist()
    again = ls.decode(result.to_forest().with_scores(0 * before), None, weights, ls.Exhaustive())
    assert by_indices(again.kbest(EVERY)) == approx({k: by_indices(unmasked)[k] for k in expected})


@given(forests(), testing.targets(), st.data())
def test_a_target_keeps_indices_and_bonuses(forest, target, data):
    indexed, scores = forest.with_scores(forest.to_arrays().scores), some_scores(data, forest)
    if brute_force(forest, None, {}, target=target):
        found = brute_force(targets.intersect(indexed, target).with_scores(scores), None, {})
        expected = brute_force(forest.with_scores(scores), None, {}, target=target)
        assert by_indices(found) == approx(by_indices(expected))


def test_an_edge_or_a_bundle_can_be_masked_in_a_forest_or_a_chart():
    bundle = ls.Bundle([ls.Edge("a", -math.inf), ls.Edge("b", -1, payload=7)])
    edges = [bundle(), ls.Edge("c", -math.inf), ls.Bundle([ls.Edge("d")])(score=-math.inf)]
    forest, chart = ls.Forest(), ls.Chart(None, {})
    forest.add(edges)
    for result in (ls.decode(forest, None, {}), chart.finish(chart.fill(edges))):
        assert [(d.text, d.payloads) for d in result.kbest(9)] == [("b", [7])]
    posteriors = ls.Posteriors(forest, {}, scale=0)
    assert (posteriors.edges.tolist(), posteriors.sample(1)[0].text) == ([0, 1, 0, 0], "b")


def test_masks_and_indices_are_stored(tmp_path, stored):
    forest = ls.Forest.from_arrays(**ARRAYS).with_scores([-1, -2, -math.inf, -9])
    forest.save(tmp_path / "forest")
    expected = {(("c", "a", "a"), (0, 1, 1)): -5, (("d",), (3,)): -9}
    copies = map(ls.Forest.load, (tmp_path / "forest", stored / "v3.forest"))
    for copy in (forest, pickle.loads(pickle.dumps(forest)), *copies):
        assert by_indices(ls.decode(copy, None, {}, kbest=9).kbest(9)) == expected
        assert (copy.to_arrays().heads.tolist(), copy.indices.tolist()) == (
            ARRAYS["heads"],
            [0, 1, 2, 3],
        )


def test_a_later_change_to_an_array_changes_nothing():
    arrays = {name: np.array(values) for name, values in ARRAYS.items()}
    forest = ls.Forest.from_arrays(**arrays)
    other = forest.with_scores(arrays["scores"])
    for name in ("heads", "offsets", "symbols", "scores"):
        arrays[name][:] = 10**9
    assert {ls.decode(one, None, {}).best.score for one in (forest, other)} == {-5}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"heads": [1, 0, -1, 1]}, r"heads\[2\] is -1"),
        ({"heads": [1, 0, 10**12, 1]}, r"heads\[2\] is 1,000,000,000,000"),
        ({"heads": [1, 0, 0]}, "offsets must have 4 items"),
        ({"heads": [[1, 0, 0, 1]]}, "heads must have one dimension"),
        ({"heads": [1.0, 0, 0, 1]}, "heads must hold integers"),
        ({"offsets": [0, 3, 2, 5, 6]}, r"offsets\[2\] falls"),
        ({"offsets": [1, 3, 4, 5, 6]}, r"offsets\[0\] must be 0"),
        ({"offsets": [0, 3, 4, 5, 7]}, r"offsets\[4\] must be 6"),
        ({"symbols": [~2, 0, 2, ~0, ~1, ~3]}, r"symbols\[2\] is 2, which is no cell"),
        ({"symbols": [~2, 0, 0, ~4, ~1, ~3]}, r"symbols\[3\] is ~4"),
        ({"symbols": [~2, 0, 1, ~0, ~1, ~3]}, r"symbols\[2\] closes a cycle"),
        ({"symbols": [~2, 0, 0, ~0, 1, ~3]}, r"symbols\[1\] closes a cycle"),
        ({"scores": [0, math.nan, 0, 0]}, r"scores\[1\] is nan"),
        ({"scores": [0, 0, math.inf, 0]}, r"scores\[2\] is inf"),
        ({"scores": [0, 0, 0]}, "scores must have 4 items"),
        ({"words": ["a", "b b", "c", "d"]}, r"words\[1\]: 'b b' is not one word"),
        ({"words": [ls.BOS, "b", "c", "d"]}, r"symbols\[0\] starts an edge with ls.BOS"),
        ({"spans": [[0, 1], [2, 1]]}, r"spans\[1\]"),
        ({"spans": [[0, 1]]}, r"heads\[0\] is 1"),
        ({"features": (["F"], [0, 1, 1, 1, 1], [1], [2.0])}, r"feature columns\[0\] is 1"),
        ({"features": (["F"], [0, 1, 0, 1, 1], [0], [2.0])}, r"feature offsets\[2\] falls"),
        ({"features": (["F"], [0, 1, 1, 1, 1], [0], [-math.inf])}, r"feature values\[0\]"),
    ],
)
def test_a_bad_array_is_named(change, message):
    with pytest.raises((ls.InputError, TypeError), match=message):
        ls.Forest.from_arrays(**ARRAYS | change)
