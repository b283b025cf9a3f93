from cpython.ref cimport PyObject
from libcpp.vector cimport vector

from ..core cimport NONE, Index

cdef enum:
    OWN_TABLE = 0  # The graph's. Any that it shares with other forests follow.

cdef struct Origin:
    Index table  # The one that holds the bundle's rules.
    Index extra  # A rule of the graph's own whose features each edge gains, or NONE.


cdef class Outline:
    cdef readonly Graph graph
    cdef readonly tuple shared
    cdef readonly Index root
    cdef readonly bint is_pruned  # Whether the forest has derivations that it lacks.
    cdef vector[PyObject*] tables  # Each a RuleTable, in reach without the GIL.
    cdef vector[Origin] origins  # By bundle. Empty if the graph stands alone.


cdef inline Origin origin_of(Outline outline, Index bundle) noexcept nogil:
    return Origin(OWN_TABLE, NONE) if outline.origins.empty() else outline.origins[bundle]
