"""Parses the lines of an ARPA section, a block at a time and without the GIL."""

cimport cython
from libc.math cimport INFINITY, isfinite
from libc.stdint cimport uint64_t
from libc.string cimport memchr, memcpy
from libcpp.vector cimport vector

from ..core cimport (
    NONE,
    Index,
    Text,
    Word,
    Words,
    append,
    as_index,
    equals,
    is_space,
    parse_number,
    quoted,
    size_of,
    take_short_decimal,
    take_token,
    take_token_of_line,
)

from lmsearch.errors import FormatError

cdef float FINITE_LOG_ZERO = -99.0  # ARPA's usual stand-in. Infinities would make differences NaN.
LOG_ZERO = FINITE_LOG_ZERO

cdef struct Repair:
    size_t first_line
    size_t times


@cython.final
cdef class EntryBlock:
    """Whole lines of one section, and then the n-grams that they list."""

    cdef bytes text
    cdef const char* end  # Of the text.
    cdef str path
    cdef size_t first_line
    cdef size_t line  # The one being parsed.
    cdef int length
    cdef bint is_top_order
    cdef Words* vocabulary  # Unigrams add to it. Longer n-grams only read it.
    cdef vector[NgramRow] rows
    cdef vector[Index] lines  # Of the rows, counted from `first_line`.
    cdef vector[Word] words  # `length` for each row.
    cdef Text[WORDS_PER_LOOKUP] unnumbered
    cdef size_t waiting
    cdef Repair positive_probs, top_backoffs

    cdef int parse(self, Text rest) except -1 nogil:
        cdef const char* end
        self.line, self.end = self.first_line, rest.end
        while size_of(rest):
            end = <const char*>memchr(rest.start, c"\n", size_of(rest))
            self.parse_line(Text(rest.start, end))
            rest.start = end + 1
            self.line += 1
            if self.waiting + self.length > WORDS_PER_LOOKUP:
                self.number_words()
        return self.number_words()

    cdef inline int parse_line(self, Text line) except -1 nogil:
        cdef NgramRow row = NgramRow(0, 0, 0, 0, 0)
        cdef Text rest = line
        cdef Text token
        cdef int position
        if not self.take_log(&rest, &row.prob, "a log probability"):
            return 0
        for position in range(self.length):
            if not take_token_of_line(&rest, &self.unnumbered[self.waiting + position], self.end):
                with gil:
                    self.unexpected(f"a log probability and {self.length} word(s)", line)
        if self.take_log(&rest, &row.backoff, "a backoff") and take_token(&rest, &token):
            with gil:
                self.fail(f"{quoted(token)} follows the backoff of a {self.length}-gram")
        if row.prob > 0:
            row.prob = 0
            note_repair(&self.positive_probs, Repair(self.line, 1))
        if self.is_top_order and row.backoff != 0:
            row.backoff = 0
            note_repair(&self.top_backoffs, Repair(self.line, 1))
        self.waiting += self.length
        append(self.rows, row)
        append(self.lines, self.line - self.first_line)
        return 0

    cdef inline bint take_log(self, Text* rest, float* log, const char* what) except -1 nogil:
        """False at the end of the line. Most numbers are read in one pass over their digits."""
        cdef double value
        cdef Text token
        cdef Text after = Text(rest.start, self.end)  # The line feed will stop it.
        after.start += after.start[0] == c"\t"
        if take_short_decimal(&after, &value) and is_space(after.start[0]):
            log[0], rest.start = value, after.start
            return True
        if not take_token(rest, &token):
            return False
        if not (parse_number(token, &value) and <float>value < INFINITY):
            with gil:
                self.unexpected(what.decode(), token)
        log[0] = value if isfinite(<float>value) else FINITE_LOG_ZERO
        return True

    cdef int number_words(self) except -1 nogil:
        cdef size_t i, count = self.waiting, done = self.words.size()
        self.waiting = 0
        self.words.resize(done + count, NONE)
        cdef Word* numbers = self.words.data() + done
        if self.length > 1:
            find_words(&self.vocabulary.view, self.unnumbered, count, numbers)
        for i in range(count):
            if numbers[i] == NONE:
                numbers[i] = self.new_word(self.unnumbered[i], (done + i) // self.length)
        return 0

    cdef Py_ssize_t new_word(self, Text token, size_t row) except -1 nogil:
        if equals(token, "<UNK>"):
            return UNKNOWN
        if self.length == 1:
            return as_index(self.vocabulary.add(token), MAX_WORDS)
        with gil:
            raise self.error_at(row, f"the word {quoted(token)} is not among the unigrams")

    cdef void move_row(self, size_t row, size_t place) noexcept nogil:
        cdef int position
        self.rows[place], self.lines[place] = self.rows[row], self.lines[row]
        for position in range(self.length):
            self.words[place * self.length + position] = self.words[row * self.length + position]

    cdef int keep_rows(self, size_t count) except -1:
        """Frees the memory of the others."""
        self.rows.resize(count)
        self.lines.resize(count)
        self.words.resize(count * self.length)
        self.rows.shrink_to_fit()
        self.lines.shrink_to_fit()
        self.words.shrink_to_fit()
        return 0

    cdef unexpected(self, str expected, Text found):
        self.fail(f"expected {expected}, found {quoted(found)}")

    cdef fail(self, str cause):
        self.number_words()  # An earlier line may be at fault too.
        raise FormatError(self.path, self.line, cause)

    cdef error_at(self, size_t row, str cause):
        return FormatError(self.path, self.first_line + self.lines[row], cause)


cdef inline void note_repair(Repair* total, Repair more) noexcept nogil:
    if not total.times:
        total.first_line = more.first_line
    total.times += more.times


cdef const char* section_end(Text lines) noexcept:
    """Where the first line that starts with a backslash begins, or else the end."""
    cdef const char* found = lines.start
    cdef const char* start
    while True:
        start = found = <const char*>memchr(found, c"\\", lines.end - found)
        if not found:
            return lines.end
        while start != lines.start and start[-1] != c"\n" and is_space(start[-1]):
            start -= 1
        if start == lines.start or start[-1] == c"\n":
            return start
        found += 1


cdef size_t count_lines(Text lines) noexcept nogil:
    """Eight bytes at a time."""
    cdef uint64_t eight, low = 0x7F * EACH_BYTE
    cdef size_t count = 0
    while size_of(lines) >= 8:
        memcpy(&eight, lines.start, 8)
        eight ^= c"\n" * EACH_BYTE
        count += (~((eight & low) + low | eight | low) >> 7) * EACH_BYTE >> 56  # Its zero bytes.
        lines.start += 8
    while size_of(lines):
        count += lines.start[0] == c"\n"
        lines.start += 1
    return count
