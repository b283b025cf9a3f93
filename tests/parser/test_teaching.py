"""Learning from a teacher's trees of plain text."""

from dataclasses import replace

import pytest

import lmsearch as ls
from lmsearch.trees import evaluate, read_trees

torch = pytest.importorskip("torch")

from lmsearch.parser import Parser, Settings, train  # noqa: E402
from lmsearch.parser.learning import trainer  # noqa: E402

torch.set_num_threads(1)

TINY = Settings.preset("tiny", epochs=15)
GOLD = [0, 13]  # Between them, these trees have every label.


@pytest.fixture(scope="module")
def trees(toy):
    return read_trees(toy / "toy.trees")


@pytest.fixture(scope="module")
def teacher(trees, tmp_path_factory):
    path = tmp_path_factory.mktemp("teacher")
    train(trees, trees, path, Settings.preset("tiny"), device="cpu")
    return path


@pytest.fixture
def gold(trees):
    return [trees[n] for n in GOLD]


@pytest.fixture
def text(trees):
    return [" ".join(tree.words) for tree in trees]


@pytest.fixture
def parsed(monkeypatch):
    """Every sentence that any parser is given."""
    sentences, pipeline = [], Parser._pipeline

    def spied(self, given, tags=None):
        sentences.extend(given := list(given))
        return pipeline(self, given, tags)

    monkeypatch.setattr(Parser, "_pipeline", spied)
    return sentences


def test_a_student_learns_what_only_the_teacher_knows(trees, gold, teacher, text):
    settings = Settings.preset("tiny")
    alone = train(gold, trees[-2:], None, settings, device="cpu")
    student = train(gold, trees[-2:], None, settings, teacher=teacher, unlabelled=text)
    assert evaluate(trees, alone.parse_batch(text)).f1 < 90
    assert evaluate(trees, student.parse_batch(text)).f1 > 95


def test_the_teacher_parses_each_new_sentence_once_even_across_a_kill(
    trees, gold, teacher, text, parsed, tmp_path, monkeypatch
):
    def run(name):
        train(gold, trees[1:2], tmp_path / name, TINY, teacher=teacher, unlabelled=["", *text * 2])
        return {path.name: path.read_bytes() for path in (tmp_path / name).iterdir()}

    whole, run_epoch = run("whole"), trainer.Trainer.run_epoch

    def killed(self, progress, advance):
        if progress.epoch == 3:
            raise KeyboardInterrupt
        return run_epoch(self, progress, advance)

    parsed.clear()
    with monkeypatch.context() as patch:
        patch.setattr(trainer.Trainer, "run_epoch", killed)
        with pytest.raises(KeyboardInterrupt):
            run("killed")
    assert run("killed") == whole
    assert len(whole) == 2
    counts = [parsed.count(tree.words) for tree in trees]
    assert counts == [0, TINY.epochs, *[1] * 11, 0]  # The dev tree is parsed only to be scored.


def test_other_text_makes_another_run(gold, teacher, text, tmp_path):
    settings = replace(TINY, epochs=1)
    train(gold, gold, tmp_path, settings, teacher=teacher, unlabelled=text)
    for other in ({}, {"teacher": teacher, "unlabelled": text[:5]}):
        with pytest.raises(ls.InputError, match="--overwrite"):
            train(gold, gold, tmp_path, settings, **other)


def test_a_teachers_encoder_gives_vectors_to_words_that_no_text_has(trees, bert):
    teacher = train(trees, trees, None, replace(TINY, epochs=1, encoder=str(bert)))
    without = [tree for tree in trees if "avec" not in tree.words] + [
        ls.Tree.parse("(S (NP (N Anna)) (VP (V (AUX a) (PART vu))))")
    ]
    options = {"teacher": teacher, "unlabelled": ["Anna dort"]}
    student = train(without, without, None, replace(TINY, epochs=1), **options)
    assert "avec" in student._network.lexicon.words


def test_bad_lessons_are_refused_before_training(trees, gold, teacher, text, write, tmp_path):
    renamed = [ls.Tree.parse(str(tree).replace("(PP", "(PREP")) for tree in gold]
    tagged = train(gold, gold, None, replace(TINY, epochs=1, tag_size=4))
    for treebank, tutor, unlabelled, message in [
        (renamed, teacher, text, "only the teacher has PP; only the treebank has PREP"),
        (gold, teacher, write("\n \n", "blank.txt"), r"blank\.txt: the unlabelled text is empty"),
        (gold, teacher, [], "no sentence"),
        (gold, teacher, [text[0]], "no sentence that the treebank lacks"),
        (
            gold,
            teacher,
            write("a\n" + "a " * 5001, "long.txt"),
            r"txt, line 2: .* over the limit",
        ),
        (gold, teacher, None, "both or neither"),
        (gold, None, text, "both or neither"),
        (gold, tagged, text, "needs tags"),
    ]:
        with pytest.raises(ls.Error, match=message):
            train(treebank, gold, tmp_path / "model", TINY, teacher=tutor, unlabelled=unlabelled)
        assert not (tmp_path / "model").exists()


def test_the_command_takes_a_teacher_and_several_texts(command, toy, teacher, write, tmp_path):
    texts = write("Le chat dort\n", "one"), write("La femme lit un livre\n", "two")
    treebank = "--train", toy / "toy.trees", "--dev", toy / "toy.trees"
    lesson = "--teacher", teacher, "--unlabelled", *texts
    command("parser", "train", *treebank, *lesson, "--epochs", 1, "-o", tmp_path / "model")
    student = Parser.load(tmp_path / "model")
    assert student.settings == Settings.preset("student", epochs=1)
    assert {"dort", "lit"} <= set(student._network.lexicon.words)  # Each was seen once before.
