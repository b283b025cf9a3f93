"""The fast store: for each order, a hash table in which most lookups read one cache line."""

from libc.stdint cimport uint16_t, uint32_t, uint64_t

from ..core cimport NONE, Index, Word, address, prefetch, trailing_zeros

cdef enum:
    PROBE_BATCH = 256
    REMINDER_DISTANCE = 16


cdef class ProbingLookup(Store):
    """Each of `tables` is a `probing.ProbingTable`."""

    cdef Buckets[MAX_ORDER + 1] by_length
    cdef readonly tuple tables

    def __cinit__(self, Vocabulary vocabulary not None, tables):
        self.vocabulary = vocabulary
        self.tables = tuple(tables)
        self.order = len(self.tables)
        if not 1 <= self.order <= MAX_ORDER:
            raise ValueError("the order is out of range")
        self.by_length[1] = view_unigrams(self.tables[0], len(vocabulary))
        handles = len(vocabulary)
        for length, table in enumerate(self.tables[1:], 2):
            self.by_length[length] = view_buckets(table, handles, len(vocabulary))
            handles = self.by_length[length].count * self.by_length[length].slots

    def unpack(self, int length, suffixes, firsts):
        """Fills in the n-grams' suffixes and first words, and returns how many there are."""
        if not 2 <= length <= self.order:
            raise IndexError("no such level")
        cdef const Buckets* table = &self.by_length[length]
        cdef Index* suffix_at = <Index*>address(suffixes, "uint32", table.count * table.slots)
        cdef Word* first_at = <Word*>address(firsts, "uint32", table.count * table.slots)
        cdef size_t bucket, slot, count = 0
        cdef Query query
        for bucket in range(table.count):
            for slot in range(table.slots):
                if table.cells[bucket * BUCKET_CELLS + slot]:
                    query = query_for(&table.keys, whole_key(table, bucket, slot))
                    suffix_at[count], first_at[count] = query.suffix, query.first
                    count += 1
        return count

    cdef int find(self, int length, Query query, Entry* entry) except -1 nogil:
        cdef const Buckets* table = &self.by_length[length]
        cdef uint64_t key
        if length == 1:
            read_unigram(table, query.first, entry)
        else:
            key = key_for(&table.keys, query)
            probe_from(table, home_bucket(table, key), key, entry)
        return 0

    cdef int find_many(
        self, int length, size_t count, const Query* queries, Entry* entries
    ) except -1 nogil:
        cdef Buckets table = self.by_length[length]
        cdef size_t done = 0
        cdef size_t size
        if length == 1:
            for done in range(count):
                prefetch(table.cells + queries[done].first * unigram_cells(&table))
            for done in range(count):
                read_unigram(&table, queries[done].first, &entries[done])
            return 0
        while done < count:
            size = min(count - done, <size_t>PROBE_BATCH)
            probe_batch(table, size, queries + done, entries + done)
            done += size
        return 0


cdef Buckets view_columns(source, size_t slots) except *:
    cdef Buckets table
    cdef bint has_backoff = source.has_backoff
    cdef bint has_rest = source.has_rest
    cdef bint is_wide = source.is_wide
    table.slots = slots or BUCKET_CELLS // (2 + has_backoff + has_rest + is_wide)
    table.backoffs = table.slots * (1 + has_backoff)
    table.backoff_mask = -<uint32_t>has_backoff
    table.rests = table.backoffs + table.slots if has_rest else table.slots
    table.high_keys = table.slots * (2 + has_backoff + has_rest) if is_wide else 0
    return table


cdef Buckets view_unigrams(source, word_count) except *:
    cdef Buckets table = view_columns(source, 1)
    table.cells = <uint32_t*>address(source.cells, "uint32", word_count * unigram_cells(&table))
    return table


cdef Buckets view_buckets(source, suffix_count, word_count) except *:
    cdef Buckets table = view_columns(source, 0)
    table.keys = key_space(suffix_count, word_count)
    table.homes, table.reach = source.homes, source.reach
    if not 0 < source.homes <= (source.homes + source.reach) * table.slots < NONE:
        raise ValueError("a table has an impossible shape")
    table.count = table.homes + table.reach
    table.cells = <uint32_t*>address(source.cells, "uint32", table.count * BUCKET_CELLS)
    return table


cdef inline size_t unigram_cells(const Buckets* table) noexcept nogil:
    return max(table.backoffs, table.rests) + 1


cdef inline void read_unigram(const Buckets* table, Word word, Entry* entry) noexcept nogil:
    entry.handle = word
    read_slot(table, table.cells + word * unigram_cells(table), entry)


cdef void probe_batch(
    Buckets table, size_t count, const Query* queries, Entry* entries
) noexcept nogil:
    """Looks in every home first. The few keys that may lie further on wait their turn."""
    cdef uint64_t[PROBE_BATCH] keys
    cdef uint16_t[PROBE_BATCH] unsettled
    cdef size_t i, bucket, goes_on, waiting = 0
    for i in range(count):
        keys[i] = key_for(&table.keys, queries[i])
        bucket = entries[i].handle = home_bucket(&table, keys[i])
        prefetch(table.cells + bucket * BUCKET_CELLS)
    for i in range(count):
        if i + REMINDER_DISTANCE < count:  # A processor can drop a prefetch when many are waiting.
            prefetch(table.cells + entries[i + REMINDER_DISTANCE].handle * BUCKET_CELLS)
        bucket = entries[i].handle
        goes_on = look_in(&table, bucket, keys[i], &entries[i])
        if goes_on:
            prefetch(table.cells + (bucket + 1) * BUCKET_CELLS)
            prefetch(table.cells + (bucket + 2) * BUCKET_CELLS)
            unsettled[waiting] = i
            waiting += 1
    for i in unsettled[:waiting]:
        probe_from(&table, home_bucket(&table, keys[i]) + 1, keys[i], &entries[i])


cdef inline void probe_from(
    const Buckets* table, size_t bucket, uint64_t key, Entry* entry
) noexcept nogil:
    cdef size_t last = home_bucket(table, key) + table.reach
    while bucket <= last and look_in(table, bucket, key, entry):
        bucket += 1


cdef inline size_t look_in(
    const Buckets* table, size_t bucket, uint64_t key, Entry* entry
) noexcept nogil:
    """Returns 1 if the key is not here, but may be in the next bucket."""
    cdef const uint32_t* tags = table.cells + bucket * BUCKET_CELLS
    cdef unsigned found = match_eight(tags, ~<uint32_t>(EXTENDS_MASK | PASSED), tag_of(key))
    if table.high_keys:  # That column ends the bucket, and may start within its last eight cells.
        found &= match_eight(tags + 8, NONE, key >> TAG_KEY_BITS) >> (table.high_keys - 8)
    found &= (1u << table.slots) - 1
    cdef size_t missed = found == 0
    cdef size_t slot = trailing_zeros(found | missed)
    read_slot(table, tags + slot, entry)
    entry.handle = (bucket * table.slots + slot) | -missed  # NONE.
    return missed & tags[flagged_slot(table, key)] // PASSED
