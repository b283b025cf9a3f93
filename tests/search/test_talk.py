"""The worked examples of Heafield's thesis talk (2013)."""

import math

import pytest
from pytest import approx

import lmsearch as ls
from lmsearch.testing import TinyModel

IRAN = {
    "<unk>": (-9, 0),
    "</s>": (-1, 0),
    "<s>": (-math.inf, -2.0),
    "iran": (-4.1, -0.8),
    "is": (-2.5, -1.4),
    "one": (-3.3, -0.9),
    "of": (-2.5, -1.1),
    "<s> iran": (-3.3, -1.2),
    "iran is": (-1.7, -0.4),
    "is one": (-2.0, -0.9),
    "one of": (-1.4, -0.6),
    "<s> iran is": (-1.1, 0),
    "iran is one": (-2.0, 0),
    "is one of": (-0.3, 0),
}

VERBS = {"seen": -3.8, "saw": -4.0, "view": -4.0}
NOUNS = {"man": -3.6, "the man": -4.3, "some men": -6.3}
GRID = {
    "saw the man": -6.9,
    "seen the man": -7.6,
    "saw man": -8.3,
    "saw some men": -8.5,
    "view man": -8.5,
    "seen man": -8.8,
    "view the man": -8.9,
    "seen some men": -9.5,
    "view some men": -10.8,
}


def load(order, entries):
    return TinyModel(order, {tuple(text.split()): v for text, v in entries.items()}).load()


def test_the_iran_queries():
    lm = load(3, IRAN)

    def query(context, word, bos):
        return lm.score(f"{context} {word}", bos=bos, eos=False) - lm.score(
            context, bos=bos, eos=False
        )

    assert query("iran", "is", bos=True) == approx(-1.1)
    assert query("iran is", "of", bos=False) == approx(-4.3)


@pytest.fixture(scope="module")
def grid_lm():
    """A bigram model under which the phrases score as on the slides, apart and together."""
    probs = {"<unk>": -9, "<s>": -99, "</s>": -1, "man": -3.6, "the": -2, "some": -3, "men": -4}
    probs |= VERBS | {"the man": -2.3, "some men": -3.3}
    for verb, noun in (text.split(" ", 1) for text in GRID):
        first = noun.split()[0]
        probs[f"{verb} {first}"] = GRID[f"{verb} {noun}"] - VERBS[verb] - NOUNS[noun] + probs[first]
    # Every word extends both ways, so that no two strings recombine.
    probs |= {f"<s> {verb}": -1 for verb in VERBS} | {"man </s>": -1, "men </s>": -1}
    return load(2, {text: (round(prob, 6), 0) for text, prob in probs.items()})


def beam_of(lm, search):
    chart = ls.Chart(lm, {"LanguageModel": 1}, search)
    verb, noun = chart.fill(map(ls.Edge, VERBS)), chart.fill(map(ls.Edge, NOUNS))
    phrase = chart.fill([ls.Edge([verb, noun])])
    return {
        derivation.text: lm.fragment(derivation.words).score
        for derivation in chart.finish(phrase).kbest(9)
    }, chart.derivations(phrase)


@pytest.mark.parametrize("search", [ls.Exhaustive(), ls.CubePruning(9), ls.Incremental(9)], ids=str)
def test_the_saw_the_man_grid(grid_lm, search):
    strings, beam = beam_of(grid_lm, search)
    assert strings == approx(GRID)
    assert (beam[0].text, beam[0].score) == ("saw the man", approx(-6.9))
    assert all(hypothesis.score == approx(GRID[hypothesis.text]) for hypothesis in beam)


def test_cube_pruning_pops_the_grid_in_the_order_of_the_slides(grid_lm):
    order = ["seen man", "saw man", "view man", "seen the man"]
    for beam in range(1, len(order) + 1):
        strings, _ = beam_of(grid_lm, ls.CubePruning(beam, score_on="pop"))
        assert set(strings) == set(order[:beam])


def test_scoring_on_push_and_incremental_search_find_the_best_sooner(grid_lm):
    assert "saw the man" not in beam_of(grid_lm, ls.CubePruning(3, score_on="pop"))[0]
    assert "saw the man" in beam_of(grid_lm, ls.CubePruning(3))[0]
    assert "seen man" not in beam_of(grid_lm, ls.Incremental(3))[0]
