from .state cimport Scorer, State


cdef tuple spell_state(Scorer scorer, State state)
