"""Views of UTF-8 text, and the words and numbers in them."""

from cpython.unicode cimport PyUnicode_AsUTF8AndSize, PyUnicode_DecodeUTF8
from libc.string cimport memcmp, strlen

cdef struct Text:
    const char* start
    const char* end


cdef bint parse_number(Text token, double* number) except -1
cdef bint parse_count(Text token, size_t* count) noexcept
cdef str quoted(Text text)


cdef inline size_t size_of(Text text) noexcept nogil:
    return text.end - text.start


cdef inline Text text_of(str string) except *:
    """A view that lives as long as the string."""
    cdef Py_ssize_t size
    cdef const char* start = PyUnicode_AsUTF8AndSize(string, &size)
    return Text(start, start + size)


cdef inline str str_of(Text text):
    return PyUnicode_DecodeUTF8(text.start, size_of(text), "replace")


cdef inline bint same_text(Text one, Text other) noexcept nogil:
    return size_of(one) == size_of(other) and memcmp(one.start, other.start, size_of(one)) == 0


cdef inline Text literal(const char* string) noexcept nogil:
    return Text(string, string + strlen(string))


cdef inline bint equals(Text text, const char* string) noexcept nogil:
    return same_text(text, literal(string))


cdef inline bint is_space(unsigned char byte) noexcept nogil:
    return byte <= c" " and (byte == c" " or byte == c"\t" or byte == c"\n" or byte == c"\r")


cdef inline bint is_bracketed(Text token) noexcept nogil:
    return size_of(token) > 2 and token.start[0] == c"[" and token.end[-1] == c"]"


cdef inline Text inside(Text bracketed) noexcept nogil:
    return Text(bracketed.start + 1, bracketed.end - 1)


cdef inline const char* find_last(Text text, char byte) noexcept nogil:
    cdef const char* position = text.end
    while position != text.start:
        position -= 1
        if position[0] == byte:
            return position
    return NULL


cdef inline bint take_token(Text* rest, Text* token) noexcept nogil:
    """Moves the first token of `rest` into `token`. False if there is none."""
    cdef const char* position = rest.start
    cdef const char* end = rest.end
    while position != end and is_space(position[0]):
        position += 1
    token.start = position
    while position != end and not is_space(position[0]):
        position += 1
    token.end = rest.start = position
    return token.start != position
