"""Checks the rules that come through the C interface, and writes them into a table."""

from libc.math cimport INFINITY, isfinite
from libcpp.string cimport string
from libcpp.vector cimport vector
from lmsearch_c cimport LMS_BOS, LMS_EOS, LMS_WORD, LmsRule, LmsSide, LmsSymbol, LmsText

from ..core cimport Index, Text, literal, quoted, size_of, take_token
from ..forest cimport BOS_TOKEN, EOS_TOKEN, RuleTable, add_source_gap, add_source_word, gap_token

from lmsearch.errors import InputError

cdef struct KnownName:
    LmsText text
    Index number

cdef cppclass RuleScratch:
    vector[KnownName] names  # By position, in the bundle's latest rule.
    vector[char] is_used  # By gap.
    string source


cdef size_t arity_of_side(LmsSide side) noexcept nogil:
    cdef size_t arity = 0, position
    for position in range(side.size):
        arity += side.symbols[position].kind >= 0
    return arity


cdef bint side_has_markers(LmsSide side) noexcept nogil:
    cdef size_t position
    for position in range(side.size):
        if side.symbols[position].kind in (LMS_BOS, LMS_EOS):
            return True
    return False


cdef int add_c_rule(
    RuleTable table, const LmsRule* rule, size_t arity, RuleScratch* scratch
) except -1 nogil:
    cdef const LmsSymbol* symbol
    cdef size_t position
    check_side(rule.target, arity, scratch)
    table.begin()
    for position in range(rule.target.size):
        symbol = &rule.target.symbols[position]
        if symbol.kind == LMS_WORD:
            table.put_word(own_text(symbol.word))
        elif symbol.kind >= 0:
            table.tokens.push_back(gap_token(symbol.kind))
        else:
            table.tokens.push_back(BOS_TOKEN if symbol.kind == LMS_BOS else EOS_TOKEN)
    if rule.source.size:
        put_c_source(table, rule.source, arity, scratch)
    put_c_features(table, rule, &scratch.names)
    if rule.score != -INFINITY:  # A masked rule is checked, but left out.
        check_value(rule.score)
        table.finish(rule.score)
    return 0


cdef int put_c_features(
    RuleTable table, const LmsRule* rule, vector[KnownName]* names
) except -1 nogil:
    """A bundle's rules mostly point to the same names, which are then looked up once."""
    cdef KnownName* known
    cdef LmsText name
    cdef size_t position
    for position in range(rule.feature_count):
        check_value(rule.features[position].value)
        name = rule.features[position].name
        if position == names.size():
            names.push_back(KnownName(name, table.feature_names.add(own_text(name))))
        known = &names[0][position]
        if known.text.start != name.start or known.text.size != name.size:
            known[0] = KnownName(name, table.feature_names.add(own_text(name)))
        table.feature_numbers.push_back(known.number)
        table.feature_values.push_back(rule.features[position].value)
    return 0


cdef int put_c_source(
    RuleTable table, LmsSide side, size_t arity, RuleScratch* scratch
) except -1 nogil:
    cdef const LmsSymbol* symbol
    cdef size_t position
    check_side(side, arity, scratch)
    scratch.source.clear()
    for position in range(side.size):
        symbol = &side.symbols[position]
        if symbol.kind == LMS_WORD:
            add_source_word(&scratch.source, own_text(symbol.word))
        elif symbol.kind >= 0:
            add_source_gap(&scratch.source, symbol.kind)
        elif symbol.kind == LMS_BOS:
            add_source_word(&scratch.source, literal(" <s>"))
        else:
            add_source_word(&scratch.source, literal(" </s>"))
    return table.put_source(scratch.source)


cdef int check_side(LmsSide side, size_t arity, RuleScratch* scratch) except -1 nogil:
    cdef size_t position, gaps = 0
    cdef int kind
    scratch.is_used.assign(arity, 0)
    for position in range(side.size):
        kind = side.symbols[position].kind
        if kind == LMS_WORD:
            check_one_word(own_text(side.symbols[position].word))
        elif 0 <= kind < <int>arity and not scratch.is_used[kind]:
            scratch.is_used[kind] = True
            gaps += 1
        elif kind != LMS_BOS and kind != LMS_EOS:
            gaps = arity + side.size + 1
    if gaps != arity:
        with gil:
            raise InputError(f"each side in this bundle must use its {arity} gap(s) once each")
    return 0


cdef inline int check_one_word(Text word) except -1 nogil:
    cdef Text rest = word, token
    if not take_token(&rest, &token) or size_of(token) != size_of(word):
        with gil:
            raise InputError(f"{quoted(word)} is not one word: it is empty or holds white space")
    return 0


cdef inline int check_value(double value) except -1 nogil:
    if not isfinite(value):
        with gil:
            raise InputError(f"a rule's score and features must be finite, not {value}")
    return 0
