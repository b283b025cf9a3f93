"""Text and streams as they come from other tools."""

import bz2
import gzip
import json
import lzma
import os
import pty
import subprocess
import sys
from contextlib import ExitStack
from xml.etree import ElementTree

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from pytest import approx

import lmsearch as ls
from lmsearch._fast.core import Lines
from lmsearch._util.files import read_lines, write_atomically
from lmsearch.pictures import forest_dot

BACKENDS = """
from lmsearch.backends import Dictionary

def ngrams():
    return Dictionary({"the": -1, "</s>": -2, "<unk>": -4})

class Neural:
    def __contains__(self, word):
        return word == "the"

    def start(self):
        return None

    def extend(self, pairs):
        return [({"the": -1, "</s>": -2, "<unk>": -4}[word], None) for _, word in pairs]
"""


@pytest.fixture
def model(samples):
    grammar = "--grammar", samples / "cdec.rules", "--weights", samples / "cdec.weights"
    return "--lm", samples / "tiny.arpa", *grammar


def lines_of(path):
    with read_lines(path) as lines:
        return list(lines)


@given(
    good=st.lists(st.text("aé \t", max_size=3)),
    after=st.sampled_from([b"", b"\n", b"\nmore\n\xfe"]),
    size=st.integers(1, 20),
)
def test_every_line_before_a_bad_byte_is_read(good, after, size):
    data = "".join(f"{line}\n" for line in good).encode() + b"a\xff" + after
    lines, found = Lines([data[n : n + size] for n in range(0, len(data), size)], "file"), []
    with pytest.raises(ls.FormatError, match=f"line {len(good) + 1}: not UTF-8 text .byte 0xff"):
        found.extend(line for batch in lines.batches() for line in batch)
    assert found == good


@pytest.mark.parametrize(("name", "count"), [("score", 100_000), ("decode", 50)])
def test_records_come_before_the_error_even_with_a_progress_bar(model, write, name, count):
    options = model[:2] if name == "score" else (*model, "--threads", "2")
    path = write(b"chat\n" * count + b"\xff\nchat\n")
    with ExitStack() as stack:
        screen, terminal = (stack.enter_context(open(n, "r+b", 0)) for n in pty.openpty())
        arguments = sys.executable, "-m", "lmsearch", name, *options, path
        done = subprocess.run(arguments, stdout=subprocess.PIPE, stderr=terminal, timeout=120)
        assert (done.returncode, done.stdout.count(b"\n")) == (1, count)
        assert any(f"line {count + 1}: not UTF-8".encode() in line for line in screen)


@settings(max_examples=40)
@given(word=st.text("a\\\0\v\f\x1c\x85\xa0\u2028\ufeff", min_size=1, max_size=3))
@example(word="a\0b")
def test_a_model_that_we_write_loads_whatever_its_words(tmp_path_factory, word):
    text, path = [f"a {word} b"], tmp_path_factory.mktemp("model") / "model.arpa"
    ls.estimate(text, 2, path, smoothing="witten-bell")
    assert [entry.length for entry in ls.load(path).explain(text[0])] == [2] * 4


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize("text", ["a b\nc\n", "a b", "жил\nдля\n", "a\r\nb"])
def test_wide_text_with_no_byte_order_mark_is_refused(write, encoding, text):
    with pytest.raises(ls.FormatError, match=r"line 1: not UTF-8 text .*UTF-16"):
        ls.estimate(write(text.encode(encoding)), 2)


@pytest.mark.parametrize("end", ["", "\n", "\r\n"])
def test_a_final_newline_makes_no_difference_to_carriage_returns(write, end):
    assert [line.split() for line in lines_of(write(f"the\rboy{end}"))] == [["the", "boy"]]
    with pytest.raises(ls.FormatError, match="carriage returns alone"):
        lines_of(write(f"one\rtwo\rthree{end}"))


@pytest.mark.parametrize("suffix", ["gz", "bz2", "xz"])
@pytest.mark.parametrize("compress", [bytes, gzip.compress, bz2.compress, lzma.compress])
def test_compression_is_told_by_content(write, suffix, compress):
    assert lines_of(write(compress(b"a\nb\n"), f"text.{suffix}")) == ["a", "b"]


def test_zstd_is_told_by_content_or_by_name(write, tmp_path):
    with write_atomically(tmp_path / "text.zst") as stream:
        stream.write(b"a\n")
    packed = (tmp_path / "text.zst").read_bytes()
    skippable_frame = bytes.fromhex("502a4d18 04000000") + len(packed).to_bytes(4, "little")
    assert lines_of(write(packed, "text.gz")) == ["a"]
    assert lines_of(write(skippable_frame + packed, "parallel.zst")) == ["a"]
    with pytest.raises(ls.FormatError, match="is not zstd as its name says"):
        lines_of(write("plain text\n", "plain.zst"))


@pytest.mark.parametrize("name", ["score", "interpolate"])
def test_markers_in_held_out_text_warn_or_are_skipped(command, samples, name):
    lm = samples / "tiny.arpa"
    arguments = ("--lm", lm, "--words") if name == "score" else (lm, "--tune", "-")
    marked, clean = "<s> the cats> </s>\n</s>\n", command(name, *arguments, stdin="the cats>\n\n")
    assert "warning" not in clean.stderr
    assert command(name, *arguments, stdin=marked).stderr.count("--skip-markers") == 1
    skipped = command(name, *arguments, "--skip-markers", stdin=marked)
    assert (skipped.stdout, skipped.stderr) == (clean.stdout, clean.stderr)


