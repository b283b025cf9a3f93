"""What a pickle holds of a model: the path of a mapped file, or else the file's bytes."""

from collections.abc import Callable
from typing import Any

import numpy as np

from lmsearch._fast.lm import Store
from lmsearch.errors import InputError
from lmsearch.lm.files.binary import pieces_of
from lmsearch.lm.files.kenlm_binary import KenlmStore
from lmsearch.lm.files.model_files import store_in
from lmsearch.lm.stores.mapping import Image, map_file

Recipe = tuple[Callable[..., Store], tuple[Any, ...]]


def recipe_for(store: Store, mapped_path: str | None) -> Recipe:
    if mapped_path is None:
        pieces = [store.data.data] if isinstance(store, KenlmStore) else pieces_of(store)
        return from_bytes, (b"".join(pieces),)
    return from_path, (mapped_path, store.fingerprint)


def from_bytes(data: bytes) -> Store:
    return store_in(Image(np.frombuffer(data, np.uint8)), "a pickled model", None)


def from_path(path: str, fingerprint: int) -> Store:
    store = store_in(map_file(path), path, None)
    if store.fingerprint != fingerprint:
        raise InputError(f"{path} is no longer the model that was pickled")
    return store
