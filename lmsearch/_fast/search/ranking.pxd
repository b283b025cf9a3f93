from libcpp.vector cimport vector

from ..core cimport Heap, Index, PairMap, Range, Words
from ..forest cimport Token

# A backpointer, with a derivation for each child.
cdef struct Derivation:
    double score
    double size  # Its edges and tokens. A forest can reuse cells to make this astronomical.
    Index backpointer
    Index ranks  # Where they start in `Ranker.ranks`: one for each child.

cdef cppclass Ranking:
    vector[Index] found  # Derivations, best first.
    Heap candidates
    Index last  # The last derivation popped, if its successors are still to be queued.

cdef struct Request:
    Index hypothesis
    Index rank

cdef struct Visit:
    Index derivation
    Index position  # Of the next token of its rule.


cdef class Ranker:
    cdef Space space
    cdef Beams beams
    cdef bint unique
    cdef vector[Derivation] derivations
    cdef vector[Index] ranks
    cdef vector[Ranking] rankings
    cdef PairMap ranking_of  # By hypothesis.
    cdef Words strings  # Each is a hypothesis and some tokens, as bytes.
    cdef vector[Request] requests
    cdef vector[Visit] visits
    cdef vector[Token] tokens  # What `walk` found.
    cdef vector[Index] preorder

    cdef Ranking* ranking(self, Index hypothesis) except NULL
    cdef bint is_settled(self, Index hypothesis, Index rank) except -1
    cdef int step(self, Index hypothesis) except -1
    cdef bint children_settled(self, Index derivation, bint successors) except -1
    cdef int queue_successors(self, Index hypothesis, Index derivation) except -1
    cdef int queue(self, Index hypothesis, Derivation derivation) except -1
    cdef int accept(self, Index hypothesis, Index derivation) except -1
    cdef int measure(self, Index derivation) except -1
    cdef int remember_string(self, Index hypothesis, Index derivation) except -1
    cdef Index first_movable(self, Derivation derivation) noexcept
    cdef Index child_hypothesis(self, Derivation derivation, Index child) noexcept
    cdef Index child_derivation(self, Derivation derivation, Index child) noexcept
    cdef Range tokens_of(self, Backpointer backpointer) noexcept
    cdef int walk(self, Index derivation) except -1
    cdef int visit(self, Index derivation) except -1
