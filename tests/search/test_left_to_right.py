"""Left-to-right search against brute force, and when it runs out of memory or is stopped."""

import pytest
from against_brute_force import EVERY, assert_complete, assert_sound, scores, wide_forests
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import lmsearch as ls
from lmsearch.backends import Dictionary
from lmsearch.testing import brute_force, check_search, forests, models, weights

rests = st.sampled_from(["plain", "lower", "pessimistic", "upper"])
beams = st.sampled_from([1, 1, 2, 3, 8, 50])
switches = st.fixed_dictionaries({"minimize": st.booleans(), "recombine": st.booleans()})
few = settings(max_examples=30)


class Unlisted:
    """A backend with no vocabulary, whose words are numbered as a search meets them."""

    def __init__(self, model):
        self.order, self.logprob, self._model = model.order, model.logprob, model

    def __contains__(self, word):
        return word in self._model


MODELS = {
    "probing": lambda model, rest: model.load(rest, "probing"),
    "trie": lambda model, rest: model.load(rest, "trie"),
    "black box": lambda model, _: ls.LanguageModel(model),
    "no vocabulary": lambda model, _: ls.LanguageModel(Unlisted(model)),
    "n-gram backend": lambda model, _: ls.LanguageModel(Dictionary(model.entries)),
}
NAMES = {
    "joshua": {"LanguageModel": "lm_0", "LanguageModel_OOV": "lm_0_oov"},
    "moses": {
        "LanguageModel": "LM0",
        "LanguageModel_OOV": "LM0_oov",
        "WordPenalty": "WordPenalty0",
    },
}


def check(forest, model, lm, weights, beam, **switches):
    everything = brute_force(forest, model, weights)
    assert_complete(ls.decode(forest, lm, weights, ls.LeftToRight(None), **switches), everything)
    assert_sound(ls.decode(forest, lm, weights, ls.LeftToRight(beam), **switches), everything)


def test_it_passes_the_kit():
    check_search(ls.LeftToRight, examples=100)


@pytest.mark.parametrize("kind", MODELS)
@few
@given(models(), rests, forests(), weights(), beams)
def test_any_model_equals_brute_force(kind, model, rest, forest, weights, beam):
    check(forest, model, MODELS[kind](model, rest), weights, beam)


@few
@given(models(), rests, forests(), weights(), beams, switches)
def test_the_switches_change_no_derivation(model, rest, forest, weights, beam, switches):
    check(forest, model, model.load(rest), weights, beam, **switches)


@few
@given(models(), rests, wide_forests(), weights(), beams)
def test_wide_edges_equal_brute_force(model, rest, forest, weights, beam):
    check(forest, model, model.load(rest), weights, beam)


@pytest.mark.parametrize("weight", [-2.0, 0.0, 1e-6, 100.0])
@settings(max_examples=15)
@given(models(), rests, forests(), weights(), beams)
def test_any_weight_of_the_model(weight, model, rest, forest, weights, beam):
    check(forest, model, model.load(rest), {**weights, "LanguageModel": weight}, beam)


@pytest.mark.parametrize("conventions", NAMES)
@settings(max_examples=25)
@given(models(), forests(), weights(), beams)
def test_other_decoders_conventions(conventions, model, drawn, weights, beam):
    forest, cells = ls.Forest(conventions=conventions), {}
    for cell in drawn.cells:
        cells[cell] = forest.add(
            [
                ls.Edge([cells.get(i, i) for i in e.target], e.score, e.features, e.payload)
                for e in cell.edges
            ],
            label=f"L{cell.index}",
            span=(0, cell.index),
        )
    renamed = {NAMES[conventions].get(name, name): value for name, value in weights.items()}
    check(forest, model, model.load(), renamed, beam)


@pytest.mark.parametrize("has_glue_file", [False, True])
@pytest.mark.parametrize("dialect", ["cdec", "joshua", "moses"])
def test_a_parsed_forest_with_each_decoders_glue(samples, tiny_lm, write, dialect, has_glue_file):
    """Joshua's and Moses's glue has a cell for `<s>`, which yields no word."""
    glue = samples / f"{dialect}.glue"
    if dialect == "cdec":
        glue = write("[S] ||| [X] ||| [1]\n[S] ||| [S] [X] ||| [1] [2] ||| Glue=1\n")
    grammar = ls.Grammar.load(
        samples / f"{dialect}.rules", format=dialect, glue=glue if has_glue_file else True
    )
    weights = ls.Weights.load(samples / f"{dialect}.weights", format=dialect)
    for sentence in "le chat noir de Anna", "noir", "":
        everything = brute_force(grammar.parse(sentence), tiny_lm, weights)
        exact, narrow = (
            ls.decode(grammar.parse(sentence), tiny_lm, weights, ls.LeftToRight(beam)).kbest(EVERY)
            for beam in (None, 1)
        )
        assert scores(exact) == approx(scores(everything), abs=1e-4)
        assert bool(narrow) == bool(everything)
        for found in exact + narrow:
            twins = [d.features for d in everything if d.tree == found.tree]
            assert approx(found.features, abs=1e-4) in twins


