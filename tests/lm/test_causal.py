"""The backend over causal models from transformers, against their own plain forward pass."""

import math
import pickle

import pytest
from pytest import approx

import lmsearch as ls
from lmsearch.backends import Transformers
from lmsearch.testing import brute_force, check_backend

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

TEXT = ["the boy saw the man", "the boy sleeps", "the télescope , <|end|> zzz", "a", "the man"]
LLAMA = {"kind": "llama", "intermediate_size": 16, "num_key_value_heads": 1}


class Plain:
    def __init__(self, folder):
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        self.model = transformers.AutoModelForCausalLM.from_pretrained(folder)

    def __contains__(self, word):
        return True

    def pieces(self, words):
        text = words if isinstance(words, str) else " ".join(words)
        return [0, *self.tokenizer(text, split_special_tokens=True).input_ids, 0]

    def score(self, words):
        ids = torch.tensor(self.pieces(words))
        with torch.no_grad():
            scores = self.model(ids[None]).logits[0, :-1].log_softmax(-1)
        return scores.gather(1, ids[1:, None]).sum().item() / math.log(10)


@pytest.mark.parametrize("settings", [{}, LLAMA], ids=["gpt2", "llama"])
def test_it_keeps_the_contract_and_scores_as_the_model_does(causal_model, settings):
    folder = causal_model(**settings)
    check_backend(Transformers(folder, device="cpu"), text=TEXT, reference=Plain(folder))


def test_a_shared_prefix_goes_through_the_network_once(causal_model, monkeypatch):
    monkeypatch.setattr("lmsearch.lm.neural.causal_tree.MOST_PIECES", 3)
    backend, plain = Transformers(causal_model()), Plain(causal_model())
    scores = ls.LanguageModel(backend).score_batch([*TEXT, ""])
    assert scores == approx(list(map(plain.score, [*TEXT, ""])), abs=1e-3)
    pieces = [tuple(plain.pieces(text)[:-1]) for text in TEXT]
    assert backend.tokens == len({ids[:n] for ids in pieces for n in range(1, len(ids) + 1)})


def test_search_with_it_equals_brute_force(causal_model, toy, toy_lm):
    forest = ls.Grammar.load(toy / "toy.scfg", pass_through=False).parse("La fille dort")
    weights = {**ls.Weights.load(toy / "toy.weights"), "Neural": 0.5}
    neural = pickle.loads(pickle.dumps(ls.LanguageModel(Transformers(causal_model()))))
    found = ls.decode(forest, {"LanguageModel": toy_lm, "Neural": neural}, weights).kbest(100)
    expected = brute_force(
        forest, {"LanguageModel": toy_lm, "Neural": Plain(causal_model())}, weights
    )
    assert {d.text: d.score for d in found} == approx({d.text: d.score for d in expected}, abs=1e-3)


@pytest.mark.filterwarnings("ignore:.*no functionality in BLOOM:FutureWarning")
def test_what_it_cannot_do_is_refused(causal_model, tmp_path):
    with pytest.raises(ls.InputError, match="cannot load the causal model"):
        Transformers(tmp_path)
    with pytest.raises(ls.InputError, match="the device must be"):
        Transformers(causal_model(), device="abacus")
    with pytest.raises(ls.InputError, match="cannot score a tree of prefixes"):
        Transformers(causal_model("bloom"))
    lm = ls.LanguageModel(Transformers(causal_model(n_positions=8)))
    with pytest.raises(ls.LimitError, match="at most 8 subword pieces"):
        lm.score("the " * 9)
    assert lm.score("the") < 0
