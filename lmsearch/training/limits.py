"""How large an extracted rule may be."""

from dataclasses import dataclass

from lmsearch._fast.training import MAX_SPAN, MAX_SYMBOLS
from lmsearch._util.checks import at_least
from lmsearch.errors import LimitError
from lmsearch.scfg.extracted import EXTRACTED_MAX_SPAN

MAX_SAMPLES = 10**9


@dataclass(frozen=True, kw_only=True)
class Limits:
    """How large an extracted rule may be. The defaults are cdec's.

    Parameters
    ----------
    max_span : int
        The words that a hierarchical rule covers in a language, and any target side's length.
    max_symbols : int
        The words and gaps of a source side.
    max_gaps : int
        Its gaps.
    samples : int
        The occurrences of a source side that are looked at.
    """

    max_span: int = EXTRACTED_MAX_SPAN
    max_symbols: int = 5
    max_gaps: int = 2
    samples: int = 300

    def __post_init__(self) -> None:
        bounds = {
            "max_span": (1, MAX_SPAN),
            "max_symbols": (1, MAX_SYMBOLS),
            "max_gaps": (0, MAX_SYMBOLS),
            "samples": (1, MAX_SAMPLES),
        }
        for name, (least, most) in bounds.items():
            value = at_least(least, getattr(self, name), name)
            if value > most:
                raise LimitError(f"{name} is above the limit of {most:,}")
            object.__setattr__(self, name, value)


def usual_limits(has_trees: bool) -> Limits:
    """Tree-to-string rules were no better on Multi30k's dev set with more, and were slower."""
    return Limits(max_symbols=4, samples=100) if has_trees else Limits()
