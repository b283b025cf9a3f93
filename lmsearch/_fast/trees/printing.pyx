"""Prints a batch of trees in Penn brackets, as `str` prints a `Tree`."""

cimport cython
from libc.stdint cimport int64_t
from libc.string cimport memcpy, memset
from libcpp.vector cimport vector

from ..core cimport NONE, Index, Text, address, literal, size_of, str_of, text_of

# One tree: its nodes for the split points, in order, and after `splits` of those the words' nodes.
cdef struct TreeRow:
    size_t sentence
    size_t splits
    const int64_t* starts
    const int64_t* stops
    const int64_t* labels
    const int64_t* tags

cdef struct WordBrackets:
    Index widest  # Of the nodes that start at the word, or NONE.
    size_t closed  # How many brackets end just before it.


@cython.final
cdef class TreePrinter:
    """`chains` has each label's brackets, outermost first, and `wrapper` those round every tree.

    One thread at a time can use it.
    """

    cdef Passage passage
    cdef list strings  # What the views point into.
    cdef vector[Text] openings, tags  # The wrapper's opening is the last.
    cdef vector[size_t] depths
    cdef vector[WordBrackets] around
    cdef vector[Index] narrower  # For each node, the next that has its start.
    cdef vector[char] text
    cdef size_t size  # Of the text so far.

    def __cinit__(self, Passage passage not None, chains, wrapper, tags):
        self.passage, self.strings = passage, []
        for chain in [*chains, wrapper]:
            self.openings.push_back(self.kept("".join([f"({label} " for label in chain])))
            self.depths.push_back(len(chain))
        for tag in tags:
            self.tags.push_back(self.kept(f"({tag} "))

    def lines(self, chosen, starts, stops, labels, tags):
        """A string for each chosen sentence. `tags` is [sentence, word]; the rest go by node."""
        cdef size_t row, count = len(chosen), words = tags.shape[1], nodes = 2 * words - 1
        cdef const int64_t* sentences = self.passage.checked(chosen)
        cdef TreeRow tree = TreeRow(
            0,
            words - 1,
            numbers_below(words + 1, starts, count * nodes),
            numbers_below(words + 1, stops, count * nodes),
            numbers_below(self.openings.size() - 1, labels, count * nodes),
            numbers_below(self.tags.size(), tags, count * words),
        )
        cdef vector[size_t] ends
        self.size = 0
        with nogil:
            ends.push_back(0)
            for row in range(count):
                tree.sentence = sentences[row]
                self.place_brackets(&tree)
                self.print_tree(&tree)
                ends.push_back(self.size)
                tree.starts, tree.stops = tree.starts + nodes, tree.stops + nodes
                tree.labels, tree.tags = tree.labels + nodes, tree.tags + words
        cdef const char* text = self.text.data()
        return [str_of(Text(text + ends[row], text + ends[row + 1])) for row in range(count)]

    cdef Text kept(self, str string):
        self.strings.append(string)
        return text_of(string)

    cdef int place_brackets(self, const TreeRow* tree) except -1 nogil:
        """Of the nodes with one start, a later split point's is wider, and the word's narrowest."""
        cdef size_t point, node, length = self.passage.length(tree.sentence)
        if not 0 < length <= tree.splits + 1:
            with gil:
                raise ValueError("a sentence does not fit its batch")
        self.around.clear()
        self.around.resize(tree.splits + 2, WordBrackets(NONE, 0))
        self.narrower.resize(2 * tree.splits + 1)
        for point in range(2 * length - 1):
            node = tree.splits + point if point < length else point - length
            if self.depths[tree.labels[node]]:
                self.narrower[node] = self.around[tree.starts[node]].widest
                self.around[tree.starts[node]].widest = node
                self.around[tree.stops[node]].closed += self.depths[tree.labels[node]]
        self.around[length].closed += self.depths.back()
        return 0

    cdef int print_tree(self, const TreeRow* tree) except -1 nogil:
        cdef size_t position, closed
        cdef Index node
        cdef char* out
        self.put(self.openings.back())
        for position in range(self.passage.length(tree.sentence)):
            node = self.around[position].widest
            while node != NONE:
                self.put(self.openings[tree.labels[node]])
                node = self.narrower[node]
            self.put(self.tags[tree.tags[position]])
            self.put_word(self.passage.word(tree.sentence, position))
            closed = 1 + self.around[position + 1].closed
            out = self.room(closed + 1)
            memset(out, c")", closed)
            out[closed] = c" "
        self.size -= 1
        return 0

    cdef inline int put_word(self, Text word) except -1 nogil:
        cdef const char* position = word.start
        while position != word.end:
            if position[0] == c"(" or position[0] == c")":
                self.put(Text(word.start, position))
                self.put(literal("-LRB-") if position[0] == c"(" else literal("-RRB-"))
                word.start = position + 1
            position += 1
        return self.put(word)

    cdef inline int put(self, Text piece) except -1 nogil:
        memcpy(self.room(size_of(piece)), piece.start, size_of(piece))
        return 0

    cdef inline char* room(self, size_t size) except NULL nogil:
        """Lengthens the text, and returns where its new part starts."""
        if self.size + size >= self.text.size():
            self.text.resize(2 * (self.size + size) + 1)
        self.size += size
        return self.text.data() + self.size - size


cdef const int64_t* numbers_below(size_t limit, array, size_t count) except NULL:
    if not 0 <= array.min() <= array.max() < limit:
        raise IndexError("a number in a batch of trees is out of range")
    return <const int64_t*>address(array, "int64", count)
