"""Search under a target. Whichever way it takes, the result is of a product, so the target holds.

Usually the forest is intersected first, and the product is searched. With a long list of phrases,
or where that product would be too large, the search comes first and what it found is intersected.
"""

import math
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from lmsearch._fast.forest import Outline
from lmsearch.automata.conditions import Accepted, Condition, Listed, Required, any_of
from lmsearch.automata.culprits import blame
from lmsearch.automata.glossaries import with_terms
from lmsearch.automata.products import Intersector, forest_like, has_derivations, whole_outline
from lmsearch.errors import LimitError
from lmsearch.forest.forest import contents_of
from lmsearch.search.auto import Auto
from lmsearch.search.first_pass import FirstPass
from lmsearch.search.left_to_right import DEFAULT_STEP_BEAM
from lmsearch.search.protocol import Search, as_given, run
from lmsearch.search.result import Result, following, holds_strings, is_empty, session_of
from lmsearch.search.scoring.guide import can_guide, guide_of
from lmsearch.search.strategies import Exhaustive
from lmsearch.search.task import Task

MARGIN = 2 / 3  # Times ln(beam), in log10 of the model's score: see `Intersection.meet`.
WIDENINGS = (1, 2, 4)  # Of that margin, while a product has too few strings.
MOST_INTERSECTED_PHRASES = 16  # A longer list guides the search instead.
LIST_SIZES = (1, 30, 1000)  # The strings to search for, while too few of them meet the target.


def run_within(search: Search, task: Task) -> Result:
    started = time.perf_counter()
    forest, conditions = with_terms(task.forest, task.target)
    task = replace(task, forest=forest, target=())
    result = _guided(search, task, conditions) or _intersected(search, task, conditions)
    if result is None:
        raise blame(Intersector(whole_outline(task.contents)), conditions)
    result.stats = replace(result.stats, seconds=time.perf_counter() - started)
    return result


def _guided(search: Search, task: Task, conditions: list[Condition]) -> Result | None:
    """None if it does not apply, or finds too little."""
    listed = tuple(c for c in conditions if isinstance(c, Listed) and can_guide(c))
    if len(listed) <= MOST_INTERSECTED_PHRASES or _has_one_string(conditions):
        return None
    others = [] if len(listed) == len(conditions) else [c for c in conditions if not can_guide(c)]
    guided = replace(task, scoring=task.scoring.guided_by(guide_of(listed)))
    result = _intersected_afterwards(search, guided, others, listed)
    return result if result and (holds_strings(result, task.kbest) or result.exact) else None


def _intersected(search: Search, task: Task, conditions: list[Condition]) -> Result | None:
    """None if no derivation meets the conditions."""
    try:
        return _search_products(search, task, conditions)
    except LimitError:
        if result := _intersected_afterwards(search, task, [], conditions):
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
    is_thinned = task.scoring.unit and any(isinstance(c, Required | Listed) for c in conditions)
    thinned, whole = _thinned_product, _whole_product
    attempts = [thinned, whole] if beam and is_thinned else [whole, thinned]
    has_any = False
    for attempt in attempts:
        with suppress(LimitError):
            for product in attempt(task, conditions, max(beam or 0, DEFAULT_STEP_BEAM)):
                if has_derivations(product):
                    has_any = True
                    yield product
                elif not has_any and not _intersector(task).can_meet(conditions):
                    return
                if not product.is_pruned:
                    return
    if not has_any and has_derivations(frugal := _intersector(task).frugal_product(conditions)):
        yield frugal


def _intersector(task: Task) -> Intersector:
    return Intersector(whole_outline(task.contents), not task.scoring.features)


def _whole_product(task: Task, conditions: list[Condition], beam: int) -> Iterator[Outline]:
    yield _intersector(task).product(conditions)


def _thinned_product(task: Task, conditions: list[Condition], beam: int) -> Iterator[Outline]:
    first_pass = FirstPass(task, beam)
    with first_pass.reading():
        ranked = first_pass.ranked(task.scoring.start_features())
    intersector = Intersector(first_pass.outline, not task.scoring.features, ranked)
    for widening in WIDENINGS:
        margin = widening * (task.scoring.unit or 1) * MARGIN * math.log(beam)
        yield intersector.product(conditions, margin)


def _intersected_afterwards(
    search: Search, task: Task, before: list[Condition], after: Sequence[Condition]
) -> Result | None:
    """None if nothing that search finds meets the conditions."""
    result = None
    for size in dict.fromkeys(max(size, task.kbest) for size in LIST_SIZES):
        first = _intersected(search, replace(task, kbest=size), before)
        if first is None or is_empty(first):
            break
        result = _part_of(first, task, after, size) or result
        is_enough = result and (result.exact or holds_strings(result, task.kbest))
        if is_enough or not holds_strings(first, size):
            break
    return result


def _part_of(
    first: Result, task: Task, conditions: Sequence[Condition], size: int
) -> Result | None:
    """If even this product is too large, only the best `size` strings are tried."""
    searched = contents_of(first.to_forest())
    intersector, is_exact = Intersector(whole_outline(searched)), first.exact
    try:
        product = intersector.product(conditions)
    except LimitError:
        best = any_of(derivation.words for derivation in first.kbest(size, unique=True))
        product, is_exact = intersector.product([best, *conditions]), False
    if not has_derivations(product):
        return None
    scoring = task.scoring.part((), (), searched.conventions)
    second = Task(forest_like(searched, product), scoring)
    result = following(first, run(Exhaustive(), second))
    result.exact, result.search = is_exact, first.search
    session_of(result).earlier_names = session_of(first).scored_names
    return result


def _has_one_string(conditions: Sequence[Condition]) -> bool:
    return any(isinstance(c, Accepted) and c.has_one_string for c in conditions)
