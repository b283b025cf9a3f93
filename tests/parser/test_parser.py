"""The parser: training, parsing and its files."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import lmsearch as ls
from lmsearch.trees import evaluate, read_trees, simplify

torch = pytest.importorskip("torch")

from lmsearch.parser import Parser, Settings, train  # noqa: E402
from lmsearch.parser.batches import Batcher  # noqa: E402
from lmsearch.parser.layers import BiLSTM  # noqa: E402
from lmsearch.parser.learning import trainer  # noqa: E402
from lmsearch.parser.lexicon import Lexicon  # noqa: E402
from lmsearch.parser.split_network import rank_loss  # noqa: E402

torch.set_num_threads(1)

TINY = Settings.preset("tiny", epochs=15)
SMALL_PAPER = {"word_size": 32, "tag_size": 16, "hidden_size": 48, "head_size": 64, "layers": 1}
SMALL_PAPER |= {"upper_layers": 1, "batch_sentences": 2, "min_count": 1, "learning_rate": 0.005}
SMALL_PAPER |= {"dropout": 0.0, "word_dropout": 0.0, "schedule": "linear", "momentum": 0.9}


@pytest.fixture(scope="module")
def trees(toy):
    return read_trees(toy / "toy.trees")


@pytest.fixture(scope="module")
def folder(trees, tmp_path_factory):
    path = tmp_path_factory.mktemp("parser")
    train(trees, trees, path, TINY, device="cpu")
    return path


@pytest.fixture(scope="module")
def parser(folder):
    return Parser.load(folder, device="cpu")


@pytest.mark.parametrize(
    "settings",
    [Settings.preset("tiny"), Settings.preset("paper", epochs=60, **SMALL_PAPER)],
    ids=["spans", "gaps"],
)
def test_a_small_model_overfits_twenty_trees(data, settings):
    gum = read_trees(data / "treebanks/gum/dev.mrg.gz")
    twenty = [tree for tree in gum if len(tree.words) < 16][:20]
    parser = train(twenty, twenty, None, settings, device="cpu")
    tags = [tree.tags for tree in twenty] if settings.tag_size else None
    assert evaluate(twenty, parser.parse_batch([tree.words for tree in twenty], tags)).f1 > 95


@pytest.mark.parametrize("change", [{"upper_layers": 0}, {"loss": "squared"}, {"tag_size": 0}])
def test_the_papers_ablations_learn(trees, change):
    settings = Settings.preset("paper", epochs=30, **SMALL_PAPER | change)
    assert train(trees, trees, None, settings).dev_f1 > 80


def test_the_rank_loss_is_the_mean_hinge_over_unequal_pairs():
    distances = torch.tensor([[0.5, 0.0, 2.0], [1.0, 3.0, 9.0]])
    heights = torch.tensor([[2, 1, 1], [1, 2, 0]])
    assert rank_loss(distances, heights).item() == approx((0.5 + 2.5 + 0) / 3)


def read_alone(layer, row):
    """A BiLSTM's two directions over one row that has no padding."""
    return layer.ahead(row)[0], layer.back(row.flip(0))[0].flip(0)


@given(st.lists(st.integers(1, 6), min_size=1, max_size=5))
def test_a_padded_batch_is_read_as_each_row_is_alone(lengths):
    torch.manual_seed(0)
    layer, inputs = BiLSTM(3, 2), torch.randn(len(lengths), max(lengths), 3)
    for row, found, size in zip(inputs, layer(inputs, torch.tensor(lengths)), lengths, strict=True):
        torch.testing.assert_close(found[:size], torch.cat(read_alone(layer, row[:size]), dim=1))


@given(st.lists(st.text("achtLé", min_size=1, max_size=20), min_size=1, max_size=12))
def test_words_are_spelled_together_as_each_is_alone(parser, words):
    network = parser._network
    embedder = network.embedder
    forms = Batcher([" ".join(words)], None, network.lexicon).batch(np.arange(1)).form_characters
    for characters, found in zip(forms, embedder._spell(forms), strict=True):
        ahead, back = read_alone(embedder.speller, embedder.characters(characters[characters > 0]))
        torch.testing.assert_close(found, torch.cat([ahead[-1], back[0]]))


