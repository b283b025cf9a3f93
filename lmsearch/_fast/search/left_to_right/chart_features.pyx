"""Stateful features in left-to-right search, which score each edge as it is completed.

An item must then remember the feature states of the children that it has passed, and a complete
item its own. So it belongs to a *variant* of its call: a copy that adds one state to the call or to
another variant. Items with different states then differ in their calls, and do not recombine.
Until it meets another state than the first that the features gave, it stays with the call itself,
so features without states make no variants.
"""

from cpython.ref cimport PyObject

from ..core cimport NONE, Index, PairSlot, as_index
from ..forest cimport Origin, child_of, is_gap, origin_of


cdef inline Py_ssize_t variant_of(EarleyChart chart, Index call, Index state) except -1 nogil:
    """A call has all its callers before any variant of it is made, so the copy stays true."""
    if state == FIRST_FEATURE_STATE and chart.calls[call].varied == NONE:
        return call
    cdef Index known = chart.variants.get(call, state)
    if known < chart.calls.size():
        if chart.calls[known].varied == call and chart.calls[known].feature_state == state:
            return known
    cdef Call variant = chart.calls[call]
    cdef Index number = as_index(chart.calls.size())
    variant.complete_item, variant.varied, variant.feature_state = NONE, call, state
    chart.calls.push_back(variant)
    if chart.variants.setdefault(call, state, number) != number:
        chart.variants.slot(call, state)[0] = PairSlot(call, state, number)
    return number


cdef int reach_end_with_features(
    EarleyChart chart, Index call, double score, Index before, Index number
) except -1 nogil:
    cdef TargetEdge edge = chart.trie.estimates.edges[number]
    cdef Origin origin = origin_of(chart.trie.outline, edge.bundle)
    cdef Site site = Site(
        chart.trie.outline.tables[origin.table],
        edge.symbols.key,
        <PyObject*>chart.trie.outline.graph,
        chart.calls[call].cell,
        origin.extra,
    )
    cdef Index child, arity = chart.trie.outline.graph.bundles[edge.bundle].arity
    if chart.child_states.size() < arity:
        chart.child_states.resize(arity)
    for child in range(arity):
        chart.child_states[child] = FIRST_FEATURE_STATE
    call = take_child_states(chart, call, edge.symbols)
    cdef Index outcome = chart.features.apply(&site, chart.child_states.data(), arity)
    if outcome == REJECTED:
        return 0
    call = variant_of(chart, call, chart.features.outcomes[outcome].state)
    reach_end(chart, call, score + chart.features.outcomes[outcome].score, before, number)
    if chart.outcomes.size() < chart.links.size():
        chart.outcomes.resize(2 * chart.links.size())
    chart.outcomes[chart.links.size() - 1] = outcome
    return 0


cdef inline Index take_child_states(
    EarleyChart chart, Index call, const TargetSymbol* end
) noexcept nogil:
    """Reads a target side back from its end, and returns the call that all are variants of."""
    while chart.calls[call].varied != NONE:
        end -= 1
        if is_gap(end.token):
            chart.child_states[child_of(end.token)] = chart.calls[call].feature_state
            call = chart.calls[call].varied
    return call
