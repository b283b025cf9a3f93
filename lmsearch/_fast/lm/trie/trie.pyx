"""The small store: a reverse trie whose branches are in compact hash tables."""

from libc.stdint cimport uint8_t, uint16_t, uint64_t

from ..core cimport NONE, Index, Range, Word, address, prefetch


cdef class TrieLookup(StagedStore):
    """Each of `tables` is a `trie.TrieTable`."""

    cdef PartedLevel[MAX_ORDER + 1] by_length
    cdef const Word* ranks
    cdef readonly tuple tables

    def __cinit__(self, Vocabulary vocabulary not None, tables):
        self.vocabulary = vocabulary
        self.tables = tuple(tables)
        self.order = len(self.tables)
        if not 1 <= self.order <= MAX_ORDER or self.tables[0].count != len(vocabulary):
            raise ValueError("the tables do not fit the vocabulary")
        self.ranks = <const Word*>address(self.tables[0].ranks, "uint32", len(vocabulary))
        suffix_count = 0
        for length, table in enumerate(self.tables, 1):
            view_parts(&self.by_length[length], table.parts, suffix_count)
            view_rows(&self.by_length[length], table)
            if length > 1:
                self.by_length[length].starts = view_pointers(
                    table, self.by_length[length].group_count
                )
                if table.parts[-1, 0] <= self.tables[0].ranks.max():
                    raise ValueError("a word is in no part")
            elif self.by_length[1].part_count != 1:
                raise ValueError("the unigrams are in several parts")
            suffix_count = table.count

    def unpack(self, int length, suffixes, ranks):
        """Fills in each row's suffix, and the rank of its first word."""
        if not 2 <= length <= self.order:
            raise IndexError("no such level")
        cdef const PartedLevel* level = &self.by_length[length]
        cdef Index* suffix_at = <Index*>address(suffixes, "uint32", self.tables[length - 1].count)
        cdef Word* rank_at = <Word*>address(ranks, "uint32", self.tables[length - 1].count)
        cdef size_t part
        for part in range(level.part_count):
            unpack_part(level, &level.parts[part], suffix_at, rank_at)

    cdef int find_unigrams(self, size_t count, const Query* queries, Entry* found) except -1 nogil:
        cdef size_t i
        cdef const PartedLevel* level = &self.by_length[1]
        for i in range(count):
            prefetch(level.rows + row_start(level.parts, queries[i].first) // 8)
            prefetch(self.ranks + queries[i].first)
        for i in range(count):
            read_row(level, level.parts, queries[i].first, &found[i])
        return 0

    cdef int find_batch(
        self, int length, size_t count, const Query* queries, Entry* entries
    ) except -1 nogil:
        find_in_groups(&self.by_length[length], self.ranks, count, queries, entries)
        return 0


cdef void find_in_groups(
    const PartedLevel* level, const Word* ranks, size_t count, const Query* queries, Entry* entries
) noexcept nogil:
    """In stages, so that the cache misses of each overlap."""
    cdef Place[STAGED_BATCH] places
    cdef Range[STAGED_BATCH] rows
    cdef uint16_t[STAGED_BATCH] searching, found
    cdef size_t i, which, waiting, is_here, remaining = 0, found_count = 0
    for i in range(count):
        places[i] = place_of(level, queries[i].suffix, ranks[queries[i].first])
    # A prefetch waits for its page to be found. In a loop of their own, many wait at once.
    for i in range(count):
        expect_block(&level.starts, places[i].group)
    for i in range(count):
        rows[i] = rows_of(level, places[i].part, places[i].group)
        entries[i].handle, searching[remaining] = NONE, i
        remaining += rows[i].begin < rows[i].end
    for i in searching[:remaining]:
        prefetch(level.rows + row_start(places[i].part, rows[i].begin) // 8)
        prefetch(level.rows + row_start(places[i].part, rows[i].end) // 8 + SPARE_BYTES - 1)
    while remaining:  # A row of each group at a time, which leaves no branch to mispredict.
        waiting, remaining = remaining, 0
        for which in range(waiting):
            i = found[found_count] = searching[remaining] = searching[which]
            is_here = low_key_in(level, places[i].part, rows[i].begin) == places[i].low_key
            rows[i].begin += 1 - is_here
            found_count += is_here
            remaining += (1 - is_here) & (rows[i].begin < rows[i].end)
    for i in found[:found_count]:
        read_row(level, places[i].part, rows[i].begin, &entries[i])


cdef inline void read_row(
    const PartedLevel* level, const Part* part, size_t row, Entry* entry
) noexcept nogil:
    cdef uint64_t start = row_start(part, row)
    entry.handle = row
    entry.extends = read_bits(level.rows, start, level.extends_bits)
    entry.prob = value_at(level.rows, start, &level.prob)
    entry.backoff = value_at(level.rows, start, &level.backoff)
    entry.rest = value_at(level.rows, start, &level.rest)


cdef void unpack_part(
    const PartedLevel* level, const Part* part, Index* suffixes, Word* ranks
) noexcept nogil:
    cdef uint64_t group
    cdef size_t row
    cdef Range rows
    cdef Query query
    for group in range((part.keys.mask >> part.low_bits) + 1):
        rows = rows_of(level, part, part.first_group + group)
        for row in range(rows.begin, rows.end):
            query = query_for(&part.keys, group << part.low_bits | low_key_in(level, part, row))
            suffixes[row], ranks[row] = query.suffix, part.first_rank + query.first


cdef int view_parts(PartedLevel* level, parts, suffix_count) except -1:
    """`parts` has a row for each: the rank that ends it, its rows, and the low bits of its keys."""
    cdef Part* part
    cdef size_t i
    level.group_count, level.part_count = 0, len(parts)
    if not 1 <= level.part_count <= MOST_PARTS or parts.dtype != "uint32":
        raise ValueError("a level of the trie has an impossible shape")
    for i in range(MOST_PARTS):
        level.end_ranks[i] = NONE
    rank = row = 0
    for i, (end_rank, count, low_bits) in enumerate(parts.tolist()):
        if low_bits > MOST_LOW_KEY_BITS or row + count >= NONE:
            raise ValueError("a part of the trie has an impossible shape")
        part = &level.parts[i]
        part.keys = key_space(suffix_count, end_rank - rank)
        part.first_rank, part.rows, part.low_bits = rank, Range(row, row + count), low_bits
        part.first_group = level.group_count
        level.group_count += (part.keys.mask >> part.low_bits) + 1
        level.end_ranks[i] = rank = end_rank
        row += count
    return 0


cdef int view_rows(PartedLevel* level, source) except -1:
    cdef uint64_t bits, total = 0
    cdef Part* part
    cdef size_t i
    bits = level.extends_bits = source.extends_bits
    if level.extends_bits not in (0, 2):
        raise ValueError("a level of the trie has an impossible shape")
    level.prob = add_field(&bits, source.prob_palette)
    level.backoff = add_field(&bits, source.backoff_palette)
    level.rest = add_field(&bits, source.rest_palette) if source.has_rest else level.prob
    level.key_offset = bits
    for i in range(level.part_count):
        part = &level.parts[i]
        part.row_bits = bits + part.low_bits
        part.origin = total - part.rows.begin * part.row_bits
        total = row_start(part, part.rows.end)
    level.rows = <uint8_t*>address(source.rows, "uint8", total // 8 + SPARE_BYTES)
    return 0
