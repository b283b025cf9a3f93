from ..core cimport Index, Word, WordView

cpdef enum:
    NO_WORD = 3  # It stands around each sentence, and is what an unaligned word translates.
    GAP = NO_WORD  # In a pattern, which never holds the end of a sentence.
    MAX_SYMBOLS = 10
    MAX_SPAN = 100  # So that a position in a rule fits a byte.


# One language's sentences, end to end. A position is a place in `words`.
cdef struct Side:
    const Word* words
    const Index* link_starts  # By position, where its links start, and then where the last's end.
    const Index* links  # Positions in the other side.
    const WordView* vocabulary

# In -log10.
cdef struct WordCosts:
    float target_given_source
    float source_given_target

# The pairs of words that are ever linked, in order of source word and then of target word.
cdef struct Lexicon:
    const Index* starts  # By source word.
    const Word* targets
    const WordCosts* costs

cdef struct RuleShape:
    Index span  # Of a phrase, in words of either side.
    Index symbols  # Of a source side.
    Index gaps
    Index samples


cdef class Bitext:
    cdef Side source
    cdef Side target
    cdef Lexicon lexicon
    cdef tuple owners  # Of the arrays.
