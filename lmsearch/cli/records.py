"""What `decode` prints for a sentence."""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass

from lmsearch.cli.options import positive
from lmsearch.forest.derivation import Derivation

SEPARATOR = " ||| "


def add_records(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("the output").add_argument
    add("--kbest", type=positive, metavar="K", help="print 'id ||| text ||| features ||| score'")
    add("--unique", action="store_true", help="list distinct strings instead of derivations")
    add("--print-alignment", action="store_true", help="add a field of links, such as 0-0 1-2")
    add("--print-tree", action="store_true", help="add a field with the derivation as brackets")
    add("--save-forests", metavar="DIR", help="save each rescored forest, for --forests")


@dataclass(frozen=True)
class Records:
    options: argparse.Namespace

    def of(self, number: str, derivations: Sequence[Derivation]) -> str:
        """With no derivation, a line that has the same fields."""
        lines = [self._fields(number, derivation) for derivation in derivations]
        return "".join(SEPARATOR.join(fields) + "\n" for fields in lines or [self._empty(number)])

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
