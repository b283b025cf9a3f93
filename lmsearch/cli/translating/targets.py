"""The targets that a command's flags and its lines of JSON give."""

import argparse
import json
from collections.abc import Callable
from functools import reduce
from operator import and_
from typing import Any

from lmsearch.automata.glossaries import glossary
from lmsearch.automata.target import Target, ban, prefix, require
from lmsearch.cli.paths import Use
from lmsearch.cli.running.console import warn_once
from lmsearch.errors import InputError

# Each field of a line, with its type and what it makes.
FIELDS: dict[str, tuple[type, Callable[[Any], Target]]] = {
    "constraints": (list, lambda terms: reduce(and_, map(_required, terms), Target())),
    "avoid": (list, lambda phrases: ban(*phrases)),
    "target_prefix": (str, prefix),
    "terms": (dict, glossary),
}
SHAPES: dict[type, str] = {list: "a list of phrases", str: "a phrase", dict: "an object of phrases"}


def add_targets(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("constraints").add_argument
    add(
        "--json-input",
        action="store_true",
        help='each line is {"text": ..., "constraints": [...], "avoid": [...]}',
    )
    add(
        "--glossary",
        type=Use.LOAD,
        metavar="FILE",
        help="lines of a source phrase, a tab, and how it must be translated",
    )


def load_glossary(options: argparse.Namespace) -> Target:
    return glossary(options.glossary) if options.glossary else Target()


def read_record(line: str) -> tuple[str, Target]:
    """The sentence and its target."""
    try:
        record = json.loads(line) if line.strip() else {"text": ""}
        json.dumps(record, ensure_ascii=False).encode()  # An escape can give half a character.
    except (ValueError, RecursionError) as error:
        raise InputError(f"bad JSON: {error}") from None
    if not isinstance(record, dict) or not isinstance(record.get("text"), str):
        raise InputError('expected an object with the sentence as its "text"')
    for name in sorted(record.keys() - {"text", *FIELDS}):
        warn_once(f'the field "{name}" is ignored; those that count are text, {", ".join(FIELDS)}')
    given = (name for name in FIELDS if record.get(name) is not None)
    return record["text"], reduce(and_, (_target(name, record[name]) for name in given), Target())


def _target(name: str, value: object) -> Target:
    kind, make = FIELDS[name]
    try:
        if isinstance(value, kind):
            return make(value) if value else Target()
    except TypeError:
        pass
    raise InputError(f'"{name}" must be {SHAPES[kind]}, not {json.dumps(value):.60}')


def _required(term: Any) -> Target:
    return require(*term) if isinstance(term, list) else require(term)
