"""Hands extracted rules to the decoder without writing them as text, where some words cannot go."""

cimport cython
from libcpp.vector cimport vector

from ..core cimport Index, Text, literal, spelling_of, text_of
from ..forest cimport RuleTable, Token, WordLink, is_gap
from ..scfg cimport GrammarIndex, Symbol, label_symbol, word_symbol


@cython.internal
cdef class TableWriter:
    cdef Extracted found
    cdef RuleTable table
    cdef Index features[<int>FEATURE_COUNT]  # Their numbers in the table.
    cdef vector[WordLink] links

    def __cinit__(self, RuleTable table not None):
        self.table = table
        for index, name in enumerate(FEATURES):
            self.features[index] = table.feature_names.add(text_of(name))

    @cython.final
    cdef int draft(self, const ExtractedRule* rule) except -1 nogil:
        """Begins a rule, and gives it all but its source side."""
        cdef Index index
        cdef Token token
        self.table.begin()
        for index in range(rule.target.begin, rule.target.end):
            token = self.found.tokens[index]
            if is_gap(token):
                self.table.tokens.push_back(token)
            else:
                self.table.put_word(spelling_of(self.found.bitext.target.vocabulary, token))
        for index in range(<Index>FEATURE_COUNT):
            if rule.values[index]:
                self.table.feature_numbers.push_back(self.features[index])
                self.table.feature_values.push_back(rule.values[index] / <double>VALUE_SCALE)
        self.links.clear()
        for index in range(rule.links.begin, rule.links.end):
            self.links.push_back(
                WordLink(self.found.links[index].source, self.found.links[index].target)
            )
        return self.table.put_alignment(self.links.data(), self.links.size())

    @cython.final
    cdef Text source_word(self, Token token) noexcept nogil:
        return spelling_of(self.found.bitext.source.vocabulary, token)


def file_rules(Extracted found not None, GrammarIndex index not None):
    """Adds hierarchical rules to an index that is not yet sealed."""
    cdef TableWriter writer = TableWriter(index.table)
    cdef size_t side
    writer.found = found
    with nogil:
        for side in range(found.sides.size()):
            file_side(writer, index, found.sides[side])


cdef int file_side(TableWriter writer, GrammarIndex index, SourceSide side) except -1 nogil:
    cdef vector[Index] signature
    cdef vector[Symbol] symbols
    cdef Index position, rule
    cdef Token token
    signature.push_back(<Index>index.labels.add(literal("X")))
    for position in range(side.tokens.begin, side.tokens.end):
        token = writer.found.tokens[position]
        if is_gap(token):
            symbols.push_back(label_symbol(signature[0]))
        else:
            symbols.push_back(word_symbol(index.source_words.add(writer.source_word(token))))
    for rule in range(side.rules.begin, side.rules.end):
        writer.draft(&writer.found.rules[rule])
        writer.table.finish(0)
        if rule == side.rules.begin:
            index.file_rule(signature, symbols, False, None)
        else:
            index.file_sibling()
    return 0
