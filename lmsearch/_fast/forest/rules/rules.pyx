"""Target sides with their features, in flat arrays. Grammars, bundles and forests each have one."""

from libc.math cimport INFINITY

from ..core cimport NONE, as_index, assign, pack, pack_words, str_of, text_of, unpack, unpack_words

from lmsearch._fast.core import Marker

cdef enum:
    MAX_WORD_TOKENS = 1 << 30

cdef tuple MARKERS = (Marker.BOS, Marker.EOS)


cdef class RuleTable:
    """To add a rule: `begin`, then its tokens and features, then `finish`."""

    def __cinit__(self):
        self.payloads = {}
        for marker in MARKERS:
            spelling = " " + marker.value  # No word holds a space.
            self.words.add(text_of(spelling))

    def __len__(self):
        return self.rules.size()

    def __reduce__(self):
        return RuleTable, (), {
            "words": pack_words(&self.words),
            "feature_names": pack_words(&self.feature_names),
            "rules": pack(self.rules),
            "tokens": pack(self.tokens),
            "feature_numbers": pack(self.feature_numbers),
            "feature_values": pack(self.feature_values),
            "payloads": self.payloads,
            "notes": pack(self.notes),
            "note_texts": pack_words(&self.note_texts),
            "indices": pack(self.indices),
            "index_count": self.index_count,
            "has_masked": self.has_masked,
        }

    def __setstate__(self, dict state):
        unpack_words(&self.words, state["words"])
        unpack_words(&self.feature_names, state["feature_names"])
        unpack(self.rules, state["rules"])
        unpack(self.tokens, state["tokens"])
        unpack(self.feature_numbers, state["feature_numbers"])
        unpack(self.feature_values, state["feature_values"])
        unpack(self.notes, state.get("notes", b""))
        self.notes.resize(self.rules.size(), RuleNotes(NONE, NONE))
        unpack_words(&self.note_texts, state.get("note_texts", []))
        self.payloads = state["payloads"]
        self.has_payloads = len(self.payloads) > 0
        unpack(self.indices, state.get("indices", b""))
        self.index_count, self.has_masked = state.get("index_count", 0), state.get("has_masked")

    def append(self, tuple target not None, double score, features, payload, source, alignment):
        """Adds a rule whose sides hold words, markers, and integers for gaps."""
        self.add(target, score, features, payload, source, alignment)

    def has_feature(self, str name not None):
        return self.feature_names.find(text_of(name)) != NONE

    def has_word(self, str word not None):
        return self.words.find(text_of(word)) != NONE

    def zero_feature(self, str name not None):
        """Only for a table that nothing else shares."""
        cdef Index number = self.feature_names.find(text_of(name))
        cdef size_t position
        for position in range(self.feature_values.size()):
            if self.feature_numbers[position] == number:
                self.feature_values[position] = 0

    def features(self, size_t most):
        """The names of the first features that its rules were given."""
        count = min(most, self.feature_names.size())
        return [str_of(self.feature_names.spelling(number)) for number in range(count)]

    def index_of(self, Index rule):
        """With its bonus, or None."""
        if rule >= self.indices.size() or self.indices[rule].index == NONE:
            return None
        return self.indices[rule].index, self.indices[rule].bonus

    def set_indices(self, size_t count, list by_rule not None):
        """Each as `index_of` gives it."""
        self.begin_indices(as_index(count))
        for rule, found in enumerate(by_rule):
            if found is not None:
                if not 0 <= found[0] < count:
                    raise ValueError(f"the index {found[0]} is not among {count} edges")
                self.indices.at(rule)
                self.indices[rule] = EdgeIndex(found[0], found[1])

    def all_words(self):
        """By number. The markers come first, and are spelt with a space before them."""
        return [str_of(self.words.spelling(number)) for number in range(self.words.size())]

    def describe(self, Index rule):
        """The arguments of `append` that give this rule."""
        score = self.rules.at(rule).score
        scored = self.target_of(rule), score, self.features_of(rule)
        return *scored, self.payloads.get(rule), self.source_of(rule), self.alignment_of(rule)

    cdef int begin(self) except -1 nogil:
        self.feature_numbers.resize(self.feature_values.size())  # Even after a failure.
        self.notes.resize(self.rules.size())
        self.indices.resize(self.rules.size() if self.index_count else 0)
        self.draft_notes, self.draft_index = RuleNotes(NONE, NONE), EdgeIndex(NONE, 0)
        self.draft.tokens.begin = self.tokens.size()
        self.draft.features.begin = self.feature_values.size()
        return 0

    cdef int put_word(self, Text word) except -1 nogil:
        self.tokens.push_back(<Token>as_index(self.words.add(word), MAX_WORD_TOKENS))
        return 0

    cdef int put_feature(self, Text name, double value) except -1 nogil:
        self.feature_numbers.push_back(<Index>self.feature_names.add(name))
        self.feature_values.push_back(value)
        return 0

    cdef int put_source(self, const string& side) except -1 nogil:
        """`add_source_word` and `add_source_gap` write a side."""
        self.draft_notes.source = self.note_texts.add(Text(side.data(), side.data() + side.size()))
        return 0

    cdef int put_alignment(self, const WordLink* links, size_t count) except -1 nogil:
        if count:
            self.draft_notes.alignment = self.note_texts.add(
                Text(<const char*>links, <const char*>(links + count))
            )
        return 0

    cdef Py_ssize_t finish(self, double score) except -1 nogil:
        cdef Index rule = as_index(self.rules.size())
        self.draft.tokens.end = as_index(self.tokens.size())
        self.draft.features.end = as_index(self.feature_values.size())
        self.draft.score = score
        self.has_masked |= score == -INFINITY
        if self.index_count:
            self.indices.push_back(self.draft_index)
        self.notes.push_back(self.draft_notes)
        self.rules.push_back(self.draft)
        return rule

    cdef Py_ssize_t add(
        self, tuple target, double score, features, payload=None, tuple source=None,
        tuple alignment=()
    ) except -1:
        cdef vector[WordLink] links
        cdef string side
        self.begin()
        for item in target:
            if isinstance(item, str):
                self.put_word(text_of(item))
            elif isinstance(item, int):
                self.tokens.push_back(gap_token(item))
            else:
                self.tokens.push_back(<Token>MARKERS.index(item))
        if source is not None:
            pack_source(source, &side)
            pack_links(alignment, &links)
            self.put_source(side)
            self.put_alignment(links.data(), links.size())
        cdef Index rule = self.finish_with(score, features)
        if payload is not None:
            self.set_payload(rule, payload)
        return rule

    cdef Py_ssize_t finish_with(self, double score, features) except -1:
        for name, value in features.items():
            self.put_feature(text_of(name), value)
        return self.finish(score)

    cdef int set_payload(self, Index rule, payload) except -1:
        self.payloads[rule] = payload
        self.has_payloads = True
        return 0

    cdef Py_ssize_t copy(
        self, RuleTable source, Index rule, Renumbering* renumbering
    ) except -1 nogil:
        """Adds another table's rule, less its payload."""
        self.copy_draft(source, rule, renumbering)
        return self.finish(source.rules[rule].score)

    cdef int copy_draft(
        self, RuleTable source, Index rule, Renumbering* renumbering
    ) except -1 nogil:
        """Begins a rule with all that another has but its score."""
        cdef Rule original = source.rules[rule]
        cdef RuleNotes notes = source.notes[rule]
        cdef Index position
        cdef Token token
        self.begin()
        if source.index_count:
            self.begin_indices(source.index_count)
            self.draft_index = source.indices[rule]
        for position in range(original.tokens.begin, original.tokens.end):
            token = source.tokens[position]
            if not is_gap(token):
                token = renumber(token, &source.words, &self.words, &renumbering.words)
            self.tokens.push_back(token)
        if notes.source != NONE:
            self.draft_notes.source = renumber(
                notes.source, &source.note_texts, &self.note_texts, &renumbering.notes
            )
        if notes.alignment != NONE:
            self.draft_notes.alignment = renumber(
                notes.alignment, &source.note_texts, &self.note_texts, &renumbering.notes
            )
        return self.copy_features(source, rule, renumbering)

    cdef int copy_features(
        self, RuleTable source, Index rule, Renumbering* renumbering
    ) except -1 nogil:
        """Adds another rule's features to the draft."""
        cdef Range features = source.rules[rule].features
        cdef Index position
        for position in range(features.begin, features.end):
            self.feature_numbers.push_back(<Index>renumber(
                source.feature_numbers[position],
                &source.feature_names,
                &self.feature_names,
                &renumbering.features,
            ))
            self.feature_values.push_back(source.feature_values[position])
        return 0

    cdef int begin_indices(self, size_t count) except -1 nogil:
        """The rules so far get none."""
        self.indices.resize(self.rules.size(), EdgeIndex(NONE, 0))
        self.index_count = count
        return 0

    cdef int cut_draft(self) except -1 nogil:
        """Drops the draft's target, for one that starts with a piece of it.

        The notes still tell of the whole edge, whose gaps they now number in output order.
        """
        cdef vector[Index] places  # By child.
        cdef Index position, gaps = 0
        cdef string side
        places.resize(self.tokens.size() - self.draft.tokens.begin)
        for position in range(self.draft.tokens.begin, self.tokens.size()):
            if is_gap(self.tokens[position]):
                places[child_of(self.tokens[position])], gaps = gaps, gaps + 1
        self.tokens.resize(self.draft.tokens.begin)
        if self.draft_notes.source == NONE:
            return 0
        cdef Text source = self.note_texts.spelling(self.draft_notes.source)
        if count_gaps(source) != gaps:  # It has been cut before.
            return 0
        renumber_gaps(source, places.data(), &side)
        return self.put_source(side)

    cdef RuleTable clone(self):
        cdef RuleTable twin = RuleTable()
        twin.words.add_all(&self.words)
        twin.feature_names.add_all(&self.feature_names)
        twin.note_texts.add_all(&self.note_texts)
        assign(twin.rules, self.rules)
        assign(twin.notes, self.notes)
        assign(twin.tokens, self.tokens)
        assign(twin.feature_numbers, self.feature_numbers)
        assign(twin.feature_values, self.feature_values)
        assign(twin.indices, self.indices)
        twin.index_count, twin.has_masked = self.index_count, self.has_masked
        twin.payloads, twin.has_payloads = dict(self.payloads), self.has_payloads
        return twin

    cdef tuple target_of(self, Index rule):
        cdef Range tokens = self.rules[rule].tokens
        cdef Index position
        cdef Token token
        target = []
        for position in range(tokens.begin, tokens.end):
            token = self.tokens[position]
            if is_gap(token):
                target.append(child_of(token))
            elif token < FIRST_WORD_TOKEN:
                target.append(MARKERS[token])
            else:
                target.append(str_of(self.words.spelling(token)))
        return tuple(target)

    cdef dict features_of(self, Index rule):
        cdef Range features = self.rules[rule].features
        cdef Index position
        values = {}
        for position in range(features.begin, features.end):
            name = str_of(self.feature_names.spelling(self.feature_numbers[position]))
            value = self.feature_values[position]
            values[name] = values[name] + value if name in values else value
        return values

    cdef tuple source_of(self, Index rule):
        cdef Index note = self.notes[rule].source
        return None if note == NONE else unpack_source(self.note_texts.spelling(note))

    cdef tuple alignment_of(self, Index rule):
        cdef Index note = self.notes[rule].alignment
        return () if note == NONE else unpack_links(self.note_texts.spelling(note))


cdef inline Py_ssize_t renumber(
    Index number, Words* source, Words* target, PairMap* known
) except -1 nogil:
    cdef Index renumbered = known.get(0, number)
    if renumbered != NONE:
        return renumbered
    return known.setdefault(0, number, target.add(source.spelling(number)))
