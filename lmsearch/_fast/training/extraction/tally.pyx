"""Occurrences the rules that a pattern's occurrences give, and then scores them."""

cimport cython
from libc.string cimport memcmp, memcpy
from libcpp.vector cimport vector

from ..core cimport NONE, Index, Interrupts, Range, Text, Word, Words, as_index, size_of
from ..forest cimport Token, gap_token

cdef enum:
    VARIANTS = 4  # Of a pattern's source side: it can have a gap before it, and one after it.


# A rule where it occurs.
cdef struct Instance:
    Pair whole
    Pair gaps[<int>MAX_SYMBOLS]  # In source order.
    Index arity

cdef struct RuleCount:
    Index variant
    Index count
    Index alignment  # Its commonest so far.

cdef struct Variant:
    Index count
    Range tokens


cdef class RuleCounter:
    """A subclass supplies `sample`. One is for one call of `extract`, on one thread."""

    cdef Bitext bitext
    cdef RuleShape limits
    cdef Extracted found
    cdef Index pattern
    cdef Index samples
    cdef Variant variants[<int>VARIANTS]
    cdef Words rules  # Each is its pattern and variant, and then its target side.
    cdef vector[RuleCount] rule_counts
    cdef Words alignments  # Each is its rule, and then its links.
    cdef vector[Index] alignment_counts
    cdef Interrupts interrupts

    cdef int sample(self, const Word* pattern, size_t length) except -1 nogil:
        """Adds each occurrence that it looks at to `samples`, and calls `count` on its rules."""
        raise NotImplementedError

    def extract(self, list patterns not None):
        """The rules of some patterns, each of which is an array of words and GAP, as bytes."""
        cdef vector[Text] texts
        cdef const char* start
        cdef Text text
        cdef Index first
        for pattern in patterns:
            start = pattern
            texts.push_back(Text(start, start + len(pattern)))
        self.found = Extracted(self.bitext)
        with nogil:
            for text in texts:
                first, self.samples = self.rule_counts.size(), 0
                self.sample(<const Word*>text.start, size_of(text) // sizeof(Word))
                self.score_from(first)
                self.pattern += 1
        return self.found

    @cython.final
    cdef int count(self, Index variant, const Instance* instance) except -1 nogil:
        cdef Token key[2 + <int>MAX_SPAN]
        cdef size_t length = write_target(&self.bitext.target, instance, key + 2, self.limits.span)
        if not length:
            return 0
        key[0], key[1] = self.pattern, variant
        cdef Index rule = self.rules.add(Text(<char*>key, <char*>(key + 2 + length)))
        if rule == self.rule_counts.size():
            self.rule_counts.push_back(RuleCount(variant, 0, NONE))
        self.rule_counts[rule].count += 1
        if not self.variants[variant].count:
            self.add_source(instance, &self.variants[variant].tokens)
        self.variants[variant].count += 1
        return self.count_alignment(rule, instance)

    @cython.final
    cdef int count_alignment(self, Index rule, const Instance* instance) except -1 nogil:
        cdef char key[4 + 2 * <int>MAX_SYMBOLS * <int>MAX_SPAN]
        memcpy(key, &rule, sizeof(rule))
        cdef ShortLink* end = write_links(&self.bitext.source, instance, <ShortLink*>(key + 4))
        cdef Index alignment = self.alignments.add(Text(&key[0], <char*>end))
        if alignment == self.alignment_counts.size():
            self.alignment_counts.push_back(0)
        self.alignment_counts[alignment] += 1
        cdef Index best = self.rule_counts[rule].alignment
        if best == NONE or (best != alignment and self.is_better(alignment, best)):
            self.rule_counts[rule].alignment = alignment
        return 0

    @cython.final
    cdef bint is_better(self, Index alignment, Index other) noexcept nogil:
        """The commoner, or else the one that sorts first, whichever was seen first."""
        if self.alignment_counts[alignment] != self.alignment_counts[other]:
            return self.alignment_counts[alignment] > self.alignment_counts[other]
        cdef Text one = self.alignments.spelling(alignment)
        cdef Text two = self.alignments.spelling(other)
        cdef int order = memcmp(one.start, two.start, min(size_of(one), size_of(two)))
        return order < 0 if order else size_of(one) < size_of(two)

    @cython.final
    cdef int add_source(self, const Instance* instance, Range* tokens) except -1 nogil:
        cdef Index begin = self.found.tokens.size()
        cdef Index position = instance.whole.source.begin
        cdef Index gap = 0
        while position < instance.whole.source.end:
            if gap < instance.arity and position == instance.gaps[gap].source.begin:
                self.found.tokens.push_back(gap_token(gap))
                position = instance.gaps[gap].source.end
                gap += 1
            else:
                self.found.tokens.push_back(self.bitext.source.words[position])
                position += 1
        tokens[0] = Range(begin, as_index(self.found.tokens.size()))
        return 0

    @cython.final
    cdef int score_from(self, Index first) except -1 nogil:
        """Moves the pattern's rules to `found`, with those of each source side together."""
        cdef Index variant, rule, begin
        for variant in range(<Index>VARIANTS):
            if not self.variants[variant].count:
                continue
            begin = self.found.rules.size()
            for rule in range(first, self.rule_counts.size()):
                if self.rule_counts[rule].variant == variant:
                    self.add_rule(rule, self.variants[variant])
            self.found.sides.push_back(SourceSide(
                self.pattern, self.variants[variant].tokens, Range(begin, self.found.rules.size())
            ))
            self.variants[variant].count = 0
        return 0

    @cython.final
    cdef int add_rule(self, Index number, Variant side) except -1 nogil:
        cdef RuleCount counted = self.rule_counts[number]
        cdef Text target = self.rules.spelling(number)
        cdef Text links = self.alignments.spelling(counted.alignment)
        cdef vector[Token]* tokens = &self.found.tokens
        cdef vector[ShortLink]* all_links = &self.found.links
        cdef ExtractedRule rule
        rule.target.begin, rule.links.begin = tokens.size(), all_links.size()
        tokens.insert(tokens.end(), <const Token*>target.start + 2, <const Token*>target.end)
        all_links.insert(all_links.end(), <ShortLink*>(links.start + 4), <ShortLink*>links.end)
        rule.target.end, rule.links.end = as_index(tokens.size()), as_index(all_links.size())
        put_count_features(&rule, Occurrences(self.samples, side.count, counted.count))
        put_lexical_features(self.found, side.tokens, &rule)
        put_unaligned_features(self.found, side.tokens, &rule)
        self.found.rules.push_back(rule)
        return 0


cdef inline size_t write_target(
    const Side* target, const Instance* instance, Token* out, size_t room
) noexcept nogil:
    """Returns its length, or 0 if it does not fit."""
    cdef Index position = instance.whole.target.begin
    cdef size_t length = 0
    cdef Index gap
    while position < instance.whole.target.end:
        if length == room:
            return 0
        for gap in range(instance.arity):
            if instance.gaps[gap].target.begin == position:
                out[length], position = gap_token(gap), instance.gaps[gap].target.end
                break
        else:
            out[length] = target.words[position]
            position += 1
        length += 1
    return length


cdef inline ShortLink* write_links(
    const Side* source, const Instance* instance, ShortLink* out
) noexcept nogil:
    """Those of the rule's own words, in order. Returns where they end."""
    cdef Index position = instance.whole.source.begin
    cdef Index gap = 0
    cdef Index place = 0
    cdef Index link
    while position < instance.whole.source.end:
        if gap < instance.arity and position == instance.gaps[gap].source.begin:
            position = instance.gaps[gap].source.end
            gap += 1
        else:
            for link in range(source.link_starts[position], source.link_starts[position + 1]):
                out[0] = ShortLink(place, target_place(instance, source.links[link]))
                out += 1
            position += 1
        place += 1
    return out


cdef inline Index target_place(const Instance* instance, Index position) noexcept nogil:
    """Where a word of the bitext is in the rule's target side."""
    cdef Index place = position - instance.whole.target.begin
    cdef Index gap
    for gap in range(instance.arity):
        if instance.gaps[gap].target.begin < position:
            place -= width_of(instance.gaps[gap].target) - 1
    return place
