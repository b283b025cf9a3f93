"""PLF, the one-line lattices of Moses, cdec and Joshua."""

import math
import re
from collections.abc import Iterator

from lmsearch._util.checks import finite
from lmsearch._util.tokens import MARKER_WORDS
from lmsearch.errors import InputError
from lmsearch.lattices.graph import MAX_ARCS, Arc, Described, check_size

NO_WORDS = ("*EPS*", *MARKER_WORDS)
JOSHUA_NO_WORD = "<eps>"
LOWEST_MOSES_SCORE = -100.0

# Both are for a line whose escapes are masked.
_TOKEN = re.compile(r"""'[^']*'|"[^"]*"|[^\s(){},:'"]+|[^\s,:]""")
_ARC_START = re.compile(r"""\(\s*(?:'[^']*'|"[^"]*")""")


def read_plf(line: str, conventions: str) -> Described:
    tokens = _tokens(line)
    first = next(tokens, None)
    if first not in ("(", None):
        raise InputError("expected a PLF lattice, such as ((('word',0,1),),)")
    described = _lattice(tokens, conventions) if first else Described([], 0, 0)
    for extra in tokens:
        what = "a closing bracket too many" if extra == ")" else f"{extra[:60]} after its end"
        raise InputError(f"the lattice has {what}")
    return described


def _tokens(line: str) -> Iterator[str]:
    """With escapes masked, a word ends at its next quote, and no pattern has to backtrack."""
    masked = line.replace("\\\\", "__").replace("\\'", "__").replace('\\"', "__")
    if masked.count("(") > MAX_ARCS:  # Counting arcs is far quicker than reading them.
        check_size(sum(1 for _ in _ARC_START.finditer(masked)))
    return (line[match.start() : match.end()] for match in _TOKEN.finditer(masked))


def _until(closing: str, tokens: Iterator[str]) -> Iterator[str]:
    for token in tokens:
        if token == closing:
            return
        yield token
    raise InputError("the lattice never closes")


def _lattice(tokens: Iterator[str], conventions: str) -> Described:
    arcs, node, furthest = [], 0, (0, 0)
    for opening in _until(")", tokens):
        if opening != "(":
            raise InputError(f"node {node} of the lattice is no tuple of arcs")
        for opening in _until(")", tokens):
            fields = list(_fields(tokens)) if opening == "(" else []
            end, word, features = _arc(node, fields, conventions)
            arcs.append(Arc(node, end, word, features))
            furthest = max(furthest, (end, node))
        node += 1
    if furthest[0] > node:
        raise _bad_step(str(furthest[0] - furthest[1]), furthest[1])
    return Described(arcs, 0, node)


def _fields(tokens: Iterator[str]) -> Iterator[str]:
    """An arc's items, and those of a dictionary as `name=value`."""
    for token in _until(")", tokens):
        if token == "(":
            raise InputError("the lattice nests a tuple in an arc")
        if token == "{":
            items = _until("}", tokens)
            yield from (f"{_unquoted(name)}={next(items, '')}" for name in items)
        else:
            yield token


def _arc(
    start: int, fields: list[str], conventions: str
) -> tuple[int, str | None, dict[str, float]]:
    if len(fields) < 2:
        raise InputError(f"node {start} has an arc that is not ('word', value, ..., step)")
    word, *values, step = fields
    if len(word) < 2 or word[0] not in "'\"":
        raise InputError(f"the word {word[:60]} is not in quotes")
    if not step.isdecimal() or len(step) > 18 or not int(step):
        raise _bad_step(step, start)
    text = _unquoted(word)
    is_empty = text in NO_WORDS or (conventions == "joshua" and text == JOSHUA_NO_WORD)
    return start + int(step), None if is_empty else text, _features(values, conventions)


def _bad_step(step: str, node: int) -> InputError:
    return InputError(f"the step {step[:60]} from node {node} does not lead to a later node")


def _features(values: list[str], conventions: str) -> dict[str, float]:
    bare = [_number(value) for value in values if "=" not in value]
    features = dict(_bare_feature(n, len(bare), value, conventions) for n, value in enumerate(bare))
    for name, _, value in (value.rpartition("=") for value in values if "=" in value):
        features[name] = _number(value)
    return features


def _bare_feature(position: int, count: int, value: float, conventions: str) -> tuple[str, float]:
    suffix = f"_{position}" if count > 1 else ""
    if conventions == "moses":
        if value < 0:
            raise InputError(f"Moses's lattices hold probabilities, not logs like {value}")
        score = max(math.log(value), LOWEST_MOSES_SCORE) if value else LOWEST_MOSES_SCORE
        return f"InputFeature0{suffix}", score
    return (f"SourcePath{suffix}" if conventions == "joshua" else f"LatticeCost_{position}"), value


def _number(text: str) -> float:
    try:
        return finite(float(text), "an arc's value")
    except ValueError:
        raise InputError(f"an arc's value must be a finite number, not {text[:60]!r}") from None


def _unquoted(token: str) -> str:
    return re.sub(r"\\(.)", r"\1", token[1:-1]) if token[0] in "'\"" else token
