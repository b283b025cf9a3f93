"""Posteriors, against listing every derivation."""

import math
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import lmsearch as ls
from lmsearch.testing import brute_force, forests, weights

scales = st.sampled_from([1.0, 0.25, 0.0, 30.0])


def chances_of(forest, chosen, scale):
    """Each derivation with its probability, and the log total."""
    everything = brute_force(forest, None, chosen)
    if not everything:
        return [], -math.inf
    top = scale * everything[0].score
    total = sum(math.exp(scale * d.score - top) for d in everything)
    return [(d, math.exp(scale * d.score - top) / total) for d in everything], top + math.log(total)


def payloads_of(forest):
    """Each edge of a random forest has its own."""
    return [edge.payload for cell in forest.cells for edge in cell.edges]


@given(forests(), weights(), scales)
def test_totals_posteriors_and_expectations(forest, chosen, scale):
    chances, log_total = chances_of(forest, chosen, scale)
    posteriors, uses, expected = ls.Posteriors(forest, chosen, scale), Counter(), Counter()
    for derivation, chance in chances:
        uses.update({edge: n * chance for edge, n in Counter(derivation.payloads).items()})
        expected.update({name: value * chance for name, value in derivation.features.items()})
    assert posteriors.log_total == approx(log_total)
    assert posteriors.edges == approx([uses[payload] for payload in payloads_of(forest)])
    by_cell = [sum(uses[edge.payload] for edge in cell.edges) for cell in forest.cells]
    assert posteriors.cells == approx(by_cell)
    for name in {*expected, *posteriors.features} if chances else ():
        assert posteriors.features[name] == approx(expected[name], abs=1e-9)


@settings(max_examples=60)
@given(forests(max_derivations=30), weights(), scales)
def test_samples_come_as_often_as_they_should(forest, chosen, scale):
    count, (chances, _) = 2000, chances_of(forest, chosen, scale)
    if not chances:
        return
    drawn = ls.Posteriors(forest, chosen, scale).sample(count, seed=1)
    counts, by_edges = (
        Counter(tuple(d.payloads) for d in drawn),
        {tuple(d.payloads): d for d in drawn},
    )
    for derivation, chance in chances:
        spread = math.sqrt(count * chance * max(0, 1 - chance))
        assert abs(counts.pop(tuple(derivation.payloads), 0) - count * chance) <= 5 * spread + 2
        twin = by_edges.get(tuple(derivation.payloads), derivation)
        assert (twin.words, twin.tree) == (derivation.words, derivation.tree)
        assert (twin.score, twin.features) == (
            approx(derivation.score),
            approx(derivation.features),
        )
    assert not counts


@given(forests(), weights(), st.sampled_from([0, 0.01, 0.2, 0.6, 9]))
def test_pruning_keeps_the_likely_edges_and_the_best(forest, chosen, least):
    posteriors = ls.Posteriors(forest, chosen)
    pruned, everything = posteriors.prune(least), brute_force(forest, None, chosen)
    kept = brute_force(pruned, None, chosen)
    uses = dict(zip(payloads_of(forest), posteriors.edges, strict=True))
    likely = {payload for payload, value in uses.items() if value >= least and value}
    assert likely <= set(payloads_of(pruned)) == {p for d in kept for p in d.payloads}
    assert pruned.edge_count - len(likely) <= 2 * len(pruned.cells)
    assert kept[:1] == everything[:1] or kept[0].score == approx(everything[0].score)
    assert {tuple(d.payloads) for d in kept} <= {tuple(d.payloads) for d in everything}
    assert least < 9 or len(kept) <= 1 or likely


@pytest.fixture
def coin():
    forest = ls.Forest()
    forest.add([ls.Edge("heads"), ls.Edge("tails", features={"F": 2})])
    return forest


def test_a_seed_fixes_the_samples(coin):
    posteriors = ls.Posteriors(coin, {})
    assert posteriors.sample(50) == posteriors.sample(50, seed=0) != posteriors.sample(50, seed=1)


def test_the_forest_can_grow_afterwards(coin):
    posteriors = ls.Posteriors(coin, {})
    coin.add([ls.Edge([coin.root, "again"], features={"G": 1})])
    assert posteriors.features == approx({"F": 1, "WordPenalty": -1 / math.log(10)})
    assert (len(posteriors.edges), posteriors.prune(0).edge_count) == (2, 2)


def test_what_has_no_answer_is_refused(coin):
    for arguments, message in [(({}, -1), "at least 0"), (({"F": 1e308},), "overflows")]:
        with pytest.raises(ls.InputError, match=message):
            ls.Posteriors(coin, *arguments)
    cell = coin.root
    for _ in range(30):
        cell = coin.add([ls.Edge([cell, cell])])
    assert ls.Posteriors(coin, {}).log_total == approx(2**30 * math.log(2))
    coin.add([])
    with pytest.raises(ls.InputError, match="no derivation"):
        ls.Posteriors(coin, {}).sample(1)
