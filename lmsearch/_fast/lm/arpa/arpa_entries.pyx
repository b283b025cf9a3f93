"""Reads the entries in the sections of an ARPA file."""

cimport cython
from libc.math cimport INFINITY, NAN, isfinite, isnan

from ..core cimport (
    NONE,
    Index,
    Lines,
    Text,
    Word,
    Words,
    as_index,
    equals,
    parse_number,
    quoted,
    take_token,
)

from lmsearch.errors import FormatError

LOG_ZERO = -99.0  # ARPA's usual stand-in. True infinities would turn differences into NaN.


@cython.final
cdef class ByteLines(Lines):
    """Lines in any encoding that extends ASCII."""

    cdef check_encoding(self):
        pass


@cython.final
cdef class EntryReader:
    """Call `read_section` for each length in turn, and then `finish`.

    `zeros(count, dtype)` makes the arrays that hold the n-grams.
    """

    cdef Lines lines
    cdef int order
    cdef Words words
    cdef NgramBuilder builder
    cdef Listed[LISTED_BATCH] batch
    cdef readonly dict repairs  # What was changed -> the lines where it was.

    def __cinit__(self, Lines lines not None, int order, zeros):
        if not 1 <= order <= MAX_ORDER:
            raise ValueError("the order is out of range")
        self.lines = lines
        self.order = order
        self.repairs = {}
        self.builder = NgramBuilder(order, zeros)
        self.builder.expect(1, FIRST_PLAIN_WORD)
        add_special_words(&self.words)
        self.add_unigram_rows()

    def read_section(self, int length, size_t expected):
        """Reads up to the next line that starts with a backslash, and returns how many entries."""
        cdef size_t count = 0
        cdef size_t waiting = 0
        if length > 1:
            self.builder.expect(length, expected)
        while self.next_entry():
            self.parse(length, &self.batch[waiting])
            count += 1
            waiting += 1
            if waiting == LISTED_BATCH:
                self.store(length, waiting)
                waiting = 0
        self.store(length, waiting)
        return count

    def unlisted_special_words(self):
        cdef const NgramRow* unigrams = self.builder.shelves[1].rows
        return [word for word in range(FIRST_PLAIN_WORD) if isnan(unigrams[word].prob)]

    def set_special_word(self, Word word, float prob):
        if word >= FIRST_PLAIN_WORD:
            raise IndexError("no special word has this number")
        self.builder.shelves[1].rows[word].prob = prob

    def finish(self):
        """The vocabulary, and the rows of each length."""
        return freeze(&self.words), self.builder.finish()

    cdef bint next_entry(self) except -1:
        cdef Text rest, token
        if not self.lines.advance_past_blanks():
            return False
        rest = self.lines.line
        take_token(&rest, &token)
        if token.start[0] == c"\\":
            self.lines.put_back()
            return False
        return True

    cdef int parse(self, int length, Listed* entry) except -1:
        cdef Text rest = self.lines.line
        cdef Text token
        cdef int position
        take_token(&rest, &token)
        entry.line = self.lines.number
        entry.prob = self.parse_log(token, "a log probability")
        if entry.prob > 0:
            entry.prob = 0
            self.repaired("a positive log probability was read as 0")
        for position in range(length):
            if not take_token(&rest, &token):
                raise self.lines.unexpected(f"a log probability and {length} word(s)")
            entry.words[position] = self.parse_word(token, length)
        entry.backoff = self.parse_log(token, "a backoff") if take_token(&rest, &token) else 0
        if take_token(&rest, &token):
            raise self.lines.error(f"{quoted(token)} follows the backoff of a {length}-gram")
        if length == self.order and entry.backoff != 0:
            entry.backoff = 0
            self.repaired("a backoff on the highest order was ignored")
        return 0

    cdef float parse_log(self, Text token, str what) except? 1:
        cdef double value
        if parse_number(token, &value):
            if isfinite(<float>value):
                return value
            if <float>value == -INFINITY:
                return LOG_ZERO
        raise self.lines.error(f"expected {what}, found {quoted(token)}")

    cdef Py_ssize_t parse_word(self, Text token, int length) except -1:
        if equals(token, "<UNK>"):
            return UNKNOWN
        if length == 1:
            return as_index(self.words.add(token), MAX_WORDS)
        cdef Word word = self.words.find(token)
        if word == NONE:
            raise self.lines.error(f"the word {quoted(token)} is not among the unigrams")
        return word

    cdef repaired(self, str what):
        note_repair(self.repairs, what, self.lines.number)

    cdef int add_unigram_rows(self) except -1:
        """Gives each new word a row, whose probability is NaN until it is listed."""
        cdef size_t word
        for word in range(self.builder.shelves[1].count, self.words.size()):
            self.builder.add_row(1, NgramRow(0, 0, word, NAN, 0))
        return 0

    cdef int store(self, int length, size_t count) except -1:
        cdef Index[LISTED_BATCH] found
        cdef size_t i
        if length == 1:
            self.add_unigram_rows()
            for i in range(count):
                found[i] = self.batch[i].words[0]
        else:
            self.builder.add_batch(length, self.batch, count, found)
        for i in range(count):
            self.set_values(&self.builder.shelves[length].rows[found[i]], &self.batch[i], length)
        return 0

    cdef int set_values(self, NgramRow* row, const Listed* entry, int length) except -1:
        if row.prob == entry.prob and row.backoff == entry.backoff:
            return 0
        if length == 1 and entry.words[0] == SENTENCE_END and not isnan(row.prob):
            # Scripts that add </s> copy the line of <s>. Otherwise the first wins, as in KenLM.
            note_repair(self.repairs, "</s> is listed twice, and one is ignored", entry.line)
            if row.prob != self.builder.shelves[1].rows[SENTENCE_START].prob:
                return 0
            row.prob = NAN
        # <unk> and <UNK> are one word, so a file with both is not at fault: the later wins.
        if not isnan(row.prob) and UNKNOWN not in [entry.words[i] for i in range(length)]:
            cause = "this n-gram was listed before with other values"
            raise FormatError(self.lines.path, entry.line, cause)
        row.prob = entry.prob
        row.backoff = entry.backoff
        return 0


cdef note_repair(dict repairs, str what, line):
    first, count = repairs.get(what, (line, 0))
    repairs[what] = (first, count + 1)
