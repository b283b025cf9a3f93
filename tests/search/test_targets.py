"""Search under a target, against brute force on each derivation's words."""

import pickle
from functools import reduce
from operator import and_
from random import Random

import pytest
from against_brute_force import EVERY, assert_complete, assert_sound, scores, wide_forests
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from sample_features import HotPhrase

import lmsearch as ls
from lmsearch import readable, targets, testing
from lmsearch.automata import products
from lmsearch.automata.target import conditions_of
from lmsearch.forest.forest import contents_of
from lmsearch.search import constrained, guided
from lmsearch.testing import brute_force, forests, fragments, models, rescore, weights

EXACT = [ls.Exhaustive(), ls.Auto(None), ls.CubePruning(None), ls.LeftToRight(None)]
EXACT += [ls.CoarseToFine(None), readable.Incremental(None)]
NARROW = [ls.Auto(1), ls.Incremental(1), ls.CubePruning(2), ls.LeftToRight(1), ls.CoarseToFine(1)]
LM = {"LanguageModel": 1.0}
phrases = fragments(min_size=1, max_size=3).map(" ".join)
any_forests = st.one_of(forests(), forests(), wide_forests())


def joined(parts):
    return reduce(and_, parts, targets.Target())


@st.composite
def meetable(draw, forest):
    """Terms from one derivation, and bans and bonuses that spare it."""
    words = draw(st.sampled_from([d.words for d in brute_force(forest, None, {})] or [()]))
    places = st.tuples(st.integers(0, max(len(words) - 1, 0)), st.integers(1, 3))
    terms = [" ".join(words[n : n + size]) for n, size in draw(st.lists(places, max_size=5))]
    banned = [
        p for p in draw(st.lists(phrases, max_size=4)) if f" {p} " not in f" {' '.join(words)} "
    ]
    bonuses = draw(st.dictionaries(phrases, st.integers(-8, 8).map(lambda n: n / 4), max_size=3))
    return (
        joined(map(targets.require, filter(None, terms)))
        & targets.ban(*banned)
        & targets.reward(bonuses)
    )


def check(forest, model, weights, search, target, assert_right, **options):
    everything = brute_force(forest, model, weights, target=target, **options)
    if target and not everything:
        with pytest.raises(ls.Unsatisfiable) as caught:
            ls.decode(forest, model.load(), weights, search, target=target, **options)
        terms = caught.value.terms
        assert not brute_force(forest, None, {}, target=joined(terms))
        for spared in range(len(terms)):
            assert brute_force(
                forest, None, {}, target=joined(terms[:spared] + terms[spared + 1 :])
            )
        return
    result = ls.decode(forest, model.load(), weights, search, target=target, **options)
    assert_right(result, everything)
    if result.exact and everything:
        assert result.best.score == approx(everything[0].score)


@settings(max_examples=300)
@given(any_forests, models(), weights(), st.sampled_from(EXACT), st.data())
def test_an_exact_search_lists_what_brute_force_does(forest, model, weights, search, data):
    target = data.draw(st.one_of(testing.targets(), meetable(forest)))
    check(forest, model, weights, search, target, assert_complete)


@settings(max_examples=200)
@given(any_forests, models(), weights(), st.sampled_from(NARROW), st.data())
def test_a_narrow_search_of_a_thinned_product_meets_the_target(
    forest, model, weights, search, data
):
    target = data.draw(st.one_of(meetable(forest), meetable(forest), testing.targets()))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(products, "SMALL_PRODUCT", 0)
        patch.setattr(constrained, "MARGIN", data.draw(st.sampled_from([0, 0.1])))
        check(forest, model, weights, search, target, assert_sound)


def assert_same_strings(result, everything):
    """A guide's sums are in single precision."""
    found = result.kbest(EVERY)
    assert scores(found) == approx(scores(everything), abs=1e-6)
    assert sorted(d.words for d in found) == sorted(d.words for d in everything)
    assert result.to_forest().count_derivations() == len(everything)
    assert all(name.strip() == name for d in found for name in d.features)


@settings(max_examples=150)
@given(any_forests, models(), weights(), st.sampled_from(EXACT + NARROW), st.data())
def test_a_list_that_guides_the_search_holds_too(forest, model, weights, search, data):
    def assert_met(result, everything):
        true = {(d.words, tuple(d.payloads)): d.score for d in everything}
        assert bool(result.best) == bool(everything)
        assert all(d.score == approx(true[d.words, tuple(d.payloads)]) for d in result.kbest(EVERY))

    target = data.draw(meetable(forest)) & targets.ban(*data.draw(st.lists(phrases, max_size=1)))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(guided, "MOST_INTERSECTED_PHRASES", 0)
        patch.setattr(constrained, "split_off_list", guided.split_off_list.__wrapped__)
        check(
            forest,
            model,
            weights,
            search,
            target,
            assert_same_strings if search in EXACT else assert_met,
        )


