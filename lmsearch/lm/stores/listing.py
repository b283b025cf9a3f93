"""From a store back to its n-grams."""

from copy import deepcopy

import numpy as np

from lmsearch._fast.lm import Store
from lmsearch.errors import InputError
from lmsearch.lm.ngrams import ABSENT, Floats, Indices, Level, Ngrams
from lmsearch.lm.scratch import Scratch
from lmsearch.lm.stores.table_store import FileStore, file_store


def list_ngrams(store: Store, scratch: Scratch | None = None) -> Ngrams:
    listed = file_store(store)
    listed.check_listable()
    store.check_file()
    if store.rest == "pessimistic":
        raise InputError(
            "this model cannot be listed: pessimistic rest costs have folded its backoffs into "
            "its probabilities; start from the ARPA file that it was made from"
        )
    vocabulary = deepcopy(store.vocabulary)  # It outlasts the checks of a mapped file.
    lister = _Lister(listed, scratch or Scratch())
    try:
        levels = [lister.level(length) for length in range(1, store.order + 1)]
    except IndexError:
        raise _damaged() from None
    rests = lister.rests if store.rest == "lower" else None
    return Ngrams(vocabulary, levels, rests, lister.scratch)


class _Lister:
    """Asked for each level in turn."""

    def __init__(self, store: FileStore, scratch: Scratch) -> None:
        self.store, self.scratch = store, scratch
        self.rests: list[Floats] = []
        self._positions = np.zeros(1, np.uint32)  # In the last level, by handle.
        self._prefixes = self._positions  # The handles of its n-grams' prefixes, by position.

    def level(self, length: int) -> Level:
        store, scratch = self.store, self.scratch
        if length == 1:
            firsts = np.arange(len(store.vocabulary), dtype=np.uint32)
            suffixes = np.zeros_like(firsts)
        else:
            suffixes, firsts = store.list_level(length, scratch)
        level = Level.blank(len(firsts), scratch)
        handles, prefixes = (scratch.zeros(len(level), np.uint32) for _ in range(2))
        if has_rests := store.rest == "lower" and length < store.order:
            self.rests.append(scratch.zeros(len(level), np.float32))
        for part in scratch.slices(len(level)):
            level.first[part], level.suffix[part] = firsts[part], self._positions[suffixes[part]]
            if length > 1:
                middles = self._prefixes[level.suffix[part]]
                prefixes[part] = store.lookup(length - 1, middles, firsts[part])["handle"]
            level.prefix[part] = self._positions[prefixes[part]]
            entries = store.lookup(length, suffixes[part], firsts[part])
            if not all(np.isfinite(entries[name]).all() for name in ("prob", "backoff", "rest")):
                raise InputError("this model is damaged: some of its values are not numbers")
            handles[part] = entries["handle"]
            level.prob[part], level.backoff[part] = entries["prob"], entries["backoff"]
            if has_rests:
                self.rests[-1][part] = entries["rest"]
        self._positions, self._prefixes = self._positions_of(handles), prefixes
        scratch.rest()
        return level

    def _positions_of(self, handles: Indices) -> Indices:
        last = int(handles.max(initial=0))
        if last == ABSENT:
            raise _damaged()
        positions = self.scratch.zeros(last + 1, np.uint32)
        for part in self.scratch.slices(len(handles)):
            positions[handles[part]] = np.arange(part.start, part.stop)
        return positions


def _damaged() -> InputError:
    return InputError("this model is damaged: it cannot find its own n-grams")
