"""Sentence markers, and the one definition of a word and of a number."""

from libc.stdint cimport uint64_t

from enum import Enum

cdef enum:
    EXACT_DIGITS = 15  # A double holds any integer this long, so one division rounds correctly.
    COUNT_DIGITS = 18
    QUOTED_CHARACTERS = 60

cdef double[EXACT_DIGITS + 1] POWERS_OF_TEN = [10**power for power in range(EXACT_DIGITS + 1)]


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


cdef bint parse_number(Text token, double* number) except -1:
    """Reads whatever `float` reads, infinities and NaN included. False if it is no number."""
    if parse_short_decimal(token, number):
        return True
    try:
        number[0] = float(token.start[:size_of(token)])
    except ValueError:
        return False
    return True


cdef inline bint parse_short_decimal(Text token, double* number) noexcept:
    cdef bint negative = token.start != token.end and token.start[0] == c"-"
    cdef const char* position = token.start + negative
    cdef const char* point = NULL
    cdef uint64_t digits = 0
    cdef size_t digit_count = 0
    while position != token.end:
        if c"0" <= position[0] <= c"9":
            digits = 10 * digits + (position[0] - c"0")
            digit_count += 1
        elif position[0] == c"." and point == NULL:
            point = position
        else:
            return False
        position += 1
    if not 0 < digit_count <= EXACT_DIGITS:
        return False
    cdef double magnitude = digits / POWERS_OF_TEN[token.end - point - 1 if point else 0]
    number[0] = -magnitude if negative else magnitude
    return True


cdef bint parse_count(Text token, size_t* count) noexcept:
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