@given(any_forests, models(), weights(), st.sampled_from(EXACT), phrases, st.data())
def test_stateful_features_see_whole_edges(forest, model, weights, search, phrase, data):
    target, hot = data.draw(meetable(forest)), {**weights, "HotPhrase": 1.5}
    check(forest, model, hot, search, target, assert_complete, features=[HotPhrase(phrase)])


@given(forests(), st.data())
def test_a_frugal_product_is_empty_only_if_the_whole_is(forest, data):
    target = joined(map(targets.require, data.draw(st.lists(phrases, max_size=5))))
    can_meet = products.Intersector(products.whole_outline(contents_of(forest))).can_meet
    assert can_meet(conditions_of(target)) == bool(brute_force(forest, None, {}, target=target))


@given(forests(), models(), weights(), phrases, st.data())
def test_rescore_takes_features_and_a_target(forest, model, weights, phrase, data):
    given = {"features": [HotPhrase(phrase)], "target": data.draw(meetable(forest))}
    hot, markers = {**weights, "HotPhrase": 2.0}, forest.count_markers
    own = {tuple(d.payloads): d.score for d in brute_force(forest, None, {})}
    true = {tuple(d.payloads): d.score for d in brute_force(forest, model, hot, **given)}
    for found in ls.decode(forest, None, {}, ls.Exhaustive()).kbest(EVERY):
        score = (
            rescore(found, model, hot, count_markers=markers, **given) + own[tuple(found.payloads)]
        )
        assert score == approx(true.get(tuple(found.payloads), float("-inf")))


def slots(count, words, source=False):
    """One edge over cells that each hold all the words, the first at no cost."""
    forest = ls.Forest()
    edges = [ls.Edge(w, -n, source="f", alignment=[(0, 0)]) for n, w in enumerate(words)]
    cells = [forest.add(edges, span=(n, n + 1)) for n in range(count)]
    side = [*reversed(cells), "f"] if source else None
    forest.add([ls.Edge([*cells, "end"], source=side, alignment=[(count, count)] * source)])
    return forest


def test_a_wide_edge_is_cut_and_comes_back_whole():
    target = targets.ban("a a") & targets.require("c b") & targets.require("b c")
    best = ls.decode(slots(41, "abc", source=True), None, {}, target=target).best
    assert (best.score, len(best.tree.children)) == (-22, 41)
    assert best.alignment == (*((n, 40 - n) for n in range(41)), (41, 41))


def test_eight_terms_that_any_cell_can_give():
    words = [f"w{n}" for n in range(41)]
    best = ls.decode(
        slots(45, words), None, {}, ls.Auto(), target=joined(map(targets.require, words[1:9]))
    ).best
    assert set(best.words) == {*words[:9], "end"}


def test_only_the_cells_that_a_term_touches_are_split():
    forest = ls.Forest()
    cells = [forest.add([ls.Edge(f"a{n}"), ls.Edge(f"b{n}", -1)]) for n in range(64)]
    while len(cells) > 1:
        cells = [forest.add([ls.Edge(cells[n : n + 2])]) for n in range(0, len(cells), 2)]
    target = joined(targets.require(f"b{n}") for n in range(0, 60, 6))
    whole = products.Intersector(products.whole_outline(contents_of(forest)))
    assert len(whole.product(conditions_of(target)).graph) == len(forest.cells)


def test_an_acceptor_whose_product_is_too_large_is_met_by_what_search_finds():
    random, forest = Random(0), ls.Forest()
    cells = [forest.add([ls.Edge(w, -random.random()) for w in "ab"]) for _ in range(64)]
    while len(cells) > 1:
        cells = [forest.add([ls.Edge(cells[n : n + 2])]) for n in range(0, len(cells), 2)]
    arcs = [(n, (2 * n + bit) % 997, word) for n in range(997) for bit, word in enumerate("ab")]
    best = ls.decode(forest, None, {}, target=targets.Acceptor(arcs, 0, range(1, 997))).best
    assert best.score == approx(ls.decode(forest, None, {}).best.score)
    with pytest.raises(ls.LimitError, match="10,000,000 steps"):
        ls.decode(
            forest, None, {}, target=targets.Acceptor(arcs, 0, 0) & targets.ban("a a a", "b b b")
        )


