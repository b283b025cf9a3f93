"""KenLM's binaries: reading them, converting them, and refusing bad ones."""

import csv
import gzip
import pickle
import random
import struct
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from plain_estimator import read_entries
from plain_kenlm import KINDS, binary_of, closed
from pytest import approx

import lmsearch as ls
from lmsearch.compat import kenlm
from lmsearch.testing import TinyModel, brute_force, forests, fragments, models

SHARED = ["probing", "probing-rest", "probing-no-words", "trie", "trie-a", "trie-no-words"]
SHARED += ["trie-q8", "trie-q8-b6-a22"]
SENTENCES = ["the boy saw the man with a telescope", "qq a cat", ""]
SEARCHES = [ls.Incremental(None), ls.CubePruning(None), ls.LeftToRight(None), ls.Exhaustive()]
kinds, tries = st.sampled_from(KINDS), st.sampled_from(KINDS[2:])
texts = st.lists(fragments(max_size=10), min_size=1, max_size=6)


def kenlm_models(max_order=8, **options):
    return models(min_order=2, max_order=max_order, **options).filter(
        lambda model: all(prob < 0 for prob, _ in closed(model).values())
    )


@pytest.fixture(scope="module")
def save(tmp_path_factory):
    def save(content, name="model.bin"):
        (folder / name).unlink(missing_ok=True)  # An earlier model may still have it mapped.
        (folder / name).write_bytes(content)
        return folder / name

    folder = tmp_path_factory.mktemp("kenlm")
    return save


@pytest.fixture(scope="module")
def toy_model(toy_arpa):
    """With values coarse enough for the palettes of `plain_kenlm`."""
    entries = read_entries(toy_arpa).items()
    return TinyModel(3, {g: (round(p * 8) / 8, round(b * 8) / 8) for g, (p, b) in entries})


@pytest.mark.parametrize("name", SHARED)
def test_scores_match_kenlm(data, name):
    with open(data / "kenlm/queries.kenlm.tsv", encoding="utf-8") as table:
        expected = [float(row[f"{name}.bin"]) for row in csv.DictReader(table, delimiter="\t")]
    queries = (data / "arpa/queries.txt").read_text("utf-8").split("\n")[:-1]
    lm = ls.load(data / f"kenlm/{name}.bin")
    assert lm.score_batch(queries).tolist() == approx(expected, abs=2e-5)
    assert lm.rest == ("lower" if name == "probing-rest" else "plain")


@pytest.mark.parametrize("name", ["probing", "trie", "trie-a"])
def test_kenlms_own_files_have_the_states_and_entries_of_their_source(data, tmp_path, name):
    lm, source = ls.load(data / f"kenlm/{name}.bin"), ls.load(data / "arpa/lmplz-pruned.arpa")
    for line in (data / "arpa/corpus.txt").read_text("utf-8").splitlines()[:200]:
        found, expected = (model.fragment(line.split()[1:5]) for model in (lm, source))
        assert (found.score, repr(found.state)) == (expected.score, repr(expected.state))
    if name != "probing":
        lm.save(tmp_path / "back.arpa")
        source.save(tmp_path / "source.arpa")
        assert read_entries(tmp_path / "back.arpa") == read_entries(tmp_path / "source.arpa")


@given(kenlm_models(max_order=6), kinds, st.booleans(), texts)
def test_kenlm_reads_the_files_of_these_tests(save, model, kind, has_words, sentences):
    theirs = pytest.importorskip("kenlm").Model(
        str(save(binary_of(model, kind, has_words=has_words)))
    )
    assert [theirs.score(" ".join(s)) for s in sentences] == [model.score(s) for s in sentences]


@given(kenlm_models(), kinds, st.booleans(), texts)
def test_a_binary_scores_and_joins_as_its_source(save, model, kind, has_words, sentences):
    lm = ls.load(save(binary_of(model, kind, has_words=has_words)))
    assert lm.score_batch(sentences).tolist() == [model.score(words) for words in sentences]
    for words in sentences:
        whole = lm.fragment([ls.EOS])
        for token in reversed([ls.BOS, *words]):
            whole = lm.join(lm.fragment([token]), whole)
        assert whole.score == sum(a.score for a in lm.explain(words)) == model.score(words)


@given(kenlm_models(odd=False), st.sampled_from(KINDS[:1] + KINDS[2:]), fragments())
def test_state_is_as_small_as_in_our_own_stores(save, model, kind, words):
    found = ls.load(save(binary_of(model, kind))).fragment(words)
    expected = model.load().fragment(words)
    assert (found.score, repr(found.state)) == (expected.score, repr(expected.state))


