"""Arranges a cell's hypotheses as a tree, by revealing boundary words from alternate sides.

For the hypotheses "a cat sat", "a dog sat" and "the cat ran", the root has two children. One holds
the first two and reveals "a ... sat", and the other is the leaf "the cat ran". A node is split only
when search first asks for its children.
"""

cimport cython
from libc.stdint cimport uint8_t
from libc.string cimport memcpy
from libcpp.vector cimport vector

from ..core cimport NONE, Index, Range, as_index
from ..lm cimport CLOSED, HIDDEN, NO_WORDS, OPEN, Gram, Left, State, closure_of, empty_state
from ..lm cimport gram_of, make_left

# A group's key is the n-gram that a split reveals or, where a side has no more words, how it ends.
cdef enum:
    FIRST_GRAM_KEY = 4

# Some of a cell's hypotheses, and the boundary words that they share.
cdef struct StateNode:
    double score  # Of the best one.
    Left left  # HIDDEN unless they all have the same left state.
    Index right  # The end of their right states.
    State context  # For the words after them. OPEN while `right` may have more words before it.
    Range members  # In `StateTrees.members`, best first.
    Range children  # In `StateTrees.nodes`, best first. Empty until the node is split.
    uint8_t revealed  # How many words `left` and `right` hold, or LEAF.

cdef enum:
    LEAF = 255  # One hypothesis, wholly revealed.

cdef struct MemberGroup:
    Index key
    Index size
    Index next  # Where its next member goes.


