"""The public functions of `lmsearch.torch`."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import torch
from torch import Tensor

from lmsearch._fast.forest import InsideOutside, best_counts
from lmsearch.forest.derivation import Derivation
from lmsearch.forest.posteriors import Posteriors
from lmsearch.torch.batches import Batch, Forests, GivenWeights, Tensors
from lmsearch.torch.layers import Linearised, Marginals, on_threads

_linearised: Any = Linearised.apply
_marginals: Any = Marginals.apply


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
    return batch.returned(_log_totals(batch, batch.sums()) + batch.constants)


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
    bests = on_threads(lambda number: best_counts(*batch.arguments(number)), len(batch.scores))
    values = torch.tensor([score for score, _ in bests], dtype=torch.float64)
    counts = [torch.from_numpy(uses) for _, uses in bests]
    return batch.returned(_linearised(values, lambda *_: counts, *batch.scores) + batch.constants)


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
    triples = zip(batch.ties, _marginals(batch.sums(), *batch.scores), batch.given, strict=True)
    rows = [ties.by_index(counts).to(given.device, batch.dtype) for ties, counts, given in triples]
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
    by_rule = batch.by_rule(costs, "costs", masks=False)
    return batch.returned(_means(batch, batch.sums(), by_rule))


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
    sums, finite = batch.sums(), [row.masked_fill(row.isinf(), 0) for row in batch.scores]
    totals = _log_totals(batch, sums)
    return batch.returned(totals.masked_fill(totals.isinf(), 0) - _means(batch, sums, finite))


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
    """
    batch = Batch(forest, scores, weights)
    drawn = [
        Posteriors(one.with_scores(row), own).sample(count, int(torch.randint(1 << 62, ())))
        for one, row, own in zip(batch.forests, batch.given, batch.weights, strict=True)
    ]
    return drawn[0] if batch.is_single else drawn


def _log_totals(batch: Batch, sums: Sequence[InsideOutside]) -> Tensor:
    values = torch.tensor([one.log_total for one in sums], dtype=torch.float64)
    totals: Tensor = _linearised(values, partial(_marginals, sums), *batch.scores)
    return totals


def _means(batch: Batch, sums: Sequence[InsideOutside], costs: Sequence[Tensor]) -> Tensor:
    return torch.stack(list(map(torch.dot, _marginals(sums, *batch.scores), costs)))
