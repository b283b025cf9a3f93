"""Calls a feature that is written in Python."""

cimport cython
from libc.math cimport isfinite
from libc.stdint cimport uint64_t

from ..core cimport NONE, Index
from ..forest cimport Graph, RuleTable


cdef class EdgeView:
    """An edge's fields, each made only if a feature reads it."""

    cdef RuleTable table
    cdef Graph graph
    cdef Site site
    cdef tuple made_target

    @property
    def target(self):
        if self.made_target is None:
            self.made_target = self.checked_table().target_of(self.site.rule)
        return self.made_target

    @property
    def source(self):
        return self.checked_table().source_of(self.site.rule)

    @property
    def alignment(self):
        return self.checked_table().alignment_of(self.site.rule)

    @property
    def score(self):
        return self.checked_table().rules[self.site.rule].score

    @property
    def payload(self):
        return self.checked_table().payloads.get(self.site.rule)

    @property
    def features(self):
        values = self.checked_table().features_of(self.site.rule)
        if self.site.extra != NONE:
            for name, value in self.graph.table.features_of(self.site.extra).items():
                values[name] = values.get(name, 0.0) + value
        return values

    @property
    def label(self):
        return None if self.graph is None else self.graph.annotation_of(self.site.cell)[0]

    @property
    def span(self):
        return None if self.graph is None else self.graph.annotation_of(self.site.cell)[1]

    cdef RuleTable checked_table(self):
        if self.table is None:
            raise TypeError("only search makes these edges; make an ls.Edge")
        return self.table


@cython.final
cdef class PythonCaller(FeatureCaller):
    """`checks` turns any answer but the usual kind into that, or says what is wrong with it."""

    cdef object feature, score_method, checks
    cdef type edge_type  # A subclass of EdgeView.
    cdef Index name
    cdef list states
    cdef dict numbers  # By state.

    def __cinit__(self, feature, FeatureValues values, type edge_type not None, checks):
        self.feature, self.score_method, self.checks = feature, feature.score, checks
        self.edge_type, self.states, self.numbers = edge_type, [], {}
        self.has_estimate = hasattr(feature, "estimate")
        self.name = values.number(feature.name)

    cdef bint score(
        self, const Site* site, const uint64_t* children, size_t arity, uint64_t* state
    ) except -1 nogil:
        with gil:
            answer = self.score_method(self.edge_at(site), self.states_of(children, arity))
            if answer is None:
                return False
            if not isinstance(answer, tuple) or len(<tuple>answer) != 2:
                raise self.checks.bad_answer(answer)
            state[0] = self.number_of((<tuple>answer)[1])
            self.put((<tuple>answer)[0], "score")
        return True

    cdef bint finish(self, uint64_t state) except -1 nogil:
        with gil:
            if hasattr(self.feature, "finish"):
                value = self.feature.finish(self.states[state])
                if value is None:
                    return False
                self.put(value, "finish")
        return True

    cdef int estimate(self, const Site* site) except -1 nogil:
        with gil:
            return self.put(self.feature.estimate(self.edge_at(site)), "estimate")

    cdef EdgeView edge_at(self, const Site* site):
        cdef EdgeView edge = EdgeView.__new__(self.edge_type)
        edge.site, edge.table = site[0], <RuleTable>site.table
        edge.graph = <Graph>site.graph if site.graph else None
        return edge

    cdef tuple states_of(self, const uint64_t* children, size_t arity):
        return tuple([self.states[children[child]] for child in range(arity)])

    cdef Py_ssize_t number_of(self, state) except -1:
        try:
            number = self.numbers.setdefault(state, len(self.states))
        except TypeError:
            raise self.checks.bad_state(state) from None
        if number == len(self.states):
            self.states.append(state)
        return number

    cdef int put(self, value, str method) except -1:
        if type(value) is float and isfinite(value) or type(value) is int and abs(value) < 1e9:
            return self.values.put(self.name, value)
        for name, number in self.checks.values_in(value, method).items():
            self.values.put(self.values.number(name), number)
        return 0
