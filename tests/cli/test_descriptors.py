"""An output path that names an open descriptor is written as that stream, and never replaced."""

import os
import subprocess
import sys

import pytest

import lmsearch as ls
from lmsearch.trees import write_trees

KEPT = b"kept\n"
needs_proc = pytest.mark.skipif(not os.path.isdir("/proc/self/fd"), reason="needs /proc")


@pytest.fixture
def log(write):
    return write(KEPT, "log")


@pytest.fixture
def arpa(tiny_lm, tmp_path):
    tiny_lm.save(tmp_path / "tiny.arpa")
    return (tmp_path / "tiny.arpa").read_bytes()


def run(*arguments, **streams):
    return subprocess.run([sys.executable, "-m", "lmsearch", *arguments], timeout=120, **streams)


@pytest.mark.parametrize("name", ["stdout", "stderr"])
def test_a_standard_stream_is_appended_to(samples, log, arpa, name):
    with log.open("ab") as file:
        run("convert", samples / "tiny.arpa", f"/dev/{name}", check=True, **{name: file})
    assert log.read_bytes() == KEPT + arpa


@pytest.mark.parametrize(
    "folder",
    [
        "/dev/fd",
        "/dev/../dev//fd",
        pytest.param("/proc/self/fd", marks=needs_proc),
        pytest.param("/proc/thread-self/fd", marks=needs_proc),
    ],
)
@pytest.mark.parametrize("route", ["direct", "links", "linked folder"])
def test_a_descriptor_keeps_its_place_and_stays_open(tiny_lm, log, arpa, tmp_path, folder, route):
    with log.open("wb", buffering=0) as file:
        direct = f"{folder}/{file.fileno()}"
        for link, target in {"near": "far", "far": direct, "folder": folder}.items():
            (tmp_path / link).symlink_to(target)
        paths = {"links": tmp_path / "near", "linked folder": tmp_path / f"folder/{file.fileno()}"}
        file.write(KEPT)
        tiny_lm.save(paths.get(route, direct))
        file.write(KEPT)
    assert log.read_bytes() == KEPT + arpa + KEPT


@needs_proc
def test_the_descriptor_of_the_calling_process_is_appended_to(samples, log, arpa):
    with log.open("ab") as file:
        run("convert", samples / "tiny.arpa", f"/proc/{os.getpid()}/fd/{file.fileno()}", check=True)
    assert log.read_bytes() == KEPT + arpa


@pytest.mark.parametrize("writer", ["estimate", "forest", "trees"])
def test_each_writer_appends(toy, log, tmp_path, writer):
    save = {
        "estimate": lambda path: ls.estimate(toy / "toy.en", 2, path, smoothing="witten-bell"),
        "forest": ls.Grammar.load(toy / "toy.scfg").parse("chat noir").save,
        "trees": lambda path: write_trees(path, [ls.Tree.parse("(S (N cat))")]),
    }[writer]
    save(tmp_path / "plain")
    with log.open("ab") as file:
        save(f"/dev/fd/{file.fileno()}")
    assert log.read_bytes() == KEPT + (tmp_path / "plain").read_bytes()


def test_lower_orders_cannot_be_named_after_a_descriptor(toy, log):
    with log.open("ab") as file, pytest.raises(ls.InputError, match="must be a file"):
        ls.estimate(toy / "toy.en", 2, f"/dev/fd/{file.fileno()}", rest="lower")
    assert log.read_bytes() == KEPT


def test_a_read_only_or_closed_descriptor_is_an_error_that_names_it(tiny_lm, log):
    with log.open("rb") as file:
        path = f"/dev/fd/{file.fileno()}"
        with pytest.raises(OSError, match=path):
            tiny_lm.save(path)
    with pytest.raises(OSError, match=path):
        tiny_lm.save(path)
    assert log.read_bytes() == KEPT


def test_a_link_to_a_file_still_replaces_the_file(tiny_lm, log, arpa, tmp_path):
    (tmp_path / "link").symlink_to(log)
    tiny_lm.save(tmp_path / "link")
    assert log.read_bytes() == arpa
