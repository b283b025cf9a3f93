"""Turns a ranked derivation into Python objects."""

cimport cython
from libcpp.vector cimport vector

from ..core cimport NONE, Index, Range, Word, str_of
from ..forest cimport BOS_TOKEN, EOS_TOKEN, FIRST_WORD_TOKEN, RuleTable, Token
from ..lm cimport UNKNOWN, FragmentScorer, State, empty_state


@cython.final
cdef class Reader:
    """The derivations that it gives share their words, rules and values, so each is small."""

    cdef Space space
    cdef Derivations derivations
    cdef dict shared  # Each word, name and value, by itself.
    cdef dict records  # By rule and cell.

    def __cinit__(self, Ranker ranker not None):
        self.space, self.derivations = ranker.space, ranker.derivations
        self.shared, self.records = {}, {}

    def read(self, Index derivation):
        """The fields of a `Derivation`."""
        cdef Space space = self.space
        cdef RuleTable table = space.graph.table
        cdef Derivations found = self.derivations
        cdef Index index, top = found.all.at(derivation).backpointer
        cdef double score = found.all[derivation].score
        cdef Token t
        found.walk(derivation)
        words = [str_of(table.words.spelling(t)) for t in found.tokens if t >= FIRST_WORD_TOKEN]
        steps, rules = zip(*[self.records_of(index) for index in found.preorder])
        indices = edge_indices(space, found.preorder) if table.index_count else None
        features = edge_features(space, found.preorder)
        if space.beams.backpointers[top].rule == NONE:
            add_missing_markers(found.tokens)
            found.preorder.push_back(top)
        for name, value in computed_features(space, found.tokens, &score).items():
            features[name] = features.get(name, 0.0) + value
        if space.features is not None:
            add_stateful_features(space, found.preorder, features)
        share = self.shared.setdefault
        features = {share(name, name): share(value, value) for name, value in features.items()}
        return tuple(map(share, words, words)), score, features, steps, rules, indices

    cdef tuple records_of(self, Index backpointer):
        cdef RuleTable table = self.space.graph.table
        cdef Backpointer way = self.space.beams.backpointers[backpointer]
        cdef Index rule = way.rule
        if (rule, way.cell) not in self.records:
            label, span = self.space.graph.annotation_of(way.cell)
            self.records[rule, way.cell] = (
                (table.target_of(rule), table.payloads.get(rule), label, span),
                (table.source_of(rule), table.alignment_of(rule), table.features_of(rule)),
            )
        return self.records[rule, way.cell]


cdef tuple edge_indices(Space space, vector[Index]& backpointers):
    indices = [
        space.graph.table.indices[space.beams.backpointers[backpointer].rule].index
        for backpointer in backpointers
    ]
    return tuple([index for index in indices if index != NONE])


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


cdef int add_missing_markers(vector[Token]& tokens) except -1:
    if tokens.empty() or tokens.back() != EOS_TOKEN:
        tokens.push_back(EOS_TOKEN)
    if tokens.front() != BOS_TOKEN:
        tokens.insert(tokens.begin(), <Token>BOS_TOKEN)
    return 0


cdef int add_stateful_features(Space space, vector[Index]& backpointers, dict totals) except -1:
    """Each feature's own name is always there, and any other only if it has a value."""
    cdef FeatureValues values = space.features.values
    cdef Index backpointer, position
    cdef Range own
    for name in space.scoring.feature_names:
        totals.setdefault(name, 0.0)
    for backpointer in backpointers:
        own = space.features.outcomes[space.beams.outcomes[backpointer]].values
        for position in range(own.begin, own.end):
            name = values.names[values.all[position].name]
            totals[name] = totals.get(name, 0.0) + values.all[position].value
    return 0


cdef dict computed_features(Space space, vector[Token]& tokens, double* score):
    """A joint store rounds its sums, so this also trades them in `score` for the members' own."""
    cdef JointStore joint = space.rules.joint
    cdef double log_prob, summed = 0
    cdef size_t markers = 0
    cdef Member member
    cdef Token token
    for token in tokens:
        markers += token < FIRST_WORD_TOKEN
    accounts = [account_of(space, space.scorer, NONE, tokens)]
    if joint is not None:
        [(log_prob, _)], accounts = accounts, []
        for number, member in enumerate(joint.members):
            scorer = FragmentScorer(member.store, SENTENCE_GRAMS)
            accounts.append(account_of(space, scorer, number, tokens))
            summed += member.share * accounts[-1][0]
        score[0] += space.scoring.ngram_weight * (summed - log_prob)
    return space.scoring.computed_features(accounts, tokens.size() - markers, markers)


cdef tuple account_of(Space space, FragmentScorer scorer, Index member, vector[Token]& tokens):
    """The score and the number of unknown words, for a member or else for the space's own store."""
    cdef State state = empty_state()
    cdef double log_prob = 0
    cdef size_t unknown = 0
    cdef Token token
    cdef Word word
    for token in tokens:
        word = space.rules.model_word(token)
        if member != NONE:
            word = space.rules.joint.member_words[word * space.rules.joint.size + member]
        unknown += word == UNKNOWN
        if token == BOS_TOKEN:
            scorer.anchor(&state, &log_prob)
        else:
            scorer.append(&state, word, &log_prob)
    return log_prob, unknown