def test_an_acceptor_with_no_deterministic_equal():
    """It rewards the commoner of two words."""
    arcs = [("start", word, None) for word in "ab"]
    arcs += [
        (state, state, word, 2.0 * (state == word)) for state in "ab" for word in ("a", "b", "end")
    ]
    best = ls.decode(
        slots(6, "ab"), None, {}, target=targets.Acceptor(arcs, "start", {"a": 0, "b": 9})
    ).best
    assert (best.text, best.score) == ("b b b b b b end", 15)


def test_the_smallest_set_of_terms_is_named():
    forest = slots(2, "abc")
    with pytest.raises(ls.Unsatisfiable, match=r"meets require\('x', 'y z'\)$"):
        ls.decode(
            forest,
            None,
            {},
            target=joined(map(targets.require, "abc")) & targets.require("x", "y z"),
        )
    many = targets.ban(*(f"w{n} x" for n in range(500)), "b", *map(str, range(500)))
    with pytest.raises(ls.Unsatisfiable, match=r"meets ban\('b'\) & require\('a b'\)$") as caught:
        ls.decode(forest, None, {}, target=many & targets.require("a b"))
    assert pickle.loads(pickle.dumps(caught.value)).terms == (
        targets.ban("b"),
        targets.require("a b"),
    )


@pytest.mark.parametrize(
    ("make", "error", "message"),
    [
        (lambda: targets.require(), ls.InputError, "needs a phrase"),
        (lambda: targets.require("a", " "), ls.InputError, "cannot be empty"),
        (lambda: targets.ban(""), ls.InputError, "cannot be empty"),
        (lambda: targets.ban(["a", "b"]), TypeError, "unpack a list"),
        (lambda: targets.prefix(""), ls.InputError, "cannot be empty"),
        (lambda: targets.reward({"": 1}), ls.InputError, "cannot be empty"),
        (lambda: targets.reward({"a": float("nan")}), ls.InputError, "bonus of 'a'"),
        (lambda: targets.reward(["a"]), TypeError, "mapping"),
        (lambda: targets.glossary({"a": []}), ls.InputError, "no translation"),
        (lambda: targets.Acceptor([(0, 1, None), (1, 0, None)], 0, 1), ls.InputError, "cycle"),
        (lambda: targets.Acceptor([(0, 0, None)], 0, 0), ls.InputError, "cycle"),
        (lambda: targets.Acceptor([(0, 1, "a")], 0, 2), ls.InputError, "2 is on no arc"),
        (lambda: targets.Acceptor([(0, 1, "a b")], 0, 1), ls.InputError, "not one word"),
        (lambda: targets.Acceptor([(0, 1)], 0, 1), TypeError, "start, end, word"),
        (lambda: targets.Acceptor(iter(lambda: (0, 0, "a"), 0), 0, 0), ls.LimitError, "1,000,000"),
        (lambda: targets.ban("a " * 1_000_001), ls.LimitError, "1,000,000"),
        (lambda: ls.decode(slots(1, "a"), None, {}, target="a"), TypeError, "lmsearch.targets"),
        (
            lambda: ls.decode(slots(1, "a"), None, {}, target=targets.glossary({"a": "b"})),
            ls.InputError,
            "source",
        ),
    ],
)
def test_bad_input(make, error, message):
    with pytest.raises(error, match=message):
        make()


def test_terms_on_real_text(data, captions_model):
    """The beam alone keeps no translation with both."""
    sentence = (data / "captions/test.en").read_text("utf-8").splitlines()[13]
    forest = ls.Grammar.load(data / "captions/test.scfg.xz").parse(sentence)
    given = forest, ls.load(captions_model), ls.Weights.load(data / "captions/weights")
    target = targets.require("sitzender") & targets.require("arbeitet")
    best = ls.decode(*given, target=target).best
    assert {"sitzender", "arbeitet"} <= set(best.words)
    assert best.score == approx(ls.decode(*given, ls.Incremental(3000), target=target).best.score)
    assert ls.decode(*given, target=targets.exactly(best.words)).best.score == approx(best.score)


def test_a_bonus_that_outweighs_a_guides_ban_cuts_no_list_short():
    forest = ls.Forest()
    forest.add([ls.Edge("good"), ls.Edge("hot bad"), ls.Edge("fine", -1)])
    target = targets.ban("bad", *map(str, range(20))) & targets.reward({"hot": 999.5})
    assert [d.text for d in ls.decode(forest, None, {}, target=target).kbest(5)] == ["good", "fine"]
