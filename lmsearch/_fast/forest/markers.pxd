"""Follows sentence markers up through the cells, so that none ends up inside a sentence."""

from ..core cimport Index, Range

# What some derivation of a cell has.
cdef enum:
    STARTS = 1
    ENDS = 2
    MISPLACED = 4


cdef inline char markers_in(
    RuleTable table, Range rules, const Index* children, const char* by_cell
) noexcept nogil:
    """The flags of some rules over the same children."""
    cdef char found = 0
    cdef char own
    cdef Index rule, position
    cdef Range tokens
    cdef Token token
    for rule in range(rules.begin, rules.end):
        tokens = table.rules[rule].tokens
        for position in range(tokens.begin, tokens.end):
            token = table.tokens[position]
            if is_gap(token):
                own = by_cell[children[child_of(token)]] & (STARTS | ENDS)
            else:
                own = STARTS if token == BOS_TOKEN else ENDS if token == EOS_TOKEN else 0
            if own & STARTS and position > tokens.begin or own & ENDS and position + 1 < tokens.end:
                own |= MISPLACED
            found |= own
    return found
