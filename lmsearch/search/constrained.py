"""Search under a target. The forest is intersected with its automata, and the product searched."""

import math
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from lmsearch._fast.forest import Outline
from lmsearch.automata.conditions import Accepted, Condition, Listed, Required, any_of
from lmsearch.automata.culprits import blame, has_small_conflict
from lmsearch.automata.glossaries import with_terms
from lmsearch.automata.products import Intersector, forest_like, has_derivations, whole_outline
from lmsearch.automata.target import Target
from lmsearch.errors import LimitError
from lmsearch.search.auto import Auto
from lmsearch.search.first_pass import FirstPass
from lmsearch.search.guided import GuidedResult, LongList, split_off_list
from lmsearch.search.left_to_right import DEFAULT_STEP_BEAM
from lmsearch.search.protocol import Search, as_given, run
from lmsearch.search.result import Result, following, holds_strings, is_empty
from lmsearch.search.scoring.guide import GUIDE
from lmsearch.search.task import Task

MARGIN = 2 / 3  # Times ln(beam), in log10 of the model's score: see `Intersection.meet`.
WIDENINGS = (1, 2, 4)  # Of that margin, while a product has too few strings.
LIST_SIZES = (1, 30, 1000)  # The strings to search for, while none of them meets the target.


def run_within(search: Search, task: Task, target: Target) -> Result:
    started, (long_list, others) = time.perf_counter(), split_off_list(target, task.scoring.unit)
    forest, conditions = with_terms(task.forest, others)
    task = replace(task, forest=forest, target=None)
    if long_list and not _has_one_string(conditions):
        result = _guided(search, task, conditions, long_list)
    else:
        result = _meeting(search, task, [*(long_list.listed if long_list else ()), *conditions])
    result.stats = replace(result.stats, seconds=time.perf_counter() - started)
    return result


def _guided(search: Search, task: Task, conditions: list[Condition], phrases: LongList) -> Result:
    """A ban that the guide fails to keep out of the best strings joins the product."""
    guided = replace(task, scoring=task.scoring.guided_by(GUIDE, phrases.guide))
    guided.scoring.unit = phrases.unit or guided.scoring.unit
    while True:
        found = _meeting(search, guided, conditions)
        best = found.kbest(task.kbest, unique=task.kbest > 1)
        if not (broken := phrases.broken_by([derivation.words for derivation in best])):
            return GuidedResult(found, phrases)
        conditions = [*broken, *conditions]


def _meeting(search: Search, task: Task, conditions: list[Condition]) -> Result:
    result = _intersected(search, task, conditions)
    if result is None or (is_empty(result) and not _intersector(task).can_meet([])):
        raise blame(Intersector(whole_outline(task.contents)), conditions)
    return result


def _intersected(search: Search, task: Task, conditions: list[Condition]) -> Result | None:
    """None if no derivation meets the conditions.

    Where every product is too large, the choice is among the best strings without the conditions.
    """
    try:
        return _search_products(search, task, conditions)
    except LimitError:
        for size in sorted({max(size, task.kbest) for size in LIST_SIZES if conditions}):
            best = run(search, replace(task, kbest=size)).kbest(size, unique=True)
            strings = any_of(derivation.words for derivation in best)
            if result := _search_products(search, task, [strings, *conditions]):
                result.exact = False
                return result
        raise


def _search_products(search: Search, task: Task, conditions: list[Condition]) -> Result | None:
    if not conditions:
        return run(search, task)
    if isinstance(search, Auto) and _has_one_string(conditions) and not task.scoring.features:
        search = Auto(None)  # Each cell of the product has one string too.
    result = None
    for product in _products(search, task, conditions):
        found = run(search, replace(task, forest=forest_like(task.contents, product)))
        result = following(result, found) if result else found
        result.exact &= not product.is_pruned
        if holds_strings(result, task.kbest):
            break
    return result


def _products(search: Search, task: Task, conditions: list[Condition]) -> Iterator[Outline]:
    """Ever more complete ones. There is none only if no derivation meets the conditions."""
    beam = getattr(as_given(search), "beam", DEFAULT_STEP_BEAM)
    is_thinned = beam and any(isinstance(c, Required | Listed) for c in conditions)
    attempts = [_thinned_products, _whole_product][:: 1 if is_thinned else -1]
    has_any = False
    for attempt in attempts:
        with suppress(LimitError):
            for product in attempt(task, conditions, max(beam or 0, DEFAULT_STEP_BEAM)):
                if has_derivations(product):
                    has_any = True
                    yield product
                if not product.is_pruned:
                    return
        if not has_any and has_small_conflict(_intersector(task), conditions):
            return
    if not has_any and has_derivations(frugal := _intersector(task).frugal_product(conditions)):
        yield frugal


def _intersector(task: Task) -> Intersector:
    return Intersector(whole_outline(task.contents), not task.scoring.features)


def _whole_product(task: Task, conditions: list[Condition], beam: int) -> Iterator[Outline]:
    yield _intersector(task).product(conditions)


def _thinned_products(task: Task, conditions: list[Condition], beam: int) -> Iterator[Outline]:
    first_pass = FirstPass(task, beam)
    with first_pass.reading():
        ranked = first_pass.ranked(task.scoring.start_features())
    intersector = Intersector(first_pass.outline, not task.scoring.features, ranked)
    for widening in WIDENINGS:
        margin = widening * (task.scoring.unit or 1) * MARGIN * math.log(beam)
        yield intersector.product(conditions, margin)


def _has_one_string(conditions: Sequence[Condition]) -> bool:
    return any(isinstance(c, Accepted) and c.has_one_string for c in conditions)
