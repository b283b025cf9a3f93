"""Strategies written in Python, and the switches."""

import random
from dataclasses import dataclass, replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import lmsearch as ls
from lmsearch import readable
from lmsearch.testing import brute_force, forests, models, weights

PAIRS = {
    "incremental": (readable.Incremental, ls.Incremental),
    "cube-push": (readable.CubePruning, ls.CubePruning),
    "cube-pop": (lambda k: readable.CubePruning(k, "pop"), lambda k: ls.CubePruning(k, "pop")),
}
pairs = pytest.mark.parametrize(("plain", "compiled"), PAIRS.values(), ids=PAIRS)
rests = st.sampled_from(["plain", "lower", "pessimistic", "upper"])


def scores(derivations):
    return [derivation.score for derivation in derivations]


def without_ties(model, seed):
    """A noisy copy of the model, and a forest in which no two derivations share their parts."""
    chance = random.Random(seed)
    entries = {
        ngram: (prob - chance.random(), backoff and backoff - chance.random() / 9)
        for ngram, (prob, backoff) in model.entries.items()
    }
    forest = ls.Forest()

    def cell(depth):
        bundles = []
        for _ in range(chance.randint(1, 3)):
            children = [cell(depth - 1) for _ in range(chance.randint(0, 2) if depth else 0)]
            edges = []
            for _ in range(chance.randint(1, 4)):
                target = [*range(len(children)), *chance.choices("abc", k=chance.randint(0, 3))]
                edges.append(ls.Edge(chance.sample(target, len(target)), -3 * chance.random()))
            bundles.append(ls.Bundle(edges)(*children))
        return forest.add(bundles)

    cell(3)
    return replace(model, entries=entries), forest


@pairs
@given(models(min_order=2), rests, st.integers(0, 10**6), st.integers(1, 20))
def test_readable_and_compiled_searches_agree_at_equal_beams(
    plain, compiled, model, rest, seed, beam
):
    model, forest = without_ties(model, seed)
    lm = model.load(rest)
    ours, theirs = (ls.decode(forest, lm, {"LanguageModel": 1}, s(beam)) for s in (plain, compiled))
    assert scores(ours.kbest(50)) == approx(scores(theirs.kbest(50)), abs=1e-9)
    assert (ours.stats.pops, ours.stats.recombinations) == (
        theirs.stats.pops,
        theirs.stats.recombinations,
    )


@pairs
def test_they_agree_on_real_sentences_too(plain, compiled, toy, toy_lm):
    grammar, weights = ls.Grammar.load(toy / "toy.scfg"), ls.Weights.load(toy / "toy.weights")
    for sentence in (toy / "toy.fr").read_text(encoding="utf-8").splitlines():
        forest = grammar.parse(sentence)
        ours, theirs = (ls.decode(forest, toy_lm, weights, s(30)).best for s in (plain, compiled))
        assert ours.score == approx(theirs.score)


@pytest.mark.parametrize(("minimize", "recombine"), [(False, True), (True, False), (False, False)])
@given(
    models(),
    rests,
    forests(),
    weights(),
    st.sampled_from([make for pair in PAIRS.values() for make in pair]),
)
def test_the_switches_change_no_score(minimize, recombine, model, rest, forest, weights, make):
    result = ls.decode(
        forest, model.load(rest), weights, make(None), minimize=minimize, recombine=recombine
    )
    expected = brute_force(forest, model, weights)
    assert scores(result.kbest(1000)) == approx(scores(expected), abs=1e-6)
    assert recombine or result.stats.recombinations == 0


def test_the_switches_change_what_a_beam_holds(toy_lm):
    def beam(**switches):
        chart = ls.Chart(toy_lm, {"LanguageModel": 1}, **switches)
        edges = [ls.Edge(f"zzz {word} zzz") for word in ("man", "man", "boy")]
        return chart.hypotheses(chart.fill(edges))

    assert [len(beam()), len(beam(minimize=False)), len(beam(recombine=False))] == [1, 2, 3]
    assert {len(h.state.left) + len(h.state.right) for h in beam(minimize=False)} == {4}


