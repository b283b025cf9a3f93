"""Calls a feature that is a set of C functions."""

cimport cython
from libc.math cimport isfinite
from libc.stdint cimport uint64_t
from libcpp.vector cimport vector
from lmsearch_c cimport LMS_NO, LMS_OK, LmsEdge, LmsFeature, LmsPlace, LmsSide, LmsSymbol, LmsText

from ..core cimport NONE, Index
from ..forest cimport Cell, Graph, RuleTable, is_gap

from lmsearch.errors import InputError

# Unlike the declarations that callers see, these leave a failure to be explained here.
ctypedef int (*ScoreEdge)(void*, const LmsEdge*, const uint64_t*, double*, uint64_t*) noexcept nogil
ctypedef int (*FinishSentence)(void*, uint64_t, double*) noexcept nogil
ctypedef int (*EstimateEdge)(void*, const LmsEdge*, double*) noexcept nogil

# What an `LmsEdge*` really points to. A side is written only for a feature that asks for it.
cdef struct EdgeInHand:
    LmsEdge edge
    const Site* site
    vector[LmsSymbol]* target
    vector[LmsSymbol]* source


@cython.final
cdef class CompiledFeature:
    cdef LmsFeature functions
    cdef readonly tuple names

    def __init__(self):
        raise TypeError("only the C interface makes these")

    def __dealloc__(self):
        if self.functions.release:
            self.functions.release(self.functions.data)

    def __repr__(self):
        return f"<compiled feature {', '.join(self.names)}>"

    @property
    def name(self):
        return self.names[0]

    @property
    def has_estimate(self):
        return self.functions.estimate != NULL


cdef object c_feature(const LmsFeature* functions):
    cdef CompiledFeature feature = CompiledFeature.__new__(CompiledFeature)
    if not functions.name_count or not functions.score:
        raise InputError("a compiled feature needs a name and a `score` function")
    feature.names = tuple([functions.names[n].decode("utf-8") for n in range(functions.name_count)])
    feature.functions = functions[0]
    return feature


@cython.final
cdef class CompiledCaller(FeatureCaller):
    cdef CompiledFeature feature
    cdef const LmsFeature* functions
    cdef vector[Index] names
    cdef vector[double] given  # By name. All are 0 between calls.
    cdef vector[LmsSymbol] target, source
    cdef EdgeInHand view

    def __cinit__(self, CompiledFeature feature not None, FeatureValues values):
        self.feature, self.functions = feature, &feature.functions
        self.has_estimate = feature.has_estimate
        self.names = [values.number(name) for name in feature.names]
        self.given.resize(self.names.size())
        self.view.target, self.view.source = &self.target, &self.source

    cdef bint score(
        self, const Site* site, const uint64_t* children, size_t arity, uint64_t* state
    ) except -1 nogil:
        state[0] = 0
        return self.take_values("score", (<ScoreEdge>self.functions.score)(
            self.functions.data, self.edge_at(site, arity), children, self.given.data(), state
        ))

    cdef bint finish(self, uint64_t state) except -1 nogil:
        if not self.functions.finish:
            return True
        return self.take_values("finish", (<FinishSentence>self.functions.finish)(
            self.functions.data, state, self.given.data()
        ))

    cdef int estimate(self, const Site* site) except -1 nogil:
        cdef size_t arity = gaps_in(<RuleTable>site.table, site.rule)
        return self.take_values("estimate", (<EstimateEdge>self.functions.estimate)(
            self.functions.data, self.edge_at(site, arity), self.given.data()
        ))

    cdef inline const LmsEdge* edge_at(self, const Site* site, size_t arity) noexcept nogil:
        self.view.site, self.view.edge.arity = site, arity
        self.view.edge.place = LmsPlace(LmsText(b"", 0), -1, -1)
        if site.graph:
            write_place(<Graph>site.graph, site.cell, &self.view.edge.place)
        return &self.view.edge

    cdef inline bint take_values(self, const char* function, int status) except -1 nogil:
        cdef bint are_finite = True
        cdef size_t name
        for name in range(self.names.size()):
            are_finite &= isfinite(self.given[name])
            self.values.put(self.names[name], self.given[name])
            self.given[name] = 0
        if status == LMS_NO or (status == LMS_OK and are_finite):
            return status == LMS_OK
        with gil:
            return self.complain(function, status)

    cdef int complain(self, const char* function, int status) except -1:
        cause = "a value is not finite" if status == LMS_OK else cause_of_failure(status)
        name = f"`{function.decode()}` of the feature {self.feature.name}"
        raise InputError(f"{name} failed: {cause}")


cdef int c_target(const LmsEdge* edge, LmsSide* side) except -1 nogil:
    cdef const EdgeInHand* view = <const EdgeInHand*>edge
    write_target(<RuleTable>view.site.table, view.site.rule, view.target)
    side[0] = LmsSide(view.target.data(), view.target.size())
    return 0


cdef int c_source(const LmsEdge* edge, LmsSide* side) except -1 nogil:
    cdef const EdgeInHand* view = <const EdgeInHand*>edge
    write_source(<RuleTable>view.site.table, view.site.rule, view.source)
    side[0] = LmsSide(view.source.data(), view.source.size())
    return 0


cdef size_t gaps_in(RuleTable table, Index rule) noexcept nogil:
    cdef size_t gaps = 0
    cdef Index position
    for position in range(table.rules[rule].tokens.begin, table.rules[rule].tokens.end):
        gaps += is_gap(table.tokens[position])
    return gaps


cdef inline void write_place(Graph graph, Index number, LmsPlace* place) noexcept nogil:
    cdef const Cell* cell = &graph.cells[number]
    if cell.label != NONE:
        place.label = c_text(graph.labels.spelling(cell.label))
    if cell.span.begin != NONE:
        place.start, place.stop = cell.span.begin, cell.span.end
