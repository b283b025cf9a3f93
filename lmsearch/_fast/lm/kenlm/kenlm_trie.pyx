"""KenLM's trie: for each order, rows of bits, sorted by suffix and then by first word.

A row is a word, its values, and a pointer to where its extensions start in the next order. One
more row ends the last pointer's range. With compression, a row holds only a pointer's low bits, and
an array gives the first row for each value of the high bits.
"""

from libc.stdint cimport uint8_t, uint64_t

from ..core cimport NONE, Index, Interrupts, Range, Word, address, prefetch

cdef struct KenlmLevel:
    TrieLevel grams
    Field pointer
    size_t limit  # The rows of the next level; 0 at the top.
    const uint64_t* firsts  # By high bits; NULL without compression.
    size_t high_count
    const Index* hints  # The high bits of the first row of each block of rows.
    size_t block_bits


cdef class KenlmTrieLookup(KenlmLookup):
    """Each of `tables` is a `kenlm_layout.TrieTable`."""

    cdef KenlmLevel[MAX_ORDER + 1] by_length

    def __cinit__(self, words, tables):
        for length, table in enumerate(self.tables, 1):
            self.by_length[length] = view_kenlm_level(table, length < self.order)
            self.by_length[length - 1].limit = table.count

    def check(self, int length):
        """Raises ValueError if a level is inconsistent. Returns how many rows are in use."""
        if not 1 <= length <= self.order:
            raise IndexError("no such level")
        cdef const KenlmLevel* level = &self.by_length[length]
        cdef Entry entry
        cdef size_t row
        if length > 1:
            walk_kenlm_level(level, self.by_length[1].grams.count, NULL, NULL)
        for row in range(level.grams.count):
            read_kenlm_row(level, row, &entry)
            if not has_usable_values(&entry):
                raise ValueError(f"a value of a {length}-gram is not a number")
        return level.grams.count

    def unpack(self, int length, suffixes, firsts):
        """Fills in each row's suffix, as a row, and its first word, by KenLM's number."""
        if not 2 <= length <= self.order:
            raise IndexError("no such level")
        cdef const KenlmLevel* level = &self.by_length[length]
        walk_kenlm_level(
            level,
            self.by_length[1].grams.count,
            <Index*>address(suffixes, "uint32", level.grams.count),
            <Word*>address(firsts, "uint32", level.grams.count),
        )

    cdef int find_unigrams(self, size_t count, const Query* queries, Entry* found) except -1 nogil:
        cdef size_t i
        for i in range(count):
            read_kenlm_row(&self.by_length[1], self.their_number[queries[i].first], &found[i])
            found[i].handle = queries[i].first
        return 0

    cdef int find_batch(
        self, int length, size_t count, const Query* queries, Entry* entries
    ) except -1 nogil:
        cdef const KenlmLevel* level = &self.by_length[length]
        cdef KeySearch[STAGED_BATCH] searches
        cdef size_t i, row
        for i in range(count):
            row = self.their_number[queries[i].suffix] if length == 2 else queries[i].suffix
            searches[i].rows = extensions_of(level - 1, row)
            searches[i].keys = Range(0, self.by_length[1].grams.count)
            searches[i].key = self.their_number[queries[i].first]
        run_searches(&level.grams, searches, count)
        for i in range(count):  # A row's range ends in the next row.
            prefetch(level.grams.rows + (searches[i].guess + 2ULL) * level.grams.row_bits // 8)
        for i in range(count):
            if searches[i].rows.begin < searches[i].rows.end:
                read_kenlm_row(level, searches[i].guess, &entries[i])
            else:
                entries[i].handle = NONE
        return 0


cdef KenlmLevel view_kenlm_level(source, bint has_pointers) except *:
    cdef KenlmLevel level
    level.limit = 0
    level.grams.count, level.grams.row_bits = source.count, source.row_bits
    level.grams.key_bits = view_field(source.word, source.row_bits).width
    level.grams.prob = view_field(source.prob, source.row_bits)
    level.grams.backoff = view_field(source.backoff, source.row_bits)
    level.pointer = view_field(source.pointer, source.row_bits)
    level.grams.rows = <const uint8_t*>address(
        source.rows, "uint8", (source.count + 1) * source.row_bits // 8 + SPARE_BYTES
    )
    level.firsts = NULL
    if has_pointers and source.firsts is not None:
        level.high_count, level.block_bits = len(source.firsts), source.block_bits
        level.firsts = <const uint64_t*>address(source.firsts, "uint64", 1)
        level.hints = <const Index*>address(
            source.hints, "uint32", (source.count >> source.block_bits) + 2
        )
        if source.hints.max() >= level.high_count:
            raise ValueError("its pointers are inconsistent")
    return level


cdef Field view_field(source, size_t row_bits) except *:
    cdef Field field = Field(source.offset, source.width, NULL)
    if field.width > FLOAT_BITS or field.offset + field.width > row_bits:
        raise ValueError("a level of the trie has an impossible shape")
    if source.palette is not None:
        field.palette = <const float*>address(source.palette, "float32", <size_t>1 << field.width)
    return field


cdef inline uint64_t low_pointer(const KenlmLevel* level, size_t row) noexcept nogil:
    cdef uint64_t start = row * level.grams.row_bits + level.pointer.offset
    return read_bits(level.grams.rows, start, level.pointer.width)


cdef inline size_t high_pointer(const KenlmLevel* level, size_t row) noexcept nogil:
    cdef size_t high = level.hints[row >> level.block_bits]
    cdef size_t last = level.hints[(row >> level.block_bits) + 1]
    cdef size_t choices = max(last, high) - high + 1
    while choices > 1:
        high += choices // 2 * (level.firsts[high + choices // 2] <= row)
        choices -= choices // 2
    return high


cdef inline Range extensions_of(const KenlmLevel* level, size_t row) noexcept nogil:
    """Rows of the next level. They exist, whatever the pointers say."""
    cdef uint64_t begin = low_pointer(level, row)
    cdef uint64_t end = low_pointer(level, row + 1)
    cdef size_t high
    if level.firsts:
        high = high_pointer(level, row)
        begin |= high << level.pointer.width
        if high + 1 < level.high_count and level.firsts[high + 1] <= row + 1:
            high = high_pointer(level, row + 1)
        end |= high << level.pointer.width
    end = min(end, level.limit)
    return Range(min(begin, end), end)


cdef inline void read_kenlm_row(const KenlmLevel* level, size_t row, Entry* entry) noexcept nogil:
    cdef const TrieLevel* grams = &level.grams
    cdef float prob = value_in(grams, row, &grams.prob)
    cdef float backoff = value_in(grams, row, &grams.backoff) if grams.backoff.width else -0.0
    cdef Range longer
    entry.handle = row
    set_kenlm_values(entry, prob if grams.prob.palette else -prob, backoff)
    if not level.limit:
        return
    if low_pointer(level, row) != low_pointer(level, row + 1):
        entry.extends |= EXTENDS_LEFT
    elif level.firsts:
        longer = extensions_of(level, row)
        entry.extends |= EXTENDS_LEFT * (longer.begin != longer.end)


cdef int walk_kenlm_level(
    const KenlmLevel* level, size_t word_count, Index* suffixes, Word* firsts
) except -1:
    """Checks that the level below divides up this one's rows, in order. The arrays can be NULL."""
    cdef Interrupts interrupts
    cdef size_t suffix, least, word, row = 0
    cdef Range rows
    for suffix in range(level[-1].grams.count):
        interrupts.tick()
        rows, least = extensions_of(level - 1, suffix), 0
        if rows.begin != row:
            raise ValueError("its pointers are out of order")
        while row < rows.end:
            word = key_in(&level.grams, row)
            if not least <= word < word_count:
                raise ValueError("its n-grams are out of order")
            if suffixes:
                suffixes[row], firsts[row] = suffix, word
            row, least = row + 1, word + 1
    if row != level.grams.count:
        raise ValueError("its pointers miss some n-grams")
    return 0
