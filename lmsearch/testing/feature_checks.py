"""`check_feature`."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from lmsearch._fast.search import CompiledFeature
from lmsearch.automata.conditions import Words
from lmsearch.forest.derivation import Derivation
from lmsearch.forest.forest import Forest, contents_of
from lmsearch.search.decoding import run_task, task_for
from lmsearch.search.left_to_right import LeftToRight
from lmsearch.search.scoring.features import Feature, Value, checked_features, names_of
from lmsearch.search.strategies import Exhaustive
from lmsearch.testing.oracles import brute_force, expand
from lmsearch.testing.plain_features import PlainEdge, Values, placed, scored, values_of
from lmsearch.testing.samples import show
from lmsearch.testing.shrinking import check_cases, describe_forest, smaller_forests
from lmsearch.testing.strategies import WORDS_AND_UNKNOWN, forests

TOLERANCE = 1e-6
MOST_DERIVATIONS = 60

Reference = Callable[[Words], Value | None]


def check_feature(
    feature: Feature,
    *,
    words: Sequence[str] = WORDS_AND_UNKNOWN,
    reference: Reference | None = None,
    by_words: bool | None = None,
    examples: int = 200,
    seed: int = 0,
) -> None:
    """Checks that search gives each derivation the value that the feature means it to have.

    It finds answers that change between calls or after `estimate`, and equal states that go on
    differently. For a feature of the words alone, it also finds a state too small to see across
    edges, and a guess that `score` or `finish` never takes back. It raises `AssertionError` with a
    small forest that shows the fault.

    Parameters
    ----------
    feature : Feature
        In Python or compiled.
    words : sequence of str
        Those of the forests. Give the few that the feature looks for.
    reference : callable, optional
        The value of a whole sentence, from its tuple of words, or None if it is to be rejected.
    by_words : bool, optional
        Whether a sentence's value must be the same however it is built. By default it must if the
        feature has several states, reads only an edge's `target`, and ignores edges with no words.
    examples : int
        How many forests to try.
    seed : int
        The same seed gives the same outcome.
    """
    checked_features([feature])
    if reference is None and (
        _seems_to_read_words(feature, words) if by_words is None else by_words
    ):
        reference = _as_one_edge(feature)
    check_cases(
        forests(words, max_derivations=MOST_DERIVATIONS),
        lambda forest: next(_problems(feature, forest, reference), None),
        describe_forest,
        examples,
        seed,
        smaller_forests,
    )


def _problems(feature: Any, forest: Forest, reference: Reference | None) -> Iterator[str]:
    plain = _values(brute_force(forest, None, {}, features=[feature]))
    again = _values(brute_force(forest, None, {}, features=[feature]))
    yield from _differences(
        plain, again, "one evaluation", "the next: it must not depend on history"
    )
    weights = dict.fromkeys(names_of(feature), 1.0)
    cause = "search: equal states must go on alike, and `estimate` must change no value"
    for search in (Exhaustive(), LeftToRight(None)):
        found = run_task(search, task_for(forest, None, weights, [feature])).kbest(MOST_DERIVATIONS)
        yield from _differences(plain, _values(found), "the derivation alone", cause)
    for words, edges in expand(contents_of(forest).graph, forest.root.index) if reference else ():
        built, wanted = values_of([feature], edges), reference and reference(words)
        wanted = wanted if isinstance(wanted, Mapping | None) else {names_of(feature)[0]: wanted}
        if not _agree(built, wanted):
            yield (
                f"{show(words)} gets {_shown(built)} from the edges {[e.payload for e in edges]}, "
                f"but {_shown(wanted)} as a whole: the state is too small, or a guess leaks into "
                "the final value. If the value should depend on the edges, pass by_words=False"
            )


Named = dict[tuple[Words, tuple[Any, ...]], Mapping[str, float]]  # By words and payloads.


def _values(derivations: list[Derivation]) -> Named:
    return {(one.words, tuple(one.payloads)): one.features for one in derivations}


def _differences(ours: Named, theirs: Named, one: str, other: str) -> Iterator[str]:
    for words, payloads in {**ours, **theirs}:
        first, second = ours.get((words, payloads)), theirs.get((words, payloads))
        if not _agree(first, second):
            yield (
                f"{show(words)} from the edges {list(payloads)} gets {_shown(first)} from {one}, "
                f"but {_shown(second)} from {other}"
            )


def _agree(one: Mapping[str, float] | None, other: Mapping[str, float] | None) -> bool:
    if one is None or other is None:
        return one is other
    return all(abs(one.get(name, 0) - other.get(name, 0)) <= TOLERANCE for name in {*one, *other})


def _shown(values: Mapping[str, float] | None) -> str:
    if values is None:
        return "rejected"
    return ", ".join(f"{name}={value:g}" for name, value in values.items() if value) or "0"


def _edge(*target: str | int) -> PlainEdge:
    return placed((target, 0.0, {}, None, None, ()))


def _as_one_edge(feature: Feature) -> Callable[[Words], Values | None]:
    return lambda words: values_of([feature], [_edge(*words)])


class _OnlyTarget:
    """An edge that has no other field."""

    def __init__(self, *target: str | int) -> None:
        self.target = target


def _seems_to_read_words(feature: Any, words: Sequence[str]) -> bool:
    if isinstance(feature, CompiledFeature):
        return False
    edge: Any = _OnlyTarget
    empty, word = edge(), edge(words[0])
    # Within each list they differ only in edges with no words, or in how their gaps are numbered.
    wordless = [[empty], [edge(0), empty], [edge(0, 1), empty, empty], [edge(1, 0), empty, empty]]
    pairs = [[edge(0, 1), word, word], [edge(1, 0), word, word], [edge(0), edge(0, 1), word, word]]
    sentences = [[edge(*[word] * times)] for word in words for times in (1, 2)]
    try:
        states = {answer[1] for answer in (scored(feature, s) for s in sentences) if answer}
        totals = [[values_of([feature], edges) for edges in alike] for alike in (wordless, pairs)]
    except AttributeError:
        return False
    return len(states) > 1 and all(_agree(some[0], other) for some in totals for other in some)