@pytest.mark.parametrize("skip_markers", [False, True])
def test_a_model_is_no_training_text(samples, write, skip_markers):
    text = "A title\r\n" + (samples / "tiny.arpa").read_text()
    for given_text in (write(text), text.splitlines()):
        with pytest.raises(ls.InputError, match="is a language model in ARPA format"):
            ls.estimate(given_text, 2, skip_markers=skip_markers)
    assert "\\data\\" in ls.estimate(["\\data\\", "is a folder"], 2, smoothing="witten-bell")


def test_a_model_is_no_held_out_text(command, samples):
    lm = samples / "tiny.arpa"
    assert "is a language model" in command("interpolate", lm, "--tune", lm, status=1).stderr


@pytest.mark.parametrize(
    ("first_line", "advice"),
    [("qARPA 3 256 256 256", "`quantize-lm` was given"), ("iARPA", "compile-lm --text=yes")],
)
def test_irstlm_formats_are_named(samples, write, first_line, advice):
    with pytest.raises(ls.FormatError, match=f"line 1: this is IRSTLM's .*{advice}"):
        ls.load(write(f"{first_line}\n\n" + (samples / "tiny.arpa").read_text()))


def test_compare_reads_a_model_and_its_map_from_pipes(command, model, samples, write):
    files = samples / "tiny.arpa", write("the the\nblack cat\ncat black\n")

    def scores(lm, classes, **options):
        arguments = "--lm", lm, "--word-map", classes, *model[2:], "--search", "cube", "--beam", 9
        done = command("compare", *arguments, "--rest", "plain", "upper", stdin="chat", **options)
        return [row.split("|")[1:6:4] for row in done.stdout.splitlines()[2:]]

    with ExitStack() as stack:
        cats = (subprocess.Popen(["cat", path], stdout=subprocess.PIPE) for path in files)
        pipes = [stack.enter_context(cat).stdout.fileno() for cat in cats]
        piped = scores(*(f"/dev/fd/{number}" for number in pipes), pass_fds=pipes)
    arguments = *model, "--word-map", files[1], "--search", "cube", "--beam", 9, "--json"
    best = json.loads(command("decode", *arguments, stdin="chat").stdout)["translations"][0]
    assert [name.strip() for name, _ in piped] == ["cube, plain", "cube, upper"]
    assert [float(score) for _, score in piped] == approx([best["score"]] * 2, abs=1e-4)


def test_workers_cannot_share_a_pipe(command):
    done = command("score", "--lm", "/dev/stdin", "--scheduler", "", os.devnull, status=1)
    assert "each worker reads /dev/stdin itself" in done.stderr


def test_json_records_hold_any_word(command, model):
    flags, text = ("--kbest", 2, "--print-tree", "--print-alignment"), 'chat noir\n||| "\u2028\n'
    text += "a " * 1001
    plain = command("decode", *model, *flags, stdin=text)
    done = command("decode", *model, *flags, "--json", stdin=text)
    assert (plain.stderr.count("--json"), done.stderr.count("--json")) == (1, 0)
    usual, odd, none = map(json.loads, done.stdout.splitlines())
    assert (odd["translations"][0]["text"], none) == (
        '||| "\u2028',
        {"id": "2", "translations": []},
    )
    for line, found in zip(plain.stdout.split("\n")[:2], usual["translations"], strict=True):
        number, words, features, score, links, tree = line.split(" ||| ")
        assert (usual["id"], found["text"], found["tree"]) == (number, words, tree)
        assert found["score"] == approx(float(score))
        assert list(found["features"]) == [pair.split("=")[0] for pair in features.split()]
        assert [f"{source}-{target}" for source, target in found["alignment"]] == links.split()


@pytest.mark.parametrize("backend", ["ngrams", "Neural"])
def test_score_takes_a_backend(command, write, tmp_path, backend):
    write(BACKENDS, "mine.py")
    done = command("score", "--lm", f"mine:{backend}", stdin="the dog\n\n", cwd=tmp_path)
    assert done.stdout == "-7.000000\t1\n-2.000000\t0\n"
    assert done.stderr == f"perplexity {10 ** (9 / 4):.4f} (4 tokens, 1 unknown)\n"


def test_any_name_stays_text_in_a_table_and_a_plot(samples, tiny_lm, tmp_path):
    pytest.importorskip("matplotlib")
    forest = ls.Grammar.load(samples / "cdec.rules").parse("chat")
    searches = {"_a\x01\n<b>\uffff\udc80": ls.CubePruning}
    comparison = ls.compare([forest], tiny_lm, {"LanguageModel": 1}, searches, [1, 2])
    comparison.plot(tmp_path / "plot.svg")
    shown = r"_a\x01\n<b>\uffff\udc80"
    assert shown in ElementTree.parse(tmp_path / "plot.svg").getroot().itertext()
    assert str(comparison).splitlines()[2].startswith(f"| {shown} |")


def test_a_drawing_holds_only_what_svg_can():
    forest = ls.Forest()
    forest.add([ls.Edge(["a\x01\uffff"])])
    assert "a\u2401\ufffd" in forest_dot(forest)
