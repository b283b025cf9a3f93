"""`check_feature`."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from lmsearch._fast.search import CompiledFeature
from lmsearch.automata.conditions import Words
from lmsearch.forest.derivation import Derivation
from lmsearch.forest.edges import Bundle, Cell, Edge
from lmsearch.forest.forest import Forest, contents_of
from lmsearch.forest.steps import Step
from lmsearch.search.decoding import run_task, task_for
from lmsearch.search.left_to_right import LeftToRight
from lmsearch.search.scoring.features import Feature, Value, checked_features, names_of
from lmsearch.search.strategies import Exhaustive
from lmsearch.testing.oracles import brute_force, expand
from lmsearch.testing.plain_features import PlainEdge, Values, placed, values_of
from lmsearch.testing.samples import show
from lmsearch.testing.shrinking import check_cases, describe_forest, smaller_forests
from lmsearch.testing.strategies import WORDS_AND_UNKNOWN, forests

TOLERANCE = 1e-6
MOST_DERIVATIONS = 60
SOURCE_WORD = "f"

Reference = Callable[[Words], Value | None]


def check_feature(
    feature: Feature,
    *,
    words: Sequence[str] = WORDS_AND_UNKNOWN,
    reference: Reference | None = None,
    by_words: bool | None = None,
    given: Iterable[Forest] | None = None,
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
        feature reads only an edge's `target`, and ignores wordless edges and the order of gaps.
    given : iterable of Forest, optional
        Small forests of your own, in place of random ones. In those each cell is an `X` over the
        one source word `f`.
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
    if given is not None:
        for number, forest in enumerate(given):
            for problem in _problems(feature, forest, reference):
                raise AssertionError(f"in forest {number}, {problem}")
        return
    check_cases(
        forests(words, max_derivations=MOST_DERIVATIONS),
        lambda forest: next(_problems(feature, _annotated(forest), reference), None),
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
        found = list(run_task(search, task_for(forest, None, weights, [feature])).derivations())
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


Named = dict[tuple[Words, Step, int], Mapping[str, float]]  # The number tells twins apart.


def _values(derivations: list[Derivation]) -> Named:
    twins = defaultdict[Step, list[Derivation]](list)
    for one in sorted(
        derivations, key=lambda d: sorted((n, round(v, 6)) for n, v in d.features.items() if v)
    ):
        twins[one.tree].append(one)
    return {(d.words, t, n): d.features for t in twins for n, d in enumerate(twins[t])}


def _differences(ours: Named, theirs: Named, one: str, other: str) -> Iterator[str]:
    for key in {**ours, **theirs}:
        (words, tree, _), first, second = key, ours.get(key), theirs.get(key)
        if not _agree(first, second):
            yield (
                f"{show(words)} as {tree} gets {_shown(first)} from {one}, "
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
    return placed((target, 0.0, {}, None, (SOURCE_WORD,), ()), "X", (0, 1))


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
    wordless = [[empty], [edge(0), empty], [edge(0, 1), empty, empty], [edge(1, 0), empty, empty]]
    renumbered = [[edge(0, 1), word, word], [edge(1, 0), word, word]]
    try:
        totals = [[values_of([feature], e) for e in alike] for alike in (wordless, renumbered)]
    except AttributeError:
        return False
    return all(_agree(some[0], other) for some in totals for other in some)


def _annotated(forest: Forest) -> Forest:
    """As a grammar's is, for a feature that reads labels, spans or source sides."""
    graph, made, cells = contents_of(forest).graph, Forest(), list[Cell]()
    for cell in range(len(graph)):
        edges = []
        for rules, children in graph.bundles_of(cell):
            source = [*range(len(children)), SOURCE_WORD]
            bundle = Bundle(Edge(*graph.rule(rule)[:4], source) for rule in rules)
            edges.append(bundle(*(cells[child] for child in children)))
        cells.append(made.add(edges, label="X", span=(0, 1)))
    made.source = SOURCE_WORD
    return made
