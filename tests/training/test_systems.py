"""`train`, the systems that it makes, and the three commands."""

import json
import pickle
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import pytest

import lmsearch as ls
from lmsearch._util.files import read_lines
from lmsearch.training import Extractor, Limits, System, pipeline, train, tuning

SENTENCE, TRANSLATION = "la femme lit un livre rouge", "the woman reads a red book"


@pytest.fixture(scope="module")
def toy_train(toy_bitext, toy_dev):
    def toy_train(folder, **options):
        options = {"alignments": toy_bitext[2], "iterations": 2, **options}
        return train(*toy_bitext[:2], *toy_dev, folder, **options)

    return toy_train


@pytest.fixture(scope="module")
def trained(toy_train, tmp_path_factory):
    toy_train(folder := tmp_path_factory.mktemp("system"))
    return folder


@pytest.fixture
def copy(trained, tmp_path):
    return shutil.copytree(trained, tmp_path / "copy")


@pytest.fixture(scope="module")
def bitext_flags(toy_bitext):
    return "--source", toy_bitext[0], "--target", toy_bitext[1], "--alignments", toy_bitext[2]


@pytest.fixture(scope="module")
def train_flags(bitext_flags, toy_dev):
    return "train", *bitext_flags, "--dev-source", toy_dev[0], "--dev-target", toy_dev[1]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_system_can_be_moved_shared_and_pickled(copy, toy_dev):
    system = System.load(copy.rename(copy.with_name("moved")))
    sentences = [SENTENCE, *toy_dev[0].read_text("utf-8").splitlines()] * 3
    expected = [system.translate(sentence).best for sentence in sentences]
    assert expected[0].text == TRANSLATION
    assert expected[0].alignment == ((0, 0), (1, 1), (2, 2), (3, 3), (4, 5), (5, 4))
    with ThreadPoolExecutor(4) as pool:
        results = pool.map(pickle.loads(pickle.dumps(system)).translate, sentences)
        assert [result.best for result in results] == expected


def test_a_system_of_version_1_opens(stored):
    assert System.load(stored / "v1.system").translate("chat noir").best.text == "black cat"


