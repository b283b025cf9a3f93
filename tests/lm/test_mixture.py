"""Linear interpolation, exact and merged."""

import math
import pickle
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from plain_estimator import read_entries
from pytest import approx

import lmsearch as ls
from lmsearch.testing import fragments, models


def trained(words):
    return st.builds(
        lambda text, order, prune: ls.estimate(text, order, smoothing="witten-bell", prune=prune),
        st.lists(fragments(words), min_size=1, max_size=6).filter(any),
        st.integers(1, 4),
        st.sampled_from([[0], [1]]),
    )


shares = st.floats(0.05, 0.95)
contexts = fragments("abcdz", max_size=4)


@given(models(), models(["b", "d"]), shares, fragments("abcdz"))
def test_a_mixture_is_the_weighted_mean_of_probabilities(one, other, share, words):
    line = ("<s>", *words, "</s>")
    expected = 0
    for end, word in enumerate(line[1:], 1):
        nobodys = word not in one and word not in other
        expected += math.log10(
            sum(
                weight * 10 ** model.logprob(line[:end], word)
                for model, weight in [(one, share), (other, 1 - share)]
                if nobodys or word in model
            )
        )
    mixture = ls.Mixture([one.load(), other.load()], [3 * share, 3 - 3 * share])
    assert mixture.score_batch(["a", words, ""])[1] == approx(expected)
    assert pickle.loads(pickle.dumps(mixture)).score(words) == approx(expected)


@given(trained("abc"), trained("bcd"), shares, contexts)
def test_exact_and_merged_distributions_sum_to_one(one, other, share, context):
    mixture = ls.Mixture([one, other], [share, 1 - share])
    for model in (mixture, mixture.merge()):
        assert (10 ** model.distribution(context)).sum() == approx(1, abs=1e-4)


@given(trained("abc"), trained("bcd"), shares)
def test_a_merged_model_is_exact_on_its_ngrams(one, other, share):
    mixture = ls.Mixture([one, other], [share, 1 - share])
    with tempfile.TemporaryDirectory() as folder:
        mixture.merge().save(Path(folder, "merged"))
        entries = read_entries(Path(folder, "merged"))
    del entries[("<s>",)]
    for ngram, (prob, _) in entries.items():
        bos = ngram[0] == "<s>"
        scores = mixture.distribution(ngram[bos:-1], bos=bos)
        assert prob == approx(scores[mixture.vocabulary.index(ngram[-1])], abs=1e-5)


@given(trained("abc"), trained("bcd"), st.lists(contexts, min_size=1, max_size=5), shares)
def test_no_weights_beat_the_tuned_ones(one, other, text, share):
    tuned = ls.Mixture.tune([one, other], text).score_batch(text).sum()
    assert tuned >= ls.Mixture([one, other], [share, 1 - share]).score_batch(text).sum() - 1e-4


@pytest.mark.parametrize("weights", [[1], [1, 0], [1, -1], [1, math.nan]])
def test_bad_weights_are_refused(toy_lm, weights):
    with pytest.raises(ls.InputError, match="weight"):
        ls.Mixture([toy_lm, toy_lm], weights)


def test_the_command_tunes_and_merges(command, toy_arpa, write, tmp_path):
    other, merged = tmp_path / "other.lms", tmp_path / "merged.lms"
    ls.estimate(["le chat"], 2, other, smoothing="witten-bell")
    held_out = write("the boy saw the man\nle chat\n")
    done = command("interpolate", toy_arpa, other, "--tune", held_out, "-o", merged)
    first, second = (float(line.split("\t")[0]) for line in done.stdout.splitlines())
    assert first + second == approx(1)
    assert first > second > 0.1
    assert "merged model: held-out perplexity" in done.stderr
    assert all(word in ls.load(merged) for word in ["chat", "boy"])
