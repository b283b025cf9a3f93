"""The autograd functions. The sums themselves are worked out before these are called."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

from lmsearch.errors import InputError
from lmsearch.forest.arrays import Floats
from lmsearch.torch.batches import Batch

Gradients = Callable[..., Sequence[Tensor]]  # From the rows of scores, one for each.


class _Linearised(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, batch: Batch, values: Any, gradients: Gradients, *rows: Tensor
    ) -> Tensor:
        context.gradients, context.values = gradients, values
        context.save_for_backward(*rows)
        return torch.tensor(
            values[0] if batch.is_single else values, dtype=batch.dtype, device=rows[0].device
        )

    @staticmethod
    def backward(context: Any, factors: Tensor) -> Any:
        gradients = context.gradients(*context.saved_tensors)
        each = factors if factors.dim() else [factors]
        # A loss can have the derivative NaN at -inf, but the gradient stays 0 there.
        triples = zip(context.values, each, gradients, strict=True)
        return None, None, None, *(g if value == -torch.inf else f * g for value, f, g in triples)


def linearised(batch: Batch, values: list[float], gradients: Gradients) -> Tensor:
    """A tensor of the values, each with its gradient by its own row."""
    apply: Callable[..., Tensor] = _Linearised.apply
    return apply(batch, values, gradients, *batch.given)


class _Marginals(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, batch: Batch, *rows: Tensor) -> Any:
        context.batch, sums = batch, batch.sums
        context.save_for_backward(*rows)
        return tuple(batch.by_index(lambda number: sums[number].rules()))

    @staticmethod
    def backward(context: Any, *costs: Tensor) -> Any:
        batch: Batch = context.batch
        return None, *covariances_in(batch, batch.by_rule(costs), *context.saved_tensors, *costs)


def marginals_in(batch: Batch, *rows: Tensor) -> Sequence[Tensor]:
    """The expected counts of the edges, whose own gradients are covariances."""
    apply: Callable[..., Sequence[Tensor]] = _Marginals.apply
    return apply(batch, *rows)


class _Covariances(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, batch: Batch, costs: Sequence[Floats], *_inputs: Tensor) -> Any:
        return tuple(batch.covariances(costs))

    @staticmethod
    def backward(context: Any, *_factors: Tensor) -> Any:
        raise InputError("of the sums over a forest, only log_partition has a second derivative")


def covariances_in(batch: Batch, costs: Sequence[Floats], *inputs: Tensor) -> Sequence[Tensor]:
    """Of the edges' counts with some costs by rule. `inputs` are the tensors that they rest on."""
    apply: Callable[..., Sequence[Tensor]] = _Covariances.apply
    return apply(batch, costs, *inputs)
