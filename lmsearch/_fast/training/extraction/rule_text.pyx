"""Writes extracted rules in cdec's format."""

cimport cython
from libcpp.string cimport string
from libcpp.vector cimport vector

from ..core cimport Index, Range, Text, equals, is_bracketed, size_of, spelling_of
from ..forest cimport Token, child_of, is_gap


def format_rules(Extracted found not None, list fragments=None):
    """Their lines, and how many are left out because the format would misread one of their words.

    For tree-to-string rules, `fragments` has each source side's text.
    """
    cdef RuleWriter writer = RuleWriter()
    cdef size_t side
    writer.found, writer.has_fragments = found, fragments is not None
    for name in FEATURES:
        writer.names.push_back(f" {name}".encode())
    for fragment in fragments or ():
        writer.fragments.push_back(fragment.encode())
    if writer.has_fragments and writer.fragments.size() != found.sides.size():
        raise ValueError("expected a fragment for each source side")
    with nogil:
        for side in range(found.sides.size()):
            writer.write_side(side)
    return <bytes>writer.text, writer.left_out


@cython.final
@cython.internal
cdef class RuleWriter:
    cdef Extracted found
    cdef bint has_fragments
    cdef vector[string] fragments
    cdef vector[string] names
    cdef string text
    cdef size_t left_out

    cdef int write_side(self, size_t number) except -1 nogil:
        cdef SourceSide side = self.found.sides[number]
        cdef string opening
        cdef Index rule
        if self.has_fragments:
            opening.append(self.fragments[number])
        else:
            opening.append("[X] |||")
        if not self.has_fragments and not self.put_tokens(opening, side.tokens, True):
            self.left_out += width_of(side.rules)
            return 0
        opening.append(" |||")
        for rule in range(side.rules.begin, side.rules.end):
            self.write_rule(opening, &self.found.rules[rule])
        return 0

    cdef int write_rule(self, const string& opening, const ExtractedRule* rule) except -1 nogil:
        cdef size_t start = self.text.size()
        cdef Index index
        self.text.append(opening)
        if not self.put_tokens(self.text, rule.target, False):
            self.text.resize(start)
            self.left_out += 1
            return 0
        self.text.append(" |||")
        for index in range(<Index>FEATURE_COUNT):
            if rule.values[index]:
                self.text.append(self.names[index])
                put_value(self.text, rule.values[index])
        self.text.append(" |||")
        for index in range(rule.links.begin, rule.links.end):
            put_count(self.text, " ", self.found.links[index].source)
            put_count(self.text, "-", self.found.links[index].target)
        self.text.push_back(c"\n")
        return 0

    cdef bint put_tokens(self, string& out, Range tokens, bint is_source) except -1 nogil:
        """False if a word would be read as a separator or a gap."""
        cdef Side side = self.found.bitext.source if is_source else self.found.bitext.target
        cdef const char* gap_opening = b" [" if self.has_fragments else b" [X,"
        cdef Index position
        cdef Token token
        cdef Text word
        for position in range(tokens.begin, tokens.end):
            token = self.found.tokens[position]
            if is_gap(token):
                put_count(out, gap_opening, child_of(token) + 1)
                out.push_back(c"]")
                continue
            word = spelling_of(side.vocabulary, token)
            if equals(word, "|||") or is_bracketed(word) and (is_source or ends_in_number(word)):
                return False
            out.push_back(c" ")
            out.append(word.start, size_of(word))
        return True


cdef inline bint ends_in_number(Text bracketed) noexcept nogil:
    return c"0" <= bracketed.end[-2] <= c"9"


cdef int put_count(string& out, const char* prefix, Index count) except -1 nogil:
    if count >= 10:
        put_count(out, prefix, count // 10)
    else:
        out.append(prefix)
    out.push_back(c"0" + count % 10)
    return 0


cdef int put_value(string& out, Index parts) except -1 nogil:
    cdef Index unit = VALUE_SCALE
    put_count(out, "=", parts // unit)
    if parts % unit:
        out.push_back(c".")
    while parts % unit:
        parts, unit = parts % unit, unit // 10
        out.push_back(c"0" + parts // unit)
    return 0
