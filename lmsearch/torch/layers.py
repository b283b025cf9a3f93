"""The autograd functions. Each takes the scores of several graphs' rules, in double precision."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from lmsearch._fast.forest import InsideOutside, covariances
from lmsearch._util.threads import map_ahead, workers_for

Item = TypeVar("Item")


def on_threads(work: Callable[[int], Item], count: int) -> list[Item]:
    """As many as torch itself uses."""
    return list(map_ahead(work, range(count), workers_for(min(count, torch.get_num_threads()))))


class Linearised(torch.autograd.Function):
    """Some values that have been worked out, with their gradients by their own scores."""

    @staticmethod
    def forward(context: Any, values: Tensor, gradients_of: Any, *scores: Tensor) -> Tensor:
        context.gradients_of = gradients_of
        context.save_for_backward(*scores)
        return values.clone()

    @staticmethod
    def backward(context: Any, factors: Tensor) -> Any:
        gradients = context.gradients_of(*context.saved_tensors)
        # Or the factor NaN, which an infinite value brings, would turn zeros into NaN.
        scaled = (torch.where(g == 0, g, f * g) for f, g in zip(factors, gradients, strict=True))
        return None, None, *scaled


class Marginals(torch.autograd.Function):
    """The expected counts of the rules, whose own gradients are covariances."""

    @staticmethod
    def forward(context: Any, sums: Sequence[InsideOutside], *_scores: Tensor) -> Any:
        context.sums = sums
        return tuple(torch.from_numpy(one.rules()) for one in sums)

    @staticmethod
    @once_differentiable
    def backward(context: Any, *costs: Tensor) -> Any:
        def gradient(number: int) -> Tensor:
            own = costs[number].contiguous().numpy()
            return torch.from_numpy(covariances(context.sums[number], own))

        return None, *on_threads(gradient, len(costs))
