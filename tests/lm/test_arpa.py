"""ARPA files as toolkits and people write them."""

import bz2
import gzip
import lzma
import pickle

import pytest
from pytest import approx

import lmsearch as ls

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
