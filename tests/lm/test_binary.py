"""The `.lms` file, `lmsearch convert`, and pickling."""

import copy
import gzip
import json
import multiprocessing
import pickle
import random
import struct
import zlib
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress

import pytest
from plain_estimator import read_entries
from pytest import approx

import lmsearch as ls

SENTENCES = ["the boy saw the man with a telescope", "qq a cat", ""]
KINDS = [{"store": "probing"}, {"store": "trie"}, {"quantize": 3}]


@pytest.fixture
def saved(toy, tmp_path):
    def saved(**options):
        ls.estimate(toy / "toy.en", 3, tmp_path / "toy.lms", smoothing="witten-bell", **options)
        return tmp_path / "toy.lms"

    return saved


def behaviour(lm):
    return lm.rest, lm.vocabulary, [(lm.score(s), lm.fragment(s)) for s in SENTENCES]


@pytest.mark.parametrize("kind", KINDS, ids=str)
@pytest.mark.parametrize("rest", ["plain", "lower", "pessimistic", "upper"])
def test_a_saved_model_is_the_same_model(toy, saved, write, kind, rest):
    expected = behaviour(ls.estimate(toy / "toy.en", 3, smoothing="witten-bell", rest=rest, **kind))
    path = saved(rest=rest, **kind)
    assert behaviour(ls.load(path)) == behaviour(ls.load(path, mmap=False)) == expected
    assert behaviour(ls.load(write(gzip.compress(path.read_bytes()), "misnamed.arpa"))) == expected


@pytest.mark.parametrize("store", ["probing", "trie"])
def test_version_1_opens(stored, store):
    lm = ls.load(stored / f"v1-{store}.lms")
    assert (lm.order, lm.rest, lm.vocabulary) == (2, "upper", ("<unk>", "<s>", "</s>", "a", "b"))
    assert lm.score("a z") == approx(-2.0587468)
    assert [account.length for account in lm.explain("a b")] == [2, 2, 2]
    assert lm.fragment("a").score == approx(-0.31951338)


def test_a_model_can_be_saved_over_its_own_mapped_file(saved):
    lm = ls.load(path := saved())
    expected = behaviour(lm)
    ls.load(path, store="trie").save(path)
    assert behaviour(lm) == behaviour(ls.load(path)) == expected


def test_convert_goes_to_any_store_and_back(command, toy_arpa, toy_lm, tmp_path):
    probing, trie, back = (tmp_path / name for name in ("probing.lms", "trie.lms", "back.arpa"))
    command("convert", toy_arpa, probing, "--rest", "upper")
    command("convert", probing, trie, "--store", "trie")
    command("convert", trie, back)
    assert trie.stat().st_size < probing.stat().st_size
    assert ls.load(trie).rest == "upper"
    assert read_entries(back) == read_entries(toy_arpa)
    command("convert", trie, probing, "--rest", "pessimistic")
    assert ls.load(probing).score(SENTENCES[0]) == approx(toy_lm.score(SENTENCES[0]))
    assert "cannot be listed" in command("convert", probing, back, status=1).stderr
    assert "--lower" in command("convert", back, trie, "--rest", "lower", status=1).stderr


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda data: b"", "empty"),
        (lambda data: data[:10], "cut short"),
        (lambda data: data[:100], "cut short"),
        (lambda data: data[:-1], "cut short"),
        (lambda data: data + b"\n", "damaged"),
        (lambda data: data[:8] + b"\x03" + data[9:], "version 3.*upgrade"),
        (lambda data: data[:-100] + bytes([data[-100] ^ 1]) + data[-99:], "checksum"),
        (lambda data: data.replace(b"\r\n", b"\n"), "damaged"),
        (lambda data: b"\x89PNG" + data[4:], "neither"),
        (lambda data: b"blmt 3", "IRSTLM"),
    ],
)
def test_a_bad_file_is_refused_by_name_and_reason(saved, write, spoil, cause):
    with pytest.raises(ls.FormatError, match=f"spoilt.lms.*: .*{cause}"):
        ls.load(write(spoil(saved().read_bytes()), "spoilt.lms"))


def with_numbers_changed(header, rng):
    if isinstance(header, dict):
        return {key: with_numbers_changed(value, rng) for key, value in header.items()}
    if isinstance(header, list):
        return [with_numbers_changed(value, rng) for value in header]
    if isinstance(header, int) and rng.random() < 0.03:
        return rng.choice([0, -1, header + 1, header - 1, header + 64, 2**32, 2**70, None, 0.5])
    return header


@pytest.mark.parametrize("kind", [*KINDS, "v1-toy-probing.lms", "v1-toy-trie.lms"], ids=str)
def test_damage_that_escapes_the_checksums_crashes_nothing(
    saved, stored, write, toy, tmp_path, kind
):
    data = (stored / kind if isinstance(kind, str) else saved(rest="lower", **kind)).read_bytes()
    start = 20 + int.from_bytes(data[12:16], "little")
    forest = ls.Grammar.load(toy / "toy.scfg").parse("Le garçon a vu l'homme avec un télescope")
    rng = random.Random(0)
    used = 0
    for trial in range(300):
        header, body = json.loads(data[20:start]), bytearray(data[start:])
        header = json.dumps(with_numbers_changed(header, rng) if trial % 2 else header).encode()
        header += b" " * (-(20 + len(header)) % 64)
        for _ in range(0 if trial % 2 else rng.choice([2, 5, 30])):
            body[rng.randrange(len(body) // 4, len(body))] = rng.choice(
                [0, 255, rng.randrange(256)]
            )
        path = write(
            data[:12] + struct.pack("<II", len(header), zlib.crc32(header)) + header + body
        )
        with suppress(ls.Error):
            lm = ls.load(path, mmap=False, verify=False)
            used += 1
            lm.score_batch(SENTENCES), lm.explain(SENTENCES[0]), lm.distribution("the")
            ls.decode(forest, lm, {"LanguageModel": 1}).kbest(3)
            ls.load(path, verify=False, rest="plain").save(tmp_path / "listed.arpa")
    assert 50 < used < 300


@pytest.mark.parametrize("method", ["fork", "spawn"])
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_models_and_states_cross_processes(saved, toy_lm, method):
    with ProcessPoolExecutor(1, multiprocessing.get_context(method)) as pool:
        for lm in (toy_lm, ls.load(saved(store="trie", rest="lower"))):
            joined = pool.submit(lm.join, lm.fragment("the"), lm.fragment("man")).result()
            assert lm.join(joined, lm.fragment("saw")) == lm.fragment("the man saw")


def test_a_mapped_model_pickles_as_its_path(saved):
    lm = ls.load(saved())
    pickled = pickle.dumps(lm)
    assert len(pickled) < 500
    assert behaviour(pickle.loads(pickled)) == behaviour(copy.deepcopy(lm)) == behaviour(lm)
    saved(prune=[0, 1])
    with pytest.raises(ls.InputError, match="no longer the model"):
        pickle.loads(pickled)


@pytest.mark.parametrize("kind", ["probing", "trie"])
def test_version_1_is_written_as_it_was_released(stored, tmp_path, kind):
    ls.load(stored / f"v1-{kind}.lms").save(tmp_path / "again.lms")
    assert (tmp_path / "again.lms").read_bytes() == (stored / f"v1-{kind}.lms").read_bytes()
