"""Several models as one, so that every search, state and estimate heeds them all.

A weighted sum of backoff models is itself a backoff model. It stores each n-gram that any of them
does, with the sum of their scores for its last word, backed off where need be, and the sum of their
backoffs. These are worked out as they are asked for, so one store serves one thread at a time.
"""

cimport cython
from cpython.ref cimport PyObject
from libc.stdint cimport uint8_t
from libcpp.vector cimport vector

from ..core cimport NONE, Index, PairMap, Text, Word, Words, address, as_index, spelling_of, str_of
from ..core cimport text_of
from ..lm cimport EXTENDS_LEFT, EXTENDS_RIGHT, SENTENCE_END, SENTENCE_START, UNKNOWN, Entry, Query
from ..lm cimport Store, Vocabulary, find_word

from lmsearch._fast.lm import SPECIAL_WORDS

cdef enum:
    NO_GRAM = 0  # The n-gram of no words.

cdef struct JointGram:
    Index prefix  # Less its last word.
    Index suffix  # Less its first word.
    Word first
    bint is_known  # Whether its parts and its entry have been worked out.
    Entry entry

# What one model makes of a JointGram.
cdef struct GramPart:
    double prob  # After any backing off.
    float backoff, rest
    Index handle  # NONE if the model does not store it.
    uint8_t extends


@cython.final
cdef class Member:
    """`share` is its part of each joint score. `word_map` is a `WordMap`, or None."""

    cdef readonly Store store
    cdef double share, unknown_weight
    cdef Vocabulary words, classes  # None unless it sees words through a map.
    cdef const Word* class_of  # By word.
    cdef object word_map

    def __cinit__(self, Store store not None, double share, double unknown_weight, word_map):
        self.store, self.share, self.unknown_weight = store, share, unknown_weight
        if word_map is not None:
            self.word_map, self.words, self.classes = word_map, word_map.words, word_map.classes
            self.class_of = <const Word*>address(word_map.class_of, "uint32", len(self.words))

    cdef Py_ssize_t number(self, Text word) except -1 nogil:
        if self.words is not None:
            word = spelling_of(&self.classes.view, self.class_of[find_word(&self.words.view, word)])
        return self.store.number(word)