@cython.final
cdef class StateTrees:
    cdef Space space
    cdef vector[StateNode] nodes
    cdef vector[Index] members  # Hypotheses.
    cdef vector[Index] roots  # By cell; NONE until needed.
    cdef vector[Index] group_of_key  # The rest is scratch for `split`.
    cdef vector[MemberGroup] groups
    cdef vector[Index] member_groups
    cdef vector[Index] shuffled

    def __cinit__(self, Space space not None):
        self.space = space

    cdef Py_ssize_t root(self, Index cell) except -1 nogil:
        """The node of all a filled cell's hypotheses. It reveals nothing."""
        if cell >= self.roots.size():
            self.roots.resize(self.space.beam_of.size(), NONE)
        if self.roots[cell] != NONE:
            return self.roots[cell]
        cdef Range beam = self.space.beam_of[cell]
        cdef StateNode node
        cdef Index hypothesis
        node.members.begin = self.members.size()
        for hypothesis in range(beam.begin, beam.end):
            self.members.push_back(hypothesis)
        node.members.end = as_index(self.members.size())
        node.score = self.space.beams.hypotheses[beam.begin].score
        node.left = make_left(NO_WORDS, HIDDEN)
        node.right = NO_WORDS
        node.context = empty_state()
        node.children = Range(0, 0)
        node.revealed = 0
        self.nodes.push_back(node)
        self.roots[cell] = as_index(self.nodes.size() - 1)
        return self.roots[cell]

    cdef int split(self, Index node) except -1 nogil:
        """Gives a node that is no leaf its children."""
        cdef Range members = self.nodes[node].members
        cdef Index size = members.end - members.begin
        cdef Index first_child = self.nodes.size()
        cdef Index offset = 0
        cdef Index i
        cdef MemberGroup* group
        self.group_members(&self.nodes[node])
        for i in range(self.groups.size()):
            self.groups[i].next = offset
            offset += self.groups[i].size
        for i in range(size):
            group = &self.groups[self.member_groups[i]]
            self.shuffled[group.next] = self.members[members.begin + i]
            group.next += 1
        self.nodes.reserve(room_for(self.nodes.size() + self.groups.size(), self.nodes.capacity()))
        memcpy(&self.members[members.begin], self.shuffled.data(), size * sizeof(Index))
        for i in range(self.groups.size()):
            offset = members.begin + self.groups[i].next
            self.add_node(Range(offset - self.groups[i].size, offset))
        self.nodes[node].children = Range(first_child, self.nodes.size())
        return 0

    cdef int group_members(self, const StateNode* node) except -1 nogil:
        """Groups by the next word. The members are sorted, so the groups appear best first."""
        cdef const Gram* grams = self.space.scorer.grams.data()
        cdef const Hypothesis* hypotheses = self.space.beams.hypotheses.data()
        cdef Index size = node.members.end - node.members.begin
        cdef int left_words = grams[gram_of(node.left)].length
        cdef int right_words = grams[node.right].length
        cdef bint on_left = closure_of(node.left) == HIDDEN and (
            left_words <= right_words or closure_of(node.context.left) != OPEN
        )
        cdef Index i, key, group
        cdef State state
        self.make_scratch(size)
        self.groups.clear()
        if closure_of(node.left) != HIDDEN and closure_of(node.context.left) != OPEN:
            return self.separate_members(size)
        for i in range(size):
            state = hypotheses[self.members[node.members.begin + i]].state
            if on_left:
                key = left_key(grams, state.left, left_words)
            else:
                key = right_key(grams, state.right, right_words)
            group = self.group_of_key[key]
            if group >= self.groups.size() or self.groups[group].key != key:  # It is stale.
                group = self.group_of_key[key] = self.groups.size()
                self.groups.push_back(MemberGroup(key, 0, 0))
            self.groups[group].size += 1
            self.member_groups[i] = group
        return 0

    cdef int separate_members(self, Index size) except -1 nogil:
        """They have one state, and stayed apart for a feature or for want of recombination."""
        cdef Index i
        for i in range(size):
            self.groups.push_back(MemberGroup(NONE, 1, 0))
            self.member_groups[i] = i
        return 0

    cdef int make_scratch(self, Index size) except -1 nogil:
        if self.group_of_key.size() < FIRST_GRAM_KEY + self.space.scorer.grams.size():
            self.group_of_key.resize(FIRST_GRAM_KEY + self.space.scorer.grams.capacity())
        if self.shuffled.size() < size:
            self.member_groups.resize(size)
            self.shuffled.resize(size)
        return 0

    cdef int add_node(self, Range members) except -1 nogil:
        """Adds the node that reveals all that its members share."""
        cdef const Gram* grams = self.space.scorer.grams.data()
        cdef const Hypothesis* best = &self.space.beams.hypotheses[self.members[members.begin]]
        cdef Left left = best.state.left
        cdef Index right = best.state.right
        cdef bint right_is_whole = True
        cdef State other
        cdef Index i
        for i in range(members.begin + 1, members.end):
            other = self.space.beams.hypotheses[self.members[i]].state
            if other.left != left:
                left = make_left(common_prefix(grams, gram_of(left), gram_of(other.left)), HIDDEN)
            if other.right != right:
                right = common_suffix(grams, right, other.right)
                right_is_whole = False
        cdef StateNode node = StateNode(
            best.score, left, right, best.state, members, Range(0, 0), LEAF
        )
        if right_is_whole:
            node.context = State(make_left(NO_WORDS, CLOSED), right)
        else:
            node.context = State(make_left(right, OPEN), grams[right].context)
        if members.end - members.begin > 1:
            node.revealed = grams[gram_of(left)].length + grams[right].length
        self.nodes.push_back(node)
        return 0


cdef inline Py_ssize_t room_for(size_t size, size_t capacity) except -1 nogil:
    return capacity if size <= capacity else 2 * as_index(size)


cdef inline Index left_key(const Gram* grams, Left left, int known) noexcept nogil:
    cdef Index gram = gram_of(left)
    if grams[gram].length == known:
        return closure_of(left)
    while grams[gram].length > known + 1:
        gram = grams[gram].prefix
    return FIRST_GRAM_KEY + gram


cdef inline Index right_key(const Gram* grams, Index gram, int known) noexcept nogil:
    while grams[gram].length > known + 1:
        gram = grams[gram].suffix
    return FIRST_GRAM_KEY + gram


cdef inline Index common_prefix(const Gram* grams, Index one, Index other) noexcept nogil:
    while one != other:  # An n-gram is numbered after its prefix and its suffix.
        if one > other:
            one = grams[one].prefix
        else:
            other = grams[other].prefix
    return one


cdef inline Index common_suffix(const Gram* grams, Index one, Index other) noexcept nogil:
    while one != other:
        if one > other:
            one = grams[one].suffix
        else:
            other = grams[other].suffix
    return one
