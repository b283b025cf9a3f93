"""A graph of words, from a speech or text recogniser."""

from collections.abc import Generator, Hashable, Iterable, Iterator
from contextlib import closing
from itertools import chain, islice, takewhile
from typing import Literal, get_args

from lmsearch._fast.core import Lines, split_words
from lmsearch._fast.forest import Graph
from lmsearch._util.checks import finite_by_name, one_of
from lmsearch._util.files import StrPath, name_of, read_chunks
from lmsearch._util.tokens import BOS, checked_word
from lmsearch.errors import FormatError, InputError
from lmsearch.forest.contents import Contents
from lmsearch.forest.conventions import ConventionsName, conventions_of
from lmsearch.forest.forest import Forest, forest_of
from lmsearch.lattices.fst import Rows, Symbols, read_fst, read_symbols
from lmsearch.lattices.graph import Arc, Described, Incoming, in_order
from lmsearch.lattices.kaldi import described_by, is_key, read_kaldi, refuse_binary
from lmsearch.lattices.plf import read_plf
from lmsearch.lattices.slf import read_slf

LatticeFormat = Literal["plf", "slf", "acceptor", "transducer", "kaldi"]


class Lattice:
    """The paths over some arcs, which must hold no cycle.

    Parameters
    ----------
    arcs : iterable of tuple
        Each is `(start, end, word)` or `(start, end, word, features)`. The word None is an empty
        step.
    start, final : hashable
        The nodes where paths begin and end.
    """

    key: str | None = None
    """Its name in a Kaldi archive."""

    def __init__(
        self, arcs: Iterable[tuple[object, ...]], start: Hashable, final: Hashable
    ) -> None:
        checked = [
            Arc(a, b, word if word is None else checked_word(word), finite_by_name(f, "feature"))
            for a, b, word, f in (Arc(*arc) for arc in arcs)  # type: ignore[arg-type]
        ]
        self._nodes = in_order(checked, start, final)

    def __repr__(self) -> str:
        return f"<Lattice of {len(self._nodes):,} nodes and {sum(map(len, self._nodes)):,} arcs>"

    @property
    def arcs(self) -> list[Arc]:
        """Those on some path. Nodes are numbered in order, from the start to the final one."""
        return [Arc(a, b, *rest) for b, arcs in enumerate(self._nodes) for a, *rest in arcs]  # type: ignore[arg-type]

    @classmethod
    def from_plf(cls, line: str, *, conventions: ConventionsName = "cdec") -> "Lattice":
        """Reads one line of PLF.

        Parameters
        ----------
        line : str
            Nested tuples, as cdec, Joshua and Moses take.
        conventions : {"cdec", "joshua", "moses"}
            Whose names and scale its values have.

        Returns
        -------
        Lattice
            Its paths.
        """
        return cls(*read_plf(line, conventions_of(conventions).name))

    @classmethod
    def load(
        cls,
        path: StrPath,
        *,
        format: LatticeFormat | None = None,
        symbols: StrPath | Literal[False] | None = None,
        conventions: ConventionsName = "cdec",
    ) -> "Lattice":
        """Reads a file of one lattice: PLF, HTK SLF, or the text of OpenFst, k2 or Kaldi.

        Parameters
        ----------
        path : path
            Plain or compressed.
        format : {"plf", "slf", "acceptor", "transducer", "kaldi"}, optional
            By default it is told by content.
        symbols : path or False, optional
            The table of words, for a file whose labels are ids. False says that the numbers are the
            words.
        conventions : {"cdec", "joshua", "moses"}
            Whose names and scale the values of PLF have.

        Returns
        -------
        Lattice
            Its paths.
        """
        names = symbols_of(symbols)
        with closing(read_lattices(path, format, names, conventions)) as placed:
            found = list(islice((lattice for _, lattice in placed if lattice), 2))
        if len(found) != 1:
            cause = f"it has {'several' if found else 'no'} lattices; read it with Lattice.load_all"
            raise FormatError(name_of(path), None, cause)
        return found[0]

    @classmethod
    def load_all(
        cls,
        path: StrPath,
        *,
        format: LatticeFormat | None = None,
        symbols: StrPath | Literal[False] | None = None,
        conventions: ConventionsName = "cdec",
    ) -> Iterator["Lattice"]:
        """Reads each of a file's lattices in turn.

        Parameters
        ----------
        path, format, symbols, conventions : object
            As for `load`.

        Yields
        ------
        Lattice
            A blank line of PLF gives an empty one.
        """
        names = symbols_of(symbols)
        for _, lattice in read_lattices(path, format, names, conventions):
            yield lattice or cls([], 0, 0)

    def to_forest(self, *, conventions: ConventionsName = "cdec") -> Forest:
        """Makes a forest, to rescore with any search.

        Parameters
        ----------
        conventions : {"cdec", "joshua", "moses"}
            Whose names and scales the computed features have.

        Returns
        -------
        Forest
            With a derivation for each path.
        """
        graph = Graph()
        graph.add_cell([(((BOS,), 0.0, {}, None, None, ()), ())], None, None)
        for arcs in self._nodes[1:]:
            edges = [(((0, w) if w else (0,), 0.0, f, None, None, ()), (n,)) for n, w, f in arcs]
            graph.add_cell(edges, None, None)  # type: ignore[arg-type]
        forest = forest_of(Contents(graph, conventions_of(conventions)))
        forest.source = self
        return forest


