"""An index in one file that is mapped: a list of its arrays, and then the arrays."""

import json
import struct
import zlib
from collections.abc import Iterator
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from lmsearch._fast.core import MappedFile
from lmsearch._fast.lm import Vocabulary
from lmsearch._util.checks import one_of
from lmsearch._util.files import StrPath, write_atomically
from lmsearch.errors import FormatError
from lmsearch.lm.files.binary import ALIGNMENT, DTYPES, VOCABULARY_FIELDS
from lmsearch.lm.stores.mapping import map_file
from lmsearch.training.index import Index, Lexicon, Side
from lmsearch.training.treebank import Treebank

Part = TypeVar("Part", Side, Lexicon, Treebank)

MAGIC = b"\x89LMI\r\n\x1a\n"
PREAMBLE = struct.Struct("<8sII")  # The magic, the list's size, and the CRC-32 of all that follows.


def save_index(index: Index, path: StrPath) -> None:
    parts = [*index.source, *index.target, *index.lexicon, index.suffixes, *(index.treebank or ())]
    arrays = [array for part in parts for array in _arrays_in(part)]
    header = json.dumps([(array.dtype.name, array.size) for array in arrays]).encode()
    header += b" " * (-(PREAMBLE.size + len(header)) % ALIGNMENT)
    pieces: list[bytes | memoryview] = [header]
    for array in arrays:
        pieces += [array.view(np.uint8).data, bytes(-array.nbytes % ALIGNMENT)]
    checksum = 0
    for piece in pieces:
        checksum = zlib.crc32(piece, checksum)
    with write_atomically(path) as stream:
        stream.writelines([PREAMBLE.pack(MAGIC, len(header), checksum), *pieces])


def map_index(path: StrPath) -> tuple[Index, MappedFile | None]:
    """The checksum is always tested, since extraction trusts every position in the arrays."""
    try:
        image = map_file(path)
        data = image.data.data
        magic, size, checksum = PREAMBLE.unpack_from(data)
        if magic != MAGIC or zlib.crc32(data[PREAMBLE.size :]) != checksum:
            raise ValueError("its checksum is wrong")
        arrays = _listed_arrays(data[PREAMBLE.size :], size)
        parts = _take(Side, arrays), _take(Side, arrays), _take(Lexicon, arrays)
        suffixes, *rest = arrays
        return Index(*parts, _take(Treebank, iter(rest)) if rest else None, suffixes), image.file
    except (ValueError, TypeError, StopIteration, struct.error) as error:
        raise FormatError(path, None, f"the index is damaged or cut short: {error}") from None


def _arrays_in(part: Any) -> list[NDArray[Any]]:
    is_vocabulary = isinstance(part, Vocabulary)
    return [getattr(part, name) for name in VOCABULARY_FIELDS] if is_vocabulary else [part]


def _listed_arrays(data: memoryview, header_size: int) -> Iterator[NDArray[Any]]:
    offset = header_size
    for dtype, size in json.loads(bytes(data[:header_size])):
        one_of(DTYPES, dtype, "an array's type")
        array = np.frombuffer(data, dtype, size, offset)
        offset += array.nbytes + -array.nbytes % ALIGNMENT
        yield array


def _take(kind: type[Part], arrays: Iterator[NDArray[Any]]) -> Part:
    fields: list[Any] = [
        Vocabulary(*[next(arrays) for _ in VOCABULARY_FIELDS])
        if name == "vocabulary"
        else next(arrays)
        for name in kind.__annotations__
    ]
    return kind(*fields)
