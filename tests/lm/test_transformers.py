"""The backend over models from transformers, against their own plain forward pass."""

import json
import math
import pickle
import shutil
import threading

import pytest
from pytest import approx

import lmsearch as ls
from lmsearch.backends import Transformers
from lmsearch.lm.neural import network
from lmsearch.lm.neural.spelling import Speller, raw_text
from lmsearch.testing import brute_force, check_backend

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

TEXT = ["the boy saw the man", "the boy sleeps", "the télescope , <|end|> zzz", "a", "the man"]
TEXT += ["a woman reads a red book in the garden with a black cat"]
SOURCE = "le garçon a vu <|end|>"
LLAMA = {"intermediate_size": 16, "num_key_value_heads": 1}
BART = {"decoder_layers": 2, "decoder_attention_heads": 2, "init_std": 0.5}
BART |= {
    "encoder_ffn_dim": 16,
    "decoder_ffn_dim": 16,
    "pad_token_id": 1,
    "decoder_start_token_id": 1,
}
T5 = {"d_kv": 8, "d_ff": 16, "num_decoder_layers": 2, "decoder_start_token_id": 1}
# Each family's settings, and whether it reads a tree in one pass. Texts are longer than windows.
FAMILIES = {
    "gpt2": ({}, True),
    "llama": (LLAMA, True),
    "gpt_neox": ({"intermediate_size": 16}, True),
    "opt": ({"ffn_dim": 16, "word_embed_proj_dim": 16, "init_std": 0.5}, True),
    "gpt_neo": ({"attention_types": ((("global", "local"), 1),), "window_size": 9}, True),
    "mistral": ({**LLAMA, "sliding_window": 9}, True),
    "qwen2": (
        {**LLAMA, "sliding_window": 9, "use_sliding_window": True, "max_window_layers": 1},
        True,
    ),
    "gemma2": ({**LLAMA, "sliding_window": 9, "head_dim": 8}, True),
    "starcoder2": ({**LLAMA, "sliding_window": 9}, True),
    "phi3": ({**LLAMA, "sliding_window": 9, "pad_token_id": 1}, True),
    "bloom": ({}, False),
    "t5": (T5, True),
    "umt5": (T5, True),
    "marian": (BART, True),
    "bart": (BART, True),
    "m2m_100": ({**BART, "pad_token_id": 2}, False),
}


class Plain:
    def __init__(self, folder, source=None, prompt=""):
        self.tokenizer, self.prompt = transformers.AutoTokenizer.from_pretrained(folder), prompt
        self.source = source and torch.tensor([self.tokens(source)])
        kind = transformers.AutoModelForSeq2SeqLM if source else transformers.AutoModelForCausalLM
        self.model = kind.from_pretrained(folder)

    def __contains__(self, word):
        return True

    def tokens(self, text):
        return self.tokenizer(text, split_special_tokens=True).input_ids

    def pieces(self, words):
        text = words if isinstance(words, str) else " ".join(words)
        return [int(self.source is not None), *self.tokens(f"{self.prompt} {text}".strip()), 0]

    def score(self, words):
        ids, skipped = torch.tensor(self.pieces(words)), len(self.tokens(self.prompt))
        inputs = {"input_ids": ids[None]}
        if self.source is not None:
            inputs = {"input_ids": self.source, "decoder_input_ids": ids[None]}
        with torch.no_grad():
            scores = self.model(**inputs).logits[0, :-1].log_softmax(-1)
        chosen = scores.gather(1, ids[1:, None])
        if self.prompt:
            chosen[-1] = max(chosen[-1], scores[-1, self.tokens("\n")[0]])
        return chosen[skipped:].sum().item() / math.log(10)


@pytest.mark.filterwarnings("ignore:.*no functionality in BLOOM:FutureWarning")
@pytest.mark.parametrize("kind", FAMILIES)
def test_it_keeps_the_contract_and_scores_as_the_model_does(tiny_network, kind):
    settings, takes_trees = FAMILIES[kind]
    folder, source = tiny_network(kind, **settings), SOURCE * ("decoder_start_token_id" in settings)
    backend, plain = Transformers(folder, bridge=False), Plain(folder, source or None)
    assert backend._network._takes_trees == takes_trees
    scores = ls.LanguageModel(backend).given(SOURCE).score_batch(TEXT)
    assert scores == approx(list(map(plain.score, TEXT)), abs=1e-3)
    check_backend(backend.given(SOURCE), text=TEXT[:3], reference=plain)


