"""The table of functions that `lmsearch.h` declares."""

from cpython.pycapsule cimport PyCapsule_New
from lmsearch_c cimport LMS_VERSION, LmsApi, LmsBackend

C_VERSION = LMS_VERSION

cdef LmsApi c_api
cdef object c_hooks  # What the functions need of the Python layer.


def c_table(hooks):
    global c_hooks
    c_hooks = hooks
    c_api.open_scorer, c_api.close_scorer = c_open_scorer, c_close_scorer
    c_api.word_id, c_api.append, c_api.join = c_word_id, c_append, c_join
    c_api.open_chart, c_api.close_chart = c_open_chart, c_close_chart
    c_api.add_bundle, c_api.fill, c_api.hypothesis = c_add_bundle, c_fill, c_hypothesis
    c_api.finish, c_api.derivation, c_api.cell = c_finish, c_derivation, c_cell
    c_api.feature, c_api.backend, c_api.fail = c_feature, c_backend, c_fail
    c_api.target, c_api.source = c_target, c_source
    return PyCapsule_New(&c_api, "lmsearch.h", NULL)


cdef object c_backend(const LmsBackend* functions):
    cdef CompiledLookup lookup = lookup_of(functions)
    backend = c_hooks.make_backend(lookup)
    lookup.functions.release = functions.release
    return backend
