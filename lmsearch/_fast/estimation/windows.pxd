"""A window is a row of 32-bit columns: `order` words, the word before them, and a count.

Past the end of its sentence a window repeats `</s>`. Windows sort by all columns but the count.
"""

cpdef enum:
    EXTRA_COLUMNS = 2
