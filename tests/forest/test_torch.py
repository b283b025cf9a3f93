"""`lmsearch.torch`, against sums over every derivation and against torch-struct."""

import math
import pickle
from collections import Counter
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import lmsearch as ls
from lmsearch import targets
from lmsearch.testing import brute_force, forests, models, weights

torch = pytest.importorskip("torch")
layer = pytest.importorskip("lmsearch.torch")

filled = forests(max_derivations=60).filter(lambda forest: forest.edge_count)


def drawn(forest, seed, masks=0.0):
    generator = torch.Generator().manual_seed(seed)
    scores, chances = torch.rand(2, forest.edge_count, generator=generator, dtype=torch.float64)
    return (4 * scores - 2).masked_fill(chances < masks, -math.inf).requires_grad_()


def plain_sums(derivations, scores, costs):
    """The derivations were scored with zeros for their edges' own scores."""
    totals = torch.stack([d.score + scores[list(d.indices)].sum() for d in derivations])
    owed = torch.stack([costs[list(d.indices)].sum() for d in derivations])[totals > -math.inf]
    totals = totals[totals > -math.inf]
    logs = totals.log_softmax(0)
    return [totals.logsumexp(0), totals.max(), logs.exp() @ owed, -logs.exp() @ logs]


def our_sums(forest, scores, costs, **options):
    partition, best = (
        f(forest, scores, **options) for f in (layer.log_partition, layer.best_score)
    )
    risk = layer.expected_cost(forest, scores, costs, **options)
    return [partition, best, risk, layer.entropy(forest, scores, **options)]


def assert_agree(forest, derivations, scores, costs, **options):
    ours = our_sums(forest, scores, costs, **options)
    if not any(scores[list(d.indices)].sum() > -math.inf for d in derivations):
        assert [value.item() for value in ours] == [-math.inf, -math.inf, 0, 0]
        assert not any(torch.autograd.grad(value.exp(), scores)[0].any() for value in ours)
        return
    for value, plain in zip(ours, plain_sums(derivations, scores, costs), strict=True):
        found, expected = (
            torch.autograd.grad(v, scores, retain_graph=True)[0] for v in (value, plain)
        )
        assert value.item() == approx(plain.item(), abs=1e-9)
        assert found.tolist() == approx(expected.tolist(), abs=1e-9)


@given(filled, weights(), st.integers(0, 99), st.sampled_from([0, 0.2]))
def test_values_and_gradients_on_a_plain_forest(forest, weights, seed, masks):
    everything = brute_force(forest.with_scores(torch.zeros(forest.edge_count)), None, weights)
    scores, costs = drawn(forest, seed, masks), drawn(forest, seed + 1).detach()
    assert_agree(forest, everything, scores, costs, weights=weights)


@given(filled, models(), weights(), st.integers(0, 99), st.data())
def test_on_a_searched_space_and_on_a_reference(forest, model, weights, seed, data):
    everything = brute_force(forest.with_scores(torch.zeros(forest.edge_count)), model, weights)
    result = ls.decode(forest.with_scores(drawn(forest, 100)), model.load(), weights, ls.Auto(None))
    scores, costs = drawn(forest, seed), drawn(forest, seed + 1).detach()
    assert_agree(result.to_forest(), everything, scores, costs)
    if everything:
        words = data.draw(st.sampled_from(everything)).words
        reference = targets.intersect(result.to_forest(), targets.exactly(words))
        assert_agree(reference, [d for d in everything if d.words == words], scores, costs)


@settings(max_examples=15)
@given(filled.filter(lambda forest: forest.count_derivations() and forest.edge_count < 20))
def test_gradcheck(forest):
    scores, costs = drawn(forest, 0), drawn(forest, 1)
    assert torch.autograd.gradcheck(lambda s, c: tuple(our_sums(forest, s, c)), (scores, costs))
    assert torch.autograd.gradcheck(lambda s: layer.marginals(forest, s), scores)
    assert torch.autograd.gradgradcheck(lambda s: layer.log_partition(forest, s), scores)


