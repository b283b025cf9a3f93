"""Building stores: in little memory, from old files, and with keys that nearly collide."""

import random
import subprocess
import sys

import numpy as np
import pytest
from plain_estimator import read_entries

import lmsearch as ls
from lmsearch.lm.model import store_of
from lmsearch.testing import TinyModel

pytestmark = pytest.mark.filterwarnings("ignore:the text is too small")

KINDS = [
    {"store": "probing", "rest": "lower"},
    {"store": "trie", "rest": "upper"},
    {"quantize": 5, "rest": "pessimistic"},
]
# Lets a command have this much more private memory than it has once it is imported.
LIMITED = """
import re, resource, sys
import lmsearch.cli.commands.convert, lmsearch.cli.commands.estimate
size = int(re.search(r"VmData:\\s*(\\d+)", open("/proc/self/status").read())[1]) << 10
resource.setrlimit(resource.RLIMIT_DATA, (size + (24 << 20),) * 2)
sys.exit(lmsearch.cli.main(sys.argv[1:]))
"""


@pytest.fixture(scope="module")
def text():
    rng = random.Random(2)
    names, odds = [f"w{n}" for n in range(2000)], [1 / (n + 1) for n in range(2000)]
    return [" ".join(rng.choices(names, odds, k=rng.randrange(20))) for _ in range(3000)]


@pytest.mark.parametrize("prune", [(), (0, 0, 1)])
@pytest.mark.parametrize("kind", KINDS, ids=str)
def test_little_memory_changes_no_byte(text, tmp_path, kind, prune):
    ls.estimate(text, 4, tmp_path / "tight.lms", memory="1M", prune=prune, **kind)
    ls.estimate(text, 4, prune=prune, **kind).save(tmp_path / "roomy.lms")
    ls.estimate(text, 4, tmp_path / "m.arpa", prune=prune, rest="lower")
    lower = [tmp_path / f"m.order{n}.arpa" for n in (1, 2, 3) if kind["rest"] == "lower"]
    ls.load(tmp_path / "m.arpa", memory="1M", lower=lower, **kind).save(tmp_path / "read.lms")
    assert len({path.read_bytes() for path in tmp_path.glob("*.lms")}) == 1


@pytest.mark.parametrize("store", ["probing", "trie"])
def test_a_large_store_lists_its_entries_in_little_memory(text, tmp_path, store):
    ls.estimate(text, 4, tmp_path / "m.arpa")
    ls.estimate(text, 4, tmp_path / "m.lms", store=store)
    ls.load(tmp_path / "m.lms", rest="upper", memory="1M").save(tmp_path / "back.arpa")
    assert read_entries(tmp_path / "back.arpa") == read_entries(tmp_path / "m.arpa")


@pytest.mark.memory_cap
@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on private memory")
def test_a_model_larger_than_the_memory_allowed_is_built(tmp_path):
    def limited(*arguments):
        arguments = [sys.executable, "-c", LIMITED, *map(str, arguments)]
        return subprocess.run(arguments, cwd=tmp_path, capture_output=True, timeout=120)

    rows = np.random.default_rng(0).integers(3000, size=(7000, 50))
    np.savetxt(tmp_path / "text", rows, "w%d")
    ls.estimate(tmp_path / "text", 6, tmp_path / "m.arpa", smoothing="witten-bell")
    estimate = ("estimate", "text", "--order", 6, "--smoothing", "witten-bell", "--threads", 1)
    assert limited(*estimate, "--memory", "10M", "-o", "one.lms").returncode == 0
    assert limited("convert", "m.arpa", "two.lms", "--memory", "10M").returncode == 0
    assert b"out of memory" in limited("convert", "m.arpa", "three.lms").stderr
    assert (tmp_path / "one.lms").stat().st_size > 24 << 20
    assert (tmp_path / "one.lms").read_bytes() == (tmp_path / "two.lms").read_bytes()


def test_a_folder_that_cannot_hold_the_arrays_is_named(text, tmp_path):
    ls.estimate(text, 4, tmp_path / "m.arpa")
    with pytest.raises(OSError, match=r"--temp-dir.*absent"):
        ls.load(tmp_path / "m.arpa", memory="1M", temp_dir=tmp_path / "absent")


@pytest.mark.parametrize("store", ["probing", "trie"])
def test_keys_that_share_their_low_bits_are_told_apart(tmp_path, store):
    """Many words and few bigrams leave a key far more bits than its place gives away."""
    words = ["<unk>", "<s>", "</s>", *(f"w{n}" for n in range((1 << 16) - 3))]
    factor = 0x9E3779B9

    def scramble(number, factor):
        number = number * factor % 2**32
        return (number ^ number >> 16) * factor % 2**32

    def bigram_of(key):
        return tuple(words[n] for n in divmod(scramble(key, pow(factor, -1, 2**32)), 1 << 16))

    twins = [bigram_of(12345 + (n << 28)) for n in range(16)]
    entries = {(word,): (-5, 0) for word in words} | dict.fromkeys(twins[::3], (-1, 0))
    lm = TinyModel(2, entries).load(store=store)
    assert store == "trie" or store_of(lm).tables[1].is_wide
    assert [lm.explain(g, bos=False)[1].length for g in twins] == [
        1 + (g in entries) for g in twins
    ]
    lm.save(tmp_path / "back.arpa")
    assert read_entries(tmp_path / "back.arpa") == entries


@pytest.mark.parametrize("store", ["probing", "trie"])
@pytest.mark.parametrize("version", [1, 2])
def test_every_version_opens_and_converts_to_the_latest(
    command, toy, stored, tmp_path, store, version
):
    path = stored / f"v{version}-toy-{store}.lms"
    expected = ls.estimate(toy / "toy.en", 3, smoothing="witten-bell", rest="lower")
    command("convert", path, tmp_path / "new.lms")
    assert [file.read_bytes()[8] for file in (path, tmp_path / "new.lms")] == [version, 2]
    sentences = [line.split() for line in (toy / "toy.en").read_text().splitlines()]
    sentences += [words[::-1] for words in sentences]
    for lm in (ls.load(path), ls.load(tmp_path / "new.lms")):
        assert store_of(lm).kind == store
        assert lm.score_batch(sentences).tolist() == expected.score_batch(sentences).tolist()
        assert list(map(lm.fragment, sentences)) == list(map(expected.fragment, sentences))
