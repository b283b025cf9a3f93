"""The C interface of lmsearch, for Cython. `lmsearch.h` explains it."""

from libc.stddef cimport ptrdiff_t
from libc.stdint cimport uint32_t, uint64_t


cdef extern from "lmsearch.h":
    enum:
        LMS_VERSION
        LMS_UNKNOWN_ID, LMS_START_ID, LMS_END_ID, LMS_FIRST_WORD_ID
        LMS_WORD, LMS_BOS, LMS_EOS
        LMS_OK, LMS_NO, LMS_FAILED

    ctypedef struct LmsScorer
    ctypedef struct LmsChart

    ctypedef struct LmsText:
        const char* start
        size_t size

    ctypedef struct LmsState:
        uint32_t left, right

    ctypedef struct LmsSymbol:
        int kind
        LmsText word

    ctypedef struct LmsSide:
        const LmsSymbol* symbols
        size_t size

    ctypedef struct LmsValue:
        LmsText name
        double value

    ctypedef struct LmsRule:
        LmsSide target, source
        const LmsValue* features
        size_t feature_count
        double score
        uint64_t tag

    ctypedef struct LmsApplication:
        size_t bundle
        const size_t* children

    ctypedef struct LmsPlace:
        LmsText label
        ptrdiff_t start, stop

    ctypedef struct LmsHypothesis:
        double score
        LmsState state

    ctypedef struct LmsDerivation:
        double score
        const LmsText* words
        size_t word_count
        const LmsValue* features
        size_t feature_count
        const uint64_t* tags
        size_t tag_count

    ctypedef struct LmsEdge:
        size_t arity
        LmsPlace place

    ctypedef struct LmsFeature:
        const char* const* names
        size_t name_count
        int (*score)(
            void* data, const LmsEdge* edge, const uint64_t* children, double* values,
            uint64_t* state
        ) except -1 nogil
        int (*finish)(void* data, uint64_t state, double* values) except -1 nogil
        int (*estimate)(void* data, const LmsEdge* edge, double* values) except -1 nogil
        void (*release)(void* data) noexcept
        void* data

    ctypedef struct LmsEntry:
        float prob, backoff, rest
        bint extends_left, extends_right

    ctypedef struct LmsBackend:
        int order
        const LmsText* words
        size_t word_count
        int (*lookup)(
            void* data, const uint32_t* ngram, size_t length, LmsEntry* entry
        ) except -1 nogil
        void (*release)(void* data) noexcept
        void* data

    ctypedef struct LmsApi:
        LmsScorer* (*open_scorer)(object model) except NULL
        void (*close_scorer)(LmsScorer* scorer) noexcept
        ptrdiff_t (*word_id)(LmsScorer* scorer, LmsText word) except -1 nogil
        int (*append)(
            LmsScorer* scorer, LmsState* state, size_t word, double* score
        ) except -1 nogil
        int (*join)(
            LmsScorer* scorer, LmsState* state, LmsState after, double* score
        ) except -1 nogil

        LmsChart* (*open_chart)(object chart) except NULL
        void (*close_chart)(LmsChart* chart) noexcept
        ptrdiff_t (*add_bundle)(LmsChart* chart, const LmsRule* rules, size_t count) except -1 nogil
        ptrdiff_t (*fill)(
            LmsChart* chart, const LmsApplication* edges, size_t count, const LmsPlace* place
        ) except -1 nogil
        int (*hypothesis)(
            LmsChart* chart, size_t cell, size_t rank, LmsHypothesis* found
        ) except -1 nogil
        int (*finish)(LmsChart* chart, size_t root) except -1 nogil
        int (*derivation)(LmsChart* chart, size_t rank, LmsDerivation* found) except -1 nogil
        object (*cell)(LmsChart* chart, size_t cell)

        object (*feature)(const LmsFeature* feature)
        object (*backend)(const LmsBackend* backend)
        int (*target)(const LmsEdge* edge, LmsSide* side) except -1 nogil
        int (*source)(const LmsEdge* edge, LmsSide* side) except -1 nogil
        int (*fail)(const char* cause) except -1 nogil

    const LmsApi* lms_import() except NULL
