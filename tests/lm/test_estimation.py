"""Estimation: against a plain estimator, against lmplz, and when things go wrong."""

import errno
import gzip
import math
import os
import random
import resource
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

import numpy as np
import plain_estimator
import pytest
from hypothesis import given
from hypothesis import strategies as st
from plain_estimator import largest_difference, read_entries
from pytest import approx

import lmsearch as ls
from lmsearch.lm.estimation.output import _log
from lmsearch.testing import fragments

pytestmark = pytest.mark.filterwarnings("ignore:the text is too small")

corpora = st.lists(fragments(["a", "b", "c", "d", "<unk>"]), min_size=1, max_size=25).filter(any)
orders = st.integers(1, 5)


@st.composite
def options_for(draw, order):
    options = {"smoothing": draw(st.sampled_from(["kneser-ney", "witten-bell"]))}
    if draw(st.booleans()):
        options["prune"] = sorted(draw(st.lists(st.integers(0, 2), min_size=1, max_size=order)))
    if draw(st.booleans()):
        options["vocabulary"] = draw(st.sets(st.sampled_from("abcx")))
    return options


def random_text(lines, words=300):
    rng = random.Random(0)
    names, odds = [f"w{n}" for n in range(words)], [1 / (n + 1) for n in range(words)]
    return [rng.choices(names, odds, k=rng.randrange(15)) for _ in range(lines)]


def entries_of(sentences, order, **options):
    with (
        tempfile.TemporaryDirectory() as folder,
        patch("lmsearch.lm.scratch.MIN_MEMORY", 1),  # So that tiny texts spill.
    ):
        ls.estimate(sentences, order, Path(folder, "model"), **options)
        return read_entries(Path(folder, "model"))


@given(corpora, orders, st.sampled_from([200, 3000, "1G"]), st.integers(1, 3), st.data())
def test_equal_to_a_plain_estimator(sentences, order, memory, threads, data):
    options = data.draw(options_for(order))
    shuffled = data.draw(st.permutations(sentences))
    found = entries_of(shuffled, order, memory=memory, threads=threads, **options)
    assert largest_difference(found, plain_estimator.estimate(sentences, order, **options)) < 1e-5


@pytest.mark.parametrize("order", [3, 16])
def test_memory_threads_and_line_order_change_no_bit(order):
    text = random_text(600)
    roomy = entries_of(text, order, threads=1)
    assert roomy == entries_of(text[::-1], order, memory="100K" if order == 3 else "1M", threads=3)
    assert largest_difference(roomy, plain_estimator.estimate(text, order)) < 1e-5


@given(corpora, orders, st.lists(fragments(max_size=4), max_size=5), st.data())
def test_every_distribution_sums_to_one(sentences, order, contexts, data):
    lm = ls.estimate(sentences, order, **data.draw(options_for(order)))
    seen = [words[:end] for words in sentences for end in range(len(words) + 1)]
    for context in {*contexts, *seen}:
        for bos in (True, False):
            assert (10 ** lm.distribution(context, bos=bos)).sum() == approx(1, abs=1e-5)


@given(corpora, orders, st.data())
def test_a_model_in_memory_equals_its_arpa_files(sentences, order, data):
    options = data.draw(options_for(order)) | {"rest": "lower"}
    direct = ls.estimate(sentences, order, **options)
    with tempfile.TemporaryDirectory() as folder:
        ls.estimate(sentences, order, Path(folder, "m.arpa"), **options)
        lower = [Path(folder, f"m.order{n}.arpa") for n in range(1, order)]
        loaded = ls.load(Path(folder, "m.arpa"), rest="lower", lower=lower)
        for n, path in enumerate(lower, 1):
            alone = {**options, "prune": options.get("prune", [0])[:n]}
            del alone["rest"]
            expected = plain_estimator.estimate(sentences, n, **alone)
            assert largest_difference(read_entries(path), expected) < 1e-5
    for words in sentences:
        assert direct.score(words) == loaded.score(words)
        assert direct.fragment(words) == loaded.fragment(words)


@pytest.mark.parametrize(("name", "prune"), [("lmplz", ()), ("lmplz-pruned", (0, 1, 1))])
def test_every_entry_matches_lmplz(data, name, prune):
    found = entries_of(data / "arpa/corpus.txt", 4, prune=prune)
    assert largest_difference(found, read_entries(data / f"arpa/{name}.arpa")) < 1e-4


def test_a_small_corpus_falls_back_with_a_warning():
    with pytest.warns(ls.DataWarning, match="fall back to 0.5, 1, 1.5"):
        found = entries_of(["a b", "a b a", "b"], 2)
    assert found[("<unk>",)][0] == approx(-0.90309)
    assert found[("a",)] == approx((-0.5351132, -0.30103))
    assert found[("a", "b")][0] == approx(-0.31951338)


