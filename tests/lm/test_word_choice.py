"""The estimator's listed and unlisted words, and each word's account from the command."""

import tempfile
from pathlib import Path

import plain_estimator
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from plain_estimator import largest_difference, read_entries
from pytest import approx

import lmsearch as ls
from lmsearch.testing import fragments

pytestmark = pytest.mark.filterwarnings("ignore:the text is too small")

corpora = st.lists(fragments(["a", "b", "c", "d", "<unk>"]), min_size=1, max_size=25).filter(any)


@settings(max_examples=50)
@given(corpora, st.integers(1, 4), st.sets(st.sampled_from("abcxy")), st.data())
def test_equal_to_a_plain_estimator(sentences, order, listed, data):
    keep, map_ = data.draw(st.sampled_from([(True, False), (False, True), (True, True)]))
    options = {
        "smoothing": data.draw(st.sampled_from(["kneser-ney", "witten-bell"])),
        "prune": [data.draw(st.integers(0, 1))],
        "vocabulary": listed,
    }
    with tempfile.TemporaryDirectory() as folder:
        for name in ("m.arpa", "m.lms"):
            path = Path(folder, name)
            ls.estimate(sentences, order, path, keep_listed=keep, map_unlisted=map_, **options)
        ls.load(path).save(Path(folder, "back.arpa"))
        found = read_entries(Path(folder, "m.arpa"))
        assert found == read_entries(Path(folder, "back.arpa"))
    if map_:
        sentences = [[w if w in listed else "<unk>" for w in words] for words in sentences]
    expected = plain_estimator.estimate(
        sentences, order, required=listed if keep else (), **options
    )
    assert largest_difference(found, expected) < 1e-5


def test_the_rarest_words_can_become_the_unknown_word(command, write):
    text, words = "a b a\nc a d\nb e", write("a b\n<s> zebra")
    start = ("estimate", "--order", 2, "--smoothing", "witten-bell")
    mapped = command(*start, "--max-words", 2, "--map-unlisted", stdin=text).stdout
    assert mapped == command(*start, stdin="a b a\n<unk> a <unk>\nb <unk>").stdout
    assert "\tzebra\t" in command(*start, "--vocabulary", words, "--keep-listed", stdin=text).stdout


@pytest.mark.parametrize(
    "options",
    [
        {"keep_listed": True},
        {"map_unlisted": True},
        {"keep_listed": True, "vocabulary": ["a"], "max_words": 1},
    ],
)
def test_an_option_that_could_do_nothing_is_refused(options):
    with pytest.raises(ls.InputError, match="needs a vocabulary"):
        ls.estimate(["a b"], 2, **options)


def test_score_prints_each_words_account(command, toy_arpa, toy_lm):
    sentences = ["the boy sings", ""]
    plain, full = (
        command("score", "--lm", toy_arpa, *flags, stdin="the boy sings\n\n").stdout.splitlines()
        for flags in ((), ("--words",))
    )
    for sentence, start, line in zip(sentences, plain, full, strict=True):
        assert line.startswith(start + "\t")
        for field, a in zip(line.split("\t")[2:], toy_lm.explain(sentence), strict=True):
            word, *numbers = field.split(" ")
            expected = [a.score, a.length, a.prob, sum(a.backoffs), a.unknown]
            assert (word, [*map(float, numbers)]) == (
                a.word,
                approx([*map(float, expected)], abs=1e-6),
            )
