"""Views of an aligned bitext's arrays, which can lie in a mapped file."""

from libcpp.algorithm cimport lower_bound

from ..core cimport address
from ..lm cimport Vocabulary

cdef enum:
    UNSEEN_COST = 99


cdef class Bitext:
    def __cinit__(self, source, target, lexicon):
        self.owners = source, target, lexicon
        self.source, self.target = side_of(source), side_of(target)
        self.lexicon = Lexicon(
            <const Index*>address(lexicon.starts, "uint32", len(source.vocabulary) + 1),
            <const Word*>address(lexicon.targets, "uint32", lexicon.starts[-1]),
            <const WordCosts*>address(lexicon.costs, "float32", 2 * lexicon.targets.size),
        )


cdef Side side_of(side) except *:
    cdef Vocabulary vocabulary = side.vocabulary
    return Side(
        <const Word*>address(side.words, "uint32", 1),
        <const Index*>address(side.link_starts, "uint32", side.words.size + 1),
        <const Index*>address(side.links, "uint32", side.link_starts[-1]),
        &vocabulary.view,
    )


cdef RuleShape limits_of(limits) except *:
    if limits.max_symbols > MAX_SYMBOLS or limits.max_span > MAX_SPAN:
        raise ValueError("the rules would not fit their arrays")
    return RuleShape(limits.max_span, limits.max_symbols, limits.max_gaps, limits.samples)


cdef inline WordCosts costs_of(const Lexicon* lexicon, Word source, Word target) noexcept nogil:
    cdef const Word* end = lexicon.targets + lexicon.starts[source + 1]
    cdef const Word* found = lower_bound(lexicon.targets + lexicon.starts[source], end, target)
    if found == end or found[0] != target:
        return WordCosts(UNSEEN_COST, UNSEEN_COST)
    return lexicon.costs[found - lexicon.targets]
