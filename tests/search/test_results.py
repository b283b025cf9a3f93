"""A result is a value: reading it changes nothing, and calls none of the user's code."""

import os
import threading
import tracemalloc
from itertools import islice

import pytest
from against_brute_force import EVERY
from hypothesis import given
from hypothesis import strategies as st

import lmsearch as ls
from lmsearch.search.result import session_of
from lmsearch.testing import brute_force, forests, models, weights

MAKERS = [ls.Auto, ls.LeftToRight, ls.CoarseToFine, ls.Incremental, ls.CubePruning]
searches = st.builds(lambda make, beam: make(beam), st.sampled_from(MAKERS), st.integers(1, 4))
readings = st.one_of(
    st.tuples(st.integers(0, 12), st.booleans()), st.sampled_from(["best", "mbr", "to_forest"])
)


class Watched:
    """A model and a feature that fail once they are closed."""

    name = "Watched"

    def __init__(self, model):
        self.order, self.model, self.is_closed = model.order, model, False

    def __contains__(self, word):
        assert not self.is_closed
        return word in self.model

    def logprob(self, context, word):
        assert not self.is_closed
        return self.model.logprob(context, word)

    def score(self, edge, children):
        assert not self.is_closed
        return len(edge.target), len(edge.target) % 2


def read(result, reading):
    if reading == "to_forest":
        return [[e.features for e in cell.edges] for cell in result.to_forest().cells]
    if reading == "mbr":
        return result.mbr(5)
    return result.best if reading == "best" else result.kbest(*reading)


@given(forests(), models(), weights(), searches, st.lists(readings, max_size=6), st.booleans())
def test_any_order_of_reading_gives_the_same(forest, model, weights, search, order, has_feature):
    def decoded():
        watched = Watched(model)
        features = [watched] if has_feature else []
        result = ls.decode(forest, ls.LanguageModel(watched), weights, search, features=features)
        watched.is_closed = True
        return result

    result = decoded()
    before = result.exact, result.stats, result.search
    for reading in order:
        assert read(result, reading) == read(decoded(), reading)
    for unique in False, True:
        everything = result.kbest(EVERY, unique)
        assert everything[:1] == ([result.best] if result.best else [])
        assert all(result.kbest(k, unique) == everything[:k] for k in range(6))
    assert (result.exact, result.stats, result.search) == before


@given(forests(), models(), weights(), searches, st.integers(1, 30))
def test_it_holds_as_many_strings_as_were_asked_for(forest, model, weights, search, k):
    strings = {derivation.words for derivation in brute_force(forest, model, weights)}
    result = ls.decode(forest, model.load(), weights, search, kbest=k)
    assert len(result.kbest(k, unique=True)) == min(k, len(strings))


class OnlyOne:
    """Rejects every whole sentence but one."""

    name = "OnlyOne"

    def __init__(self, words):
        self.words = words

    def score(self, edge, children):
        parts = (children[i] if isinstance(i, int) else [i] for i in edge.target)
        return 0, tuple(word for part in parts for word in part if isinstance(word, str))

    def finish(self, words):
        return 0 if words == self.words else None


@given(forests(), models(), weights(), searches)
def test_a_narrow_search_finds_the_one_string_that_a_feature_allows(forest, model, weights, search):
    for worst in brute_force(forest, model, weights)[-1:]:
        result = ls.decode(forest, model.load(), weights, search, features=[OnlyOne(worst.words)])
        assert result.best.words == worst.words


@pytest.mark.parametrize("kbest", [0, -1, 1.5, 10**7])
def test_a_bad_kbest_is_refused(tiny_lm, kbest):
    with pytest.raises((ls.InputError, TypeError), match=r"kbest|k-best"):
        ls.decode(ls.Forest(), tiny_lm, {"LanguageModel": 1}, kbest=kbest)


def test_widening_ends_without_recombination(tiny_lm):
    forest = ls.Forest()
    forest.add([ls.Edge([forest.add([ls.Edge("the"), ls.Edge("the", -1)])] * 40)])
    result = ls.decode(forest, tiny_lm, {"LanguageModel": 1}, kbest=2, recombine=False)
    assert (len(result.kbest(2, unique=True)), result.exact) == (1, False)


def test_a_chart_names_its_search(tiny_lm):
    chart = ls.Chart(tiny_lm, {"LanguageModel": 1}, ls.CubePruning(7))
    assert chart.finish(chart.fill([ls.Edge("cat")])).search == ls.CubePruning(7)


@pytest.fixture
def long_result(toy_lm):
    forest, features = ls.Forest(), dict.fromkeys("ABCDEFGH", 0.1)
    word = forest.add([ls.Edge(w, 0, features) for w in toy_lm.vocabulary[3:9]])
    cell = word
    for _ in range(10):
        cell = forest.add([ls.Edge([cell, word, "the"], 0, features)])
    return ls.decode(forest, toy_lm, {"LanguageModel": 1, "A": 1})


def test_an_entry_of_a_list_is_small_and_shares_nothing_that_can_change(long_result):
    tracemalloc.start()
    found = long_result.kbest(2000)
    size = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert len(found) == 2000
    assert size < 2000 * len(found)
    found[0].tree.features.clear()
    assert found[1].tree.features
    long_result.best.features.clear()
    assert long_result.best == found[0]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_child_can_read_a_result_that_a_thread_was_reading(long_result):
    expected, is_inside, may_leave = long_result.kbest(3), threading.Event(), threading.Event()

    def hold():
        with session_of(long_result).turn():
            is_inside.set()
            may_leave.wait()

    holder = threading.Thread(target=hold)
    holder.start()
    is_inside.wait()
    if (child := os.fork()) == 0:
        threading.Timer(20, os._exit, [2]).start()
        try:
            os._exit(list(islice(long_result.derivations(), 3)) != expected)
        finally:
            os._exit(3)
    may_leave.set()
    holder.join()
    assert os.waitpid(child, 0)[1] == 0


@given(forests(), weights(), st.sampled_from([0, 1e-320, 1]))
def test_pruning_keeps_the_best_derivation_at_any_scale(forest, weights, scale):
    if best := ls.decode(forest, None, weights).best:
        pruned = ls.Posteriors(forest, weights, scale).prune(1)
        assert ls.decode(pruned, None, weights).best.score == pytest.approx(best.score)


def test_a_saved_forest_holds_what_was_printed(command, data, captions_model, tmp_path):
    folder = data / "captions"
    lines = "".join((folder / "dev.en").read_text("utf-8").splitlines(keepends=True)[:2])
    printed = command(
        *("decode", "--lm", captions_model, "--weights", folder / "weights", "--max-span", 15),
        *("--grammar", folder / "dev.scfg.xz", "--kbest", 25, "--unique"),
        *("--save-forests", tmp_path / "saved"),
        stdin=lines,
    ).stdout.splitlines()
    for number in 0, 1:
        fields = [line.split(" ||| ") for line in printed if line.startswith(f"{number} ")]
        saved = ls.Forest.load(tmp_path / "saved" / str(number))
        found = ls.decode(saved, None, ls.Weights.load(folder / "weights")).kbest(25, unique=True)
        assert len(fields) == 25
        assert [derivation.text for derivation in found] == [text for _, text, *_ in fields]
