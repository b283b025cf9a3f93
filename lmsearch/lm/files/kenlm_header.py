"""The header of a KenLM binary, and a cursor over the arrays that follow it."""

import math
import re
import struct
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from lmsearch._fast.lm import MAX_ORDER
from lmsearch.lm.ngrams import ABSENT

MAGIC = b"mmap lm http://kheafield.com/code"
VERSION = 5
FIRST_LINE = (MAGIC + b" format version %d\n" % VERSION).ljust(56, b"\0")
# Known numbers, by which a reader tells how the writer's machine stores them.
TEST_FORMAT, TEST_VALUES = "fffIIIQ", (0, 1, -0.5, 1, 0xFFFFFFFF, 0, 1)
# The order, rows for each n-gram in a hash table, the kind, whether it has words, and its version.
PARAMETERS = struct.Struct("<B3xfI?3xI")
ALIGNMENT = 8
MOST_WORDS = 1 << 30
REBUILD = "build it again from its ARPA file"


class Refusal(Exception):
    """Why a file cannot be read. Any `ValueError` in reading one means that it is damaged."""


class Kind(IntEnum):
    PROBING, REST_PROBING, TRIE, QUANTIZED_TRIE, COMPRESSED_TRIE, SMALLEST_TRIE = range(6)


@dataclass(frozen=True)
class Header:
    kind: Kind
    counts: list[int]
    multiplier: float
    has_words: bool


class Cursor:
    """Hands out the consecutive parts of a file, as views."""

    def __init__(self, data: NDArray[np.uint8]) -> None:
        self.data = data
        self.position = 0

    def take(self, dtype: DTypeLike, *shape: int) -> NDArray[Any]:
        end = self.position + np.dtype(dtype).itemsize * math.prod(shape)
        if end > len(self.data):
            sizes = f"it has {len(self.data):,} bytes, and needs at least {end:,}"
            raise Refusal(f"this KenLM binary is cut short: {sizes}")
        part, self.position = self.data[self.position : end], end
        return part.view(dtype).reshape(shape)

    def take_bytes(self, count: int) -> bytes:
        return self.take(np.uint8, count).tobytes()

    def take_rest(self) -> NDArray[np.uint8]:
        return self.take(np.uint8, len(self.data) - self.position)

    def align(self) -> int:
        """Returns how many bytes that skipped."""
        return len(self.take(np.uint8, -self.position % ALIGNMENT))


def read_header(cursor: Cursor) -> Header:
    _check_origin(cursor)
    order, multiplier, number, has_words, version = PARAMETERS.unpack(
        cursor.take_bytes(PARAMETERS.size)
    )
    if number > max(Kind):
        raise Refusal(f"this KenLM binary has a store of an unknown kind, number {number}")
    check_version("store", version, int(number >= Kind.TRIE))
    if order > MAX_ORDER:
        raise Refusal(f"this KenLM binary has order {order}, above the limit of {MAX_ORDER}")
    counts = cursor.take(np.uint64, order).tolist()
    cursor.align()
    if order < 2 or not counts[0]:
        raise ValueError("its header lists no words, or no bigrams")
    if counts[0] > MOST_WORDS or max(counts) >= ABSENT:
        raise Refusal("this KenLM binary is damaged, or has more n-grams than a store can hold")
    return Header(Kind(number), counts, multiplier, has_words)


def check_version(part: str, found: int, known: int) -> None:
    if found != known:
        versions = f"version {found}, and only version {known} can be read"
        raise Refusal(f"this KenLM binary's {part} has {versions}; {REBUILD}")


def _check_origin(cursor: Cursor) -> None:
    start = cursor.data[: len(FIRST_LINE)].tobytes()
    if start.startswith(MAGIC + b" incomplete"):
        raise Refusal(f"this KenLM binary is unfinished: build_binary stopped early; {REBUILD}")
    if version := re.search(rb"format version (\d+)\n", start):
        check_version("format", int(version[1]), VERSION)
    line = cursor.take_bytes(len(FIRST_LINE))
    tests = cursor.take_bytes(struct.calcsize("<" + TEST_FORMAT))
    if tests == struct.pack(">" + TEST_FORMAT, *TEST_VALUES):
        raise Refusal(f"this KenLM binary has the other byte order, big-endian; {REBUILD}")
    if line != FIRST_LINE or tests != struct.pack("<" + TEST_FORMAT, *TEST_VALUES):
        raise ValueError("its header is corrupt, or is that of an old 32-bit build")
