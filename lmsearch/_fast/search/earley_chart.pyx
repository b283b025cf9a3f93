"""Earley's algorithm over the target sides of a forest, one prefix of the output at a time.

`expand` takes the items that a token has brought to one prefix. It *completes* the calls that end
there, *predicts* the cells that can start there, and *scans* the tokens that can come next.
Nothing that falls below the step's cutoff is made. `docs/left-to-right.md` has a worked example.
"""

cimport cython
from libc.math cimport INFINITY

from ..core cimport NONE, HeapItem, as_index, hash_pair

cdef enum:
    FIRST_SLOTS = 1024  # A power of two.


@cython.final
cdef class EarleyChart:
    def __cinit__(self, TargetTrie trie not None):
        self.trie, self.tokens = trie, trie.tokens
        self.slots.resize(FIRST_SLOTS, NONE)
        self.call_of.resize(trie.cells.size(), NONE)

    cdef Mark mark(self) noexcept nogil:
        return Mark(
            self.items.size(),
            self.links.size(),
            self.calls.size(),
            self.callers.size(),
            self.goals.size(),
        )

    cdef int go_back(self, Mark mark) except -1 nogil:
        """Undoes a step."""
        self.items.resize(mark.items)
        self.links.resize(mark.links)
        self.calls.resize(mark.calls)
        self.callers.resize(mark.callers)
        self.goals.resize(mark.goals)
        self.slots.assign(self.slots.size(), NONE)
        return 0

    cdef void begin_step(self, double best, double width) noexcept nogil:
        self.scans.clear()
        self.width, self.cutoff = width, best - width
        self.best_scan = self.best_cut = self.best_cut_scan = -INFINITY

    cdef int start(self) except -1 nogil:
        """Expands the empty prefix."""
        cdef Index root = self.trie.outline.root
        self.begin_prefix(NONE)
        self.new_calls.push(root, self.calls.size(), 0)
        self.calls.push_back(Call(self.trie.inside.inside[root], root, NONE))
        return self.predict()

    cdef int expand(self, const Scan* scans, size_t count) except -1 nogil:
        cdef size_t i
        self.begin_prefix(scans.context)
        for i in range(count):
            self.reach(
                scans[i].node, scans[i].call, Link(scans[i].forward, scans[i].before, NONE, NONE)
            )
        self.visit_new_items()
        self.complete()
        return self.predict()

    cdef void begin_prefix(self, Index context) noexcept nogil:
        self.tokens.move_to(context)
        self.first_item, self.first_call = self.items.size(), self.calls.size()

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
        if index == NONE:
            self.goals.push_back(Goal(complete.forward + self.tokens.closing_score(), item))
        while index != NONE:
            caller = &self.callers[index]
            forward = caller.forward + gain
            if forward >= self.cutoff:
                self.reach(caller.node, caller.call, Link(forward, caller.before, item, NONE))
            else:
                self.best_cut = max(self.best_cut, forward)
            index = caller.next
        return 0

    cdef int predict(self) except -1 nogil:
        """Parents come first, so a call has all its callers by the time that it starts."""
        cdef Index call, root
        while not self.new_calls.empty():
            call = self.new_calls.pop().what
            root = self.trie.cells[self.calls[call].cell].root
            if root == NONE:
                root = self.trie.open(self.calls[call].cell)
            self.visit(self.calls[call].forward, root, call, NONE)
        return 0

    cdef int visit_new_items(self) except -1 nogil:
        cdef Index index
        cdef Item item
        for index in self.unvisited:
            item = self.items[index]
            self.visit(item.forward, item.node, item.call, index)
        self.unvisited.clear()
        return 0

    cdef int visit(self, double forward, Index node, Index call, Index item) except -1 nogil:
        """Follows a node's branches, best first, for as long as they stay above the cutoff."""
        cdef Index cell = self.calls[call].cell
        cdef double ceiling = forward + self.trie.nodes[node].deficit
        cdef double best_cut = ceiling - self.trie.cells[cell].next_deficit
        cdef Index child
        cdef int lead
        self.interrupts.tick()
        while best_cut >= self.cutoff and best_cut > -INFINITY:
            self.trie.read_next(cell)
            best_cut = ceiling - self.trie.cells[cell].next_deficit
        cdef const TargetNode* nodes = self.trie.nodes.data()
        for lead in range(<int>LEADS):
            child = nodes[node].children[lead]
            while child != NONE:
                forward = ceiling - nodes[child].deficit
                if forward < self.cutoff:
                    best_cut = max(best_cut, forward)
                    break
                if lead == BY_TOKEN:
                    self.add_scan(forward, child, call, item)
                elif lead == BY_CELL:
                    self.add_caller(forward, child, call, item)
                else:
                    self.reach(NONE, call, Link(forward, item, child, NONE))
                child = nodes[child].sibling
        self.best_cut = max(self.best_cut, best_cut)
        return 0

    cdef int add_scan(self, double forward, Index node, Index call, Index item) except -1 nogil:
        """Trades the token's estimate for its true score."""
        cdef const TargetNode* reached = &self.trie.nodes[node]
        cdef const NextToken* token = next_token(self.tokens, reached.symbol)
        forward += token.score - self.tokens.weight * reached.estimate
        if forward >= self.best_scan - self.width:
            self.scans.push_back(Scan(forward, item, node, call, token.context))
            self.best_scan = max(self.best_scan, forward)
        else:
            check_score(forward)
            self.best_cut_scan = max(self.best_cut_scan, forward)
        return 0

    cdef int add_caller(self, double forward, Index node, Index call, Index item) except -1 nogil:
        cdef Index cell = self.trie.nodes[node].symbol
        cdef Index called = self.call_of[cell]
        if not self.first_call <= called < self.calls.size() or self.calls[called].cell != cell:
            called = self.call_of[cell] = as_index(self.calls.size())
            self.calls.push_back(Call(forward, cell, NONE))
            self.new_calls.push(cell, called, 0)
        cdef Call* made = &self.calls[called]
        self.callers.push_back(Caller(forward, item, node, call, made.callers))
        made.callers = as_index(self.callers.size() - 1)
        made.forward = max(made.forward, forward)
        return 0

    cdef int reach(self, Index node, Index call, Link link) except -1 nogil:
        """Adds a link to an item of this prefix, which is made if it is new."""
        cdef Index* slot = self.slot_of(node, call)
        cdef Index index = slot[0]
        if not self.first_item <= index < self.items.size():
            index = slot[0] = as_index(self.items.size())
            self.items.push_back(Item(link.forward, node, call, NONE))
            if node == NONE:
                self.complete_items.push(-<double>self.calls[call].cell, index, 0)
            else:
                self.unvisited.push_back(index)
            if 2 * (index - self.first_item) >= self.slots.size():
                self.grow_slots()
        cdef Item* item = &self.items[index]
        link.next = item.links
        item.links = as_index(self.links.size())
        item.forward = max(item.forward, link.forward)
        self.links.push_back(link)
        return 0

    cdef Index* slot_of(self, Index node, Index call) noexcept nogil:
        cdef size_t mask = self.slots.size() - 1
        cdef size_t slot = hash_pair(node, call) >> 32 & mask
        cdef const Item* item
        while self.first_item <= self.slots[slot] < self.items.size():
            item = &self.items[self.slots[slot]]
            if item.node == node and item.call == call:
                break
            slot = slot + 1 & mask
        return &self.slots[slot]

    cdef int grow_slots(self) except -1 nogil:
        cdef Index index
        self.slots.resize(4 * self.slots.size())
        self.slots.assign(self.slots.size(), NONE)
        for index in range(self.first_item, self.items.size()):
            self.slot_of(self.items[index].node, self.items[index].call)[0] = index
        return 0
