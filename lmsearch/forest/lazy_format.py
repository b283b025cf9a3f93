"""Writes a forest in the format of the `lazy` decoder. `_fast/forest/lazy_edges.pyx` reads it."""

from collections.abc import Iterator
from functools import cache

from lmsearch._fast.core import Marker, is_word
from lmsearch._fast.forest import Graph
from lmsearch._util.tokens import BOS, EOS, MARKER_WORDS, Token
from lmsearch.errors import InputError


def lazy_lines(graph: Graph, root: int) -> Iterator[str]:
    """Leaves out what only explains a derivation, and refuses what would change a score."""
    # The format adds no marker, so any that some sentence lacks moves to a new root.
    moved = [marker for marker in Marker if not _always_has(graph, root, marker)]

    @cache
    def template(rule: int) -> str:
        target, score, features, *_ = graph.rule(rule)
        if score:
            raise _refusal("an edge's own score, only features")
        tokens = [_token(item) for item in target if item not in moved]
        if not tokens:
            raise _refusal("an edge with no tokens")
        return " ".join([*tokens, "|||", *(_feature(*feature) for feature in features.items())])

    cells = [graph.bundles_of(cell) for cell in range(root + 1)]
    sizes = [sum(len(rules) for rules, _ in bundles) for bundles in cells]
    yield f"{len(cells) + bool(moved)} {sum(sizes) + bool(moved)}"
    for bundles, size in zip(cells, sizes, strict=True):
        yield str(size)
        for rules, children in bundles:
            yield from (template(rule).format(*children) for rule in rules)
    if moved:
        yield "1"
        yield f"{'<s> ' * (BOS in moved)}[{root}]{' </s>' * (EOS in moved)} |||"


def _always_has(graph: Graph, root: int, marker: Marker) -> bool:
    """Whether every derivation of the root has the marker at its end of the sentence."""
    waiting, seen = [root], {root}
    while waiting:
        for rules, children in graph.bundles_of(waiting.pop()):
            for rule in rules:
                target = graph.rule(rule)[0]
                outermost = target[0 if marker is BOS else -1] if target else None
                if not isinstance(outermost, int):
                    if outermost is not marker:
                        return False
                elif children[outermost] not in seen:
                    seen.add(children[outermost])
                    waiting.append(children[outermost])
    return True


def _token(item: Token | int) -> str:
    if isinstance(item, int):
        return f"[{{{item}}}]"
    if isinstance(item, Marker):
        return str(item.value)
    is_reference = item.startswith("[") and item.endswith("]")
    if is_reference or item in ("|||", *MARKER_WORDS) or not _is_one_token(item):
        raise _refusal(f"the word {item!r}")
    return _escape_braces(item)


def _feature(name: str, value: float) -> str:
    if "=" in name or not _is_one_token(name):
        raise _refusal(f"the feature name {name!r}")
    return f"{_escape_braces(name)}={value!r}"


def _is_one_token(text: str) -> bool:
    return is_word(text) and "\v" not in text and "\f" not in text


def _escape_braces(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")


def _refusal(what: str) -> InputError:
    return InputError(f"lazy's format cannot hold {what}; our own format can")
