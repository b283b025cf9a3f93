"""The public functions of `lmsearch.torch`."""

from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from lmsearch._fast.forest import best_counts
from lmsearch.forest.derivation import Derivation
from lmsearch.forest.posteriors import Posteriors
from lmsearch.torch.batches import Batch, Forests, GivenWeights, Tensors
from lmsearch.torch.layers import covariances_in, linearised, marginals_in


def log_partition(forest: Forests, scores: Tensors, *, weights: GivenWeights = None) -> Tensor:
    """The natural log of the sum of exp(score) over the derivations.

    Its gradient is how often each edge is expected to be used. The work runs on the CPU.

    Parameters
    ----------
    forest : Forest or sequence of Forest
        Any, such as one from `from_arrays`, `Result.to_forest` or `targets.intersect`.
    scores : Tensor or sequence of Tensor
        The edges' own, as `Forest.with_scores` takes them: a row for each forest, or any number of
        rows for one.
    weights : mapping of str to float, optional
        Of the edges' features. By default a rescored forest has those of its search.

    Returns
    -------
    Tensor
        A value for each row, on the scores' device. With no derivation it is -inf, and the
        gradient is 0.
    """
    batch = Batch(forest, scores, weights)
    totals = [sums.log_total + more for sums, more in zip(batch.sums, batch.constants, strict=True)]
    return linearised(batch, totals, partial(marginals_in, batch))


def best_score(forest: Forests, scores: Tensors, *, weights: GivenWeights = None) -> Tensor:
    """The score of the best derivation. Its gradient is how often that uses each edge.

    Parameters
    ----------
    forest : Forest or sequence of Forest
        As for `log_partition`.
    scores : Tensor or sequence of Tensor
        As for `log_partition`.
    weights : mapping of str to float, optional
        As for `log_partition`.

    Returns
    -------
    Tensor
        A value for each row.
    """
    batch = Batch(forest, scores, weights)
    bests = batch.on_threads(lambda number: best_counts(*batch.arguments(number)))
    values = [best + more for (best, _), more in zip(bests, batch.constants, strict=True)]
    return linearised(batch, values, lambda *_: batch.by_index(lambda number: bests[number][1]))


def marginals(forest: Forests, scores: Tensors, *, weights: GivenWeights = None) -> Any:
    """How often each edge is expected to be used. They have gradients too.

    Parameters
    ----------
    forest : Forest or sequence of Forest
        As for `log_partition`.
    scores : Tensor or sequence of Tensor
        As for `log_partition`.
    weights : mapping of str to float, optional
        As for `log_partition`.

    Returns
    -------
    Tensor or list of Tensor
        Laid out as the scores are.
    """
    batch = Batch(forest, scores, weights)
    rows = list(marginals_in(batch, *batch.given))
    return rows[0] if batch.is_single else torch.stack(rows) if isinstance(scores, Tensor) else rows


def expected_cost(
    forest: Forests, scores: Tensors, costs: Tensors, *, weights: GivenWeights = None
) -> Tensor:
    """The mean of a derivation's cost, which is the risk in minimum-risk training.

    Parameters
    ----------
    forest : Forest or sequence of Forest
        As for `log_partition`.
    scores : Tensor or sequence of Tensor
        As for `log_partition`.
    costs : Tensor or sequence of Tensor
        By edge, like the scores. A derivation's is the sum over its edges.
    weights : mapping of str to float, optional
        As for `log_partition`.

    Returns
    -------
    Tensor
        A value for each row. With no derivation it is 0.
    """
    batch = Batch(forest, scores, weights)
    pairs = zip(
        marginals_in(batch, *batch.given), batch.checked(costs, "costs", masks=False), strict=True
    )
    means = [torch.dot(counts, own.to(counts)) for counts, own in pairs]
    return means[0] if batch.is_single else torch.stack(means)


def entropy(forest: Forests, scores: Tensors, *, weights: GivenWeights = None) -> Tensor:
    """The entropy of the distribution over the derivations, in nats.

    Parameters
    ----------
    forest : Forest or sequence of Forest
        As for `log_partition`.
    scores : Tensor or sequence of Tensor
        As for `log_partition`.
    weights : mapping of str to float, optional
        As for `log_partition`.

    Returns
    -------
    Tensor
        A value for each row. With no derivation it is 0.
    """
    batch = Batch(forest, scores, weights)
    costs = [np.where(row > -np.inf, -row, 0) for row in batch.scores]
    values = [
        sums.log_total + float(sums.rules() @ own) if sums.log_total > -np.inf else 0.0
        for sums, own in zip(batch.sums, costs, strict=True)
    ]
    return linearised(batch, values, partial(covariances_in, batch, costs))


def sample(
    forest: Forests, scores: Tensors, count: int, *, weights: GivenWeights = None
) -> list[Derivation] | list[list[Derivation]]:
    """Draws derivations independently, with torch's random numbers.

    Parameters
    ----------
    forest : Forest or sequence of Forest
        As for `log_partition`.
    scores : Tensor or sequence of Tensor
        As for `log_partition`.
    count : int
        How many for each row.
    weights : mapping of str to float, optional
        As for `log_partition`.

    Returns
    -------
    list
        Of derivations, or a list of them for each row. `scores[list(d.indices)]` are one's edges'.
        With no derivation the list is empty.
    """
    batch = Batch(forest, scores, weights)
    triples = zip(batch.forests, batch.given, batch.weights, strict=True)
    drawn = [
        one.sample(count, int(torch.randint(1 << 62, ()))) if one.log_total > -np.inf else []
        for one in (Posteriors(own.with_scores(row), by_name) for own, row, by_name in triples)
    ]
    return drawn[0] if batch.is_single else drawn
