"""`lmsearch.compat.kenlm` against the `kenlm` package, which thereby reads our ARPA files too."""

import copy
import pickle
from itertools import combinations

import pytest
from hypothesis import given
from pytest import approx

import lmsearch as ls
from lmsearch.compat import kenlm as ours
from lmsearch.testing import TinyModel, fragments

kenlm = pytest.importorskip("kenlm")

sentences = fragments(
    ["the", "boy", "saw", "man", "a", "qq", "é", "<s>", "</s>", "<unk>", "a\fcat"]
)


@pytest.fixture(scope="module", params=["estimated", "pruned", "listed"])
def path(request, toy, tmp_path_factory):
    path = tmp_path_factory.mktemp("compat") / "toy.arpa"
    prune = [0, 1] if request.param == "pruned" else []
    ls.estimate(toy / "toy.en", 4, path, smoothing="witten-bell", prune=prune)
    if request.param == "listed":
        ls.load(path, store="trie").save(path)
    return str(path)


@pytest.fixture(scope="module")
def both(path):
    return [(module, module.Model(path)) for module in (kenlm, ours)]


def walk(module, model, words, begin):
    """What a script sees as it steps through some words."""
    states, seen = [module.State()], []
    (model.BeginSentenceWrite if begin else model.NullContextWrite)(states[0])
    for word in words:
        state = module.State()
        full = model.BaseFullScore(states[-1], word, state)
        seen += [full.log_prob, full.ngram_length, full.oov, word in model]
        seen.append(model.BaseScore(states[-1], word, state))
        states.append(copy.copy(state))
    return [*seen, *(a == b for a, b in combinations(states, 2)), len(set(states))]


@given(words=sentences)
def test_a_script_sees_the_same(both, words):
    def script(module, model):
        seen = [model.order, model.perplexity(" ".join(words))]
        for text in (" ".join(words), "\t".join(words).encode()):
            for bos, eos in [(True, True), (True, False), (False, True), (False, False)]:
                seen.append(model.score(text, bos=bos, eos=eos))
                seen += [value for row in model.full_scores(text, bos, eos) for value in row]
        return map(
            float, seen + walk(module, model, words, True) + walk(module, model, words, False)
        )

    assert list(script(*both[1])) == approx(list(script(*both[0])), rel=1e-4)


def test_every_public_name_is_there(both):
    def public(thing):
        return {name for name in dir(thing) if not name.startswith("_")}

    assert public(kenlm) - {"os"} <= set(ours.__all__)
    for name in ["Config", "LoadMethod", "ARPALoadComplain"]:
        assert public(getattr(kenlm, name)) <= public(getattr(ours, name))
    assert public(both[0][1]) <= public(both[1][1])


def test_loading_and_pickling(both, path, write):
    config = ours.Config()
    config.load_method = ours.LoadMethod.READ
    clone = pickle.loads(pickle.dumps(ours.LanguageModel(path.encode(), config)))
    assert (clone.path, repr(clone)) == (both[0][1].path, repr(both[0][1]))
    assert clone.score("the boy") == both[1][1].score("the boy")
    for bad in ["absent", str(write("nonsense"))]:
        with pytest.raises(OSError, match=bad):
            ours.Model(bad)


def test_words_are_bytes(write):
    entries = {"<unk>": -3, "<s>": -99, "</s>": -1, "caf\xe9": -0.5, "\xef\xbf\xbd": -2}
    unigrams = {(word,): (prob, -0.25) for word, prob in entries.items()}
    arpa = TinyModel(2, {**unigrams, ("caf\xe9", "</s>"): (-0.125, 0)}).arpa()
    path = str(write(arpa.encode("latin-1")))

    def script(model):
        texts = [b"caf\xe9", "caf\xe9", b"\xff", "\ufffd", b"caf\xe9 \xe8 caf\xe9"]
        return [(model.score(t), list(model.full_scores(t)), t in model) for t in texts]

    assert script(ours.Model(path)) == script(kenlm.Model(path))
    assert ours.Model(path).score(b"\xff") != ours.Model(path).score("\ufffd")


@pytest.mark.parametrize("name", ["probing-rest", "probing-no-words", "trie-q8-b6-a22"])
def test_a_script_sees_the_same_in_kenlms_binaries(data, name):
    path = str(data / f"kenlm/{name}.bin")
    words = (data / "arpa/queries.txt").read_text("utf-8").split()[:60]
    words[20:20] = ["</s>", "<s>", "<unk>", "qq"]
    found, expected = (walk(module, module.Model(path), words, True) for module in (ours, kenlm))
    assert list(map(float, found)) == approx(list(map(float, expected)), abs=1e-5)
