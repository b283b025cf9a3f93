"""Sums over a forest's derivations, as differentiable functions of its edges' scores."""

from lmsearch._util.extras import import_extra

import_extra("torch", "torch")

from lmsearch.torch.functions import (
    best_score,
    entropy,
    expected_cost,
    log_partition,
    marginals,
    sample,
)

__all__ = ["best_score", "entropy", "expected_cost", "log_partition", "marginals", "sample"]