def test_a_batch_numbers_words_characters_and_tags():
    lexicon = Lexicon(["ab"], ["a", "b"], ["N"], ["@"], None)
    long = "a" * 7 + "??" + "b" * 7
    batch = Batcher([f"Ab {long} Ab", "ab"], ["N V N", "N"], lexicon).batch(np.arange(2))
    assert batch.lengths.tolist() == [3, 1]
    assert batch.forms.tolist() == [[2, 4, 5, 4, 3], [2, 6, 3, 0, 0]]
    assert batch.tags.tolist() == [[2, 4, 1, 4, 3], [2, 4, 3, 0, 0]]
    assert batch.form_words.tolist() == [0, 1, 2, 3, 4, 1, 4]
    spelled = [[1], [1], [2], [3], [1, 5], [4] * 7 + [5] * 7, [4, 5]]
    assert batch.form_characters.tolist() == [row + [0] * (14 - len(row)) for row in spelled]


def test_word_vectors_start_the_embeddings(trees, write):
    vectors = write("2 3\nChat 1 2 3\n. . . 0 0 0\nlicorne 4 5 6\n")
    settings = replace(TINY, epochs=1, word_vectors=str(vectors), learning_rate=0.0)
    network = train(trees, trees, None, settings)._network
    rows = [network.lexicon.word_numbers[word] for word in ("chat", "licorne")]
    assert network.embedder.words.weight[rows].tolist() == [[1, 2, 3], [4, 5, 6]]
    with pytest.raises(ls.FormatError, match="line 2"):
        train(trees, trees, None, replace(settings, word_vectors=str(write("a 1 2\nb 1\n"))))


def test_a_pretrained_encoder_is_stored_with_the_model(trees, bert, tmp_path):
    settings = replace(TINY, epochs=8, encoder=str(bert))
    trained = train(trees, trees, tmp_path / "model", settings)
    shutil.rmtree(bert)
    sentences = [tree.words for tree in trees]
    assert Parser.load(tmp_path / "model").parse_batch(sentences) == list(
        map(trained.parse, sentences)
    )
    assert trained.dev_f1 > 80


def test_a_killed_run_resumes_to_the_same_model(trees, folder, tmp_path, monkeypatch):
    epochs, run_epoch = [], trainer.Trainer.run_epoch

    def counted(self, progress, advance):
        epochs.append(progress.epoch)
        if len(epochs) == 4:
            raise KeyboardInterrupt
        return run_epoch(self, progress, advance)

    monkeypatch.setattr(trainer.Trainer, "run_epoch", counted)
    with pytest.raises(KeyboardInterrupt):
        train(trees, trees, tmp_path, TINY, device="cpu")
    assert Parser.load(tmp_path).parse("Le chat").words == ("Le", "chat")
    for overwrite in (True, False):
        train(trees, trees, tmp_path, TINY, device="cpu", overwrite=overwrite)
    assert epochs == [0, 1, 2, 3, *range(3, TINY.epochs)]
    assert {p.name: p.read_bytes() for p in tmp_path.iterdir()} == {
        p.name: p.read_bytes() for p in folder.iterdir()
    }


def test_another_runs_model_is_overwritten_only_when_asked(trees, folder, tmp_path):
    with pytest.raises(ls.InputError, match="--overwrite"):
        train(trees[1:], trees, folder, TINY)
    copy, other = shutil.copytree(folder, tmp_path / "copy"), replace(TINY, epochs=1)
    assert train(trees, trees, copy, other, overwrite=True).settings == other


def test_a_network_that_cannot_be_allocated_is_a_memory_error(trees):
    with pytest.raises(MemoryError):
        train(trees, trees, None, replace(TINY, word_size=10**14))


def test_a_bracket_inside_a_token_reads_back(parser):
    assert ls.Tree.parse(str(parser.parse("Le f(x) ) dort"))).words == ("Le", "f(x)", ")", "dort")


def test_a_tree_does_not_depend_on_its_batch(parser, trees):
    sentences = [trees[n].words[: 1 + 5 * n % 9] for n in range(len(trees))] + [trees[0].words * 9]
    assert parser.parse_batch(sentences) == list(map(parser.parse, sentences))


