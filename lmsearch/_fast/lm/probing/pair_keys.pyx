"""Sizes the keys of a level."""

from ..core cimport GOLDEN, NONE


cdef KeySpace key_space(suffixes, words) except *:
    if not (0 <= suffixes < NONE and 0 < words <= MAX_WORDS):
        raise ValueError("a table has an impossible shape")
    suffixes = max(suffixes, 1)
    bits = max((suffixes * words - 1).bit_length(), 1)
    factor = <object>GOLDEN >> 64 - bits | 1
    return KeySpace(suffixes, words, bits, (1 << bits) - 1, factor, pow(factor, -1, 1 << bits))
