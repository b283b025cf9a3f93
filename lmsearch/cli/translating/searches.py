"""Searches by name: ours, and a class of the user's."""

import argparse
from typing import Any

from lmsearch.cli.options import positive_or_none
from lmsearch.cli.plugins import find_class, takes
from lmsearch.comparison.running import MakeSearch
from lmsearch.errors import InputError
from lmsearch.search.auto import Auto
from lmsearch.search.coarse_to_fine import DEFAULT_SPAN_BEAM, CoarseToFine
from lmsearch.search.left_to_right import DEFAULT_STEP_BEAM, LeftToRight
from lmsearch.search.seams.adapters import Strategy, as_search
from lmsearch.search.strategies import DEFAULT_BEAM, CubePruning, Exhaustive, Incremental

SEARCHES: dict[str, MakeSearch] = {
    "auto": Auto,
    "left-to-right": LeftToRight,
    "coarse-to-fine": CoarseToFine,
    "coarse-to-fine-cube": lambda beam: CoarseToFine(beam, CubePruning),
    "incremental": Incremental,
    "cube": CubePruning,
    "cube-pop": lambda beam: CubePruning(beam, score_on="pop"),
    "exhaustive": lambda _: Exhaustive(),
}
SEARCH_HELP = f"{', '.join(SEARCHES)}, or MODULE:CLASS for a class that takes a beam"


def search_name(text: str) -> str:
    if text not in SEARCHES and ":" not in text:
        raise argparse.ArgumentTypeError(f"expected {SEARCH_HELP}, not {text!r}")
    return text


def add_search(add: Any) -> None:
    add("--search", type=search_name, default="auto", help=f"{SEARCH_HELP} (default: %(default)s)")
    add(
        "--beam",
        type=positive_or_none,
        default=argparse.SUPPRESS,
        metavar="K",
        help=f"time against accuracy, or 'none' (default: {DEFAULT_STEP_BEAM} for auto, "
        f"left-to-right and coarse-to-fine, and else {DEFAULT_BEAM})",
    )


def search_of(options: argparse.Namespace) -> Strategy:
    return as_search(
        find_search(options.search)(getattr(options, "beam", _usual_beam(options.search)))
    )


def _usual_beam(name: str) -> int:
    if name in ("auto", "left-to-right"):
        return DEFAULT_STEP_BEAM
    return DEFAULT_SPAN_BEAM if name.startswith("coarse-to-fine") else DEFAULT_BEAM


def find_search(name: str) -> MakeSearch:
    if name in SEARCHES:
        return SEARCHES[name]
    make: MakeSearch = find_class(name, "search")
    if not takes(make, DEFAULT_BEAM):
        raise InputError(f"{name} must be a class or a function that takes a beam")
    return make
