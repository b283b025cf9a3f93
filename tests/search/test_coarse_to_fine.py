"""Coarse-to-fine search."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import lmsearch as ls
from lmsearch import readable
from lmsearch._fast.forest import SPAN_BITS, Graph, write_within
from lmsearch.forest.contents import Contents
from lmsearch.forest.forest import contents_of, forest_of
from lmsearch.search import coarse_to_fine
from lmsearch.search.decoding import task_for
from lmsearch.search.first_pass import FirstPass
from lmsearch.testing import brute_force, check_search, forests, models, rescore, weights


@pytest.fixture
def always_prune(monkeypatch):
    monkeypatch.setattr(coarse_to_fine, "SMALL_FOREST", 0)


@pytest.mark.parametrize("fine", [ls.Incremental, ls.CubePruning, readable.CubePruning])
def test_it_passes_the_kit(always_prune, fine):
    check_search(lambda beam: ls.CoarseToFine(beam, fine), examples=100)


@given(
    forest=forests(),
    model=models(max_order=1),
    weights=weights(),
    margin=st.sampled_from([0.01, 1.01, 4.01]),
)
def test_a_margin_keeps_the_derivations_within_it(forest, model, weights, margin):
    """A unigram model needs no context, so the coarse pass is exact for it."""
    lm, weights = model.load(), {**weights, "WordPenalty": 0.0}
    closing = weights["LanguageModel"] * model.logprob((), "</s>")

    def estimates_in(some_forest):
        """By payloads. The coarse pass sees `</s>` only on a derivation that holds it."""
        return {
            tuple(d.payloads): d.score - closing * (ls.EOS not in d.tree.target)
            for d in brute_force(some_forest, model, weights)
        }

    everything = estimates_in(forest)
    task = task_for(forest, lm, weights)
    estimates = FirstPass(task, 1).inside(task.session(Graph()).space)
    assert (estimates is None) == (not everything)
    if everything:
        estimates.find_deficits()
        graph, cell_deficits, _ = write_within(estimates.deficits, margin)
        kept = estimates_in(forest_of(Contents(graph, contents_of(forest).conventions)))
        lowest = max(everything.values()) - margin
        near = {payloads: score for payloads, score in everything.items() if score > lowest}
        assert {payloads: kept[payloads] for payloads in near} == approx(near)
        assert set().union(*kept) == set().union(*near)
        assert cell_deficits.max() <= margin


@given(
    st.lists(
        st.tuples(st.integers(0, 6), st.integers(0, 6), st.sampled_from([0.25, 1.0])), min_size=1
    )
)
def test_crowding_sums_the_shares_of_overlapping_spans(cells):
    expected = [
        max(
            1,
            sum(
                share
                for n, b, share in cells
                if n == length and abs(a - b) <= bool(a) * length // 2
            ),
        )
        for length, a, _ in cells
    ]
    lengths, starts, shares = map(np.array, zip(*cells, strict=True))
    assert coarse_to_fine._crowding(shares, lengths << SPAN_BITS | starts) == approx(expected)


def test_a_small_forest_is_not_pruned(toy, toy_lm):
    forest = ls.Grammar.load(toy / "toy.scfg").parse("La fille mange")
    found = ls.decode(forest, toy_lm, ls.Weights.load(toy / "toy.weights")).kbest(100)
    assert len(found) == forest.count_derivations()


def test_estimates_follow_the_weights_and_the_forest(always_prune, toy, toy_lm):
    grammar, search = ls.Grammar.load(toy / "toy.scfg"), ls.CoarseToFine(2)
    for sign, text in [(1, "lawyer"), (-1, "avocat")]:
        weights = {"LanguageModel": 0.01, "Phrase": 1, "PassThrough": -9 * sign}
        assert ls.decode(grammar.parse("avocat"), toy_lm, weights, search).best.text == text
    weights = {"LanguageModel": 0.01, "Phrase": -1, "PassThrough": -9}
    forest = grammar.parse("avocat")
    forest.add([ls.Edge([forest.root, "again"])])
    assert ls.decode(forest, toy_lm, weights, search).best.text == "avocado again"


def many_labels(write, usable):
    rules = [f"[L{n}] ||| a ||| cat ||| F={-n}\n" for n in range(50)]
    rules += [f"[S] ||| [L{n}] b ||| the [1]\n" for n in usable]
    return ls.Grammar.load(write("".join(rules)), glue=False, pass_through=False)


def test_a_spans_labels_share_one_beam(write, tiny_lm):
    forest = many_labels(write, range(50)).parse("a b")
    result = ls.decode(forest, tiny_lm, {"LanguageModel": 1, "F": 1e-6}, ls.CoarseToFine(5))
    assert [d.features["F"] for d in result.kbest(50)] == [0, -1, -2, -3, -4]
    assert not contents_of(forest).is_built


def test_pruning_labels_never_loses_the_only_parse(write, tiny_lm):
    forest = many_labels(write, [49]).parse("a b")
    assert (
        ls.decode(forest, tiny_lm, {"LanguageModel": 1, "F": 1}, ls.CoarseToFine(1)).best.text
        == "the cat"
    )


def test_features_that_reject_the_pruned_forest_get_the_whole(always_prune, tiny_lm):
    class NoCat:
        name = "NoCat"

        def score(self, edge, children):
            return None if "cat" in edge.target else (0.0, None)

    forest = ls.Forest()
    forest.add([ls.Edge("cat"), ls.Edge("dark", -50)])
    result = ls.decode(forest, tiny_lm, {"LanguageModel": 1}, ls.CoarseToFine(), features=[NoCat()])
    assert result.best.text == "dark"


def test_the_first_captions_with_far_fewer_pops(data):
    folder, lm = data / "captions", ls.load(data / "arpa/lmplz.arpa")
    grammar, weights = ls.Grammar.load(folder / "test.scfg.xz"), ls.Weights.load(folder / "weights")
    rows = (folder / "test20.small-lm.best.tsv").read_text(encoding="utf-8").splitlines()[1:]
    sentences, pops, plain_pops = (folder / "test.en").read_text().splitlines(), [], []
    for line, row in zip(sentences, rows, strict=False):
        result = ls.decode(grammar.parse(line, 15), lm, weights, ls.CoarseToFine())
        assert rescore(result.best, lm, weights) == approx(float(row.split("\t")[1]), abs=0.002)
        pops.append(result.stats.pops)
        plain = ls.decode(grammar.parse(line, 15), lm, weights, ls.Incremental(1000))
        plain_pops.append(plain.stats.pops)
    assert len(pops) == 20
    assert (np.array(pops) < np.array(plain_pops) / 2).all()


@pytest.mark.parametrize("fine", [ls.Incremental, ls.CubePruning])
def test_a_wrapped_second_pass_searches_as_the_class_does(always_prune, toy, toy_lm, fine):
    forest = ls.Grammar.load(toy / "toy.scfg").parse((toy / "toy.fr").read_text().splitlines()[0])
    weights = ls.Weights.load(toy / "toy.weights")
    plain, wrapped, narrow = (
        ls.decode(forest, toy_lm, weights, ls.CoarseToFine(100, make))
        for make in (fine, lambda beam: fine(beam), lambda _: fine(1))
    )
    assert (wrapped.stats.pops, wrapped.kbest(20)) == (plain.stats.pops, plain.kbest(20))
    assert narrow.stats.pops <= len(forest.cells) < plain.stats.pops
