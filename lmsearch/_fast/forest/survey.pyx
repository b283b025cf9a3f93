"""A few figures that tell the shapes of forests apart, from one pass over the bundles."""

from libcpp.vector cimport vector

from ..core cimport NONE, Index, PairMap, Range, str_of

cdef double MOST_COUNTED = 1e30  # Counts stop here, so that none overflows.

cdef struct Survey:
    size_t edges
    size_t orderings  # Edges that have several children and no words.
    double exhaustive_pops  # If nothing recombined.
    bint is_nested  # Whether an edge with several children has one with children of its own.


def survey(Outline outline not None):
    """A `Survey`, as a dict."""
    cdef Survey whole = Survey(0, 0, 0, False)
    cdef vector[double] derivations  # By cell.
    cdef vector[char] has_children
    cdef Index cell, bundle, child, arity
    cdef Range bundles
    derivations.resize(outline.root + 1)
    has_children.resize(outline.root + 1)
    for cell in range(outline.root + 1):
        bundles = outline.graph.cells[cell].bundles
        for bundle in range(bundles.begin, bundles.end):
            derivations[cell] += survey_bundle(outline, bundle, derivations.data(), &whole)
            arity = outline.graph.bundles[bundle].arity
            has_children[cell] |= arity > 0
            for child in range(arity if arity > 1 and not whole.is_nested else 0):
                whole.is_nested |= has_children[child_cell(outline.graph, bundle, child)]
        whole.exhaustive_pops += derivations[cell]
    return whole


cdef inline double survey_bundle(
    Outline outline, Index index, const double* derivations, Survey* whole
) noexcept nogil:
    """Returns how many derivations it has. Its first rule speaks for its words."""
    cdef const Bundle* bundle = &outline.graph.bundles[index]
    cdef Index child, table = origin_of(outline, index).table
    cdef Index rules = bundle.rules.end - bundle.rules.begin
    cdef double count = rules
    cdef Range tokens
    whole.edges += rules
    if bundle.arity > 1:
        tokens = (<RuleTable>outline.tables[table]).rules[bundle.rules.begin].tokens
        whole.orderings += rules * (tokens.end - tokens.begin == bundle.arity)
    for child in range(bundle.arity):
        count = min(count * derivations[child_cell(outline.graph, index, child)], MOST_COUNTED)
    return count


def words_in_outline(Outline outline not None):
    """Those of its edges."""
    cdef PairMap met  # By table, and a word's number or the complement of a first rule's.
    cdef Index bundle, number, rule, position
    cdef RuleTable table
    cdef Range rules
    cdef Token token
    words = {}
    met.reset(0)
    for bundle in range(outline.graph.cells[outline.root].bundles.end):
        number, rules = origin_of(outline, bundle).table, outline.graph.bundles[bundle].rules
        if met.setdefault(number, ~rules.begin, bundle) == bundle:
            table = <RuleTable>outline.tables[number]
            for rule in range(rules.begin, rules.end):
                for position in range(table.rules[rule].tokens.begin, table.rules[rule].tokens.end):
                    token = table.tokens[position]
                    if token >= FIRST_WORD_TOKEN and met.get(number, token) == NONE:
                        met.setdefault(number, token, 0)
                        words[str_of(table.words.spelling(token))] = None
    return list(words)
