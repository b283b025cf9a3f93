"""The targets that a command's flags and its lines of JSON give."""

import argparse
import json
from collections.abc import Callable
from functools import reduce
from operator import and_
from typing import Any, NamedTuple

from lmsearch.automata.glossaries import glossary, with_terms
from lmsearch.automata.target import (
    Target,
    Unsatisfiable,
    ban,
    conditions_of,
    prefix,
    require,
    target_of,
)
from lmsearch.cli.paths import Use
from lmsearch.cli.running.console import warn_once
from lmsearch.errors import InputError
from lmsearch.forest.forest import Forest
from lmsearch.search.seams.adapters import Strategy
from lmsearch.translating.translation import Translation
from lmsearch.translating.translator import Translator, frontend_in, search_forest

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


class Attempt(NamedTuple):
    result: Translation
    complaints: list[str]  # About the weights.
    unmet: list[str]  # About the conditions that were left out.


def search_within(
    translator: Translator, forest: Forest, search: Strategy, target: Target, **switches: Any
) -> Attempt:
    """Conditions that cannot be met together are left out."""
    unmet: list[str] = []
    while True:
        try:
            return Attempt(*search_forest(translator, forest, search, target, **switches), unmet)
        except Unsatisfiable as error:
            spelt = frontend_in(translator).spelt_target(target)
            forest, conditions = with_terms(forest, conditions_of(spelt))
            culprits = {one for term in error.terms for one in conditions_of(term)}
            target = target_of(one for one in conditions if culprits and one not in culprits)
            unmet.append(f"{error}, so it is translated without that")
