"""Turns a ranked derivation into Python objects."""

from libcpp.vector cimport vector

from .basics cimport NONE, Index, Range
from .beams cimport Arc
from .ranking cimport Ranker
from .rule_scores cimport Tally
from .rules cimport BOS_TOKEN, EOS_TOKEN, FIRST_WORD_TOKEN, RuleTable, Token
from .space cimport Space
from .state cimport State, empty_state
from .text cimport str_of


def read_out(Ranker ranker not None, Index derivation):
    """The words, score and features, and `(target, payload, label, span)` per edge in preorder."""
    cdef Space space = ranker.space
    cdef RuleTable table = space.graph.table
    cdef Arc arc = space.beams.arcs[ranker.derivations.at(derivation).arc]
    cdef bint is_sentence = arc.rule == NONE
    cdef Token token
    cdef Index index
    ranker.walk(derivation)
    words, steps = [], []
    for token in ranker.tokens:
        if token >= FIRST_WORD_TOKEN:
            words.append(str_of(table.words.spelling(token)))
    for index in ranker.preorder:
        arc = space.beams.arcs[index]
        steps.append(
            (table.target_of(arc.rule), table.payloads.get(arc.rule))
            + space.graph.annotation_of(arc.cell)
        )
    features = edge_features(space, ranker.preorder)
    for name, value in computed_features(space, ranker.tokens, is_sentence).items():
        features[name] = features.get(name, 0.0) + value
    if space.features is not None:
        arcs = list(ranker.preorder) + [ranker.derivations[derivation].arc] * is_sentence
        add_stateful_features(space, arcs, features)
    return tuple(words), ranker.derivations[derivation].score, features, tuple(steps)


cdef dict edge_features(Space space, vector[Index]& arcs):
    cdef RuleTable table = space.graph.table
    cdef Range features
    cdef Index arc, position
    totals = {}
    for arc in arcs:
        features = table.rules[space.beams.arcs[arc].rule].features
        for position in range(features.begin, features.end):
            number = table.feature_numbers[position]
            totals[number] = totals.get(number, 0.0) + table.feature_values[position]
    return {str_of(table.feature_names.spelling(n)): totals[n] for n in sorted(totals)}


cdef int add_stateful_features(Space space, list arcs, dict totals) except -1:
    cdef Arc arc
    for index in arcs:
        arc = space.beams.arcs[index]
        states = space.feature_states(space.beams.arc_children.data() + arc.children, arc.arity)
        outcome = space.features.apply(None if arc.rule == NONE else arc.rule, states)
        for name, value in outcome.values.items():
            totals[name] = totals.get(name, 0.0) + value
    return 0


cdef dict computed_features(Space space, vector[Token]& tokens, bint is_sentence):
    cdef State state = empty_state()
    cdef Tally tally = Tally(0, 0, 0, 0)
    cdef Token token
    if is_sentence and (tokens.empty() or tokens.front() != BOS_TOKEN):
        space.rules.append(&state, BOS_TOKEN, &tally)
    for token in tokens:
        space.rules.append(&state, token, &tally)
    if is_sentence and (tokens.empty() or tokens.back() != EOS_TOKEN):
        space.rules.append(&state, EOS_TOKEN, &tally)
    return space.rules.conventions.features(
        tally.log_prob, tally.words, tally.unknown_words, tally.markers
    )
