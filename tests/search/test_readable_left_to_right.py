"""The plain left-to-right search finds the optimum, and the compiled one prunes as it does."""

from random import Random
from types import SimpleNamespace

import pytest
from hypothesis import given
from pytest import approx

import lmsearch as ls
from lmsearch import readable
from lmsearch._fast.forest import Graph
from lmsearch.readable.earley import Earley
from lmsearch.readable.junctions import Estimates
from lmsearch.readable.target_trie import TargetTries
from lmsearch.search.decoding import task_for
from lmsearch.search.first_pass import FirstPass
from lmsearch.search.left_to_right import StepLimits, search_left_to_right
from lmsearch.testing import brute_force, forests, models, weights

WEIGHTS = {"LanguageModel": 0.8, "WordPenalty": -1.5}


@given(forest=forests(), model=models(), weights=weights())
def test_it_is_exact_with_no_beam_and_keeps_a_parse_with_any(forest, model, weights):
    scores = [derivation.score for derivation in brute_force(forest, model, weights)]
    exact, narrow = (
        ls.decode(forest, model.load(), weights, readable.LeftToRight(beam)).best
        for beam in (None, 1)
    )
    assert (exact and exact.score) == (approx(max(scores), abs=1e-4) if scores else None)
    assert (narrow is None) == (not scores)


def tangled_forest(random, words, has_spans=True):
    """Like a hierarchical grammar's, with reordering and deletion."""

    def edge(*children):
        target = [*children, *random.choices(words, k=random.randint(0, 2))]
        random.shuffle(target)
        return ls.Edge(target, -2 * random.random())

    forest, cells, length = ls.Forest(), {}, 6
    for size in range(1, length + 1):
        for start, stop in zip(range(length), range(size, length + 1), strict=False):
            parts = [(cells[start, k], cells[k, stop]) for k in range(start + 1, stop)] or [()] * 2
            edges = [edge(*children) for children in parts * 2]
            cells[start, stop] = forest.add(edges, span=(start, stop) if has_spans else None)
    return forest


@pytest.mark.parametrize("weight", [0.8, -0.5, 0.0])
@pytest.mark.parametrize(
    ("order", "rest"), [(1, "plain"), (3, "lower"), (3, "plain"), (5, "lower")]
)
def test_junction_estimates_are_the_plain_ones(toy, order, rest, weight):
    lm = ls.estimate(toy / "toy.en", order, smoothing="witten-bell", rest=rest)
    words, weights = (toy / "toy.en").read_text("utf-8").split()[:60], {**WEIGHTS}
    weights["LanguageModel"] = weight
    for seed in range(8):
        forest = tangled_forest(Random(seed), [*words, "unknown"], has_spans=seed % 4)
        plain = Estimates(forest, SimpleNamespace(lm=lm, weights=weights))
        task = task_for(forest, lm, weights)
        compiled = FirstPass(task, 1).inside(task.session(Graph()).space)
        assert compiled.inside == approx(list(plain.inside.values()), abs=1e-4)


@pytest.mark.parametrize("rest", ["lower", "plain"])
def test_the_compiled_search_makes_the_same_errors(toy, rest):
    lm = ls.estimate(toy / "toy.en", 3, smoothing="witten-bell", rest=rest)
    words, compared, errors = (toy / "toy.en").read_text("utf-8").split()[:60], 0, 0
    for seed in range(60):
        random = Random(seed)
        forest, width = tangled_forest(random, words), random.uniform(1, 3)
        tries = TargetTries(forest, Estimates(forest, SimpleNamespace(lm=lm, weights=WEIGHTS)))
        if plain := Earley(tries, width).search(forest.root):  # Otherwise the width must grow.
            task = task_for(forest, lm, WEIGHTS)
            found = search_left_to_right(task, StepLimits(None, 0, width)).best.score
            assert found == approx(plain.score, abs=1e-4)
            compared += 1
            errors += found < ls.decode(forest, lm, WEIGHTS, ls.Incremental()).best.score - 0.01
    assert compared >= 40
    assert errors >= 10
