"""Where the parser computes, and in what precision, on a stand-in for a GPU."""

import signal
from dataclasses import replace

import pytest

from lmsearch.cli import main
from lmsearch.trees import evaluate, read_trees

torch = pytest.importorskip("torch")

from fake_cuda import allows_tf32, pretend  # noqa: E402

from lmsearch.parser import Parser, Settings, train  # noqa: E402

torch.set_num_threads(1)

SMALL = {"word_size": 8, "hidden_size": 8, "head_size": 8, "epochs": 2, "min_count": 1}
SPANS = Settings.preset("default", character_size=8, **SMALL)
PAPER = Settings.preset("paper", tag_size=8, batch_sentences=8, **SMALL)
NETWORKS = {"spans": SPANS, "paper": PAPER, "squared": replace(PAPER, loss="squared", tag_size=0)}
FULL, MIXED = {torch.float32}, {torch.bfloat16}


@pytest.fixture(scope="module")
def trees(toy):
    return read_trees(toy / "toy.trees")


@pytest.fixture
def gpu(monkeypatch):
    monkeypatch.setattr(signal, "signal", lambda *_: None)  # Commands run in this process.
    with pretend(monkeypatch) as fake:
        yield fake


def parses(parser, trees):
    tags = [tree.tags for tree in trees] if parser.settings.tag_size else None
    return parser.parse_batch([tree.words for tree in trees], tags)


def test_the_stand_in_refuses_what_cuda_refuses(gpu):
    there, here = torch.ones(2, 2, device="cuda"), torch.ones(2, 2)
    for mistake in (
        lambda: there[0] + here,
        lambda: torch.cat([there, there.cpu()]),
        lambda: here[there.long()],
        lambda: torch.nn.Embedding(2, 2).to("cuda")(here.long()),
    ):
        with pytest.raises(RuntimeError, match="same device"):
            mistake()
    with pytest.raises(TypeError, match="numpy"):
        there.numpy()
    assert (there[here.long()] * here.sum() + here.to("cuda")).device.type == "cuda"


@pytest.mark.parametrize("name", NETWORKS)
def test_training_and_parsing_leave_no_tensor_behind(gpu, trees, tmp_path, name):
    assert train(trees, trees, tmp_path, NETWORKS[name])._network.device.type == "cuda"
    parser = Parser.load(tmp_path, mixed_precision=False)
    assert parses(parser, trees) == parses(Parser.load(tmp_path, device="cpu"), trees)


def test_word_vectors_leave_no_tensor_behind(gpu, trees, write):
    settings = replace(SPANS, word_vectors=str(write("chat 1 2 3\n")))
    assert train(trees, trees, None, settings)._network.device.type == "cuda"


@pytest.mark.parametrize("mixed", [None, False])
def test_full_precision_keeps_cudnn_from_tf32_and_then_lets_it_be(gpu, trees, mixed):
    parses(train(trees, trees, None, SPANS, mixed_precision=mixed), trees)
    assert gpu.tf32_uses == {mixed is None}
    assert allows_tf32()
    assert torch.backends.cudnn.allow_tf32


def test_every_copy_of_a_batch_is_from_pinned_memory(gpu, stored, trees):
    parser = Parser.load(stored / "v1-spans.parser")
    gpu.copies.clear()
    parses(parser, trees)
    assert set(gpu.copies) == {True}


@pytest.mark.parametrize(("mixed", "types"), [(None, MIXED), (True, MIXED), (False, FULL)])
def test_training_keeps_the_lstms_out_of_float16(gpu, trees, mixed, types):
    parses(train(trees, trees, None, PAPER, mixed_precision=mixed), trees)
    assert (gpu.lstm_types, gpu.linear_types) == (FULL, types)


@pytest.mark.parametrize(("flags", "types"), [([], MIXED), (["--no-mixed-precision"], FULL)])
def test_parsing_can_turn_mixed_precision_off(gpu, stored, write, capfd, flags, types):
    model, text = stored / "v1-spans.parser", write("Le chat dort\n")
    assert main(["parser", "parse", "--model", str(model), str(text), *flags]) == 0
    assert capfd.readouterr().out == "(S (NP (D Le) (N chat)) (VP (V dort)))\n"
    assert gpu.linear_types == types


@pytest.mark.parametrize(("flags", "types"), [([], MIXED), (["--device", "cpu"], set())])
def test_the_decoder_parses_on_the_device_named(gpu, stored, toy, toy_arpa, write, flags, types):
    files = {"--lm": toy_arpa, "--weights": toy / "toy.weights", "--grammar": toy / "toy.t2s"}
    files["--parser"] = stored / "v1-spans.parser"
    named = [f"{flag}={path}" for flag, path in files.items()]
    assert main(["decode", *named, "--threads=1", str(write("Le chat dort\n")), *flags]) == 0
    assert gpu.linear_types == types


def test_the_decoders_device_needs_a_parser(command, toy, toy_arpa):
    files = "--lm", toy_arpa, "--weights", toy / "toy.weights", "--grammar", toy / "toy.scfg"
    assert "needs --parser" in command("decode", *files, "--device", "cpu", status=1).stderr


def test_any_cpu_can_use_mixed_precision(trees, tmp_path):
    settings = Settings.preset("tiny", epochs=15)
    train(trees, trees, tmp_path, settings, device="cpu", mixed_precision=True)
    parser = Parser.load(tmp_path, device="cpu", mixed_precision=True)
    assert evaluate(trees, parses(parser, trees)).f1 > 90
