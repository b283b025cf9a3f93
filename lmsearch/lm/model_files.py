"""Tells model files apart by their content, and writes either kind."""

import os
import warnings
from itertools import chain

import numpy as np

from lmsearch._fast.core import Lines
from lmsearch._fast.lm import Store
from lmsearch._util.files import StrPath, name_of, read_chunks, write_atomically
from lmsearch.errors import DataWarning, FormatError
from lmsearch.lm.arpa import read_arpa
from lmsearch.lm.arpa_writer import sections_of, write_arpa
from lmsearch.lm.binary import MAGIC, map_file, names_binary, read_binary, write_binary
from lmsearch.lm.ngrams import Ngrams
from lmsearch.lm.stores import list_ngrams
from lmsearch.lm.table_store import TableStore

SNIFFED_BYTES = 256
FOREIGN = {
    b"mmap lm http://kheafield.com/code": "this is a KenLM binary; load the ARPA file that it was "
    "made from, or use ls.LanguageModel(lmsearch.backends.KenLM(path))",
    b"blmt": "this is IRSTLM's binary format; convert it with `compile-lm --text`",
}


def read_model(
    path: StrPath, *, mmap: bool = True, verify: bool | None = None
) -> TableStore | Ngrams:
    """The store in an `.lms` file, or the n-grams in an ARPA file."""
    name = name_of(path)
    with read_chunks(path) as chunks:
        head = next(chunks, b"")
        if not head.startswith(MAGIC[:1]):  # No UTF-8 text starts with this byte.
            _refuse_foreign(name, head)
            return read_arpa(Lines(chain([head], chunks), name))
        if not MAGIC.startswith(head[:4]):
            raise _not_a_model(name)
        if not is_mappable(path):
            data = np.frombuffer(b"".join([head, *chunks]), np.uint8)
        else:
            data = map_file(path) if mmap else np.fromfile(path, np.uint8)
    return read_binary(data, name, verify)


def is_mappable(path: StrPath) -> bool:
    """Whether this is an `.lms` file on disk, and not compressed."""
    if path == "-" or not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return file.read(1) == MAGIC[:1]


def write_model(path: StrPath, store: Store) -> None:
    with write_atomically(path) as stream:
        if names_binary(path):
            write_binary(stream, store)
        else:
            write_arpa(stream, store.vocabulary, sections_of(list_ngrams(store)))
    if store.rest == "lower" and not names_binary(path):
        message = f"{path}: ARPA has no place for lower-order rest costs; an .lms file keeps them"
        warnings.warn(message, DataWarning, stacklevel=3)


def _refuse_foreign(name: str, head: bytes) -> None:
    if not head:
        raise FormatError(name, None, "the file is empty")
    for start, cause in FOREIGN.items():
        if head.startswith(start):
            raise FormatError(name, None, cause)
    if b"\0" in head[:SNIFFED_BYTES]:
        raise _not_a_model(name)


def _not_a_model(name: str) -> FormatError:
    return FormatError(name, 1, "not UTF-8 text: neither an ARPA file nor an .lms model")
