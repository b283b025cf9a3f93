"""Reads Moses's chart rules: `source [LABEL] ||| target [LABEL] ||| scores ||| alignment`."""

cimport cython
from libc.math cimport log
from libcpp.string cimport string
from libcpp.vector cimport vector

from ..core cimport (
    NONE,
    Index,
    Text,
    equals,
    find_last,
    inside,
    is_bracketed,
    quoted,
    size_of,
)
from ..forest cimport WordLink, parse_value

cdef double LOWEST_SCORE = -100


@cython.final
cdef class MosesReader(RuleReader):
    cdef vector[Text] source_tokens, target_tokens
    cdef vector[Index] source_gaps, target_gaps  # By token: a gap's number from 1, or 0.
    cdef vector[double] scores
    cdef string sparse_name
    cdef size_t prefix_size  # Of the table's name there.
    cdef size_t score_count  # As declared, or else that of the first rule.

    def __cinit__(self, _lines, _grammar, style):
        self.has_markers, self.score_count = True, style.scores
        self.sparse_name = f"{self.name}_".encode()
        self.prefix_size = self.sparse_name.size()

    cdef bint read_rule(self) except -1 nogil:
        cdef Text source_label, target_label
        self.forget_source()
        if not self.read_side(&self.source_tokens, &source_label):
            if self.source_tokens.empty() or self.source_tokens[0].start[0] != c"#":
                raise self.lines.unexpected("a chart rule, whose source side ends with its [LABEL]")
            return False
        if not self.read_side(&self.target_tokens, &target_label) or self.is_other_dialect():
            if self.source_tokens.empty():
                raise self.lines.error(
                    "this rule starts with its label, as cdec's and Joshua's do; use --format "
                    "cdec or --format joshua"
                )
            raise self.lines.unexpected("a chart rule, whose target side ends with its [LABEL]")
        self.signature.push_back(self.read_label(target_label))
        self.signature.push_back(self.read_demand(source_label))
        self.read_source()
        self.read_scores()
        self.read_alignment()
        self.read_target()
        self.read_sparse_features()
        return not self.source.empty()

    cdef bint read_side(self, vector[Text]* tokens, Text* label) except -1 nogil:
        """False if it does not end with a label."""
        cdef Text token, first, second
        tokens.clear()
        while next_in_field(self, &token):
            tokens.push_back(token)
        if tokens.empty() or not is_bracketed(tokens.back()):
            return False
        if split_moses_gap(tokens.back(), &first, &second):
            return False
        label[0] = inside(tokens.back())
        tokens.pop_back()
        return True

    cdef bint is_other_dialect(self) except -1 nogil:
        """A rule with an empty source is skipped, unless its scores are really a target side."""
        cdef Text rest = self.rest
        cdef Text token
        cdef bint has_gap = False
        while self.source_tokens.empty() and next_in_field(self, &token):
            has_gap |= is_bracketed(token)
        self.rest = rest
        return has_gap

    cdef Py_ssize_t read_demand(self, Text label) except -1 nogil:
        return NONE if equals(label, "X") else self.read_label(label)

    cdef int read_source(self) except -1 nogil:
        cdef Text token, source_label, target_label
        cdef size_t index
        self.source_gaps.clear()
        for token in self.source_tokens:
            if split_moses_gap(token, &source_label, &target_label):
                self.put_source_gap(target_label)
                self.signature.push_back(self.read_demand(source_label))
                self.source_gaps.push_back(self.gaps.size())
            else:
                self.put_source_word(token)
                self.source_gaps.push_back(0)
        for index in range(1, self.signature.size()):
            if self.signature[index] != NONE:
                return 0
        self.signature.resize(1)
        return 0

    cdef int read_scores(self) except -1 nogil:
        cdef Text token
        cdef double value
        cdef size_t position
        self.scores.clear()
        while next_in_field(self, &token):
            parse_value(self.lines, token, token, &value)
            if value < 0:
                raise self.lines.error(f"scores are probabilities, not logs like {quoted(token)}")
            self.scores.push_back(max(log(value), LOWEST_SCORE))
        self.score_count = self.score_count or self.scores.size()
        if self.scores.size() != self.score_count:
            raise self.lines.error(
                f"the rule has {self.scores.size()} scores, but its table has {self.score_count}"
            )
        for position in range(self.scores.size()):
            self.put_bare(position, self.scores[position])
        return 0

    cdef int read_alignment(self) except -1 nogil:
        cdef Text token
        cdef size_t source, target
        self.links.clear()
        self.target_gaps.clear()
        self.target_gaps.resize(self.target_tokens.size())
        while next_in_field(self, &token):
            if not split_link(token, &source, &target):
                raise self.lines.error(f"expected a link such as 0-1, found {quoted(token)}")
            if source >= self.source_gaps.size() or target >= self.target_gaps.size():
                raise self.lines.error(f"the link {quoted(token)} points outside the rule")
            self.target_gaps[target] = self.target_gaps[target] or self.source_gaps[source]
            if not self.source_gaps[source]:
                self.links.push_back(WordLink(source, target))
        return self.table.put_alignment(self.links.data(), self.links.size())

    cdef int read_target(self) except -1 nogil:
        cdef Text token, source_label, target_label
        cdef size_t position
        for position in range(self.target_tokens.size()):
            token = self.target_tokens[position]
            if not split_moses_gap(token, &source_label, &target_label):
                self.put_target_word(token)
            elif self.target_gaps[position]:
                self.put_target_gap(token, self.target_gaps[position], &target_label)
            else:
                raise self.lines.error(f"the alignment links no source gap to {quoted(token)}")
        return self.check_gaps()

    cdef int read_sparse_features(self) except -1 nogil:
        cdef Text token, digits
        cdef const char* name
        cdef double value
        while next_in_field(self, &token):  # The counts.
            pass
        while next_in_field(self, &token):
            next_in_field(self, &digits)
            parse_value(self.lines, digits, token, &value)
            self.sparse_name.resize(self.prefix_size)
            self.sparse_name.append(token.start, size_of(token))
            name = self.sparse_name.data()
            self.table.put_feature(Text(name, name + self.sparse_name.size()), value)
        return 0

    cdef str bare_name(self, size_t position):
        return f"{self.name}_{position}" if self.score_count > 1 else self.name


cdef inline bint split_moses_gap(Text token, Text* source_label, Text* target_label) noexcept nogil:
    """Splits `[SOURCE][TARGET]`. False if the token has another form."""
    cdef const char* second = find_last(token, c"[")
    if not is_bracketed(token) or second == token.start or second[-1] != c"]":
        return False
    source_label[0] = Text(token.start + 1, second - 1)
    target_label[0] = Text(second + 1, token.end - 1)
    return True
