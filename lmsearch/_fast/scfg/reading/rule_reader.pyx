"""What the readers of every dialect of rules share."""

from libc.string cimport memchr

from ..core cimport NONE, find_last, literal, parse_count, quoted, same_text, size_of, text_of
from ..forest cimport BOS_TOKEN, EOS_TOKEN, MAX_ARITY, gap_token

cdef enum:
    FIRST_LEAP = 1 << 13  # In rules. After two leaps the table doubles, to spare address space.
    LEAP = 8


cdef class RuleReader:
    """A subclass supplies `read_rule`."""

    def __cinit__(self, Lines lines not None, GrammarIndex grammar not None, style):
        self.lines = lines
        self.grammar = grammar
        self.table = grammar.table
        self.name, self.is_glue, self.skips_unary = style.name, style.is_glue, style.skips_unary
        self.count, self.counts = style.count, RuleTable()
        self.renumbering.reset()

    def read(self):
        while self.lines.advance():
            self.forget_source()  # Its text was in the last block.
            with nogil:
                self.read_line()
                while self.lines.advance_in_block():
                    self.read_line()

    cdef int read_line(self) except -1 nogil:
        cdef Text token
        self.rest = self.lines.line
        if not take_token(&self.rest, &token):
            return 0
        self.rest = self.lines.line
        if self.table.rules.size() in (FIRST_LEAP, FIRST_LEAP * LEAP):
            self.make_room()
        self.table.begin()
        if not self.read_rule():
            return 0
        if self.skips_unary and self.source.size() == self.gaps.size() == 1:
            self.skipped_line = self.skipped_line or self.lines.number
            return 0
        if self.count is not None:
            self.put_counts()
        self.table.finish(0)
        if self.group == NONE:
            self.group = self.grammar.file_rule(
                self.signature, self.source, self.is_glue, self.lines
            )
            return 0
        return self.grammar.file_sibling()

    cdef int make_room(self) except -1 nogil:
        """Room that is not filled costs no time, but each doubling copies into fresh pages."""
        self.table.rules.reserve(LEAP * self.table.rules.size())
        self.table.notes.reserve(LEAP * self.table.notes.size())
        self.table.tokens.reserve(LEAP * self.table.tokens.size())
        self.table.feature_numbers.reserve(LEAP * self.table.feature_numbers.size())
        self.table.feature_values.reserve(LEAP * self.table.feature_values.size())
        return 0

    cdef int put_counts(self) except -1 nogil:
        """Python is asked once for each shape."""
        cdef Index gaps = self.gaps.size()
        cdef Index targets = self.table.tokens.size() - self.table.draft.tokens.begin
        cdef RuleShape shape = RuleShape(gaps, self.source.size() - gaps, targets - gaps)
        cdef Index number = self.shapes.add(Text(<const char*>&shape, <const char*>(&shape + 1)))
        if number == self.counts.rules.size():
            with gil:
                self.counts.add((), 0, self.count(gaps, shape.source_words, shape.target_words))
        return self.table.copy_features(self.counts, number, &self.renumbering)

    cdef bint read_rule(self) except -1 nogil:
        """Fills the table's draft. False if the line has no rule.

        To change `signature` and `source` from the last rule's, it first calls `forget_source`.
        """
        raise NotImplementedError

    cdef void forget_source(self) noexcept nogil:
        self.signature.clear()
        self.source.clear()
        self.gaps.clear()
        self.group = NONE

    cdef str bare_name(self, size_t position):
        """The feature of a value that has no name."""
        return f"{self.name}_{position}"

    cdef int put_bare(self, size_t position, double value) except -1 nogil:
        while self.bare_features.size() <= position:
            with gil:
                self.name_bare_feature()
        self.table.feature_numbers.push_back(self.bare_features[position])
        self.table.feature_values.push_back(value)
        return 0

    cdef int name_bare_feature(self) except -1:
        name = self.bare_name(self.bare_features.size())
        self.bare_features.push_back(self.table.feature_names.add(text_of(name)))
        return 0

    cdef Py_ssize_t read_label(self, Text label) except -1 nogil:
        cdef size_t size = size_of(label)
        if not size or memchr(label.start, c"[", size) or memchr(label.start, c"]", size):
            raise self.lines.error(f"the label {quoted(label)} is empty or holds a bracket")
        return self.grammar.labels.add(label)

    cdef int put_source_word(self, Text word) except -1 nogil:
        if self.has_markers and equals(word, "<s>"):
            word = literal(" <s>")
        elif self.has_markers and equals(word, "</s>"):
            word = literal(" </s>")
        self.source.push_back(word_symbol(self.grammar.source_words.add(word)))
        return 0

    cdef int put_source_gap(self, Text label) except -1 nogil:
        if self.gaps.size() == MAX_ARITY:
            raise self.lines.error(f"the rule has more gaps than the limit of {MAX_ARITY:,}")
        self.source.push_back(label_symbol(self.read_label(label)))
        self.gaps.push_back(SourceGap(label, False))
        return 0

    cdef int put_target_word(self, Text word) except -1 nogil:
        if not self.has_markers or not (equals(word, "<s>") or equals(word, "</s>")):
            return self.table.put_word(word)
        self.table.tokens.push_back(BOS_TOKEN if equals(word, "<s>") else EOS_TOKEN)
        return 0

    cdef int put_target_gap(self, Text token, size_t number, const Text* label) except -1 nogil:
        """Gaps are numbered from 1, in source order."""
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

    cdef int check_gaps(self) except -1 nogil:
        """Call once the target side is read."""
        cdef size_t first = self.table.draft.tokens.begin
        cdef size_t index
        for index in range(self.gaps.size()):
            if not self.gaps[index].used:
                raise self.lines.error(f"source gap {index + 1} is missing from the target side")
        for index in range(first + 1, self.table.tokens.size() if self.has_markers else 0):
            if self.table.tokens[index] == BOS_TOKEN or self.table.tokens[index - 1] == EOS_TOKEN:
                raise self.lines.error("<s> can only start a target side, and </s> end it")
        return 0


cdef inline bint split_link(Text token, size_t* source, size_t* target) noexcept nogil:
    cdef const char* dash = find_last(token, c"-")
    return (
        dash != NULL
        and parse_count(Text(token.start, dash), source)
        and parse_count(Text(dash + 1, token.end), target)
    )
