"""Extracted rules and their features. All but the last two have cdec's names and meanings."""

cimport cython
from libc.math cimport log10
from libc.string cimport memset

from ..core cimport Word
from ..forest cimport is_gap

FEATURES = (
    "EgivenFCoherent",
    "SampleCountF",
    "CountEF",
    "MaxLexFgivenE",
    "MaxLexEgivenF",
    "IsSingletonF",
    "IsSingletonFE",
    "UnalignedF",
    "UnalignedE",
)


cdef struct Occurrences:
    Index samples  # Occurrences of the pattern that were looked at.
    Index side  # Extractions of any rule with this source side.
    Index rule


@cython.final
cdef class Extracted:
    def __cinit__(self, Bitext bitext not None):
        self.bitext = bitext

    def __len__(self):
        return self.rules.size()

    def patterns(self):
        """For each source side, the number of the pattern that gave it."""
        return [self.sides[side].pattern for side in range(self.sides.size())]


cdef inline Index in_parts(double value) noexcept nogil:
    return <Index>(value * <double>VALUE_SCALE + 0.5)


cdef void put_count_features(ExtractedRule* rule, Occurrences counts) noexcept nogil:
    rule.values[<int>E_GIVEN_F] = in_parts(log10(<double>counts.samples / counts.rule))
    rule.values[<int>SAMPLE_COUNT] = in_parts(log10(1.0 + counts.samples))
    rule.values[<int>RULE_COUNT] = in_parts(log10(1.0 + counts.rule))
    rule.values[<int>IS_SOURCE_SINGLETON] = in_parts(counts.side == 1)
    rule.values[<int>IS_SINGLETON] = in_parts(counts.rule == 1)


cdef void put_lexical_features(Extracted found, Range source, ExtractedRule* rule) noexcept nogil:
    """Each word costs what its likeliest partner in the rule, or no word at all, makes it cost."""
    cdef const Lexicon* lexicon = &found.bitext.lexicon
    cdef Word words[<int>MAX_SYMBOLS]
    cdef float least_by_source[<int>MAX_SYMBOLS]
    cdef size_t count = 0
    cdef double forward = 0
    cdef double backward = 0
    cdef WordCosts costs
    cdef Index position, index
    cdef float least
    for position in range(source.begin, source.end):
        if not is_gap(found.tokens[position]):
            words[count] = found.tokens[position]
            least_by_source[count] = costs_of(lexicon, words[count], NO_WORD).source_given_target
            count += 1
    for position in range(rule.target.begin, rule.target.end):
        if not is_gap(found.tokens[position]):
            least = costs_of(lexicon, NO_WORD, found.tokens[position]).target_given_source
            for index in range(count):
                costs = costs_of(lexicon, words[index], found.tokens[position])
                least = min(least, costs.target_given_source)
                least_by_source[index] = min(least_by_source[index], costs.source_given_target)
            forward += least
    for index in range(count):
        backward += least_by_source[index]
    rule.values[<int>LEXICAL_E_GIVEN_F] = in_parts(forward)
    rule.values[<int>LEXICAL_F_GIVEN_E] = in_parts(backward)


cdef void put_unaligned_features(Extracted found, Range source, ExtractedRule* rule) noexcept nogil:
    """How many of each side's words have no link."""
    cdef bint is_source_linked[<int>MAX_SYMBOLS]
    cdef bint is_target_linked[<int>MAX_SPAN]
    cdef Index link
    memset(is_source_linked, 0, width_of(source) * sizeof(bint))
    memset(is_target_linked, 0, width_of(rule.target) * sizeof(bint))
    for link in range(rule.links.begin, rule.links.end):
        is_source_linked[found.links[link].source] = True
        is_target_linked[found.links[link].target] = True
    rule.values[<int>UNALIGNED_SOURCE] = in_parts(count_unlinked(found, source, is_source_linked))
    rule.values[<int>UNALIGNED_TARGET] = in_parts(
        count_unlinked(found, rule.target, is_target_linked)
    )


cdef inline Index count_unlinked(Extracted found, Range side, const bint* is_linked) noexcept nogil:
    cdef Index count = 0
    cdef Index place
    for place in range(width_of(side)):
        count += not is_linked[place] and not is_gap(found.tokens[side.begin + place])
    return count
