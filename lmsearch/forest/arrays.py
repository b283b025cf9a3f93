"""A forest's edges as flat arrays."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lmsearch._fast.core import Marker
from lmsearch._fast.forest import (
    MAX_BUNDLES,
    Graph,
    list_edges,
    list_rules,
    list_spans,
    read_arrays,
    write_arrays,
)
from lmsearch._util.tokens import BOS, EOS, Token, checked_word
from lmsearch.errors import InputError, LimitError
from lmsearch.forest.conventions import Conventions, ConventionsName
from lmsearch.forest.edges import MAX_SPAN_END

INDEX_ADVICE = (
    ": one for each edge index. A forest that is made from another keeps that one's indices only "
    "if that came from `from_arrays` or `with_scores`"
)

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]


class ForestArrays(NamedTuple):
    """The arguments of `Forest.from_arrays`, which describes them."""

    heads: Integers
    offsets: Integers
    symbols: Integers
    scores: Floats
    words: list[Token]
    features: tuple[list[str], Integers, Integers, Floats]
    spans: Integers
    count_markers: bool
    conventions: ConventionsName
    rescored: bool


def graph_from(
    heads: Any, offsets: Any, symbols: Any, scores: Any, words: Any, features: Any, spans: Any
) -> tuple[Graph, int]:
    """With its root."""
    if isinstance(words, str):
        raise TypeError("expected a list of words, not one string")
    heads, symbols = _integers(heads, "heads"), _integers(symbols, "symbols")
    offsets, scores = _integers(offsets, "offsets", len(heads) + 1), scores_of(scores, len(heads))
    spans = None if spans is None else _spans(spans)
    cells = int(heads.max(initial=0)) + 1 if spans is None else len(spans)
    if max(len(heads), cells) > MAX_BUNDLES:
        place = f"heads[{heads.argmax()}] is {cells - 1:,}, but " * (
            spans is None and cells > MAX_BUNDLES
        )
        raise LimitError(f"{place}a forest holds at most {MAX_BUNDLES:,} cells, and as many edges")

    def spell(number: int) -> Token:
        try:
            return word if isinstance(word := words[number], Marker) else checked_word(word)
        except (InputError, TypeError) as error:
            raise type(error)(f"words[{number}]: {error}") from None

    sparse = None if features is None else _features(features, len(heads))
    return read_arrays(heads, offsets, symbols, scores, spell, len(words), cells, spans, sparse)


def arrays_of(graph: Graph, root: int, conventions: Conventions) -> ForestArrays:
    edges, (scores, _, _) = edges_in_order(graph, root), list_rules(graph.table)
    offsets, symbols, starts, columns, values = write_arrays(graph, edges)
    heads = edges[:, 0].astype(np.int64)
    words: list[Token] = [BOS, EOS, *graph.table.all_words()[2:]]
    features = graph.table.features(1 << 62), starts, columns, values
    spans = list_spans(graph, root)
    scoring = conventions.count_markers, conventions.name, not conventions.counts_words
    return ForestArrays(
        heads, offsets, symbols, scores[edges[:, 2]], words, features, spans, *scoring
    )


def edges_in_order(graph: Graph, root: int) -> NDArray[np.uint32]:
    """By their indices, if each index has one edge. Otherwise by their cells."""
    edges = list_edges(graph, root)
    if len(edges) == graph.table.index_count:
        indices = list_rules(graph.table)[1][edges[:, 2]]
        order = np.argsort(indices, kind="stable")
        if np.array_equal(indices[order], np.arange(len(edges))):
            return edges[order]
    return edges


def scores_of(given: Any, count: int, name: str = "scores", *, masks: bool = True) -> Floats:
    """A copy, like every array that is taken in, so that no later change to it matters."""
    return np.array(checked_scores(given, count, name, masks), np.float64, order="C")


def checked_scores(given: Any, count: int, name: str, masks: bool) -> NDArray[Any]:
    scores = _vector(given, name, "iuf", count)
    is_fit = scores < np.inf if masks else np.isfinite(scores)
    if not is_fit.all():
        position = int(is_fit.argmin())
        raise InputError(
            f"{name}[{position}] is {scores[position]}, but must be finite{' or -inf' * masks}"
        )
    return scores


def _integers(given: Any, name: str, count: int | None = None) -> Integers:
    return np.array(_vector(given, name, "iu", count), np.int64, order="C")


def _vector(given: Any, name: str, kinds: str, count: int | None) -> NDArray[Any]:
    array = _array(given, name, kinds)
    if array.ndim != 1 or count not in (None, len(array)):
        wanted = "one dimension" if count is None else f"{count:,} items"
        advice = INDEX_ADVICE * name.startswith(("scores", "costs"))
        raise InputError(f"{name} must have {wanted}, not the shape {array.shape}{advice}")
    return array


def array_of(given: Any) -> NDArray[Any]:
    if hasattr(given, "detach"):  # A tensor, which may have a type that NumPy lacks.
        given = (given.float() if str(given.dtype) == "torch.bfloat16" else given).numpy(force=True)
    return np.asarray(given)


def _array(given: Any, name: str, kinds: str) -> NDArray[Any]:
    array = array_of(given)
    if array.size and array.dtype.kind not in kinds:
        raise TypeError(
            f"{name} must hold {'numbers' if 'f' in kinds else 'integers'}, not {array.dtype}"
        )
    if array.dtype == np.uint64 and array.size and array.max() >> np.uint64(63):
        raise InputError(f"{name}[{array.argmax()}] is too large")
    return array


def _spans(given: Any) -> Integers:
    spans = np.array(_array(given, "spans", "iu"), np.int64, order="C")
    if spans.shape[1:] != (2,) or not len(spans):
        raise InputError(f"spans must have two columns and a row for each cell, not {spans.shape}")
    starts, stops = spans.T
    is_fit = (starts >= 0) & (starts <= stops) & (stops <= MAX_SPAN_END) | (spans == -1).all(1)
    if not is_fit.all():
        raise InputError(f"spans[{is_fit.argmin()}] is neither a start and a stop, nor -1 twice")
    return spans


def _features(given: Sequence[Any], edges: int) -> tuple[Any, ...]:
    if not isinstance(given, Sequence) or len(given) != 4 or isinstance(given[0], str):
        raise TypeError("features must be (names, offsets, columns, values)")
    names, offsets, columns, values = given
    for wrong in (name for name in names if not isinstance(name, str)):
        raise TypeError(f"the name of a feature must be a string, not {wrong!r}")
    columns = _integers(columns, "feature columns")
    values = scores_of(values, len(columns), "feature values", masks=False)
    return (
        [*map(str.__str__, names)],
        _integers(offsets, "feature offsets", edges + 1),
        columns,
        values,
    )
