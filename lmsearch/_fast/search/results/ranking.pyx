"""Lazy k-best derivations of the searched forest (Huang and Chiang, 2005, Algorithm 3).

A stack of requests stands in for recursion, so a forest can be any depth.
"""

cimport cython
from libcpp.vector cimport vector

from ..core cimport NONE, Heap, Index, PairMap, as_index

cdef enum:
    MAX_DERIVATIONS = 1 << 31  # Each must fit a gap token.

cdef cppclass Ranking:
    vector[Index] found  # Derivations, best first.
    Heap candidates
    Index last  # The last derivation popped, if its successors are still to be queued.

cdef struct Request:
    Index hypothesis
    Index rank


@cython.final
cdef class Ranker:
    """With `unique`, each hypothesis ranks only the best derivation of each string."""

    cdef Space space
    cdef Beams beams
    cdef LazyBeams lazy_beams
    cdef bint unique
    cdef Derivations derivations
    cdef vector[Ranking] rankings
    cdef PairMap ranking_of  # By hypothesis.
    cdef vector[Request] requests

    def __cinit__(self, Space space not None, LazyBeams lazy_beams not None, bint unique):
        self.space = space
        self.beams = space.beams
        self.lazy_beams = lazy_beams
        self.unique = unique
        self.derivations = Derivations(space)
        self.ranking_of.reset(0)

    def find(self, Index hypothesis, Index rank):
        """The number of the derivation at this rank, or None if there are too few."""
        self.beams.hypotheses.at(hypothesis)
        self.requests.clear()
        self.is_known(hypothesis, rank)
        while not self.requests.empty():
            self.space.interrupts.tick()
            request = self.requests.back()
            self.requests.pop_back()
            if not self.is_known(request.hypothesis, request.rank):
                self.step(request.hypothesis)
        cdef Ranking* ranking = self.ranking(hypothesis)
        return ranking.found[rank] if rank < ranking.found.size() else None

    cdef Ranking* ranking(self, Index hypothesis) except NULL:
        """Valid until the next call."""
        cdef Index fresh = self.rankings.size()
        cdef Index index = self.ranking_of.setdefault(0, hypothesis, fresh)
        if index != fresh:
            return &self.rankings[index]
        self.lazy_beams.write(hypothesis)
        self.rankings.resize(fresh + 1)
        self.rankings[fresh].last = NONE
        cdef Index backpointer = self.beams.hypotheses[hypothesis].backpointers
        while backpointer != NONE:
            self.queue(hypothesis, self.beams.backpointers[backpointer].score, backpointer)
            backpointer = self.beams.backpointers[backpointer].next
        return &self.rankings[fresh]

    cdef bint is_known(self, Index hypothesis, Index rank) except -1:
        """Whether that derivation is found or known not to exist. If not, it is requested."""
        cdef Ranking* ranking = self.ranking(hypothesis)
        if rank < ranking.found.size() or (ranking.last == NONE and ranking.candidates.empty()):
            return True
        self.requests.push_back(Request(hypothesis, rank))
        return False

    cdef int step(self, Index hypothesis) except -1:
        """Moves a ranking on by one step, or requests from its tails what that needs."""
        cdef Index derivation = self.ranking(hypothesis).last
        if derivation != NONE:
            if self.tails_known(derivation, successors=True):
                self.queue_successors(hypothesis, derivation)
            return 0
        derivation = self.ranking(hypothesis).candidates.items[0].what
        if self.tails_known(derivation, successors=False):
            self.accept(hypothesis, derivation)
        return 0

    cdef bint tails_known(self, Index derivation, bint successors) except -1:
        cdef Index first = self.first_movable(derivation) if successors else 0
        cdef bint known = True
        cdef Index tail, rank
        for tail in range(first, self.arity_of(derivation)):
            rank = self.tail_of(derivation, tail).rank + successors
            known &= self.is_known(self.tail_hypothesis(derivation, tail), rank)
        return known

    cdef int queue_successors(self, Index hypothesis, Index derivation) except -1:
        cdef Derivation parent = self.derivations.all[derivation]
        cdef Index tail, other, rank, successor
        cdef Ranking* below
        cdef double loss
        for tail in range(self.first_movable(derivation), self.arity_of(derivation)):
            below = self.ranking(self.tail_hypothesis(derivation, tail))
            rank = self.tail_of(derivation, tail).rank
            if rank + 1 < below.found.size():
                loss = self.derivations.all[below.found[rank]].score
                loss -= self.derivations.all[below.found[rank + 1]].score
                successor = self.derivations.all.size()
                self.queue(hypothesis, parent.score - loss, parent.backpointer)
                for other in range(self.arity_of(derivation)):
                    self.tail_of(successor, other).rank = self.tail_of(derivation, other).rank
                self.tail_of(successor, tail).rank += 1
        self.ranking(hypothesis).last = NONE
        return 0

    cdef int queue(self, Index hypothesis, double score, Index backpointer) except -1:
        """Queues a new derivation, with the rank 0 for each tail."""
        cdef Index number = as_index(self.derivations.all.size(), MAX_DERIVATIONS)
        cdef Index tails = as_index(self.derivations.tails.size())
        self.derivations.tails.resize(<size_t>tails + self.beams.backpointers[backpointer].arity)
        self.derivations.all.push_back(Derivation(score, backpointer, tails, 0, 0, 0, 0, NONE))
        return self.ranking(hypothesis).candidates.push(score, number, 0)

    cdef int accept(self, Index hypothesis, Index derivation) except -1:
        """Pops the best candidate. A duplicate string is dropped, but not its successors."""
        cdef Ranking* ranking
        cdef Index tail
        for tail in range(self.arity_of(derivation)):
            ranking = self.ranking(self.tail_hypothesis(derivation, tail))
            self.tail_of(derivation, tail).derivation = ranking.found[
                self.tail_of(derivation, tail).rank
            ]
        self.derivations.settle(derivation)
        ranking = self.ranking(hypothesis)
        if not self.unique or self.derivations.is_new_string(hypothesis, derivation):
            ranking.found.push_back(derivation)
        ranking.candidates.pop()
        ranking.last = derivation
        return 0

    cdef Index first_movable(self, Index derivation) noexcept:
        """Raising only the last rank above 0, or a later one, reaches each derivation once."""
        cdef Index tail
        for tail in reversed(range(self.arity_of(derivation))):
            if self.tail_of(derivation, tail).rank:
                return tail
        return 0

    cdef Index arity_of(self, Index derivation) noexcept:
        return self.beams.backpointers[self.derivations.all[derivation].backpointer].arity

    cdef Tail* tail_of(self, Index derivation, Index tail) noexcept:
        return &self.derivations.tails[self.derivations.all[derivation].tails + tail]

    cdef Index tail_hypothesis(self, Index derivation, Index tail) noexcept:
        cdef Index backpointer = self.derivations.all[derivation].backpointer
        return self.beams.tails[self.beams.backpointers[backpointer].tails + tail]
