"""Turns a ranked derivation into Python objects."""

from libcpp.vector cimport vector

from ..core cimport NONE, Index, Range, str_of
from ..forest cimport BOS_TOKEN, EOS_TOKEN, FIRST_WORD_TOKEN, RuleTable, Token
from ..lm cimport State, empty_state


def read_out(Ranker ranker not None, Index derivation):
    """The fields of a `Derivation`."""
    cdef Space space = ranker.space
    cdef RuleTable table = space.graph.table
    cdef Derivations derivations = ranker.derivations
    cdef Index top = derivations.all.at(derivation).backpointer
    cdef Backpointer backpointer = space.beams.backpointers[top]
    cdef bint is_sentence = backpointer.rule == NONE
    cdef Token token
    cdef Index index, rule
    derivations.walk(derivation)
    words, steps, rules = [], [], []
    for token in derivations.tokens:
        if token >= FIRST_WORD_TOKEN:
            words.append(str_of(table.words.spelling(token)))
    for index in derivations.preorder:
        backpointer = space.beams.backpointers[index]
        steps.append(
            (table.target_of(backpointer.rule), table.payloads.get(backpointer.rule))
            + space.graph.annotation_of(backpointer.cell)
        )
        rule = backpointer.rule
        rules.append((table.source_of(rule), table.alignment_of(rule), table.features_of(rule)))
    features = edge_features(space, derivations.preorder)
    for name, value in computed_features(space, derivations.tokens, is_sentence).items():
        features[name] = features.get(name, 0.0) + value
    if space.features is not None:
        backpointers = list(derivations.preorder) + [top] * is_sentence
        add_stateful_features(space, backpointers, features)
    return tuple(words), derivations.all[derivation].score, features, tuple(steps), tuple(rules)


cdef dict edge_features(Space space, vector[Index]& backpointers):
    cdef RuleTable table = space.graph.table
    cdef Range features
    cdef Index backpointer, position
    totals = {}
    for backpointer in backpointers:
        features = table.rules[space.beams.backpointers[backpointer].rule].features
        for position in range(features.begin, features.end):
            number = table.feature_numbers[position]
            totals[number] = totals.get(number, 0.0) + table.feature_values[position]
    return {str_of(table.feature_names.spelling(n)): totals[n] for n in sorted(totals)}


cdef int add_stateful_features(Space space, list backpointers, dict totals) except -1:
    cdef const Backpointer* way
    for index in backpointers:
        way = &space.beams.backpointers[index]
        outcome = space.feature_outcome(way, space.beams.tails.data() + way.tails)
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
