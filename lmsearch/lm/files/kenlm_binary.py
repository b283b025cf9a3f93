"""Stores over KenLM's binary files, which are used as they lie."""

import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from lmsearch._fast.lm import (
    FIRST_PLAIN_WORD,
    UNKNOWN,
    KenlmLookup,
    KenlmProbingLookup,
    KenlmTrieLookup,
)
from lmsearch.errors import FormatError, InputError
from lmsearch.lm.files.kenlm_header import Cursor, Header, Kind, Refusal, read_header
from lmsearch.lm.files.kenlm_layout import read_probing, read_trie
from lmsearch.lm.files.kenlm_words import read_words
from lmsearch.lm.ngrams import Indices
from lmsearch.lm.scratch import Scratch
from lmsearch.lm.stores.mapping import Bytes
from lmsearch.lm.stores.table_store import NO_WORDS, FileStore

SAMPLED_BYTES = 1 << 16  # Of each table, for the fingerprint: reading them all would take long.


class KenlmStore(KenlmLookup, FileStore):
    data: Bytes  # The whole file.
    name: str

    def __init__(self, words: Any, tables: Sequence[Any]) -> None:
        """The compiled class has taken the arguments by now."""


class KenlmProbingStore(KenlmProbingLookup, KenlmStore):
    kind = "probing"

    def check_listable(self) -> None:
        raise InputError(
            f"{self.name} is a KenLM probing file, which holds only hashes of its n-grams, so it "
            "cannot be converted, merged or pruned; start from its ARPA file, or from a trie"
        )


class KenlmTrieStore(KenlmTrieLookup, KenlmStore):
    kind = "trie"

    def check_listable(self) -> None:
        if self.vocabulary is None:
            raise InputError(f"{self.name}: {NO_WORDS}")

    def list_level(self, length: int, scratch: Scratch) -> tuple[Indices, Indices]:
        suffixes, firsts = (scratch.zeros(self.tables[length - 1].count, np.uint32) for _ in "sf")
        try:
            self.unpack(length, suffixes, firsts)
        except ValueError as error:
            raise _damaged(self.name, error) from None
        ours = np.zeros(self.tables[0].count, np.uint32)
        ours[self.their_numbers] = np.arange(len(self.their_numbers))
        ours[UNKNOWN] = UNKNOWN
        lacks_marker = UNKNOWN in self.their_numbers[1:FIRST_PLAIN_WORD]
        for words in (suffixes, firsts) if length == 2 else (firsts,):
            for part in scratch.slices(len(words)):
                words[part] = ours[words[part]]
                if lacks_marker and UNKNOWN in words[part]:
                    cause = "<unk> stands in for a missing <s> or </s> within its n-grams"
                    raise InputError(f"{self.name} cannot be listed: {cause}")
        return suffixes, firsts


def read_kenlm(data: Bytes, name: str, verify: bool) -> KenlmStore:
    """A store whose tables are views of `data`."""
    try:
        store = _assemble(data, verify)
    except Refusal as refusal:
        raise FormatError(name, None, str(refusal)) from None
    except ValueError as error:
        raise _damaged(name, error) from None
    store.data, store.name = data, name
    return store


def _assemble(data: Bytes, verify: bool) -> KenlmStore:
    cursor = Cursor(data)
    header = read_header(cursor)
    is_trie = header.kind >= Kind.TRIE
    hashes, tables = read_trie(cursor, header) if is_trie else read_probing(cursor, header)
    words = read_words(hashes, cursor.take_rest(), header.has_words)
    store = KenlmTrieStore(words, tables) if is_trie else KenlmProbingStore(words, tables)
    if verify:
        _verify(store, header)
    store.rest = "lower" if header.kind == Kind.REST_PROBING else "plain"
    for sample in (data, *(table.rows.reshape(-1).view(np.uint8) for table in tables)):
        store.fingerprint = zlib.crc32(sample[:SAMPLED_BYTES].data, store.fingerprint)
    return store


def _verify(store: KenlmProbingStore | KenlmTrieStore, header: Header) -> None:
    """The file has no checksum, but most damage breaks its structure."""
    for length, count in enumerate(header.counts, 1):
        if store.check(length) < count:
            raise ValueError(f"some {length}-grams are missing")


def _damaged(name: str, error: ValueError) -> FormatError:
    return FormatError(name, None, f"this KenLM binary is damaged: {error}")