@pytest.mark.parametrize(
    "settings", [TINY, Settings.preset("paper", epochs=30, **SMALL_PAPER | {"tag_size": 0})]
)
def test_lone_words_and_wrappers_over_several_children(settings):
    texts = [
        "(ROOT (N one))",
        "(ROOT (NP (N two)))",
        "(ROOT (NP (N a)) (VP (V b) (N c)))",
        "( (-NONE- *))",
    ]
    trees = list(map(ls.Tree.parse, texts))
    parser = train(trees * 2, trees, None, settings)
    assert [str(parser.parse(word)) for word in ("one", "two")] == texts[:2]
    assert set(parser.parse("a b c").brackets) > set(simplify(trees[2]).brackets)


def test_the_command_keeps_a_line_for_each_line(command, folder, parser):
    lines = ["Le  chat   dort", "", "chat " * 1500, "chat " * 5001, "Le chat dort"]
    done = command("parser", "parse", "--model", folder, "--threads", 1, stdin="\n".join(lines))
    spaced, empty, long, too_long, plain = done.stdout.splitlines()
    assert spaced == plain == str(parser.parse("Le chat dort"))
    assert empty == too_long == ""
    assert len(ls.Tree.parse(long).words) == 1500
    assert "line 4: the sentence has 5,001 words" in done.stderr


def test_training_and_decoding_from_the_shell(command, toy, toy_arpa, tmp_path):
    trees, model = toy / "toy.trees", tmp_path / "model"
    options = ["--preset", "tiny", "--epochs", 20, "--threads", 1, "--set", "seed=0"]
    done = command("parser", "train", "--train", trees, "--dev", trees, "-o", model, *options)
    assert done.stdout == "F1 100.00\n"
    assert "epoch 20/20" in done.stderr
    done = command(
        *("decode", "--lm", toy_arpa, "--weights", toy / "toy.weights"),
        *("--grammar", toy / "toy.t2s", "--parser", model),
        stdin="Le garçon a vu l'homme avec un télescope\n\n",
    )
    assert done.stdout == "the boy used a telescope to see the man\n\n"


def test_given_tags_are_kept_and_checked(parser):
    assert parser.parse("Le chat", "X Y").tags == ("X", "Y")
    with pytest.raises(ls.InputError, match="one tag for each word"):
        parser.parse("Le chat", "X")


def test_a_missing_device_says_what_to_do(folder):
    with pytest.raises(ls.InputError, match="--device cpu"):
        Parser.load(folder, device="cuda:99")


@pytest.mark.parametrize("kind", ["spans", "gaps"])
def test_stored_models_still_open(stored, kind):
    parser = Parser.load(stored / f"v1-{kind}.parser", device="cpu")
    assert str(parser.parse("Le chat dort")) == "(S (NP (D Le) (N chat)) (VP (V dort)))"


@pytest.mark.parametrize("kind", ["spans", "gaps"])
def test_stored_checkpoints_still_resume(stored, kind, tmp_path, monkeypatch):
    """Each has one epoch to go, which is too few to learn the trees afresh."""
    texts = [
        "(S (NP (D Le) (N chat)) (VP (V dort)))",
        "(S (NP (N Anna)) (VP (V voit) (NP (D le) (N chat))))",
    ]
    trees, epochs, run_epoch = list(map(ls.Tree.parse, texts)), [], trainer.Trainer.run_epoch

    def counted(self, progress, advance):
        epochs.append(progress.epoch + 1)
        return run_epoch(self, progress, advance)

    monkeypatch.setattr(trainer.Trainer, "run_epoch", counted)
    settings = Parser.load(stored / f"v1-{kind}.parser").settings
    shutil.copy(stored / f"v1-{kind}.checkpoint", tmp_path / "checkpoint.safetensors")
    parser = train(trees, trees, tmp_path, settings, device="cpu")
    assert epochs == [settings.epochs]
    assert parser.parse_batch(tree.words for tree in trees) == trees


def test_a_newer_or_damaged_model_is_refused(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "copy")
    description = json.loads((copy / "parser.json").read_text())
    (copy / description["weights"]).write_bytes(b"cut short")
    with pytest.raises(ls.FormatError, match="checksum"):
        Parser.load(copy)
    (copy / "parser.json").write_text(json.dumps(description | {"version": 2}))
    with pytest.raises(ls.FormatError, match="upgrade lmsearch"):
        Parser.load(copy)