@cython.final
cdef class JointStore(Store):
    cdef readonly tuple members
    cdef vector[PyObject*] in_reach  # The members, without the GIL.
    cdef size_t size
    cdef Words spellings  # By word: the first that was met of those that no member tells apart.
    cdef Words numberings  # By word: each member's number for it, as bytes.
    cdef vector[Word] member_words  # By word and then member.
    cdef vector[double] unknown_costs  # By word: the weights of the members that lack it.
    cdef vector[JointGram] grams
    cdef vector[GramPart] parts  # By gram and then member.
    cdef PairMap gram_of  # By suffix and first word.
    cdef vector[Index] asked, fresh, candidates  # The rest is scratch.
    cdef vector[Query] queries
    cdef vector[Entry] entries
    cdef vector[Word] numbers

    def __cinit__(self, tuple members not None):
        cdef Member member
        self.members, self.size, self.order = members, len(members), 1
        for member in members:
            self.in_reach.push_back(<PyObject*>member)
            self.order = max(self.order, member.store.order)
            self.start_score += member.share * member.store.start_score
        self.gram_of.reset(0)
        self.grams.resize(NO_GRAM + 1)
        self.parts.resize(self.size)
        self.numbers.resize(self.size + 1)  # One more, which tells markers apart with no member.
        self.number(text_of(SPECIAL_WORDS[UNKNOWN]))
        for marker in (SENTENCE_START, SENTENCE_END):
            self.numbers.assign(self.size + 1, <Word>marker)
            self.add_word(text_of(SPECIAL_WORDS[marker]))
        self.numbers[self.size] = UNKNOWN

    cdef Py_ssize_t number(self, Text word) except -1 nogil:
        cdef size_t member
        for member in range(self.size):
            self.numbers[member] = (<Member>self.in_reach[member]).number(word)
        return self.add_word(word)

    cdef Py_ssize_t add_word(self, Text spelling) except -1 nogil:
        """The word that the members know by `numbers`."""
        cdef const char* start = <const char*>self.numbers.data()
        cdef Word word = self.numberings.add(Text(start, start + (self.size + 1) * sizeof(Word)))
        cdef double cost = 0
        cdef size_t member
        if word == self.unknown_costs.size():
            self.spellings.add(spelling)
            self.member_words.resize((word + 1) * self.size)
            for member in range(self.size):
                self.member_words[word * self.size + member] = self.numbers[member]
                if self.numbers[member] == UNKNOWN:
                    cost += (<Member>self.in_reach[member]).unknown_weight
            self.unknown_costs.push_back(cost)
        return word

    cdef str spelling(self, Word word):
        return str_of(self.spellings.spelling(word))

    cpdef size_t word_count(self) noexcept:
        return self.unknown_costs.size()

    cdef int find(self, int length, Query query, Entry* entry) except -1 nogil:
        return self.find_many(length, 1, &query, entry)

    cdef int find_many(
        self, int length, size_t count, const Query* queries, Entry* entries
    ) except -1 nogil:
        """Each n-gram's prefix must have been found before, as its suffix has."""
        cdef size_t index
        cdef Index gram
        self.asked.resize(count)
        self.fresh.clear()
        for index in range(count):
            gram = self.gram(queries[index].suffix if length > 1 else NO_GRAM, queries[index].first)
            self.asked[index] = gram
            if not self.grams[gram].is_known:
                self.fresh.push_back(gram)
        for index in range(self.size):
            self.ask_member(index, length)
        for gram in self.fresh:
            self.sum_parts(gram)
        for index in range(count):
            entries[index] = self.grams[self.asked[index]].entry
        return 0

    cdef Py_ssize_t gram(self, Index suffix, Word first) except -1 nogil:
        cdef Index number = as_index(self.grams.size())
        cdef JointGram* made
        self.grams.resize(number + 1)
        cdef Index found = self.gram_of.setdefault(suffix, first, number)
        if found != number:
            self.grams.pop_back()
            return found
        made = &self.grams[number]
        made.suffix, made.first = suffix, first
        if suffix != NO_GRAM:
            made.prefix = self.gram_of.get(self.grams[suffix].prefix, first)
        return number

    cdef int ask_member(self, size_t member, int length) except -1 nogil:
        """Gives each fresh n-gram this member's part."""
        cdef const GramPart* prefix
        cdef const GramPart* suffix
        cdef const JointGram* gram
        cdef Index number
        cdef size_t index
        self.parts.resize(self.grams.size() * self.size)
        self.candidates.clear()
        self.queries.clear()
        for number in self.fresh:
            gram = &self.grams[number]
            prefix, suffix = part_of(self, gram.prefix, member), part_of(self, gram.suffix, member)
            part_of(self, number, member)[0] = backed_off(prefix.backoff + suffix.prob)
            if length == 1 or (prefix.extends & EXTENDS_RIGHT and suffix.extends & EXTENDS_LEFT):
                self.candidates.push_back(number)
                self.queries.push_back(
                    Query(suffix.handle, self.member_words[gram.first * self.size + member])
                )
        if self.queries.empty():
            return 0
        self.entries.resize(self.queries.size())
        (<Member>self.in_reach[member]).store.find_many(
            length, self.queries.size(), self.queries.data(), self.entries.data()
        )
        cdef bint is_longest = length == (<Member>self.in_reach[member]).store.order
        for index in range(self.queries.size()):
            if self.entries[index].handle != NONE:
                part_of(self, self.candidates[index], member)[0] = stored(
                    &self.entries[index], is_longest
                )
        return 0

    cdef void sum_parts(self, Index gram) noexcept nogil:
        cdef double prob = 0, backoff = 0, rest = 0, share
        cdef bint is_stored = not self.size
        cdef const GramPart* part
        cdef uint8_t extends = 0
        cdef size_t member
        for member in range(self.size):
            part, share = part_of(self, gram, member), (<Member>self.in_reach[member]).share
            prob += share * part.prob
            backoff += share * part.backoff
            rest += share * part.rest
            extends |= part.extends
            is_stored |= part.handle != NONE
        self.grams[gram].entry = Entry(gram if is_stored else NONE, prob, backoff, rest, extends)
        self.grams[gram].is_known = True


cdef inline GramPart* part_of(JointStore store, Index gram, size_t member) noexcept nogil:
    return &store.parts[gram * store.size + member]


cdef inline GramPart backed_off(double prob) noexcept nogil:
    return GramPart(prob, 0, prob, NONE, 0)


cdef inline GramPart stored(const Entry* entry, bint is_longest) noexcept nogil:
    if is_longest:
        return GramPart(entry.prob, 0, entry.prob, entry.handle, 0)
    cdef float rest = entry.rest if entry.extends & EXTENDS_LEFT else entry.prob
    return GramPart(entry.prob, entry.backoff, rest, entry.handle, entry.extends)