def nodes_of(lattice: Lattice) -> Incoming:
    return lattice._nodes


def read_lattices(
    path: StrPath, format: str | None, symbols: Symbols, conventions: ConventionsName
) -> Generator[tuple[str, Lattice | None], None, None]:
    """A file's lattices, each after its place. A blank line of PLF gives None."""
    if format is not None:
        one_of(get_args(LatticeFormat), format, "the lattice format")
    with read_chunks(path) as chunks:
        refuse_binary(start := next(chunks, b""), name_of(path))
        lines = Lines(chain([start], chunks), name_of(path))
        try:
            yield from _read(lines, format, symbols, conventions)
        except FormatError:
            raise
        except InputError as error:
            raise lines.error(str(error)) from None


def _read(
    lines: Lines, format: str | None, symbols: Symbols, conventions: ConventionsName
) -> Iterator[tuple[str, Lattice | None]]:
    comments = 0
    while (lines.peek() or "").lstrip().startswith("#"):
        next(lines)
        comments = lines.number
    first = "(" if format == "plf" else (lines.peek() or "").lstrip()
    if not first:
        raise InputError("the file is empty")
    if format in (None, "plf") and first.startswith("("):
        yield from ((f"{lines.path}, line {n + 1}", None) for n in range(comments, lines.number))
        for line in lines:
            lattice = Lattice.from_plf(line, conventions=conventions) if line.strip() else None
            yield f"{lines.path}, line {lines.number}", lattice
    elif format == "kaldi":
        yield from _archive(lines, symbols)
    elif format is None and len(split_words(first)) == 1 and "=" not in first:
        yield from _after_lone_word(lines, symbols)
    elif format == "slf" or (format is None and not first[0].isdecimal()):
        yield lines.path, Lattice(*read_slf(lines))
    else:
        yield lines.path, Lattice(*read_fst(Rows(lines, filter(str.strip, lines)), format, symbols))


def _after_lone_word(lines: Lines, symbols: Symbols) -> Iterator[tuple[str, Lattice]]:
    """The word is Kaldi's first key, or an OpenFst start state that is final."""
    [word], number = split_words(next(lines)), lines.number
    rows = Rows(lines, takewhile(str.strip, lines))
    if is_key(word, rows, lines.number > number + len(rows), lines):
        yield _keyed(lines, word, described_by(rows, symbols))
        yield from _archive(lines, symbols)
    else:
        rows.put_first(word, number)
        rows.extend(lines, filter(str.strip, lines))
        yield lines.path, Lattice(*read_fst(rows, None, symbols))


def _archive(lines: Lines, symbols: Symbols) -> Iterator[tuple[str, Lattice]]:
    return (_keyed(lines, *found) for found in read_kaldi(lines, symbols))


def symbols_of(symbols: StrPath | Literal[False] | None) -> Symbols:
    return None if symbols is None else {} if symbols is False else read_symbols(symbols)


def _keyed(lines: Lines, key: str, described: Described) -> tuple[str, Lattice]:
    lattice = Lattice(*described)
    lattice.key = key
    return f"{lines.path}, lattice {key}", lattice
