"""Sorts the rules of each bundle by their *patterns*: their target sides as the automaton reads.

If its only word is `vote`, then `[0] the vote` and `[0] a new vote` both read `[0] OTHER vote`, so
one walk serves both. A bundle whose patterns all fare alike keeps its rules, and none is copied.
"""

cimport cython
from libc.math cimport INFINITY
from libc.string cimport memcpy
from libcpp.algorithm cimport sort
from libcpp.vector cimport vector

from ..core cimport NONE, Index, Interrupts, PairMap, Range, Text, Words

cdef enum:
    FEW_PATTERNS = 8  # Of a set, that are found by comparing. The rest are found by hashing.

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
    cdef vector[Index] spelt_patterns  # By spelling.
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
        cdef Index position, pattern
        if not self.spell(table, rule):
            return NONE
        if self.moves.finds_phrases:
            self.simplify()
        for pattern in range(self.sets.back().patterns.begin, self.all.size()):
            if pattern == self.sets.back().patterns.begin + FEW_PATTERNS:
                break
            if self.is_spelt(self.all[pattern].symbols):
                return pattern
        pattern = self.all.size()
        if pattern >= self.sets.back().patterns.begin + FEW_PATTERNS:
            position = self.spellings.add(self.key_bytes())
            self.spelt_patterns.resize(self.spellings.size(), pattern)
            pattern = self.spelt_patterns[position]
        if pattern == self.all.size():
            self.add_pattern()
        return pattern

    cdef int add_pattern(self) except -1 nogil:
        cdef Index first = self.symbols.size()
        cdef size_t position
        for position in range(1, self.key.size()):
            self.symbols.push_back(self.key[position])
            if is_own_word(self.key[position]):
                self.sets.back().has_own_words = True
        self.all.push_back(Pattern(Range(first, self.symbols.size()), -INFINITY))
        return 0

    cdef inline bint is_spelt(self, Range symbols) noexcept nogil:
        cdef Index position
        if symbols.end - symbols.begin + 1 != self.key.size():
            return False
        for position in range(symbols.end - symbols.begin):
            if <Index>self.symbols[symbols.begin + position] != self.key[position + 1]:
                return False
        return True

    cdef inline bint spell(self, Index table, Index rule) except -1 nogil:
        """Puts the set's number in `key`, and then the rule's symbols. False if one is barred."""
        cdef Range tokens = (<RuleTable>self.stock.in_reach[table]).rules[rule].tokens
        cdef const Token* target = (<RuleTable>self.stock.in_reach[table]).tokens.data()
        cdef Index position, symbol
        cdef bint is_repeat
        self.key.clear()
        self.key.push_back(self.sets.size())
        for position in range(tokens.begin, tokens.end):
            if is_gap(target[position]):
                self.key.push_back(target[position])
            elif target[position] >= FIRST_WORD_TOKEN:
                symbol = self.moves.symbol_of(table, target[position])
                if symbol == OTHER_WORD and self.moves.bars_other_words:
                    return False
                is_repeat = symbol == OTHER_WORD == self.key.back()
                if not is_repeat or self.moves.counts_other_words:
                    self.key.push_back(symbol)
        return True

    cdef inline int simplify(self) except -1 nogil:
        """Own words that can be part of no phrase there become other words.

        If every phrase is one word, then neither other words nor the order matter at all.
        """
        cdef size_t end, start = 1, kept = 1, size = self.key.size()
        cdef Index* key = self.key.data()
        cdef bint has_order = self.moves.continuing != 0
        while start < size:
            end = start + 1
            while is_own_word(key[start]) and end < size and is_own_word(key[end]):
                end += 1
            if is_own_word(key[start]) and self.is_idle(start, end):
                start, key[end - 1] = end - 1, OTHER_WORD
            while start < end:
                if key[start] != OTHER_WORD or (has_order and key[kept - 1] != OTHER_WORD):
                    key[kept], kept = key[start], kept + 1
                start += 1
        self.key.resize(kept)
        if not has_order and kept > 2:
            sort(key + 1, key + kept)
        return 0

    cdef inline bint is_idle(self, size_t start, size_t end) except -1 nogil:
        """Of a run of own words in `key`. Whatever lies beyond a gap or an end can join it."""
        cdef const Index* key = self.key.data()
        if start == 1 or key[start - 1] != OTHER_WORD:
            if self.moves.continuing & bit_of(key[start]):
                return False
        return self.moves.is_idle(
            key + start, end - start, end == self.key.size() or key[end] != OTHER_WORD
        )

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


cdef inline bint is_own_word(Index symbol) noexcept nogil:
    return <Token>symbol >= FIRST_OWN_WORD
