"""Reads the features of a rule or an edge."""

from libc.math cimport isfinite

from ..core cimport Lines, Text, find_last, parse_number, quoted


cdef inline bint split_feature(Text token, Text* name, Text* value) noexcept nogil:
    """Splits `name=value`. False if the token has no name."""
    cdef const char* sign = find_last(token, c"=")
    if sign == NULL or sign == token.start:
        return False
    name[0] = Text(token.start, sign)
    value[0] = Text(sign + 1, token.end)
    return True


cdef inline int parse_value(Lines lines, Text text, Text feature, double* value) except -1 nogil:
    if not parse_number(text, value) or not isfinite(value[0]):
        with gil:
            raise lines.error(f"the feature {quoted(feature)} has no finite number for a value")
    return 0
