"""`ls.load`, and converting one model file to another."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace

from lmsearch._util.files import StrPath
from lmsearch.errors import InputError
from lmsearch.lm.files.binary import VERSION, names_binary
from lmsearch.lm.files.model_files import is_mappable, read_model, write_model
from lmsearch.lm.model import LanguageModel, model_of
from lmsearch.lm.ngrams import Floats, Ngrams
from lmsearch.lm.rest import RestKind, lower_rests
from lmsearch.lm.scratch import Scratch
from lmsearch.lm.stores.building import StoreKind, StoreOptions, build_store
from lmsearch.lm.stores.listing import list_ngrams
from lmsearch.lm.stores.table_store import FileStore, TableStore, with_words


def load(
    path: StrPath,
    *,
    rest: RestKind | None = None,
    lower: Sequence[StrPath] = (),
    store: StoreKind | None = None,
    quantize: int | None = None,
    mmap: bool = True,
    verify: bool | None = None,
    memory: int | str | None = None,
    temp_dir: StrPath | None = None,
) -> LanguageModel:
    """Reads a model.

    A binary file is used as it is, unless the options ask for something else.

    Parameters
    ----------
    path : path
        An ARPA file, an `.lms` file or a KenLM binary, plain or compressed.
    rest : {"plain", "lower", "pessimistic", "upper"}, optional
        The kind of rest costs.
    lower : sequence of paths
        A model for each order below this one's. It implies `rest="lower"`.
    store : {"probing", "trie"}, optional
        Probing is faster, and the trie smaller.
    quantize : int, optional
        Round each value to 2 to 16 bits. It implies the trie.
    mmap : bool
        False reads a binary file into private memory.
    verify : bool, optional
        Whether to check a binary file all through. By default it is, unless it is over 8 MiB and
        has not changed since it was written or last checked.
    memory : int or str, optional
        The budget for a store that has to be built, in bytes or as in "300M".
    temp_dir : path, optional
        The folder for temporary files. By default it is the system's.

    Returns
    -------
    LanguageModel
        Threads can share it.
    """
    options = _with_lower(StoreOptions(store, quantize, rest), lower)
    return ModelContent(path, Scratch(memory, temp_dir), mmap=mmap, verify=verify).model(
        options, lower
    )


def load_each(
    path: StrPath, rests: Sequence[RestKind], lower: Sequence[StrPath]
) -> list[LanguageModel]:
    """The model with each kind of rest costs. The file is read once, so it can be a pipe."""
    source = ModelContent(path, Scratch())
    return [source.model(StoreOptions(rest=r), lower if r == "lower" else ()) for r in rests]


def convert(
    path: StrPath,
    output: StrPath,
    options: StoreOptions,
    lower: Sequence[StrPath],
    scratch: Scratch,
) -> None:
    """Loads and saves within `scratch`, and renews a store of an old version if it can."""
    options = _with_lower(options, lower)
    source = ModelContent(path, scratch, verify=True)
    store = source.store_if(options, lower)
    is_old = isinstance(store, TableStore) and store.version < VERSION
    if store is None or (is_old and store.rest != "pessimistic" and names_binary(output)):
        store = build_store(source.ngrams(lower), source.completed(options))
    del source  # The file's cache can then have the n-grams' memory.
    write_model(output, store, scratch)


class ModelContent:
    """What a model's file holds: a store, or else n-grams."""

    def __init__(
        self, path: StrPath, scratch: Scratch, *, mmap: bool = True, verify: bool | None = None
    ) -> None:
        self._scratch = scratch
        self._content = read_model(path, scratch, mmap=mmap, verify=verify)
        self._mapped_path = os.path.realpath(path) if mmap and is_mappable(path) else None

    def model(self, options: StoreOptions, lower: Sequence[StrPath]) -> LanguageModel:
        if held := self.store_if(options, lower):
            return model_of(held, self._mapped_path)
        return model_of(build_store(self.ngrams(lower), self.completed(options)))

    def completed(self, options: StoreOptions) -> StoreOptions:
        held = self._content
        return options if isinstance(held, Ngrams) else options.completed_by(held)

    def store_if(self, options: StoreOptions, lower: Sequence[StrPath]) -> FileStore | None:
        """The file's own store, if that is what is asked for."""
        if isinstance(self._content, Ngrams) or lower:
            return None
        return self._content if self.completed(options) == self.completed(StoreOptions()) else None

    def ngrams(self, lower: Sequence[StrPath] = ()) -> Ngrams:
        held = self._content
        ngrams = held if isinstance(held, Ngrams) else list_ngrams(held, self._scratch)
        return replace(ngrams, lower_rests=list(_lower_rests(ngrams, lower))) if lower else ngrams


def _with_lower(options: StoreOptions, lower: Sequence[StrPath]) -> StoreOptions:
    if lower and options.rest not in (None, "lower"):
        raise InputError(f"lower-order models are of no use to {options.rest} rest costs")
    return replace(options, rest="lower") if lower else options


def _lower_rests(ngrams: Ngrams, paths: Sequence[StrPath]) -> Iterator[Floats]:
    need = f"lower-order rest costs need one model for each order below {ngrams.order}, in order"
    if isinstance(paths, str | os.PathLike) or len(paths) != ngrams.order - 1:
        raise InputError(need)
    for order, path in enumerate(paths, 1):
        source, plain = ModelContent(path, ngrams.scratch), StoreOptions(rest="plain")
        lower = source.store_if(plain, ()) or build_store(source.ngrams(), plain)
        if lower.order != order:
            raise InputError(f"{need}, but {path} has order {lower.order} and not {order}")
        yield lower_rests(ngrams, with_words(lower))
