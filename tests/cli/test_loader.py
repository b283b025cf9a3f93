"""Every way to name a system, with each command that takes one."""

import json
import math
import shutil

import pytest
from pytest import approx

import lmsearch as ls
from lmsearch.cli import main

WAYS = {
    "system": "--system system",
    "cdec.ini": "--config cdec.ini",
    "moses.ini": "--config moses.ini",
    "joshua.config": "--config joshua.config",
    "grammar": "--grammar cdec.rules --lm tiny.arpa --weights cdec.weights",
    "joshua": "--grammar joshua.rules --format joshua --lm tiny.arpa --weights joshua.weights",
}
MODELS = {"moses.ini": "KENLM0", "joshua.config": "lm_0", "joshua": "lm_0"}
PLUGINS = """
class Echo:
    name = "Echo"

    def __init__(self, source):
        self.words = source.split()

    def score(self, edge, children):
        return sum(word in self.words for word in edge.target), None


class Length:
    def __init__(self, source, device=None):
        self.cost = len(source.split())

    def start(self):
        return None

    def extend(self, pairs):
        return [(-self.cost, None) for _ in pairs]
"""

ways = pytest.mark.parametrize("way", WAYS)


@pytest.fixture
def run(samples, stored, tmp_path, monkeypatch, capfd, write):
    """A command on `chat noir`, in this process."""
    shutil.copytree(samples, tmp_path, dirs_exist_ok=True)
    shutil.copytree(stored / "v1.system", tmp_path / "system")
    write("chat noir\n", "input"), write("black cat\n", "reference"), write(PLUGINS, "own.py")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr("gc.freeze", lambda: None)

    def run(line, status=0):
        code, printed = main(line.split()), capfd.readouterr()
        assert code == status, printed.err
        return printed.err if status else printed.out

    return run


def best(run, flags):
    return json.loads(run(f"decode input --json {flags}"))["translations"][0]


def row(run, flags):
    """The mean score, and BLEU if there are references."""
    cells = run(f"compare {flags} --search incremental --beam 50").splitlines()[-1].split("|")
    return float(cells[5]), float(cells[7]) if "--references" in flags else None


@ways
def test_the_three_commands_agree(run, way):
    found = best(run, WAYS[way])
    assert found["text"] == "black cat"
    assert row(run, f"input {WAYS[way]}")[0] == approx(found["score"], abs=1e-4)
    run(f"tune input --references reference {WAYS[way]} --iterations 0 -o tuned")
    assert ls.Weights.load("tuned").dot(found["features"]) == approx(found["score"])


@ways
def test_tuned_weights_go_back_in(run, write, way):
    write("a b chat noir\n", "input"), write("a b cat black\n", "reference")
    run(f"tune input --references reference {WAYS[way]} --iterations 3 -o tuned")
    flags = WAYS[way].partition(" --weights")[0]
    assert best(run, f"{flags} --weights tuned")["text"] == "a b cat black"


@ways
@pytest.mark.parametrize("flag", ["--max-span 1", "--lm {}=other.arpa", "--feature own:Echo"])
def test_a_flag_wins_in_each_command(run, toy_arpa, way, flag):
    shutil.copy(toy_arpa, "other.arpa")
    usual = best(run, WAYS[way])
    own = WAYS[way].replace(" --lm tiny.arpa", "") if "--lm" in flag else WAYS[way]
    flags = f"{own} {flag.format(MODELS.get(way, 'LanguageModel'))}"
    found = best(run, flags)
    assert found["features"] != usual["features"]
    assert row(run, f"input {flags}")[0] == approx(found["score"], abs=1e-4)
    run(f"tune input --references reference {flags} --iterations 1 -o tuned")


def test_a_span_limit_wins_though_it_is_the_usual_one(run, write):
    words = " ".join(f"w{number}" for number in range(12))
    write(f"{words} ||| {words.upper()} ||| 0-0 11-11 0-11 11-0\n", "pairs")
    write(f"{words}\n", "input"), write("PassThrough -99\n", "weights")
    write(f"[X] ||| {words} ||| long\n", "long.rules")
    write(
        "formalism=scfg\ngrammar=long.rules\nadd_pass_through_rules=1\nscfg_max_span_limit=12",
        "ini",
    )
    assert best(run, "--config ini --weights weights")["text"] == "long"
    assert best(run, "--config ini --weights weights --max-span 10")["text"] == words


@ways
def test_a_model_and_a_feature_can_see_the_source(run, way):
    flags = f"{WAYS[way]} --lm Length=own:Length --device cpu --feature own:Echo"
    features = best(run, flags)["features"]
    assert (features["Length"], features["Echo"]) == (
        approx(-6 * (math.log(10) if "moses" in way else 1)),
        0,
    )
    run(f"compare input {flags} --search left-to-right --beam 50")
    run(f"tune input --references reference {flags} --iterations 1")


