"""The hypergraph."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lmsearch._fast.core import MAX_LINE_BYTES
from lmsearch._fast.forest import Graph, list_rules, read_lazy_graph
from lmsearch._util.files import StrPath, read_lines, write_atomically
from lmsearch._util.notebooks import paragraph
from lmsearch._util.pickles import check_version
from lmsearch._util.tokens import Token
from lmsearch.errors import InputError, LimitError
from lmsearch.forest.arrays import ForestArrays, arrays_of, edges_in_order, graph_from, scores_of
from lmsearch.forest.contents import Contents
from lmsearch.forest.conventions import ConventionsName, conventions_of
from lmsearch.forest.edges import AppliedBundle, Cell, Edge, Span, add_cell, index_in
from lmsearch.forest.lazy_format import lazy_lines
from lmsearch.forest.own_format import own_lines, read_own
from lmsearch.forest.rule_scores import weights_in
from lmsearch.forest.views import cells_html

PICKLE_VERSION = 2  # Version 1 has no masks or indices.


class Forest:
    """An acyclic hypergraph, built bottom up. Its derivations are the sentences to choose from.

    Parameters
    ----------
    count_markers : bool, optional
        Whether the word penalty counts `<s>` and `</s>`. By default it does as that decoder.
    conventions : {"cdec", "joshua", "moses"}
        Whose names and scales the computed features have.
    """

    def __init__(
        self, *, count_markers: bool | None = None, conventions: ConventionsName = "cdec"
    ) -> None:
        self._contents = Contents(Graph(), conventions_of(conventions, count_markers))

    @property
    def count_markers(self) -> bool:
        """Whether the word penalty counts `<s>` and `</s>`."""
        return self._contents.conventions.count_markers

    @property
    def conventions(self) -> ConventionsName:
        """Whose names and scales the computed features have."""
        return self._contents.conventions.name

    @property
    def source(self) -> Any:
        """The sentence or lattice that it translates, or None. It can be set."""
        return self._contents.source

    @source.setter
    def source(self, source: Any) -> None:
        self._contents.source = source

    @property
    def _graph(self) -> Graph:
        return self._contents.graph

    def __repr__(self) -> str:
        return f"<Forest of {len(self._graph):,} cells and {self.edge_count:,} edges>"

    def _repr_html_(self) -> str:
        return paragraph(repr(self)[1:-1]) + cells_html(self._graph)

    def __getstate__(self) -> dict[str, Any]:
        scoring: dict[str, Any] = {
            "conventions": self.conventions,
            "count_markers": self.count_markers,
        }
        scoring["counts_words"] = self._contents.conventions.counts_words
        shape = {"graph": self._graph, "root": self._contents.chosen_root, "source": self.source}
        scoring["weights"] = weights_in(self._contents)
        return {"version": PICKLE_VERSION, **scoring, **shape}

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_version(state, PICKLE_VERSION, "forest")
        conventions = conventions_of(
            state["conventions"], state["count_markers"], state.get("counts_words", True)
        )
        self._contents = Contents(state["graph"], conventions, state["root"])
        self.source, self._contents.weights = state.get("source"), state.get("weights")

    def add(
        self,
        edges: Iterable[Edge | AppliedBundle],
        *,
        label: str | None = None,
        span: Span | None = None,
    ) -> Cell:
        """Adds a cell. Its edges can hold only earlier cells, so no cycle can arise.

        Parameters
        ----------
        edges : iterable of Edge or applied Bundle
            The competing ways to build the cell.
        label : str, optional
            The cell's category, such as `NP`.
        span : tuple of int, optional
            The start and stop of the source words that it covers.

        Returns
        -------
        Cell
            For later edges to hold.
        """
        cell = add_cell(self._graph, edges, label, span)
        self._contents.unbuilt = None
        return cell

    @property
    def root(self) -> Cell:
        """The cell of whole sentences: the last one, unless it is set."""
        return Cell(self._graph, self._contents.root)

    @root.setter
    def root(self, cell: Cell) -> None:
        self._contents.chosen_root, self._contents.unbuilt = index_in(self._graph, cell), None

    @property
    def cells(self) -> list[Cell]:
        """Every cell, children before their parents."""
        return [Cell(self._graph, index) for index in range(len(self._graph))]

    @property
    def edge_count(self) -> int:
        """Counting each edge of each use of a bundle."""
        return self._graph.edge_count

    def count_derivations(self) -> float:
        """Counts the root's derivations.

        Returns
        -------
        float
            It is exact up to 2**53.
        """
        return self._graph.count_derivations(self.root.index) if len(self._graph) else 0.0

    @classmethod
    def from_arrays(
        cls,
        heads: ArrayLike,
        offsets: ArrayLike,
        symbols: ArrayLike,
        scores: ArrayLike,
        words: Sequence[Token],
        features: tuple[Sequence[str], ArrayLike, ArrayLike, ArrayLike] | None = None,
        spans: ArrayLike | None = None,
        count_markers: bool | None = None,
        conventions: ConventionsName = "cdec",
        rescored: bool = False,
    ) -> "Forest":
        """Builds a forest from NumPy arrays or tensors, which it copies.

        An edge's *index* is its place in `heads`. The last cell is the root. If some child has a
        higher number than its parent, the cells are numbered afresh.

        Parameters
        ----------
        heads : array of int
            By edge, its cell.
        offsets : array of int
            By edge, where its target side starts in `symbols`; and then where the last one ends.
        symbols : array of int
            A cell, or for a word `~n`, where `n` is its place in `words`.
        scores : array of float
            By edge. -inf masks one.
        words : sequence of str
            `BOS` and `EOS` may be among them.
        features : tuple, optional
            Their names, and a sparse matrix by rows: its offsets, columns and values.
        spans : array of int, optional
            By cell, the start and stop of its source words, or -1 twice.
        count_markers : bool
            As for `Forest`.
        conventions : str
            As for `Forest`.
        rescored : bool
            Whether the features hold the word penalty already, as in `Result.to_forest`.

        Returns
        -------
        Forest
            Its derivations know their edges' `indices`.
        """
        graph, root = graph_from(heads, offsets, symbols, scores, words, features, spans)
        chosen = None if root == len(graph) - 1 else root
        return cls._of(
            Contents(graph, conventions_of(conventions, count_markers, not rescored), chosen)
        )

    def to_arrays(self) -> ForestArrays:
        """Lists the edges of the cells up to the root, without labels, payloads or source sides.

        Returns
        -------
        tuple
            The arguments of `from_arrays`, also by their names. Edges that came from
            arrays are in that order, and others in the order of their cells.
        """
        return arrays_of(self._graph, self._contents.root, self._contents.conventions)

    @property
    def indices(self) -> NDArray[np.int64]:
        """For each edge of `to_arrays`, its place in the scores that `with_scores` takes, or -1.

        A forest that a search or a target has made from one with scores keeps that one's indices.
        """
        graph, root = self._contents.indexed
        return list_rules(graph.table)[1][edges_in_order(graph, root)[:, 2]]

    def with_scores(self, scores: ArrayLike) -> "Forest":
        """Gives the edges other scores of their own. Their features and a target's bonuses stay.

        Parameters
        ----------
        scores : array of float
            By index: as the edges were passed in, or else as `to_arrays` lists them.

        Returns
        -------
        Forest
            It shares the structure of this one, which is unchanged.
        """
        count = self._contents.indexed[0].table.index_count
        return self._of(self._contents.with_scores(scores_of(scores, count)))

    def save(self, path: StrPath, *, format: Literal["lmsearch", "lazy"] = "lmsearch") -> None:
        """Writes the forest, or raises and writes nothing if the format cannot hold it.

        Parameters
        ----------
        path : path
            A suffix such as `.gz` compresses it.
        format : {"lmsearch", "lazy"}
            Our own loses nothing.
        """
        if format == "lmsearch":
            lines = own_lines(self._contents)
        elif format == "lazy":
            if self.conventions != "cdec":
                raise InputError(f"lazy's format cannot hold {self.conventions}'s conventions")
            if not self._contents.conventions.counts_words:
                raise InputError("lazy's format cannot hold a rescored forest; our own format can")
            lines = lazy_lines((unmasked := self._contents.without_masked()).graph, unmasked.root)
        else:
            raise InputError(f"the format must be 'lmsearch' or 'lazy', not {format!r}")
        with write_atomically(path) as stream:
            stream.writelines(map(_readable_line, lines))

    @classmethod
    def load(cls, path: StrPath) -> "Forest":
        """Reads a forest in either format, told apart by content.

        Parameters
        ----------
        path : path
            Plain or compressed.

        Returns
        -------
        Forest
            With any source that was saved.
        """
        with read_lines(path) as lines:
            if (lines.peek() or "").lstrip().startswith("{"):
                return cls._of(read_own(lines))
            return cls._of(Contents(read_lazy_graph(lines), conventions_of("cdec", True)))

    @classmethod
    def _of(cls, contents: Contents) -> "Forest":
        forest = cls()
        forest._contents = contents
        return forest


# What the rest of the package may ask of a forest, beyond what users may.


def forest_of(contents: Contents) -> Forest:
    return Forest._of(contents)


def contents_of(forest: Forest) -> Contents:
    if not isinstance(forest, Forest):
        raise TypeError(f"expected a Forest, not {forest!r}")
    return forest._contents


def _readable_line(line: str) -> bytes:
    data = f"{line}\n".encode()
    if len(data) > MAX_LINE_BYTES:
        raise LimitError(f"a cell or edge would take over {MAX_LINE_BYTES >> 20} MiB in the file")
    return data