def test_max_words_keeps_the_commonest():
    lm = ls.estimate(["d c b a", "a d", "a"], 2, max_words=3)
    assert set(lm.vocabulary[3:]) == {"a", "d", "b"}  # The tie goes by spelling.


def test_every_form_of_the_text_gives_one_model(write):
    expected = entries_of(["a b", "", "b c"], 3)
    halves = [write("a b\n\n", "one"), write(gzip.compress(b"b c"), "two")]
    for text in [
        write("a b\n\nb c", "unfinished"),
        str(write("\ufeff a\tb \r\n\r\nb  c\r\n", "windows")),
        halves,
        iter([["a", "b"], "", halves[1]]),
    ]:
        assert entries_of(text, 3) == expected


@pytest.mark.parametrize("text", ["", "\n \n"])
def test_an_empty_corpus_is_refused(write, text):
    with pytest.raises(ls.InputError, match="no words"):
        ls.estimate(write(text), 3)


def test_a_literal_marker_names_its_line_and_the_way_out(write):
    path = write("a b\n<s> a </s>\n")
    with pytest.raises(ls.FormatError, match=r"line 2: .* --skip-markers"):
        ls.estimate(path, 2)
    with pytest.raises(ls.InputError, match="sentence 2 "):
        ls.estimate(["a", "a <s>"], 2)
    assert entries_of(path, 2, skip_markers=True) == entries_of(["a b", "a"], 2)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"order": 17}, "limit of 16"),
        ({"order": 0}, "at least 1"),
        ({"prune": [1, 0]}, "cannot decrease"),
        ({"memory": "300"}, "a number and a unit"),
        ({"memory": "5K"}, "at least 1M"),
        ({"smoothing": "katz"}, "kneser-ney, witten-bell"),
        ({"output": "x.arpa", "store": "trie"}, r"\*\.lms"),
        ({"text": [__file__]}, "pathlib.Path"),
    ],
)
def test_bad_options_are_refused(options, cause):
    with pytest.raises(ls.InputError, match=cause):
        ls.estimate(**{"text": ["a"], "order": 2, **options})


def test_an_error_in_the_text_leaves_the_old_file(write, tmp_path):
    def text():
        yield from random_text(9000)
        raise KeyError("the caller's own")

    old = write("old", "model.lms")
    with pytest.raises(KeyError, match="the caller's own"):
        ls.estimate(text(), 3, old, memory="1M", temp_dir=tmp_path)
    assert (list(tmp_path.iterdir()), old.read_text()) == ([old], "old")


@pytest.mark.parametrize("name", ["model.arpa", "model.lms"])
@pytest.mark.parametrize("limit", [1000, 100_000])  # Fills the temporary files, or the output.
def test_a_full_disk_leaves_the_old_file(command, write, tmp_path, name, limit):
    old = write("old", name)
    done = command(
        *("estimate", "--order", 2, "-o", old, "--temp-dir", tmp_path),
        stdin="\n".join(f"{n:0200}" for n in range(1000)),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
        status=1,
    )
    assert os.strerror(errno.EFBIG) in done.stderr
    assert (str(old) in done.stderr) == (limit > 1000)
    assert (list(tmp_path.iterdir()), old.read_text()) == ([old], "old")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_the_old_file(write, tmp_path, number):
    old = write("old", "model.arpa")
    arguments = ["estimate", "--order", "3", "-o", old, "--temp-dir", tmp_path]
    with subprocess.Popen(
        [sys.executable, "-m", "lmsearch", *arguments],
        stdin=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as child:
        child.stdin.write(b"a b c\n" * 100_000)  # More than a pipe holds, so it is being read.
        time.sleep(0.1)
        child.send_signal(number)
        assert child.wait(20) == 128 + number
    assert (list(tmp_path.iterdir()), old.read_text()) == ([old], "old")


def test_the_command_reports_counts_and_discounts(command):
    done = command("estimate", "--order", 2, "--prune", 0, 1, stdin="a b\na b a\nb\n")
    assert done.stdout.startswith("\\data\\\nngram 1=5\nngram 2=3\n")
    assert "lmsearch: warning: the text is too small" in done.stderr
    assert done.stderr.splitlines()[-1].split()[:5] == ["2-grams:", "3", "of", "6", "D1=0.5"]


def test_logs_are_correctly_rounded_and_so_alike_on_every_processor():
    probs = np.float32(10 ** np.random.default_rng(0).uniform(-12, 0, 20_000))
    assert _log(probs).tobytes() == np.float32([math.log10(prob) for prob in probs]).tobytes()
