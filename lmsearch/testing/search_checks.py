"""`check_search`."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from types import SimpleNamespace
from typing import Any, NamedTuple

from hypothesis import strategies as st

from lmsearch.automata.target import Target, Unsatisfiable
from lmsearch.forest.derivation import Derivation
from lmsearch.forest.edges import Edge
from lmsearch.forest.forest import Forest
from lmsearch.lm.model import LanguageModel
from lmsearch.search.decoding import decode
from lmsearch.search.scoring.features import Feature, checked_features, names_of
from lmsearch.search.seams.adapters import Strategy
from lmsearch.testing.models import TinyModel, models
from lmsearch.testing.oracles import brute_force
from lmsearch.testing.samples import show
from lmsearch.testing.shrinking import check_cases, describe_forest
from lmsearch.testing.strategies import WORDS_AND_UNKNOWN, forests, targets, weights

TOLERANCE = 1e-4
MOST_CELL_DERIVATIONS = 300
EVERY = 1000  # More derivations than a random forest has.


class Case(NamedTuple):
    forest: Forest
    model: TinyModel
    weights: Mapping[str, float]
    beam: int
    features: tuple[Feature, ...]
    target: Target


def check_search(
    make_search: Callable[[int | None], Strategy],
    *,
    exact: bool = True,
    examples: int = 200,
    seed: int = 0,
    features: Iterable[Feature] | None = None,
    target: Target | None = None,
    words: Sequence[str] = WORDS_AND_UNKNOWN,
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
    features : iterable of stateful features, optional
        For every case, each with the weight 1. By default half the cases get a small one of ours.
    target : Target, optional
        For every case. By default some cases get a random one.
    words : sequence of str
        Those of the forests, which should hold any that the features or the target look for.
    """
    if not callable(make_search):
        raise TypeError("check_search takes a class or function that makes a search from a beam")
    stateful = st.sampled_from([(), (_LastWord(),)])
    cases = st.builds(
        Case,
        *(forests(words, max_derivations=MOST_CELL_DERIVATIONS), models(), weights()),
        st.integers(1, 8),
        stateful if features is None else st.just(tuple(checked_features(features))),
        st.one_of(st.just(Target()), targets(words)) if target is None else st.just(target),
    )
    check_cases(
        cases,
        lambda case: next(_problems(make_search, case, exact), None),
        _describe,
        examples,
        seed,
    )


class _LastWord:
    """Counts the children that end in the same word as their parent."""

    name = "LastWord"

    def __repr__(self) -> str:
        return "<a count of the children that end in their parent's last word>"

    def score(self, edge: Edge, children: tuple[str, ...]) -> tuple[float, str]:
        ends = [children[i] if isinstance(i, int) else i for i in edge.target]
        last = next((end for end in reversed(ends) if end and isinstance(end, str)), "")
        return float(children.count(last)), last


def _problems(
    make_search: Callable[[int | None], Strategy], case: Case, exact: bool
) -> Iterator[str]:
    forest, model, _, beam, features, target = case
    weights = {name: 1.0 for feature in features for name in names_of(feature)} | {**case.weights}
    lm, everything = (
        model.load(),
        brute_force(forest, model, weights, features=features, target=target),
    )

    def listed(search: Strategy) -> list[Derivation]:
        with suppress(Unsatisfiable):
            return decode(forest, lm, weights, search, features=features, target=target).kbest(
                EVERY
            )
        return []

    # A narrow beam may keep only what a feature rejects.
    may_miss = bool(features) and len(everything) < len(
        brute_force(forest, None, {}, target=target)
    )
    for size in (None, beam) if exact else (beam,):
        found = listed(_bounded(make_search(size)))
        if everything and not found and not (size and may_miss):
            yield f"with beam={size}, it found nothing, though there is {_name(everything[0])}"
        for problem in _list_problems(found, everything, complete=size is None):
            yield f"with beam={size}, {problem}"
    if found != listed(make_search(beam)):
        yield f"with beam={beam}, two runs gave different derivations"
    if exact and forest.count_derivations():
        yield from _errors_with_no_model(make_search, case, lm)


def _errors_with_no_model(
    make_search: Callable[[int | None], Strategy], case: Case, lm: LanguageModel
) -> Iterator[str]:
    # A counted marker is paid for by whichever edge holds it, which can mislead any search.
    misleading = ["LanguageModel"] + ["WordPenalty"] * case.forest.count_markers
    unaided = {**case.weights, **dict.fromkeys(misleading, 0.0)}
    best = brute_force(case.forest, case.model, unaided)[0]
    chosen = decode(case.forest, lm, unaided, make_search(case.beam)).best
    if chosen is None or chosen.score < best.score - TOLERANCE:
        yield (
            f"with beam={case.beam}, no feature or target, and the weight of "
            f"{' and '.join(misleading)} set to 0 in those below, no search error is possible, "
            f"but it missed {_name(best)}"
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
    for derivation in found:
        if (expected := truth.get(tuple(derivation.payloads))) is None:
            yield f"it listed {_name(derivation)}, which is rejected or barred"
            continue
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
    lines = [describe_forest(case.forest), f"The weights: {dict(case.weights)}"]
    lines += [f"A feature, with the weight 1: {feature!r}" for feature in case.features]
    lines += [f"The target: {case.target!r}"] * bool(case.target)
    lines += ["The model, with (log10 p, backoff):"]
    lines += [f"  {show(ngram)} {values}" for ngram, values in case.model.entries.items()]
    return "\n".join(lines)
