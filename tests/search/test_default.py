"""The default search on forests that are unlike the captions', with the captions model."""

import math
from dataclasses import replace
from itertools import chain, islice, pairwise
from random import Random

import pytest
import shape_forests
import shapes
import speech
from pytest import approx
from shape_costs import Inputs
from workloads import MAX_SPAN, SEARCH_ERROR

import lmsearch as ls

QUICK = 5  # The benchmark has this many times the forests.


@pytest.fixture(scope="module")
def inputs(data, captions_model, tmp_path_factory):
    return Inputs(data, "test", captions_model, tmp_path_factory.mktemp("speech"))


@pytest.fixture(scope="module")
def dev(inputs):
    """The shapes hold the default's constants to account, and those are chosen on dev."""
    return replace(inputs, split="dev")


def test_a_path_of_rare_words_beats_one_of_common_words(inputs):
    """Without context the second path looks far better. The other arcs make the forest large."""
    good, bad = (
        "ein mann spielt auf einer elektrischen gitarre .",
        "ein in einem ein mit in einem .",
    )
    arcs = [("start", "final", f"w{number}", {"Cost": -1000}) for number in range(500)]
    for path in good, bad:
        nodes = ["start", *((path, place) for place in range(1, 8)), "final"]
        arcs += [(*ends, word) for ends, word in zip(pairwise(nodes), path.split(), strict=True)]
    forest = ls.Lattice(arcs, "start", "final").to_forest()
    best = ls.decode(forest, inputs.lm, {"LanguageModel": 1, "Cost": 1}).best
    assert (best.text, best.score) == (good, approx(-5.32, abs=0.005))


def test_no_errors_on_nbest_lattices(inputs):
    sentences, errors = inputs.sentences("de"), []
    text = list(chain.from_iterable(sentences))
    for number, sentence in enumerate(sentences[:50]):
        paths = shape_forests.noisy_copies(Random(number), sentence, text)
        forest = shape_forests.lattice_of(paths).to_forest()
        best = ls.decode(forest, inputs.lm, {"LanguageModel": 1}).best
        if best.score < max(map(inputs.lm.score, paths)) - SEARCH_ERROR:
            errors.append(number)
    assert errors == []


@pytest.mark.memory_cap
def test_the_optimum_of_one_edge_over_40_cells_in_200_megabytes(inputs, capped):
    forest = inputs.forest(shape_forests.wide_edge, 40)
    chained = ls.Forest()  # The same strings, for which an exhaustive search is cheap.
    prefix = chained.add([ls.Edge([ls.BOS])])
    for cell in forest.cells[:-1]:
        prefix = chained.add([ls.Edge([prefix, *e.target], e.score) for e in cell.edges])
    best = ls.decode(chained, inputs.lm, inputs.weights, ls.Exhaustive()).best
    weights = {name: inputs.weights[name] for name in best.features if name in inputs.weights}
    values = {"forest": forest, "lm": ls.load(inputs.model), "weights": weights}
    found = capped("print(ls.decode(forest, lm, weights).best.score)", 200, **values)
    assert float(found) == approx(best.score, abs=1e-4)


@pytest.mark.parametrize("factor", [0, 0.01, 1, 100])
def test_100_distinct_strings_at_any_weight_of_the_model(inputs, factor):
    weights = shape_forests.with_model_times(inputs.weights, factor)
    for sentence in inputs.sentences("en")[:5]:
        forest = inputs.grammar.parse(sentence, MAX_SPAN)
        found = ls.decode(forest, inputs.lm, weights).kbest(100, unique=True)
        assert len({derivation.text for derivation in found}) == len(found) == 100
        assert all(one.score >= other.score - 1e-9 for one, other in pairwise(found))


def test_a_list_that_falls_far_behind_is_as_good_as_an_even_searchs(dev):
    for sentence in dev.sentences("en")[:5]:
        task = dev.grammar.parse(sentence, MAX_SPAN), dev.lm, dev.weights
        ours, even = (ls.decode(*task, s).kbest(100, unique=True) for s in (None, ls.Incremental()))
        assert ours[-1].score >= even[-1].score - SEARCH_ERROR


def test_widening_searches_the_forest_as_it_was(dev):
    forest = dev.grammar.parse(dev.sentences("en")[0], MAX_SPAN)
    root, weights = forest.root, shape_forests.with_model_times(dev.weights, 0.01)
    result = ls.decode(forest, dev.lm, weights)
    forest.add([ls.Edge(["later", *root.edges[0].target[1:]], 100)])
    assert len(list(islice(result.derivations(unique=True), 100))) < 100
    found = result.kbest(100, unique=True)
    assert len(found) == 100
    assert not any("later" in derivation.words for derivation in found)


def test_a_translated_nbest_lattice_keeps_its_best_path(dev):
    sentences = dev.sentences("en")
    text, misled = list(chain.from_iterable(sentences)), 0
    for number, sentence in enumerate(sentences[:10]):
        paths = shape_forests.noisy_copies(Random(number), sentence, text, 20)
        task = dev.grammar.parse(shape_forests.lattice_of(paths), MAX_SPAN), dev.lm, dev.weights
        searches = None, ls.Incremental(30), ls.CoarseToFine()
        ours, even, pruned = (ls.decode(*task, search).best.score for search in searches)
        assert ours >= max(even, pruned) - SEARCH_ERROR
        misled += pruned < even - SEARCH_ERROR
    assert misled


def test_a_list_ends_with_the_forests_last_string(tiny_lm):
    forest = ls.Forest()
    forest.add([ls.Edge(f"w{number % 30}", -number) for number in range(600)])
    found = ls.decode(forest, tiny_lm, {"LanguageModel": 0.01}).kbest(100, unique=True)
    assert [derivation.text for derivation in found] == [f"w{number}" for number in range(30)]


@pytest.mark.parametrize("name", shapes.SHAPES)
def test_no_search_is_much_better_on_any_shape(dev, name):
    make, count = shapes.SHAPES[name]
    try:
        shape = make(dev, 2 if make is shapes.spoken else math.ceil(count / QUICK))
    except speech.MissingTools as missing:
        pytest.skip(f"needs {missing}")
    means = {name: shapes.outcome(shape, search)[0] for name, search in shapes.SEARCHES.items()}
    assert means["Default"] >= max(means.values()) - shapes.MOST_SHORTFALL, means
