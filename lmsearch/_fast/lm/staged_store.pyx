"""A base for stores whose lookups take several stages, each with a cache miss."""

cdef enum:
    STAGED_BATCH = 128  # Lookups that advance in step, so that their cache misses overlap.


cdef class StagedStore(Store):
    """A subclass supplies the last two methods, for at most STAGED_BATCH queries."""

    cdef int find(self, int length, Query query, Entry* entry) except -1 nogil:
        return StagedStore.find_many(self, length, 1, &query, entry)

    cdef int find_many(
        self, int length, size_t count, const Query* queries, Entry* entries
    ) except -1 nogil:
        cdef size_t size, done = 0
        while done < count:
            size = min(count - done, <size_t>STAGED_BATCH)
            if length == 1:
                self.find_unigrams(size, queries + done, entries + done)
            else:
                self.find_batch(length, size, queries + done, entries + done)
            done += size
        return 0

    cdef int find_unigrams(self, size_t count, const Query* queries, Entry* found) except -1 nogil:
        with gil:
            raise NotImplementedError

    cdef int find_batch(
        self, int length, size_t count, const Query* queries, Entry* entries
    ) except -1 nogil:
        with gil:
            raise NotImplementedError
