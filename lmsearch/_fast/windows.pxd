"""A window is a row of 32-bit cells: `order` words, the word before them, and a count.

Past the end of its sentence a window repeats `</s>`. Windows sort by all cells but the count.
"""

cpdef enum:
    EXTRA_CELLS = 2
