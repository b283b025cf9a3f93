"""Word alignment: eflomal in both directions, joined by grow-diag-final-and."""

import io
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise, tee
from pathlib import Path
from types import ModuleType

import numpy as np

from lmsearch._util.extras import import_extra
from lmsearch._util.files import StrPath
from lmsearch.errors import Error
from lmsearch.forest.edges import Alignment
from lmsearch.training.bitexts import LinkBuilder
from lmsearch.training.index import Index
from lmsearch.training.texts import Indices, Text

Link = tuple[int, int]

NEIGHBOURS = ((-1, 0), (0, -1), (1, 0), (0, 1), (-1, -1), (-1, 1), (1, -1), (1, 1))


def import_aligner() -> ModuleType:
    return import_extra("eflomal", "align")


def links_of(source: Text, target: Text, temp_dir: StrPath | None) -> Indices:
    links, starts = LinkBuilder(), (source.starts()[:-1].tolist(), target.starts()[:-1].tolist())
    sources, targets = (_Numbering().lines_of(text) for text in (source, target))
    for found, *start in zip(_aligned(sources, targets, None, temp_dir), *starts, strict=True):
        links.add(list(chain.from_iterable(found)), *start)
    return links.finish()


def align_with(
    index: Index, sources: Sequence[Sequence[str]], targets: Sequence[Sequence[str]]
) -> list[Alignment]:
    """The links of an indexed bitext are all that an aligner needs to keep."""
    eflomal, numbering, priors = import_aligner(), _Numbering(), io.StringIO()
    sides = (numbering.lines_of(Text(*side[:2])) for side in (index.source, index.target))
    eflomal.write_priors(priors, *eflomal.calculate_priors(*sides, *tee(link_lines(index))))
    filled = [number for number in range(len(sources)) if sources[number] and targets[number]]
    new, others = (
        [" ".join(map(numbering.of, side[n])) for n in filled] for side in (sources, targets)
    )
    found = _aligned(new, others, priors.getvalue().splitlines(), None) if filled else ()
    by_pair = dict(zip(filled, map(tuple, found), strict=True))
    return [by_pair.get(number, ()) for number in range(len(sources))]


def link_lines(index: Index) -> Iterator[str]:
    """Each pair's links, as in `0-0 1-2`."""
    source = index.source
    positions = np.repeat(np.arange(len(source.words)), np.diff(source.link_starts))
    starts = (Text(*side[:2]).starts().tolist() for side in (source, index.target))
    for (start, stop), target_start in zip(pairwise(next(starts)), next(starts), strict=False):
        some = slice(source.link_starts[start], source.link_starts[stop])
        ends = (positions[some] - start).tolist(), (source.links[some] - target_start).tolist()
        yield " ".join(map("{}-{}".format, *ends))


def _aligned(
    sources: Iterable[str],
    targets: Iterable[str],
    priors: list[str] | None,
    temp_dir: StrPath | None,
) -> Iterator[list[Link]]:
    """eflomal seeds itself, so two runs differ a little."""
    aligner = import_aligner().Aligner()
    with tempfile.TemporaryDirectory(dir=temp_dir) as folder:
        paths = Path(folder, "forward"), Path(folder, "reverse")
        try:
            aligner.align(sources, targets, *map(str, paths), priors_input=priors)
        except subprocess.CalledProcessError as error:
            raise Error(f"eflomal failed with status {error.returncode}") from None
        with paths[0].open() as forward, paths[1].open() as reverse:
            for one, other in zip(forward, reverse, strict=True):
                yield grow_diag_final_and(_links_in(one), _links_in(other))


def grow_diag_final_and(forward: set[Link], reverse: set[Link]) -> list[Link]:
    """Koehn et al. (2005): from the links that both have, towards those that either has.

    A neighbour of a kept link joins if one of its words is unaligned. At the end, so does any link
    whose words both are.
    """
    kept, either = forward & reverse, forward | reverse
    sources, targets = {source for source, _ in kept}, {target for _, target in kept}

    def keep(link: Link) -> None:
        kept.add(link)
        sources.add(link[0])
        targets.add(link[1])

    fresh = sorted(kept)
    for source, target in fresh:  # It grows as it is read.
        for link in [(source + down, target + across) for down, across in NEIGHBOURS]:
            if link in either and (link[0] not in sources or link[1] not in targets):
                keep(link)
                fresh.append(link)
    for link in sorted(forward) + sorted(reverse):
        if link[0] not in sources and link[1] not in targets:
            keep(link)
    return sorted(kept)


class _Numbering:
    """eflomal splits at any white space, so it is not shown the words. Case is ignored."""

    def __init__(self) -> None:
        self._numbers: dict[str, str] = {}

    def of(self, word: str) -> str:
        return self._numbers.setdefault(word.lower(), str(len(self._numbers)))

    def lines_of(self, text: Text) -> Iterator[str]:
        return map(" ".join, text.sentences(map(self.of, text.vocabulary)))


def _links_in(line: str) -> set[Link]:
    numbers = list(map(int, line.replace("-", " ").split()))
    return set(zip(numbers[::2], numbers[1::2], strict=True))
