"""Reads cdec's and Joshua's rules: `[LABEL] ||| source ||| target ||| features ||| alignment`."""

from libc.string cimport memchr
from libcpp.vector cimport vector

from ..core cimport (
    NONE,
    Index,
    Text,
    find_last,
    inside,
    is_bracketed,
    is_space,
    literal,
    parse_count,
    quoted,
    size_of,
    str_of,
    take_prefix,
    take_short_decimal,
    take_token,
)
from ..forest cimport WordLink, parse_value, split_feature

import re

cdef object MOSES_RULE = re.compile(r"[^|]*\S\s+\[\S+\]\s*\|\|\|.*\[\S+\]\s*\|\|\|")


cdef class CdecReader(RuleReader):
    """Most of a line is usually as in the lines before, so it checks for that first."""

    cdef Text opening  # The last rule's text before its target side, unless `group` is NONE.
    cdef vector[Index] next_features  # By feature, the one that last came after it, or NONE.
    cdef Index last_feature  # Or NONE.

    def __cinit__(self, *_):
        self.last_feature = NONE

    cdef bint read_rule(self) except -1 nogil:
        if not self.skip_same_opening() and not self.read_opening():
            return False
        self.read_target()
        self.check_gaps()
        self.read_features()
        if not self.read_alignment():
            self.unread_line = self.unread_line or self.lines.number
        return True

    cdef bint skip_same_opening(self) noexcept nogil:
        cdef Text rest = self.rest
        cdef size_t gap
        if self.group == NONE or not take_prefix(&rest, self.opening) or not ends_token(rest):
            return False
        self.rest = rest
        for gap in range(self.gaps.size()):
            self.gaps[gap].used = False
        return True

    cdef bint read_opening(self) except -1 nogil:
        """Reads the label and the source side. False if the line is a comment."""
        cdef Text head, token
        self.forget_source()
        self.opening.start = self.rest.start
        take_token(&self.rest, &head)
        if not is_bracketed(head) or next_in_field(self, &token):
            with gil:
                self.check_comment(head)
            return False
        self.read_head(head)
        self.read_source()
        self.opening.end = self.rest.start
        return True

    cdef int check_comment(self, Text head) except -1:
        """Of a line that does not start like a rule."""
        if MOSES_RULE.match(str_of(self.lines.line)):
            raise self.lines.error("this rule is in Moses's format; use --format moses")
        if head.start[0] != c"#":
            raise self.lines.unexpected("a rule, '[LABEL] ||| source ||| target ||| features'")
        return 0

    cdef int read_head(self, Text head) except -1 nogil:
        """A label may hold a comma, as the Penn tag does, but only a gap has a number."""
        cdef Text label
        cdef size_t number
        if split_numbered_gap(head, &label, &number):
            raise self.lines.error(f"the label {quoted(inside(head))} is numbered like a gap")
        self.signature.push_back(self.read_label(inside(head)))
        return 0

    cdef int read_source(self) except -1 nogil:
        cdef Text token, label
        cdef size_t number
        while next_in_field(self, &token):
            if not is_bracketed(token):
                self.put_source_word(token)
            elif split_numbered_gap(token, &label, &number):
                self.check_source_number(token, number)
                self.put_source_gap(label)
            else:
                self.put_source_gap(inside(token))
        if not size_of(token):
            raise self.lines.error("the rule has no target side; fields are separated by ' ||| '")
        if self.source.empty():
            raise self.lines.error("the source side is empty")
        return 0

    cdef int check_source_number(self, Text token, size_t number) except -1 nogil:
        if number != self.gaps.size() + 1:
            raise self.lines.error(f"source gaps must count up from 1, unlike {quoted(token)}")
        return 0

    cdef int read_target(self) except -1 nogil:
        cdef Text token, label
        cdef size_t number
        while next_in_field(self, &token):
            if not is_bracketed(token):
                self.put_target_word(token)
            elif split_numbered_gap(token, &label, &number):
                self.put_target_gap(token, number, &label)
            else:
                self.read_unlabelled(token)
        return 0

    cdef int read_unlabelled(self, Text token) except -1 nogil:
        cdef size_t number
        if parse_count(inside(token), &number):
            return self.put_target_gap(token, number, NULL)
        return self.put_target_word(token)

    cdef int read_features(self) except -1 nogil:
        cdef Text token
        cdef const char* end
        cdef size_t position = self.read_expected_features()
        while next_in_field(self, &token):
            while token.start < token.end:
                end = <const char*>memchr(token.start, c";", size_of(token))
                end = end if end else token.end
                if end != token.start:
                    self.read_feature(Text(token.start, end), position, 1)
                    position += 1
                token.start = end + 1
            position += self.read_expected_features()
        return 0

    cdef Py_ssize_t read_expected_features(self) except -1 nogil:
        """Reads ` name=1.25` for as long as the names come in the order that they last did.

        That needs no hashing, and one pass over the text. It returns how many it read.
        """
        cdef Text rest = self.rest
        cdef Py_ssize_t count = 0
        cdef Index feature
        cdef double value
        while self.last_feature < self.next_features.size():
            feature = self.next_features[self.last_feature]
            if not (
                feature != NONE
                and take_prefix(&rest, literal(" "))
                and take_prefix(&rest, self.table.feature_names.spelling(feature))
                and take_prefix(&rest, literal("="))
                and take_short_decimal(&rest, &value)
                and ends_token(rest)
            ):
                break
            self.table.feature_numbers.push_back(feature)
            self.table.feature_values.push_back(value)
            self.rest, self.last_feature = rest, feature
            count += 1
        return count

    cdef int note_feature(self, Index feature) except -1 nogil:
        self.next_features.resize(self.table.feature_names.size(), NONE)
        if self.last_feature != NONE:
            self.next_features[self.last_feature] = feature
        self.last_feature = feature
        return 0

    cdef bint read_feature(self, Text feature, size_t position, double sign) except -1 nogil:
        """True if it was a bare value, which is multiplied by `sign`."""
        cdef Text name, digits
        cdef double value
        cdef bint is_named = split_feature(feature, &name, &digits)
        parse_value(self.lines, digits if is_named else feature, feature, &value)
        if is_named:
            self.table.put_feature(name, value)
            self.note_feature(self.table.feature_numbers.back())
        else:
            self.put_bare(position, sign * value)
        return not is_named

    cdef bint read_alignment(self) except -1 nogil:
        """False if the rest of the line is anything else, which those decoders ignore."""
        cdef size_t targets = self.table.tokens.size() - self.table.draft.tokens.begin
        cdef size_t source, target
        cdef Text token
        self.links.clear()
        while next_in_field(self, &token):
            if not split_link(token, &source, &target):
                return False
            if source >= self.source.size() or target >= targets:
                return False
            if not is_label(self.source[source]):
                self.links.push_back(WordLink(source, target))
        self.table.put_alignment(self.links.data(), self.links.size())
        return not take_token(&self.rest, &token)


cdef class JoshuaReader(CdecReader):
    """Bare values are costs, source gaps count from the left, and rules can hold the markers."""

    def __cinit__(self, *_):
        self.has_markers = True

    cdef int check_source_number(self, Text token, size_t number) except -1 nogil:
        return 0

    cdef int read_unlabelled(self, Text token) except -1 nogil:
        raise self.lines.error(
            f"Joshua's target gaps are written [LABEL,1], unlike {quoted(token)}; "
            "for cdec's rules, use --format cdec"
        )

    cdef int read_features(self) except -1 nogil:
        cdef Text token
        cdef size_t position = 0
        while next_in_field(self, &token):
            position += self.read_feature(token, position, -1)
            self.read_expected_features()
        return 0


cdef inline bint ends_token(Text rest) noexcept nogil:
    return not size_of(rest) or is_space(rest.start[0])


cdef inline bint split_numbered_gap(Text token, Text* label, size_t* number) noexcept nogil:
    """Splits `[LABEL,number]`. False if the token has another form."""
    cdef const char* comma = find_last(token, c",")
    if comma == NULL:
        return False
    label[0] = Text(token.start + 1, comma)
    return parse_count(Text(comma + 1, token.end - 1), number)
