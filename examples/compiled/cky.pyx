# cython: language_level=3
"""A hierarchical decoder on the C interface. It parses by CKY, and lmsearch searches each cell.

It reads cdec's rules with the one label X, and translates without the GIL.
"""

from cython.operator cimport dereference
from libc.stddef cimport ptrdiff_t
from libc.stdint cimport uint64_t
from libcpp.deque cimport deque
from libcpp.unordered_map cimport unordered_map
from libcpp.vector cimport vector
from lmsearch_c cimport (
    LMS_BOS,
    LMS_OK,
    LMS_WORD,
    LmsApi,
    LmsApplication,
    LmsChart,
    LmsDerivation,
    LmsPlace,
    LmsRule,
    LmsSide,
    LmsSymbol,
    LmsText,
    LmsValue,
    lms_import,
)

cdef const LmsApi* lms = lms_import()

cdef enum:
    ROOT = 0  # Of the trie. No branch leads there, so it also means that there is none.
    NO_CELL = -1
    MOST_GAPS = 4

# The first part of some source sides, matched as far as `stop`.
cdef struct Item:
    size_t node, stop, arity
    size_t[MOST_GAPS] children


cdef class Decoder:
    """A trie of source sides, with the rules at each node as the C interface takes them."""

    cdef dict source_words, texts
    cdef unordered_map[uint64_t, size_t] branches
    cdef vector[size_t] gap_branches  # By node, like `rules`.
    cdef vector[vector[LmsRule]] rules
    cdef deque[vector[LmsSymbol]] sides  # What the rules point to.
    cdef deque[vector[LmsValue]] values
    cdef size_t max_span

    def __init__(self, lines, size_t max_span=10):
        self.source_words, self.texts, self.max_span = {}, {}, max_span
        self.add_node()
        for line in lines:
            if line.startswith("["):
                _, source, target, features = [field.split() for field in line.split("|||")[:4]]
                self.add_rule(source, target, features)

    def translate(self, sentence, chart):
        """The best translation and its score. `chart` is a new `ls.Chart`."""
        cdef Parse parse = Parse(self, sentence.split())
        cdef LmsDerivation best
        parse.chart = lms.open_chart(chart)
        try:
            with nogil:
                lms.finish(parse.chart, parse.run())
                status = lms.derivation(parse.chart, 0, &best)
            if status != LMS_OK:
                return None
            words = [word.start[:word.size] for word in best.words[:best.word_count]]
            return b" ".join(words).decode(), best.score
        finally:
            lms.close_chart(parse.chart)

    cdef add_rule(self, list source, list target, list features):
        cdef size_t node = ROOT
        if sum([is_gap(item) for item in source]) > MOST_GAPS:
            raise ValueError(f"a rule has over {MOST_GAPS} gaps")
        for item in source:
            node = self.follow(node, item)
        self.sides.resize(self.sides.size() + 1)
        self.values.resize(self.values.size() + 1)
        for item in target:
            kind = int(item[1:-1].split(",")[-1]) - 1 if is_gap(item) else LMS_WORD
            self.sides.back().push_back(LmsSymbol(kind, self.text(item)))
        for name, _, value in [feature.rpartition("=") for feature in features]:
            self.values.back().push_back(LmsValue(self.text(name), float(value)))
        self.rules[node].push_back(make_rule(
            self.sides.back().data(), len(target), self.values.back().data(), len(features)
        ))

    cdef size_t follow(self, size_t node, str item) except 0:
        """The node that a source item leads to, which is added if it is new."""
        if is_gap(item):
            if self.gap_branches[node] == ROOT:
                following = self.add_node()
                self.gap_branches[node] = following
            return self.gap_branches[node]
        word = self.source_words.setdefault(item, len(self.source_words))
        if self.branch(node, word) == ROOT:
            self.branches[key_of(node, word)] = self.add_node()
        return self.branch(node, word)

    cdef size_t add_node(self) except? 0:
        self.rules.resize(self.rules.size() + 1)
        self.gap_branches.push_back(ROOT)
        return self.rules.size() - 1

    cdef LmsText text(self, str string) except *:
        cdef bytes kept = self.texts.setdefault(string, string.encode())
        return LmsText(kept, len(kept))

    cdef size_t branch(self, size_t node, size_t word) noexcept nogil:
        found = self.branches.find(key_of(node, word))
        return ROOT if found == self.branches.end() else dereference(found).second


