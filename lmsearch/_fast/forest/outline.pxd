from libcpp.vector cimport vector

from ..core cimport NONE, Index


cdef struct Origin:
    bint is_shared  # Whether the bundle's rules are in `Outline.shared` or the graph's own table.
    Index extra  # A rule of the graph's own whose features each edge gains, or NONE.


cdef class Outline:
    cdef readonly Graph graph
    cdef readonly RuleTable shared  # Or None.
    cdef readonly Index root
    cdef vector[Origin] origins  # By bundle. Empty if the graph stands alone.


cdef inline Origin origin_of(Outline outline, Index bundle) noexcept nogil:
    return Origin(False, NONE) if outline.origins.empty() else outline.origins[bundle]
