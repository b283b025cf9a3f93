"""Hands each function of the C interface to the tests, and makes features and backends for them."""

from cpython.ref cimport Py_DECREF, Py_INCREF
from libc.stdint cimport uint32_t, uint64_t
from libcpp.deque cimport deque
from libcpp.vector cimport vector
from lmsearch_c cimport (
    LMS_BOS,
    LMS_EOS,
    LMS_NO,
    LMS_OK,
    LMS_WORD,
    LmsApi,
    LmsApplication,
    LmsBackend,
    LmsChart,
    LmsDerivation,
    LmsEdge,
    LmsEntry,
    LmsFeature,
    LmsHypothesis,
    LmsPlace,
    LmsRule,
    LmsScorer,
    LmsSide,
    LmsState,
    LmsSymbol,
    LmsText,
    LmsValue,
    lms_import,
)

import lmsearch as ls

cdef const LmsApi* lms = lms_import()


cdef LmsText text_of(str text, list kept) except *:
    cdef bytes data = text.encode()
    kept.append(data)
    return LmsText(data, len(data))


cdef str str_of(LmsText text):
    return text.start[:text.size].decode()


cdef vector[LmsSymbol] symbols_of(side, list kept) except *:
    cdef vector[LmsSymbol] symbols
    for item in side or ():
        kind = {ls.BOS: LMS_BOS, ls.EOS: LMS_EOS}.get(item, item if type(item) is int else LMS_WORD)
        symbols.push_back(LmsSymbol(kind, text_of(item if kind == LMS_WORD else "", kept)))
    return symbols


cdef tuple items_of(LmsSide side):
    named = {LMS_BOS: ls.BOS, LMS_EOS: ls.EOS}
    return tuple([
        str_of(symbol.word) if symbol.kind == LMS_WORD else named.get(symbol.kind, symbol.kind)
        for symbol in side.symbols[:side.size]
    ])


cdef class Scorer:
    """A state is (left, right)."""

    cdef LmsScorer* scorer

    def __init__(self, model):
        self.scorer = lms.open_scorer(model)

    def __dealloc__(self):
        lms.close_scorer(self.scorer)

    def word_id(self, word):
        kept = []
        return lms.word_id(self.scorer, text_of(word, kept))

    def append(self, given, size_t word):
        cdef LmsState state = LmsState(given[0], given[1])
        cdef double score = 0
        with nogil:
            lms.append(self.scorer, &state, word, &score)
        return score, (state.left, state.right)

    def join(self, given, following):
        cdef LmsState state = LmsState(given[0], given[1])
        cdef LmsState after = LmsState(following[0], following[1])
        cdef double score = 0
        with nogil:
            lms.join(self.scorer, &state, after, &score)
        return score, (state.left, state.right)


cdef class Chart:
    cdef LmsChart* chart

    def __init__(self, chart):
        self.chart = lms.open_chart(chart)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        lms.close_chart(self.chart)

    def add_bundle(self, described):
        """Each rule is (target, score, features, tag, source)."""
        cdef deque[vector[LmsSymbol]] sides
        cdef deque[vector[LmsValue]] values
        cdef vector[LmsRule] rules
        cdef LmsRule rule
        kept = []
        for target, rule.score, features, rule.tag, source in described:
            sides.push_back(symbols_of(target, kept))
            rule.target = LmsSide(sides.back().data(), sides.back().size())
            sides.push_back(symbols_of(source, kept))
            rule.source = LmsSide(sides.back().data(), sides.back().size())
            values.resize(values.size() + 1)
            for name, value in features.items():
                values.back().push_back(LmsValue(text_of(name, kept), value))
            rule.features, rule.feature_count = values.back().data(), len(features)
            rules.push_back(rule)
        with nogil:
            number = lms.add_bundle(self.chart, rules.data(), rules.size())
        return number

    def fill(self, applications, label="", span=(-1, -1)):
        cdef vector[vector[size_t]] children = [cells for _, cells in applications]
        cdef vector[LmsApplication] edges
        kept = []
        cdef LmsPlace place = LmsPlace(text_of(label, kept), span[0], span[1])
        for bundle, _ in applications:
            edges.push_back(LmsApplication(bundle, children[edges.size()].data()))
        with nogil:
            cell = lms.fill(self.chart, edges.data(), edges.size(), &place)
        return cell

    def scores(self, size_t cell):
        cdef LmsHypothesis found
        scores = []
        while lms.hypothesis(self.chart, cell, len(scores), &found) == LMS_OK:
            scores.append(found.score)
        return scores

    def finish(self, size_t root):
        with nogil:
            lms.finish(self.chart, root)

    def derivation(self, size_t rank):
        cdef LmsDerivation found
        with nogil:
            status = lms.derivation(self.chart, rank, &found)
        if status == LMS_NO:
            return None
        words = tuple([str_of(word) for word in found.words[:found.word_count]])
        features = {str_of(one.name): one.value for one in found.features[:found.feature_count]}
        return words, found.score, features, [tag for tag in found.tags[:found.tag_count]]

    def cell(self, size_t cell):
        return lms.cell(self.chart, cell)


# Each function below asks a Python object. Text in place of an answer fails with that cause, and
# an integer is returned as the status.

cdef int deliver(answer, double* values) except -1:
    if isinstance(answer, str):
        return lms.fail(answer.encode())
    if answer is None or type(answer) is int:
        return LMS_NO if answer is None else answer
    for position, value in enumerate(answer):
        values[<size_t>position] += <double>value
    return LMS_OK


cdef tuple describe(const LmsEdge* edge):
    cdef LmsSide target, source
    lms.target(edge, &target)
    lms.source(edge, &source)
    span = None if edge.place.start < 0 else (edge.place.start, edge.place.stop)
    return items_of(target), items_of(source) or None, str_of(edge.place.label) or None, span


cdef int score(
    void* data, const LmsEdge* edge, const uint64_t* children, double* values, uint64_t* state
) except -1 with gil:
    answer, state[0] = (<object>data).score(describe(edge), [c for c in children[:edge.arity]])
    return deliver(answer, values)


cdef int finish(void* data, uint64_t state, double* values) except -1 with gil:
    return deliver((<object>data).finish(state), values)


cdef int estimate(void* data, const LmsEdge* edge, double* values) except -1 with gil:
    return deliver((<object>data).estimate(describe(edge), edge.arity), values)


cdef int lookup(
    void* data, const uint32_t* ngram, size_t length, LmsEntry* entry
) except -1 with gil:
    answer = (<object>data)([word for word in ngram[:length]])
    if not isinstance(answer, tuple):
        return deliver(answer, NULL)
    entry.prob, entry.backoff, entry.extends_left, entry.extends_right = answer
    return LMS_OK


cdef void release(void* data) noexcept:
    Py_DECREF(<object>data)


def feature(rules):
    cdef const char* names[2]
    names[0], names[1] = "First", "Second"
    cdef LmsFeature functions = LmsFeature(&names[0], 2, score, finish, NULL, release, <void*>rules)
    if hasattr(rules, "estimate"):
        functions.estimate = estimate
    made = lms.feature(&functions)
    Py_INCREF(rules)
    return made


def backend(int order, words, answer):
    cdef vector[LmsText] texts
    kept = []
    for word in words:
        texts.push_back(text_of(word, kept))
    cdef LmsBackend functions = LmsBackend(
        order, texts.data(), texts.size(), lookup, release, <void*>answer
    )
    made = lms.backend(&functions)
    Py_INCREF(answer)
    return made
