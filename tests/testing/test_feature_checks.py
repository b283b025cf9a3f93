"""`check_feature` passes sound features, and finds planted faults."""

from dataclasses import dataclass, field
from itertools import pairwise

import pytest

import lmsearch as ls
from lmsearch import readable, targets
from lmsearch.testing import check_feature, check_search


class Repeats:
    """Counts the words that repeat the one before. Its state is its first and last word."""

    name = "Repeats"

    def parts(self, edge, children):
        parts = (
            children[i] if isinstance(i, int) else (i, i)
            for i in edge.target
            if i not in (ls.BOS, ls.EOS)
        )
        return [part for part in parts if part]

    def score(self, edge, children):
        parts = self.parts(edge, children)
        value = sum(before[1] == after[0] for before, after in pairwise(parts))
        return value, self.state(parts[0][0], parts[-1][1]) if parts else ()

    def state(self, first, last):
        return first, last


class Guessing(Repeats):
    """It charges a guess for a first word, and takes that back once its context is known."""

    def score(self, edge, children):
        value, state = super().score(edge, children)
        return value + 0.25 * (bool(state) - sum(map(bool, children))), state

    def finish(self, state):
        return -0.25 * bool(state)

    def estimate(self, edge):
        return 0.5 * len(edge.target)


class Depth:
    name = "Depth"

    def score(self, edge, children):
        return 0, 1 + max(children, default=0)

    def finish(self, depth):
        return depth


class Swaps(Repeats):
    def score(self, edge, children):
        gaps = [item for item in edge.target if isinstance(item, int)]
        return gaps != sorted(gaps), super().score(edge, children)[1]


class RuleNumbers:
    name = "RuleNumbers"

    def score(self, edge, children):
        return {f"after {child % 2}": 1 for child in children}, edge.payload


class Widths:
    name = "Widths"

    def score(self, edge, children):
        return edge.span[1] - edge.span[0] + len(edge.source) + len(edge.label), None


@pytest.mark.parametrize("kind", [Repeats, Guessing, Depth, Swaps, RuleNumbers, Widths])
def test_a_sound_feature_passes(kind):
    check_feature(kind(), examples=60)


class LastWordOnly(Repeats):
    def state(self, first, last):
        return last, last


class EqualTooSoon(Repeats):
    class State(tuple):
        def __eq__(self, other):
            return self[-1:] == other[-1:]

        def __hash__(self):
            return hash(self[-1])

    def state(self, first, last):
        return self.State((first, last))


class FieldLeftOutOfComparison:
    name = "Length"

    @dataclass(frozen=True)
    class State:
        length: int = field(compare=False)

    def score(self, edge, children):
        words = sum(isinstance(item, str) for item in edge.target)
        return 0, self.State(words + sum(child.length for child in children))

    def finish(self, state):
        return state.length**2


class ForgetsEmptyChildren(Repeats):
    def parts(self, edge, children):
        return super().parts(edge, [child or ("?", "!") for child in children])


class TakesChildrenInOrder(Repeats):
    def parts(self, edge, children):
        gaps = [item for item in edge.target if isinstance(item, int)]
        return super().parts(edge, [children[gaps.index(n)] for n in range(len(gaps))])


class KeepsAChildsGuess(Guessing):
    def score(self, edge, children):
        value, state = Repeats.score(self, edge, children)
        return value + 0.25 * (bool(state) - any(children)), state


class KeepsTheLastGuess(Guessing):
    def finish(self, state):
        return 0


class CountsOnItsEstimate(Repeats):
    def score(self, edge, children):
        value, state = super().score(edge, children)
        return value - self.estimate(edge), state

    def estimate(self, edge):
        return float(edge.target.count("a") > 1)


class EstimateChangesScore(Repeats):
    def __init__(self):
        self.guesses = {}

    def score(self, edge, children):
        value, state = super().score(edge, children)
        return value + self.guesses.pop(edge.target, 0), state

    def estimate(self, edge):
        return self.guesses.setdefault(edge.target, 0.5)


class StateKeptInTheFeature:
    name = "Previous"
    previous = None

    def score(self, edge, children):
        value, self.previous = edge.target == self.previous, edge.target
        return value, None


class NoState(Repeats):
    def state(self, first, last):
        return ()


class GuessesAtEveryEdge(Repeats):
    def score(self, edge, children):
        value, state = super().score(edge, children)
        return value + 0.5 * bool(state), state


FAULTS = {
    NoState: "too small",
    GuessesAtEveryEdge: "leaks",
    LastWordOnly: "too small",
    EqualTooSoon: "equal states",
    FieldLeftOutOfComparison: "equal states",
    ForgetsEmptyChildren: "too small",
    TakesChildrenInOrder: "too small",
    KeepsAChildsGuess: "leaks",
    KeepsTheLastGuess: "leaks",
    CountsOnItsEstimate: "leaks",
    EstimateChangesScore: "estimate",
    StateKeptInTheFeature: "history|equal states",
}
# A guess that every sentence keeps is a fault only against what the feature is meant to be.
REFERENCES = {KeepsTheLastGuess: lambda words: sum(a == b for a, b in pairwise(words))}


@pytest.mark.parametrize("kind", FAULTS)
def test_a_planted_fault_is_found_on_a_tiny_forest(kind):
    with pytest.raises(AssertionError, match=FAULTS[kind]) as caught:
        check_feature(kind(), reference=REFERENCES.get(kind))
    assert str(caught.value).count("    edge ") <= 5


def test_forests_of_the_users_own(toy):
    forest = ls.Grammar.load(toy / "toy.scfg").parse("le chat chat")
    check_feature(Repeats(), given=[forest])
    with pytest.raises(AssertionError, match="in forest 0, "):
        check_feature(NoState(), given=[forest])


def test_check_search_passes_features_and_targets():
    check_search(readable.CubePruning, features=[Repeats()], target=targets.ban("a b"), examples=20)
    with pytest.raises(AssertionError, match="A feature, with the weight 1"):
        check_search(ls.Incremental, features=[EqualTooSoon()])
