"""Sentence markers, and the one definition of a word and of a number."""

from enum import Enum

cdef extern from *:
    """
    #include <charconv>
    static inline bool lms_read_double(const char* start, const char* end, double* number) {
    #ifdef __cpp_lib_to_chars  // Apple's library cannot read floats so.
        const auto read = std::from_chars(start, end, *number);
        return read.ec == std::errc() && read.ptr == end && *number == *number;
    #else
        return false;
    #endif
    }
    """
    # Needs no GIL. It leaves NaN, a leading plus and numbers out of range to Python.
    bint read_double "lms_read_double"(
        const char* start, const char* end, double* number
    ) noexcept nogil

cdef enum:
    COUNT_DIGITS = 18
    QUOTED_CHARACTERS = 60


class Marker(Enum):
    """The start or end of a sentence. No string is ever taken for one."""

    BOS = "<s>"
    EOS = "</s>"

    def __repr__(self):
        return f"ls.{self.name}"


def split_words(str sentence not None):
    """Splits at spaces, tabs and line ends. Other white space belongs to words."""
    cdef Text rest = text_of(sentence)
    cdef Text token
    words = []
    while take_token(&rest, &token):
        words.append(str_of(token))
    return words


def is_word(str string not None):
    """Whether splitting would leave the string as it is."""
    cdef Text whole = text_of(string)
    cdef Text rest = whole
    cdef Text token
    return take_token(&rest, &token) and size_of(token) == size_of(whole)


cdef bint parse_number(Text token, double* number) except -1 nogil:
    """Reads whatever `float` reads, infinities and NaN included. False if it is no number."""
    cdef Text rest = token
    if take_short_decimal(&rest, number) and not size_of(rest):
        return True
    if read_double(token.start, token.end, number):
        return True
    with gil:
        return parse_float(token, number)


cdef bint parse_float(Text token, double* number) except -1:
    try:
        number[0] = float(token.start[:size_of(token)])
    except ValueError:
        return False
    return True


cdef bint parse_count(Text token, size_t* count) noexcept nogil:
    """Reads digits alone. False if there is anything else."""
    cdef size_t position
    count[0] = 0
    for position in range(size_of(token)):
        if not c"0" <= token.start[position] <= c"9":
            return False
        count[0] = 10 * count[0] + (token.start[position] - c"0")
    return 0 < size_of(token) <= COUNT_DIGITS


cdef str quoted(Text text):
    """The text as an error message shows it."""
    string = str_of(text).strip()
    return repr(string if len(string) <= QUOTED_CHARACTERS else string[:QUOTED_CHARACTERS] + "...")
