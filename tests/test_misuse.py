"""Nothing done from Python crashes the interpreter, and long searches can be stopped."""

import math
import pickle
import subprocess
import sys
import textwrap
import threading
from types import SimpleNamespace

import pytest

import lmsearch as ls

ENDLESS = """
import lmsearch as ls
lm = ls.load({arpa!r})
chart = ls.Chart(lm, {{"LanguageModel": 1}}, ls.{search}, recombine={arity} < 9)
word = chart.fill(map(ls.Edge, lm.vocabulary[3:]))
print(flush=True)
try:
    chart.fill([ls.Edge([word] * {arity})])
except {exception}:
    print(chart.finish(chart.fill([ls.Edge([word])])).best.score < 0, flush=True)
"""
UNBOUNDED = ["Exhaustive()", "CubePruning(None)", "Incremental(None)"]
# An edge of nine children or more is built in pieces, which are few if they may recombine.
arities = pytest.mark.parametrize("arity", [8, 40])


@pytest.mark.parametrize("search", UNBOUNDED)
@arities
def test_ctrl_c_stops_a_search_and_the_chart_lives_on(interrupted, toy_arpa, search, arity):
    script = ENDLESS.format(
        arpa=str(toy_arpa), search=search, arity=arity, exception="KeyboardInterrupt"
    )
    assert interrupted(script) == b"True\n"


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on address space")
@pytest.mark.parametrize("search", UNBOUNDED)
@arities
@pytest.mark.memory_cap
def test_running_out_of_memory_raises_and_the_chart_lives_on(toy_arpa, search, arity):
    limit = """
        import resource, lmsearch
        size = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (size + (200 << 20),) * 2)
    """
    script = ENDLESS.format(arpa=str(toy_arpa), search=search, arity=arity, exception="MemoryError")
    done = subprocess.run(
        [sys.executable, "-c", textwrap.dedent(limit) + script], capture_output=True, timeout=60
    )
    assert (done.stdout, done.stderr) == (b"\nTrue\n", b"")


def test_a_cell_from_elsewhere_is_refused(toy_lm):
    chart, other = ls.Chart(toy_lm, {}), ls.Chart(toy_lm, {})
    own, foreign = chart.fill([ls.Edge("a")]), other.fill([ls.Edge("b")])
    for misuse in [
        lambda: chart.fill([ls.Edge([own]), ls.Edge([foreign])]),
        lambda: chart.fill([ls.Bundle([ls.Edge([0])])(foreign)]),
        lambda: chart.finish(foreign),
        lambda: chart.hypotheses(foreign),
        lambda: ls.Forest().add([ls.Edge([foreign])]),
    ]:
        with pytest.raises(ls.InputError, match="another chart or forest"):
            misuse()
    assert chart.finish(own).best.text == "a"


@pytest.mark.parametrize("number", [math.nan, math.inf, -math.inf, 10**400])
def test_numbers_must_be_finite(toy_lm, number):
    for misuse in [
        lambda: ls.Chart(toy_lm, {"Unused": number}),
        lambda: ls.Weights({"F": number}),
        lambda: ls.Edge("a", score=abs(number)),  # -inf masks it.
        lambda: ls.Edge("a", features={"F": number}),
    ]:
        with pytest.raises(ls.InputError, match="must be finite"):
            misuse()


@pytest.mark.parametrize("search", [ls.Exhaustive(), ls.CubePruning(), ls.Incremental()], ids=str)
def test_overflowing_scores_are_refused(toy_lm, search):
    chart = ls.Chart(toy_lm, {"F": 1e300}, search)
    huge = chart.fill([ls.Edge("a", score=1e308), ls.Edge("the", score=-1e308)])
    for edge in [ls.Edge("a", features={"F": 1e300}), ls.Edge([huge, huge])]:
        with pytest.raises(ls.InputError, match="overflows"):
            chart.fill([edge])


