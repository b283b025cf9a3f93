"""Scores fragments: word by word, and by joining them."""

cimport cython

cdef enum:
    MOST_JUNCTIONS = 1 << 15  # A larger cache falls out of the processor's own.


@cython.final
cdef class FragmentScorer(GramCache):
    """Scratch space for one thread. States mean something only to the scorer that made them."""

    def __cinit__(self, Store store, size_t expected, bint minimize=True):
        self.junctions.resize(expected + 1, Junction(NONE, 0, empty_state(), 0))

    cdef int append(self, State* state, Word word, double* score) except -1 nogil:
        """Puts a word or a marker after `state`, and adds its score to `score`."""
        if word == SENTENCE_START:
            return self.anchor(state, score)
        score[0] += self.extend(state, match(self, state.right, word))
        return 0

    cdef int anchor(self, State* state, double* score) except -1 nogil:
        """Puts the start of a sentence after `state`."""
        score[0] += self.store.start_score
        return join(self, state, State(make_left(NO_WORDS, ANCHORED), self.sentence_start), score)

    cdef double extend(self, State* state, Index matched) noexcept nogil:
        """Moves `state` past the last word of the matched n-gram, and returns that word's score."""
        cdef const Gram* gram = &self.grams[matched]
        cdef double score = log_prob(self, state.right, matched)
        cdef Index left = gram_of(state.left)
        state.right = gram.context
        if closure_of(state.left) != OPEN:
            return score
        if gram.prefix == left and gram.extends & EXTENDS_LEFT:
            state.left = make_left(matched, OPEN if gram.length < self.store.order - 1 else CLOSED)
            return gram.rest
        state.left = make_left(left, CLOSED)
        return score

    cdef int rescore(self, State* state, Left after, double* score) except -1 nogil:
        """Replaces the estimates for a left state's words with their scores after `state`.

        Take a trigram model, a `state` that ends in "the", and the fragment "old man sat", whose
        left state is "old man", CLOSED. It has paid rest(old) + rest(man | old), and now
        `score` gains

            p(old | the) - rest(old)  +  p(man | the old) - rest(man | old).

        "sat" already had its whole context. If the model has no n-gram that ends in "old man",
        the left state is only "old". Then "man" keeps its probability, but must back off from
        "the old", and the last step below charges that.
        """
        cdef Index[MAX_ORDER] prefixes
        cdef Index gram = gram_of(after)
        cdef int length = self.grams[gram].length
        cdef int known
        for known in reversed(range(length)):  # "old", and "old man".
            prefixes[known] = gram
            gram = self.grams[gram].prefix
        for known in range(length):
            gram = prefixes[known]
            if self.grams[state.right].length > known:  # The context reaches past the junction.
                gram = match(self, state.right, self.grams[gram].last)
            score[0] += self.extend(state, gram) - self.grams[prefixes[known]].rest
        if closure_of(after) == CLOSED or closure_of(after) == ANCHORED:
            if self.grams[state.right].length > length:
                score[0] += self.grams[state.right].backoffs - self.grams[gram_of(after)].backoffs
            if closure_of(state.left) == OPEN:
                state.left = make_left(gram_of(state.left), CLOSED)
        return 0

    cdef const Junction* recall(self, State before, Left after) except NULL nogil:
        """Works out a junction that is not in the cache, and puts it there."""
        cdef Junction junction = Junction(junction_key(before), after, before, 0)
        self.rescore(&junction.joined, after, &junction.correction)
        self.misses += 1
        if self.junctions.size() < min(2 * self.misses, <size_t>MOST_JUNCTIONS):
            # Old entries stay right, though most are now where no lookup will find them.
            self.junctions.resize(
                min(4 * self.junctions.size(), <size_t>MOST_JUNCTIONS),
                Junction(NONE, 0, empty_state(), 0),
            )
        cdef Junction* slot = junction_slot(self, junction.before, after)
        slot[0] = junction
        return slot
