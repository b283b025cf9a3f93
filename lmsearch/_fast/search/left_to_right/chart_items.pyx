"""Finds or makes the items of the prefix in hand, so that all the ways to one item recombine.

Most nodes have one item at a prefix, and note it themselves. Only its rivals need a hash table.
"""

from libc.math cimport INFINITY

from ..core cimport NONE, append, hash_pair, prefetch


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
        item = rival_item(chart, node, call)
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


cdef Py_ssize_t rival_item(EarleyChart chart, Index node, Index call) except -1 nogil:
    if 2 * (chart.items.size() - chart.first_item) >= chart.slots.size():
        grow_slots(chart)
    cdef Index* slot = slot_of(chart, node, call)
    if not is_item_at(chart, slot[0], node):
        slot[0] = add_item(chart, node, call)
    return slot[0]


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


cdef Index* slot_of(EarleyChart chart, Index node, Index call) noexcept nogil:
    cdef size_t mask = chart.slots.size() - 1
    cdef size_t slot = hash_pair(node, call) >> 32 & mask
    cdef const Item* item
    while chart.first_item <= chart.slots[slot] < chart.items.size():
        item = &chart.items[chart.slots[slot]]
        if item.node == node and item.call == call:
            break
        slot = slot + 1 & mask
    return &chart.slots[slot]


cdef int grow_slots(EarleyChart chart) except -1 nogil:
    cdef Index index
    cdef size_t size = chart.slots.size()
    while size <= 4 * (chart.items.size() - chart.first_item):
        size *= 2
    chart.slots.resize(size)
    chart.slots.assign(size, NONE)
    for index in range(chart.first_item, chart.items.size()):
        slot_of(chart, chart.items[index].node, chart.items[index].call)[0] = index
    return 0
