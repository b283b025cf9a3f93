"""ARPA files as toolkits and people write them."""

import bz2
import gzip
import lzma
import pickle
import random
import threading

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import lmsearch as ls
from lmsearch._fast.core import Lines
from lmsearch.lm.files import arpa
from lmsearch.lm.scratch import Scratch

CLEAN = """\\data\\
ngram 1=5
ngram 2=2

\\1-grams:
-2\t<unk>
-99\t<s>\t-0.5
-1\t</s>
-0.7\ta\t-0.3
-0.9\té\u00a0é

\\2-grams:
-0.2\t<s> a
-0.4\ta é\u00a0é

\\end\\
"""
SENTENCE = "a é\u00a0é a zz"
SCORE = -0.2 - 0.4 - 0.7 - 0.3 - 2 - 1


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n"),
        "\ufeff" + CLEAN,
        CLEAN.replace("\t", " "),
        CLEAN.replace("\n", "  \n"),
        CLEAN.replace("\n", "\n\n "),
        CLEAN.replace("\n\n", "\n").rstrip(),
        CLEAN.replace("ngram 1=5", "ngram  1=     5"),
        "A title\n# and a comment\n" + CLEAN,
        CLEAN.replace("<unk>", "<UNK>"),
        CLEAN.replace("1=5", "1=6").replace("-2\t<unk>", "-7\t<unk>\n-2\t<UNK>"),
        CLEAN.replace("2=2", "2=3").replace("-0.2\t<s> a", "-0.2\t<s> a\n-0.2\t<s> a\t0"),
        CLEAN.replace("-99", "-inf").replace("-0.7", "-7e-1").replace("-0.3", "-.3"),
        CLEAN.replace("2=2", "2=2\nngram 3=0").replace("\\end", "\\3-grams:\n\\end"),
        gzip.compress(CLEAN.encode()),
        bz2.compress(CLEAN.encode()),
        lzma.compress(CLEAN.encode()),
    ],
    ids=lambda _: "",
)
def test_harmless_variants_give_the_clean_result(write, content):
    assert ls.load(write(content)).score(SENTENCE) == approx(SCORE)


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("\\data\\", "", 1, "not an ARPA model"),
        ("\\data\\", "iARPA\n\\data\\", 1, "IRSTLM"),
        ("ngram 2=2", "ngram 3=2", 3, "expected 'ngram 2=COUNT'"),
        ("2=2", "2=3", 15, "promises 3 2-grams, but there are 2"),
        ("2=2", "2=999999999999999", 15, "promises 999,999,999,999,999"),
        ("\\2-grams:", "\\3-grams:", 12, "expected .2-grams:"),
        ("-0.7", "seven", 9, "expected a log probability, found 'seven'"),
        ("-0.7", "nan", 9, "expected a log probability"),
        ("-0.3", "1e99", 9, "expected a backoff"),
        ("-0.3", "-0.3 -0.1", 9, "follows the backoff"),
        ("<s> a", "<s>", 13, "2 word"),
        ("<s> a", "<s> b", 13, "'b' is not among the unigrams"),
        ("a é\u00a0é", "<s> a", 14, "listed before"),
        ("\\end\\\n", "", 15, "ends before"),
        ("2=2", "2=2" + "".join(f"\nngram {n}=0" for n in range(3, 18)), 18, "limit of 16"),
    ],
)
def test_a_malformed_file_names_the_line_and_cause(write, old, new, line, cause):
    path = write(CLEAN.replace(old, new))
    with pytest.raises(ls.FormatError, match=cause) as caught:
        ls.load(path)
    assert (caught.value.path, caught.value.line) == (str(path), line)
    assert str(pickle.loads(pickle.dumps(caught.value))).startswith(f"{path}, line {line}: ")


@pytest.mark.parametrize(
    ("changes", "warning", "change"),
    [
        ({"-0.2": "0.1"}, "line 13: a positive log probability", 0.2),
        ({"<s> a": "<s> a\t-1"}, "line 13: a backoff on the highest order", 0),
        ({"1=5": "1=4", "-2\t<unk>\n": ""}, "<unk> is missing", -98),
        ({"1=5": "1=4", "-1\t</s>\n": ""}, "</s> is missing", -99),
        ({"\\end\\\n": "\\end\\\nmore"}, "line 17: the text after", 0),
    ],
)
def test_a_repair_warns(write, changes, warning, change):
    content = CLEAN
    for old, new in changes.items():
        content = content.replace(old, new)
    with pytest.warns(ls.DataWarning, match=warning):
        assert ls.load(write(content)).score(SENTENCE) == approx(SCORE + change)