def test_loading_a_system_imports_no_extra(trained):
    script = (
        "import sys; from lmsearch.training import System\n"
        f"System.load({str(trained)!r}).translate('le chat'); print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"torch", "sacrebleu", "eflomal", "rich"} & set(modules)


def test_given_models_are_copied_in(toy_train, toy_arpa, tmp_path):
    classes = {"cat": "N", "dog": "N", "the": "D", "<unk>": "X"}
    mapped = ls.MappedModel(ls.estimate(["D N X", "X N"], 2, smoothing="witten-bell"), classes)
    path = shutil.copy(toy_arpa, tmp_path / "lm")
    toy_train(tmp_path / "system", lm={"LanguageModel": ls.load(path), "Classes": mapped})
    path.unlink()
    system = System.load(tmp_path / "system")
    best = system.translate("le chien dort").best
    assert best.features["Classes"] == pytest.approx(mapped.score(best.text))
    assert best.features["LanguageModel"] == pytest.approx(ls.load(toy_arpa).score(best.text))


def test_a_parser_makes_it_tree_to_string(toy_train, stored, tmp_path):
    pytest.importorskip("torch")
    system = toy_train(tmp_path / "system", parser=stored / "v1-spans.parser", device="cpu")
    best = system.translate("le chat dort").best
    assert best.text == "the cat sleeps"
    assert best.tree.label == system.extractor.source_trees(["le chat dort"])[0].label != "X"
    assert system.translate("").best.text == ""


def test_the_command_parses_ahead_and_translates_as_python_does(
    toy_train, stored, command, tmp_path
):
    pytest.importorskip("torch")
    system = toy_train(tmp_path / "system", parser=stored / "v1-spans.parser", device="cpu")
    lines = ["le chat dort", "", SENTENCE]
    expected = [system.translate(line).best.text for line in lines]
    text = "".join(f"{line}\n" for line in ["le " * 1001, *lines])
    done = command("decode", "--system", tmp_path / "system", "--device", "cpu", stdin=text)
    assert done.stdout.splitlines() == ["", *expected]
    assert "line 1:" in done.stderr


def test_any_token_is_a_word_of_a_system(write, tmp_path):
    source, target = write("[X] ||| <s> a\n", "source"), write("||| </s> [1] <unk>\n", "target")
    links = write("0-0 1-1 2-2 3-3\n")
    system = train(source, target, source, target, tmp_path / "s", alignments=links, iterations=1)
    assert system.translate("[X] ||| <s> a").best.text == "||| </s> [1] <unk>"


def test_an_interrupted_run_leaves_the_earlier_system_and_is_resumed(
    toy_train, copy, tmp_path, monkeypatch
):
    def interrupt(*_):
        raise KeyboardInterrupt

    before, expected = contents(copy), toy_train(tmp_path / "other", order=2)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr(tuning, "_fit", interrupt)
        toy_train(copy, order=2)
    assert before.items() <= contents(copy).items()
    assert System.load(copy).models["LanguageModel"].order == 5

    monkeypatch.setattr(pipeline, "index_of", interrupt)
    system = toy_train(copy, order=2)
    assert (system.weights, system.models["LanguageModel"].order) == (expected.weights, 2)
    assert len(list(copy.iterdir())) == 2
    assert list(before.keys() & contents(copy).keys()) == [copy / "system.json"]


def test_the_command_goes_on_after_a_kill(command, train_flags, tmp_path):
    flags = [*map(str, train_flags), "-o", str(tmp_path / "system")]
    arguments = [sys.executable, "-m", "lmsearch", *flags, "--iterations", "100000"]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as child:
        next(line for line in child.stderr if line.startswith("iteration 2/"))
        child.send_signal(signal.SIGKILL)
    with pytest.raises(ls.FormatError, match="its training did not finish"):
        System.load(tmp_path / "system")
    done = command(*flags, "--iterations", 2)
    assert "indexing" not in done.stderr
    assert "afresh" not in done.stderr
    assert done.stdout == f"dev BLEU {System.load(tmp_path / 'system').dev_bleu:.2f}\n"


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"dev_target": "short"}, r"toy.dev.fr, line 2: \S+short has no such line"),
        ({"dev_target": []}, "has no references"),
        ({"target": "short", "alignments": None}, r"toy.train.fr, line 2: \S+short has no such"),
        ({"alignments": "short"}, "short, line 1: the link 0-99 is outside"),
        ({"order": 17}, "above the limit"),
        ({"order": 3, "lm": "short"}, "cannot go with a model"),
        ({"lm": "short"}, "short"),
        ({"device": "cpu"}, "a device is for a parser"),
        ({"seed": -1}, "the seed must be at least 0"),
    ],
)
def test_bad_input_is_found_before_any_work(toy_bitext, toy_dev, write, tmp_path, changes, message):
    names = "source", "target", "alignments", "dev_source", "dev_target"
    options = dict(zip(names, [*toy_bitext, *toy_dev], strict=True))
    options |= {k: write("0-99\n", v) if v == "short" else v for k, v in changes.items()}
    with pytest.raises(ls.InputError, match=message):
        train(folder=tmp_path / "system", **options)
    assert not (tmp_path / "system").exists()


def test_a_folder_of_other_files_is_left_alone(toy_train, write, tmp_path):
    write("mine", "notes")
    with pytest.raises(ls.InputError, match="holds other files and no system"):
        toy_train(tmp_path)
    with pytest.raises(ls.FormatError, match="not a system"):
        System.load(tmp_path)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"version": 2}, "has version 2, but this release reads 1; upgrade"),
        ({"format": "other"}, "not the description of a system"),
        ({"parts": "../elsewhere"}, "names no folder of parts"),
        ({"limits": {"max_span": 1000}}, "damaged: max_span"),
        ({"weights": {"F": "x"}}, "damaged: the weight 'F'"),
        ({"models": [{"name": None, "word_map": False}]}, "the file is damaged"),
        ({"models": [{}]}, "damaged: it lacks"),
    ],
)
def test_a_wrong_description_is_named(copy, changes, message):
    path = copy / "system.json"
    path.write_text(json.dumps(json.loads(path.read_bytes()) | changes))
    with pytest.raises(ls.FormatError, match=message):
        System.load(copy)


