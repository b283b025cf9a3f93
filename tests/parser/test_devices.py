"""Where the parser computes, and in what precision: on a stand-in for a GPU, and on a real one."""

import copy
import signal
from dataclasses import replace

import pytest

from lmsearch.cli import main
from lmsearch.trees import evaluate, read_trees

torch = pytest.importorskip("torch")

from fake_cuda import pretend  # noqa: E402

from lmsearch.parser import Parser, Settings, train  # noqa: E402
from lmsearch.parser.layers import BiLSTM  # noqa: E402
from lmsearch.parser.learning import trainer  # noqa: E402

torch.set_num_threads(1)

SMALL = {"word_size": 8, "hidden_size": 8, "head_size": 8, "epochs": 2, "min_count": 1}
SPANS = Settings.preset("default", character_size=8, **SMALL)
PAPER = Settings.preset("paper", tag_size=8, batch_sentences=8, **SMALL)
NETWORKS = {"spans": SPANS, "paper": PAPER, "squared": replace(PAPER, loss="squared", tag_size=0)}
FULL, MIXED = {torch.float32}, {torch.bfloat16}

needs_a_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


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


def test_an_encoder_and_word_vectors_leave_no_tensor_behind(bert, gpu, trees, write):
    settings = replace(SPANS, encoder=str(bert), word_vectors=str(write("chat 1 2 3\n")))
    assert train(trees, trees, None, settings)._network.device.type == "cuda"


@pytest.mark.parametrize("devices", [("cuda", "cuda"), ("cuda", "cpu"), ("cpu", "cuda")])
def test_a_run_resumes_on_either_device(gpu, trees, tmp_path, monkeypatch, devices):
    seen, run_epoch = [], trainer.Trainer.run_epoch

    def killed_once(self, progress, advance):
        seen.append((progress.epoch, self.network.device.type))
        if len(seen) == 2:
            raise KeyboardInterrupt
        return run_epoch(self, progress, advance)

    monkeypatch.setattr(trainer.Trainer, "run_epoch", killed_once)
    with pytest.raises(KeyboardInterrupt):
        train(trees, trees, tmp_path, SPANS, device=devices[0])
    train(trees, trees, tmp_path, SPANS, device=devices[1])
    assert seen[2:] == [(1, devices[1])]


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


@needs_a_gpu
@pytest.mark.parametrize("name", NETWORKS)
def test_a_real_gpu_trains_with_its_lstms_in_float32(trees, name):
    types = set()

    def note(module, _, outputs):
        if isinstance(module, torch.nn.LSTM):
            types.add(outputs[0].dtype)

    with torch.nn.modules.module.register_module_forward_hook(note):
        train(trees, trees, None, NETWORKS[name], device="cuda", mixed_precision=True)
    assert types == FULL


@needs_a_gpu
def test_a_real_gpu_gives_the_cpus_gradients_through_recurrent_dropout(monkeypatch):
    """cuDNN copies the weights into one buffer, and the dropped ones must not stay there."""
    monkeypatch.setattr(torch.nn.functional, "dropout", lambda weights, _: weights * (weights > 0))
    torch.manual_seed(0)
    here, inputs, lengths = BiLSTM(8, 8, 0.5), torch.randn(3, 5, 8), torch.tensor([5, 2, 4])
    there = copy.deepcopy(here).cuda()
    for training in (True, True, False, True):
        results = []
        for layer, device in [(here, "cpu"), (there, "cuda")]:
            with torch.inference_mode(not training):
                outputs = layer.train(training)(inputs.to(device), lengths.to(device))
            weights = list(layer.parameters())
            gradients = torch.autograd.grad(outputs.sum(), weights) if training else []
            results.append([outputs, *weights, *gradients])
        torch.testing.assert_close(*results, check_device=False, atol=0.01, rtol=0.01)
