"""Text and the sides of rules, to and from the structs of `lmsearch.h`."""

from libcpp.vector cimport vector
from lmsearch_c cimport LMS_BOS, LMS_EOS, LMS_WORD, LmsSymbol, LmsText

from ..core cimport NONE, Index, Range, Text, equals, size_of
from ..forest cimport BOS_TOKEN, EOS_TOKEN, MARKER_SIGN, RuleTable, Token, child_of, gap_in, is_gap
from ..forest cimport take_source_item


cdef inline LmsText c_text(Text text) noexcept nogil:
    return LmsText(text.start, size_of(text))


cdef inline Text own_text(LmsText text) noexcept nogil:
    return Text(text.start, text.start + text.size)


cdef inline LmsSymbol wordless(int kind) noexcept nogil:
    return LmsSymbol(kind, LmsText(b"", 0))


cdef int write_target(RuleTable table, Index rule, vector[LmsSymbol]* symbols) except -1 nogil:
    cdef Range tokens = table.rules[rule].tokens
    cdef Index position
    cdef Token token
    symbols.resize(tokens.end - tokens.begin)
    cdef LmsSymbol* symbol = symbols.data()
    for position in range(tokens.begin, tokens.end):
        token = table.tokens[position]
        if is_gap(token):
            symbol[0] = wordless(child_of(token))
        elif token == BOS_TOKEN or token == EOS_TOKEN:
            symbol[0] = wordless(LMS_BOS if token == BOS_TOKEN else LMS_EOS)
        else:
            symbol[0] = LmsSymbol(LMS_WORD, c_text(table.words.spelling(token)))
        symbol += 1
    return 0


cdef int write_source(RuleTable table, Index rule, vector[LmsSymbol]* symbols) except -1 nogil:
    symbols.clear()
    if table.notes[rule].source == NONE:
        return 0
    cdef Text side = table.note_texts.spelling(table.notes[rule].source)
    cdef Text item
    while take_source_item(&side, &item):
        if gap_in(item) != NONE:
            symbols.push_back(wordless(gap_in(item)))
        elif item.start[0] == MARKER_SIGN:
            item.start += 1
            symbols.push_back(wordless(LMS_BOS if equals(item, "<s>") else LMS_EOS))
        else:
            symbols.push_back(LmsSymbol(LMS_WORD, c_text(item)))
    return 0
