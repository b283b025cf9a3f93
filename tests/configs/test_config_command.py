"""`lmsearch decode --config`, and what holds for a configuration of any kind."""

import os
import pickle

import pytest

import lmsearch as ls

CONFIGS = ["cdec.ini", "joshua.config", "moses.ini"]


@pytest.fixture(autouse=True)
def in_samples(samples, monkeypatch):
    monkeypatch.chdir(samples)


@pytest.mark.parametrize("name", CONFIGS)
def test_the_command_prints_what_python_finds(command, name):
    lines = ['<seg id="s7"> le chat noir </seg>', "chat " * 1001, "le chat"]
    done = command("decode", "--config", name, "--kbest", 1, "--threads", 2, stdin="\n".join(lines))
    first, _, last = (line.split(" ||| ") for line in done.stdout.splitlines())
    assert (first[:2], last[:2]) == (["s7", "the black cat"], ["2", "the cat"])
    assert float(first[3]) == pytest.approx(
        ls.Configuration.load(name).translate(lines[0]).best.score
    )
    assert ("maxlen" if "joshua" in name else "line 2: the sentence has 1,001") in done.stderr


@pytest.mark.parametrize("name", CONFIGS)
@pytest.mark.parametrize("search", [ls.LeftToRight(), ls.CoarseToFine(), ls.CubePruning()])
def test_every_search_takes_its_forests(name, search):
    config, line = ls.Configuration.load(name), "le chat noir de Anna"
    found, exact = (config.translate(line, each).best for each in (search, ls.Exhaustive()))
    assert found.score == pytest.approx(exact.score) == config.weights.dot(found.features)


@pytest.mark.parametrize("name", CONFIGS)
def test_as_windows_saves_it(samples, write, name):
    text = "\ufeff" + (samples / name).read_text().replace("\n", " \t\r\n\r\n")
    plain, saved = (ls.Configuration.load(path) for path in (name, write(text.rstrip())))
    assert saved.translate("le chat noir").kbest(5) == plain.translate("le chat noir").kbest(5)


@pytest.mark.parametrize("name", CONFIGS)
def test_other_weights_survive_a_pickle_opened_elsewhere(name, tmp_path):
    plain = ls.Configuration.load(name)
    plain.weights.save(tmp_path / "weights")
    assert ls.Configuration.load(name, weights=tmp_path / "weights").weights == plain.weights
    doubled = ls.Configuration.load(name, weights={k: 2 * v for k, v in plain.weights.items()})
    os.chdir(tmp_path)
    score = pickle.loads(pickle.dumps(doubled)).translate("le chat").best.score
    assert score == pytest.approx(2 * plain.translate("le chat").best.score)


def test_weights_and_models_from_the_command(command, write):
    options = ["--config", "cdec.ini", "--lm", "Other=tiny.arpa", "--kbest", 1]
    weights = write("LanguageModel 0\nOther 1\nPassThrough -99\n")
    done = command("decode", *options, "--weights", weights, stdin="le chat\n")
    expected = ls.load("tiny.arpa").score("the cat")
    assert float(done.stdout.split(" ||| ")[3]) == pytest.approx(expected)


def test_a_list_needs_the_flag_and_a_bad_line_has_a_place(command, samples, write):
    config = write((samples / "cdec.ini").read_text() + "k_best=10\n")
    done = command("decode", "--config", config, stdin="le chat\n((('le',0,1\n", status=1)
    assert done.stdout == "the cat\n"
    assert "'k_best=10': only --kbest prints a list" in done.stderr
    assert "error: standard input, line 2: " in done.stderr


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--goal", "S"], "--config has its own rules, so --goal is unused"),
        (["--system", "."], "--system has its own rules, so --config is unused"),
        (["--format", "joshua"], "--config has moses's conventions, but --format says joshua"),
    ],
)
def test_options_that_contradict_it_are_refused(command, options, cause):
    assert cause in command("decode", "--config", "moses.ini", *options, status=1).stderr


def test_a_file_of_another_kind_is_refused():
    with pytest.raises(ls.FormatError, match=r"expected a moses\.ini"):
        ls.Configuration.load("cdec.rules")
    with pytest.raises(ls.InputError, match="grammar= is only for cdec"):
        ls.Configuration.load("moses.ini").parse('<seg grammar="moses.rules"> le </seg>')
