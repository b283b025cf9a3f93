"""Passes NumPy arrays in and out, without the bulk of typed memoryviews."""

from cpython.buffer cimport PyBUF_C_CONTIGUOUS, PyBuffer_Release, PyObject_GetBuffer
from libc.string cimport memcpy


cdef inline void* address(array, str dtype, size_t count) except? NULL:
    """Where a contiguous array of `count` or more items starts. Keep the array alive."""
    cdef Py_buffer view
    if array.dtype != dtype or <size_t>array.size < count:
        raise ValueError(f"expected {count} items of {dtype}, not {array.size} of {array.dtype}")
    PyObject_GetBuffer(array, &view, PyBUF_C_CONTIGUOUS)
    cdef void* start = view.buf
    PyBuffer_Release(&view)
    return start


cdef inline object copy_into(array, const void* source):
    """Fills a new array from memory that holds as many items."""
    if array.size:
        memcpy(address(array, array.dtype.name, 0), source, array.nbytes)
    return array
