"""Reads the entries in the sections of an ARPA file."""

cimport cython
from libc.math cimport NAN, isnan

from ..core cimport NONE, PREFETCH_DISTANCE, Lines, Text, Word, Words, size_of

cdef enum:
    LEAST_BLOCK_BYTES = 1 << 19  # Worth handing to a thread. Decompressors give much less.


@cython.final
cdef class ByteLines(Lines):
    """Lines in any encoding that extends ASCII."""

    cdef check_encoding(self):
        pass


@cython.final
cdef class EntryReader:
    """Each of a section's `blocks` goes through `link`, `store` and `store_unlinked`.

    Above the unigrams, `link` can run on many threads, and beside `store`. It must not run beside
    `store_unlinked`, which adds the shorter n-grams that a pruned model lacks.
    `zeros(count, dtype)` makes the arrays that hold the n-grams.
    """

    cdef Lines lines
    cdef int order
    cdef Words words
    cdef NgramBuilder builder
    cdef Repair positive_probs, top_backoffs, second_ends

    def __cinit__(self, Lines lines not None, int order, zeros):
        if not 1 <= order <= MAX_ORDER:
            raise ValueError("the order is out of range")
        self.lines = lines
        self.order = order
        self.builder = NgramBuilder(order, zeros)
        add_special_words(&self.words)

    def blocks(self, int length, size_t expected):
        """Yields the lines up to the next that starts with a backslash."""
        cdef EntryBlock block
        self.builder.expect(length, expected + FIRST_PLAIN_WORD * (length == 1))
        self.add_unigram_rows()
        while True:
            block = EntryBlock()
            block.path, block.first_line = self.lines.path, self.lines.number + 1
            block.length, block.is_top_order = length, length == self.order
            block.vocabulary, block.text = &self.words, self.take_lines()
            if not block.text:
                return
            yield block

    def link(self, EntryBlock block not None):
        cdef Text text = text_in(block.text)
        with nogil:
            block.parse(text)
            if block.length > 1:
                self.builder.link(
                    block.length, block.words.data(), block.rows.data(), block.rows.size()
                )
        block.text = None
        return block

    def store(self, EntryBlock block not None):
        """Returns how many entries the block has. It keeps those that lack a link."""
        cdef size_t row, count = block.rows.size(), kept = 0
        cdef const NgramRow* ahead
        self.add_unigram_rows()
        note_repair(&self.positive_probs, block.positive_probs)
        note_repair(&self.top_backoffs, block.top_backoffs)
        with nogil:
            for row in range(count):
                ahead = &block.rows[min(row + PREFETCH_DISTANCE, count - 1)]
                expect_row(&self.builder.shelves[block.length], ahead.suffix, ahead.first)
                if block.rows[row].prefix != NONE:
                    self.store_row(block, row)
                else:
                    block.move_row(row, kept)
                    kept += 1
        block.keep_rows(kept)
        return count

    def store_unlinked(self, EntryBlock block not None):
        cdef const Word* words
        cdef size_t row
        with nogil:
            for row in range(block.rows.size()):
                words = &block.words[row * block.length]
                block.rows[row].suffix = self.builder.ensure(words + 1, block.length - 1)
                block.rows[row].prefix = self.builder.ensure(words, block.length - 1)
                self.store_row(block, row)

    def repairs(self):
        """For each kind: what was changed, on which line first, and how often."""
        kinds = {
            "a positive log probability was read as 0": self.positive_probs,
            "a backoff on the highest order was ignored": self.top_backoffs,
            "</s> is listed twice, and one is ignored": self.second_ends,
        }
        return [(what, r["first_line"], r["times"]) for what, r in kinds.items() if r["times"]]

    def unlisted_special_words(self):
        cdef const float* probs = self.builder.shelves[1].probs
        return [word for word in range(FIRST_PLAIN_WORD) if isnan(probs[word])]

    def set_special_word(self, Word word, float prob):
        if word >= FIRST_PLAIN_WORD:
            raise IndexError("no special word has this number")
        self.builder.shelves[1].probs[word] = prob

    def finish(self):
        """The vocabulary, and the columns of each length."""
        return freeze(&self.words), self.builder.finish()

    cdef bytes take_lines(self):
        cdef Text taken
        cdef size_t size = 0
        pieces = []
        while size < LEAST_BLOCK_BYTES and self.lines.advance():
            self.lines.put_back()
            taken = Text(self.lines.unread.start, section_end(self.lines.unread))
            if not size_of(taken):
                break
            is_whole = size_of(taken) == <size_t>len(self.lines.block)
            pieces.append(self.lines.block if is_whole else taken.start[:size_of(taken)])
            size += size_of(taken)
            self.lines.unread.start = taken.end
            self.lines.number += count_lines(taken)
        return b"".join(pieces)

    cdef int add_unigram_rows(self) except -1:
        """Gives each new word a row, whose probability is NaN until it is listed."""
        cdef NgramRow row = NgramRow(0, 0, 0, NAN, 0)
        cdef size_t word
        for word in range(self.builder.shelves[1].count, self.words.size()):
            row.first = word
            self.builder.add_row(1, &row)
        return 0

    cdef inline int store_row(self, EntryBlock block, size_t row) except -1 nogil:
        cdef const NgramRow* listed = &block.rows[row]
        cdef Shelf* shelf = &self.builder.shelves[block.length]
        cdef size_t held = block.words[row]
        if block.length > 1:
            held = self.builder.add_row(block.length, listed)
        if shelf.probs[held] == listed.prob and shelf.backoffs[held] == listed.backoff:
            return 0
        if isnan(shelf.probs[held]) or self.overrides(block, row):
            shelf.probs[held], shelf.backoffs[held] = listed.prob, listed.backoff
        return 0

    cdef bint overrides(self, EntryBlock block, size_t row) except -1 nogil:
        """Whether an n-gram that is listed again, with other values, takes them."""
        cdef const Word* words = &block.words[row * block.length]
        cdef const float* probs = self.builder.shelves[1].probs
        cdef Word word
        if block.length == 1 and words[0] == SENTENCE_END:
            # Scripts that add </s> copy the line of <s>. Otherwise the first wins, as in KenLM.
            note_repair(&self.second_ends, Repair(block.first_line + block.lines[row], 1))
            return probs[SENTENCE_END] == probs[SENTENCE_START]
        for word in words[:block.length]:
            if word == UNKNOWN:  # It and <UNK> are one word, so a file with both is not at fault.
                return True
        with gil:
            raise block.error_at(row, "this n-gram was listed before with other values")
