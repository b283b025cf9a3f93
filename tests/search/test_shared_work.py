"""What sentences share: a large table of weights, and the estimates of a grammar's rules."""

import math
import os
import signal
import threading
from collections.abc import Mapping

import pytest

import lmsearch as ls

UNUSED = {f"Unused{number}": 1.0 for number in range(5000)}
SEARCHES = [None, ls.LeftToRight(), ls.CoarseToFine(), ls.Incremental()]
searches = pytest.mark.parametrize("search", SEARCHES, ids=str)
with_first_pass = pytest.mark.parametrize(
    "search", [ls.LeftToRight(1), ls.CoarseToFine(1)], ids=str
)


class Counted(Mapping):
    def __init__(self, weights):
        self.weights, self.reads = weights, 0

    def __getitem__(self, name):
        self.reads += 1
        return self.weights[name]

    def __iter__(self):
        for name in self.weights:
            self.reads += 1
            yield name

    def __len__(self):
        return len(self.weights)


@searches
def test_unused_weights_are_not_read(search, toy, toy_lm):
    grammar, used = ls.Grammar.load(toy / "toy.scfg"), ls.Weights.load(toy / "toy.weights")
    for sentence in (toy / "toy.fr").read_text(encoding="utf-8").splitlines()[:3]:
        weights = Counted({**UNUSED, **used})
        found, expected = (
            ls.decode(grammar.parse(sentence), toy_lm, table, search).kbest(5)
            for table in (weights, used)
        )
        assert found == expected
        assert 0 < weights.reads < 200


@searches
@pytest.mark.parametrize(("bad", "error"), [(math.nan, ls.InputError), ("1", TypeError)])
def test_a_bad_weight_in_a_large_table_is_refused_when_used(search, bad, error, toy_lm):
    forest = ls.Forest()
    forest.add([ls.Edge("the", features={"F": 1})])
    with pytest.raises(error, match="F"):
        ls.decode(forest, toy_lm, {**UNUSED, "F": bad}, search)


@pytest.fixture
def two_choices(write):
    """`a` and `b` each have a feature that chooses between `cat` and 600 others."""
    rules = [
        f"[X] ||| {word} ||| cat ||| {word.upper()}=1\n"
        + "".join(f"[X] ||| {word} ||| w{n} ||| Rank={n}\n" for n in range(600))
        for word in "ab"
    ]
    return ls.Grammar.load(write("".join(rules)), pass_through=False)


@with_first_pass
@pytest.mark.parametrize("padding", [{}, UNUSED], ids=["small", "large"])
@pytest.mark.parametrize("is_in_place", [False, True])
def test_estimates_follow_a_changed_weight(search, padding, is_in_place, two_choices, tiny_lm):
    """Also one that was missing, or that the earlier sentences did not need."""
    weights = {**padding, "LanguageModel": 0.01, "Rank": -1, "A": 9}
    steps = [
        ("a", {}, "cat"),
        ("b", {"B": -9}, "w0"),
        ("b", {"B": 9}, "cat"),
        ("a", {"A": -9}, "w0"),
    ]
    for word, change, expected in steps:
        weights = weights if is_in_place else dict(weights)
        weights.update(change)
        assert ls.decode(two_choices.parse(word), tiny_lm, weights, search).best.text == expected


@searches
def test_a_result_keeps_the_weights_that_it_was_searched_with(search, two_choices, tiny_lm):
    used = {"LanguageModel": 0.01, "Rank": -1, "A": 9}
    weights = {**UNUSED, **used}
    result, expected = (
        ls.decode(two_choices.parse("a"), tiny_lm, table, search) for table in (weights, used)
    )
    weights.clear()
    assert result.kbest(50) == expected.kbest(50)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@with_first_pass
def test_a_child_forked_while_another_thread_decodes(search, write, tiny_lm):
    """The thread spends most of its time scoring new rules, under the grammar's lock."""
    sentences = [f"s{number}" for number in range(40)]
    rules = [
        f"[X] ||| {word} ||| {'the black cat ' * 10} {word}-{n} ||| Rank={n}\n"
        for word in sentences
        for n in range(1500)
    ]
    grammar = ls.Grammar.load(write("".join(rules)), pass_through=False)
    weights, begun, children = ls.Weights({"LanguageModel": 1, "Rank": -1}), [], []

    def is_right(word):
        best = ls.decode(grammar.parse(word), tiny_lm, weights, search).best
        return best.words[-1] == f"{word}-0"

    def work():
        for word in sentences:
            begun.append(word)
            started.set()
            assert is_right(word)

    started, thread = threading.Event(), threading.Thread(target=work)
    thread.start()
    started.wait()
    while not children or (thread.is_alive() and len(children) < 20):
        if not (child := os.fork()):
            status = 1
            try:
                signal.signal(signal.SIGALRM, signal.SIG_DFL)
                signal.alarm(20)
                status = int(not is_right(begun[-1]))
            finally:
                os._exit(status)
        children.append(child)
        thread.join(0.002)
    thread.join()
    assert {os.waitpid(child, 0)[1] for child in children} == {0}
