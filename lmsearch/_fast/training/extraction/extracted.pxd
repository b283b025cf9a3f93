from libc.stdint cimport uint8_t
from libcpp.vector cimport vector

from ..core cimport Index, Range
from ..forest cimport Token

cdef enum:
    E_GIVEN_F
    SAMPLE_COUNT
    RULE_COUNT
    LEXICAL_F_GIVEN_E
    LEXICAL_E_GIVEN_F
    IS_SOURCE_SINGLETON
    IS_SINGLETON
    UNALIGNED_SOURCE
    UNALIGNED_TARGET
    FEATURE_COUNT

cdef enum:
    VALUE_SCALE = 100_000  # Values are whole numbers of these parts, so that text loses nothing.


cdef struct ShortLink:
    uint8_t source
    uint8_t target

cdef struct SourceSide:
    Index pattern  # Which of those that were asked for gave it.
    Range tokens
    Range rules

cdef struct ExtractedRule:
    Range target
    Range links
    Index values[<int>FEATURE_COUNT]


cdef class Extracted:
    cdef Bitext bitext
    cdef vector[SourceSide] sides  # In order of pattern.
    cdef vector[ExtractedRule] rules
    cdef vector[Token] tokens  # A word has its number in the bitext.
    cdef vector[ShortLink] links