@pytest.mark.gpu
@pytest.mark.parametrize("kind", ["gpt2", "mistral", "t5", "marian"])
def test_a_gpu_scores_as_the_cpu_does(tiny_network, kind):
    folder = tiny_network(kind, **FAMILIES[kind][0])
    cpu, gpu = (
        ls.LanguageModel(Transformers(folder, device=d)).given(SOURCE) for d in ("cpu", "cuda")
    )
    assert gpu.score_batch(TEXT) == approx(cpu.score_batch(TEXT), abs=1e-2)


def test_a_shared_prefix_goes_through_the_network_once(tiny_network, monkeypatch):
    monkeypatch.setattr(network, "MOST_PIECES", 3)
    backend, plain = Transformers(tiny_network()), Plain(tiny_network())
    scores = ls.LanguageModel(backend).score_batch([*TEXT, ""])
    assert scores == approx(list(map(plain.score, [*TEXT, ""])), abs=1e-3)
    pieces = [tuple(plain.pieces(text)[:-1]) for text in TEXT]
    assert backend.tokens == len({ids[:n] for ids in pieces for n in range(1, len(ids) + 1)})


def test_a_prompt_holds_the_source_and_its_start_is_read_once(tiny_network):
    backend = Transformers(tiny_network(), prompt="the book says {source} :", bridge=False)
    for source in ("a cat", "the man"):
        before, plain = backend.tokens, Plain(tiny_network(), prompt=f"the book says {source} :")
        assert ls.LanguageModel(backend).given(source).score("a") == approx(
            plain.score("a"), abs=1e-3
        )
    assert backend.tokens - before == len(plain.tokens(" the man : a"))


@pytest.mark.parametrize("kind", ["t5", "marian", "m2m_100", "gpt2"])
def test_the_sentences_of_several_threads_share_a_pass(tiny_network, kind):
    backend = Transformers(tiny_network(kind, **FAMILIES[kind][0]), prompt="{source}")
    owns = [backend.given(source) for source in TEXT]
    expected = [own.extend([(own.start(), "garden")])[0][0] for own in owns]
    states, found, passes = [own.start() for own in owns], {}, []
    read = backend._batcher._read
    backend._batcher._read = lambda pieces: passes.append(pieces) or read(pieces)

    def extend(number):
        found[number] = owns[number].extend([(states[number], "garden")])[0][0]

    threads = [threading.Thread(target=extend, args=(n,)) for n in range(len(owns))]
    with backend._batcher.lock:
        for thread in threads:
            thread.start()
        while len(backend._batcher._waiting) < len(threads):
            threads[0].join(0.01)
    for thread in threads:
        thread.join()
    assert ([found[n] for n in sorted(found)], len(passes)) == (approx(expected, abs=1e-3), 1)


def test_a_guess_is_never_too_low(tiny_network):
    backend, words = (
        Transformers(tiny_network(), languages=("fr", "en")),
        ["the", "zzz", ",", "</s>"],
    )
    states = [backend.start(), backend.extend([(backend.start(), "(")])[0][1]]
    for state, guesses in zip(states, backend.guess(states, words), strict=True):
        scores = [score for score, _ in backend.extend([(state, word) for word in words])]
        assert all(guesses >= [score - 1e-5 for score in scores])
        assert guesses[-1] == approx(scores[-1])


