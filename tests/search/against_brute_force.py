"""What the tests of several searches share: checks of a result, and forests with wide edges."""

from collections import Counter
from itertools import count

from hypothesis import strategies as st
from pytest import approx

import lmsearch as ls
from lmsearch.testing import fragments

EVERY = 1000  # More derivations than a random forest has.


def scores(derivations):
    return [derivation.score for derivation in derivations]


def identity(derivation):
    """Each edge of a random forest has its own payload."""
    return tuple(derivation.payloads)


def assert_genuine(found, expected):
    by_identity = {identity(derivation): derivation for derivation in expected}
    assert max(Counter(map(identity, found)).values(), default=1) == 1
    for derivation in found:
        truth = by_identity[identity(derivation)]
        assert derivation.words == truth.words
        assert derivation.score == approx(truth.score, abs=1e-9)
        assert derivation.features == approx(truth.features, abs=1e-9)
        assert derivation.tree == truth.tree


def best_of_each_string(derivations):
    best = {}
    return [d for d in derivations if best.setdefault(d.words, d) is d]


def assert_complete(result, everything):
    """Both of its lists are those of brute force."""
    assert scores(result.kbest(EVERY)) == approx(scores(everything), abs=1e-9)
    assert_genuine(result.kbest(EVERY), everything)

    found, distinct = result.kbest(EVERY, unique=True), best_of_each_string(everything)
    assert scores(found) == approx(scores(distinct), abs=1e-9)
    assert sorted(d.words for d in found) == sorted(d.words for d in distinct)
    assert_genuine(found, everything)


def assert_sound(result, everything):
    """It lists true derivations in order, and at least one if there is any."""
    found = result.kbest(EVERY)
    assert_genuine(found, everything)
    assert bool(found) == bool(everything)
    assert scores(found) == approx(sorted(scores(found), reverse=True), abs=1e-9)
    assert result.best == (found[0] if found else None)

    unique = result.kbest(EVERY, unique=True)
    assert scores(unique) == approx(scores(best_of_each_string(found)), abs=1e-9)
    assert sorted(d.words for d in unique) == sorted({d.words for d in found})


_values = st.integers(-40, 40).map(lambda n: n / 16)
_short = fragments(max_size=2)
_wordless = st.lists(st.just(()), min_size=1, max_size=2)
_choices = st.lists(_short, min_size=2, max_size=3)


@st.composite
def wide_forests(draw):
    """Forests with bundles of 9 to 12 children in any order, and at most 250 derivations.

    Children repeat, and some have no words. A wide edge can have markers, a narrow rival, and a
    wide parent. Each edge's payload is a number of its own.
    """
    forest, numbers = ls.Forest(count_markers=draw(st.booleans())), count()

    def edge(target):
        value = draw(_values)
        return ls.Edge(target, value, {"F": value % 1}, next(numbers))

    def wide_bundle(varied, is_root):
        arity = draw(st.integers(9, 12))
        children = varied + [draw(st.sampled_from(fixed)) for _ in range(arity - len(varied))]
        edges = []
        for _ in range(draw(st.integers(1, 2))):
            start = [ls.BOS] * (is_root and draw(st.booleans()))
            end = [ls.EOS] * (is_root and draw(st.booleans()))
            middle = draw(st.permutations([*range(arity), *draw(fragments(max_size=3))]))
            edges.append(edge(start + middle + end))
        return ls.Bundle(edges)(*children)

    fixed = [forest.add([edge(words)]) for words in [(), draw(_short), draw(_short)]]
    one, other, wordless = (forest.add(map(edge, draw(s))) for s in (_choices, _choices, _wordless))
    inner = forest.add([wide_bundle([one, other], False), edge([one])])
    rivals = [edge([other, one]), wide_bundle([one, one, other], True)][: draw(st.integers(0, 2))]
    forest.add([wide_bundle([inner, wordless], True), *rivals])
    return forest
