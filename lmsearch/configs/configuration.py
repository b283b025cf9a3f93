"""Another decoder's whole model."""

import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from lmsearch._util.checks import at_least
from lmsearch._util.digests import digest_of, file_digest
from lmsearch._util.files import StrPath, name_of
from lmsearch._util.overlaps import check_apart
from lmsearch._util.streams import map_in_order
from lmsearch.automata.target import Target
from lmsearch.configs.cdec import CdecFrontend
from lmsearch.configs.joshua import JoshuaFrontend
from lmsearch.configs.moses import MosesFrontend
from lmsearch.configs.peer import PeerFrontend, numbered_lines
from lmsearch.configs.settings import ConfigLine
from lmsearch.errors import FormatError
from lmsearch.forest.conventions import ConventionsName, conventions_of
from lmsearch.forest.forest import Forest
from lmsearch.forest.moses_ini import SECTION
from lmsearch.lm.mapped import description_of
from lmsearch.scfg.loading import warn
from lmsearch.scfg.tables import settle
from lmsearch.search.first_pass import word_estimates
from lmsearch.search.scoring.models import Model, Scoring
from lmsearch.search.scoring.weight_lookup import WeightLookup
from lmsearch.search.seams.adapters import Strategy
from lmsearch.translating.loaded import LoadedTranslator
from lmsearch.translating.translation import Translation
from lmsearch.translating.translator import Source
from lmsearch.trees.tree import Tree

GivenWeights = StrPath | Mapping[str, float] | None
Kind = type[MosesFrontend | JoshuaFrontend | CdecFrontend]

_TELLING_LINES: dict[Kind, re.Pattern[str]] = {
    MosesFrontend: SECTION,
    JoshuaFrontend: re.compile(r"tm\s*=", re.IGNORECASE),
    CdecFrontend: re.compile(r"(formalism|grammar)\s*="),
}


class Configuration(LoadedTranslator):
    """The `Translator` that a `moses.ini`, a `joshua.config` or a `cdec.ini` describes.

    It pickles as the path of its file, and refuses to unpickle if any file has changed.
    """

    @property
    def format(self) -> ConventionsName:
        """Whose file it is: "moses", "joshua" or "cdec"."""
        return self._frontend.format

    @classmethod
    def load(
        cls,
        path: StrPath,
        *,
        weights: GivenWeights = None,
        threads: int = 1,
        grammar_folders: Iterable[StrPath] = (),
    ) -> "Configuration":
        """Reads a file of any of the three kinds, and all that it names.

        Parameters
        ----------
        path : path
            Its kind is told by its content.
        weights : mapping or path, optional
            In place of its own.
        threads : int
            With two or more, the rules and the models load at the same time.
        grammar_folders : iterable of paths
            Where a line's `<seg grammar="FILE">` may lie, besides the folder of `path`.

        Returns
        -------
        Configuration
            Ready to translate.
        """
        if isinstance(grammar_folders, str | os.PathLike):
            raise TypeError("expected a list of folders, not one")
        return load_from(path, weights, os.curdir, list(grammar_folders), threads)

    def parse(self, line: Source, *, tree: Tree | str | None = None) -> Forest:
        """Builds the forest of a line's translations.

        Parameters
        ----------
        line : str, iterable of str, Lattice or Forest
            With any mark-up that its decoder reads.
        tree : Tree or str, optional
            As for `Translator.parse`.

        Returns
        -------
        Forest
            With no parse, its root has no edges.
        """
        return super().parse(line, tree=tree)

    def translate(
        self,
        line: Source,
        search: Strategy | None = None,
        *,
        tree: Tree | str | None = None,
        kbest: int = 1,
        target: Target | None = None,
    ) -> Translation:
        """Parses a line, and searches its forest.

        Parameters
        ----------
        line : str, iterable of str, Lattice or Forest
            With any mark-up that its decoder reads.
        search : search, optional
            `Auto()` by default.
        tree : Tree or str, optional
            As for `Translator.parse`.
        kbest : int
            As for `decode`.
        target : Target, optional
            As for `Translator.translate`.

        Returns
        -------
        Translation
            With the words and features that its decoder would print.
        """
        return super().translate(line, search, tree=tree, kbest=kbest, target=target)

    @classmethod
    def _reload(cls, **origin: Any) -> "Configuration":
        return load_from(**origin)

    @classmethod
    def _of_peer(cls, origin: dict[str, Any], peer: PeerFrontend, models: Any) -> "Configuration":
        files = set(peer.files) - {model.path for model in peer.models.values()}
        parts = [*map(file_digest, sorted(files)), *map(description_of, models.values())]
        loaded = cls._of(origin, digest_of(parts), peer, models, peer.weights)
        cls._check_word_maps(loaded, [])
        return loaded


def load_from(
    path: StrPath,
    weights: GivenWeights,
    folder: StrPath,
    grammar_folders: Sequence[StrPath] = (),
    threads: int = 1,
    outputs: Iterable[StrPath] = (),
) -> Configuration:
    """As if `folder` were the current one. It may name none of `outputs`."""
    at_least(1, threads, "threads")
    lines = list(numbered_lines(path))
    peer = _kind_of(path, lines)(lines, Path(folder).absolute())
    peer.files.append(Path(path).absolute())
    peer.weights = peer.own_weights() if weights is None else peer.other_weights(weights)
    check_apart(peer.files, outputs)
    if weights is None and not peer.weights:
        warn(f"{name_of(path)} names no weights, so all are 0; give --weights or weights=")
    origin = {
        "path": os.path.abspath(path),
        "weights": None if weights is None else dict(peer.weights),
        "folder": os.fspath(peer.folder),
        "grammar_folders": list(map(os.path.abspath, grammar_folders)),
    }
    peer.grammar_folders = [Path(path).absolute().parent, *map(os.path.abspath, grammar_folders)]
    return Configuration._of_peer(origin, peer, _load(peer, threads))


def _load(peer: PeerFrontend, threads: int) -> dict[str, Model]:
    loads: list[Callable[[], Any]] = [peer.read_tables, *(m.load for m in peer.models.values())]
    peer.rules, *loaded = map_in_order(lambda load: load(), loads, threads)
    models = dict(zip(peer.models, loaded, strict=True))
    # A limit on translations ranks rules by their features, and the models' scores of their words.
    weights = {name: value for name, value in peer.weights.items() if name not in peer.absent}
    scoring = Scoring(models, WeightLookup(weights), (), conventions_of(peer.format))
    for layer, table in zip(peer.rules.layers, peer.tables, strict=True):
        settle(layer, table, lambda rules: word_estimates(rules, scoring))
    peer.grammar = peer.grammar_of(peer.rules)
    return models


def format_of_file(path: StrPath) -> ConventionsName:
    return _kind_of(path, list(numbered_lines(path))).format


def _kind_of(path: StrPath, lines: list[ConfigLine]) -> Kind:
    for line in lines:
        for kind, telling in _TELLING_LINES.items():
            if telling.match(line.value):
                return kind
    expected = (
        "a moses.ini with [sections], a joshua.config with tm =, or a cdec.ini with formalism="
    )
    raise FormatError(name_of(path), None, f"expected {expected}")