@pytest.mark.parametrize(
    ("language", "words", "raw"),
    [
        (
            "en",
            "it &apos;s a &quot; red &quot; book ( new ) , no ?",
            'it\'s a "red" book (new), no?',
        ),
        ("en", "the dogs ' bowl said ' hi ' .", "the dogs' bowl said 'hi'."),
        ("fr", "l' homme a dit : oui", "l'homme a dit : oui"),
        ("de", "ein t-shirt &amp; 5 % .", "ein t-shirt & 5%."),
    ],
)
def test_the_bridge_spells_a_word_at_a_time_as_the_detokeniser_does(
    tiny_network, language, words, raw
):
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny_network())
    speller, context, tokens = Speller(tokenizer, language, False), (), []
    for word in words.split():
        tokens += speller.spellings(context, word, False)[0]
        context = speller.after(context, word)
    assert tokenizer.decode(tokens, clean_up_tokenization_spaces=False) == raw
    assert raw_text(words.split(), language) == raw[0].upper() + raw[1:]
    casings = map(tokenizer.decode, speller.spellings(context, "t-shirt", True))
    assert list(casings) == [" t-shirt", " T-shirt", " T-Shirt"]


def with_tokenizer(folder, tmp_path, change):
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    settings = json.loads((tmp_path / "tokenizer.json").read_text("utf-8"))
    (tmp_path / "tokenizer.json").write_text(json.dumps(settings | change), "utf-8")
    return tmp_path


def test_a_word_with_no_pieces_changes_nothing(tiny_network, tmp_path):
    dropping = {"type": "Replace", "pattern": {"Regex": " ?\u200b"}, "content": ""}
    folder = with_tokenizer(tiny_network(), tmp_path, {"normalizer": dropping})
    lm, forest = ls.LanguageModel(Transformers(folder)), ls.Forest()
    forest.add([ls.Edge("\u200b the \u200b \u200b man \u200b"), ls.Edge("the man", -1)])
    assert ls.decode(forest, lm, {"LanguageModel": 1}).best.score == approx(lm.score("the man"))


@pytest.mark.parametrize("kind", ["gpt2", "t5"])
def test_a_tokenizer_with_no_fast_version(tiny_network, tmp_path, kind):
    folder = tiny_network(kind, **FAMILIES[kind][0])
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("token*"))
    transformers.ByT5Tokenizer(extra_ids=0).save_pretrained(tmp_path)
    backend = Transformers(tmp_path, bridge=False)
    assert ls.LanguageModel(backend).given("un chat").score("a cat") < 0
    assert backend.tokens == 1 + len("a cat")


def test_a_chat_model_starts_plain_text_as_it_was_first_taught(tiny_network, tmp_path):
    """SmolLM2's instruction-tuned models name the start of a turn as their first token."""
    shutil.copytree(tiny_network(vocab_size=302, bos_token_id=301), tmp_path, dirs_exist_ok=True)
    tokenizer = transformers.AutoTokenizer.from_pretrained(tmp_path)
    tokenizer.add_tokens(["<|endoftext|>"], special_tokens=True)
    tokenizer.add_special_tokens({"bos_token": "<|im_start|>"})
    tokenizer.chat_template = "<|im_start|>{{ messages[0].content }}<|end|><|im_start|>"
    tokenizer.save_pretrained(tmp_path)
    assert Transformers(tmp_path).start().piece.token == 300
    state = Transformers(tmp_path, prompt="{source}", bridge=False).given("<|end|>").start()
    tokens = [piece.token for piece in state.piece.path()]
    assert (tokens[0], tokens[-2:], tokens.count(0)) == (301, [0, 301], 1)


def test_search_with_it_equals_brute_force(tiny_network, toy, toy_lm):
    folder, grammar = (
        tiny_network("t5", **T5),
        ls.Grammar.load(toy / "toy.scfg", pass_through=False),
    )
    weights = {**ls.Weights.load(toy / "toy.weights"), "Neural": 0.5}
    neural = pickle.loads(pickle.dumps(ls.LanguageModel(Transformers(folder, bridge=False))))
    translator = ls.Translator(grammar, {"LanguageModel": toy_lm, "Neural": neural}, weights)
    found = translator.translate("La fille dort", kbest=100).kbest(100)
    plain = {"LanguageModel": toy_lm, "Neural": Plain(folder, "La fille dort")}
    expected = brute_force(grammar.parse("La fille dort"), plain, weights)
    assert {d.text: d.score for d in found} == approx({d.text: d.score for d in expected}, abs=1e-3)


