"""Forests from arrays, and log partitions with their gradients, beside torch-struct."""

import runpy
import sys
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import torch
import torch_struct
from measuring import medians, parser_for, print_table, run, scratch, seconds_of

import lmsearch as ls
from lmsearch.torch import log_partition

chart_of = runpy.run_path(str(Path(__file__).parents[1] / "examples/span_parser.py"))["chart_of"]

WORDS, MORE_WORDS = 101, 218  # About 175,000 edges, and ten times as many.
KEPT = 0.05  # Of the edges, in the pruned chart.
MEMORY = """
import resource, sys, numpy, torch, lmsearch as ls, lmsearch.torch
size = lambda: int(open("/proc/self/statm").read().split()[1]) * resource.getpagesize() / 2**20
arrays = list(numpy.load(sys.argv[1]).values())
scores, before = torch.zeros(len(arrays[0]), requires_grad=True), size()
total = ls.torch.log_partition(ls.Forest.from_arrays(*arrays), scores)
total.backward(retain_graph=True)
print(size() - before)
"""


def ours(forest: ls.Forest, edge_scores: object, potentials: torch.Tensor) -> None:
    log_partition(forest, edge_scores(potentials)).backward()


def theirs(potentials: torch.Tensor) -> None:
    torch_struct.TreeCRF(potentials[None]).partition.backward()


def pruned(
    forest: ls.Forest, edge_scores: object, potentials: torch.Tensor
) -> tuple[ls.Forest, object]:
    """The likeliest edges, and whatever those need, with only their own scores gathered."""
    posteriors = ls.Posteriors(forest.with_scores(edge_scores(potentials)), {})
    candidates = (posteriors.prune(least) for least in np.geomspace(1e-6, 1, 200))
    kept = next(some for some in candidates if some.edge_count <= KEPT * forest.edge_count)
    places = edge_scores(torch.arange(1, potentials.numel() + 1).view_as(potentials))[kept.indices]
    small = ls.Forest.from_arrays(*kept.to_arrays())
    return small, lambda scores: torch.cat([scores.new_zeros(1), scores.flatten()]).gather(
        0, places
    )


def steady_seconds(job: Callable[[], object]) -> float:
    """As in a training loop, it has just run."""
    job()
    return seconds_of(job)


def rows(rounds: int) -> Iterator[list[object]]:
    (forest, edge_scores), (large, large_scores) = (
        chart_of(size, 1) for size in (WORDS, MORE_WORDS)
    )
    potentials, more = (torch.randn(n, n, 1, requires_grad=True) for n in (WORDS, MORE_WORDS))
    small, arrays = pruned(forest, edge_scores, potentials), forest.to_arrays()[:5]
    work = {
        "build": partial(ls.Forest.from_arrays, *arrays),
        "score": partial(forest.with_scores, edge_scores(potentials)),
        "dense": partial(ours, forest, edge_scores, potentials),
        "pruned": partial(ours, *small, potentials),
        "theirs": partial(theirs, potentials),
        "large build": partial(ls.Forest.from_arrays, *large.to_arrays()[:5]),
        "large": partial(ours, large, large_scores, more),
    }
    times = medians(rounds, {name: partial(steady_seconds, job) for name, job in work.items()})
    edges = forest.edge_count
    for title, name in ("Building", "build"), ("New scores", "score"):
        yield [title, edges, 1e3 * times[name], f"{1e6 * times[name] / edges:.4f} µs an edge"]
    yield ["torch-struct", edges, 1e3 * times["theirs"], ""]
    for name, size in ("dense", edges), ("pruned", small[0].edge_count):
        yield [
            f"Ours, {name}",
            size,
            1e3 * times[name],
            f"{times['theirs'] / times[name]:.1f} times as fast",
        ]
    for name, usual in ("large build", "build"), ("large", "dense"):
        yield [
            name,
            large.edge_count,
            1e3 * times[name],
            f"{times[name] / times[usual]:.1f} times as long",
        ]
    sizes = [megabytes(one) for one in (forest, large)]
    yield [
        "Memory",
        large.edge_count,
        "",
        f"{sizes[1]:.0f} MB, {sizes[1] / sizes[0]:.1f} times as much",
    ]


def megabytes(forest: ls.Forest) -> float:
    with scratch() as folder:
        arrays = forest.to_arrays()
        np.savez(folder / "arrays.npz", *arrays[:4], ["w"] * len(arrays.words))
        return float(run(sys.executable, "-c", MEMORY, folder / "arrays.npz").output)


def main() -> None:
    options = parser_for(__doc__).parse_args()
    warnings.filterwarnings("ignore", ".*arg_constraints")
    torch.set_num_threads(1)
    torch.manual_seed(0)
    print_table(["Work", "Edges", "ms", ""], rows(options.rounds))


if __name__ == "__main__":
    main()
