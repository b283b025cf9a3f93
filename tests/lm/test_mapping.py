"""A mapped file that is damaged, or written over while in use."""

import os
import shutil
import subprocess
import sys

import pytest
from plain_kenlm import binary_of

import lmsearch as ls
from lmsearch.compat import kenlm
from lmsearch.lm.files import binary, model_files
from lmsearch.lm.stores import mapping
from lmsearch.testing import TinyModel
from lmsearch.training import System

SENTENCE = "the boy saw the man"
WRITTEN_OVER = r"model\.lms: the file was written over"
BUSY = """
import os, sys, threading, lmsearch as ls
path, work = sys.argv[1:]
lm, forest = ls.load(path), ls.Forest()
words = forest.add([ls.Edge(word) for word in lm.vocabulary[3:]])
forest.add([ls.Edge([words] * 8)])
ids = lm.encode(["the boy saw the man"] * 1_000_000)
threading.Timer(0.05, os.truncate, [path, 0]).start()
try:
    while True:
        eval(work)
except ls.FormatError as error:
    print(error)
"""


def search(lm, strategy=None):
    forest = ls.Forest()
    forest.add([ls.Edge("the boy"), ls.Edge("man")])
    return ls.decode(forest, lm, {"LanguageModel": 1}, strategy).best


USES = {
    "score": lambda lm: lm.score(SENTENCE),
    "score_batch": lambda lm: lm.score_batch([SENTENCE]),
    "explain": lambda lm: lm.explain(SENTENCE),
    "distribution": lambda lm: lm.distribution("the"),
    "encode": lambda lm: lm.encode([SENTENCE]),
    "score_ids": lambda lm: lm.score_ids([3, 2]),
    "fragment": lambda lm: lm.fragment(SENTENCE),
    "contains": lambda lm: "boy" in lm,
    "vocabulary": lambda lm: lm.vocabulary,
    "prune": lambda lm: ls.prune(lm, size="90%"),
    "save": lambda lm: lm.save("copy.lms"),
    "decode": search,
    "left to right": lambda lm: search(lm, ls.LeftToRight()),
    "with a map": lambda lm: search(ls.MappedModel(lm, {"man": "man"})),
}
CHANGES = {
    "a copy": shutil.copyfile,
    "a cut": lambda _, path: os.truncate(path, 0),
    "in place": lambda other, path: os.pwrite(os.open(path, os.O_WRONLY), other.read_bytes(), 0),
}


@pytest.fixture
def path(toy_lm, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    toy_lm.save(tmp_path / "model.lms")
    return tmp_path / "model.lms"


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("use", USES)
def test_a_model_that_is_written_over_names_its_file(path, tiny_lm, tmp_path, use, change):
    lm = ls.load(path)
    tiny_lm.save(tmp_path / "other.lms")
    CHANGES[change](tmp_path / "other.lms", path)
    with pytest.raises(ls.FormatError, match=WRITTEN_OVER):
        USES[use](lm)


def test_so_do_a_kenlm_binary_and_a_systems_index(write, stored, tmp_path):
    words = dict.fromkeys([("<unk>",), ("<s>",), ("</s>",), ("<s>", "</s>")], (-1.0, 0.0))
    content = binary_of(TinyModel(2, words), "probing")
    model = kenlm.Model(write(content, "model.lms"))
    write(content, "model.lms")
    with pytest.raises(ls.FormatError, match=WRITTEN_OVER):
        model.score("a")
    system = System.load(shutil.copytree(stored / "v1.system", tmp_path / "system"))
    os.truncate(*tmp_path.glob("system/*/bitext.index"), 0)
    with pytest.raises(ls.FormatError, match=r"bitext\.index: the file was written over"):
        system.translate("chat")


def test_a_model_that_is_replaced_by_renaming_keeps_working(path, toy_lm, tiny_lm):
    lm = ls.load(path)
    tiny_lm.save(path)
    assert lm.score(SENTENCE) == toy_lm.score(SENTENCE)


@pytest.mark.parametrize("store", ["probing", "trie"])
@pytest.mark.parametrize(
    "work",
    [
        "lm.score_batch(['the boy saw the man'] * 4000)",
        "lm.score_ids(ids)",
        "ls.decode(forest, lm, {'LanguageModel': 1}, ls.LeftToRight(5000))",
    ],
)
def test_a_cut_in_the_middle_of_the_work_is_no_bus_error(toy_arpa, path, store, work):
    ls.load(toy_arpa, store=store).save(path)
    done = subprocess.run([sys.executable, "-c", BUSY, path, work], capture_output=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, b"")
    assert b"model.lms: the file was written over" in done.stdout


def test_another_maps_bus_error_still_ends_the_process(path, write):
    code = "import lmsearch, mmap, os, sys; lm = lmsearch.load(sys.argv[1]); f = open(sys.argv[2])"
    code += "; m = mmap.mmap(f.fileno(), 0, access=1); os.truncate(sys.argv[2], 0); m[0]"
    done = subprocess.run([sys.executable, "-c", code, path, write("text")], timeout=60)
    assert done.returncode < 0


@pytest.mark.parametrize("mmap", [True, False])
def test_a_large_file_is_checked_once_for_each_change(toy_lm, tmp_path, monkeypatch, mmap):
    def load():
        ls.load(path, mmap=mmap)
        return checked.pop()

    monkeypatch.setattr(mapping, "ALWAYS_VERIFIED_BYTES", 0)
    monkeypatch.setattr(
        model_files,
        "read_binary",
        lambda *given: (checked.append(given[2]), binary.read_binary(*given))[1],
    )
    checked, path = [], tmp_path / "model.lms"
    toy_lm.save(path)
    assert not load()
    path = shutil.copy2(path, tmp_path / "copy.lms")
    assert [load(), load()] == [True, False]
    times, damaged = path.stat(), bytearray(path.read_bytes())
    damaged[-100] ^= 1
    path.write_bytes(damaged)
    os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))
    for _ in range(2):
        with pytest.raises(ls.FormatError, match="checksum is wrong"):
            load()