@pytest.mark.parametrize(
    "misuse",
    [
        lambda lm: ls.decode(None, lm, {}),
        lambda lm: ls.decode(ls.Forest(), lm, {}),
        lambda lm: ls.Chart(5, {}),
        lambda lm: ls.Chart(lm, None),
        lambda lm: ls.Chart(lm, {1: 1}),
        lambda lm: ls.Chart(lm, {"F": "1"}),
        lambda lm: ls.Chart(lm, {}, ls.Incremental),
        lambda lm: ls.Chart(lm, {}).fill([None]),
        lambda lm: ls.Chart(lm, {}).fill([ls.Edge([0])]),
        lambda lm: ls.Chart(lm, {}).fill([], span=(2, 1)),
        lambda lm: ls.Chart(lm, {}).finish(0),
        lambda lm: ls.Incremental(0),
        lambda lm: ls.Incremental(1.5),
        lambda lm: ls.CubePruning(score_on="never"),
        lambda lm: ls.Edge([None]),
        lambda lm: ls.Edge(["a", ls.BOS]),
        lambda lm: ls.Bundle([ls.Edge([1])]),
        lambda lm: ls.Bundle([ls.Edge([0]), ls.Edge("a")]),
        lambda lm: ls.Bundle([ls.Edge([0])])(),
        lambda lm: ls.LanguageModel("model.arpa"),
        lambda lm: ls.Grammar(),
        lambda lm: lm.score(None),
        lambda lm: lm.score(b"bytes"),
        lambda lm: lm.join("the"),
        lambda lm: pickle.dumps(ls.Chart(lm, {})),
    ],
)
def test_wrong_arguments_raise(toy_lm, misuse):
    with pytest.raises((TypeError, ls.InputError)):
        misuse(toy_lm)


def test_an_astronomically_long_derivation_is_refused(toy_lm):
    forest = ls.Forest()
    cell = forest.add([ls.Edge("a")])
    for _ in range(100):
        cell = forest.add([ls.Edge([cell, cell])])
    with pytest.raises(ls.LimitError):
        ls.decode(forest, toy_lm, {}).kbest(1)


def test_threads_share_a_chart_safely(toy_lm):
    chart = ls.Chart(toy_lm, {"LanguageModel": 1})
    word = chart.fill(map(ls.Edge, ["the", "a", "boy", "man", "saw"]))
    texts = set()

    def work():
        for _ in range(30):
            texts.add(chart.finish(chart.fill([ls.Edge([word] * 6)])).best.text)

    threads = [threading.Thread(target=work) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(texts) == 1


def test_a_forest_cannot_grow_beneath_a_search(toy_lm):
    forest = ls.Forest()
    word = forest.add(map(ls.Edge, ["the", "a", "boy", "man", "saw", "cat"]))
    forest.root = forest.add([ls.Edge([word] * 8)])
    search = threading.Thread(target=ls.decode, args=(forest, toy_lm, {}, ls.Exhaustive()))
    refusals = 0
    search.start()
    while search.is_alive():
        try:
            forest.add([ls.Edge("more")])
        except ls.InputError:
            refusals += 1
    assert refusals


def test_a_marker_cannot_be_nested_into_the_middle_of_a_sentence(toy_lm):
    chart = ls.Chart(toy_lm, {})
    start = chart.fill([ls.Edge([chart.fill([ls.Edge("a"), ls.Edge([ls.BOS, "the"])]), "cat"])])
    end = chart.fill([ls.Edge(["man", ls.EOS])])
    either_order = ls.Bundle([ls.Edge([0, 1]), ls.Edge([1, 0])])(start, end)
    for edge in [
        ls.Edge(["a", start]),
        ls.Edge([ls.BOS, start]),
        ls.Edge([end, "a"]),
        either_order,
    ]:
        with pytest.raises(ls.InputError, match="must come first"):
            chart.fill([edge])
    assert chart.finish(chart.fill([ls.Edge([start, "saw", end])])).best.text.endswith("saw man")


def test_a_feature_cannot_take_a_computed_name(toy_lm):
    feature = SimpleNamespace(name="WordPenalty", score=lambda edge, children: (1.0, None))
    with pytest.raises(ls.InputError, match="computes WordPenalty"):
        ls.Chart(toy_lm, {}, features=[feature])
