"""Views of UTF-8 text, and the words and numbers in them."""

from cpython.unicode cimport PyUnicode_AsUTF8AndSize, PyUnicode_DecodeUTF8
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memcmp, memcpy, strlen

cdef enum:
    EXACT_DIGITS = 15  # A double holds any integer this long, so one division rounds correctly.

cdef struct Text:
    const char* start
    const char* end


cdef bint parse_number(Text token, double* number) except -1 nogil
cdef bint parse_count(Text token, size_t* count) noexcept nogil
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


cdef inline bint take_prefix(Text* rest, Text prefix) noexcept nogil:
    """Moves `rest` past `prefix`. False if it starts with something else."""
    if size_of(rest[0]) < size_of(prefix) or memcmp(rest.start, prefix.start, size_of(prefix)):
        return False
    rest.start += size_of(prefix)
    return True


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


cdef inline const char* skip_printable(const char* position, const char* end) noexcept nogil:
    """Stops at a space or a control character, or else within eight bytes of the end."""
    cdef uint64_t ones = 0x0101010101010101
    cdef uint64_t eight, low
    while end - position >= 8:
        memcpy(&eight, position, 8)
        low = (eight - ones * c"!") & ~eight & (ones << 7)  # Flags the first such byte.
        if low:
            return position + trailing_zeros(low) // 8
        position += 8
    return position


cdef inline bint take_token(Text* rest, Text* token) noexcept nogil:
    """Moves the first token of `rest` into `token`. False if there is none."""
    cdef const char* position = rest.start
    cdef const char* end = rest.end
    while position != end and is_space(position[0]):
        position += 1
    token.start = position
    position = skip_printable(position, end)
    while position != end and not is_space(position[0]):
        position += 1
    token.end = rest.start = position
    return token.start != position


cdef inline bint take_short_decimal(Text* rest, double* number) noexcept nogil:
    """Moves `rest` past a number such as -1.25. False if it has no digits, or too many."""
    cdef bint negative = rest.start != rest.end and rest.start[0] == c"-"
    cdef const char* position = rest.start + negative
    cdef uint64_t digits = 0
    cdef uint64_t divisor = 1
    cdef size_t count = 0
    while position != rest.end and c"0" <= position[0] <= c"9":
        digits = 10 * digits + (position[0] - c"0")
        position, count = position + 1, count + 1
    if position != rest.end and position[0] == c".":
        position += 1
        while position != rest.end and c"0" <= position[0] <= c"9":
            digits, divisor = 10 * digits + (position[0] - c"0"), 10 * divisor
            position, count = position + 1, count + 1
    if not 0 < count <= EXACT_DIGITS:
        return False
    cdef double magnitude = <double><int64_t>digits / <int64_t>divisor
    number[0] = -magnitude if negative else magnitude
    rest.start = position
    return True
