from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, final

import numpy as np
from numpy.typing import DTypeLike, NDArray
from typing_extensions import Self, disjoint_base

from lmsearch._fast.core import Lines, MappedFile, Marker
from lmsearch.lm.files import kenlm_layout
from lmsearch.lm.files.kenlm_words import KenlmWords
from lmsearch.lm.stores.probing import ProbingTable
from lmsearch.lm.stores.trie import TrieTable
from lmsearch.lm.stores.version_1 import ProbingTableV1, TrieTableV1

SPECIAL_WORDS: tuple[str, str, str]
UNKNOWN: int
SENTENCE_START: int
SENTENCE_END: int
FIRST_PLAIN_WORD: int

@disjoint_base
class Vocabulary:
    spellings: NDArray[np.uint8]
    starts: NDArray[np.uint32]
    slots: NDArray[np.uint32]
    def __new__(
        cls, spellings: NDArray[np.uint8], starts: NDArray[np.uint32], slots: NDArray[np.uint32]
    ) -> Self: ...
    @staticmethod
    def of(spellings: Iterable[str]) -> Vocabulary: ...
    def __iter__(self) -> Iterator[str]: ...
    def __len__(self) -> int: ...
    def __getitem__(self, word: int, /) -> str: ...
    def find(self, spelling: str) -> int | None: ...
    def numbers_in(self, other: Vocabulary) -> NDArray[np.uint32]: ...

MAX_ORDER: int
EXTENDS_LEFT: int
EXTENDS_RIGHT: int

@disjoint_base
class Store:
    order: int
    vocabulary: Vocabulary
    start_score: float
    rest: str
    fingerprint: int
    file: MappedFile | None
    def check_file(self) -> None: ...
    def word_count(self) -> int: ...
    def word_number(self, word: str | bytes) -> int: ...
    def lookup(
        self, length: int, suffixes: NDArray[np.uint32], firsts: NDArray[np.uint32]
    ) -> NDArray[np.void]: ...

class StagedStore(Store): ...

@disjoint_base
class ProbingLookup(Store):
    tables: tuple[ProbingTable, ...]
    def __new__(cls, vocabulary: Vocabulary, tables: Iterable[ProbingTable]) -> Self: ...
    def unpack(
        self, length: int, suffixes: NDArray[np.uint32], firsts: NDArray[np.uint32]
    ) -> int: ...

def bucket_slots(table: ProbingTable) -> int: ...
def safe_reach(table: ProbingTable, suffix_count: int, word_count: int) -> int: ...
def insert_ngrams(
    source: ProbingTable,
    suffix_count: int,
    word_count: int,
    suffixes: NDArray[np.uint32],
    firsts: NDArray[np.uint32],
    extends: NDArray[np.uint8],
    columns: Sequence[NDArray[np.float32]],
) -> tuple[NDArray[np.uint32], int] | None: ...

MOST_PARTS: int
MOST_LOW_KEY_BITS: int

@disjoint_base
class TrieLookup(StagedStore):
    tables: tuple[TrieTable, ...]
    def __new__(cls, vocabulary: Vocabulary, tables: Iterable[TrieTable]) -> Self: ...
    def unpack(
        self, length: int, suffixes: NDArray[np.uint32], ranks: NDArray[np.uint32]
    ) -> None: ...

_Zeros = Callable[[int, DTypeLike], NDArray[Any]]
_Codes = Sequence[NDArray[np.uint32]]

@disjoint_base
class LevelPacker:
    def __new__(cls, table: TrieTable, suffix_count: int, zeros: _Zeros) -> Self: ...
    def count(self, suffixes: NDArray[np.uint32], ranks: NDArray[np.uint32]) -> None: ...
    def start_groups(self) -> tuple[NDArray[np.uint32], NDArray[np.uint8]]: ...
    def write(
        self, suffixes: NDArray[np.uint32], ranks: NDArray[np.uint32], codes: _Codes
    ) -> NDArray[np.uint32]: ...
    def write_unigrams(self, words: NDArray[np.uint32], codes: _Codes) -> None: ...

@disjoint_base
class ProbingLookupV1(Store):
    tables: tuple[ProbingTableV1, ...]
    def __new__(cls, vocabulary: Vocabulary, tables: Iterable[ProbingTableV1]) -> Self: ...

