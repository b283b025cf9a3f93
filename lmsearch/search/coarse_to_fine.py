"""Coarse-to-fine search: a cheap pass prunes the forest, and shares the pops among its cells."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lmsearch._fast.graph import Graph
from lmsearch._fast.graph_writer import SPAN_BITS, write_within
from lmsearch._fast.margins import Margins, make_estimates
from lmsearch._fast.outline import Outline
from lmsearch._fast.rule_scores import RuleScores
from lmsearch._fast.store import Store
from lmsearch.checks import at_least
from lmsearch.forest.forest import Forest
from lmsearch.forest.unbuilt import SharedRules
from lmsearch.lm.model import LanguageModel
from lmsearch.search.session import AnyCellStrategy
from lmsearch.search.strategies import Incremental

DEFAULT_SPAN_BEAM = 1500
SMALL_FOREST = 500  # Edges. Pruning so few would save nothing, and would shorten k-best lists.
MOST_POPS = 1 << 40

# Chosen on the captions dev set. All are in log10 of the model's score, since only the model's
# part of an estimate can be wrong.
WIDTH = 0.08  # Times ln(beam) squared: how far behind the best derivation a hypothesis may lie.
ROUGH_WIDTH = 0.1  # The same, for the poorer estimates of other rest costs than lower-order ones.
EDGE_ALLOWANCE = 1.5  # Edges may lie this much further behind, as their estimates are rougher.
HOPE = 1.0  # What a boundary word might gain from its context. Target syntax needs this much.
TEMPERATURE = 2.0  # A cell this far behind gets 1/e of the pops.


@dataclass(frozen=True)
class CoarseToFine:
    """The default search. `beam` is the most pops for a span, whose labels share them.

    A first pass scores each rule's own words with no context. Edges that lie far behind the best
    derivation are dropped, and the further behind a cell lies, the fewer pops it gets. A wider
    beam also keeps more edges. `search` makes the cell strategy from a beam.
    """

    beam: int | None = DEFAULT_SPAN_BEAM
    search: Callable[[int | None], AnyCellStrategy] = Incremental

    def __post_init__(self) -> None:
        if self.beam is not None:
            at_least(1, self.beam, "the beam")
        if not callable(self.search):
            raise TypeError("search takes a beam, like ls.Incremental; do not call it")


class Plan(NamedTuple):
    graph: Graph  # Its last cell is the root.
    beams: NDArray[np.int64]  # By cell.
    widths: NDArray[np.float64]
    hope: float


def plan_search(
    forest: Forest, lm: LanguageModel, weights: dict[str, float], beam: int
) -> Plan | None:
    """None if the whole forest should be searched."""
    unit, beam = abs(forest._conventions.model_weight(weights)), min(beam, MOST_POPS)
    margins = _margins(forest, lm, weights, beam) if unit else None
    if margins is None or not margins.propagate():
        return None
    width = unit * (WIDTH if lm.rest == "lower" else ROUGH_WIDTH) * np.log(beam) ** 2
    graph, gaps, spans = write_within(margins, width + unit * EDGE_ALLOWANCE)
    shares = np.exp(-gaps / (unit * TEMPERATURE))
    beams = np.maximum(1, (beam * shares / _crowding(shares, spans)).astype(np.int64))
    return Plan(graph, beams, np.maximum(0, width - gaps), unit * HOPE)


def _crowding(shares: NDArray[np.float64], spans: NDArray[np.int64]) -> NDArray[np.float64]:
    """The total share of each cell's rivals: those as long as it that mostly cover its words.

    A derivation uses few of them, so they split one beam. A cell that starts the sentence splits it
    only with its span's other labels, since all that follows is glued onto it.
    """
    distinct, span_of = np.unique(spans, return_inverse=True)
    lengths, starts = np.divmod(distinct, 1 << SPAN_BITS)
    reach = np.where((starts > 0) & (lengths > 0), lengths // 2, 0)
    totals = np.append(0, np.bincount(span_of, shares).cumsum())
    first = np.searchsorted(distinct, distinct - reach)
    stop = np.searchsorted(distinct, distinct + reach, "right")
    rivalry: NDArray[np.float64] = np.maximum(1, totals[stop] - totals[first])
    return rivalry[span_of]


def _margins(
    forest: Forest, lm: LanguageModel, weights: dict[str, float], beam: int
) -> Margins | None:
    unbuilt, shared = forest._unbuilt, None
    if unbuilt is None:
        outline = Outline(forest._graph, forest.root.index)
    else:
        shared = _shared_estimates(unbuilt.rules, lm, weights, forest)
        outline = unbuilt.narrow_outline(shared, beam)
    if outline.graph.edge_count <= SMALL_FOREST and (unbuilt is None or unbuilt.is_parsed):
        return None
    own = make_estimates(outline.graph.table, lm._store, weights, forest._conventions)
    margins = Margins(outline, shared, own)
    with nullcontext() if unbuilt is None else unbuilt.rules.lock:
        margins.score_bundles()
    return margins


def _shared_estimates(
    rules: SharedRules, lm: LanguageModel, weights: dict[str, float], forest: Forest
) -> RuleScores:
    """A rule is scored once for all the sentences that share a grammar, a model and weights."""
    with rules.lock:
        made_for, estimates = rules.estimates.get(lm, (None, None))
        if estimates is None or made_for != weights:
            estimates = make_estimates(rules.table, lm._store, weights, forest._conventions)
            if isinstance(lm._source, Store):  # A backend's answers may change.
                rules.estimates[lm] = weights, estimates
        return estimates
