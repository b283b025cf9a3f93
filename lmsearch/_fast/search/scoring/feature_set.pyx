"""All of a search's stateful features as one, whose states and outcomes are numbers."""

cimport cython
from cpython.ref cimport PyObject
from libc.math cimport fabs
from libc.stdint cimport uint64_t
from libcpp.vector cimport vector

from ..core cimport NONE, Index, Interrupts, PairMap, Range, Text, Words, as_index
from ..forest cimport MAX_ARITY, Origin, Outline, RuleTable, origin_of

cdef enum:
    NO_FEATURE_STATE = 0
    FIRST_FEATURE_STATE = 1
    REJECTED = 0  # The outcome of a hypothesis that a feature rejects.

# What all the features make of an edge over some states, or of a whole sentence.
cdef struct Outcome:
    double score  # Weighted, and less the estimate that the rule has had.
    Index state
    Range values  # In `FeatureValues.all`.


@cython.final
cdef class FeatureSet:
    cdef readonly FeatureValues values
    cdef readonly tuple callers
    cdef vector[PyObject*] in_reach  # The callers, without the GIL.
    cdef vector[Outcome] outcomes
    cdef Words state_numbers  # Of each caller's state, as bytes.
    cdef vector[uint64_t] states  # By number and then caller.
    cdef bint remembers  # Whether a call costs more than looking its outcome up.
    cdef Words questions  # A site and its children's states, as bytes.
    cdef vector[Index] answers  # By question: an outcome, or NONE if the call failed.
    cdef readonly bint has_estimates
    cdef PairMap estimated  # By rule: a position in `estimates`.
    cdef vector[double] estimates
    cdef Index last_state  # The one that `number_made` last gave.
    cdef vector[uint64_t] question, children, made  # Scratch.

    def __cinit__(self, FeatureValues values not None, tuple callers not None):
        cdef FeatureCaller caller
        self.values, self.callers = values, callers
        for caller in callers:
            self.in_reach.push_back(<PyObject*>caller)
            self.has_estimates |= caller.has_estimate
            self.remembers |= isinstance(caller, PythonCaller)
        self.outcomes.resize(REJECTED + 1)
        self.estimated.reset(0)
        self.made.resize(len(callers))
        self.state_numbers.add(Text(b"", b""))  # NO_FEATURE_STATE.

    def are_foreseen(self, Outline outline not None, double tolerance):
        """Whether they have one state, and keep near their estimates, on every edge."""
        cdef vector[Index] states = vector[Index](MAX_ARITY, FIRST_FEATURE_STATE)
        cdef Site site = Site(NULL, 0, <PyObject*>outline.graph, 0, NONE)
        cdef Index index, arity, outcome
        cdef Range bundles, rules
        cdef Origin origin
        cdef Interrupts interrupts
        for site.cell in range(outline.root + 1):
            bundles = outline.graph.cells[site.cell].bundles
            for index in range(bundles.begin, bundles.end):
                origin, rules = origin_of(outline, index), outline.graph.bundles[index].rules
                site.table, site.extra = outline.tables[origin.table], origin.extra
                arity = outline.graph.bundles[index].arity
                if arity and self.states.empty():  # Its children have no derivations.
                    continue
                interrupts.tick()
                for site.rule in range(rules.begin, rules.end):
                    outcome = self.ask(&site, states.data(), arity)
                    if self.outcomes[outcome].state != FIRST_FEATURE_STATE:
                        return False
                    if fabs(self.outcomes[outcome].score) > tolerance:
                        return False
        return True

    cdef double estimate(self, RuleTable table, Index rule) except? -1 nogil:
        """Weighted. All the rules that it is asked about must be of one table."""
        if not self.has_estimates:
            return 0
        cdef Index known = self.estimated.get(0, rule)
        if known != NONE:
            return self.estimates[known]
        cdef Site site = Site(<PyObject*>table, rule, NULL, NONE, NONE)
        cdef size_t first = self.values.all.size()
        cdef PyObject* caller
        for caller in self.in_reach:
            if (<FeatureCaller>caller).has_estimate:
                (<FeatureCaller>caller).estimate(&site)
        self.estimates.push_back(self.values.weigh_from(first))
        self.values.all.resize(first)
        self.estimated.setdefault(0, rule, self.estimates.size() - 1)
        return self.estimates.back()

    cdef Py_ssize_t apply(
        self, const Site* site, const Index* states, size_t arity
    ) except -1 nogil:
        """The outcome of an edge, given its children's states."""
        if not self.remembers:
            return self.ask(site, states, arity)
        cdef size_t child
        self.question.clear()
        self.question.push_back(<size_t>site.table)
        self.question.push_back(<uint64_t>site.rule << 32 | site.cell)
        self.question.push_back(site.extra)
        for child in range(arity):
            self.question.push_back(states[child])
        cdef Index question = self.questions.add(bytes_of(self.question))
        self.answers.resize(self.questions.size(), NONE)
        if self.answers[question] == NONE:
            self.answers[question] = self.ask(site, states, arity)
        return self.answers[question]

    cdef Py_ssize_t ask(self, const Site* site, const Index* states, size_t arity) except -1 nogil:
        cdef double estimate = 0
        if self.has_estimates:
            estimate = self.estimate(<RuleTable>site.table, site.rule)
        cdef size_t first = self.values.all.size(), count = self.in_reach.size()
        cdef size_t caller, child
        if self.children.size() < arity:
            self.children.resize(arity)
        for caller in range(count):
            for child in range(arity):
                self.children[child] = self.states[states[child] * count + caller]
            if not (<FeatureCaller>self.in_reach[caller]).score(
                site, self.children.data(), arity, &self.made[caller]
            ):
                return self.reject(first)
        return self.add_outcome(first, estimate, self.number_made())

    cdef Py_ssize_t finish(self, Index state) except -1 nogil:
        """The outcome of taking a hypothesis as a whole sentence."""
        cdef size_t first = self.values.all.size(), count = self.in_reach.size()
        cdef size_t caller
        for caller in range(count):
            if not (<FeatureCaller>self.in_reach[caller]).finish(
                self.states[state * count + caller]
            ):
                return self.reject(first)
        return self.add_outcome(first, 0, NO_FEATURE_STATE)

    cdef Py_ssize_t number_made(self) except -1 nogil:
        cdef size_t count = self.made.size()
        cdef size_t caller
        cdef bint is_last = self.last_state != NO_FEATURE_STATE
        for caller in range(count if is_last else 0):
            is_last &= self.states[self.last_state * count + caller] == self.made[caller]
        if is_last:
            return self.last_state
        cdef Index number = self.state_numbers.add(bytes_of(self.made))
        if self.states.size() <= number * count:
            self.states.resize((number + 1) * count)
            for caller in range(count):
                self.states[number * count + caller] = self.made[caller]
        self.last_state = number
        return number

    cdef Py_ssize_t add_outcome(self, size_t first, double estimate, Index state) except -1 nogil:
        cdef Range values = Range(first, as_index(self.values.all.size()))
        cdef double score = self.values.weigh_from(first) - estimate
        cdef const Outcome* last = &self.outcomes[self.outcomes.size() - 1]
        if not (  # Most edges have no values, and share an outcome.
            values.begin == values.end == last.values.begin
            and last.state == state != NO_FEATURE_STATE
            and last.score == score
        ):
            self.outcomes.push_back(Outcome(score, state, values))
        return as_index(self.outcomes.size() - 1)

    cdef Index reject(self, size_t first) noexcept nogil:
        while self.values.all.size() > first:
            self.values.all.pop_back()
        return REJECTED


cdef inline Text bytes_of(const vector[uint64_t]& numbers) noexcept nogil:
    return Text(<const char*>numbers.data(), <const char*>(numbers.data() + numbers.size()))