cdef class Parse:
    """One sentence's cells."""

    cdef Decoder decoder
    cdef LmsChart* chart
    cdef list spellings
    cdef vector[LmsSymbol] words
    cdef vector[size_t] numbers  # By word, as the trie knows it.
    cdef vector[vector[ptrdiff_t]] cells  # By start and stop.
    cdef unordered_map[size_t, size_t] bundles  # By node, once the chart has its rules.
    cdef vector[vector[Item]] items  # By start. The first has matched nothing.
    cdef deque[Item] matches  # They hold the children of `edges`.
    cdef vector[LmsApplication] edges  # Of the cell in hand.

    def __init__(self, Decoder decoder, list words):
        cdef Item empty
        if not words:
            raise ValueError("the sentence has no words")
        self.decoder, self.spellings = decoder, [word.encode() for word in words]
        self.numbers = [decoder.source_words.get(w, len(decoder.source_words)) for w in words]
        self.cells = [[NO_CELL] * (len(words) + 1)] * len(words)
        for spelling in self.spellings:
            empty.node, empty.stop, empty.arity = ROOT, self.words.size(), 0
            self.items.push_back(vector[Item](1, empty))
            self.words.push_back(LmsSymbol(LMS_WORD, LmsText(spelling, len(spelling))))

    cdef ptrdiff_t run(self) except -1 nogil:
        """Returns the root."""
        cdef size_t length, start
        for length in range(1, min(self.words.size(), self.decoder.max_span) + 1):
            for start in range(self.words.size() - length + 1):
                self.parse_span(start, start + length)
        return self.glue()

    cdef int parse_span(self, size_t start, size_t stop) except -1 nogil:
        """Each item from `start` grows by the last word, or by a cell that ends with it."""
        cdef vector[Item]* items = &self.items[start]
        cdef size_t index, shorter = items.size()
        cdef Item item
        for index in range(shorter):
            item = items[0][index]
            if item.stop == stop - 1:
                self.grow(start, item, self.decoder.branch(item.node, self.numbers[stop - 1]), stop)
            self.fill_gap(start, item, stop)
        for index in range(shorter, items.size()):
            self.complete(items[0][index])
        if stop == start + 1:
            self.pass_through(start)
        if not self.edges.empty():
            self.cells[start][stop] = self.fill(b"X", start, stop)
        return self.fill_gap(start, items[0][0], stop)  # For the rules that start with this cell.

    cdef int fill_gap(self, size_t start, Item item, size_t stop) except -1 nogil:
        cdef size_t node = self.decoder.gap_branches[item.node]
        if node != ROOT and self.cells[item.stop][stop] != NO_CELL:
            item.children[item.arity] = self.cells[item.stop][stop]
            item.arity += 1
            self.grow(start, item, node, stop)
        return 0

    cdef int grow(self, size_t start, Item item, size_t node, size_t stop) except -1 nogil:
        if node != ROOT:
            item.node, item.stop = node, stop
            self.items[start].push_back(item)
        return 0

    cdef int complete(self, Item item) except -1 nogil:
        cdef vector[LmsRule]* rules = &self.decoder.rules[item.node]
        if rules.empty():
            return 0
        if not self.bundles.count(item.node):
            self.bundles[item.node] = lms.add_bundle(self.chart, rules.data(), rules.size())
        return self.apply(self.bundles[item.node], item)

    cdef int pass_through(self, size_t position) except -1 nogil:
        cdef LmsValue feature = LmsValue(LmsText(b"PassThrough", 11), 1)
        cdef LmsRule rule = make_rule(&self.words[position], 1, &feature, 1)
        return self.apply(lms.add_bundle(self.chart, &rule, 1), self.items[position][0])

    cdef ptrdiff_t glue(self) except -1 nogil:
        """Strings the cells together from the start of the sentence."""
        cdef LmsSymbol[3] symbols = [wordless(LMS_BOS), wordless(0), wordless(1)]
        cdef LmsValue feature = LmsValue(LmsText(b"Glue", 4), 1)
        cdef LmsRule[2] rules = [
            make_rule(symbols, 2, NULL, 0), make_rule(symbols + 1, 2, &feature, 1)
        ]
        cdef size_t first = lms.add_bundle(self.chart, rules, 1)
        cdef size_t further = lms.add_bundle(self.chart, rules + 1, 1)
        cdef vector[size_t] prefixes  # By stop, less 1.
        cdef size_t start, stop
        cdef Item item
        for stop in range(1, self.words.size() + 1):
            for start in range(stop):
                if self.cells[start][stop] != NO_CELL:
                    item.children[0] = prefixes[start - 1] if start else self.cells[start][stop]
                    item.children[1] = self.cells[start][stop]
                    self.apply(further if start else first, item)
            prefixes.push_back(self.fill(b"S", 0, stop))
        return prefixes.back()

    cdef int apply(self, size_t bundle, Item item) except -1 nogil:
        self.matches.push_back(item)
        self.edges.push_back(LmsApplication(bundle, &self.matches.back().children[0]))
        return 0

    cdef ptrdiff_t fill(self, const char* label, size_t start, size_t stop) except -1 nogil:
        cdef LmsPlace place = LmsPlace(LmsText(label, 1), start, stop)
        cdef ptrdiff_t cell = lms.fill(self.chart, self.edges.data(), self.edges.size(), &place)
        self.edges.clear()
        self.matches.clear()
        return cell


cdef bint is_gap(str item):
    return len(item) > 2 and item[0] + item[-1] == "[]"


cdef inline uint64_t key_of(size_t node, size_t word) noexcept nogil:
    return <uint64_t>node << 32 | word


cdef inline LmsSymbol wordless(int kind) noexcept nogil:
    return LmsSymbol(kind, LmsText(NULL, 0))


cdef inline LmsRule make_rule(
    const LmsSymbol* target, size_t size, const LmsValue* features, size_t count
) noexcept nogil:
    return LmsRule(LmsSide(target, size), LmsSide(NULL, 0), features, count, 0, 0)
