"""Earley's algorithm over the target sides of a forest, one prefix of the output at a time.

`expand` takes the items that a token has brought to one prefix. It *completes* the calls that end
there, *predicts* the cells that can start there, and *scans* the tokens that can come next.
Nothing that falls below the step's cutoff is made. `docs/algorithms.md` has a worked example.
"""

cimport cython
from libc.math cimport INFINITY
from libcpp.vector cimport vector

from ..core cimport NONE, Heap, HeapItem, Index, Interrupts, PairMap, Range, append, as_index
from ..core cimport leave_spare, prefetch, take_spare
from ..forest cimport child_of, is_gap

cdef enum:
    MOST_ITEMS = 1 << 30
    EXPECTED_RIVALS = 32


@cython.final
cdef class EarleyChart:
    cdef TargetTrie trie
    cdef NextTokens tokens
    cdef vector[Item] items
    cdef vector[Link] links
    cdef vector[Call] calls
    cdef vector[Caller] callers
    cdef vector[Goal] goals
    cdef vector[Prefix] prefixes
    cdef vector[Scan] scans  # That the step has made.
    cdef double best_goal
    cdef StepBounds bounds
    cdef FeatureSet features  # Or None.
    cdef PairMap variants  # By call and feature state. It may hold some that were undone.
    cdef vector[Index] outcomes  # By link. Only those of links that end an edge mean anything.
    cdef vector[Index] child_states  # Scratch.
    # The rest is for the prefix in hand.
    cdef Index first_item, first_call
    cdef PairMap rivals  # By node and call: the items that are not the first at their node.
    cdef vector[Index] call_of  # By cell: its latest call, which may be stale.
    cdef vector[Index] unvisited
    cdef Heap complete_items  # Children first.
    cdef Heap new_calls  # Parents first.
    cdef Interrupts interrupts

    def __cinit__(self, TargetTrie trie not None):
        self.trie, self.tokens = trie, trie.tokens
        self.features = trie.tokens.space.features
        self.variants.reset(0)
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
            self.items.size(), self.links.size(), self.calls.size(), self.callers.size(),
            self.goals.size(), self.prefixes.size(),
        )

    cdef int go_back(self, Mark mark) except -1 nogil:
        """Undoes a step."""
        self.items.resize(mark.items)
        self.links.resize(mark.links)
        self.calls.resize(mark.calls)
        self.callers.resize(mark.callers)
        self.goals.resize(mark.goals)
        self.prefixes.resize(mark.prefixes)
        return 0

    cdef int start(self) except -1 nogil:
        """Expands the empty prefix."""
        cdef Index root = self.trie.outline.root
        self.begin_prefix(NONE)
        self.new_calls.push(root, self.calls.size(), 0)
        self.calls.push_back(make_call(0, 0, root))
        return self.predict()

    cdef int expand(self, const Scan* scans, size_t count) except -1 nogil:
        cdef size_t i
        self.tick()
        self.begin_prefix(scans.context)
        for i in range(count):
            prefetch(&self.trie.nodes[scans[i].node])
        for i in range(count):
            reach(self, scans[i].node, scans[i].call, scans[i].score, scans[i].before, NONE)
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
        self.rivals.reset(EXPECTED_RIVALS)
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
        cdef double gain = complete.score - self.calls[complete.call].score
        cdef const Caller* caller
        cdef Index call
        if index == NONE:
            self.add_goal(item)
        self.tick()
        while index != NONE:
            caller = &self.callers[index]
            if admits(&self.bounds, caller.forward + gain):
                call = caller.call
                if self.features is not None:
                    call = variant_of(self, call, self.calls[complete.call].feature_state)
                reach(self, caller.node, call, caller.score + gain, caller.before, item)
            index = caller.next
        return 0

    cdef int add_goal(self, Index item) except -1 nogil:
        cdef Goal goal = Goal(self.items[item].score, item, NONE)
        if self.features is not None:
            goal.outcome = self.features.finish(self.calls[self.items[item].call].feature_state)
            if goal.outcome == REJECTED:
                return 0
            goal.score += self.features.outcomes[goal.outcome].score
        goal.score += self.tokens.closing_score()
        self.goals.push_back(goal)
        self.best_goal = max(self.best_goal, goal.score)
        return 0

    cdef int predict(self) except -1 nogil:
        """Parents come first, so a call has all its callers by the time that it starts."""
        while not self.new_calls.empty():
            self.tick()
            self.start_call(self.new_calls.pop().what)
        return 0

    cdef int start_call(self, Index number) except -1 nogil:
        """First its cell's trie gets the edges that could stay above the cutoff."""
        cdef Call call = self.calls[number]
        cdef double inside = self.trie.estimates.inside[call.cell]
        cdef double least = max(self.bounds.cutoff - call.start, inside - self.bounds.width)
        if self.trie.unread[call.cell] >= least and self.trie.unread[call.cell] > -INFINITY:
            self.trie.grow(call.cell, least)
        note_cut(&self.bounds, call.start + self.trie.unread[call.cell])
        return self.visit(call.cell, number, NONE, call.score, call.start - call.score)

    cdef int visit_new_items(self) except -1 nogil:
        cdef Index index
        cdef const Item* item
        for index in self.unvisited:
            item = &self.items[index]
            if admits_rival(&self.bounds, self.trie.nodes[item.node].best_score - item.score):
                self.visit(item.node, item.call, index, item.score, 0)
        self.unvisited.clear()
        return 0

    cdef int visit(
        self, Index node, Index call, Index item, double score, double credit
    ) except -1 nogil:
        """Follows a node's branches, best first, for as long as they stay above the cutoff."""
        if self.trie.nodes[node].unsplit != NONE:
            self.trie.split(node, self.trie.nodes[node].unsplit)
        cdef Range branches = self.trie.nodes[node].branches
        cdef const Branch* branch
        cdef Index index
        for index in range(branches.begin, branches.end):
            branch = &self.trie.branches[index]
            if not admits(&self.bounds, score + credit + branch.before):
                break
            if is_gap(branch.symbol):
                self.add_caller(score, credit, item, call, branch)
            elif branch.symbol != END_TOKEN:
                self.add_scan(score, item, call, branch)
            elif self.features is None:
                reach_end(self, call, score + branch.after, item, branch.child)
            else:
                reach_end_with_features(self, call, score + branch.after, item, branch.child)
        return 0

    cdef inline int add_scan(
        self, double score, Index item, Index call, const Branch* branch
    ) except -1 nogil:
        cdef Index request = request_token(self.tokens, branch.symbol >> ADVANCE_BITS)
        cdef Index advance = branch.symbol & MOST_ADVANCE
        cdef double forward = score + branch.after
        append(self.scans, Scan(score, forward, item, branch.child, call, request, advance))
        return 0

    cdef int score_scans(self) except -1 nogil:
        """Adds the true score of each one's token."""
        cdef Scan* scans = self.scans.data()
        cdef const Answer* answer
        cdef double total = 0
        cdef size_t i
        self.tokens.answer_all()
        for i in range(self.scans.size()):
            answer = &self.tokens.answers[scans[i].context]
            scans[i].score += answer.score
            scans[i].forward += answer.score
            scans[i].context = answer.context
            total += 0 * scans[i].forward  # NaN if any has overflowed.
        return check_score(total)

    cdef inline int add_caller(
        self, double score, double credit, Index item, Index call, const Branch* branch
    ) except -1 nogil:
        cdef Index cell = child_of(branch.symbol)
        cdef Index number = self.call_of[cell]
        cdef double forward = score + branch.after
        cdef double start = score + credit + branch.before - self.trie.estimates.inside[cell]
        if not is_call_of(self, number, cell):
            number = self.call_of[cell] = self.calls.size()
            append(self.calls, make_call(forward, start, cell))
            self.new_calls.push(cell, number, 0)
        cdef Call* called = &self.calls[number]
        called.score, called.start = max(called.score, forward), max(called.start, start)
        append(self.callers, Caller(score, forward, item, branch.child, call, called.callers))
        called.callers = self.callers.size() - 1
        return 0


cdef inline Call make_call(double score, double start, Index cell) noexcept nogil:
    return Call(score, start, cell, NONE, NONE, NONE, FIRST_FEATURE_STATE)


cdef inline bint is_call_of(EarleyChart chart, Index call, Index cell) noexcept nogil:
    """At the prefix in hand. Notes of a call are never cleared, so it may be earlier, or undone."""
    return (
        chart.first_call <= call < chart.calls.size()
        and chart.calls[call].cell == cell
        and chart.calls[call].varied == NONE
    )
