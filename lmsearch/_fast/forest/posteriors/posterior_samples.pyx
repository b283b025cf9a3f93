"""Draws derivations from the top down, each edge in proportion to its inside score."""

from libcpp.vector cimport vector

from ..core cimport NONE, Index, Range

from lmsearch.errors import LimitError


def draw_derivation(InsideOutside sums not None, draw_uniform):
    """The (cell, rule) of each edge: parents first, and then in output order."""
    cdef RuleTable table = sums.graph.table
    cdef vector[Index] waiting = [sums.root]
    cdef size_t size = 0
    cdef EdgeNumber edge
    cdef Index position
    cdef Range tokens
    edges = []
    while not waiting.empty():
        edge = draw_edge(sums, waiting.back(), draw_uniform())
        waiting.pop_back()
        edges.append((edge.cell, edge.rule))
        tokens = table.rules[edge.rule].tokens
        size += 1 + tokens.end - tokens.begin
        if size > MAX_DERIVATION_SIZE:
            raise LimitError(f"a derivation has over {MAX_DERIVATION_SIZE:,} edges and tokens")
        for position in reversed(range(tokens.begin, tokens.end)):
            if is_gap(table.tokens[position]):
                waiting.push_back(
                    child_cell(sums.graph, edge.bundle, child_of(table.tokens[position]))
                )
    return edges


cdef EdgeNumber draw_edge(InsideOutside sums, Index cell, double uniform) noexcept:
    """Should rounding leave some of `uniform` over, the last edge that is possible gets it."""
    cdef EdgeNumber edge = EdgeNumber(cell, NONE, NONE)
    cdef Range rules, bundles = sums.graph.cells[cell].bundles
    cdef Index bundle, rule
    cdef double share, chosen = 0
    for bundle in range(bundles.begin, bundles.end):
        share = sums.bundle_shares[bundle]
        if share > 0:
            uniform -= chosen
            edge.bundle, chosen = bundle, share
            if uniform < share:
                break
    rules = sums.graph.bundles[edge.bundle].rules
    for rule in range(rules.begin, rules.end):
        share = chosen * sums.rule_shares[rule]
        if share > 0 or edge.rule == NONE:
            edge.rule = rule
            uniform -= share
            if uniform < 0:
                break
    return edge
