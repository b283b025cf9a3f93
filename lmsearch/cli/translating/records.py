"""What `decode` prints for a sentence."""

import argparse
import json
from collections.abc import Sequence
from dataclasses import dataclass

from lmsearch.cli.options import positive
from lmsearch.cli.paths import Use
from lmsearch.cli.running.console import warn_once
from lmsearch.forest.derivation import Derivation

SEPARATOR = " ||| "


def add_records(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("the output").add_argument
    add("--kbest", type=positive, metavar="K", help="print 'id ||| text ||| features ||| score'")
    add("--unique", action="store_true", help="list distinct strings instead of derivations")
    add("--print-alignment", action="store_true", help="add a field of links, such as 0-0 1-2")
    add("--print-tree", action="store_true", help="add a field with the derivation as brackets")
    add("--json", action="store_true", help="print each sentence's record as one line of JSON")
    add(
        "--save-forests",
        type=Use.FILL,
        metavar="DIR",
        help="save each rescored forest, for --forests",
    )


@dataclass(frozen=True)
class Records:
    options: argparse.Namespace

    def of(self, number: str, derivations: Sequence[Derivation]) -> str:
        """With no derivation, a line that has the same fields."""
        if self.options.json:
            record = {"id": number, "translations": list(map(self._members, derivations))}
            return json.dumps(record) + "\n"
        lines = [self._fields(number, derivation) for derivation in derivations]
        if any(len(fields) > 1 and "|||" in " ".join(fields) for fields in lines):
            warn_once("a field holds |||, which also separates fields; --json always parses")
        return "".join(SEPARATOR.join(fields) + "\n" for fields in lines or [self._empty(number)])

    def _members(self, derivation: Derivation) -> dict[str, object]:
        members = {"text": derivation.text, "score": derivation.score}
        members["features"] = dict(derivation.features)
        if self.options.print_alignment:
            members["alignment"] = derivation.alignment
        if self.options.print_tree:
            members["tree"] = str(derivation.tree)
        return members

    def _fields(self, number: str, derivation: Derivation) -> list[str]:
        fields = [derivation.text]
        if self.options.kbest:
            features = (f"{name}={value:.8g}" for name, value in derivation.features.items())
            fields = [number, derivation.text, " ".join(features), f"{derivation.score:.8g}"]
        if self.options.print_alignment:
            fields.append(" ".join(f"{source}-{target}" for source, target in derivation.alignment))
        if self.options.print_tree:
            fields.append(str(derivation.tree))
        return fields

    def _empty(self, number: str) -> list[str]:
        extra = [""] * (self.options.print_alignment + self.options.print_tree)
        return [number, "", "", "-inf", *extra] if self.options.kbest else ["", *extra]
