"""Numbers the n-grams that one search meets, so that the store is asked about each only once.

A left or right state is then a single number whatever the order, states compare exactly in one
instruction, and every kind of store searches at nearly the same speed.
"""

from ..core cimport as_index


cdef class GramCache:
    def __cinit__(self, Store store not None, size_t expected, bint minimize=True):
        self.store = store
        self.minimize = minimize
        self.matches.reset(expected)
        self.grams.reserve(expected)
        self.grams.resize(NO_WORDS + 1)
        self.sentence_end = match(self, NO_WORDS, SENTENCE_END)
        cdef Index start = match(self, NO_WORDS, SENTENCE_START)
        self.sentence_start = self.grams[start].context

    cdef Py_ssize_t discover(self, Index context, Word word) except -1 nogil:
        cdef Gram before = self.grams[context]
        cdef Index gram = NO_WORDS
        cdef Entry entry
        if context == NO_WORDS:
            self.queries += 1
            self.store.find(1, Query(0, word), &entry)
            gram = self.add(NO_WORDS, NO_WORDS, word, &entry)
        elif not self.minimize:
            gram = self.discover_unminimized(context, word)
        else:
            gram = match(self, before.suffix, word)
            if could_be_stored(&before, &self.grams[gram]):
                self.queries += 1
                self.store.find(
                    before.length + 1, Query(self.grams[gram].handle, before.first), &entry
                )
                if entry.handle != NONE:
                    gram = self.add(context, gram, word, &entry)
        return self.matches.setdefault(context, word, gram)

    cdef Py_ssize_t discover_unminimized(self, Index context, Word word) except -1 nogil:
        """Makes up an n-gram that the store lacks, so that no state ever drops a word."""
        cdef Gram before = self.grams[context]
        cdef Index suffix = match(self, before.suffix, word)
        cdef Entry entry = Entry(NONE, 0, 0, 0, 0)
        if context == self.sentence_end:
            return suffix
        if before.handle != NONE and self.grams[suffix].handle != NONE:
            self.queries += 1
            self.store.find(
                before.length + 1, Query(self.grams[suffix].handle, before.first), &entry
            )
        if entry.handle != NONE:
            return self.add(context, suffix, word, &entry)
        cdef double prob = log_prob(self, context, suffix)
        entry = Entry(NONE, prob, 0, prob, 0)
        cdef Index gram = self.add(context, suffix, word, &entry)
        self.grams[gram].prob = prob  # Not rounded, so that no sentence's score changes.
        return gram

    cdef Py_ssize_t add(
        self, Index prefix, Index suffix, Word last, const Entry* entry
    ) except -1 nogil:
        cdef Index number = as_index(self.grams.size(), MAX_GRAMS)
        cdef Gram gram
        gram.prob = entry.prob
        gram.rest = entry.rest
        gram.handle = entry.handle
        gram.prefix = prefix
        gram.suffix = suffix
        gram.first = last if prefix == NO_WORDS else self.grams[prefix].first
        gram.last = last
        gram.length = self.grams[prefix].length + 1
        gram.extends = entry.extends
        if not self.minimize:
            gram.rest = entry.rest if entry.extends & EXTENDS_LEFT else entry.prob
            gram.extends = EXTENDS_LEFT | EXTENDS_RIGHT
        if gram.length == self.store.order:
            gram.extends = 0
        gram.backoffs = self.grams[suffix].backoffs + entry.backoff
        gram.context = number if gram.extends & EXTENDS_RIGHT else self.grams[suffix].context
        if last == SENTENCE_END:
            # Nothing continues past the end, but the right state must show that it is there.
            gram.extends &= ~EXTENDS_RIGHT
            gram.backoffs = 0
            gram.context = number if suffix == NO_WORDS else self.sentence_end
        self.grams.push_back(gram)
        return number


cdef inline bint could_be_stored(const Gram* prefix, const Gram* suffix) noexcept nogil:
    return (
        suffix.length == prefix.length
        and suffix.extends & EXTENDS_LEFT
        and prefix.extends & EXTENDS_RIGHT
    )
