"""Derivations that share their parts, and the strings that they spell.

Here a gap token stands for the derivation that fills the gap. Explicit stacks stand in for
recursion, so a forest can be any depth.
"""

cimport cython
from libc.stdint cimport uint64_t
from libcpp.vector cimport vector

from ..core cimport GOLDEN, NONE, Index, Interrupts, PairMap, Range
from ..forest cimport FIRST_WORD_TOKEN, RuleTable, Token, child_of, gap_token, is_gap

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


@cython.final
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

    def __cinit__(self, Space space not None):
        self.beams = space.beams
        self.table = space.graph.table
        self.by_hash.reset(0)
        self.unread.resize(2)

    cdef Index length_of(self, Index derivation) noexcept:
        """How many tokens its own backpointer spells."""
        cdef const Backpointer* way = &self.beams.backpointers[self.all[derivation].backpointer]
        cdef Range tokens
        if way.run == NONE:
            tokens = self.table.rules[way.rule].tokens
            return tokens.end - tokens.begin
        return way.arity + self.beams.runs[way.run].end - self.beams.runs[way.run].begin

    cdef Token token_of(self, Index derivation, Index position) noexcept:
        cdef const Backpointer* way = &self.beams.backpointers[self.all[derivation].backpointer]
        cdef Token token = gap_token(position)
        if way.run == NONE:
            token = self.table.tokens[self.table.rules[way.rule].tokens.begin + position]
        elif position >= way.arity:
            token = self.beams.run_tokens[self.beams.runs[way.run].begin + position - way.arity]
        if not is_gap(token):
            return token
        return gap_token(self.tails[self.all[derivation].tails + child_of(token)].derivation)

    cdef int settle(self, Index derivation) except -1:
        """Measures and hashes a derivation whose tails are settled."""
        cdef Derivation* whole = &self.all[derivation]
        cdef const Derivation* part
        cdef bint is_edge = self.beams.backpointers[whole.backpointer].rule != NONE
        cdef size_t size = is_edge * (1 + self.beams.backpointers[whole.backpointer].arity)
        cdef Index position
        cdef Token token
        whole.words, whole.hash, whole.shift = 0, 0, 1
        for position in range(self.length_of(derivation)):
            token = self.token_of(derivation, position)
            if is_gap(token):
                part = &self.all[child_of(token)]
                whole.hash = whole.hash * part.shift + part.hash
                whole.shift *= part.shift
            elif token >= FIRST_WORD_TOKEN:
                whole.hash = whole.hash * GOLDEN + token
                whole.shift *= GOLDEN
            whole.words += self.words_in(token)
            size += part.size if is_gap(token) else 1
        check_size(size)
        whole.size = size
        return 0

    cdef bint is_new_string(self, Index hypothesis, Index derivation) except -1:
        """Whether no derivation of the hypothesis that came here before spells the same words."""
        cdef Index hash = self.all[derivation].hash * GOLDEN >> 32
        cdef Index first = self.by_hash.setdefault(hypothesis, hash, derivation)
        cdef Index earlier = NONE if first == derivation else first
        while earlier != NONE:
            if self.spell_alike(earlier, derivation):
                return False
            earlier = self.all[earlier].same_hash
        if first != derivation:
            self.all[derivation].same_hash = self.all[first].same_hash
            self.all[first].same_hash = derivation
        return True

    cdef bint spell_alike(self, Index one, Index other) except -1:
        """Reads both from their ends, and skips in one step any derivation that both come to."""
        cdef vector[Token]* unread = self.unread.data()
        cdef Token first, second
        if self.all[one].words != self.all[other].words:
            return False
        unread[0].assign(1, gap_token(one))
        unread[1].assign(1, gap_token(other))
        while not unread[0].empty() and not unread[1].empty():
            self.interrupts.tick()
            first, second = unread[0].back(), unread[1].back()
            if first == second:
                unread[0].pop_back()
                unread[1].pop_back()
            elif is_gap(first) and self.words_in(first) >= self.words_in(second):
                self.unfold(unread[0])
            elif is_gap(second):
                self.unfold(unread[1])
            else:
                return False
        return True

    cdef int unfold(self, vector[Token]& unread) except -1:
        """Replaces the last derivation with those of its tokens that have words."""
        cdef Index derivation = child_of(unread.back())
        cdef Index position
        unread.pop_back()
        for position in range(self.length_of(derivation)):
            if self.words_in(self.token_of(derivation, position)):
                unread.push_back(self.token_of(derivation, position))
        return 0

    cdef Index words_in(self, Token token) noexcept:
        return self.all[child_of(token)].words if is_gap(token) else token >= FIRST_WORD_TOKEN

    cdef int walk(self, Index derivation) except -1:
        """Fills `tokens` with the string, and `preorder` with the backpointers of the edges."""
        cdef Visit* top
        cdef Token token
        self.tokens.clear()
        self.preorder.clear()
        self.visits.clear()
        self.visit(derivation)
        while not self.visits.empty():
            self.interrupts.tick()
            top = &self.visits[self.visits.size() - 1]
            if top.position == self.length_of(top.derivation):
                self.visits.pop_back()
                continue
            token = self.token_of(top.derivation, top.position)
            top.position += 1
            if is_gap(token):
                self.visit(child_of(token))
            else:
                self.tokens.push_back(token)
        return 0

    cdef int visit(self, Index derivation) except -1:
        cdef Index backpointer = self.all[derivation].backpointer
        if self.beams.backpointers[backpointer].rule != NONE:
            self.preorder.push_back(backpointer)
        self.visits.push_back(Visit(derivation, 0))
        return 0
