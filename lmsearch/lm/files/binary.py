"""The `.lms` file: a store's arrays as they lie in memory, after a header that describes them."""

import dataclasses
import json
import math
import os
import re
import struct
import zlib
from collections.abc import Iterable, Iterator
from typing import Any, BinaryIO, cast, get_args

import numpy as np
from numpy.typing import NDArray

from lmsearch._fast.lm import Store, Vocabulary
from lmsearch._util.checks import finite, one_of
from lmsearch._util.files import StrPath
from lmsearch.errors import FormatError
from lmsearch.lm.rest import RestKind
from lmsearch.lm.stores.building import STORES
from lmsearch.lm.stores.mapping import Bytes
from lmsearch.lm.stores.table_store import TableStore, file_store
from lmsearch.lm.stores.version_1 import ProbingStoreV1, TrieStoreV1

MAGIC = b"\x89LMS\r\n\x1a\n"  # As in PNG, a transfer in text mode spoils it.
VERSION = 2
STORE_CLASSES: dict[tuple[int, str], type[TableStore]] = {
    (store.version, store.kind): store for store in (*STORES.values(), ProbingStoreV1, TrieStoreV1)
}
PREAMBLE = struct.Struct("<8sIII")  # The magic, the version, and the header's size and CRC-32.
ALIGNMENT = 64
HUGE_PAGE = 2 << 20
DTYPES = ("uint8", "uint32", "float32")
VOCABULARY_FIELDS = ("spellings", "starts", "slots")


def names_binary(path: StrPath) -> bool:
    return re.search(r"\.lms(\.(gz|bz2|xz|zst))?$", os.fspath(path), re.IGNORECASE) is not None


def write_binary(stream: BinaryIO, store: Store) -> None:
    """Whole, aligned blocks let Linux cache the file in huge pages, which queries gain from."""
    block = bytearray()
    for piece in pieces_of(store):
        while len(piece):
            room = HUGE_PAGE - len(block)
            block += piece[:room]
            piece = piece[room:]
            if len(block) == HUGE_PAGE:
                stream.write(block)
                block.clear()
    stream.write(block)


def pieces_of(store: Store) -> Iterator[bytes | memoryview]:
    """The file's bytes, with no array copied."""
    body: list[bytes | memoryview] = []

    def place(array: NDArray[Any]) -> dict[str, Any]:
        offset = sum(map(len, body))
        body.extend([array.ravel().view(np.uint8).data, bytes(-array.nbytes % ALIGNMENT)])
        return {"dtype": array.dtype.name, "shape": array.shape, "offset": offset}

    def describe(source: object, names: Iterable[str]) -> dict[str, Any]:
        fields = {name: getattr(source, name) for name in names}
        return {name: place(v) if isinstance(v, np.ndarray) else v for name, v in fields.items()}

    store = cast(TableStore, file_store(store))
    store.check_file()
    table_fields = [field.name for field in dataclasses.fields(store.table_class)]
    header: dict[str, Any] = {
        "store": store.kind,
        "rest": store.rest,
        "start_score": store.start_score,
        "fingerprint": store.fingerprint,
        "vocabulary": describe(store.vocabulary, VOCABULARY_FIELDS),
        "tables": [describe(table, table_fields) for table in store.tables],
    }
    header |= {"body_bytes": sum(map(len, body)), "body_crc32": 0}
    for piece in body:
        header["body_crc32"] = zlib.crc32(piece, header["body_crc32"])
    text = json.dumps(header).encode()
    text += b" " * (-(PREAMBLE.size + len(text)) % ALIGNMENT)
    yield PREAMBLE.pack(MAGIC, store.version, len(text), zlib.crc32(text)) + text
    yield from body
    store.check_file()


def read_binary(data: Bytes, name: str, verify: bool) -> TableStore:
    """A store whose arrays are views of `data`."""
    version, header, body = _split(data, name)
    try:
        if len(body) != header["body_bytes"]:
            fault = "cut short" if len(body) < header["body_bytes"] else "damaged"
            expected = len(data) - len(body) + header["body_bytes"]
            cause = f"the file is {fault}: it has {len(data):,} bytes instead of {expected:,}"
            raise FormatError(name, None, cause)
        if verify and zlib.crc32(body.data) != header["body_crc32"]:
            raise ValueError("its checksum is wrong")
        return _assemble(version, header, body)
    except FormatError:
        raise
    except (ValueError, TypeError, LookupError, OverflowError, AttributeError) as error:
        raise FormatError(name, None, f"the file is damaged: {error}") from None


def _split(data: Bytes, name: str) -> tuple[int, Any, Bytes]:
    cut_short = FormatError(name, None, "the file is cut short, within its header")
    if len(data) < PREAMBLE.size:
        raise cut_short
    magic, version, size, checksum = PREAMBLE.unpack(data[: PREAMBLE.size].tobytes())
    if magic == MAGIC and version > VERSION:
        cause = f"this model has version {version}, but this release reads up to {VERSION}"
        raise FormatError(name, None, cause + "; upgrade lmsearch")
    if magic == MAGIC and len(data) < PREAMBLE.size + size:
        raise cut_short
    text = data[PREAMBLE.size : PREAMBLE.size + size].data
    try:
        if magic == MAGIC and version and zlib.crc32(text) == checksum:
            return version, json.loads(bytes(text)), data[PREAMBLE.size + size :]
    except (ValueError, RecursionError):
        pass
    raise FormatError(name, None, "the file is damaged: its header is corrupt")


def _assemble(version: int, header: Any, body: Bytes) -> TableStore:
    def array(dtype: str, shape: list[int], offset: int) -> NDArray[Any]:
        one_of(DTYPES, dtype, "an array's type")
        if offset % ALIGNMENT or min(shape) < 0:
            raise ValueError("an array is out of place")
        return np.frombuffer(body.data, dtype, math.prod(shape), offset).reshape(shape)

    def restore(fields: dict[str, Any]) -> dict[str, Any]:
        if not all(isinstance(value, dict | int | None) for value in fields.values()):
            raise ValueError("a size is not a whole number")
        return {name: array(**v) if isinstance(v, dict) else v for name, v in fields.items()}

    one_of(get_args(RestKind), header["rest"], "the kind of rest costs")
    store_class = STORE_CLASSES[version, header["store"]]
    tables = [store_class.table_class(**restore(table)) for table in header["tables"]]
    store = store_class(Vocabulary(**restore(header["vocabulary"])), tables)
    store.rest = header["rest"]
    store.start_score = finite(header["start_score"], "the score of <s>")
    store.fingerprint = header["fingerprint"]
    return store