@given(st.lists(filled, min_size=1, max_size=3))
@settings(max_examples=20)
def test_a_batch_equals_its_members(some):
    rows = [drawn(forest, 0, 0.1).detach().float().requires_grad_() for forest in some]
    together = layer.log_partition(some, rows)
    alone = torch.stack(list(map(layer.log_partition, some, rows)))
    assert (together.dtype, together.tolist()) == (torch.float32, alone.tolist())
    gradients = torch.autograd.grad(together.sum(), rows)
    assert all(map(torch.equal, gradients, layer.marginals(some, rows)))
    twice = layer.best_score(some[0], torch.stack([rows[0], rows[0]]))
    assert twice.tolist() == [layer.best_score(some[0], rows[0]).item()] * 2


@pytest.mark.filterwarnings("ignore:.*arg_constraints")
@given(st.integers(1, 7), st.integers(1, 3), st.integers(0, 99))
@settings(max_examples=15)
def test_a_span_parser_gets_the_numbers_of_torch_struct(words, labels, seed):
    structs = pytest.importorskip("torch_struct")
    from span_parser import chart_of

    shape, generator = (words, words, labels), torch.Generator().manual_seed(seed)
    potentials = torch.randn(shape, generator=generator, dtype=torch.float64, requires_grad=True)
    (forest, scores_from), theirs = chart_of(words, labels), structs.TreeCRF(potentials[None])
    functions = layer.log_partition, layer.best_score, layer.entropy
    values = [function(forest, scores_from(potentials)) for function in functions]
    assert [v.item() for v in values] == approx(
        [v.item() for v in (theirs.partition, theirs.max, theirs.entropy)]
    )
    assert torch.allclose(torch.autograd.grad(values[0], potentials)[0], theirs.marginals[0])


def choice():
    return ls.Forest.from_arrays([0, 0, 0], [0, 1, 2, 3], [~0, ~1, ~2], [0, 0, 0], ["a", "b", "c"])


def test_samples_follow_the_scores():
    torch.manual_seed(0)
    samples = layer.sample(choice(), torch.tensor([0.75, 0.25, 0]).log(), 2000)
    counts = Counter((derivation.text, derivation.indices) for derivation in samples)
    assert counts == approx({("a", (0,)): 1500, ("b", (1,)): 500}, abs=60)


@pytest.mark.gpu
def test_gradients_return_to_the_gpu():
    scores = torch.zeros(3, device="cuda", requires_grad=True)
    (value := layer.log_partition(choice(), scores)).backward()
    assert (value.is_cuda, scores.grad.is_cuda, scores.grad.tolist()) == (
        True,
        True,
        approx([1 / 3] * 3),
    )


def test_bad_input_is_named():
    with pytest.raises(ls.InputError, match=r"scores\[1\]\[2\] is nan"):
        layer.log_partition([choice(), choice()], torch.tensor([[0, 0, 0], [0, 0, math.nan]]))
    with pytest.raises(ls.InputError, match="scores must have 3 items"):
        layer.best_score(choice(), torch.zeros(4))
    with pytest.raises(ls.InputError, match=r"costs\[0\] is -inf"):
        layer.expected_cost(choice(), torch.zeros(3), torch.tensor([-math.inf, 0, 0]))
    with pytest.raises(ls.InputError, match="2 forests and 1 rows"):
        layer.entropy([choice(), choice()], [torch.zeros(3)])
    with pytest.raises(TypeError, match="scores must be a tensor"):
        layer.entropy(choice(), [0.0, 0.0, 0.0])
    with pytest.raises(ls.InputError, match="give `weights`"):
        layer.log_partition(ls.Forest.from_arrays(*choice().to_arrays()[:-1], True), torch.zeros(3))
    for function in (layer.entropy, partial(layer.expected_cost, costs=torch.arange(3))):
        with pytest.raises(ls.InputError, match="second derivative"):
            torch.autograd.functional.hessian(partial(function, choice()), torch.zeros(3))


def test_a_stored_space_keeps_its_weights(tiny_lm, tmp_path):
    result = ls.decode(choice(), tiny_lm, {"LanguageModel": 1, "WordPenalty": 2})
    result.to_forest().save(tmp_path / "space")
    for space in (
        pickle.loads(pickle.dumps(result.to_forest())),
        ls.Forest.load(tmp_path / "space"),
    ):
        assert layer.best_score(space, torch.zeros(3)).item() == approx(result.best.score)
    again = ls.Forest.from_arrays(*space.to_arrays())
    assert ls.decode(again, None, {"LanguageModel": 1, "WordPenalty": 2}).best.score == approx(
        result.best.score
    )
