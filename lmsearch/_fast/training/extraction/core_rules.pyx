"""Hierarchical rules (Chiang, 2007), from a sample of each core's occurrences (Lopez, 2008).

An occurrence gives up to four rules: the core alone, and with a gap before it, after it, or both.
Such a gap takes the fewest words that make the whole a phrase pair. The search for occurrences
stops when the sample is full, so a common core costs no more in a larger bitext.
"""

cimport cython
from libcpp.vector cimport vector

from ..core cimport Index, Range, Word, prefetch

cdef enum:
    GAP_BEFORE = 1
    GAP_AFTER = 2


@cython.final
cdef class CoreRules(RuleCounter):
    cdef Suffixes suffixes
    cdef vector[Run] runs
    cdef Index length  # Of the core.
    cdef Index anchor
    cdef Range places[<int>MAX_SYMBOLS]  # Of each run, in the occurrence at hand.

    def __cinit__(self, Bitext bitext not None, Suffixes suffixes not None, limits):
        self.bitext, self.suffixes, self.limits = bitext, suffixes, limits_of(limits)

    cdef int sample(self, const Word* pattern, size_t length) except -1 nogil:
        split_runs(pattern, length, self.runs)
        cdef Anchor anchor = find_anchor(self.suffixes, self.runs)
        cdef Visits visits = self.suffixes.visits_to(anchor.suffixes)
        cdef Index position, soon
        self.length, self.anchor = length, anchor.run
        while visits.left and self.samples < self.limits.samples:
            self.interrupts.tick()
            position = visit_next(self.suffixes, &visits, &soon)
            prefetch(self.bitext.source.link_starts + soon)
            if self.place(anchor.run, position):
                self.place_before(anchor.run)
        return 0

    cdef inline bint place(self, Index run, Index start) noexcept nogil:
        """False if the run's words are not there."""
        if compare_run(self.suffixes.words + start, self.runs[run].words, self.runs[run].length):
            return False
        self.places[run] = Range(start, start + self.runs[run].length)
        return True

    cdef int place_before(self, Index run) except -1 nogil:
        """Tries each place for the runs before this one, and then for those after the anchor."""
        if run == 0:
            return self.place_after(self.anchor)
        cdef const Word* words = self.suffixes.words
        cdef Index last_end = self.places[run].begin - 1  # A gap holds at least a word.
        cdef Index start = last_end
        while words[start] != NO_WORD and self.places[self.anchor].end - start < self.limits.span:
            start -= 1
            if start + self.runs[run - 1].length <= last_end and self.place(run - 1, start):
                self.place_before(run - 1)
        return 0

    cdef int place_after(self, Index run) except -1 nogil:
        if run + 1 == self.runs.size():
            return self.count_occurrence()
        cdef const Word* words = self.suffixes.words
        cdef size_t limit = <size_t>self.places[0].begin + self.limits.span
        cdef size_t start = self.places[run].end
        while words[start] != NO_WORD and start + self.runs[run + 1].length < limit:
            start += 1
            if self.place(run + 1, start):
                self.place_after(run + 1)
        return 0

    cdef int count_occurrence(self) except -1 nogil:
        cdef Instance inner
        cdef Index run, variant, added
        cdef Index links = 0
        if self.samples == self.limits.samples:
            return 0
        self.samples += 1
        inner.arity = 0
        for run in range(self.runs.size()):
            links += link_count(&self.bitext.source, self.places[run])
            if run and not self.add_gap(&inner, self.places[run - 1].end, self.places[run].begin):
                return 0
        for variant in range(<Index>VARIANTS if links else 0):
            added = (variant & GAP_BEFORE != 0) + (variant & GAP_AFTER != 0)
            if self.length + added <= self.limits.symbols:
                if inner.arity + added <= self.limits.gaps:
                    self.count_variant(variant, &inner)
        return 0

    cdef int count_variant(self, Index variant, const Instance* inner) except -1 nogil:
        cdef bint before = variant & GAP_BEFORE != 0
        cdef bint after = variant & GAP_AFTER != 0
        cdef Range core = Range(self.places[0].begin, self.places[self.runs.size() - 1].end)
        cdef Range least = Range(core.begin - before, core.end + after)
        cdef Instance instance
        cdef Index gap
        if not is_tight(&self.bitext.source, least):
            return 0
        if not enclose(self.bitext, least, self.limits.span, &instance.whole):
            return 0
        cdef Range whole = instance.whole.source
        if (whole.begin < core.begin) != before or (whole.end > core.end) != after:
            return 0
        instance.arity = 0
        if before and not self.add_gap(&instance, whole.begin, core.begin):
            return 0
        for gap in range(inner.arity):
            instance.gaps[instance.arity] = inner.gaps[gap]
            instance.arity += 1
        if after and not self.add_gap(&instance, core.end, whole.end):
            return 0
        return self.count(variant, &instance)

    cdef inline bint add_gap(self, Instance* instance, Index begin, Index end) noexcept nogil:
        """False if these words are no tight phrase."""
        instance.arity += 1
        return is_tight(&self.bitext.source, Range(begin, end)) and pair_up(
            self.bitext, Range(begin, end), &instance.gaps[instance.arity - 1]
        )
