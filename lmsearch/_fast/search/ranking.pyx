"""Lazy k-best derivations of the searched forest (Huang and Chiang, 2005, Algorithm 3).

Explicit stacks stand in for recursion, so a forest can be any depth.
"""

cimport cython

from ..core cimport NONE, Text, as_index
from ..forest cimport FIRST_WORD_TOKEN, child_of, is_gap

from lmsearch.errors import LimitError

MAX_DERIVATION_SIZE = 10_000_000


@cython.final
cdef class Ranker:
    """With `unique`, each hypothesis ranks only the best derivation of each string."""

    def __cinit__(self, Space space not None, bint unique):
        self.space = space
        self.beams = space.beams
        self.unique = unique
        self.ranking_of.reset(0)

    def find(self, Index hypothesis, Index rank):
        """The number of the derivation at this rank, or None if there are too few."""
        self.beams.hypotheses.at(hypothesis)
        self.requests.clear()
        self.is_settled(hypothesis, rank)
        while not self.requests.empty():
            self.space.interrupts.tick()
            request = self.requests.back()
            self.requests.pop_back()
            if not self.is_settled(request.hypothesis, request.rank):
                self.step(request.hypothesis)
        cdef Ranking* ranking = self.ranking(hypothesis)
        return ranking.found[rank] if rank < ranking.found.size() else None

    cdef Ranking* ranking(self, Index hypothesis) except NULL:
        """Valid until the next call."""
        cdef Index fresh = self.rankings.size()
        cdef Index index = self.ranking_of.setdefault(0, hypothesis, fresh)
        if index != fresh:
            return &self.rankings[index]
        self.rankings.resize(fresh + 1)
        self.rankings[fresh].last = NONE
        cdef Index backpointer = self.beams.hypotheses[hypothesis].backpointers
        cdef Index zeros
        cdef double score
        while backpointer != NONE:
            zeros = as_index(self.ranks.size())
            self.ranks.resize(self.ranks.size() + self.beams.backpointers[backpointer].arity, 0)
            score = self.beams.backpointers[backpointer].score
            self.queue(hypothesis, Derivation(score, 0, backpointer, zeros))
            backpointer = self.beams.backpointers[backpointer].next
        return &self.rankings[fresh]

    cdef bint is_settled(self, Index hypothesis, Index rank) except -1:
        """Whether that derivation is found or known not to exist. If not, it is requested."""
        cdef Ranking* ranking = self.ranking(hypothesis)
        if rank < ranking.found.size() or (ranking.last == NONE and ranking.candidates.empty()):
            return True
        self.requests.push_back(Request(hypothesis, rank))
        return False

    cdef int step(self, Index hypothesis) except -1:
        """Moves a ranking on by one step, or requests from its children what that needs."""
        cdef Index derivation = self.ranking(hypothesis).last
        if derivation != NONE:
            if self.children_settled(derivation, successors=True):
                self.queue_successors(hypothesis, derivation)
            return 0
        derivation = self.ranking(hypothesis).candidates.items[0].what
        if self.children_settled(derivation, successors=False):
            self.accept(hypothesis, derivation)
        return 0

    cdef bint children_settled(self, Index derivation, bint successors) except -1:
        cdef Derivation parent = self.derivations[derivation]
        cdef Index first = self.first_movable(parent) if successors else 0
        cdef bint settled = True
        cdef Index child
        for child in range(first, self.beams.backpointers[parent.backpointer].arity):
            settled &= self.is_settled(
                self.child_hypothesis(parent, child), self.ranks[parent.ranks + child] + successors
            )
        return settled

    cdef int queue_successors(self, Index hypothesis, Index derivation) except -1:
        cdef Derivation parent = self.derivations[derivation]
        cdef Index arity = self.beams.backpointers[parent.backpointer].arity
        cdef Index child, other, rank, ranks
        cdef Ranking* below
        cdef double loss
        for child in range(self.first_movable(parent), arity):
            below = self.ranking(self.child_hypothesis(parent, child))
            rank = self.ranks[parent.ranks + child]
            if rank + 1 < below.found.size():
                loss = self.derivations[below.found[rank]].score
                loss -= self.derivations[below.found[rank + 1]].score
                ranks = as_index(self.ranks.size())
                for other in range(arity):
                    self.ranks.push_back(self.ranks[parent.ranks + other] + (other == child))
                self.queue(
                    hypothesis, Derivation(parent.score - loss, 0, parent.backpointer, ranks)
                )
        self.ranking(hypothesis).last = NONE
        return 0

    cdef int queue(self, Index hypothesis, Derivation derivation) except -1:
        cdef Index number = as_index(self.derivations.size())
        self.derivations.push_back(derivation)
        return self.ranking(hypothesis).candidates.push(derivation.score, number, 0)

    cdef int accept(self, Index hypothesis, Index derivation) except -1:
        """Pops the best candidate. A duplicate string is dropped, but not its successors."""
        cdef size_t strings = self.strings.size()
        self.measure(derivation)
        if self.unique:
            self.remember_string(hypothesis, derivation)
        cdef Ranking* ranking = self.ranking(hypothesis)
        if not self.unique or self.strings.size() > strings:
            ranking.found.push_back(derivation)
        ranking.candidates.pop()
        ranking.last = derivation
        return 0

    cdef int measure(self, Index derivation) except -1:
        cdef Derivation parent = self.derivations[derivation]
        cdef Backpointer backpointer = self.beams.backpointers[parent.backpointer]
        cdef Range tokens = self.tokens_of(backpointer)
        cdef double size = 1 + (tokens.end - tokens.begin)
        cdef Index child
        for child in range(backpointer.arity):
            size += self.derivations[self.child_derivation(parent, child)].size
        if size > MAX_DERIVATION_SIZE:
            raise LimitError(f"a derivation has over {MAX_DERIVATION_SIZE:,} edges and tokens")
        self.derivations[derivation].size = size
        return 0

    cdef int remember_string(self, Index hypothesis, Index derivation) except -1:
        cdef size_t kept = 0
        cdef Token token
        self.walk(derivation)
        for token in self.tokens:
            self.tokens[kept] = token
            kept += token >= FIRST_WORD_TOKEN
        self.tokens.resize(kept)
        self.tokens.push_back(<Token>hypothesis)
        cdef const char* start = <const char*>self.tokens.data()
        self.strings.add(Text(start, start + self.tokens.size() * sizeof(Token)))
        return 0

    cdef Index first_movable(self, Derivation derivation) noexcept:
        """Raising only the last rank above 0, or a later one, reaches each derivation once."""
        cdef Index child
        for child in reversed(range(self.beams.backpointers[derivation.backpointer].arity)):
            if self.ranks[derivation.ranks + child]:
                return child
        return 0

    cdef Index child_hypothesis(self, Derivation derivation, Index child) noexcept:
        return self.beams.tails[self.beams.backpointers[derivation.backpointer].children + child]

    cdef Index child_derivation(self, Derivation derivation, Index child) noexcept:
        cdef Index ranking = self.ranking_of.get(0, self.child_hypothesis(derivation, child))
        return self.rankings[ranking].found[self.ranks[derivation.ranks + child]]

    cdef Range tokens_of(self, Backpointer backpointer) noexcept:
        if backpointer.rule == NONE:
            return Range(0, 0)
        return self.space.graph.table.rules[backpointer.rule].tokens

    cdef int walk(self, Index derivation) except -1:
        """Fills `tokens` with a found derivation's string, and `preorder` with its backpointers."""
        cdef Visit* top
        cdef Derivation current
        cdef Token token
        self.tokens.clear()
        self.preorder.clear()
        self.visits.clear()
        if self.beams.backpointers[self.derivations[derivation].backpointer].rule == NONE:
            derivation = self.child_derivation(self.derivations[derivation], 0)
        self.visit(derivation)
        while not self.visits.empty():
            self.space.interrupts.tick()
            top = &self.visits[self.visits.size() - 1]
            current = self.derivations[top.derivation]
            if top.position == self.tokens_of(self.beams.backpointers[current.backpointer]).end:
                self.visits.pop_back()
                continue
            token = self.space.graph.table.tokens[top.position]
            top.position += 1
            if is_gap(token):
                self.visit(self.child_derivation(current, child_of(token)))
            else:
                self.tokens.push_back(token)
        return 0

    cdef int visit(self, Index derivation) except -1:
        cdef Index backpointer = self.derivations[derivation].backpointer
        self.preorder.push_back(backpointer)
        cdef Range tokens = self.tokens_of(self.beams.backpointers[backpointer])
        self.visits.push_back(Visit(derivation, tokens.begin))
        return 0
