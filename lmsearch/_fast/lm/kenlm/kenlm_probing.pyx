"""KenLM's probing store: for each order, a table of n-grams' hashes with linear probing.

A row is a 64-bit hash, which is 0 if the row is empty, and then one to three floats: probability,
backoff and rest cost. A unigram's row has no hash. A probability's sign bit is clear if the n-gram
ends a longer one.
"""

from libc.math cimport signbit
from libc.stdint cimport uint32_t, uint64_t

from ..core cimport NONE, Index, Interrupts, address, prefetch

cdef extern from *:
    # An n-gram's hash mixes its suffix's hash and its first word, each times one of these.
    const uint64_t SUFFIX_FACTOR "8978948897894561157ULL"
    const uint64_t WORD_FACTOR "17894857484156487943ULL"

cdef enum:
    HASH_COLUMNS = 2

cdef struct HashTable:
    const uint32_t* data
    size_t count  # Of rows.
    size_t width  # Columns in a row.
    size_t floats


cdef class KenlmProbingLookup(KenlmLookup):
    """Each of `tables` has `rows`, a matrix of 32-bit columns."""

    cdef HashTable[MAX_ORDER + 1] by_length

    def __cinit__(self, words, tables):
        cdef HashTable* table
        for length, source in enumerate(self.tables, 1):
            table = &self.by_length[length]
            table.count, table.width = source.count, source.rows.shape[1]
            table.floats = table.width - (HASH_COLUMNS if length > 1 else 0)
            if not (0 < table.count < NONE and 1 <= table.floats <= 3):
                raise ValueError("a table has an impossible shape")
            table.data = <const uint32_t*>address(source.rows, "uint32", table.count * table.width)

    def check(self, int length):
        """Raises ValueError if a level is inconsistent. Returns how many rows are in use."""
        if not 1 <= length <= self.order:
            raise IndexError("no such level")
        cdef const HashTable* table = &self.by_length[length]
        cdef Interrupts interrupts
        cdef Entry entry
        cdef size_t row, used = 0
        cdef uint64_t hash
        for row in range(table.count):
            interrupts.tick()
            if length > 1:
                hash = hash_at(table, row)
                if hash == 0:
                    continue
                if find_hash(table, hash, hash % table.count) != row:
                    raise ValueError(f"a {length}-gram is out of place")
            read_hashed_row(table, row, &entry)
            if not has_usable_values(&entry):
                raise ValueError(f"a value of a {length}-gram is not a number")
            used += 1
        return used

    cdef int find_unigrams(self, size_t count, const Query* queries, Entry* found) except -1 nogil:
        cdef size_t i
        for i in range(count):
            read_hashed_row(&self.by_length[1], self.their_number[queries[i].first], &found[i])
            found[i].handle = queries[i].first
        return 0

    cdef int find_batch(
        self, int length, size_t count, const Query* queries, Entry* entries
    ) except -1 nogil:
        cdef const HashTable* table = &self.by_length[length]
        cdef uint64_t[STAGED_BATCH] hashes
        cdef uint64_t suffix
        cdef Index row
        cdef size_t i
        for i in range(count):
            row = queries[i].suffix
            suffix = self.their_number[row] if length == 2 else hash_at(table - 1, row)
            hashes[i] = suffix * SUFFIX_FACTOR ^ (
                (<uint64_t>self.their_number[queries[i].first] + 1) * WORD_FACTOR
            )
            entries[i].handle = hashes[i] % table.count
            prefetch(table.data + table.width * entries[i].handle)
            prefetch(table.data + table.width * (entries[i].handle + <size_t>2))
        for i in range(count):
            row = entries[i].handle = find_hash(table, hashes[i], entries[i].handle)
            if row != NONE:
                read_hashed_row(table, row, &entries[i])
        return 0


cdef inline uint64_t hash_at(const HashTable* table, size_t row) noexcept nogil:
    return key_at(table.data + table.width * row)


cdef inline Index find_hash(const HashTable* table, uint64_t hash, size_t row) noexcept nogil:
    cdef uint64_t found
    for _ in range(table.count):  # A damaged table may have no empty row.
        found = hash_at(table, row)
        if found == hash:
            return row
        if found == 0:
            break
        row = row + 1 if row + 1 < table.count else 0
    return NONE


cdef inline void read_hashed_row(const HashTable* table, size_t row, Entry* entry) noexcept nogil:
    cdef const uint32_t* values = table.data + table.width * (row + 1) - table.floats
    cdef float prob = float_at(values)
    set_kenlm_values(entry, -abs(prob), float_at(values + 1) if table.floats > 1 else -0.0)
    entry.extends |= EXTENDS_LEFT * (signbit(prob) == 0)
    if table.floats > 2:
        entry.rest = without_infinity(float_at(values + 2))
