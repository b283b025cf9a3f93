"""`ls.load`."""

import zlib
from collections.abc import Iterator, Sequence
from typing import get_args

from lmsearch.errors import InputError
from lmsearch.files import StrPath
from lmsearch.lm.arpa import read_arpa
from lmsearch.lm.model import LanguageModel
from lmsearch.lm.ngrams import Floats, Ngrams
from lmsearch.lm.probing import build_probing
from lmsearch.lm.rest import RestKind, lower_rests, values_of


def load(
    path: StrPath, *, rest: RestKind | None = None, lower: Sequence[StrPath] = ()
) -> LanguageModel:
    """Reads an ARPA model, plain or compressed.

    `lower` names one ARPA file for each order below the model's, and implies `rest="lower"`.
    """
    rest = rest or ("lower" if lower else "plain")
    if rest not in get_args(RestKind):
        raise InputError(f"rest must be one of {', '.join(get_args(RestKind))}, not {rest!r}")
    if lower and rest != "lower":
        raise InputError(f"lower-order models are of no use to {rest} rest costs")
    ngrams = read_arpa(path)
    rests = list(_read_lower_rests(ngrams, lower)) if rest == "lower" else []
    values = values_of(ngrams, rests)
    store = build_probing(ngrams, values)
    store.rest = rest
    store.fingerprint = zlib.crc32(ngrams.vocabulary.spellings.data)
    for column in (column for level in values for column in level.columns):
        store.fingerprint = zlib.crc32(column.data, store.fingerprint)
    return LanguageModel(store)


def _read_lower_rests(ngrams: Ngrams, paths: Sequence[StrPath]) -> Iterator[Floats]:
    need = f"lower-order rest costs need one model for each order below {ngrams.order}, in order"
    if isinstance(paths, str) or len(paths) != ngrams.order - 1:
        raise InputError(need)
    for order, path in enumerate(paths, 1):
        lower = read_arpa(path)
        if lower.order != order:
            raise InputError(f"{need}, but {path} has order {lower.order} and not {order}")
        yield lower_rests(ngrams, build_probing(lower, values_of(lower)))
