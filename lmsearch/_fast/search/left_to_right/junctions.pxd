from libcpp.vector cimport vector

from ..core cimport Index, PairMap
from ..lm cimport FragmentScorer

cdef enum:
    ENDS = 8  # That a cell keeps on each side.

# One way for a cell or a run of words to begin or to end.
cdef struct End:
    float deficit  # How far the best derivation with it lies behind the best, in log10.
    Index state  # A left state for a beginning, and a right state for an ending.
    float deposit  # What an ending has paid towards the junction after it.

# The best come first, and the unused have infinite deficits.
cdef struct Ends:
    End[ENDS] firsts
    End[ENDS] lasts

# A cell or a run of words, as one side of a junction.
cdef struct Part:
    Index key  # The cell, or else `TargetSymbol.key`.
    Index table
    const TargetSymbol* symbol  # Any of the run's, or NULL for a cell.


cdef class Junctions:
    cdef NextTokens tokens
    cdef FragmentScorer scorer
    cdef double unit  # What one log10 of the model's score is worth, or 0 if context is worthless.
    cdef vector[Ends] ends  # The first are the cells', in order.
    cdef PairMap runs  # By key: a position in `ends`.
    cdef PairMap gains  # By two keys: the bits of a float.

    cdef inline Py_ssize_t find_ends(self, Part part) except -1 nogil
    cdef Py_ssize_t add_run(self, Part run) except -1 nogil
    cdef inline double gain(self, Part before, Part after) except? -1 nogil
    cdef float best_gain(self, Part before, Part after) except? -1 nogil
