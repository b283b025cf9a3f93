"""Views of UTF-8 text, and the words and numbers in them."""

from cpython.unicode cimport PyUnicode_AsUTF8AndSize, PyUnicode_DecodeUTF8
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memcmp, memcpy, strlen

cdef extern from *:
    """
    static const uint64_t lms_powers_of_ten[] = {
        1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000, 1000000000, 10000000000,
        100000000000, 1000000000000, 10000000000000, 100000000000000, 1000000000000000,
    };
    """
    const uint64_t* POWERS_OF_TEN "lms_powers_of_ten"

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
    return take_token_of_line(rest, token, rest.end)


cdef inline bint take_token_of_line(Text* rest, Text* token, const char* block_end) noexcept nogil:
    """Quicker near the end of a line, if its line feed and more of its block can be read."""
    cdef const char* position = rest.start
    cdef const char* end = rest.end
    while position != end and is_space(position[0]):
        position += 1
    token.start = position
    position = skip_printable(position, block_end)
    while position != end and not is_space(position[0]):
        position += 1
    token.end = rest.start = position
    return token.start != position


cdef inline size_t take_digits(Text* rest, uint64_t* digits) noexcept nogil:
    """Appends the leading digits to a number, and returns how many there were."""
    cdef const char* start = rest.start
    while rest.start != rest.end and c"0" <= rest.start[0] <= c"9":
        digits[0] = 10 * digits[0] + (rest.start[0] - c"0")
        rest.start += 1
    return rest.start - start


cdef inline size_t take_eight_digits(Text* rest, uint64_t* digits) noexcept nogil:
    """The same for at most eight, with no branch on how many. Eight bytes must remain."""
    cdef uint64_t ones = 0x0101010101010101
    cdef uint64_t eight
    memcpy(&eight, rest.start, 8)
    eight ^= ones * c"0"
    cdef uint64_t others = ((eight + ones * (0x80 - 10)) | eight) & (ones << 7)
    cdef size_t count = trailing_zeros(others) // 8 if others else 8
    eight = eight << 4 * (8 - count) << 4 * (8 - count)  # One shift cannot be by all 64 bits.
    eight = (10 * eight + (eight >> 8)) & 0x00FF00FF00FF00FFULL  # Pairs of digits, then fours.
    eight = (100 * eight + (eight >> 16)) & 0x0000FFFF0000FFFFULL
    digits[0] = digits[0] * POWERS_OF_TEN[count] + 10000 * (eight & 0xFFFF) + (eight >> 32)
    rest.start += count
    return count


cdef inline bint take_short_decimal(Text* rest, double* number) noexcept nogil:
    """Moves `rest` past a number such as -1.25. False if it has no digits, or too many."""
    cdef bint negative = rest.start != rest.end and rest.start[0] == c"-"
    cdef Text unread = Text(rest.start + negative, rest.end)
    cdef uint64_t digits = 0
    cdef size_t places = 0
    cdef size_t whole = take_digits(&unread, &digits)
    if unread.start != unread.end and unread.start[0] == c".":
        unread.start += 1
        if size_of(unread) >= 8:
            places = take_eight_digits(&unread, &digits)
        places += take_digits(&unread, &digits)
    if not 0 < whole + places <= EXACT_DIGITS:
        return False
    cdef double magnitude = <double><int64_t>digits / <int64_t>POWERS_OF_TEN[places]
    number[0] = -magnitude if negative else magnitude
    rest.start = unread.start
    return True
