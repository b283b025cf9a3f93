"""Sorts the rules of each bundle by their *patterns*: their target sides as the automaton reads.

If its only word is `vote`, then `[0] the vote` and `[0] a new vote` both read `[0] OTHER vote`, so
one walk serves both. A bundle whose patterns all fare alike keeps its rules, and none is copied.
"""

cimport cython
from libc.math cimport INFINITY
from libc.string cimport memcpy
from libcpp.vector cimport vector

from ..core cimport NONE, Index, Interrupts, PairMap, Range, Text, Words

cdef struct Pattern:
    Range symbols  # A gap's is its token.
    double best  # Of its rules' estimates.

# The rules that some bundles share.
cdef struct RuleSet:
    Index table
    Range rules
    Range patterns
    Index first_sorted  # Where its rules start in `Patterns.pattern_of`.
    bint has_own_words
    bint has_barred_rules  # They have no pattern.

# Those of a set's rules that have some of its patterns, each with a bonus.
cdef struct Selection:
    Index rule_set
    Range patterns  # In `Patterns.selected`.
    double bonus
    double best
    Range copies  # Empty until they are needed.


@cython.final
cdef class Patterns:
    cdef Moves moves
    cdef RuleStock stock
    cdef vector[Index] set_of  # By bundle.
    cdef vector[RuleSet] sets
    cdef vector[Pattern] all
    cdef vector[Token] symbols
    cdef vector[Index] pattern_of  # By set and rule; NONE for a barred rule.
    cdef vector[Selection] selections
    cdef vector[Index] selected
    cdef Words spellings, selection_keys  # They number the patterns and the selections.
    cdef vector[Index] key  # The rest is scratch.
    cdef vector[char] is_wanted
    cdef Interrupts interrupts

    def __cinit__(self, Moves moves not None, RuleStock stock not None):
        self.moves, self.stock = moves, stock

    cdef int read(self, Outline outline) except -1 nogil:
        cdef Index bundle, table, count = outline.graph.cells[outline.root].bundles.end
        cdef PairMap numbers  # By table and first rule.
        cdef Range rules
        numbers.reset(count // 4)
        self.set_of.resize(count)
        for bundle in range(count):
            table, rules = origin_of(outline, bundle).table, outline.graph.bundles[bundle].rules
            self.set_of[bundle] = numbers.setdefault(table, rules.begin, self.sets.size())
            if self.set_of[bundle] == self.sets.size():
                self.add_set(table, rules)
        return 0

    cdef int add_set(self, Index table, Range rules) except -1 nogil:
        cdef Index position, pattern, first = self.all.size()
        cdef ScoredRule rule
        self.sets.push_back(
            RuleSet(table, rules, Range(first, first), self.pattern_of.size(), False, False)
        )
        for position in range(rules.begin, rules.end):
            self.interrupts.tick()
            rule = self.stock.at(table, position)
            pattern = self.find_pattern(table, rule.rule)
            self.pattern_of.push_back(pattern)
            if pattern == NONE:
                self.sets.back().has_barred_rules = True
            else:
                self.all[pattern].best = max(self.all[pattern].best, rule.score)
        self.sets.back().patterns.end = self.all.size()
        return 0

    cdef inline Py_ssize_t find_pattern(self, Index table, Index rule) except -1 nogil:
        """In the latest set. NONE if the rule has a word that no state allows."""
        cdef Range tokens = (<RuleTable>self.stock.in_reach[table]).rules[rule].tokens
        cdef const Token* target = (<RuleTable>self.stock.in_reach[table]).tokens.data()
        cdef Index position, symbol
        self.key.assign(1, <Index>self.sets.size())
        for position in range(tokens.begin, tokens.end):
            if is_gap(target[position]):
                self.key.push_back(target[position])
            elif target[position] >= FIRST_WORD_TOKEN:
                symbol = self.moves.symbol_of(table, target[position])
                if symbol != OTHER_WORD:
                    self.sets.back().has_own_words = True
                elif self.moves.bars_other_words:
                    return NONE
                elif self.key.back() == OTHER_WORD and not self.moves.counts_other_words:
                    continue
                self.key.push_back(symbol)
        cdef Index pattern = self.spellings.add(self.key_bytes())
        if pattern == self.all.size():
            position = self.symbols.size()
            self.symbols.insert(self.symbols.end(), self.key.begin() + 1, self.key.end())
            self.all.push_back(Pattern(Range(position, self.symbols.size()), -INFINITY))
        return pattern

    cdef inline Text key_bytes(self) noexcept nogil:
        cdef const Index* start = self.key.data()
        return Text(<const char*>start, <const char*>(start + self.key.size()))

    cdef Py_ssize_t select(
        self, Index rule_set, vector[Index]& patterns, double bonus
    ) except -1 nogil:
        """The number of a selection, or NONE if it is the whole set as it is."""
        cdef const RuleSet* whole = &self.sets[rule_set]
        cdef Index pattern, first = self.selected.size()
        cdef double best = -INFINITY
        if patterns.size() == whole.patterns.end - whole.patterns.begin:
            if not bonus and not whole.has_barred_rules:
                return NONE
        self.key.resize(sizeof(bonus) // sizeof(Index))
        memcpy(self.key.data(), &bonus, sizeof(bonus))
        self.key.insert(self.key.end(), patterns.begin(), patterns.end())
        cdef Index number = self.selection_keys.add(self.key_bytes())
        if number == self.selections.size():
            for pattern in patterns:
                self.selected.push_back(pattern)
                best = max(best, self.all[pattern].best + bonus)
            self.selections.push_back(
                Selection(rule_set, Range(first, self.selected.size()), bonus, best, Range(0, 0))
            )
        return number

    cdef const Range* copies_of(self, Index number) except NULL nogil:
        """A selection's rules, in the stock's own table."""
        cdef Selection* selection = &self.selections[number]
        if selection.copies.begin == selection.copies.end:
            selection.copies.begin = self.stock.own.rules.size()
            self.copy(selection)
            selection.copies.end = self.stock.own.rules.size()
        return &selection.copies

    cdef int copy(self, const Selection* selection) except -1 nogil:
        cdef const RuleSet* whole = &self.sets[selection.rule_set]
        cdef Index position, pattern
        cdef ScoredRule rule
        self.is_wanted.assign(whole.patterns.end - whole.patterns.begin, False)
        for position in range(selection.patterns.begin, selection.patterns.end):
            self.is_wanted[self.selected[position] - whole.patterns.begin] = True
        for position in range(whole.rules.end - whole.rules.begin):
            self.interrupts.tick()
            pattern = self.pattern_of[whole.first_sorted + position]
            if pattern != NONE and self.is_wanted[pattern - whole.patterns.begin]:
                rule = self.stock.at(whole.table, whole.rules.begin + position)
                self.stock.begin_copy(whole.table, rule.rule)
                self.stock.finish_copy(whole.table, rule, selection.bonus)
        return 0
