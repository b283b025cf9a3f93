"""A compiled feature that does nothing."""

from libc.stdint cimport uint64_t
from lmsearch_c cimport LMS_OK, LmsEdge, LmsFeature, lms_import

cdef const char* name = "Idle"


cdef int score(
    void* data, const LmsEdge* edge, const uint64_t* children, double* values, uint64_t* state
) except -1 nogil:
    return LMS_OK


def make():
    cdef LmsFeature functions = LmsFeature(&name, 1, score, NULL, NULL, NULL, NULL)
    return lms_import().feature(&functions)