def test_cells_without_words_at_any_place_and_depth():
    entries = {"<unk>": -3, "<s>": -9, "</s>": -1, "the": -1, "cat": -2, "the cat": -0.5}
    lm = ls.LanguageModel(Dictionary(entries))
    forest = ls.Forest()
    nothing = forest.add([ls.Edge("", -1, payload=0), ls.Edge("", -0.5, payload=1)])
    maybe = forest.add([ls.Edge([nothing, nothing], payload=2), ls.Edge("cat", 3, payload=3)])
    start = forest.add([ls.Edge([ls.BOS], payload=4), ls.Edge([ls.BOS, nothing], payload=5)])
    forest.add(
        [ls.Edge([start, maybe, "the", maybe, ls.EOS], payload=6), ls.Edge([maybe], payload=7)]
    )
    check(forest, lm, lm, {"LanguageModel": 1, "WordPenalty": 1}, 1)


def test_the_narrowest_beam_is_not_led_into_a_dead_end(tiny_lm):
    forest = ls.Forest()
    dead = forest.add([ls.Edge(["cat", forest.add([])], 50)])
    word = forest.add([ls.Edge(["the", dead], 50), ls.Edge("dark", -50)])
    forest.add([ls.Edge(["the", "black", dead], 50), ls.Edge([word, word])])
    best = ls.decode(forest, tiny_lm, {"LanguageModel": 1}, ls.LeftToRight(1)).best
    assert best.text == "dark dark"


@pytest.mark.parametrize("place", ["first", "last"])
def test_deep_forests_need_no_recursion(toy_lm, place):
    forest = ls.Forest()
    word = cell = forest.add([ls.Edge("the"), ls.Edge("man")])
    for _ in range(20_000):
        cell = forest.add([ls.Edge([cell, word] if place == "first" else [word, cell])])
    first, second = ls.decode(forest, toy_lm, {"LanguageModel": 1}, ls.LeftToRight(20)).kbest(2)
    assert len(first.words) == len(second.words) == 20_001
    assert first.score == approx(toy_lm.score(first.words))


def test_lists_are_lazy_and_a_narrower_beam_does_less_work(toy_lm):
    forest = ls.Forest()
    forest.add([ls.Edge([forest.add(map(ls.Edge, toy_lm.vocabulary[3:]))] * 30)])
    narrow, exact = (
        ls.decode(forest, toy_lm, {"LanguageModel": 1}, ls.LeftToRight(beam)) for beam in (2, None)
    )
    assert len({derivation.text for derivation in exact.kbest(200, unique=True)}) == 200
    assert 0 < narrow.stats.pops < exact.stats.pops
    assert 0 < narrow.stats.queries < exact.stats.queries
    assert narrow.stats.seconds > 0


def test_a_backends_exception_reaches_the_caller():
    failure = KeyError("mine")

    class Moody:
        order = 2

        def logprob(self, context, word):
            if (*context, word) == ("good", "bad"):
                raise failure
            return -1.0

    forest, lm = ls.Forest(), ls.LanguageModel(Moody())
    good = forest.add([ls.Edge("good")])
    forest.add([ls.Edge([good, "bad"])])
    with pytest.raises(KeyError) as caught:
        ls.decode(forest, lm, {"LanguageModel": 1}, ls.LeftToRight())
    assert caught.value is failure
    forest = ls.Forest()
    forest.add([ls.Edge([forest.add([ls.Edge("good")])] * 2)])
    assert ls.decode(forest, lm, {"LanguageModel": 1}, ls.LeftToRight()).best.score == -3


def test_what_it_cannot_do_is_refused(toy_lm):
    forest = ls.Forest()
    huge = forest.add([ls.Edge("a", score=1e308), ls.Edge("the", score=-1e308)])
    with pytest.raises(TypeError, match="cell strategy"):
        ls.Chart(toy_lm, {}, ls.LeftToRight())
    with pytest.raises(ls.InputError, match="beam"):
        ls.LeftToRight(0)
    forest.add([ls.Edge([huge, huge])])
    with pytest.raises(ls.InputError, match="overflows"):
        ls.decode(forest, toy_lm, {}, ls.LeftToRight())


@pytest.mark.memory_cap
def test_an_astronomically_long_derivation_is_refused_in_little_memory(capped, toy_lm):
    code = """
        forest = ls.Forest()
        cell = forest.add([ls.Edge("a")])
        for _ in range(100):
            cell = forest.add([ls.Edge([cell, cell])])
        try:
            ls.decode(forest, lm, {}, ls.LeftToRight()).kbest(1)
        except (ls.LimitError, MemoryError) as error:
            print(type(error).__name__)
    """
    assert capped(code, 500, lm=toy_lm) == "LimitError"


ENDLESS = """
forest, weights = ls.Forest(), {{"LanguageModel": 1}}
word = forest.add(map(ls.Edge, lm.vocabulary[3:]))
forest.add([ls.Edge([forest.add([ls.Edge([word] * 1000)])] * 1000)])
print(flush=True)
try:
    ls.decode(forest, lm, weights, ls.LeftToRight({beam}))
except {exception}:
    forest.add([ls.Edge([word, word])])
    print(ls.decode(forest, lm, weights, ls.LeftToRight({beam})).best.score < 0, flush=True)
"""


@pytest.mark.parametrize("beam", [None, 1000])
def test_ctrl_c_stops_it_and_the_forest_lives_on(interrupted, toy_arpa, beam):
    script = f"import lmsearch as ls; lm = ls.load({str(toy_arpa)!r})"
    script += ENDLESS.format(beam=beam, exception="KeyboardInterrupt")
    assert interrupted(script) == b"True\n"


@pytest.mark.memory_cap
def test_running_out_of_memory_raises_and_the_forest_lives_on(capped, toy_lm):
    assert capped(ENDLESS.format(beam=None, exception="MemoryError"), 100, lm=toy_lm) == "True"