def test_fill_many_equals_filling_one_at_a_time(toy_lm):
    chart = ls.Chart(toy_lm, {"LanguageModel": 1})
    cells = [[ls.Edge("the man"), ls.Edge("a man")], [], [ls.Edge("saw")]]
    together = chart.fill_many(cells, labels=["NP", None, "V"])
    assert [cell.label for cell in together] == ["NP", None, "V"]
    for cell, edges in zip(together, cells, strict=True):
        assert scores(chart.hypotheses(cell)) == scores(chart.hypotheses(chart.fill(edges)))


@dataclass
class Widening:
    """A forest strategy: a greedy search below, and a full one at the root."""

    def search(self, forest, driver):
        for cell in forest.cells:
            driver.fill(
                cell, readable.CubePruning(None) if cell == forest.root else ls.Incremental(1)
            )
            assert cell == forest.root or len(driver.hypotheses(cell)) == 1


def test_a_forest_strategy_drives_cell_strategies(toy_lm):
    forest = ls.Forest()
    noun = forest.add([ls.Edge("man"), ls.Edge("boy")])
    forest.add([ls.Edge([word, noun]) for word in ("the", "a", "zzz")])
    assert len(ls.decode(forest, toy_lm, {"LanguageModel": 1}, Widening()).kbest(10)) == 3
    with pytest.raises(TypeError, match="cell strategy"):
        ls.Chart(toy_lm, {}, Widening())


@dataclass
class Sloppy:
    answer: object

    def fill(self, grids, scorer):
        if grids[0].children:
            return self.answer(grids[0], scorer)
        return [scorer.combine(rule, []) for grid in grids for rule in grid.rules]


@pytest.mark.parametrize(
    "answer",
    [
        lambda grid, scorer: None,
        lambda grid, scorer: [float("nan")],
        lambda grid, scorer: grid.children[0],
        lambda grid, scorer: [scorer.combine(grid.rules[0], grid.children[0][:1]).state],
    ],
)
def test_a_strategy_that_yields_the_wrong_thing_is_named(answer, toy_lm):
    chart = ls.Chart(toy_lm, {"LanguageModel": 1}, Sloppy(answer))
    noun = chart.fill([ls.Edge("man")])
    with pytest.raises(TypeError, match=r"Sloppy\.fill"):
        chart.fill([ls.Edge(["the", noun])])
    assert chart.finish(noun).best.text == "man"


def test_a_scorer_refuses_misuse(toy_lm):
    kept = []

    def keep(grid, scorer):
        kept.extend([grid, scorer])
        with pytest.raises(ls.InputError, match="1 gap"):
            scorer.combine(grid.rules[0], [])
        with pytest.raises(ls.InputError, match="inside one of its own calls"):
            chart.fill([ls.Edge("man")])
        assert scorer.correction(grid.rules[0], [(grid.children[0][0], 10**30, 0)]) != 0
        return []

    chart = ls.Chart(toy_lm, {"LanguageModel": 1}, Sloppy(keep))
    chart.fill([ls.Edge(["the", chart.fill([ls.Edge("man")])])])
    grid, scorer = kept
    with pytest.raises(ls.InputError, match="only the call"):
        scorer.combine(grid.rules[0], grid.children[0])


def test_the_command_runs_a_class_from_outside(command, toy, toy_arpa, write, tmp_path):
    write("from lmsearch.readable import CubePruning as Mine\n", "my_search.py")
    arguments = ["decode", toy / "toy.fr", "--lm", toy_arpa, "--grammar", toy / "toy.scfg"]
    arguments += ["--weights", toy / "toy.weights", "--beam", 30, "--search"]
    assert (
        command(*arguments, "my_search:Mine", cwd=tmp_path).stdout
        == command(*arguments, "cube").stdout
    )
    assert "cannot load the search" in command(*arguments, "nowhere:Mine", status=1).stderr


@pytest.mark.parametrize("make", [ls.Incremental, ls.CubePruning, readable.CubePruning])
def test_a_beam_for_one_call(make, toy_lm):
    chart = ls.Chart(toy_lm, {"LanguageModel": 1}, make(2))
    edges = [ls.Edge(word) for word in ["the", "man", "boy", "saw"]]
    sizes = [len(chart.hypotheses(chart.fill(edges, beam=beam))) for beam in (1, None, 3, None)]
    assert sizes == [1, 2, 3, 2]
    with pytest.raises(ls.InputError, match="at least 1"):
        chart.fill(edges, beam=0)
    with pytest.raises(ls.InputError, match="takes no beam"):
        ls.Chart(toy_lm, {}, ls.Exhaustive()).fill(edges, beam=1)
