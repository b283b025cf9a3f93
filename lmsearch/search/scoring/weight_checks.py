"""Finds weights and features that were meant for each other, or for nothing."""

import difflib
import warnings
from collections.abc import Iterable, Sequence
from functools import lru_cache

from lmsearch._fast.forest import RuleTable
from lmsearch._util.checks import stacklevel_of_caller
from lmsearch.errors import DataWarning
from lmsearch.search.scoring.models import Scoring
from lmsearch.search.scoring.weight_lookup import MOST_COPIED

MOST_NAMED = 5  # With more, the weights are probably sparse, and only misspellings are named.
MOST_CANDIDATES = 100  # From each table, for the nearest name.
MISSPELT = 0.8  # Two names are this much alike, by difflib's ratio.
ALIKE = 0.5


def warn_of(complaints: Iterable[str]) -> None:
    for complaint in complaints:
        warnings.warn(complaint, DataWarning, stacklevel=stacklevel_of_caller())


def unweighted_models(scoring: Scoring) -> list[str]:
    weights, conventions = scoring.weights, scoring.conventions
    complaints = []
    for name in (name for name in scoring.models if name not in weights):
        mismatch = conventions.mismatch(weights) if name == conventions.model else None
        spare = [other for other in _checked_names(scoring) if other not in scoring.computed_names]
        nearest = _nearest(name, tuple(spare), ALIKE)
        hint = f"; the nearest weight is {nearest}" if nearest else ""
        complaints.append(mismatch or f"the model {name} has no weight, so it is ignored{hint}")
    return complaints


def unmatched_weights(
    scoring: Scoring, tables: Sequence[RuleTable], scored: Sequence[str], is_complete: bool
) -> list[str]:
    """`scored` are the names that stateful features gave values for.

    Unless the tables are complete, the next sentence may have other features.
    """
    known = [*scoring.computed_names, *scoring.feature_names, *scored]
    unmatched = [
        name
        for name in _checked_names(scoring)
        if name not in known and not any(table.has_feature(name) for table in tables)
        if scoring.weights[name]
    ]
    if not unmatched or scoring.conventions.mismatch(scoring.weights):
        return []
    names = (*known, *(name for table in tables for name in table.features(MOST_CANDIDATES)))
    unweighted = tuple(name for name in names if name not in scoring.weights)
    is_complete &= set(scored) <= set(scoring.feature_names)
    names_all = is_complete and len(unmatched) <= MOST_NAMED
    complaints = []
    for name in unmatched:
        meant = _nearest(name, unweighted, MISSPELT)
        if meant not in scoring.models and (meant or names_all):  # A model has its own warning.
            nearest = meant or _nearest(name, names, 0)
            complaints.append(f"the weight {name} matches no feature; the nearest is {nearest}")
    if is_complete and not names_all:
        complaints.append(f"over {MOST_NAMED} weights match no feature of a forest")
    return complaints


def _checked_names(scoring: Scoring) -> Iterable[str]:
    """A sentence does not pay for the size of a large table."""
    return scoring.weights if len(scoring.weights) <= MOST_COPIED else ()


@lru_cache(maxsize=2 * MOST_COPIED)
def _nearest(name: str, others: tuple[str, ...], cutoff: float) -> str | None:
    by_folded = {other.casefold(): other for other in others}
    found = difflib.get_close_matches(name.casefold(), by_folded, 1, cutoff)
    return by_folded[found[0]] if found else None
