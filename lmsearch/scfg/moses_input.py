"""Moses's XML input: `<tree label="NP"> das haus </tree>`."""

import re
from typing import NamedTuple

from lmsearch._util.tokens import MOST_COUNTED_WORDS, check_length, first_words
from lmsearch.errors import InputError, LimitError
from lmsearch.scfg.grammar import MAX_SENTENCE_WORDS
from lmsearch.scfg.markup import attributes_of
from lmsearch.trees.tree import Bracket, Tree, outermost_first

ANY_LABEL = "X"
MAX_TAGS = 100_000

_TAG = re.compile(r"<(/?)([A-Za-z][^\s<>/]*)((?:[\s/][^<>]*)?)>")
_TREE_TAG = re.compile(r"</?tree[\s/>]")
_SPAN = re.compile(r"([0-9]{1,9})(?:-([0-9]{1,9}))?")


class Element(NamedTuple):
    start: int
    stop: int
    attributes: dict[str, str]


def has_tree(line: str) -> bool:
    return _TREE_TAG.search(line) is not None


def read_elements(line: str) -> tuple[list[str], list[Element]]:
    """The words between the tags, and the elements in the order that they close."""
    words: list[str] = []
    elements: list[Element] = []
    opened: list[tuple[str, int, str]] = []
    done = 0
    for count, tag in enumerate(_TAG.finditer(line)):
        if count == MAX_TAGS:
            raise LimitError(f"the sentence is over the limit of {MAX_TAGS:,} tags")
        words += first_words(line[done : tag.start()])
        if len(words) > MOST_COUNTED_WORDS:
            check_length(len(words), MAX_SENTENCE_WORDS)
        (is_closing, name, rest), done = tag.groups(), tag.end()
        if not is_closing:
            opened.append((name, len(words), rest.removesuffix("/")))
        if is_closing or rest.endswith("/"):
            if not opened or opened[-1][0] != name:
                raise InputError(f"</{name:.40}> closes no tag of that name")
            _, start, attributes = opened.pop()
            elements.append(Element(start, len(words), attributes_of(attributes)))
    if opened:
        raise InputError(f"<{opened[-1][0]:.40}> is never closed")
    words += first_words(line[done:])
    check_length(len(words), MAX_SENTENCE_WORDS)
    return words, elements


def read_tree(line: str) -> Tree | None:
    """None if the line has no words. What the tags leave out is labelled `X`."""
    words, elements = read_elements(line)
    if not words:
        return None
    labelled = (_bracket_of(each) for each in reversed(elements) if each.attributes.get("label"))
    brackets = sorted((each for each in labelled if each.start != each.stop), key=outermost_first)
    if not brackets or brackets[0][1:] != (0, len(words)):
        brackets.insert(0, Bracket(ANY_LABEL, 0, len(words)))
    return Tree(words, [ANY_LABEL] * len(words), brackets)


def _bracket_of(element: Element) -> Bracket:
    label, text = element.attributes["label"], element.attributes.get("span")
    if not text:
        return Bracket(label, element.start, element.stop)
    if not (span := _SPAN.fullmatch(text)):
        raise InputError(f"expected a span such as 0-2, not {text[:40]!r}")
    return Bracket(label, int(span[1]), int(span[2] or span[1]) + 1)
