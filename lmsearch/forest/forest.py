"""The hypergraph."""

from collections.abc import Iterable
from typing import Literal

from lmsearch._fast.graph import Graph
from lmsearch._fast.lazy_edges import read_lazy_graph
from lmsearch.errors import InputError
from lmsearch.files import StrPath, read_lines, write_atomically
from lmsearch.forest.edges import AppliedBundle, Cell, Edge, Span, add_cell, index_in
from lmsearch.forest.lazy_format import lazy_lines
from lmsearch.forest.own_format import own_lines, read_own


class Forest:
    """An acyclic hypergraph, built bottom up. Its derivations are the sentences to choose from.

    With `count_markers`, `WordPenalty` counts `<s>` and `</s>` as words.
    """

    def __init__(self, *, count_markers: bool = False) -> None:
        self.count_markers = bool(count_markers)
        self._graph = Graph()
        self._root: int | None = None

    def __repr__(self) -> str:
        return f"<Forest of {len(self._graph):,} cells and {self.edge_count:,} edges>"

    def add(
        self,
        edges: Iterable[Edge | AppliedBundle],
        *,
        label: str | None = None,
        span: Span | None = None,
    ) -> Cell:
        """Adds a cell. Its edges can hold only earlier cells, so no cycle can arise."""
        return add_cell(self._graph, edges, label, span)

    @property
    def root(self) -> Cell:
        """The cell of whole sentences: the last one, unless it is set."""
        if not len(self._graph):
            raise InputError("this forest has no cells")
        return Cell(self._graph, len(self._graph) - 1 if self._root is None else self._root)

    @root.setter
    def root(self, cell: Cell) -> None:
        self._root = index_in(self._graph, cell)

    @property
    def cells(self) -> list[Cell]:
        """Every cell, children before their parents."""
        return [Cell(self._graph, index) for index in range(len(self._graph))]

    @property
    def edge_count(self) -> int:
        return self._graph.edge_count

    def count_derivations(self) -> float:
        """How many derivations the root has. It is exact up to 2**53."""
        return self._graph.count_derivations(self.root.index) if len(self._graph) else 0.0

    def save(self, path: StrPath, *, format: Literal["lmsearch", "lazy"] = "lmsearch") -> None:
        """Writes the forest, or raises and writes nothing if the format cannot hold it."""
        if format == "lmsearch":
            lines = own_lines(self._graph, self._root, self.count_markers)
        elif format == "lazy":
            lines = lazy_lines(self._graph, self.root.index)
        else:
            raise InputError(f"the format must be 'lmsearch' or 'lazy', not {format!r}")
        with write_atomically(path) as stream:
            stream.writelines(f"{line}\n".encode() for line in lines)

    @classmethod
    def load(cls, path: StrPath) -> "Forest":
        """Reads a forest in either format, told apart by content."""
        with read_lines(path) as lines:
            if (lines.peek() or "").lstrip().startswith("{"):
                return cls._of(*read_own(lines))
            return cls._of(read_lazy_graph(lines), count_markers=True)

    @classmethod
    def _of(cls, graph: Graph, root: int | None = None, count_markers: bool = False) -> "Forest":
        forest = cls(count_markers=count_markers)
        forest._graph, forest._root = graph, root
        return forest