def key_multiplier(key_bits: int) -> int: ...

@disjoint_base
class TrieLookupV1(StagedStore):
    tables: tuple[TrieTableV1, ...]
    def __new__(cls, vocabulary: Vocabulary, tables: Iterable[TrieTableV1]) -> Self: ...
    def unpack(self, length: int) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]: ...

@disjoint_base
class BackendStore(Store):
    def __new__(cls, source: object, order: int, vocabulary: Vocabulary | None) -> Self: ...

@disjoint_base
class GramCache:
    queries: int

@final
class FragmentScorer(GramCache):
    def __new__(cls, store: Store, expected: int, minimize: bool = True) -> Self: ...

_Tokens = tuple[str | Marker, ...]
_State = tuple[_Tokens, _Tokens, bool, bool]

def score_tokens(store: Store, tokens: _Tokens) -> tuple[float, _State]: ...
def join_states(store: Store, states: Iterable[_State]) -> tuple[float, _State]: ...

@final
class StreamScorer: ...

@final
class SentenceScorer:
    def __new__(cls, store: Store, bos: bool, eos: bool) -> Self: ...
    def score(self, sentence: str) -> float: ...
    def totals(self, sentences: tuple[str, ...]) -> NDArray[np.void]: ...

def encode_sentences(store: Store, sentences: Iterable[str]) -> NDArray[np.uint32]: ...
def score_ids(store: Store, ids: NDArray[np.uint32]) -> NDArray[np.float32]: ...
def score_next(
    store: Store, context: tuple[int, ...], word: int
) -> tuple[float, int, tuple[float, ...], tuple[int, ...]]: ...
def score_all_next(store: Store, context: tuple[int, ...]) -> NDArray[np.float64]: ...

@final
class NgramBuilder:
    def __new__(cls, order: int, zeros: _Zeros) -> Self: ...
    def finish(self) -> list[list[NDArray[Any]]]: ...

def mark_extended(
    flags: NDArray[np.uint8],
    suffixes: NDArray[np.uint32],
    prefixes: NDArray[np.uint32],
    longer_flags: NDArray[np.uint8],
) -> None: ...

LOG_ZERO: float

@final
class EntryBlock: ...

@final
class EntryReader:
    def __new__(cls, lines: Lines, order: int, zeros: _Zeros) -> Self: ...
    def blocks(self, length: int, expected: int) -> Iterator[EntryBlock]: ...
    def link(self, block: EntryBlock) -> EntryBlock: ...
    def store(self, block: EntryBlock) -> int: ...
    def store_unlinked(self, block: EntryBlock) -> None: ...
    def repairs(self) -> list[tuple[str, int, int]]: ...
    def unlisted_special_words(self) -> list[int]: ...
    def set_special_word(self, word: int, prob: float) -> None: ...
    def finish(self) -> tuple[Vocabulary, list[list[NDArray[Any]]]]: ...

def format_entries(
    vocabulary: Vocabulary,
    words: NDArray[np.uint32],
    probs: NDArray[np.float32],
    backoffs: NDArray[np.float32] | None,
) -> NDArray[np.uint8]: ...

@final
class BatchMatcher: ...

@disjoint_base
class IdScorer: ...

@final
class ByteLines(Lines): ...

@disjoint_base
class KenlmLookup(StagedStore):
    their_numbers: NDArray[np.uint32]
    tables: tuple[kenlm_layout.HashTable | kenlm_layout.TrieTable, ...]
    def __new__(cls, words: KenlmWords, tables: Iterable[object]) -> Self: ...

@disjoint_base
class KenlmProbingLookup(KenlmLookup):
    def check(self, length: int) -> int: ...

@disjoint_base
class KenlmTrieLookup(KenlmLookup):
    def check(self, length: int) -> int: ...
    def unpack(
        self, length: int, suffixes: NDArray[np.uint32], firsts: NDArray[np.uint32]
    ) -> None: ...

def kenlm_hashes(vocabulary: Vocabulary) -> NDArray[np.uint64]: ...
def vocabulary_within(
    data: NDArray[np.uint8], starts: NDArray[np.uint32], ends: NDArray[np.uint32]
) -> Vocabulary: ...
