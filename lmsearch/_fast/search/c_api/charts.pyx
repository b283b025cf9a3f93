"""The C interface's chart. A handle is an `OpenChart`."""

cimport cython
from cpython.exc cimport PyErr_Fetch, PyErr_Restore
from cpython.ref cimport Py_DECREF, Py_INCREF, PyObject
from libc.stddef cimport ptrdiff_t
from libc.stdint cimport uint64_t
from libcpp.vector cimport vector
from lmsearch_c cimport LMS_NO, LMS_OK, LmsApplication, LmsChart, LmsDerivation, LmsHypothesis
from lmsearch_c cimport LmsPlace, LmsRule, LmsState, LmsText, LmsValue

from ..core cimport NONE, Index, Range, text_of
from ..forest cimport Graph

from lmsearch.errors import InputError

cdef enum:
    LAST_SPAN_END = 0x7fffffff

cdef struct AddedBundle:
    Range rules
    size_t arity
    bint has_markers


@cython.final
cdef class OpenChart:
    cdef object turn  # The context in which this thread alone has the chart.
    cdef CellSearch search
    cdef Space space
    cdef Graph graph
    cdef vector[AddedBundle] bundles
    cdef vector[uint64_t] tags  # By rule. One that came from Python has 0.
    cdef RuleScratch scratch
    cdef vector[Index] children
    cdef Ranker ranker
    cdef object goal  # What `finish` made, or None.
    cdef tuple found  # The latest derivation, whose strings the arrays below point into.
    cdef vector[LmsText] found_words
    cdef vector[LmsValue] found_features
    cdef vector[uint64_t] found_tags

    cdef Py_ssize_t add_bundle(self, const LmsRule* rules, size_t count) except -1 nogil:
        cdef Index first = self.graph.table.rules.size(), end = first
        cdef size_t rule, arity = arity_of_side(rules.target) if count else 0
        cdef bint has_markers = False
        self.tags.resize(first + count)
        self.scratch.names.clear()
        for rule in range(count):
            add_c_rule(self.graph.table, rules + rule, arity, &self.scratch)
            self.tags[end], end = rules[rule].tag, self.graph.table.rules.size()
            has_markers |= side_has_markers(rules[rule].target)
        self.tags.resize(end)
        self.bundles.push_back(AddedBundle(Range(first, end), arity, has_markers))
        return self.bundles.size() - 1

    cdef Py_ssize_t fill(
        self, const LmsApplication* edges, size_t count, const LmsPlace* place
    ) except -1 nogil:
        cdef size_t edge
        cdef bint has_markers = False
        self.graph.begin_cell()
        self.graph.follow_markers()
        for edge in range(count):
            has_markers |= self.apply(edges + edge)
        if has_markers:
            self.graph.check_markers()
        cdef Index cell = self.finish_cell(place)
        if not has_markers:  # Most cells, whose rules then need not be read for them.
            self.graph.markers.push_back(0)
        self.space.catch_up()
        self.search.fill(cell)
        return cell

    cdef int apply(self, const LmsApplication* edge) except -1 nogil:
        """Returns whether its rules or children have a sentence marker."""
        cdef size_t child
        check_number(edge.bundle, self.bundles.size(), "bundle")
        cdef AddedBundle bundle = self.bundles[edge.bundle]
        cdef bint has_markers = bundle.has_markers
        self.children.resize(bundle.arity)
        for child in range(bundle.arity):
            check_number(edge.children[child], self.graph.cells.size(), "cell")
            self.children[child] = edge.children[child]
            has_markers |= self.graph.markers[edge.children[child]] != 0
        self.graph.add_bundle(bundle.rules, self.children.data(), bundle.arity)
        return has_markers

    cdef Py_ssize_t finish_cell(self, const LmsPlace* place) except -1 nogil:
        cdef Range span = Range(NONE, NONE)
        cdef Index label = NONE
        if place and place.label.size:
            label = self.graph.labels.add(own_text(place.label))
        if place and (place.start != -1 or place.stop != -1):
            if not 0 <= place.start <= place.stop <= LAST_SPAN_END:
                with gil:
                    raise InputError(f"{place.start} to {place.stop} is no span")
            span = Range(place.start, place.stop)
        return self.graph.finish_cell(label, span)

    cdef int derivation(self, size_t rank, LmsDerivation* out) except -1:
        if self.ranker is None:
            raise InputError("call `finish` before `derivation`")
        number = None if self.goal is None or rank >= NONE else self.ranker.find(self.goal, rank)
        if number is None:
            return LMS_NO
        self.found = Reader(self.ranker).read(number)
        words, out.score, features = self.found[:3]
        self.found_words.clear()
        self.found_features.clear()
        for word in words:
            self.found_words.push_back(c_text(text_of(word)))
        for name, value in features.items():
            self.found_features.push_back(LmsValue(c_text(text_of(name)), value))
        self.find_tags()
        out.words, out.word_count = self.found_words.data(), self.found_words.size()
        out.features, out.feature_count = self.found_features.data(), self.found_features.size()
        out.tags, out.tag_count = self.found_tags.data(), self.found_tags.size()
        return LMS_OK

    cdef int find_tags(self) except -1:
        cdef Index backpointer, rule
        self.tags.resize(self.graph.table.rules.size())
        self.found_tags.clear()
        for backpointer in self.ranker.derivations.preorder:
            rule = self.space.beams.backpointers[backpointer].rule
            if rule != NONE:
                self.found_tags.push_back(self.tags[rule])
        return 0


