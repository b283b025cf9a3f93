"""Every command works in a pipe, answers at once, ends quietly and explains itself."""

import os
import shlex
import subprocess
import sys
from importlib.util import find_spec

import pytest

from lmsearch import cli
from lmsearch.cli.commands import parser

NAMES = [name for name in cli.COMMANDS if name != "parser"]
NAMES += [f"parser {name}" for name in parser.COMMANDS]


@pytest.fixture
def arguments(name, samples, stored, toy, tmp_path, write):
    """Each command, on a small input."""
    if name in ("parser parse", "parser train") and not find_spec("torch"):
        pytest.skip("needs the parser extra")
    if name == "align" and not find_spec("eflomal"):
        pytest.skip("needs the align extra")
    lm, text, trees = samples / "tiny.arpa", toy / "toy.en", toy / "toy.trees"
    search = [
        "--lm",
        lm,
        "--weights",
        samples / "cdec.weights",
        "--grammar",
        samples / "cdec.rules",
    ]
    training = ["--train", trees, "--dev", trees, "--preset", "tiny", "--epochs", 1]
    bitext = ["--source", toy / "toy.train.fr", "--target", toy / "toy.train.en"]
    bitext += ["--alignments", toy / "toy.train.align"]
    dev = ["--dev-source", toy / "toy.dev.fr", "--dev-target", toy / "toy.dev.en"]
    options = {
        "train": [*bitext, *dev, "--iterations", 0, "-o", tmp_path / "system"],
        "extract": bitext,
        "align": ["--system", stored / "v1.system", *bitext[:4]],
        "tune": [
            toy / "toy.dev.fr",
            "--references",
            toy / "toy.dev.en",
            "--iterations",
            0,
            *search,
        ],
        "demo": [],
        "decode": search,
        "compare": search,
        "explain": [toy / "toy.dev.fr", "--references", toy / "toy.dev.en", *search],
        "rescore": [write("0 ||| the cat ||| F=1 ||| -1\n"), "--lm", f"New={lm}"],
        "estimate": ["--order", 2, "--smoothing", "witten-bell"],
        "convert": [lm, "-"],
        "interpolate": [lm, lm, "--tune", text],
        "prune": [lm, "-", "--size", "100%"],
        "score": ["--lm", lm],
        "parser train": [*training, "-o", tmp_path / "model", "--threads", 1],
        "parser parse": ["--model", stored / "v1-spans.parser", "--threads", 1],
        "parser eval": [trees, trees],
    }
    return [sys.executable, "-m", "lmsearch", *name.split(), *map(str, options[name])]


@pytest.mark.parametrize("name", NAMES)
def test_help_has_an_example_that_the_command_accepts(name, capsys):
    with pytest.raises(SystemExit, match="0"):
        cli.main([*name.split(), "--help"])
    example = capsys.readouterr().out.partition("example:")[2].partition("<")[0]
    assert example.strip().startswith(f"lmsearch {name}")
    assert cli._parser().parse_args(shlex.split(example)[1:]).run


@pytest.mark.parametrize("name", NAMES)
def test_a_closed_pipe_ends_quietly(arguments):
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "wb") as closed:
        done = subprocess.run(
            arguments, input=b"le chat\n", stdout=closed, stderr=subprocess.PIPE, timeout=120
        )
    assert done.returncode == 141
    assert not any(word in done.stderr.lower() for word in (b"error", b"pipe", b"traceback"))


@pytest.mark.parametrize("name", ["decode", "score", "parser parse"])
def test_each_line_is_answered_before_the_next_is_sent(arguments):
    lines = [b"a\n", b"\n", b"le chat\n"]
    expected = subprocess.run(arguments, input=b"".join(lines), capture_output=True, check=True)
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        for line, answer in zip(lines, expected.stdout.splitlines(keepends=True), strict=True):
            child.stdin.write(line)
            child.stdin.flush()
            assert child.stdout.readline() == answer


def test_a_model_flows_through_a_pipeline(command, toy, toy_arpa):
    text = (toy / "toy.en").read_text()
    arpa = command("estimate", "--order", 3, "--smoothing", "witten-bell", stdin=text).stdout
    converted = command("convert", "-", "-", stdin=arpa).stdout
    scores = command("score", "--lm", "-", toy / "toy.en", stdin=converted).stdout
    assert scores == command("score", "--lm", toy_arpa, stdin=text).stdout
