"""The default search: what it chooses, and how it does on forests of many shapes."""

import math
from dataclasses import replace
from itertools import chain, pairwise
from random import Random

import pytest
import shape_forests
import shapes
import speech
from pytest import approx
from shape_costs import Inputs
from workloads import MAX_SPAN, SEARCH_ERROR

import lmsearch as ls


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
        found = ls.decode(forest, inputs.lm, weights, kbest=100).kbest(100, unique=True)
        assert len({derivation.text for derivation in found}) == len(found) == 100
        assert all(one.score >= other.score - 1e-9 for one, other in pairwise(found))


def test_a_list_that_falls_far_behind_is_as_good_as_an_even_searchs(dev):
    for sentence in dev.sentences("en")[:5]:
        task = dev.grammar.parse(sentence, MAX_SPAN), dev.lm, dev.weights
        results = ls.decode(*task, kbest=100), ls.decode(*task, ls.Incremental())
        ours, even = (result.kbest(100, unique=True) for result in results)
        assert ours[-1].score >= even[-1].score - SEARCH_ERROR


def test_a_list_or_a_saved_forest_holds_far_more_of_the_mass(dev):
    for sentence in dev.sentences("en")[:3]:
        task = dev.grammar.parse(sentence, MAX_SPAN), dev.lm, dev.weights
        results = ls.decode(*task, kbest=100), ls.decode(*task, ls.Incremental(3000))
        ours, wide = (ls.Posteriors(r.to_forest(), dev.weights).log_total for r in results)
        assert math.exp(ours - wide) > 0.25


class Phrase:
    """Counts a pair of words, wherever rules meet."""

    name = "Phrase"

    def __init__(self, *pair):
        self.pair = pair

    def score(self, edge, children):
        parts = [children[i] if isinstance(i, int) else (i, i) for i in edge.target]
        ends = [part for part in parts if part and isinstance(part[0], str)]
        uses = sum((left[1], right[0]) == self.pair for left, right in pairwise(ends))
        return uses, (ends[0][0], ends[-1][1]) if ends else ()


class Word:
    """Counts a word, with no state."""

    name = "Word"

    def __init__(self, word):
        self.word = word

    def score(self, edge, children):
        return edge.target.count(self.word), None


class ForeseenWord(Word):
    def estimate(self, edge):
        return edge.target.count(self.word)


def test_a_feature_that_rewards_a_phrase(inputs):
    forest = inputs.grammar.parse("people standing outside of a building .", MAX_SPAN)
    weights = {**inputs.weights, "Phrase": 5}
    best = ls.decode(forest, inputs.lm, weights, features=[Phrase("die", "vor")]).best
    assert best.score == approx(2.03, abs=0.005)


def test_a_reward_for_one_rule_in_one_place(tiny_lm):
    class Placed:
        name = "Placed"

        def score(self, edge, children):
            return int(edge.span == (0, 20) and "dark" in edge.target), None

    forest, words = ls.Forest(), {"the": 0, "cat": -1, "dark": -50}
    bundle = ls.Bundle([ls.Edge([0, word], score) for word, score in words.items()])
    cell = forest.add([ls.Edge("the")], span=(0, 1))
    for stop in range(2, 2000):
        cell = forest.add([bundle(cell)], span=(0, stop))
    best = ls.decode(forest, tiny_lm, {"LanguageModel": 1, "Placed": 100}, features=[Placed()]).best
    assert best.words[19] == "dark"


def test_two_sentences_on_a_line(inputs):
    line = "a car parked at the beach . two men wearing black in a city"
    best = ls.decode(inputs.grammar.parse(line, MAX_SPAN), inputs.lm, inputs.weights).best
    assert best.score == approx(-11.44, abs=0.005)


