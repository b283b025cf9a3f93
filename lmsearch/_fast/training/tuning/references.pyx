"""The counts of BLEU (Papineni et al., 2002) as sacreBLEU has them, or of word error rate."""

cimport cython
from libc.math cimport exp, log
from libcpp.vector cimport vector

from ..core cimport NONE, Index, PairMap, Word, Words, text_of

cdef enum:
    ORDER = 4

# For word error rate, the first of `matches` is the reference's length less the edits.
cdef struct Statistics:
    float length
    float reference_length  # Of the closest reference, or the shorter of two.
    float matches[<int>ORDER]

cdef struct Totals:
    double length
    double reference_length
    double matches[<int>ORDER]
    double ngrams[<int>ORDER]


cdef inline void add_to(Totals* totals, const Statistics* sentence) noexcept nogil:
    cdef int n
    totals.length += sentence.length
    totals.reference_length += sentence.reference_length
    for n in range(<int>ORDER):
        totals.matches[n] += sentence.matches[n]
        totals.ngrams[n] += max(sentence.length - n, 0)


cdef inline Totals totals_of(double each) noexcept nogil:
    cdef Totals totals
    cdef int n
    totals.length = totals.reference_length = each
    for n in range(<int>ORDER):
        totals.matches[n] = totals.ngrams[n] = each
    return totals


cdef inline double bleu_of(const Totals* totals) noexcept nogil:
    """From 0 to 1. Orders with no match count a half, a quarter and so on."""
    cdef double product = 1
    cdef double stand_in = 1
    cdef int n
    if not totals.matches[0] or not totals.ngrams[<int>ORDER - 1]:
        return 0
    for n in range(<int>ORDER):
        if not totals.matches[n]:
            stand_in /= 2
        product *= (totals.matches[n] or stand_in) / totals.ngrams[n]
    return exp(min(1 - totals.reference_length / totals.length, 0) + log(product) / <int>ORDER)


cdef Index edits_between(vector[Word]& one, vector[Word]& other) except? 0:
    """Levenshtein's distance."""
    cdef vector[Index] row = range(other.size() + 1)
    cdef Index diagonal
    cdef size_t i, j
    for i in range(one.size()):
        diagonal, row[0] = row[0], i + 1
        for j in range(other.size()):
            diagonal, row[j + 1] = row[j + 1], min(
                row[j] + 1, row[j + 1] + 1, diagonal + (one[i] != other[j])
            )
    return row.back()


@cython.final
cdef class References:
    """A trie of n-grams for each sentence, whose root has the sentence's number.

    Texts are split by `str.split`, as in sacreBLEU, and so also at no-break spaces.
    """

    cdef Words words
    cdef PairMap branches  # (node, word) -> node.
    cdef vector[Index] most  # By node, its n-gram's highest count in any one reference.
    cdef vector[Index] seen  # By node. It is all zeros between calls.
    cdef vector[Index] visited
    cdef vector[vector[vector[Word]]] texts  # By sentence.
    cdef bint counts_edits

    def __cinit__(self, list references not None, bint counts_edits=False):
        cdef Index sentence, node
        self.branches.reset(0)
        self.most.resize(len(references))
        self.seen.resize(len(references))
        self.texts.resize(len(references))
        self.counts_edits = counts_edits
        for sentence in range(len(references)):
            for text in references[sentence]:
                self.add(sentence, text.split())
                for node in self.visited:
                    self.most[node] = max(self.most[node], self.seen[node])
                self.forget()

    def __len__(self):
        return self.texts.size()

    def quality(self, texts):
        """Of a translation of each sentence: BLEU, or 100 less the word error rate."""
        cdef Totals totals = totals_of(0)
        cdef Statistics statistics
        for sentence, text in zip(range(len(self)), texts, strict=True):
            self.compare(sentence, text, &statistics)
            add_to(&totals, &statistics)
        return 100 * self.quality_of(&totals)

    cdef inline double quality_of(self, const Totals* totals) noexcept nogil:
        return totals.matches[0] / totals.reference_length if self.counts_edits else bleu_of(totals)

    cdef int add(self, Index sentence, list words) except -1:
        cdef vector[Word] numbers = [self.words.add(text_of(word)) for word in words]
        cdef size_t start, position
        cdef Index node
        for start in range(numbers.size()):
            node = sentence
            for position in range(start, min(start + <size_t>ORDER, numbers.size())):
                node = self.branches.setdefault(node, numbers[position], self.most.size())
                if node == self.most.size():
                    self.most.push_back(0)
                    self.seen.push_back(0)
                self.visit(node)
        self.texts[sentence].push_back(numbers)
        return 0

    cdef int compare(self, Index sentence, str text, Statistics* statistics) except -1:
        cdef vector[Word] numbers
        cdef size_t start, n
        cdef Index node
        for word in text.split():
            numbers.push_back(self.words.find(text_of(word)))
        statistics.length = numbers.size()
        statistics.reference_length = self.closest_length(sentence, numbers.size())
        for n in range(<size_t>ORDER):
            statistics.matches[n] = 0
        if self.counts_edits:
            return self.count_edits(sentence, numbers, statistics)
        for start in range(numbers.size()):
            node = sentence
            for n in range(min(<size_t>ORDER, numbers.size() - start)):
                node = self.branches.get(node, numbers[start + n])
                if node == NONE:
                    break
                self.visit(node)
                statistics.matches[n] += self.seen[node] <= self.most[node]
        self.forget()
        return 0

    cdef int count_edits(self, Index sentence, vector[Word]& words, Statistics* found) except -1:
        """Against the reference that takes the fewest."""
        cdef Index edits, fewest = NONE
        cdef size_t number
        for number in range(self.texts[sentence].size()):
            edits = edits_between(words, self.texts[sentence][number])
            if edits < fewest:
                fewest, found.reference_length = edits, self.texts[sentence][number].size()
        found.matches[0] = found.reference_length - fewest
        return 0

    cdef Py_ssize_t closest_length(self, Index sentence, long length) except -1:
        cdef long other, best = self.texts.at(sentence).at(0).size()
        cdef size_t number
        for number in range(self.texts[sentence].size()):
            other = self.texts[sentence][number].size()
            if abs(other - length) < abs(best - length) + (other < best):
                best = other
        return best

    cdef inline int visit(self, Index node) except -1:
        self.visited.push_back(node)
        self.seen[node] += 1
        return 0

    cdef void forget(self) noexcept:
        cdef Index node
        for node in self.visited:
            self.seen[node] = 0
        self.visited.clear()