@given(kenlm_models(), kinds, st.booleans(), forests(), st.sampled_from(SEARCHES))
def test_every_search_takes_a_binary(save, model, kind, has_words, forest, search):
    lm = ls.load(save(binary_of(model, kind, has_words=has_words)))
    weights = {"LanguageModel": 1, "F": 0.5}
    found = ls.decode(forest, lm, weights, search).kbest(20)
    expected = brute_force(forest, model, weights)[:20]
    assert [d.score for d in found] == approx([d.score for d in expected], abs=1e-4)


@given(kenlm_models(), tries, st.sampled_from(["back.arpa", "back.lms"]), texts)
def test_a_converted_trie_scores_as_its_source(save, model, kind, name, sentences):
    path = save(binary_of(model, kind))
    ls.load(path).save(back := path.with_name(name))
    assert ls.load(back).score_batch(sentences).tolist() == [model.score(s) for s in sentences]
    if name == "back.arpa":
        assert read_entries(back) == closed(model)


@pytest.mark.parametrize("kind", ["compressed", "smallest"])
def test_pointers_whose_high_bits_vary(save, kind):
    rng, words = random.Random(0), [f"w{n}" for n in range(25)]
    lines = [("<s>", *rng.choices(words, k=6), "</s>") for _ in range(150)]
    ngrams = [("<unk>",), *(s[i : i + n] for s in lines for n in range(1, 5) for i in range(9 - n))]
    model = TinyModel(4, {g: (-rng.randrange(1, 40) / 8, -0.5 * (len(g) < 4)) for g in ngrams})
    path = save(binary_of(model, kind))
    assert len(binary_of(model, kind)) < len(binary_of(model, KINDS[KINDS.index(kind) - 2]))
    sentences = [line[1:-1] for line in lines] + [rng.choices(words, k=9) for _ in range(50)]
    assert ls.load(path).score_batch(sentences).tolist() == [model.score(s) for s in sentences]
    ls.load(path).save(path.with_name("back.arpa"))
    assert read_entries(path.with_name("back.arpa")) == model.entries


@pytest.mark.parametrize("kind", ["probing", "trie"])
def test_a_missing_marker_is_the_unknown_word(save, kind):
    entries = {("<unk>",): (-3, -0.5), ("a",): (-1, -0.25), ("a", "a"): (-0.5, 0)}
    path = save(binary_of(TinyModel(2, entries), kind))
    assert ls.load(path).score("a a") == -0.5 - 1 - 0.5 - 0.25 - 3
    if kind == "trie":
        assert ls.load(path, store="probing").score("a a") == ls.load(path).score("a a")
        path = save(binary_of(TinyModel(2, {**entries, ("<unk>", "a"): (-2, 0)}), kind))
        with pytest.raises(ls.InputError, match="stands in for a missing"):
            ls.load(path, store="probing")


def test_words_that_are_not_utf_8_survive(save):
    words = ["<unk>", "<s>", "</s>", "\xe9", "\xe8"]
    model = TinyModel(2, {(word,): (-1 - n, 0) for n, word in enumerate(words)})
    lm = ls.load(path := save(binary_of(model, "trie", encoding="latin-1")))
    assert sorted(ls.Mixture([lm, lm]).merge().vocabulary[3:]) == ["\udce8", "\udce9"]
    lm.save(path.with_name("back.arpa"))
    assert kenlm.Model(path).score(b"\xe8") == -8
    assert kenlm.Model(path.with_name("back.arpa")).score(b"\xe8") == -8


@pytest.mark.parametrize("kind", ["probing with rests", "smallest"])
def test_a_binary_is_mapped_read_unpacked_and_pickled(save, toy_model, kind):
    content = binary_of(toy_model, kind)
    mapped = ls.load(path := save(content))
    assert len(pickle.dumps(mapped)) < 500
    for lm in (mapped, ls.load(path, mmap=False), ls.load(save(gzip.compress(content), "packed"))):
        clone = pickle.loads(pickle.dumps(lm))
        assert clone.fragment("the man") == mapped.fragment("the man")
        assert clone.score_batch(SENTENCES).tolist() == [toy_model.score(s) for s in SENTENCES]
    assert mapped.top_words("the boy", 1) == toy_model.load().top_words("the boy", 1)


