"""What a file of extracted rules needs to be used rightly, as its first line tells.

cdec's format has no comments. The rules are known by a feature that our extractor and cdec's always
give, and both have the same span limit. Another is noted in a rule that matches no text.
"""

import re

from lmsearch._fast.core import Lines

EXTRACTED_MAX_SPAN = 15

_TELLING_FEATURE = re.compile(r"\sSampleCountF=")
_SPAN_NOTE = re.compile(r"\s*\[X\]\s+\|\|\|\s+lmsearch:max-span=([1-9][0-9]{0,8})\s")


def span_note(max_span: int) -> str:
    word = f"lmsearch:max-span={max_span}"
    return "" if max_span == EXTRACTED_MAX_SPAN else f"[X] ||| {word} ||| {word} ||| Note=0\n"


def is_extracted(lines: Lines) -> bool:
    return _TELLING_FEATURE.search(lines.peek() or "") is not None


def read_max_span(lines: Lines) -> int:
    """0 if the file does not tell."""
    if note := _SPAN_NOTE.match(lines.peek() or ""):
        next(lines)
        return int(note[1])
    return EXTRACTED_MAX_SPAN if is_extracted(lines) else 0