@pytest.mark.parametrize(
    "damage", [lambda b: b"", lambda b: b[:-64], lambda b: b[:-70] + b"x" * 70]
)
def test_a_damaged_index_is_named(copy, damage):
    [path] = copy.glob("*/bitext.index")
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(ls.FormatError, match=r"bitext\.index: the index is damaged"):
        System.load(copy)


def test_extract_and_tune_are_the_steps_of_train(command, bitext_flags, toy_dev, trained, tmp_path):
    rules, start, tuned = (tmp_path / name for name in ("rules.gz", "start", "tuned"))
    ls.Weights({"LanguageModel": 1, **pipeline.FIRST_WEIGHTS}).save(start)
    command("extract", toy_dev[0], *bitext_flags, "-o", rules)
    [lm] = trained.glob("*/*.lms")
    flags = "--references", toy_dev[1], "--lm", lm, "--weights", start, "--iterations", 2
    done = command("tune", toy_dev[0], *flags, "--grammar", rules, "-o", tuned)
    assert "iteration 2/2: dev BLEU" in done.stderr
    assert dict(ls.Weights.load(tuned)) == pytest.approx(dict(System.load(trained).weights))
    assert ls.Weights.load(tuned) != ls.Weights.load(start)
    assert sorted(tmp_path.iterdir()) == [rules, start, tuned]

    marked = command("extract", toy_dev[0], *bitext_flags, "--sentence-grammars", tmp_path / "g")
    again = command("tune", "--sentence-grammars", *flags, stdin=marked.stdout)
    assert again.stdout == tuned.read_text()

    done = command("tune", *flags, "--grammar", rules, stdin="le chat\n", status=1)
    assert "toy.dev.en, line 2: standard input has no such line" in done.stderr


def test_extracted_tree_rules_go_with_the_parser_or_its_saved_trees(
    command, bitext_flags, stored, write, toy_arpa
):
    pytest.importorskip("torch")
    flags = "extract", *bitext_flags, "--parser", stored / "v1-spans.parser", "--device", "cpu"
    trees, text = write("", "trees"), "le chat dort\n\n"
    rules = write(command(*flags, "--save-trees", trees, stdin=text).stdout, "rules")
    weights = write("LanguageModel 1\nEgivenFCoherent -1\nPassThrough -9\n", "weights")
    decode = "decode", "--grammar", rules, "--lm", toy_arpa, "--weights", weights, "--kbest", 1
    saved = command(*decode, "--trees", trees, stdin=text).stdout
    assert saved.startswith("0 ||| the cat sleeps |||")
    assert command(*decode, *flags[-4:], stdin=text).stdout == saved


def test_training_again_removes_only_its_own_files(toy_train, copy):
    [parts] = copy.glob("parts-*")
    mine = [copy / "parts-20240131/a", parts / "notes", copy / "unfinished-training/b"]
    for path in mine:
        path.parent.mkdir(exist_ok=True)
        path.write_text("mine")
    toy_train(copy)
    names = {path.name for path in contents(copy).keys() - mine}
    assert set(mine) < contents(copy).keys()
    assert (names, len(contents(copy))) == ({"system.json", "bitext.index", "model0.lms"}, 6)


def test_a_second_run_into_a_folder_is_refused_at_once(
    command, train_flags, toy_train, copy, monkeypatch
):
    def second_run(*_):
        before = contents(copy)
        assert "another run is writing to" in command(*train_flags, "-o", copy, status=1).stderr
        assert contents(copy) == before
        raise KeyboardInterrupt

    monkeypatch.setattr(tuning, "_fit", second_run)
    with pytest.raises(KeyboardInterrupt):
        toy_train(copy)


