"""The testing kit catches planted bugs, and passes every built-in part."""

import itertools
from dataclasses import dataclass, replace
from functools import cache

import pytest
from hypothesis import given, settings

import lmsearch as ls
from lmsearch import readable
from lmsearch.backends import Dictionary
from lmsearch.readable.cube import Point, neighbours, parts_of
from lmsearch.readable.incremental import Gap, PartialEdge, scored, split, tree_of
from lmsearch.testing import check_backend, check_recombination, check_search, models


@pytest.fixture(scope="module")
def entries(toy_arpa):
    rows = (line.split("\t") for line in toy_arpa.read_text(encoding="utf-8").splitlines())
    return {row[1]: (float(row[0]), float([*row, 0][2])) for row in rows if len(row) > 1}


def minimized(lm, words):
    return lm.fragment(words).state


WRONG_STATES = {
    "right state a word too short": lambda lm, words: (words[:2], words[-1:]),
    "left state a word too short": lambda lm, words: (words[:1], words[-2:]),
    "lost left-state flag": lambda lm, words: replace(minimized(lm, words), closed=False),
    "no left state": lambda lm, words: minimized(lm, words).right,
    "words out of order": lambda lm, words: (frozenset(words[:2]), frozenset(words[-2:])),
    "compared by a short hash": lambda lm, words: len("".join(words[:2] + words[-2:])),
}


@pytest.mark.parametrize("state_of", WRONG_STATES.values(), ids=WRONG_STATES)
def test_a_wrong_state_is_caught(state_of, toy_lm):
    with pytest.raises(AssertionError) as caught:
        check_recombination(toy_lm, lambda words: state_of(toy_lm, words))
    assert str(caught.value).count("gets the correction") == 2
    assert "___" in str(caught.value)


class Altered(Dictionary):
    def __init__(self, entries, alter):
        super().__init__(entries)
        self.alter = alter

    def lookup(self, ngram):
        entry = super().lookup(ngram)
        return entry and self.alter(ngram, entry)


calls = itertools.count()
WRONG_ENTRIES = {
    "in the reference": lambda _, entry: replace(entry, backoff=0.0),
    "extends_left is false": lambda n, e: replace(e, extends_left=e.extends_left and len(n) < 2),
    "extends_right is false": lambda n, e: replace(e, extends_right=False, backoff=0.0),
    "but not the (prefix|suffix)": lambda ngram, entry: None if ngram == ("the", "man") else entry,
    "two different answers": lambda _, entry: replace(entry, prob=entry.prob - next(calls) / 1e4),
}


@pytest.mark.parametrize(("message", "alter"), WRONG_ENTRIES.items(), ids=WRONG_ENTRIES)
def test_a_wrong_entry_is_caught(message, alter, entries, toy_lm):
    with pytest.raises(AssertionError, match=message):
        check_backend(Altered(entries, alter), reference=toy_lm)


def test_a_dropped_backoff_is_caught_without_a_reference(entries):
    with pytest.raises(AssertionError, match="sum to"):
        check_backend(Altered(entries, WRONG_ENTRIES["in the reference"]), normalized=True)


def test_a_black_box_that_looks_too_far_back_is_caught():
    class Nosy:
        order = 2

        def logprob(self, context, word):
            return -1.0 - len(context)

    with pytest.raises(AssertionError, match="further back"):
        check_backend(Nosy(), text=["a b c d"])


@dataclass
class Cube:
    beam: int | None
    bug: str | None = None

    def fill(self, grids, scorer):
        queue = [Point(n, (0,) * (1 + len(grid.children))) for n, grid in enumerate(grids)]
        queue = queue[:1] if self.bug == "forgotten grid" else queue
        seen = set(queue)
        score_of = cache(lambda point: scorer.combine(*parts_of(grids, point)).score)
        while queue:
            queue.sort(key=score_of)
            point = queue.pop(0 if self.bug == "worst first" else -1)
            yield scorer.combine(*parts_of(grids, point))
            following = list(neighbours(grids, point))[
                : 1 if self.bug == "lost successor" else None
            ]
            queue += [p for p in following if p not in seen or self.bug == "no visited set"]
            seen.update(following)


@dataclass
class NoBreadcrumbs:
    beam: int | None

    def fill(self, grids, scorer):
        agenda = [
            PartialEdge(rule, tuple(Gap(tree_of(beam, scorer)) for beam in grid.children))
            for grid in grids
            for rule in grid.rules
        ]
        while agenda:
            agenda.sort(key=lambda entry: scored(entry, scorer)[0])
            entry = agenda.pop()
            if all(gap.node.is_leaf for gap in entry.gaps):
                yield scorer.combine(entry.rule, [gap.node.best for gap in entry.gaps])
            else:
                agenda.append(next(split(entry)))


WRONG_SEARCHES = {
    "lost successor": (lambda beam: Cube(beam, "lost successor"), "k-best list lacks"),
    "no visited set": (lambda beam: Cube(beam, "no visited set"), "more than once"),
    "forgotten grid": (lambda beam: Cube(beam, "forgotten grid"), "k-best list lacks"),
    "worst first": (lambda beam: Cube(beam, "worst first"), "no search error is possible"),
    "lost breadcrumb": (NoBreadcrumbs, "k-best list lacks"),
}


@pytest.mark.parametrize(("make", "message"), WRONG_SEARCHES.values(), ids=WRONG_SEARCHES)
def test_a_wrong_search_is_caught(make, message):
    with pytest.raises(AssertionError, match=message) as caught:
        check_search(make)
    assert "cell 0" in str(caught.value)


@pytest.mark.parametrize(
    "make",
    [
        ls.Incremental,
        ls.CubePruning,
        lambda beam: ls.CubePruning(beam, "pop"),
        lambda _: ls.Exhaustive(),
        readable.Incremental,
        readable.CubePruning,
        Cube,
    ],
)
def test_sound_searches_pass(make):
    check_search(make, examples=60)


@settings(max_examples=5)
@given(models())
def test_sound_backends_and_states_pass(model):
    check_backend(model, reference=model.load())
    check_backend(Dictionary(model.entries), reference=model)
    for lm in (model.load("lower"), model.load("pessimistic", "trie")):
        check_recombination(lm, lambda words, lm=lm: minimized(lm, words))


def test_the_shipped_backends_and_full_state_pass_on_a_real_model(entries, toy, toy_lm):
    check_backend(Dictionary(entries), reference=toy_lm, normalized=True)
    check_recombination(toy_lm, lambda words: (words[:2], words[-2:]))
    text = (toy / "toy.en").read_text(encoding="utf-8").splitlines()
    check_backend(Dictionary(entries), text=text, reference=toy_lm)


def test_an_unhashable_state_is_named(toy_lm):
    with pytest.raises(TypeError, match="state_of returned the unhashable"):
        check_recombination(toy_lm, list)


def test_a_phrase_based_state_is_right_only_from_left_to_right(toy_lm):
    def last_two(words):
        return ("<s>", *words)[-2:]

    check_recombination(toy_lm, last_two, left_to_right=True)
    check_recombination(
        toy_lm, lambda words: toy_lm.fragment([ls.BOS, *words]).state.right, left_to_right=True
    )
    with pytest.raises(AssertionError):
        check_recombination(toy_lm, last_two)
    with pytest.raises(AssertionError, match=r'context: "<s> ___ \S+"'):
        check_recombination(toy_lm, lambda words: words[-1:], left_to_right=True)
