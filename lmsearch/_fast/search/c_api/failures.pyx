"""How a user's C function says why it failed."""

from cpython.exc cimport PyErr_Occurred


class CallbackFailure(Exception):
    """From `fail`, until the caller of the function says whose it was."""


cdef int c_fail(const char* cause) except -1 nogil:
    with gil:
        raise CallbackFailure(cause.decode("utf-8", "replace"))


cdef str cause_of_failure(int status):
    """Call it before any other Python. An exception of the function's own goes on unchanged."""
    try:
        raise_pending()
    except CallbackFailure as failure:
        return str(failure)
    return f"it returned {status}"


cdef int raise_pending() except -1:
    return -1 if PyErr_Occurred() else 0
