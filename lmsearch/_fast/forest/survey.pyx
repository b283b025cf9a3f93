"""A few figures that tell the shapes of forests apart, from one pass over the bundles."""

from libcpp.vector cimport vector

from ..core cimport Index, Range

cdef double MOST_COUNTED = 1e30  # Counts stop here, so that none overflows.

cdef struct Survey:
    size_t edges
    size_t most_arity
    size_t orderings  # Edges that have several children and no words.
    double exhaustive_pops  # If nothing recombined.
    double words  # Of a derivation that picks its bundles at random.

cdef struct CellSurvey:
    double derivations
    double words


def survey(Outline outline not None):
    """A `Survey`, as a dict."""
    cdef Survey whole = Survey(0, 0, 0, 0, 0)
    cdef vector[CellSurvey] cells
    cdef CellSurvey found
    cdef Index cell, bundle
    cdef Range bundles
    cells.resize(outline.root + 1)
    for cell in range(outline.root + 1):
        bundles = outline.graph.cells[cell].bundles
        for bundle in range(bundles.begin, bundles.end):
            found = survey_bundle(outline, bundle, cells.data(), &whole)
            cells[cell].derivations += found.derivations
            cells[cell].words += found.words / (bundles.end - bundles.begin)
        whole.exhaustive_pops += cells[cell].derivations
    whole.words = cells.back().words
    return whole


cdef inline CellSurvey survey_bundle(
    Outline outline, Index index, const CellSurvey* cells, Survey* whole
) noexcept nogil:
    """Its first rule speaks for its words."""
    cdef const Bundle* bundle = &outline.graph.bundles[index]
    cdef Index table = origin_of(outline, index).table
    cdef Range tokens = (<RuleTable>outline.tables[table]).rules[bundle.rules.begin].tokens
    cdef Index rules = bundle.rules.end - bundle.rules.begin
    cdef CellSurvey found = CellSurvey(rules, tokens.end - tokens.begin - bundle.arity)
    cdef const CellSurvey* below
    cdef Index child
    whole.edges += rules
    whole.most_arity = max(whole.most_arity, bundle.arity)
    whole.orderings += rules * (bundle.arity > 1 and found.words == 0)
    for child in range(bundle.arity):
        below = cells + child_cell(outline.graph, index, child)
        found.derivations = min(found.derivations * below.derivations, MOST_COUNTED)
        found.words = min(found.words + below.words, MOST_COUNTED)
    return found
