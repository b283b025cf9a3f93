"""Thins the wordless paths between two nodes, whose number can be exponential in a lattice's size.

Weights are not known yet. But whatever they are, a best path lies on the convex hull of the paths'
feature vectors.
"""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from lmsearch.errors import LimitError

ALWAYS_KEPT = 16
MAX_EMPTY_PATHS = 1000
ROUNDING = 1e-12  # Of the largest spread: a smaller one is no dimension of its own.


def contenders(paths: list[Mapping[str, float]]) -> list[Mapping[str, float]]:
    """Among them is a best path under any weights."""
    if len(paths) <= ALWAYS_KEPT:
        return paths
    names = list({name: None for path in paths for name in path})
    vectors = np.array([[0.0, *(path.get(name, 0.0) for name in names)] for path in paths])
    vectors, kept = np.unique(vectors, axis=0, return_index=True)
    offsets = vectors - vectors[0]
    points, spreads, _ = np.linalg.svd(offsets / abs(offsets).max(0).clip(ROUNDING), False)
    dimensions = np.count_nonzero(spreads > ROUNDING * spreads[0])
    if dimensions == 1:
        kept = kept[[0, -1]]
    elif dimensions == 2:
        order = np.lexsort(points[:, :2].T[::-1]).tolist()
        plane = points[:, :2].tolist()
        kept = kept[list({*_half_hull(plane, order), *_half_hull(plane, reversed(order))})]
    if len(kept) > MAX_EMPTY_PATHS:
        raise LimitError(
            f"over {MAX_EMPTY_PATHS:,} wordless paths between two nodes could each be the best; "
            "prune the lattice, or remove its empty steps"
        )
    return [paths[number] for number in sorted(kept)]


def _half_hull(points: Sequence[Sequence[float]], order: Iterable[int]) -> list[int]:
    """Andrew's monotone chain, over points that are in order along the first axis."""
    hull: list[int] = []
    for number in order:
        while len(hull) > 1:
            (ax, ay), (bx, by), (cx, cy) = points[hull[-2]], points[hull[-1]], points[number]
            if (bx - ax) * (cy - ay) - (by - ay) * (cx - ax) > 0:
                break
            hull.pop()
        hull.append(number)
    return hull
