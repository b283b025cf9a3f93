"""`ls.compare`, `lmsearch compare` and the drawings."""

import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from pytest import approx

import lmsearch as ls
from lmsearch.pictures import derivation_dot, forest_dot, state_tree_dot

AWKWARD = ['"q"', "a\\n", "\\N", "<b>", "&amp;", "{x|y}", "$x$", "ü"]


@pytest.fixture(scope="module")
def work(toy, toy_lm):
    grammar = ls.Grammar.load(toy / "toy.scfg")
    sentences = (toy / "toy.fr").read_text(encoding="utf-8").splitlines()
    return [grammar.parse(s) for s in sentences], toy_lm, ls.Weights.load(toy / "toy.weights")


def svg_texts(svg):
    return [element.text for element in ElementTree.fromstring(svg).iterfind(".//{*}text")]


def test_rows_hold_what_decoding_gives(work):
    forests, lm, weights = work
    exact = [ls.decode(forest, lm, weights, ls.Exhaustive()).best for forest in forests]
    greedy = [ls.decode(forest, lm, weights, ls.CubePruning(1)).best for forest in forests]
    small, full = ls.compare(
        *work, [ls.CubePruning], [1, None], references=[best.text for best in exact]
    ).rows
    assert small.errors == sum(
        g.score < e.score - 0.002 for g, e in zip(greedy, exact, strict=True)
    )
    assert small.errors > full.errors == 0
    assert small.mean_score == approx(sum(best.score for best in greedy) / len(forests))
    assert small.bleu < full.bleu == approx(100)


def test_known_best_scores_count_against_every_run(work):
    [row] = ls.compare(*work, [ls.Incremental], [None], best_scores=[0] * len(work[0])).rows
    assert row.errors == len(work[0])
    with pytest.raises(ls.InputError, match="1 references for"):
        ls.compare(*work, references=["one"])


def test_names_stay_text_in_the_plot(work, tmp_path):
    ls.compare(*work, dict.fromkeys([*AWKWARD, "_x"], ls.Incremental), [1]).plot(tmp_path / "a.svg")
    assert {*AWKWARD, "_x"} <= set(svg_texts((tmp_path / "a.svg").read_bytes()))


def test_the_command(command, toy, toy_arpa, tmp_path):
    table = command(
        *("compare", toy / "toy.fr", "--lm", toy_arpa, "--grammar", toy / "toy.scfg"),
        *("--weights", toy / "toy.weights", "--beam", 1, "none", "--rest", "plain", "upper"),
        *("--minimize", "both", "--plot", tmp_path / "a.png"),
    ).stdout
    assert len(table.splitlines()) == 2 + 3 * 2 * 2 * 2
    assert "left-to-right, plain" in table
    assert "cube, upper, unminimized" in table
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")


@pytest.fixture
def drawings(toy_lm):
    forest, chart = ls.Forest(), ls.Chart(toy_lm, {"LanguageModel": 1})
    cells = [forest.add([ls.Edge([word])], label=word) for word in AWKWARD]
    forest.add([ls.Edge(cells)])
    nouns = chart.fill(ls.Edge(text) for text in ("the man", "the boy", "a man"))
    return {
        "derivation": derivation_dot(ls.decode(forest, toy_lm, {}).best),
        "forest": forest_dot(forest),
        "state tree": state_tree_dot(chart.hypotheses(nouns)),
    }


def test_drawings_have_the_right_shape(drawings):
    assert drawings["derivation"].count(" -> ") == 2 * len(AWKWARD)
    assert drawings["forest"].count("shape=box") == len(AWKWARD) + 1
    assert drawings["state tree"].count("shape=box") == 3
    assert '"the … …' in drawings["state tree"]


@pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")
@pytest.mark.parametrize("name", ["derivation", "forest"])
def test_words_stay_text_in_drawings(name, drawings):
    texts = svg_texts(subprocess.check_output(["dot", "-Tsvg"], input=drawings[name].encode()))
    assert all(texts.count(word) == 2 for word in AWKWARD)
