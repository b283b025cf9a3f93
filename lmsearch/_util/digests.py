"""Short names for content, by which a stored file tells what it was made from."""

import hashlib
import json
import os
import zlib
from typing import Any

from lmsearch._util.files import BLOCK_BYTES, StrPath


def digest_of(description: Any) -> str:
    """Of what JSON can hold, and of bytes and compiled tables."""
    text = json.dumps(description, sort_keys=True, default=_described)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def file_digest(path: StrPath) -> int | None:
    """None for a pipe, which cannot be read twice."""
    if not os.path.isfile(path):
        return None
    checksum = 0
    with open(path, "rb") as file:
        while block := file.read(BLOCK_BYTES):
            checksum = zlib.crc32(block, checksum)
    return checksum


def _described(value: Any) -> Any:
    """A compiled table's arrays are in its pickle, beside payloads and paths that are left out."""
    if isinstance(value, bytes):
        return hashlib.sha256(value).hexdigest()
    state = value.__reduce__()[2]
    return {name: part for name, part in state.items() if not isinstance(part, dict)}
