"""Ends a step of left-to-right search with one call of each neural model.

They are asked only about the words that rank best by every other score.
"""

cimport cython
from libc.math cimport INFINITY
from libcpp.vector cimport vector

from ..core cimport NONE, Heap, Index, PairMap, str_of
from ..forest cimport BOS_TOKEN, EOS_TOKEN, RuleTable

from lmsearch._fast.core import Marker

# What the neural models make of an Extension.
cdef struct Rescoring:
    double best_forward  # Before them.
    double change
    Index context  # After it, or NONE if it is dropped.


@cython.final
cdef class NeuralStep:
    """`prefixes` is a `NeuralPrefixes`."""

    cdef EarleyChart chart
    cdef NextTokens tokens
    cdef object prefixes
    cdef size_t most_pairs
    cdef size_t settled_goals  # Those of earlier steps.
    cdef double best_settled_goal
    cdef vector[Rescoring] rescorings  # By extension.
    cdef vector[Index] chosen
    cdef Heap ranked
    cdef PairMap contexts  # By prefix and right state.

    def __cinit__(self, EarleyChart chart not None, prefixes, size_t most_pairs):
        self.chart, self.tokens, self.prefixes = chart, chart.tokens, prefixes
        self.most_pairs = most_pairs
        self.best_settled_goal = -INFINITY
        self.contexts.reset(0)
        self.tokens.is_neural = True

    cdef int rescore(self) except -1 nogil:
        self.choose()
        with gil:
            self.ask()
        self.update_scans()
        self.update_goals()
        self.tokens.extensions.clear()
        return 0

    cdef int choose(self) except -1 nogil:
        """Ranks each extension by the best scan or goal that waits for it."""
        cdef Rescoring* rescoring
        cdef size_t i
        self.rescorings.assign(self.tokens.extensions.size(), Rescoring(-INFINITY, 0, NONE))
        for i in range(self.chart.scans.size()):
            rescoring = &self.rescorings[self.chart.scans[i].context]
            rescoring.best_forward = max(rescoring.best_forward, self.chart.scans[i].forward)
        for i in range(self.settled_goals, self.chart.goals.size()):
            self.rescorings[self.chart.goals[i].extension].best_forward = self.chart.goals[i].score
        self.ranked.items.clear()
        for i in range(self.rescorings.size()):
            if self.rescorings[i].best_forward > -INFINITY:
                self.ranked.push(self.rescorings[i].best_forward, i, 0)
        self.chosen.clear()
        cdef double least = self.ranked.items[0].score if self.ranked.items.size() else 0
        least -= SCAN_SHARE * self.chart.bounds.width
        while self.chosen.size() < self.most_pairs and not self.ranked.empty():
            if self.ranked.items[0].score < least:
                break
            self.chosen.push_back(self.ranked.pop().what)
        self.tokens.space.has_pruned |= not self.ranked.empty()
        return 0

    cdef int ask(self) except -1:
        cdef const Extension* extensions = self.tokens.extensions.data()
        cdef Index i
        asked = []
        for i in self.chosen:
            token, is_goal = self.word_of(extensions[i].token), extensions[i].token == NONE
            asked.append((extensions[i].prefix, token, is_goal))
        for i, (change, prefix) in zip(self.chosen, self.prefixes.extend(asked)):
            self.rescorings[i].change = change
            self.rescorings[i].context = self.context_for(prefix, extensions[i].right)
            check_score(self.rescorings[i].change)
        return 0

    cdef object word_of(self, Index token):
        """None for a token that neural models do not read."""
        if token == NONE or self.tokens.by_number[token].token == EOS_TOKEN:
            return Marker.EOS
        cdef MetToken met = self.tokens.by_number[token]
        if met.token == BOS_TOKEN or met.token == SILENT_TOKEN:
            return None
        return str_of((<RuleTable>self.tokens.outline.tables[met.table]).words.spelling(met.token))

    cdef Py_ssize_t context_for(self, Index prefix, Index right) except -1:
        cdef Index fresh = self.tokens.neural_contexts.size()
        cdef Index context = self.contexts.setdefault(prefix, right, fresh)
        if context == fresh:
            self.tokens.neural_contexts.push_back(NeuralContext(prefix, right))
        return context

    cdef int update_scans(self) except -1 nogil:
        cdef size_t kept = 0
        cdef Rescoring rescoring
        cdef Scan scan
        for scan in self.chart.scans:
            rescoring = self.rescorings[scan.context]
            if rescoring.context != NONE:
                scan.score, scan.context = scan.score + rescoring.change, rescoring.context
                scan.forward += rescoring.change
                self.chart.scans[kept] = scan
                kept += 1
        self.chart.scans.resize(kept)
        return 0

    cdef int update_goals(self) except -1 nogil:
        cdef Goal goal
        cdef size_t i
        for i in range(self.settled_goals, self.chart.goals.size()):
            goal = self.chart.goals[i]
            if self.rescorings[goal.extension].context != NONE:
                goal.score += self.rescorings[goal.extension].change
                self.best_settled_goal = max(self.best_settled_goal, goal.score)
                self.chart.goals[self.settled_goals] = goal
                self.settled_goals += 1
        self.chart.goals.resize(self.settled_goals)
        self.chart.best_goal = self.best_settled_goal
        return 0
