from libc.stdint cimport uint64_t
from libcpp.vector cimport vector

from ..core cimport Index, Interrupts, PairMap
from ..forest cimport RuleTable, Token

# A backpointer, with a derivation for each tail. All but the first three fields wait for `settle`.
cdef struct Derivation:
    double score
    Index backpointer
    Index tails  # Where they start in `Derivations.tails`.
    Index size  # Its edges and tokens. A forest can reuse cells to make this astronomical.
    Index words
    uint64_t hash  # Of its words, as a polynomial.
    uint64_t shift  # What a hash is multiplied by, to make room for these words after it.
    Index same_hash  # An earlier derivation of the same hypothesis with the same hash, or NONE.

cdef struct Tail:
    Index rank  # Among its hypothesis's derivations.
    Index derivation

cdef struct Visit:
    Index derivation
    Index position  # Of the next token that it spells.


cdef class Derivations:
    cdef Beams beams
    cdef RuleTable table
    cdef vector[Derivation] all
    cdef vector[Tail] tails
    cdef PairMap by_hash  # (hypothesis, hash) -> a derivation.
    cdef vector[vector[Token]] unread  # For `spell_alike`.
    cdef vector[Visit] visits
    cdef vector[Token] tokens  # What `walk` found.
    cdef vector[Index] preorder
    cdef Interrupts interrupts

    cdef Index length_of(self, Index derivation) noexcept
    cdef Token token_of(self, Index derivation, Index position) noexcept
    cdef int settle(self, Index derivation) except -1
    cdef bint is_new_string(self, Index hypothesis, Index derivation) except -1
    cdef bint spell_alike(self, Index one, Index other) except -1
    cdef int unfold(self, vector[Token]& unread) except -1
    cdef Index words_in(self, Token token) noexcept
    cdef int walk(self, Index derivation) except -1
    cdef int visit(self, Index derivation) except -1
