"""A model that sees words through a map, as a model of word classes does."""

import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lmsearch._fast.core import split_words
from lmsearch._fast.lm import SPECIAL_WORDS, Vocabulary
from lmsearch._util.caching import cached_property
from lmsearch._util.digests import digest_of
from lmsearch._util.files import StrPath, read_lines
from lmsearch._util.tokens import Sentence, Token, checked_word, words_of
from lmsearch.errors import InputError
from lmsearch.lm.fragments import Fragment
from lmsearch.lm.model import LanguageModel, source_of, store_of
from lmsearch.lm.neural.source import UNKNOWN_WORD
from lmsearch.lm.sources import OwnStore


class WordMap(NamedTuple):
    """The map as search reads it."""

    words: Vocabulary
    classes: Vocabulary
    class_of: NDArray[np.uint32]  # By word.


class MappedModel:
    """An n-gram model of classes, which scores words as their classes.

    Parameters
    ----------
    model : LanguageModel
        Of the classes.
    classes : mapping or path
        Each word's class, or a file of `word class` lines. A word that it lacks is unknown, unless
        `<unk>` has a class.
    """

    def __init__(self, model: LanguageModel, classes: Mapping[str, str | int] | StrPath) -> None:
        store_of(model)  # It refuses what is no n-gram model.
        given = _read_classes(classes) if isinstance(classes, str | os.PathLike) else classes
        self.model = model
        self._classes = {checked_word(w): checked_word(str(c)) for w, c in dict(given).items()}

    def __repr__(self) -> str:
        return f"<MappedModel of {len(self._classes):,} words>"

    def __reduce__(self) -> tuple[Any, ...]:
        return MappedModel, (self.model, self._classes)

    def __contains__(self, word: str) -> bool:
        """Whether the model knows the word's class."""
        return self._class_of(word) in self.model

    def score(self, sentence: Sentence, *, bos: bool = True, eos: bool = True) -> float:
        """Scores a sentence.

        Parameters
        ----------
        sentence : str or iterable of str
            Words between spaces, or the words themselves.
        bos : bool
            Whether the words follow `<s>`.
        eos : bool
            Whether `</s>` follows them.

        Returns
        -------
        float
            The log10 probability of its words' classes.
        """
        return self.model.score(map(self._class_of, words_of(sentence)), bos=bos, eos=eos)

    def fragment(self, words: str | Iterable[Token]) -> Fragment:
        """Scores a piece of a sentence.

        Parameters
        ----------
        words : str or iterable
            They may start with `BOS` or end with `EOS`.

        Returns
        -------
        Fragment
            Its state holds classes.
        """
        tokens = words_of(words) if isinstance(words, str) else words
        return self.model.fragment(self._class_of(t) if isinstance(t, str) else t for t in tokens)

    def join(self, *fragments: Fragment) -> Fragment:
        """Puts fragments side by side, from their states alone.

        Parameters
        ----------
        *fragments : Fragment
            From this model, in order.

        Returns
        -------
        Fragment
            As if their words had been scored together.
        """
        return self.model.join(*fragments)

    def _class_of(self, word: str) -> str:
        is_listed = word in self._classes and word not in SPECIAL_WORDS
        return self._classes.get(word if is_listed else UNKNOWN_WORD, UNKNOWN_WORD)

    @cached_property
    def _digest(self) -> str:
        return digest_of(self._classes)

    @cached_property
    def _word_map(self) -> WordMap:
        words, classes = Vocabulary.of(self._classes), Vocabulary.of(self._classes.values())
        numbers = [classes.find(self._class_of(word)) for word in words]
        return WordMap(words, classes, np.array(numbers, np.uint32))


def word_map_of(model: MappedModel) -> WordMap:
    return model._word_map


def description_of(model: LanguageModel | MappedModel) -> Any:
    """For `digest_of`. A backend is known only by its class."""
    if isinstance(model, MappedModel):
        return [description_of(model.model), model._digest]
    source = source_of(model)
    if isinstance(source, OwnStore):
        return [source.store.order, source.store.fingerprint]
    return type(getattr(source, "backend", source)).__name__


def check_word_maps(models: Mapping[str, object], is_in_text: Callable[[str], bool]) -> None:
    """Refuses a map of another language or spelling, which would give every word one class."""
    for name, model in models.items():
        if not isinstance(model, MappedModel):
            continue
        if not any(found in model.model for found in model._classes.values()):
            cause = "its model has none of its classes; a line is a word and then its class"
            raise InputError(f"the word map of {name} does not fit: {cause}")
        if not any(is_in_text(word) for word in model._classes if word not in SPECIAL_WORDS):
            raise InputError(f"the word map of {name} shares no word with the target language")


def _read_classes(path: StrPath) -> dict[str, str]:
    classes: dict[str, str] = {}
    with read_lines(path) as lines:
        for fields in filter(None, map(split_words, lines)):
            if len(fields) != 2:
                raise lines.unexpected("a word and its class")
            word, name = fields
            if classes.setdefault(word, name) != name:
                raise lines.error(f"the word {word!r} already has the class {classes[word]!r}")
        if not classes:
            raise lines.error("the file has no words; expected lines of a word and its class")
    return classes
