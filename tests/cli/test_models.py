"""Several models, backends and features in the commands."""

import re

import pytest
from pytest import approx

import lmsearch as ls

SENTENCE = "La fille mange un avocat"
PLUGINS = """
class Likes:
    def __init__(self, word="lawyer"):
        self.word = word

    def start(self):
        return None

    def extend(self, pairs):
        return [(-1.0 + (word == self.word), None) for _, word in pairs]


class Long:
    name = "Long"

    def score(self, edge, children):
        return {"Long": edge.span[1] - edge.span[0] > 2, "Fille": "fille" in edge.source}, None
"""


@pytest.fixture
def run(command, toy, write, tmp_path):
    write(PLUGINS, "mine.py")

    def run(*options, weights="", name="decode", status=0):
        path = write((toy / "toy.weights").read_text() + weights, "weights")
        arguments = name, "--grammar", toy / "toy.scfg", "--weights", path, *options
        return command(*arguments, stdin=f"{SENTENCE}\n" * 2, status=status, cwd=tmp_path)

    return run


def best_of(done):
    _, text, features, _ = done.stdout.splitlines()[0].split(" ||| ")
    return text, {n: float(v) for n, v in (pair.split("=") for pair in features.split())}


def test_each_model_has_its_feature(run, toy_arpa, toy_lm, write):
    odd_name = write(toy_arpa.read_bytes(), "a=b:c")
    classes = write("girl boy\nthe the\n", "classes")
    options = "--lm", odd_name.name, "--lm", f"C={toy_arpa}", "--word-map", f"C={classes}"
    done = run(*options, "--kbest", 1, weights="C 0.01")
    text, features = best_of(done)
    assert features["LanguageModel"] == approx(toy_lm.score(text))
    assert features["C"] == approx(ls.MappedModel(toy_lm, classes).score(text))
    assert (features["C_OOV"], done.stderr) == (3, "")
    table = run(
        *options, "--beam", 50, "--rest", "plain", "upper", weights="C 0.01", name="compare"
    )
    assert table.stdout.count("left-to-right") == 2


@pytest.mark.parametrize(("backend", "word"), [("Likes", "lawyer"), ("Likes:attorney", "attorney")])
def test_a_backend_and_a_feature_are_loaded_by_name(run, toy_arpa, backend, word):
    options = "--lm", toy_arpa, "--lm", f"N=mine:{backend}", "--feature", "mine:Long"
    text, features = best_of(run(*options, "--kbest", 1, weights="N 9\nLong 0.1"))
    assert (text.split()[-1], features["N"], features["Fille"]) == (word, -5, 1)


def test_a_model_from_transformers(run, tiny_network):
    done = run("--lm", f"lmsearch.backends:Transformers:{tiny_network()}", "--device", "cpu")
    assert len(done.stdout.splitlines()) == 2


def test_each_warning_comes_once(run, toy_arpa):
    assert run("--lm", f"A={toy_arpa}", "--lm", toy_arpa, weights="Swop 1").stderr.splitlines() == [
        "lmsearch: warning: the model A has no weight, so it is ignored",
        "lmsearch: warning: the weight Swop matches no feature; the nearest is Swap",
    ]
    assert run().stdout.startswith("the daughter eat")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--lm a --lm b", "two models are named LanguageModel"),
        ("--lm a --lm LanguageModel=b", "two models are named LanguageModel"),
        ("--lm a --word-map C=b", "each --word-map needs a --lm"),
        ("--lm mine:Likes --rest upper", "must be a file"),
        ("--lm mine:Long", "mine:Long: .* is not a backend"),
        ("--lm mine:Nothing", "cannot load the backend mine:Nothing"),
        ("--lm mine:Likes --search cube", "needs each word's whole prefix"),
        ("--feature mine:Likes", "is not a feature"),
        ("--feature mine:Long:x", "takes one argument"),
        ("--feature Long", "expected the feature as MODULE:CLASS"),
    ],
)
def test_bad_options(run, write, options, message):
    write("", "a"), write("", "b")
    assert re.search(message, run(*options.split(), status=1).stderr)


def test_a_command_with_one_model_refuses_a_second(command, toy_arpa):
    assert "only once" in command("score", "--lm", toy_arpa, "--lm", toy_arpa, status=2).stderr
