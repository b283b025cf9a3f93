"""A language model, changed to score as the toolkit that a configuration names would."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from lmsearch.lm.files.arpa import UNLISTED_PROB
from lmsearch.lm.loading import load
from lmsearch.lm.mapped import MappedModel
from lmsearch.lm.model import LanguageModel, model_of, store_of
from lmsearch.lm.neural.source import UNKNOWN_WORD
from lmsearch.lm.ngrams import Level, Ngrams
from lmsearch.lm.stores.building import StoreOptions, build_store
from lmsearch.lm.stores.listing import list_ngrams
from lmsearch.search.scoring.models import Model


@dataclass(frozen=True)
class ModelFile:
    path: Path
    order: int | None = None  # If its toolkit would use no longer n-grams.
    floor: float | None = None  # What its toolkit gives an unknown word, if `<unk>` is unlisted.
    classes: Path | None = None

    def load(self) -> Model:
        lm = load(self.path)
        if self.order and self.order < lm.order:
            lm = _model(_shortened(list_ngrams(store_of(lm)), self.order))
        if self.floor and lm.score(UNKNOWN_WORD, bos=False, eos=False) <= UNLISTED_PROB:
            lm = _model(_with_floor(list_ngrams(store_of(lm)), self.floor))
        return MappedModel(lm, self.classes) if self.classes else lm


def _model(ngrams: Ngrams) -> LanguageModel:
    return model_of(build_store(Ngrams(ngrams.vocabulary, ngrams.levels), StoreOptions()))


def _shortened(ngrams: Ngrams, order: int) -> Ngrams:
    *lower, top = ngrams.levels[:order]
    return replace(ngrams, levels=[*lower, replace(top, backoff=np.zeros_like(top.backoff))])


def _with_floor(ngrams: Ngrams, floor: float) -> Ngrams:
    """Lists `<unk>` after each context that has a backoff, so that none is added to its score."""
    unknown, below = ngrams.vocabulary.find(UNKNOWN_WORD), ngrams.levels[:-1]
    wanted = [level.backoff != 0 for level in below]
    for length in reversed(range(1, len(below))):
        wanted[length - 1][below[length].suffix[wanted[length]]] = True
    levels = ngrams.levels[:1]
    levels[0].prob[unknown] = floor
    places = np.array([unknown])  # By context, where it is with `<unk>` after it.
    for contexts, is_wanted, level in zip(below, wanted, ngrams.levels[1:], strict=True):
        prefix = np.flatnonzero(is_wanted)
        first, suffix = contexts.first[prefix], places[contexts.suffix[prefix]]
        added = first, suffix, prefix, np.full(len(prefix), floor), np.zeros(len(prefix))
        columns = zip(vars(level).values(), added, strict=True)
        levels.append(Level(*(np.append(old, np.asarray(new, old.dtype)) for old, new in columns)))
        places = len(level) + np.cumsum(is_wanted) - 1
    return replace(ngrams, levels=levels)