@pytest.mark.parametrize(("encoding", "line"), [("latin-1", 10), ("utf-16", 1)])
def test_other_encodings_are_refused(write, encoding, line):
    with pytest.raises(ls.FormatError, match=f"line {line}: not UTF-8"):
        ls.load(write(CLEAN.encode(encoding)))


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress])
def test_a_truncated_archive_is_refused(write, compress):
    with pytest.raises(ls.FormatError, match="cut short"):
        ls.load(write(compress(CLEAN.encode())[:-20]))


def test_lower_order_rest_costs_come_from_the_lower_model(write):
    unigrams = "\\data\\\nngram 1=4\n\\1-grams:\n-1 a\n-1 <s>\n-1 </s>\n-3 <unk>\n\\end\\"
    lm = ls.load(write(CLEAN), lower=[write(unigrams, "1.arpa")])
    assert lm.rest == "lower"
    assert lm.fragment("a").score == -1
    assert lm.fragment("é\u00a0é").score == -3
    assert lm.score(SENTENCE) == approx(SCORE)


def test_lower_order_models_must_fit(write):
    path = write(CLEAN)
    for options in [{"rest": "lower"}, {"lower": [path]}, {"lower": [path, path]}]:
        with pytest.raises(ls.InputError, match="one model for each order below 2"):
            ls.load(path, **options)
    with pytest.raises(ls.InputError, match="rest must be one of"):
        ls.load(path, rest="best")


def big_model(chance, order):
    """Entries by length, with many whose prefixes and suffixes are not listed."""
    words = [f"w{n}" + "\\é"[n % 2] * (n % 13) for n in range(300)]
    levels = [{(word,) for word in ["<unk>", "<s>", "</s>", *words]}]
    for length in range(2, order + 1):
        longer = {(chance.choice(words), *n) for n in chance.choices(sorted(levels[-1]), k=30_000)}
        levels.append(longer | {tuple(chance.choices(words, k=length)) for _ in range(500)})
    return [
        {n: (-5 * chance.random(), -chance.random() * (len(n) < order)) for n in sorted(level)}
        for level in levels
    ]


def arpa_lines(levels, chance):
    lines = ["\\data\\", *(f"ngram {n}={len(level)}" for n, level in enumerate(levels, 1))]
    for length, level in enumerate(levels, 1):
        lines += ["", f"\\{length}-grams:"]
        for ngram, (prob, backoff) in chance.sample(list(level.items()), len(level)):
            form = chance.choice([".6f", ".7f", ".8f", ".9f", ".12f", ".17f", ".7e"])
            lines.append(f"{prob:{form}}\t{' '.join(ngram)}\t{backoff:{form}}")
    return [*lines, "\\end\\"]


def backed_off(levels, ngram):
    if ngram in levels[len(ngram) - 1]:
        return levels[len(ngram) - 1][ngram][0]
    return levels[len(ngram) - 2].get(ngram[:-1], (0, 0))[1] + backed_off(levels, ngram[1:])


@pytest.fixture(params=[1, 3], ids="{} threads".format)
def threads(request, monkeypatch):
    monkeypatch.setattr("lmsearch.lm.scratch.thread_count", lambda _: request.param)
    monkeypatch.setattr(arpa, "LEAST_SHARED_ENTRIES", 0)
    monkeypatch.setattr(arpa, "BLOCKS_PER_ROUND", 2)


def test_a_pruned_model_of_many_blocks_scores_as_its_entries_say(write, threads):
    chance = random.Random(0)
    levels = big_model(chance, 4)
    lm = ls.load(write("\n".join(arpa_lines(levels, chance))))
    plain = [n for level in levels[1:] for n in level if not {"<unk>", "<s>", "</s>"} & set(n)]
    ngrams = chance.sample(plain, 3000)
    expected = [sum(backed_off(levels, n[: end + 1]) for end in range(len(n))) for n in ngrams]
    assert lm.score_batch(ngrams, bos=False, eos=False) == approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("line", "cause"), [("-1\tw0 w0 stray", "not among"), ("-1\tw0 w0", "3 word"), ("", "before")]
)
def test_a_fault_in_a_late_block_has_its_own_line(write, threads, line, cause):
    chance, before = random.Random(0), threading.active_count()
    lines = arpa_lines(big_model(chance, 3), chance)
    lines[-100] = line or "-9\t" + lines[-20_000].split("\t")[1]
    with pytest.raises(ls.FormatError, match=f"line {len(lines) - 99}: .*{cause}"):
        ls.load(write("\n".join(lines)))
    assert threading.active_count() == before


@given(st.from_regex(r"-[0-9]{0,3}\.?[0-9]{1,20}(e-?[01]?[0-9])?", fullmatch=True))
def test_a_number_is_read_as_python_reads_it(text):
    content = CLEAN.replace("-0.7", text).encode()
    unigrams = arpa.read_arpa(Lines([content], "a model"), Scratch()).levels[0]
    with np.errstate(over="ignore"):
        expected = np.float32(float(text))
    assert unigrams.prob[3] == (expected if np.isfinite(expected) else -99)