def test_nested_wide_edges_take_little_more_work_than_incremental_search(dev):
    task = dev.forest(shape_forests.nested_edges, 243), dev.lm, dev.weights
    ours, even = ls.decode(*task), ls.decode(*task, ls.Incremental())
    assert ours.best.score >= even.best.score - SEARCH_ERROR
    assert ours.stats.pops < 10 * even.stats.pops


@pytest.mark.parametrize(
    ("make", "expected"),
    [
        (shape_forests.confusion_network, ls.LeftToRight()),
        (shape_forests.wide_edge, ls.LeftToRight()),
        (shape_forests.nested_edges, ls.LeftToRight()),
        (shape_forests.inversion_forest, ls.CoarseToFine()),
        (shape_forests.nbest_lattice, ls.Incremental(None)),  # It has few derivations.
    ],
)
def test_its_choice_by_the_forest(dev, make, expected):
    assert ls.decode(dev.forest(make, 12), dev.lm, dev.weights).search == expected


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, ls.LeftToRight()),
        ({"search": ls.Auto(40)}, ls.LeftToRight(40)),
        ({"search": ls.CubePruning(5)}, ls.CubePruning(5)),
        ({"lm": None}, ls.Incremental(None)),
        ({"kbest": 100}, ls.Incremental(900)),
        ({"features": [Phrase("die", "vor")]}, ls.Incremental()),
        ({"features": [Word("vor")]}, ls.Incremental()),
        ({"features": [ForeseenWord("vor")]}, ls.LeftToRight()),
        ({"features": [Word("absent")]}, ls.LeftToRight()),
    ],
)
def test_its_choice_by_the_model_and_the_request(inputs, options, expected):
    forest = inputs.grammar.parse("people standing outside of a building .", MAX_SPAN)
    options = {"lm": inputs.lm, "weights": {**inputs.weights, "Phrase": 5, "Word": 5}, **options}
    assert ls.decode(forest, **options).search == expected


def test_target_syntax_gets_coarse_to_fine_search(tiny_lm):
    rules = "".join(f"[L{n}] ||| a ||| cat ||| F={-n}\n[S] ||| [L{n}] ||| [1]\n" for n in range(50))
    forest = ls.Grammar.from_rules(rules, glue=False, pass_through=False).parse("a")
    assert ls.decode(forest, tiny_lm, {"LanguageModel": 1}).search == ls.CoarseToFine()


def test_a_translated_nbest_lattice_keeps_its_best_path(dev):
    sentences = dev.sentences("en")
    text = list(chain.from_iterable(sentences))
    for number, sentence in enumerate(sentences[:10]):
        paths = shape_forests.noisy_copies(Random(number), sentence, text, 20)
        task = dev.grammar.parse(shape_forests.lattice_of(paths), MAX_SPAN), dev.lm, dev.weights
        searches = None, ls.Incremental(30), ls.CoarseToFine()
        ours, even, pruned = (ls.decode(*task, search).best.score for search in searches)
        assert min(ours, pruned) >= even - SEARCH_ERROR
        assert ours >= pruned - SEARCH_ERROR


def test_a_list_ends_with_the_forests_last_string(tiny_lm):
    forest = ls.Forest()
    forest.add([ls.Edge(f"w{number % 30}", -number) for number in range(600)])
    found = ls.decode(forest, tiny_lm, {"LanguageModel": 0.01}, kbest=100).kbest(100, unique=True)
    assert [derivation.text for derivation in found] == [f"w{number}" for number in range(30)]


@pytest.mark.parametrize("name", shapes.SHAPES)
def test_no_search_is_much_better_on_any_shape(dev, name):
    make, count = shapes.SHAPES[name]
    try:
        shape = make(dev, 2 if make is shapes.spoken else count)
    except speech.MissingTools as missing:
        pytest.skip(f"needs {missing}")
    means = {name: shapes.outcome(shape, search)[0] for name, search in shapes.SEARCHES.items()}
    assert means["Default"] >= max(means.values()) - shapes.MOST_SHORTFALL, means
