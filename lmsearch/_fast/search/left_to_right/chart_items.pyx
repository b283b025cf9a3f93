"""Finds or makes the items of the prefix in hand, so that all the ways to one item recombine.

Most nodes have one item at a prefix, and note it themselves. Only its rivals need a hash table.
"""

from libc.math cimport INFINITY

from ..core cimport NONE, append, prefetch


cdef inline int reach(
    EarleyChart chart, Index node, Index call, double score, Index before, Index by
) except -1 nogil:
    """Adds a link to an item of this prefix, which is made if it is new."""
    cdef TargetNode* place = &chart.trie.nodes[node]
    cdef Index item = place.first_item
    if not is_item_at(chart, item, node):
        item = place.first_item = add_item(chart, node, call)
        place.best_score = score
        prefetch(chart.trie.branches.data() + place.branches.begin)
    elif chart.items[item].call != call:
        if not admits_rival(&chart.bounds, place.best_score - score):
            return 0
        item = chart.rivals.setdefault(node, call, chart.items.size())
        if item == chart.items.size():
            add_item(chart, node, call)
    place.best_score = max(place.best_score, score)
    return add_link(chart, item, score, before, by)


cdef inline int reach_end(
    EarleyChart chart, Index call, double score, Index before, Index edge
) except -1 nogil:
    cdef Index item = chart.calls[call].complete_item
    if not is_item_at(chart, item, NONE) or chart.items[item].call != call:
        item = chart.calls[call].complete_item = add_item(chart, NONE, call)
    return add_link(chart, item, score, before, edge)


cdef inline bint is_item_at(EarleyChart chart, Index item, Index node) noexcept nogil:
    """Notes of an item are never cleared, so it may be an earlier prefix's, or undone."""
    return chart.first_item <= item < chart.items.size() and chart.items[item].node == node


cdef inline Py_ssize_t add_item(EarleyChart chart, Index node, Index call) except -1 nogil:
    cdef Index item = chart.items.size()
    append(chart.items, Item(-INFINITY, node, call, NONE))
    if node == NONE:
        chart.complete_items.push(-<double>chart.calls[call].cell, item, 0)
    else:
        chart.unvisited.push_back(item)
    return item


cdef inline int add_link(
    EarleyChart chart, Index number, double score, Index before, Index by
) except -1 nogil:
    cdef Item* item = &chart.items[number]
    append(chart.links, Link(score, before, by, item.links))
    item.score, item.links = max(item.score, score), chart.links.size() - 1
    return 0
