"""`check_search`."""

import random
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from itertools import count
from types import SimpleNamespace
from typing import Any, NamedTuple

import hypothesis
from hypothesis import strategies as st
from hypothesis.errors import NoSuchExample

from lmsearch.forest.derivation import Derivation
from lmsearch.forest.edges import Cell
from lmsearch.forest.forest import Forest
from lmsearch.search.decoding import decode
from lmsearch.search.seams.adapters import Strategy
from lmsearch.testing.models import TinyModel, models
from lmsearch.testing.oracles import brute_force
from lmsearch.testing.samples import show
from lmsearch.testing.strategies import forests, weights

TOLERANCE = 1e-4
SHRINK_ATTEMPTS = 200  # Left alone, Hypothesis can spend minutes on the last few characters.
MOST_CELL_DERIVATIONS = 300
EVERY = 1000  # More derivations than a random forest has.


class Case(NamedTuple):
    forest: Forest
    model: TinyModel
    weights: Mapping[str, float]
    beam: int


def check_search(
    make_search: Callable[[int | None], Strategy],
    *,
    exact: bool = True,
    examples: int = 200,
    seed: int = 0,
) -> None:
    """Checks a strategy against brute force, on random models and forests.

    With any beam it must find a derivation, list none twice and give the same result every time.

    Parameters
    ----------
    make_search : callable
        It takes a beam, as `Incremental` does.
    exact : bool
        Whether it must also list every derivation with `beam=None`, and find the best with any beam
        when the model has no weight.
    examples : int
        How many cases to try.
    seed : int
        The same seed gives the same outcome.
    """
    if not callable(make_search):
        raise TypeError("check_search takes a class or function that makes a search from a beam")
    settings = hypothesis.settings(
        max_examples=examples,
        database=None,
        deadline=None,
        derandomize=False,
        phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
        suppress_health_check=list(hypothesis.HealthCheck),
    )

    def first_problem(case: Case) -> str | None:
        return next(_problems(make_search, case, exact), None)

    cases = st.builds(
        Case, forests(max_derivations=MOST_CELL_DERIVATIONS), models(), weights(), st.integers(1, 8)
    )
    failures: list[Case] = []
    attempts = count()

    def fails(case: Case) -> bool:
        if failures and next(attempts) >= SHRINK_ATTEMPTS:
            raise _SmallEnough
        if first_problem(case) is None:
            return False
        failures.append(case)
        return True

    with suppress(NoSuchExample, _SmallEnough):
        hypothesis.find(cases, fails, settings=settings, random=random.Random(seed))
    if failures:
        case = min(failures, key=lambda failure: len(_describe(failure)))
        problem = first_problem(case) or "its results differ from one run to the next"
        raise AssertionError(f"{problem}\n{_describe(case)}")


class _SmallEnough(BaseException):
    """Ends shrinking. Hypothesis would take an `Exception` for another failure to shrink."""


def _problems(
    make_search: Callable[[int | None], Strategy], case: Case, exact: bool
) -> Iterator[str]:
    forest, model, weights, beam = case
    lm, everything = model.load(), brute_force(forest, model, weights)
    for size in (None, beam) if exact else (beam,):
        found = decode(forest, lm, weights, _bounded(make_search(size))).kbest(EVERY)
        for problem in _list_problems(found, everything, complete=size is None):
            yield f"with beam={size}, {problem}"
    if found != decode(forest, lm, weights, make_search(beam)).kbest(EVERY):
        yield f"with beam={beam}, two runs gave different derivations"
    if exact and everything:
        # A counted marker is paid for by whichever edge holds it, which can mislead any search.
        misleading = ["LanguageModel"] + ["WordPenalty"] * forest.count_markers
        unaided = {**weights, **dict.fromkeys(misleading, 0.0)}
        best = brute_force(forest, model, unaided)[0]
        chosen = decode(forest, lm, unaided, make_search(beam)).best
        if chosen is None or chosen.score < best.score - TOLERANCE:
            yield (
                f"with beam={beam}, and with the weight of {' and '.join(misleading)} set to 0 in "
                f"those below, no search error is possible, but it missed {_name(best)}"
            )


def _bounded(search: Any) -> Any:
    """A strategy that repeats itself may never end. No cell here needs as many pops as this."""
    if hasattr(search, "fill") and getattr(search, "beam", None) is None:
        return SimpleNamespace(fill=search.fill, beam=MOST_CELL_DERIVATIONS + 1)
    return search


def _list_problems(
    found: list[Derivation], everything: list[Derivation], complete: bool
) -> Iterator[str]:
    """Each edge of a random forest has its own payload, so the payloads name a derivation."""
    truth = {tuple(derivation.payloads): derivation for derivation in everything}
    counts = Counter(tuple(derivation.payloads) for derivation in found)
    if everything and not found:
        yield f"it found nothing, though the forest has {_name(everything[0])}"
    for derivation in found:
        expected = truth[tuple(derivation.payloads)]
        if counts[tuple(derivation.payloads)] > 1:
            yield f"it listed {_name(derivation)} more than once"
        if abs(derivation.score - expected.score) > TOLERANCE:
            yield f"it listed {_name(derivation)}, whose true score is {expected.score:.4f}"
    for rank, (payloads, derivation) in enumerate(truth.items(), 1):
        if complete and payloads not in counts:
            yield f"its k-best list lacks {_name(derivation)}, which ranks {rank} of {len(truth)}"


def _name(derivation: Derivation) -> str:
    return f"{show(derivation.words)} (score {derivation.score:.4f}, edges {derivation.payloads})"


def _describe(case: Case) -> str:
    lines = ["The forest, whose last cell is the root:"]
    for cell in case.forest.cells:
        lines.append(f"  cell {cell.index}")
        for edge in cell.edges:
            target = show(f"[cell {i.index}]" if isinstance(i, Cell) else i for i in edge.target)
            features = "".join(f", {name}={value}" for name, value in edge.features.items())
            lines.append(f"    edge {edge.payload}: {target}, score {edge.score}{features}")
    lines += [f"The weights: {dict(case.weights)}", "The model, with (log10 p, backoff):"]
    lines += [f"  {show(ngram)} {values}" for ngram, values in case.model.entries.items()]
    return "\n".join(lines)
