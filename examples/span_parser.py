"""A parser's tree CRF over span scores. With torch-struct installed, it prints that one's too."""

from collections.abc import Callable
from importlib.util import find_spec

import numpy as np
import torch
from torch import Tensor, nn

import lmsearch as ls
from lmsearch.torch import best_score, entropy, log_partition


def chart_of(words: int, labels: int) -> tuple[ls.Forest, Callable[[Tensor], Tensor]]:
    """All binary trees, and how their edges' scores follow from [first word, last word, label].

    A span has two cells: one chooses where to split it, and the other its label.
    """
    spans = [(first, first + size) for size in range(words) for first in range(words - size)]
    whole = {span: 2 * number + 1 for number, span in enumerate(spans)}
    edges = [(cell, [cell - 1]) for cell in whole.values() for _ in range(labels)]
    for (first, last), cell in whole.items():
        splits = [[whole[first, at], whole[at + 1, last]] for at in range(first, last)]
        edges += [(cell - 1, side) for side in splits or [[~first]]]
    heads, sides = zip(*edges, strict=True)
    offsets, symbols = np.cumsum([0, *map(len, sides)]), [item for side in sides for item in side]
    names, places = [f"w{n}" for n in range(words)], tuple(torch.tensor(spans).T)
    forest = ls.Forest.from_arrays(heads, offsets, symbols, np.zeros(len(heads)), names)
    unscored = len(edges) - len(spans) * labels
    return forest, lambda scores: nn.functional.pad(scores[places].flatten(), (0, unscored))


def main() -> None:
    torch.manual_seed(0)
    span_scores = torch.randn(6, 6, 2, requires_grad=True)  # As a network would give them.
    forest, edge_scores = chart_of(6, 2)
    if find_spec("torch_struct"):
        import torch_struct

        theirs = torch_struct.TreeCRF(span_scores[None])
        print(f"torch-struct: {theirs.partition.item():.4f}, entropy {theirs.entropy.item():.4f}")
    scores = edge_scores(span_scores)
    print(f"lmsearch: {log_partition(forest, scores):.4f}, entropy {entropy(forest, scores):.4f}")
    best_score(forest, scores).backward()
    print(f"the best tree has {len(span_scores.grad.nonzero())} labelled spans")


if __name__ == "__main__":
    main()