cdef inline int check_number(size_t number, size_t count, const char* what) except -1 nogil:
    if number >= count:
        with gil:
            raise InputError(f"this chart has no {what.decode()} {number}")
    return 0


cdef LmsChart* c_open_chart(object chart) except NULL:
    cdef OpenChart opened = OpenChart()
    session, start_search = c_hooks.parts_of(chart)
    opened.space, opened.graph, opened.turn = session.space, session.graph, session.turn()
    opened.turn.__enter__()
    opened.search = start_search()  # The chart has done this once, so it cannot fail.
    Py_INCREF(opened)
    return <LmsChart*><void*>opened


cdef void c_close_chart(LmsChart* chart) noexcept:
    """It can be called with an exception on its way, which it leaves as it is."""
    cdef PyObject* kind
    cdef PyObject* value
    cdef PyObject* trace
    if chart:
        PyErr_Fetch(&kind, &value, &trace)
        (<OpenChart>chart).turn.__exit__(None, None, None)
        Py_DECREF(<OpenChart>chart)
        PyErr_Restore(kind, value, trace)


cdef ptrdiff_t c_add_bundle(LmsChart* chart, const LmsRule* rules, size_t count) except -1 nogil:
    return (<OpenChart>chart).add_bundle(rules, count)


cdef ptrdiff_t c_fill(
    LmsChart* chart, const LmsApplication* edges, size_t count, const LmsPlace* place
) except -1 nogil:
    return (<OpenChart>chart).fill(edges, count, place)


cdef int c_hypothesis(
    LmsChart* chart, size_t cell, size_t rank, LmsHypothesis* out
) except -1 nogil:
    check_number(cell, (<OpenChart>chart).space.beam_of.size(), "cell")
    cdef Range beam = (<OpenChart>chart).space.beam_of[cell]
    if rank >= beam.end - beam.begin:
        return LMS_NO
    cdef Hypothesis found = (<OpenChart>chart).space.beams.hypotheses[beam.begin + rank]
    out[0] = LmsHypothesis(found.score, LmsState(found.state.left, found.state.right))
    return LMS_OK


cdef int c_finish(LmsChart* chart, size_t root) except -1 nogil:
    check_number(root, (<OpenChart>chart).graph.cells.size(), "cell")
    with gil:
        (<OpenChart>chart).goal = (<OpenChart>chart).space.finish(root)
        (<OpenChart>chart).ranker = Ranker((<OpenChart>chart).space, LazyBeams(), False)
    return 0


cdef int c_derivation(LmsChart* chart, size_t rank, LmsDerivation* out) except -1 nogil:
    with gil:
        return (<OpenChart>chart).derivation(rank, out)


cdef object c_cell(LmsChart* chart, size_t cell):
    check_number(cell, (<OpenChart>chart).graph.cells.size(), "cell")
    return c_hooks.make_cell((<OpenChart>chart).graph, cell)
