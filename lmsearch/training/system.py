"""A trained translator."""

import os
from typing import TYPE_CHECKING, Any

from lmsearch._util.digests import digest_of
from lmsearch._util.files import StrPath
from lmsearch.errors import InputError
from lmsearch.training.extractor import Extractor, extractor_of
from lmsearch.training.folders import INDEX, PARSER, load_models, read_description
from lmsearch.training.index_file import map_index
from lmsearch.translating.loaded import LoadedTranslator

if TYPE_CHECKING:
    from lmsearch.parser import Parser


class System(LoadedTranslator):
    """The `Translator` in a folder from `train`.

    It pickles as the path of its folder, and refuses to unpickle if that was trained again.

    Attributes
    ----------
    extractor : Extractor
        The indexed bitext, which is its `grammar`.
    dev_bleu : float
        That of its weights, when they were tuned.
    """

    extractor: Extractor
    dev_bleu: float

    @classmethod
    def load(cls, folder: StrPath, *, device: str | None = None) -> "System":
        """Maps a system's files.

        Parameters
        ----------
        folder : path
            As `train` left it.
        device : str, optional
            For its parser, if it has one: "cpu", "cuda" or "cuda:N".

        Returns
        -------
        System
            Ready to translate.
        """
        description, parts = read_description(folder)
        index, file = map_index(parts / INDEX)
        parser = None if index.treebank is None else load_parser(parts / PARSER, device)
        if device and parser is None:
            raise InputError(f"a device is for a parser, and {folder} has none")
        extractor = extractor_of(index, file, description.limits, parser)
        origin = {"folder": os.path.abspath(folder), "device": device}
        digest = digest_of([parts.name, repr(description)])
        models = load_models(parts, description.models)
        system = cls._of(origin, digest, extractor, models, description.weights)
        system.extractor, system.dev_bleu = extractor, description.dev_bleu
        return system

    @classmethod
    def _reload(cls, **origin: Any) -> "System":
        return cls.load(**origin)


def has_parser(folder: StrPath) -> bool:
    return (read_description(folder)[1] / PARSER).exists()


def load_parser(folder: StrPath, device: str | None) -> "Parser":
    from lmsearch.parser import Parser  # It imports torch, which takes seconds.

    parser = Parser.load(folder, device=device)
    if parser.settings.tag_size:
        raise InputError(
            f"{folder} needs tags, but sentences have none; use the default preset, or give trees"
        )
    return parser
