"""`ls.load`."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import cast

from lmsearch._util.files import StrPath
from lmsearch.errors import InputError
from lmsearch.lm.listing import list_ngrams
from lmsearch.lm.model import LanguageModel, model_of, store_of
from lmsearch.lm.model_files import is_mappable, read_model
from lmsearch.lm.ngrams import Floats, Ngrams
from lmsearch.lm.rest import RestKind, lower_rests
from lmsearch.lm.scratch import Scratch
from lmsearch.lm.stores import StoreKind, StoreOptions, build_store


def load(
    path: StrPath,
    *,
    rest: RestKind | None = None,
    lower: Sequence[StrPath] = (),
    store: StoreKind | None = None,
    quantize: int | None = None,
    mmap: bool = True,
    verify: bool | None = None,
) -> LanguageModel:
    """Reads an ARPA file, an `.lms` file or a KenLM binary, plain or compressed.

    `lower` names one model for each order below this one's, and implies `rest="lower"`.
    `quantize` is the bits for each value, and implies `store="trie"`. A binary file is used as it
    is, unless these options ask for something else. It is mapped, or with `mmap=False` read into
    private memory, and it is checked all through if it is small or `verify` is true.
    """
    options = StoreOptions(store, quantize, rest or ("lower" if lower else None))
    if lower and options.rest != "lower":
        raise InputError(f"lower-order models are of no use to {rest} rest costs")
    source = read_model(path, Scratch(), mmap=mmap, verify=verify)
    if not isinstance(source, Ngrams):
        held = StoreOptions(source.kind, None, cast(RestKind, source.rest))
        options = StoreOptions(
            store or ("trie" if quantize else held.store), quantize, options.rest or held.rest
        )
        if options == held and not lower:
            return model_of(source, os.path.realpath(path) if mmap and is_mappable(path) else None)
        source = list_ngrams(source)
    if lower:
        source = replace(source, lower_rests=list(_read_lower_rests(source, lower)))
    return model_of(build_store(source, options))


def _read_lower_rests(ngrams: Ngrams, paths: Sequence[StrPath]) -> Iterator[Floats]:
    need = f"lower-order rest costs need one model for each order below {ngrams.order}, in order"
    if isinstance(paths, str | os.PathLike) or len(paths) != ngrams.order - 1:
        raise InputError(need)
    for order, path in enumerate(paths, 1):
        lower = load(path, rest="plain")
        if lower.order != order:
            raise InputError(f"{need}, but {path} has order {lower.order} and not {order}")
        yield lower_rests(ngrams, store_of(lower))
