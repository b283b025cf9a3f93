"""Tells model files apart by their content, and writes the kinds that we can."""

import os
import re
import warnings
from itertools import chain

import numpy as np

from lmsearch._fast.core import Lines
from lmsearch._fast.lm import ByteLines, Store
from lmsearch._util.checks import stacklevel_of_caller
from lmsearch._util.files import StrPath, name_of, read_chunks, write_atomically
from lmsearch.errors import DataWarning, FormatError, InputError
from lmsearch.lm.files.arpa import read_arpa
from lmsearch.lm.files.arpa_writer import sections_of, write_arpa
from lmsearch.lm.files.binary import MAGIC, names_binary, read_binary, write_binary
from lmsearch.lm.files.kenlm_binary import KenlmStore, read_kenlm
from lmsearch.lm.ngrams import Ngrams
from lmsearch.lm.scratch import Scratch
from lmsearch.lm.stores.building import StoreOptions, build_store
from lmsearch.lm.stores.listing import list_ngrams
from lmsearch.lm.stores.mapping import Image, map_file, note_written, read_file
from lmsearch.lm.stores.table_store import FileStore, file_store

SNIFFED_BYTES = 256
KENLM_START = b"mmap lm"
BINARY_STARTS = (MAGIC[:1], KENLM_START)  # No UTF-8 text starts with the first.
IRSTLM_START = b"blmt"


def read_model(
    path: StrPath,
    scratch: Scratch,
    *,
    mmap: bool = True,
    verify: bool | None = None,
    any_encoding: bool = False,
) -> FileStore | Ngrams:
    """The store in an `.lms` file or a KenLM binary, or the n-grams in an ARPA file."""
    name = name_of(path)
    with read_chunks(path) as chunks:
        head = next(chunks, b"")
        if not head.startswith(BINARY_STARTS):
            _refuse_foreign(name, head)
            lines = (ByteLines if any_encoding else Lines)(chain([head], chunks), name)
            return read_arpa(lines, scratch)
        if not (MAGIC.startswith(head[:4]) or head.startswith(KENLM_START)):
            raise _not_a_model(name)
        if not is_mappable(path):
            image = Image(np.frombuffer(b"".join([head, *chunks]), np.uint8))
        else:
            image = map_file(path) if mmap else read_file(path)
    return store_in(image, name, verify)


def store_in(image: Image, name: str, verify: bool | None) -> FileStore:
    is_kenlm = image.data[: len(KENLM_START)].tobytes() == KENLM_START
    with image.verifying(verify) as is_due:
        store = (read_kenlm if is_kenlm else read_binary)(image.data, name, is_due)
    store.file = image.file
    return store


def is_mappable(path: StrPath) -> bool:
    """Whether this is a binary model on disk, and not compressed."""
    if path == "-" or not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return file.read(SNIFFED_BYTES).startswith(BINARY_STARTS)


def check_output_name(path: StrPath) -> None:
    """Whoever chooses one of KenLM's usual names expects a binary, and would get ARPA text."""
    if found := re.search(r"(\.(bin|binary|klm))(\.(gz|bz2|xz|zst))?$", os.fspath(path), re.I):
        raise InputError(
            f"{os.fspath(path)}: a {found[1]} file is taken for a KenLM binary, which lmsearch "
            "reads but does not write; name it *.lms for a binary model, or *.arpa for text that "
            "KenLM's build_binary takes"
        )


def write_model(path: StrPath, store: Store, scratch: Scratch | None = None) -> None:
    check_output_name(path)
    if isinstance(store, KenlmStore) or not names_binary(path):
        options = StoreOptions().completed_by(file_store(store))
        write_ngrams(path, list_ngrams(store, scratch), options)
        return
    with write_atomically(path) as stream:
        write_binary(stream, store)
    note_written(path)


def write_ngrams(path: StrPath, ngrams: Ngrams, options: StoreOptions) -> None:
    """The options matter only to a binary file."""
    with write_atomically(path) as stream:
        if names_binary(path):
            write_binary(stream, build_store(ngrams, options))
        else:
            write_arpa(stream, ngrams.vocabulary, sections_of(ngrams))
    if names_binary(path):
        note_written(path)
    elif ngrams.lower_rests is not None:
        message = f"{path}: ARPA has no place for lower-order rest costs; an .lms file keeps them"
        warnings.warn(message, DataWarning, stacklevel=stacklevel_of_caller())


def _refuse_foreign(name: str, head: bytes) -> None:
    if not head:
        raise FormatError(name, None, "the file is empty")
    if head.startswith(IRSTLM_START):
        cause = "this is IRSTLM's binary format; convert it with `compile-lm --text`"
        raise FormatError(name, None, cause)
    if b"\0" in head[:SNIFFED_BYTES].partition(b"\\data\\")[0]:  # After that, it is in a word.
        raise _not_a_model(name)


def _not_a_model(name: str) -> FormatError:
    cause = "not UTF-8 text: neither an ARPA file, an .lms model nor a KenLM binary"
    return FormatError(name, 1, cause)
