"""Reads rules in cdec's format: `[LABEL] ||| source ||| target ||| features ||| ignored`."""

cimport cython
from libc.string cimport memchr
from libcpp.vector cimport vector

from .basics cimport Index
from .features cimport parse_value, split_feature
from .grammar cimport GrammarIndex, Symbol, label_symbol, word_symbol
from .lines cimport Lines
from .rules cimport RuleTable, gap_token
from .text cimport (
    Text,
    equals,
    find_last,
    inside,
    is_bracketed,
    parse_count,
    quoted,
    same_text,
    size_of,
    take_token,
    text_of,
)

cdef struct SourceGap:
    Text label
    bint used


def read_cdec_rules(Lines lines not None, GrammarIndex grammar not None):
    cdef RuleReader reader = RuleReader(lines, grammar)
    while lines.advance_past_blanks():
        reader.read_rule()


@cython.final
cdef class RuleReader:
    cdef Lines lines
    cdef GrammarIndex grammar
    cdef RuleTable table
    cdef Text rest  # Of the line.
    cdef vector[Symbol] source
    cdef vector[SourceGap] gaps
    cdef list unnamed  # The names that bare values get, by position.

    def __cinit__(self, Lines lines, GrammarIndex grammar):
        self.lines = lines
        self.grammar = grammar
        self.table = grammar.table
        self.unnamed = []

    cdef inline bint next_in_field(self, Text* token) noexcept:
        return take_token(&self.rest, token) and not equals(token[0], "|||")

    cdef int read_rule(self) except -1:
        cdef Text head, token
        self.rest = self.lines.line
        take_token(&self.rest, &head)
        if head.start[0] == c"#":
            return 0
        if not is_bracketed(head) or self.next_in_field(&token):
            raise self.lines.unexpected("a rule, '[LABEL] ||| source ||| target ||| features'")
        cdef Index label = self.read_label(inside(head))
        self.table.begin()
        self.read_source()
        self.read_target()
        self.read_features()
        self.table.finish(0)
        return self.grammar.file_rule(label, self.source, False, self.lines.number)

    cdef Py_ssize_t read_label(self, Text label) except -1:
        cdef char forbidden
        for forbidden in b",[]":
            if not size_of(label) or memchr(label.start, forbidden, size_of(label)):
                raise self.lines.error(f"the label {quoted(label)} is empty or holds ',[' or ']'")
        return self.grammar.labels.add(label)

    cdef int read_source(self) except -1:
        cdef Text token, label
        cdef size_t number
        self.source.clear()
        self.gaps.clear()
        while self.next_in_field(&token):
            if not is_bracketed(token):
                self.source.push_back(word_symbol(self.grammar.source_words.add(token)))
                continue
            if not split_gap(token, &label, &number):
                label = inside(token)
            elif number != self.gaps.size() + 1:
                raise self.lines.error(f"source gaps must count up from 1, unlike {quoted(token)}")
            self.source.push_back(label_symbol(self.read_label(label)))
            self.gaps.push_back(SourceGap(label, False))
        if not size_of(token):
            raise self.lines.error("the rule has no target side; fields are separated by ' ||| '")
        if self.source.empty():
            raise self.lines.error("the source side is empty")
        return 0

    cdef int read_target(self) except -1:
        cdef Text token, label
        cdef size_t number
        while self.next_in_field(&token):
            if not is_bracketed(token):
                self.table.put_word(token)
            elif split_gap(token, &label, &number):
                self.put_gap(token, number, &label)
            elif parse_count(inside(token), &number):
                self.put_gap(token, number, NULL)
            else:
                self.table.put_word(token)
        for number in range(self.gaps.size()):
            if not self.gaps[number].used:
                raise self.lines.error(f"source gap {number + 1} is missing from the target side")
        return 0

    cdef int put_gap(self, Text token, size_t number, const Text* label) except -1:
        if not 1 <= number <= self.gaps.size():
            raise self.lines.error(f"the source side has no gap for {quoted(token)}")
        cdef SourceGap* gap = &self.gaps[number - 1]
        if gap.used:
            raise self.lines.error(f"the target side uses gap {number} twice")
        if label and not same_text(label[0], gap.label):
            raise self.lines.error(f"{quoted(token)} is labelled {quoted(gap.label)} in the source")
        gap.used = True
        self.table.tokens.push_back(gap_token(number - 1))
        return 0

    cdef int read_features(self) except -1:
        cdef Text token
        cdef const char* end
        cdef size_t position = 0
        while self.next_in_field(&token):
            while token.start < token.end:
                end = <const char*>memchr(token.start, c";", size_of(token))
                end = end if end else token.end
                if end != token.start:
                    self.read_feature(Text(token.start, end), position)
                    position += 1
                token.start = end + 1
        return 0

    cdef int read_feature(self, Text feature, size_t position) except -1:
        cdef Text name, digits
        cdef double value
        if not split_feature(feature, &name, &digits):
            while <size_t>len(self.unnamed) <= position:
                self.unnamed.append(f"PhraseModel_{len(self.unnamed)}")
            name, digits = text_of(self.unnamed[position]), feature
        parse_value(self.lines, digits, feature, &value)
        return self.table.put_feature(name, value)


cdef inline bint split_gap(Text token, Text* label, size_t* number) noexcept:
    """Splits `[LABEL,number]`. False if the token has another form."""
    cdef const char* comma = find_last(token, c",")
    if comma == NULL:
        return False
    label[0] = Text(token.start + 1, comma)
    return parse_count(Text(comma + 1, token.end - 1), number)
