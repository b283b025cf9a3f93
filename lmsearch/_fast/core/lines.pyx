"""Cuts a stream of bytes into numbered lines of UTF-8, for Cython and Python readers alike."""

from libc.string cimport memchr

import codecs
import re
from itertools import chain

from lmsearch.errors import FormatError

MAX_LINE_BYTES = 64 << 20

# With no byte-order mark, UTF-16 can pass for UTF-8. Its first line has a NUL at one of its ends.
cdef object WIDE_TEXT = re.compile(rb"\0|[^\n]*(\0(\n|\Z)|\n\0)")


cdef class Lines:
    """An iterator over lines, without their ends. Only a line feed ends a line."""

    def __cinit__(self, chunks, str path not None):
        self.chunks = iter(chunks)
        self.path = path
        self.block = self.unfinished = b""

    def __iter__(self):
        return self

    def __next__(self):
        if not self.advance():
            raise StopIteration
        return str_of(self.line)

    def batches(self):
        """Yields lists of the lines that are ready, never waiting to make a list longer."""
        for first in self:
            batch = [first]
            while size_of(self.unread):
                batch.append(next(self))
            yield batch

    def peek(self):
        """The next line that is not blank, or None at the end. It is left to be read."""
        if not self.advance_past_blanks():
            return None
        self.put_back()
        return str_of(self.line)

    def error(self, cause):
        """A FormatError at the current line."""
        return FormatError(self.path, self.number or 1, cause)

    def unexpected(self, expected):
        """A FormatError that quotes the current line."""
        return self.error(f"expected {expected}, found {quoted(self.line)}")

    cdef bint advance(self) except -1:
        if not size_of(self.unread) and not self.read_block():
            self.line = self.unread
            return False
        return self.advance_in_block()

    cdef bint advance_in_block(self) noexcept nogil:
        """False if the next line has yet to be read."""
        if not size_of(self.unread):
            return False
        cdef const char* end = <const char*>memchr(self.unread.start, c"\n", size_of(self.unread))
        self.line = Text(self.unread.start, end)
        self.unread.start = end + 1
        self.number += 1
        return True

    cdef bint advance_past_blanks(self) except -1:
        cdef Text rest, token
        while self.advance():
            rest = self.line
            if take_token(&rest, &token):
                return True
        return False

    cdef void put_back(self) noexcept:
        """Undoes the last `advance`, which must have succeeded."""
        self.unread.start = self.line.start
        self.number -= 1

    cdef bint read_block(self) except -1:
        pieces = [self.unfinished]
        size = len(self.unfinished)
        self.unfinished = b""
        for chunk in self.chunks:
            end = chunk.rfind(b"\n") + 1
            size += chunk.find(b"\n") if end else len(chunk)
            if size > MAX_LINE_BYTES:
                cause = f"the line is longer than the limit of {MAX_LINE_BYTES >> 20} MiB"
                raise FormatError(self.path, self.number + 1, cause)
            if end:
                pieces.append(chunk[:end])
                self.unfinished = chunk[end:]
                break
            pieces.append(chunk)
        block = b"".join(pieces)
        if not self.block:
            block = block.removeprefix(codecs.BOM_UTF8)
            check_start(block + self.unfinished, self.path)
        self.block = block if block.endswith(b"\n") or not block else block + b"\n"
        self.unread.start = self.block
        self.unread.end = self.unread.start + len(self.block)
        self.line = Text(self.unread.start, self.unread.start)
        self.check_encoding()
        return len(self.block) > 0

    cdef check_encoding(self):
        """Ends the block before a bad line, which is an error only once it is the next."""
        try:
            self.block.decode()
        except UnicodeDecodeError as error:
            good = self.block.rfind(b"\n", 0, error.start) + 1
            if not good:
                cause = f"not UTF-8 text (byte {self.block[error.start]:#04x}); save it as UTF-8"
                raise FormatError(self.path, self.number + 1, cause) from None
            self.unread.end = self.unread.start + <size_t>good
            self.chunks = chain([self.block[good:] + self.unfinished], self.chunks)
            self.unfinished = b""


cdef check_start(bytes start, str path):
    """Refuses the files whose lines would be misread without any error."""
    if WIDE_TEXT.match(start):
        cause = "not UTF-8 text (it has NUL bytes, as UTF-16 does); save it as UTF-8"
        raise FormatError(path, 1, cause)
    text = start.removesuffix(b"\r\n").removesuffix(b"\n")
    if b"\n" not in text and text.count(b"\r") > 1 and b"\r" in text.rstrip():
        cause = "the lines end in carriage returns alone; save the file with line feeds"
        raise FormatError(path, 1, cause)
