"""Earley's algorithm over the target sides of a forest, one prefix of the output at a time.

`expand` takes the items that a token has brought to one prefix. It *completes* the calls that end
there, *predicts* the cells that can start there, and *scans* the tokens that can come next.
Nothing that falls below the step's cutoff is made. `docs/left-to-right.md` has a worked example.
"""

cimport cython
from libc.math cimport INFINITY

from ..core cimport NONE, HeapItem, append, as_index, leave_spare, take_spare

cdef enum:
    MOST_ITEMS = 1 << 30
    FIRST_SLOTS = 1024  # A power of two.


@cython.final
cdef class EarleyChart:
    def __cinit__(self, TargetTrie trie not None):
        self.trie, self.tokens = trie, trie.tokens
        self.features = trie.tokens.space.features
        self.variants.reset(0)
        self.slots.resize(FIRST_SLOTS, NONE)
        self.call_of.resize(trie.by_cell.size(), NONE)
        self.best_goal = -INFINITY
        take_spare(self.items)
        take_spare(self.links)
        take_spare(self.callers)
        take_spare(self.scans)

    def __dealloc__(self):
        leave_spare(self.items)
        leave_spare(self.links)
        leave_spare(self.callers)
        leave_spare(self.scans)

    cdef Mark mark(self) noexcept nogil:
        return Mark(
            self.items.size(),
            self.links.size(),
            self.calls.size(),
            self.callers.size(),
            self.goals.size(),
            self.prefixes.size(),
        )

    cdef int go_back(self, Mark mark) except -1 nogil:
        """Undoes a step."""
        self.items.resize(mark.items)
        self.links.resize(mark.links)
        self.calls.resize(mark.calls)
        self.callers.resize(mark.callers)
        self.goals.resize(mark.goals)
        self.prefixes.resize(mark.prefixes)
        self.slots.assign(self.slots.size(), NONE)
        return 0

    cdef int start(self) except -1 nogil:
        """Expands the empty prefix."""
        cdef Index root = self.trie.outline.root
        self.begin_prefix(NONE)
        self.new_calls.push(root, self.calls.size(), 0)
        self.calls.push_back(make_call(self.trie.inside.inside[root], root))
        return self.predict()

    cdef int expand(self, const Scan* scans, size_t count) except -1 nogil:
        cdef Link link
        cdef size_t i
        self.tick()
        self.begin_prefix(scans.context)
        for i in range(count):
            link = Link(scans[i].forward, scans[i].before, NONE, NONE)
            reach(self, scans[i].node, scans[i].call, link)
        self.visit_new_items()
        self.complete()
        return self.predict()

    cdef inline int tick(self) except -1 nogil:
        """Between two calls no array can double, so none outgrows its indices."""
        if self.links.size() + self.callers.size() + self.scans.size() >= MOST_ITEMS:
            as_index(MOST_ITEMS, MOST_ITEMS)
        return self.interrupts.tick()

    cdef int begin_prefix(self, Index context) except -1 nogil:
        self.tokens.move_to(context)
        self.first_item, self.first_call = self.items.size(), self.calls.size()
        self.prefixes.push_back(Prefix(self.first_item, self.first_call, context))
        return 0

    cdef int complete(self) except -1 nogil:
        """Children come first, so an item has all its links by the time that it is visited."""
        cdef HeapItem child
        while not self.complete_items.empty():
            child = self.complete_items.pop()
            self.advance_callers(child.what)
            if self.complete_items.empty() or self.complete_items.items[0].score != child.score:
                self.visit_new_items()
        return 0

    cdef int advance_callers(self, Index item) except -1 nogil:
        cdef Item complete = self.items[item]
        cdef Index index = self.calls[complete.call].callers
        cdef double gain = complete.forward - self.calls[complete.call].forward
        cdef const Caller* caller
        cdef double forward
        cdef Index call
        if index == NONE:
            self.add_goal(item)
        self.tick()
        while index != NONE:
            caller = &self.callers[index]
            forward = caller.forward + gain
            if admits(&self.bounds, forward):
                call = caller.call
                if self.features is not None:
                    call = variant_of(self, call, self.calls[complete.call].feature_state)
                reach(self, caller.node, call, Link(forward, caller.before, item, NONE))
            index = caller.next
        return 0

    cdef int add_goal(self, Index item) except -1 nogil:
        cdef Goal goal = Goal(self.items[item].forward, item, NONE, NONE)
        if self.features is not None:
            goal.outcome = self.features.finish(self.calls[self.items[item].call].feature_state)
            if goal.outcome == REJECTED:
                return 0
            goal.score += self.features.outcomes[goal.outcome].score
        goal.score += self.tokens.closing_score(&goal.extension)
        self.goals.push_back(goal)
        self.best_goal = max(self.best_goal, goal.score)
        return 0

    cdef int predict(self) except -1 nogil:
        """Parents come first, so a call has all its callers by the time that it starts."""
        cdef Index call
        while not self.new_calls.empty():
            self.tick()
            call = self.new_calls.pop().what
            self.visit(self.calls[call].forward, self.calls[call].cell, call, NONE)
        return 0

    cdef int visit_new_items(self) except -1 nogil:
        cdef Index index
        cdef Item item
        for index in self.unvisited:
            item = self.items[index]
            if admits_rival(&self.bounds, self.trie.nodes[item.node].best_forward - item.forward):
                self.visit(item.forward, item.node, item.call, index)
        self.unvisited.clear()
        return 0

    cdef int visit(self, double forward, Index node, Index call, Index item) except -1 nogil:
        """Follows a node's branches, best first, for as long as they stay above the cutoff."""
        cdef Index cell = self.calls[call].cell
        cdef double ceiling = forward + self.trie.nodes[node].deficit
        cdef double deficit = deficit_to_read(&self.bounds, ceiling, self.trie.unread_deficit[cell])
        cdef Index child
        cdef Link link
        if deficit >= 0:
            self.trie.read_edges(cell, deficit)
        note_cut(&self.bounds, ceiling - self.trie.unread_deficit[cell])
        if self.trie.nodes[node].unsplit != NONE:
            self.trie.split(node)
        cdef const TargetNode* nodes = self.trie.nodes.data()
        child = nodes[node].children[<int>BY_TOKEN]
        while child != NONE and admits(&self.bounds, ceiling - nodes[child].deficit):
            self.add_scan(ceiling - nodes[child].deficit, child, call, item)
            child = nodes[child].sibling
        child = nodes[node].children[<int>BY_CELL]
        while child != NONE and admits(&self.bounds, ceiling - nodes[child].deficit):
            self.add_caller(ceiling - nodes[child].deficit, child, call, item)
            child = nodes[child].sibling
        child = nodes[node].children[<int>BY_END]
        while child != NONE and admits(&self.bounds, ceiling - nodes[child].deficit):
            link = Link(ceiling - nodes[child].deficit, item, child, NONE)
            if self.features is None:
                reach_end(self, call, link)
            else:
                reach_end_with_features(self, call, link)
            child = nodes[child].sibling
        return 0

    cdef inline int add_scan(
        self, double forward, Index node, Index call, Index item
    ) except -1 nogil:
        cdef const TargetNode* reached = &self.trie.nodes[node]
        cdef Index request = request_token(self.tokens, reached.symbol)
        forward -= self.tokens.weight * reached.estimate
        append(self.scans, Scan(forward, item, node, call, request))
        return 0

    cdef int score_scans(self) except -1 nogil:
        """Gives each its token's true score in place of the estimate, and drops the poor ones."""
        cdef Scan* scans = self.scans.data()
        cdef double best = -INFINITY, total = 0
        cdef const Answer* answer
        cdef size_t i, kept = 0
        self.tokens.answer_all()
        for i in range(self.scans.size()):
            answer = &self.tokens.answers[scans[i].context]
            scans[i].forward += answer.score
            scans[i].context = answer.context
            best = max(best, scans[i].forward)
            total += 0 * scans[i].forward  # NaN if any has overflowed.
        check_score(total)
        self.bounds.best_scan = best
        for i in range(self.scans.size()):
            scans[kept] = scans[i]
            kept += admits_scan(&self.bounds, scans[i].forward)
        self.scans.resize(kept)
        return 0

    cdef inline int add_caller(
        self, double forward, Index node, Index call, Index item
    ) except -1 nogil:
        cdef Index cell = self.trie.nodes[node].symbol
        cdef Index called = self.call_of[cell]
        if not is_call_of(self, called, cell):
            called = self.call_of[cell] = self.calls.size()
            self.calls.push_back(make_call(forward, cell))
            self.new_calls.push(cell, called, 0)
        cdef Call* made = &self.calls[called]
        append(self.callers, Caller(forward, item, node, call, made.callers))
        made.callers = self.callers.size() - 1
        made.forward = max(made.forward, forward)
        return 0


cdef inline Call make_call(double forward, Index cell) noexcept nogil:
    return Call(forward, cell, NONE, NONE, NONE, FIRST_FEATURE_STATE)


cdef inline bint is_call_of(EarleyChart chart, Index call, Index cell) noexcept nogil:
    """At the prefix in hand. Notes of a call are never cleared, so it may be earlier, or undone."""
    return (
        chart.first_call <= call < chart.calls.size()
        and chart.calls[call].cell == cell
        and chart.calls[call].varied == NONE
    )
