"""Parses a sentence with a grammar's source sides, by CKY+ (Chappelier and Rajman, 1998)."""

cimport cython

from .basics cimport NONE, as_index
from .grammar cimport GLUE_ROOT, MAIN_ROOT, label_symbol, word_symbol
from .text cimport text_of


@cython.final
cdef class ParseChart:
    def __cinit__(
        self, GrammarIndex grammar not None, words, Index max_span, str pass_through_label
    ):
        self.grammar = grammar
        for word in words:
            self.words.push_back(grammar.source_words.find(text_of(word)))
        self.max_span = min(max_span, self.words.size())
        self.pass_through_label = NONE
        if pass_through_label is not None:
            self.pass_through_label = grammar.labels.find(text_of(pass_through_label))
        self.spans.resize((self.words.size() + 1) * (self.max_span + 2))
        self.latest.resize(grammar.labels.size(), NONE)

    cdef int parse(self) except -1 nogil:
        cdef Index end, length
        for end in range(1, self.words.size() + 1):
            for length in range(1, min(end, self.max_span) + 1):
                self.parse_span(end - length, end)
            if end > self.max_span:
                self.parse_span(0, end)
        return 0

    cdef Index find(self, Index label) noexcept nogil:
        """The constituent with this label over the span parsed last, or NONE."""
        if label == NONE or self.latest[label] < self.first_constituent:
            return NONE
        return self.latest[label]

    cdef Span* span(self, Index begin, Index end) noexcept nogil:
        # Of the spans that end at a word, only the one that starts the sentence can be too long.
        return &self.spans[<size_t>end * (self.max_span + 2) + min(end - begin, self.max_span + 1)]

    cdef int parse_span(self, Index begin, Index end) except -1 nogil:
        cdef Index first_item = self.open_items.size()
        cdef Index word = self.words[end - 1]
        cdef Index middle, filler
        cdef Range fillers
        self.current = Range(begin, end)
        self.first_constituent = self.constituents.size()
        if word != NONE and begin + 1 == end:
            self.start_items(word_symbol(word), NONE)
        elif word != NONE:
            self.extend_all(self.span(begin, end - 1).items, word_symbol(word), NONE)
        if begin + 1 == end and self.pass_through_label != NONE:
            self.add_match(self.pass_through_label, NONE, NONE)
        for middle in range(max(begin + 1, end - min(end, self.max_span)), end):
            fillers = self.span(middle, end).constituents
            for filler in range(fillers.begin, fillers.end):
                self.extend_all(
                    self.span(begin, middle).items,
                    label_symbol(self.constituents[filler].label),
                    filler,
                )
        filler = self.first_constituent
        while filler < self.constituents.size():  # Unary rules add to these as it goes.
            self.start_items(label_symbol(self.constituents[filler].label), filler)
            filler += 1
        self.span(begin, end)[0] = Span(
            Range(first_item, self.open_items.size()), Range(self.first_constituent, filler)
        )
        return 0

    cdef int extend_all(self, Range items, Symbol symbol, Index filler) except -1 nogil:
        cdef bint too_long = self.current.end - self.current.begin > self.max_span
        cdef Index position, item
        for position in range(items.begin, items.end):
            self.interrupts.tick()
            item = self.open_items[position]
            if not too_long or self.grammar.nodes[self.items[item].node].is_glue:
                self.extend(self.items[item].node, item, symbol, filler)
        return 0

    cdef int start_items(self, Symbol symbol, Index filler) except -1 nogil:
        """Starts on a word or constituent that is the whole span, so unary rules have no limit."""
        self.extend(MAIN_ROOT, NONE, symbol, filler)
        if self.current.begin == 0:
            self.extend(GLUE_ROOT, NONE, symbol, filler)
        return 0

    cdef int extend(self, Index node, Index previous, Symbol symbol, Index filler) except -1 nogil:
        node = self.grammar.branches.get(node, symbol)
        if node == NONE:
            return 0
        cdef Index item = as_index(self.items.size())
        cdef Index group = self.grammar.nodes[node].groups
        self.items.push_back(Item(node, previous, filler))
        if self.grammar.nodes[node].continues:
            self.open_items.push_back(item)
        while group != NONE:
            self.add_match(self.grammar.groups[group].label, group, item)
            group = self.grammar.groups[group].next
        return 0

    cdef int add_match(self, Index label, Index group, Index item) except -1 nogil:
        if self.find(label) == NONE:
            self.constituents.push_back(Constituent(label, self.current, NONE))
            self.latest[label] = self.constituents.size() - 1
        cdef Constituent* constituent = &self.constituents[self.latest[label]]
        self.matches.push_back(Match(group, item, constituent.matches))
        constituent.matches = as_index(self.matches.size() - 1)
        return 0
