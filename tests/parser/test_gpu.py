"""A GPU against the CPU: `pytest -m gpu`. Each check runs on the stand-in too, to keep it sound."""

import copy
from contextlib import nullcontext
from dataclasses import replace

import numpy as np
import pytest

from lmsearch.trees import evaluate, read_trees

torch = pytest.importorskip("torch")

from fake_cuda import pretend  # noqa: E402

from lmsearch.parser import Parser, Settings, pipeline, train  # noqa: E402
from lmsearch.parser.batches import Batcher  # noqa: E402
from lmsearch.parser.layers import BiLSTM  # noqa: E402
from lmsearch.parser.learning import trainer  # noqa: E402
from lmsearch.parser.precision import cudnn_precision  # noqa: E402

torch.set_num_threads(1)

TINY = Settings.preset("tiny", epochs=8)


@pytest.fixture(scope="module")
def trees(toy):
    return read_trees(toy / "toy.trees")


@pytest.fixture(params=["stand-in", pytest.param("real", marks=pytest.mark.gpu)])
def gpu(request, monkeypatch):
    with pretend(monkeypatch) if request.param == "stand-in" else nullcontext():
        yield


def scores_of(parser, sentences):
    network = parser._network
    batch = Batcher(sentences, None, network.lexicon).batch(np.arange(len(sentences)))
    with torch.inference_mode(), cudnn_precision(network.device, False):
        distances, _, tags = network.read(batch.to(network.device))
    return distances.cpu(), tags.cpu()


@pytest.mark.parametrize("kind", ["spans", "gaps", "encoder"])
def test_trees_and_scores_are_the_cpus(bert, gpu, trees, tmp_path, monkeypatch, kind):
    changes = {"encoder": str(bert)} if kind == "encoder" else {"distances": kind}
    train(trees, trees, tmp_path / "model", replace(TINY, **changes), device="cuda")
    here, there, mixed = (
        Parser.load(tmp_path / "model", device=device, mixed_precision=is_mixed)
        for device, is_mixed in [("cpu", False), ("cuda", False), ("cuda", True)]
    )
    monkeypatch.setitem(pipeline.PACES, "cuda", pipeline.PACES["cuda"]._replace(batch_words=30))
    sentences = [" ".join(tree.words) for tree in trees]
    expected = here.parse_batch(sentences)
    assert evaluate(trees, expected).f1 > 60
    assert there.parse_batch(sentences) == expected
    assert there.parse_to_text(sentences) == list(map(str, expected))
    assert evaluate(expected, mixed.parse_batch(sentences)).f1 > 90
    scores = scores_of(there, sentences), scores_of(here, sentences)
    torch.testing.assert_close(*scores, atol=2e-4, rtol=2e-4)


@pytest.mark.parametrize("devices", [("cuda", "cuda"), ("cuda", "cpu"), ("cpu", "cuda")])
def test_a_run_resumes_on_either_device(gpu, trees, tmp_path, monkeypatch, devices):
    seen, losses, run_epoch = [], [], trainer.Trainer.run_epoch

    def killed_once(self, progress, advance):
        seen.append((progress.epoch, self.network.device.type))
        if len(seen) == 3:
            raise KeyboardInterrupt
        losses.append(run_epoch(self, progress, advance))
        return losses[-1]

    monkeypatch.setattr(trainer.Trainer, "run_epoch", killed_once)
    with pytest.raises(KeyboardInterrupt):
        train(trees, trees, tmp_path, replace(TINY, epochs=3), device=devices[0])
    train(trees, trees, tmp_path, replace(TINY, epochs=3), device=devices[1])
    assert seen[3:] == [(2, devices[1])]
    assert losses == sorted(losses, reverse=True)


def test_mixed_precision_leaves_the_lstms_in_float32(gpu, trees):
    types = set()

    def note(module, _, outputs):
        if isinstance(module, torch.nn.LSTM):
            types.add(outputs[0].dtype)

    with torch.nn.modules.module.register_module_forward_hook(note):
        train(trees, trees, None, replace(TINY, epochs=1), device="cuda", mixed_precision=True)
    assert types == {torch.float32}


def test_gradients_through_recurrent_dropout_are_the_cpus(gpu, monkeypatch):
    """cuDNN copies the weights into one buffer, and the dropped ones must not stay there."""
    monkeypatch.setattr(torch.nn.functional, "dropout", lambda weights, _: weights * (weights > 0))
    torch.manual_seed(0)
    here, inputs, lengths = BiLSTM(8, 8, 0.5), torch.randn(3, 5, 8), torch.tensor([5, 2, 4])
    there = copy.deepcopy(here).to("cuda")
    for training in (True, True, False, True):
        results = []
        for layer, device in [(here, "cpu"), (there, "cuda")]:
            with torch.inference_mode(not training):
                outputs = layer.train(training)(inputs.to(device), lengths.to(device))
            weights = list(layer.parameters())
            gradients = torch.autograd.grad(outputs.sum(), weights) if training else []
            results.append([tensor.cpu() for tensor in (outputs, *weights, *gradients)])
        torch.testing.assert_close(*results, atol=0.01, rtol=0.01)
