"""PLF, the one-line lattices of Moses, cdec and Joshua."""

import math
import re
from typing import Any

from lmsearch._util.checks import finite
from lmsearch.errors import InputError
from lmsearch.lattices.graph import Arc, Described

NO_WORDS = ("*EPS*", "<s>", "</s>")
DEEPEST = 4  # The lattice, a node, an arc, and its named values.
LOWEST_MOSES_SCORE = -100.0

_TOKEN = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|[^\s(){},:'"]+|[^\s,:]""")


def read_plf(line: str, conventions: str) -> Described:
    nodes = _nested(line)
    arcs = []
    for start, node in enumerate(nodes):
        if not isinstance(node, list):
            raise InputError(f"node {start} of the lattice is no tuple of arcs")
        arcs += [_arc(start, fields, len(nodes), conventions) for fields in node]
    return Described(arcs, 0, len(nodes))


def _nested(line: str) -> list[Any]:
    """Tuples as lists, and dictionaries as `name=value` items of the tuple that holds them."""
    stack: list[list[Any]] = [[]]
    for token in _TOKEN.findall(line):
        if token in ("(", "{"):
            if len(stack) > DEEPEST:
                raise InputError(f"the lattice nests more than {DEEPEST} deep")
            stack.append([])
        elif token not in (")", "}"):
            stack[-1].append(token)
        elif len(stack) == 1:
            raise InputError("the lattice has a closing bracket too many")
        elif token == ")":
            stack[-2].append(stack.pop())
        else:
            items = [*map(str, stack.pop()), ""]
            stack[-1] += [
                f"{_unquoted(items[n])}={items[n + 1]}" for n in range(0, len(items) - 1, 2)
            ]
    if len(stack) > 1:
        raise InputError("the lattice never closes")
    if len(stack[0]) > 1 or not all(isinstance(item, list) for item in stack[0]):
        raise InputError("expected a PLF lattice, such as ((('word',0,1),),)")
    return list(*stack[0])


def _arc(start: int, fields: Any, final: int, conventions: str) -> Arc:
    if not isinstance(fields, list) or len(fields) < 2 or not all(type(f) is str for f in fields):
        raise InputError(f"node {start} has an arc that is not ('word', value, ..., step)")
    word, *values, step = fields
    if not step.isdecimal() or len(step) > len(str(final)) or not 0 < int(step) <= final - start:
        raise InputError(f"the step {step} of the arc {word} does not lead to a later node")
    if len(word) < 2 or word[0] not in "'\"":
        raise InputError(f"the word {word} is not in quotes")
    features = {}
    bare = [value for value in values if "=" not in value]
    for position, value in enumerate(bare):
        name, number = _bare_feature(position, len(bare), _number(value), conventions)
        features[name] = number
    for name, _, value in (value.rpartition("=") for value in values if "=" in value):
        features[name] = _number(value)
    text = _unquoted(word)
    return Arc(start, start + int(step), None if text in NO_WORDS else text, features)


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
        raise InputError(f"an arc's value must be a finite number, not {text!r}") from None


def _unquoted(token: str) -> str:
    return re.sub(r"\\(.)", r"\1", token[1:-1]) if token[0] in "'\"" else token
