"""Hypothesis strategies for fragments, bracketings, weights, targets and forests."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial, reduce
from math import prod
from operator import and_

from hypothesis import strategies as st

from lmsearch._util.tokens import BOS, EOS, Token
from lmsearch.automata.acceptor import Acceptor
from lmsearch.automata.conditions import Wildcard
from lmsearch.automata.target import Target, ban, exactly, prefix, require, reward
from lmsearch.forest.edges import AppliedBundle, Bundle, Cell, Edge
from lmsearch.forest.forest import Forest, contents_of
from lmsearch.testing.models import WORDS

Bracketing = tuple[Token, ...] | list["Bracketing"]

WORDS_AND_UNKNOWN = (*WORDS, "z")
FEATURES = ("F", "G")
MAX_YIELD = 30

# Built once, since Hypothesis takes longer to validate a strategy than to draw from it.
_EDGE_VALUES = st.integers(-40, 40).map(lambda n: n / 16)
_EDGE_FEATURES = st.dictionaries(st.sampled_from(FEATURES), _EDGE_VALUES, max_size=1)


def fragments(
    words: Sequence[str] = WORDS_AND_UNKNOWN, *, min_size: int = 0, max_size: int = 8
) -> st.SearchStrategy[tuple[str, ...]]:
    """Tuples of words, which shrink towards the empty one. No default model knows `z`.

    Parameters
    ----------
    words : sequence of str
        Those to draw from.
    min_size, max_size : int
        The fewest and the most words.

    Returns
    -------
    strategy
        Of tuples.
    """
    return st.lists(st.sampled_from(words), min_size=min_size, max_size=max_size).map(tuple)


@st.composite
def bracketings(draw: st.DrawFn, words: Sequence[Token]) -> Bracketing:
    """Ways to cut up some words, which shrink towards one piece.

    Parameters
    ----------
    words : sequence
        Words and markers.

    Returns
    -------
    strategy
        A tuple is a piece, which may be empty, and a list joins its parts.
    """
    if not words or not draw(st.integers(0, len(words))):
        return tuple(words)
    cuts = sorted(draw(st.lists(st.integers(0, len(words)), min_size=1, max_size=2)))
    parts = [words[a:b] for a, b in zip([0, *cuts], [*cuts, len(words)], strict=True)]
    return [tuple(part) if len(part) == len(words) else draw(bracketings(part)) for part in parts]


def weights(features: Sequence[str] = FEATURES) -> st.SearchStrategy[dict[str, float]]:
    """Weights, which shrink towards the model alone.

    Parameters
    ----------
    features : sequence of str
        Those to weigh besides the computed ones.

    Returns
    -------
    strategy
        Of dictionaries.
    """
    quarters = st.integers(-8, 8).map(lambda n: n / 4)
    optional = dict.fromkeys([*features, "LanguageModel_OOV", "WordPenalty"], quarters)
    model = st.sampled_from([1.0, 0.5, 2.0, 0.0, -0.5])
    return st.fixed_dictionaries({"LanguageModel": model}, optional=optional)


def targets(words: Sequence[str] = WORDS_AND_UNKNOWN) -> st.SearchStrategy[Target]:
    """Up to three conditions of any kind but a glossary, which shrink towards one required word.

    Parameters
    ----------
    words : sequence of str
        Those of the phrases and arcs.

    Returns
    -------
    strategy
        Of `Target`. The acceptors have cycles, empty arcs and ambiguous paths.
    """
    phrases, states = fragments(words, min_size=1, max_size=3).map(" ".join), st.integers(0, 2)
    labels = st.sampled_from([Wildcard.ANY, Wildcard.ANY, *words, None])
    arcs = st.tuples(states, states, labels, st.one_of(st.just(0.0), _EDGE_VALUES))
    spine = [(0, 1, Wildcard.ANY), (1, 2, Wildcard.ANY)]  # So that every state is on an arc.
    acceptors = st.builds(
        lambda arcs, finals: Acceptor(spine + arcs, 0, finals),
        st.lists(arcs.filter(lambda arc: arc[2] is not None or arc[0] < arc[1]), max_size=8),
        st.dictionaries(states, _EDGE_VALUES, min_size=1),
    )
    conditions = st.one_of(
        st.lists(phrases, min_size=1, max_size=2).map(lambda some: require(*some)),
        phrases.map(ban),
        st.dictionaries(phrases, _EDGE_VALUES, min_size=1, max_size=2).map(reward),
        acceptors,
        phrases.map(prefix),
        fragments(words, max_size=4).map(exactly),
    )
    return st.lists(conditions, min_size=1, max_size=3).map(partial(reduce, and_))


@dataclass(frozen=True)
class _Built:
    cell: Cell
    derivations: int
    longest: int
    anchored: bool  # Some derivation starts with BOS, so the cell can only come first.


@st.composite
def forests(
    draw: st.DrawFn,
    words: Sequence[str] = WORDS_AND_UNKNOWN,
    *,
    max_cells: int = 6,
    max_derivations: int = 300,
) -> Forest:
    """Forests small enough to enumerate, which shrink towards one cell with one empty edge.

    They have bundles, any arity up to 3, empty edges and cells, reused cells, and sentence markers
    on some derivations. Each edge's payload is a number of its own.

    Parameters
    ----------
    words : sequence of str
        Those that edges may have.
    max_cells, max_derivations : int
        The most in a forest.

    Returns
    -------
    strategy
        Of `Forest`.
    """
    forest = Forest(count_markers=draw(st.booleans()))
    contents_of(forest).has_all_features = False  # Or a weight that it has no use for would warn.
    built: list[_Built] = []
    size = draw(st.integers(1, max_cells))
    for index in range(size):
        members: list[Edge | AppliedBundle] = []
        derivations, longest, anchored = 0, 0, False
        for _ in range(draw(st.sampled_from([1, 2, 3, 2, 3, 2, 3, 0]))):
            children = draw(_children(built, max_derivations - derivations))
            ways = prod(child.derivations for child in children)
            room = (max_derivations - derivations) // max(ways, 1)
            if not room:
                break
            first_payload = 100 * index + 10 * len(members)
            edges = [
                _edge(draw, words, children, index == size - 1, first_payload + number)
                for number in range(draw(st.integers(1, min(3, room))))
            ]
            members.append(Bundle(edges)(*(child.cell for child in children)))
            derivations += ways * len(edges)
            own_words = max(len(edge.target) for edge in edges)
            longest = max(longest, own_words + sum(child.longest for child in children))
            anchored |= any(c.anchored for c in children) or any(BOS in e.target for e in edges)
        built.append(_Built(forest.add(members), derivations, longest, anchored))
    return forest


@st.composite
def _children(draw: st.DrawFn, built: list[_Built], budget: int) -> list[_Built]:
    children: list[_Built] = []
    for _ in range(draw(st.sampled_from([0, 1, 2, 2, 1, 3])) if built else 0):
        ways = prod(child.derivations for child in children)
        length = sum(child.longest for child in children)
        options = [
            option
            for option in reversed(built)
            if ways * option.derivations <= budget
            and length + option.longest <= MAX_YIELD
            and not (children and option.anchored)
        ]
        if options:
            children.append(options[draw(st.integers(0, len(options) - 1))])
    return children


def _edge(
    draw: st.DrawFn, words: Sequence[str], children: list[_Built], is_root: bool, payload: int
) -> Edge:
    pinned = int(bool(children) and children[0].anchored)
    movable: list[Token | int] = [*range(pinned, len(children))]
    movable += draw(fragments(words, max_size=2 if children else 3))
    target: list[Token | int] = [*range(pinned), *draw(st.permutations(movable))]
    if not pinned and draw(st.integers(0, 11)) == 11:
        target.insert(0, BOS)
    if is_root and draw(st.integers(0, 3)) == 3:
        target.append(EOS)
    features = draw(_EDGE_FEATURES)
    return Edge(target, draw(_EDGE_VALUES), features, payload)
