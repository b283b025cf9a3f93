"""What `ls.compare` returns."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from lmsearch._util.files import StrPath
from lmsearch.comparison.plot import Curves, plot_curves

# Control characters, and what else XML or UTF-8 cannot hold.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")


class Misses(NamedTuple):
    """The sentences whose translation is no reference, by the cause."""

    unreachable: int = 0
    model: int = 0
    search: int = 0


@dataclass(frozen=True)
class Row:
    """One setting, over all the sentences."""

    search: str
    model: str
    minimize: bool
    recombine: bool
    beam: int | None
    seconds: float
    pops: int
    mean_score: float
    errors: int
    bleu: float | None
    misses: Misses | None = None


@dataclass(frozen=True)
class Comparison:
    """The rows of a comparison. It prints as a Markdown table.

    Parameters
    ----------
    rows : tuple
        Each has the `search`, `model`, `minimize`, `recombine` and `beam` that it tried, and its
        `seconds`, `pops`, `mean_score`, `errors` and `bleu`. With references, its `misses` counts
        the sentences that did not get one, as `unreachable`, `model` and `search`.
    """

    rows: tuple[Row, ...]

    def __str__(self) -> str:
        heading = ["Search", "Beam", "Seconds", "Pops", "Mean score", "Errors"]
        heading += ["BLEU"] * (self.rows[0].bleu is not None)
        lines = [heading + ["Unreachable / model / search"] * (self.rows[0].misses is not None)]
        for row in self.rows:
            lines.append([self._name(row).replace("|", "\\|"), str(row.beam).lower()])
            lines[-1] += [f"{row.seconds:.3f}", f"{row.pops:,}", f"{row.mean_score:.4f}"]
            lines[-1] += [str(row.errors)] + ([] if row.bleu is None else [f"{row.bleu:.2f}"])
            lines[-1] += [] if row.misses is None else [" / ".join(map(str, row.misses))]
        first, *others = widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        lines.insert(1, ["-" * first, *("-" * (width - 1) + ":" for width in others)])
        return "\n".join(
            "| " + " | ".join([name.ljust(first), *map(str.rjust, cells, widths[1:])]) + " |"
            for name, *cells in lines
        )

    def plot(self, path: StrPath) -> None:
        """Draws model score and search errors against time.

        Parameters
        ----------
        path : path
            It ends in `.svg`, `.png` or `.pdf`.
        """
        scores: Curves = {}
        errors: Curves = {}
        for row in self.rows:
            scores.setdefault(self._name(row), []).append((row.seconds, row.mean_score))
            errors.setdefault(self._name(row), []).append((row.seconds, row.errors))
        plot_curves(path, {"Mean model score": scores, "Search errors": errors})

    def _name(self, row: Row) -> str:
        """Names the model only where several are compared."""
        parts = [row.search] + [row.model] * (len({other.model for other in self.rows}) > 1)
        parts += ["unminimized"] * (not row.minimize) + ["no recombination"] * (not row.recombine)
        return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], ", ".join(parts))
