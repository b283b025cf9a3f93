"""Reads the probing store of version 1 of `.lms`, which has ordered linear probing."""

from ..core cimport NONE, PREFETCH_DISTANCE, Index, address, prefetch

cdef enum:
    COLUMNS_PER_CACHE_LINE = 16
    NEAR_ROWS = 8  # Nearly every key lies within this many rows of its home.


cdef class ProbingLookupV1(Store):
    """Each of `tables` has `rows`, `homes`, `has_backoff` and `has_rest`. Unigrams go by number."""

    cdef ProbingView[MAX_ORDER + 1] by_length
    cdef readonly tuple tables

    def __cinit__(self, Vocabulary vocabulary not None, tables):
        self.vocabulary = vocabulary
        self.tables = tuple(tables)
        self.order = len(self.tables)
        if not 1 <= self.order <= MAX_ORDER or len(self.tables[0].rows) <= len(vocabulary):
            raise ValueError("the tables do not fit the vocabulary")
        for length, table in enumerate(self.tables, 1):
            self.by_length[length] = view_table(table, NEAR_ROWS if length > 1 else 1)

    cdef int find(self, int length, Query query, Entry* entry) except -1 nogil:
        if length == 1:
            read_probing_row(&self.by_length[1], query.first, entry)
        else:
            probe(&self.by_length[length], key_of(query.suffix, query.first), entry)
        return 0

    cdef int find_many(
        self, int length, size_t count, const Query* queries, Entry* entries
    ) except -1 nogil:
        cdef ProbingView table = self.by_length[length]
        cdef size_t index
        if length == 1:
            for index in range(count):
                prefetch(table.data + table.width * queries[index].first)
            for index in range(count):
                read_probing_row(&table, queries[index].first, &entries[index])
            return 0
        for index in range(min(count, <size_t>PREFETCH_DISTANCE)):
            prefetch_home(&table, queries[index])
        for index in range(count):
            if index + PREFETCH_DISTANCE < count:
                prefetch_home(&table, queries[index + PREFETCH_DISTANCE])
            probe(&table, key_of(queries[index].suffix, queries[index].first), &entries[index])
        return 0


cdef ProbingView view_table(source, size_t spare_rows) except *:
    cdef ProbingView table
    cdef bint has_backoff = source.has_backoff
    cdef bint has_rest = source.has_rest
    table.homes = source.homes
    table.width = PROB_COLUMN + 1 + has_backoff + has_rest
    table.backoff_column = PROB_COLUMN + 1 if has_backoff else 0
    table.rest_column = table.width - 1 if has_rest else PROB_COLUMN
    row_count = len(source.rows)
    table.data = <uint32_t*>address(source.rows, "uint32", row_count * table.width)
    # The empty last row ends every probe, whatever the other rows hold.
    if not source.homes + spare_rows <= row_count < NONE or key_at(
        table.data + table.width * <size_t>(row_count - 1)
    ) != EMPTY_KEY:
        raise ValueError("a table has no end")
    return table


cdef inline void prefetch_home(const ProbingView* table, Query query) noexcept nogil:
    cdef const uint32_t* home = home_of(table, key_of(query.suffix, query.first))
    prefetch(home)
    prefetch(home + COLUMNS_PER_CACHE_LINE)


cdef inline void probe(const ProbingView* table, uint64_t key, Entry* entry) noexcept nogil:
    cdef size_t row = scale(key, table.homes)
    # The lesser keys all come first, so a binary search with no branch finds a near row.
    row += 4 * is_before(table, row + 3, key)
    row += 2 * is_before(table, row + 1, key)
    row += is_before(table, row, key)
    while is_before(table, row, key):
        row += 1
    read_probing_row(table, row, entry)
    entry.handle |= -<Index>(key_at(table.data + table.width * row) - key > FLAG_MASK)  # NONE.


cdef inline size_t is_before(const ProbingView* table, size_t row, uint64_t key) noexcept nogil:
    return key_at(table.data + table.width * row) < key


cdef inline void read_probing_row(
    const ProbingView* table, size_t row, Entry* entry
) noexcept nogil:
    cdef const uint32_t* data = table.data + table.width * row
    entry.handle = row
    entry.extends = key_at(data) & FLAG_MASK
    entry.prob = float_at(data + PROB_COLUMN)
    entry.backoff = float_at(data + table.backoff_column) if table.backoff_column else 0
    entry.rest = float_at(data + table.rest_column)
