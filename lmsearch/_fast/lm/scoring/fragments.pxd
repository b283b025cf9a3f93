cdef tuple spell_state(FragmentScorer scorer, State state)