def test_a_pickle_does_not_follow_a_folder_that_is_trained_again(toy_train, copy):
    pickled = pickle.dumps(System.load(copy))
    toy_train(copy, order=2)
    with pytest.raises(ls.InputError, match="has changed since it was pickled"):
        pickle.loads(pickled)


def test_a_second_extraction_leaves_the_first_ones_grammars(
    command, bitext_flags, toy_arpa, write, tmp_path
):
    flags = "extract", *bitext_flags, "--sentence-grammars", tmp_path / "grammars"
    marked = "".join(command(*flags, stdin=text).stdout for text in ("chat\n", "femme\n"))
    flags = (
        "decode",
        "--sentence-grammars",
        "--weights",
        write("PassThrough -9\nEgivenFCoherent -1"),
    )
    assert command(*flags, stdin=marked).stdout == "cat\nwoman\n"


@pytest.mark.parametrize("span", [3, 15, 20])
def test_extracted_rules_carry_their_span_limit(toy_bitext, tmp_path, span):
    extractor, sentence = Extractor(*toy_bitext, limits=Limits(max_span=span)), f"{SENTENCE} " * 4
    extractor.save_rules(tmp_path / "rules", [sentence])
    loaded, added = (
        ls.Grammar.load(tmp_path / "rules"),
        ls.Grammar.load([]).with_rules(tmp_path / "rules"),
    )
    edges = [grammar.parse(sentence).edge_count for grammar in (extractor, loaded, added)]
    assert edges == [loaded.parse(sentence, span).edge_count] * 3


def test_a_span_limit_wins_over_a_systems(trained, tmp_path):
    system, sentence = System.load(trained), f"{SENTENCE} " * 4
    edges = [system.replace(max_span=span).parse(sentence).edge_count for span in (10, 15, 20)]
    assert edges[0] < edges[1] == system.parse(sentence).edge_count < edges[2]


def test_a_map_of_the_source_language_is_refused(toy_train, toy_lm, tmp_path):
    with pytest.raises(ls.InputError, match="map of C shares no word with the target language"):
        toy_train(tmp_path / "system", lm={"C": ls.MappedModel(toy_lm, {"chat": "cat"})})


def test_alignments_are_saved_line_for_line(toy_bitext, toy_dev, write, tmp_path):
    source, target, links = (
        write("\n" + path.read_text("utf-8"), path.name) for path in toy_bitext
    )
    options = {"alignments": links, "iterations": 0, "save_alignments": tmp_path / "saved"}
    with pytest.warns(ls.DataWarning, match="skipped 1 of"):
        train(source, target, *toy_dev, tmp_path / "system", **options)
    found, given = (
        [set(x.split()) for x in p.read_text().splitlines()] for p in (tmp_path / "saved", links)
    )
    assert found == given


def test_a_system_aligns_new_text(command, trained):
    pytest.importorskip("eflomal")
    text = f"{SENTENCE} ||| {TRANSLATION}\n\nchat noir ||| black cat\n"
    done = command("align", "--system", trained, "--source", "-", stdin=text)
    first, blank, _ = done.stdout.splitlines()
    assert {"1-1", "2-2", "4-5", "5-4"} <= set(first.split())
    assert not blank


def test_training_on_real_text_beats_its_first_weights(data, write, tmp_path):
    def head(name, count):
        with read_lines(data / "multi30k" / name) as lines:
            return write("".join(f"{line}\n" for line in islice(lines, count)), name[:9])

    source, target, links = (head(f"train.{side}.xz", 3000) for side in ("en", "de", "align"))
    dev = head("val.en", 100), head("val.de", 100)
    system = train(source, target, *dev, tmp_path / "system", alignments=links, iterations=2)
    test = [head(f"test2016.{side}", 100).read_text("utf-8").splitlines() for side in ("en", "de")]

    def bleu(weights):
        forests = system.parse_batch(test[0])
        return (
            ls.compare(forests, system.models, weights, [ls.Auto], [300], references=test[1])
            .rows[0]
            .bleu
        )

    assert bleu(system.weights) > max(20, bleu({"LanguageModel": 1, **pipeline.FIRST_WEIGHTS}))
