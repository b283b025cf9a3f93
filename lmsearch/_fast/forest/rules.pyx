"""Target sides with their features, in flat arrays. Grammars, bundles and forests each have one."""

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
        }

    def __setstate__(self, dict state):
        unpack_words(&self.words, state["words"])
        unpack_words(&self.feature_names, state["feature_names"])
        unpack(self.rules, state["rules"])
        unpack(self.tokens, state["tokens"])
        unpack(self.feature_numbers, state["feature_numbers"])
        unpack(self.feature_values, state["feature_values"])
        self.payloads = state["payloads"]
        self.has_payloads = bool(self.payloads)

    def append(self, tuple target not None, double score, features, payload):
        """Adds a rule whose target holds words, markers, and integers for gaps."""
        self.add(target, score, features, payload)

    def describe(self, Index rule):
        """The arguments of `append` that give this rule."""
        score = self.rules.at(rule).score
        return self.target_of(rule), score, self.features_of(rule), self.payloads.get(rule)

    cdef int begin(self) except -1 nogil:
        self.feature_numbers.resize(self.feature_values.size())  # Even after a failure.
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

    cdef Py_ssize_t finish(self, double score) except -1 nogil:
        cdef Index rule = as_index(self.rules.size())
        self.draft.tokens.end = as_index(self.tokens.size())
        self.draft.features.end = as_index(self.feature_values.size())
        self.draft.score = score
        self.rules.push_back(self.draft)
        return rule

    cdef Py_ssize_t add(self, tuple target, double score, features, payload) except -1:
        self.begin()
        for item in target:
            if isinstance(item, str):
                self.put_word(text_of(item))
            elif isinstance(item, int):
                self.tokens.push_back(gap_token(item))
            else:
                self.tokens.push_back(<Token>MARKERS.index(item))
        for name, value in features.items():
            self.put_feature(text_of(name), value)
        cdef Index rule = self.finish(score)
        if payload is not None:
            self.set_payload(rule, payload)
        return rule

    cdef int set_payload(self, Index rule, payload) except -1:
        self.payloads[rule] = payload
        self.has_payloads = True
        return 0

    cdef Py_ssize_t copy(
        self, RuleTable source, Index rule, Renumbering* renumbering
    ) except -1 nogil:
        """Adds another table's rule, less its payload."""
        cdef Rule original = source.rules[rule]
        cdef Index position
        cdef Token token
        self.begin()
        for position in range(original.tokens.begin, original.tokens.end):
            token = source.tokens[position]
            if not is_gap(token):
                token = renumber(token, &source.words, &self.words, &renumbering.words)
            self.tokens.push_back(token)
        self.copy_features(source, rule, renumbering)
        return self.finish(original.score)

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

    cdef RuleTable clone(self):
        cdef RuleTable twin = RuleTable()
        twin.words.add_all(&self.words)
        twin.feature_names.add_all(&self.feature_names)
        assign(twin.rules, self.rules)
        assign(twin.tokens, self.tokens)
        assign(twin.feature_numbers, self.feature_numbers)
        assign(twin.feature_values, self.feature_values)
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


cdef inline Py_ssize_t renumber(
    Index number, Words* source, Words* target, PairMap* known
) except -1 nogil:
    cdef Index renumbered = known.get(0, number)
    if renumbered != NONE:
        return renumbered
    return known.setdefault(0, number, target.add(source.spelling(number)))