@ways
def test_saved_forests_take_the_same_models_without_counting_them_twice(run, way):
    found = best(run, f"{WAYS[way]} --save-forests saved")
    flags = " ".join(WAYS[way].split()[2:]) if "--grammar" in WAYS[way] else WAYS[way]
    again = json.loads(run(f"decode --forests saved --json {flags}"))["translations"][0]
    assert (again["text"], again["score"]) == (found["text"], approx(found["score"], abs=1e-5))


@pytest.mark.parametrize("way", ["joshua", "joshua.config"])
def test_a_perfect_translation_with_joshuas_escapes_has_bleu_100(run, write, way):
    write("[ chat ] | x\n", "input"), write("[ cat ] | x\n", "reference")
    assert row(run, f"input {WAYS[way]} --references reference")[1] == 100


@pytest.mark.parametrize(
    "flags", ["--references a b", "--references a --references b", "--references both"]
)
def test_every_reference_counts(run, write, flags):
    write("x y chat noir\n", "input"), write("x y black cat\n\n", "a"), write("p q r s\n", "b")
    write("p q r s\tx y black cat\n", "both")
    assert row(run, f"input {WAYS['grammar']} {flags}")[1] == 100


def test_tune_takes_no_reference_for_its_input(command, samples, write):
    one, other = write("p q r s\n", "a"), write("x y black cat\n", "b")
    flags = "--config", "cdec.ini", "--iterations", 0, "--references", one, other
    done = command("tune", *flags, stdin="x y chat noir\n", cwd=samples)
    assert "dev BLEU 100.00" in done.stderr


def test_naming_the_default_beam_changes_no_tuning(run, write, toy, toy_arpa):
    flags = f"{toy}/toy.fr --grammar {toy}/toy.scfg --lm {toy_arpa} --references {toy}/toy.fr"
    assert run(f"tune {flags} --iterations 2") == run(f"tune {flags} --iterations 2 --beam 1500")


@pytest.mark.parametrize("command", ["decode", "compare", "tune --references reference"])
@pytest.mark.parametrize(
    ("flags", "named"),
    [
        ("--system system --config cdec.ini", "--system --config"),
        ("--system system --grammar cdec.rules", "--system --grammar"),
        ("--system system --format moses", "--system --format"),
        ("--config cdec.ini --no-glue", "--config --no-glue"),
        ("--grammar cdec.rules --glue joshua.glue --no-glue", "--glue --no-glue"),
        ("--system system --trees input --parser system", "--trees --parser"),
        ("--system system --symbols tiny.syms", "--symbols --lattices"),
    ],
)
def test_a_contradiction_names_both_flags(run, command, flags, named):
    name, _, rest = command.partition(" ")
    [message] = run(f"{name} input {rest} {flags}", status=1).splitlines()
    assert all(flag in message for flag in named.split())


@pytest.mark.parametrize("way", ["system", "grammar"])
@pytest.mark.parametrize(
    ("text", "cause"),
    [("chat the\nnoir the\n", "shares no word"), ("cat C1\n", "none of its classes")],
)
def test_a_word_map_that_cannot_fit_is_refused(run, write, way, text, cause):
    write(text.replace("chat", "Katze").replace("noir", "schwarz"), "map")
    assert cause in run(f"decode input {WAYS[way]} --lm C=tiny.arpa --word-map C=map", status=1)


@pytest.mark.parametrize(
    "flags",
    [
        "--config inner/cdec.ini",
        "--sentence-grammars --weights cdec.weights --grammar-folder inner",
    ],
)
def test_input_names_only_grammars_in_named_folders(run, write, tmp_path, flags):
    (tmp_path / "inner").mkdir()
    shutil.copy("cdec.ini", "inner"), write("[X] ||| zut ||| darn\n", "outer.rules")
    (tmp_path / "inner/link").symlink_to(tmp_path / "outer.rules")
    for path in ("outer.rules", "inner/../outer.rules", "inner/link", "absent"):
        write(f'<seg grammar="{path}"> zut </seg>\n', "input")
        assert "in no folder that input may name" in run(f"decode input {flags}", status=1)
    write('<seg grammar="outer.rules"> zut </seg>\n', "input")
    assert run(f"decode input {flags} --grammar-folder .") == "darn\n"
    write("a secret\n", "inner/notes"), write('<seg grammar="inner/notes"> zut </seg>\n', "input")
    error = run(f"decode input {flags}", status=1)
    assert "notes, line 1: not a usable rule" in error
    assert "secret" not in error