def test_a_released_pickle_opens(tiny_network):
    stored = f"clmsearch.lm.causal\n_reopen\n(V{tiny_network()}\nNtR.".encode()
    scores = (
        ls.LanguageModel(b).score("a") for b in (pickle.loads(stored), Transformers(tiny_network()))
    )
    assert next(scores) == next(scores)


def test_every_command_takes_an_encoder_decoder(tiny_network, command, toy, toy_arpa, write):
    folder = tiny_network("marian", **BART, max_position_embeddings=30)
    model = f"Neural=lmsearch.backends:Transformers:{folder}"
    neural = "--lm", model, "--languages", "fr", "en"
    weights = write((toy / "toy.weights").read_text() + "Neural 0.1\n", "weights")
    system = "--grammar", toy / "toy.scfg", "--lm", toy_arpa, "--weights", weights
    source = write(f"chat noir\n{'zzz ' * 40}\nLa fille dort\n", "source")
    done = command("decode", source, *system, *neural, "--kbest", 1, "--threads", 2)
    assert "line 2: " in done.stderr
    assert "at most 30 subword pieces, and a source has more" in done.stderr
    listed = command("decode", source, *system, "--kbest", 100).stdout
    again = command("rescore", *neural, "--weight", 0.1, "--source", source, stdin=listed, status=1)
    firsts = {line[0]: line for line in reversed(again.stdout.splitlines())}
    for line in done.stdout.splitlines()[::2]:
        assert float(line.split()[-1]) == approx(float(firsts[line[0]].split()[-1]), abs=1e-3)
    given = write("chat noir\n", "one"), *system, *neural, "--references", write("black cat\n")
    assert "auto" in command("compare", *given, "--beam", 100).stdout
    command("tune", *given, "--iterations", 1, "-o", weights.with_name("tuned"))
    assert "Neural" in ls.Weights.load(weights.with_name("tuned"))


def test_too_little_memory_halves_a_pass_and_then_names_the_cause(tiny_network, monkeypatch):
    lm = ls.LanguageModel(backend := Transformers(tiny_network()))
    expected, run, room = lm.score_batch(TEXT), backend._network._run, [2]

    def cramped(past, rows, *others, **inputs):
        if len(rows[0]) > room[0]:
            raise torch.OutOfMemoryError("CUDA out of memory")
        return run(past, rows, *others, **inputs)

    monkeypatch.setattr(backend._network, "_run", cramped)
    assert lm.score_batch(TEXT) == approx(expected, abs=1e-3)
    room[0] = 0
    with pytest.raises(ls.LimitError, match="cpu has too little memory"):
        lm.score("the")


def test_what_it_cannot_do_is_refused(tiny_network, tmp_path):
    cut, bare = (shutil.copytree(tiny_network(), tmp_path / name) for name in ("cut", "bare"))
    (cut / "model.safetensors").write_bytes(b"short")
    for path in bare.glob("token*"):
        path.unlink()
    for missing in (tmp_path, tmp_path / "absent", cut, bare):
        with pytest.raises(ls.InputError, match="cannot load the model"):
            Transformers(missing)
    with pytest.raises(ls.InputError, match="the device must be"):
        Transformers(tiny_network(), device="abacus")
    with pytest.raises(ls.InputError, match="no cache of keys and values"):
        Transformers(tiny_network("mamba"))
    with pytest.raises(ls.InputError, match="reads the source"):
        ls.LanguageModel(Transformers(tiny_network("t5", **T5))).score("a")
    lm = ls.LanguageModel(Transformers(tiny_network(n_positions=8)))
    with pytest.raises(ls.LimitError, match="at most 8 subword pieces"):
        lm.score("the " * 9)
    assert lm.score("the") < 0


def test_a_models_own_code_is_not_run(tiny_network, tmp_path):
    shutil.copytree(tiny_network(), tmp_path, dirs_exist_ok=True)
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    config = {"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}
    (tmp_path / "config.json").write_text(json.dumps(config))
    with pytest.raises(ls.InputError, match="trust_code"):
        Transformers(tmp_path)
    assert not (tmp_path / "ran").exists()
