"""For each node of a lattice in turn, the nodes that lie within the span limit before it."""

from libcpp.algorithm cimport sort
from libcpp.vector cimport vector

from ..core cimport NONE, Index, Range, as_index


cdef struct NearNode:
    Index node
    Index arcs  # The fewest between the two.


cdef cppclass NearNodes:
    vector[NearNode] near
    vector[Range] of_node  # In `near`.
    vector[Index] distances  # By node, to the latest one; NONE if it is too far.
    vector[Index] starts  # The nodes that are near enough, in order.

    inline int advance(const Arc* arcs, size_t count, Index limit) except -1 nogil:
        """Moves on to the next node, which these arcs lead into."""
        cdef Index first = this.near.size()
        cdef Index index, node
        cdef size_t arc
        for node in this.starts:
            this.distances[node] = NONE
        this.starts.clear()
        this.distances.push_back(NONE)
        for arc in range(count):
            node = arcs[arc].start
            this.note(node, 1)
            for index in range(this.of_node[node].begin, this.of_node[node].end):
                if this.near[index].arcs < limit:
                    this.note(this.near[index].node, this.near[index].arcs + 1)
        sort(this.starts.begin(), this.starts.end())
        for node in this.starts:
            this.near.push_back(NearNode(node, this.distances[node]))
        this.of_node.push_back(Range(first, as_index(this.near.size())))
        return 0

    inline int note(Index node, Index arcs) except -1 nogil:
        if this.distances[node] == NONE:
            this.starts.push_back(node)
        this.distances[node] = min(this.distances[node], arcs)
        return 0

    inline bint is_near(Index node) noexcept nogil:
        return this.distances[node] != NONE
