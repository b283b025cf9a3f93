"""A core is a hierarchical source side less any gap at either end."""

cimport cython
from libcpp.vector cimport vector

from ..core cimport NONE, Index, Text, Word, Words, pack_words, slot_of, text_of


def list_cores(Bitext bitext not None, words, limits):
    """Each distinct core of a sentence, as a pattern, unless the bitext lacks one of its words."""
    cdef CoreLister lister = CoreLister()
    cdef size_t start
    lister.limits = limits_of(limits)
    for word in words:
        lister.words.push_back(number_in(bitext.source.vocabulary, word))
    for start in range(lister.words.size()):
        lister.extend(start, min(lister.words.size(), start + lister.limits.span), 0)
    return pack_words(&lister.cores)


cdef inline Word number_in(const WordView* vocabulary, str word) except? NONE:
    return vocabulary.slots[slot_of(vocabulary, text_of(word))]


cdef inline Text bytes_of(vector[Word]& pattern) noexcept nogil:
    return Text(<const char*>pattern.data(), <const char*>(pattern.data() + pattern.size()))


@cython.final
@cython.internal
cdef class CoreLister:
    cdef RuleShape limits
    cdef vector[Word] words
    cdef vector[Word] core
    cdef Words cores

    cdef int extend(self, size_t position, size_t end, Index gaps) except -1:
        """Adds the cores that go on with the word at `position`, and stop before `end`."""
        cdef size_t later
        if position >= end or self.words[position] == NONE:
            return 0
        self.core.push_back(self.words[position])
        self.cores.add(bytes_of(self.core))
        if self.core.size() < self.limits.symbols:
            self.extend(position + 1, end, gaps)
        if self.core.size() + 1 < self.limits.symbols and gaps < self.limits.gaps:
            self.core.push_back(GAP)
            for later in range(position + 2, end):
                self.extend(later, end, gaps + 1)
            self.core.pop_back()
        self.core.pop_back()
        return 0


# A pattern's longest stretch with no gap.
cdef struct Run:
    const Word* words
    Index length

# The run with the fewest occurrences, around which the rest of a pattern is looked for.
cdef struct Anchor:
    Index run
    Range suffixes


cdef int split_runs(const Word* pattern, size_t length, vector[Run]& runs) except -1 nogil:
    cdef size_t index
    runs.clear()
    for index in range(length):
        if pattern[index] != GAP:
            if index == 0 or pattern[index - 1] == GAP:
                runs.push_back(Run(pattern + index, 0))
            runs[runs.size() - 1].length += 1
    return 0


cdef Anchor find_anchor(Suffixes suffixes, vector[Run]& runs) noexcept nogil:
    cdef Anchor anchor = Anchor(0, Range(0, NONE))
    cdef Range found
    cdef Index run
    for run in range(runs.size()):
        found = suffixes.find(runs[run].words, runs[run].length)
        if width_of(found) < width_of(anchor.suffixes):
            anchor = Anchor(run, found)
    return anchor
