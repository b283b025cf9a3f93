"""The hypergraph."""

import threading
from collections.abc import Iterable
from typing import Literal

from lmsearch._fast.graph import Graph
from lmsearch._fast.graph_writer import write_all
from lmsearch._fast.lazy_edges import read_lazy_graph
from lmsearch._fast.lines import MAX_LINE_BYTES
from lmsearch.errors import InputError, LimitError
from lmsearch.files import StrPath, read_lines, write_atomically
from lmsearch.forest.conventions import Conventions, ConventionsName, conventions_of
from lmsearch.forest.edges import AppliedBundle, Cell, Edge, Span, add_cell, index_in
from lmsearch.forest.lazy_format import lazy_lines
from lmsearch.forest.own_format import own_lines, read_own
from lmsearch.forest.unbuilt import Unbuilt


class Forest:
    """An acyclic hypergraph, built bottom up. Its derivations are the sentences to choose from.

    `conventions` names the decoder whose names and scales the computed features have. With
    `count_markers`, the word penalty counts `<s>` and `</s>`; by default it does as that decoder.
    """

    def __init__(
        self, *, count_markers: bool | None = None, conventions: ConventionsName = "cdec"
    ) -> None:
        self._conventions = conventions_of(conventions, count_markers)
        self._built: Graph | None = Graph()
        self._unbuilt: Unbuilt | None = None  # The same derivations, until the forest is changed.
        self._root: int | None = None
        self._lock = threading.Lock()

    @property
    def count_markers(self) -> bool:
        return self._conventions.count_markers

    @property
    def conventions(self) -> ConventionsName:
        return self._conventions.name

    @property
    def _graph(self) -> Graph:
        with self._lock:
            if self._built is None:
                assert self._unbuilt is not None
                self._built = write_all(self._unbuilt.outline())
            return self._built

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
        cell = add_cell(self._graph, edges, label, span)
        self._unbuilt = None
        return cell

    @property
    def root(self) -> Cell:
        """The cell of whole sentences: the last one, unless it is set."""
        if not len(self._graph):
            raise InputError("this forest has no cells")
        return Cell(self._graph, len(self._graph) - 1 if self._root is None else self._root)

    @root.setter
    def root(self, cell: Cell) -> None:
        self._root, self._unbuilt = index_in(self._graph, cell), None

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
            lines = own_lines(self._graph, self._root, self._conventions)
        elif format == "lazy":
            if self.conventions != "cdec":
                raise InputError(f"lazy's format cannot hold {self.conventions}'s conventions")
            lines = lazy_lines(self._graph, self.root.index)
        else:
            raise InputError(f"the format must be 'lmsearch' or 'lazy', not {format!r}")
        with write_atomically(path) as stream:
            stream.writelines(map(_readable_line, lines))

    @classmethod
    def load(cls, path: StrPath) -> "Forest":
        """Reads a forest in either format, told apart by content."""
        with read_lines(path) as lines:
            if (lines.peek() or "").lstrip().startswith("{"):
                return cls._of(*read_own(lines))
            return cls._of(read_lazy_graph(lines), None, conventions_of("cdec", True))

    @classmethod
    def _of(cls, source: Graph | Unbuilt, root: int | None, conventions: Conventions) -> "Forest":
        forest = cls()
        forest._root, forest._conventions = root, conventions
        if isinstance(source, Graph):
            forest._built = source
        else:
            forest._built, forest._unbuilt = None, source
        return forest


def _readable_line(line: str) -> bytes:
    data = f"{line}\n".encode()
    if len(data) > MAX_LINE_BYTES:
        raise LimitError(f"a cell or edge would take over {MAX_LINE_BYTES >> 20} MiB in the file")
    return data
