"""A deterministic automaton over words. It lives in Python, and is asked for each move once."""

cimport cython
from libc.stdint cimport uint64_t
from libcpp.vector cimport vector

from ..core cimport NONE, Index, PairMap, text_of

# The automaton's own words follow these symbols.
cpdef enum:
    OTHER_WORD = 0
    END_OF_SENTENCE = 1
    FIRST_OWN_WORD = 2

ctypedef uint64_t SymbolSet  # Own words may share a bit, so it can hold too many but never too few.
ctypedef uint64_t Marks  # A bit for each required term that has been met.

cdef struct Move:
    Index state  # NONE if the symbol is barred.
    Marks marks
    double bonus

# What can come next in a state.
cdef struct Outlook:
    bint is_known
    SymbolSet allowed
    SymbolSet telling  # On any other symbol, it moves as the home state does.


@cython.final
cdef class Moves:
    """`automaton` is an `lmsearch.automata.automaton.Automaton`."""

    cdef object automaton
    cdef Index start, home
    cdef Marks all_marks
    cdef bint counts_other_words, bars_other_words
    cdef bint finds_phrases
    cdef SymbolSet continuing
    cdef PairMap symbols  # By table and token, for its own words.
    cdef PairMap numbers  # By state and symbol: a position in `moves`.
    cdef vector[Move] moves
    cdef vector[Outlook] outlooks  # By state.

    def __cinit__(self, automaton, tuple tables not None):
        cdef RuleTable table
        cdef Index token
        self.automaton, self.start, self.home = automaton, automaton.start, automaton.home
        self.all_marks = automaton.all_marks
        self.counts_other_words = automaton.counts_other_words
        self.bars_other_words = automaton.bars_other_words
        self.finds_phrases = automaton.continuing is not None
        self.continuing = set_of(automaton.continuing)
        self.symbols.reset(8 * len(automaton.symbols))  # Sparse, since most lookups fail.
        self.numbers.reset(0)
        for number, table in enumerate(tables):
            for word, symbol in automaton.symbols.items():
                token = table.words.find(text_of(word))
                if token != NONE:
                    self.symbols.setdefault(number, token, symbol)

    cdef inline Index symbol_of(self, Index table, Token word) noexcept nogil:
        cdef Index symbol = self.symbols.get(table, word)
        return OTHER_WORD if symbol == NONE else symbol

    cdef inline const Move* move(self, Index state, Index symbol) except NULL nogil:
        """It stays where it is until the next call."""
        cdef Index number = self.numbers.get(state, symbol)
        if number == NONE:
            with gil:
                number = self.ask_move(state, symbol)
        return &self.moves[number]

    cdef Py_ssize_t ask_move(self, Index state, Index symbol) except -1:
        cdef Move move = Move(NONE, 0, 0)
        answer = self.automaton.move(state, symbol)
        if answer is not None:
            move.state, move.marks, move.bonus = answer
        self.moves.push_back(move)
        return self.numbers.setdefault(state, symbol, self.moves.size() - 1)

    cdef inline Py_ssize_t simplest(self, Index state, SymbolSet ahead) except -1 nogil:
        """The state that will do before one of these symbols, or NONE if it bars them all."""
        if state >= self.outlooks.size() or not self.outlooks[state].is_known:
            with gil:
                self.ask_outlook(state)
        if not self.outlooks[state].allowed & ahead:
            return NONE
        return state if self.outlooks[state].telling & ahead else self.home

    cdef int ask_outlook(self, Index state) except -1:
        allowed, telling = self.automaton.allowed(state), self.automaton.telling(state)
        self.outlooks.resize(max(self.outlooks.size(), state + <size_t>1))
        self.outlooks[state] = Outlook(True, set_of(allowed), set_of(telling))
        return 0

    cdef bint is_idle(self, const Index* run, size_t size, bint is_last) except -1 nogil:
        """Whether, from home, some own words complete no phrase and, if last, begin none."""
        cdef Index state = self.home
        cdef const Move* move
        cdef size_t position
        for position in range(size):
            move = self.move(state, run[position])
            if move.state == NONE or move.marks or move.bonus:
                return False
            state = move.state
        return state == self.home or not is_last

    cdef inline bint ignores_other_words(self, Index state) except -1 nogil:
        if self.finds_phrases:
            return state == self.home
        cdef const Move* move = self.move(state, OTHER_WORD)
        return move.state == state and not move.marks and not move.bonus


cdef inline SymbolSet bit_of(Index symbol) noexcept nogil:
    if symbol >= FIRST_OWN_WORD:
        symbol = FIRST_OWN_WORD + symbol % (8 * sizeof(SymbolSet) - FIRST_OWN_WORD)
    return <SymbolSet>1 << symbol


cdef SymbolSet set_of(symbols) except? 0:
    """None stands for all."""
    cdef SymbolSet found = ~<SymbolSet>0 if symbols is None else 0
    for symbol in symbols or ():
        found |= bit_of(symbol)
    return found
