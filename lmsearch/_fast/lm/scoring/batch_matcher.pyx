"""`match` for many words at once, an order at a time, so that the store's cache misses overlap."""

cimport cython

from ..core cimport NONE


@cython.final
cdef class BatchMatcher:
    def __cinit__(self, GramCache cache not None):
        self.cache = cache

    cdef int match_all(self, WordAfter* requests, size_t count) except -1 nogil:
        cdef vector[Candidate] shorter
        cdef Candidate candidate
        cdef WordAfter* request
        cdef Index number
        cdef int length = 2
        self.candidates.clear()
        for number in range(count):
            if self.cache.minimize:
                self.consider(requests, number, length)
            else:
                request = requests + number
                request.matched = match(self.cache, request.context, request.word)
        while not self.candidates.empty():
            self.ask_store(requests, length)
            length += 1
            shorter.swap(self.candidates)
            self.candidates.clear()
            for candidate in shorter:
                request = requests + candidate.request
                request.matched = self.cache.matches.get(candidate.context, request.word)
                self.consider(requests, candidate.request, length)
        return 0

    cdef int consider(self, const WordAfter* requests, Index request, int length) except -1 nogil:
        """Makes a request a candidate, if it could match an n-gram of this length."""
        cdef const Gram* grams = self.cache.grams.data()
        cdef const Gram* matched = grams + requests[request].matched
        cdef Index context = requests[request].context
        if matched.length != length - 1:
            return 0
        while grams[context].length >= length:
            context = grams[context].suffix
        if could_be_stored(grams + context, matched):
            self.candidates.push_back(Candidate(request, context))
        return 0

    cdef int ask_store(self, const WordAfter* requests, int length) except -1 nogil:
        """Puts every candidate in the cache."""
        cdef const WordAfter* request
        cdef Candidate candidate
        cdef Index gram, first
        cdef size_t i
        self.unknown.clear()
        self.queries.clear()
        self.is_asked.reset(self.candidates.size())
        for candidate in self.candidates:
            request = requests + candidate.request
            if self.cache.matches.get(candidate.context, request.word) != NONE:
                continue
            first = self.is_asked.setdefault(candidate.context, request.word, candidate.request)
            if first == candidate.request:
                self.unknown.push_back(candidate)
                self.queries.push_back(Query(
                    self.cache.grams[request.matched].handle,
                    self.cache.grams[candidate.context].first,
                ))
        self.entries.resize(self.queries.size())
        self.cache.store.find_many(
            length, self.queries.size(), self.queries.data(), self.entries.data()
        )
        self.cache.queries += self.queries.size()
        for i in range(self.unknown.size()):
            candidate = self.unknown[i]
            request, gram = requests + candidate.request, requests[candidate.request].matched
            if self.entries[i].handle != NONE:
                gram = self.cache.add(candidate.context, gram, request.word, &self.entries[i])
            self.cache.matches.setdefault(candidate.context, request.word, gram)
        return 0
