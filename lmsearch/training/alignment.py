"""Word alignment: eflomal in both directions, joined by grow-diag-final-and."""

import subprocess
import tempfile
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from types import ModuleType

from lmsearch._util.extras import import_extra
from lmsearch._util.files import StrPath
from lmsearch.errors import Error
from lmsearch.training.bitexts import LinkBuilder
from lmsearch.training.texts import Indices, Text

Link = tuple[int, int]

NEIGHBOURS = ((-1, 0), (0, -1), (1, 0), (0, 1), (-1, -1), (-1, 1), (1, -1), (1, 1))


def import_aligner() -> ModuleType:
    return import_extra("eflomal", "align")


def links_of(source: Text, target: Text, temp_dir: StrPath | None) -> Indices:
    """eflomal seeds itself, so two runs differ a little."""
    aligner, links = import_aligner().Aligner(), LinkBuilder()
    with tempfile.TemporaryDirectory(dir=temp_dir) as folder:
        paths = Path(folder, "forward"), Path(folder, "reverse")
        try:
            aligner.align(_as_numbers(source), _as_numbers(target), *map(str, paths))
        except subprocess.CalledProcessError as error:
            raise Error(f"eflomal failed with status {error.returncode}") from None
        with paths[0].open() as forward, paths[1].open() as reverse:
            starts = source.starts()[:-1].tolist(), target.starts()[:-1].tolist()
            for one, other, *start in zip(forward, reverse, *starts, strict=True):
                joined = grow_diag_final_and(_links_in(one), _links_in(other))
                links.add(list(chain.from_iterable(joined)), *start)
    return links.finish()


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


def _as_numbers(text: Text) -> Iterator[str]:
    """eflomal splits at any white space, so it is not shown the words. Case is ignored."""
    numbers: dict[str, str] = {}
    spellings = [numbers.setdefault(word.lower(), str(len(numbers))) for word in text.vocabulary]
    return map(" ".join, text.sentences(spellings))


def _links_in(line: str) -> set[Link]:
    numbers = list(map(int, line.replace("-", " ").split()))
    return set(zip(numbers[::2], numbers[1::2], strict=True))
