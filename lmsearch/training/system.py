"""A trained translator."""

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from lmsearch._util.files import StrPath
from lmsearch._util.tokens import Sentence
from lmsearch.errors import InputError
from lmsearch.forest.forest import Forest
from lmsearch.forest.weights import Weights
from lmsearch.search.decoding import decode
from lmsearch.search.result import Result
from lmsearch.search.scoring import Model
from lmsearch.training.extractor import Extractor, extractor_of
from lmsearch.training.folders import INDEX, PARSER, load_models, read_description
from lmsearch.training.index_file import map_index
from lmsearch.trees.tree import Tree

if TYPE_CHECKING:
    from lmsearch.parser import Parser


class System:
    """An indexed bitext, with models and weights, from `train` or `System.load`.

    Threads can share one. It pickles as the path of its folder.
    """

    extractor: Extractor
    models: Mapping[str, Model]
    weights: Weights
    dev_bleu: float
    _origin: dict[str, Any]

    def __init__(self) -> None:
        raise TypeError("use System.load(folder) or lmsearch.training.train")

    def __repr__(self) -> str:
        return f"<System in {self._origin['folder']}>"

    def __getstate__(self) -> dict[str, Any]:
        return self._origin

    def __setstate__(self, origin: dict[str, Any]) -> None:
        vars(self).update(vars(self.load(**origin)))

    @classmethod
    def load(cls, folder: StrPath, *, device: str | None = None) -> "System":
        """Maps a system's files. `device` is for its parser, if it has one."""
        description, parts = read_description(folder)
        index, file = map_index(parts / INDEX)
        parser = None if index.treebank is None else load_parser(parts / PARSER, device)
        if device and parser is None:
            raise InputError(f"a device is for a parser, and {folder} has none")
        system = cls.__new__(cls)
        system.extractor = extractor_of(index, file, description.limits, parser)
        system.models = load_models(parts, description.models)
        system.weights, system.dev_bleu = description.weights, description.dev_bleu
        system._origin = {"folder": os.path.abspath(folder), "device": device}
        return system

    def parse(self, sentence: Sentence, *, tree: Tree | str | None = None) -> Forest:
        """All translations of a sentence, as from `Extractor.parse`."""
        return self.extractor.parse(sentence, tree=tree)

    def translate(self, sentence: Sentence, *, kbest: int = 1) -> Result:
        """The default search of a sentence's forest. `kbest` is as for `decode`."""
        return decode(self.parse(sentence), self.models, self.weights, kbest=kbest)


def load_parser(folder: StrPath, device: str | None) -> "Parser":
    from lmsearch.parser import Parser  # It imports torch, which takes seconds.

    parser = Parser.load(folder, device=device)
    if parser.settings.tag_size:
        raise InputError(f"{folder} needs tags, but a bitext has none; use the default preset")
    return parser