def test_the_commands_take_a_binary(command, save, toy, toy_model, tmp_path):
    trie, arpa = save(binary_of(toy_model, "trie")), save(toy_model.arpa().encode(), "toy.arpa")
    decode = ("decode", "--grammar", toy / "toy.scfg", "--weights", toy / "toy.weights")
    for arguments in [("score", toy / "toy.en"), (*decode, toy / "toy.fr")]:
        assert command(*arguments, "--lm", trie).stdout == command(*arguments, "--lm", arpa).stdout
    command("convert", trie, tmp_path / "fast.lms", "--store", "probing", "--rest", "upper")
    command("interpolate", trie, arpa, "--weights", 1, 1, "-o", tmp_path / "mixed.lms")
    assert ls.load(tmp_path / "fast.lms").score(SENTENCES[0]) == toy_model.score(SENTENCES[0])


def test_a_file_says_what_it_cannot_do(save, toy_model, tmp_path):
    probing = ls.load(save(binary_of(toy_model, "probing"), "probing.bin"))
    wordless = ls.load(save(binary_of(toy_model, "trie", has_words=False)))
    for name in ("model.arpa", "model.lms"):
        with pytest.raises(ls.InputError, match=r"probing\.bin.*only hashes"):
            probing.save(tmp_path / name)
        with pytest.raises(ls.InputError, match="without its words"):
            wordless.save(tmp_path / name)
    for needs_words in (lambda lm: lm.vocabulary, lambda lm: ls.Mixture([lm, probing])):
        with pytest.raises(ls.InputError, match="without its words"):
            needs_words(wordless)
    assert ("boy" in wordless, "qq" in wordless, "<s>" in wordless) == (True, False, False)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["model.bin", "model.binary", "model.KLM", "model.bin.gz"])
def test_kenlms_names_are_refused_for_output(toy_lm, tmp_path, name):
    for work in (toy_lm.save, lambda path: ls.estimate(tmp_path / "absent", 2, path)):
        with pytest.raises(ls.InputError, match=r"does not write; name it \*\.lms"):
            work(tmp_path / name)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "start", [("convert", "absent"), ("interpolate", "absent", "--tune=x", "-o")]
)
def test_a_command_refuses_such_a_name_before_any_work(command, start):
    assert "does not write" in command(*start, "x.bin", "--store", "trie", status=1).stderr


def put(offset, new):
    return lambda data: data[:offset] + new + data[offset + len(new) :]


@pytest.mark.parametrize("kind", ["probing", "smallest"])
@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda data: data[:20], "cut short"),
        (lambda data: data[:100], "cut short"),
        (lambda data: data[: len(data) // 2], "cut short"),
        (lambda data: data[:-1], "cut short"),
        (lambda data: data + b"\n", "follows its last word"),
        (lambda data: data.replace(b"telescope", b"telescopf"), "do not match their hashes"),
        (lambda data: data[:-500] + bytes(200) + data[-500:], "not where"),
        (put(0, b"mmap lm http://kheafield.com/code incomplete\n".ljust(136, b"\0")), "unfinished"),
        (put(49, b"4"), "format has version 4"),
        (put(56, struct.pack(">fffIIIQ", 0, 1, -0.5, 1, 2**32 - 1, 0, 1)), "byte order"),
        (put(60, b"\1"), "header is corrupt"),
        (put(88, b"\x11"), "order 17"),
        (put(96, b"\x09"), "unknown kind"),
        (put(104, b"\x07"), "store has version 7"),
        (put(116, b"\xff" * 8), "more n-grams"),
        (lambda data: data[:-900] + bytes(200) + data[-700:], "damaged"),
    ],
)
def test_a_bad_file_is_refused_by_name_and_reason(save, toy_model, kind, spoil, cause):
    with pytest.raises(ls.FormatError, match=f"spoilt.bin: this KenLM binary.*{cause}"):
        ls.load(save(spoil(binary_of(toy_model, kind)), "spoilt.bin"))


@pytest.mark.parametrize("kind", KINDS)
def test_damage_that_is_not_looked_for_crashes_nothing(save, toy, toy_model, tmp_path, kind):
    forest = ls.Grammar.load(toy / "toy.scfg").parse("Le garçon a vu l'homme avec un télescope")
    content, rng, used = binary_of(toy_model, kind), random.Random(0), 0
    for _ in range(100):
        damaged = bytearray(content)
        for _ in range(rng.choice([1, 3, 10])):
            start = rng.randrange(88, len(content) - 8)
            damaged[start : start + 4] = rng.choice([bytes(4), b"\xff" * 4, rng.randbytes(4)])
        with suppress(ls.Error):
            lm = ls.load(save(damaged), mmap=False, verify=False)
            used += 1
            lm.score_batch(SENTENCES), lm.explain(SENTENCES[0]), lm.distribution("the")
            ls.decode(forest, lm, {"LanguageModel": 1}).kbest(3)
            lm.save(tmp_path / "listed.lms")
    assert 20 < used < 100
