"""The commands on a real scheduler with two worker processes, on loopback."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from importlib.util import find_spec

import pytest

import lmsearch as ls

distributed = pytest.importorskip("distributed")

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@contextmanager
def dask(*arguments):
    command = [sys.executable, "-m", "dask", *map(str, arguments), *LOOPBACK]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    """A scheduler with one worker that lasts."""
    file = tmp_path_factory.mktemp("dask") / "scheduler.json"
    with dask("scheduler", "--port", 0, "--scheduler-file", file):
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        address = json.loads(file.read_text())["address"]
        with dask("worker", address, "--nthreads", 1, "--no-nanny"):
            yield address


@contextmanager
def second_worker(address):
    with distributed.Client(address) as client:
        wait_until(lambda: len(client.nthreads()) == 1)
        with dask("worker", address, "--nthreads", 1, "--no-nanny") as process:
            wait_until(lambda: len(client.nthreads()) == 2)
            yield process


@pytest.fixture(scope="module")
def text(toy):
    """Distinct sentences, so that a line out of place shows."""
    lines = (toy / "toy.fr").read_text(encoding="utf-8").splitlines()
    return "".join(f"{lines[n % 4]} {n}\n" if n % 50 else "\n" for n in range(400))


@pytest.mark.parametrize("name", ["score", "decode", "decode --system", "parser parse"])
def test_output_equals_the_local_runs(address, command, toy, toy_arpa, stored, text, name):
    if name == "parser parse" and not find_spec("torch"):
        pytest.skip("needs the parser extra")
    model = ["--lm", toy_arpa.name]
    options = {
        "score": model,
        "decode": [*model, "--weights", toy / "toy.weights", "--grammar", toy / "toy.scfg"],
        "decode --system": [os.path.relpath(stored / "v1.system", toy_arpa.parent)],
        "parser parse": ["--model", stored / "v1-spans.parser", "--threads", 1],
    }
    arguments = [*name.split(), *options[name]]
    local = command(*arguments, stdin=text, cwd=toy_arpa.parent)
    with second_worker(address):
        remote = command(*arguments, "--scheduler", address, stdin=text, cwd=toy_arpa.parent)
    assert (remote.stdout, remote.stderr) == (local.stdout, local.stderr)
    assert local.stdout.count("\n") == 400


def test_a_worker_killed_midway_loses_nothing(address, command, toy, toy_arpa, text, write):
    arguments = ["decode", write(text), "--lm", toy_arpa, "--weights", toy / "toy.weights"]
    arguments += ["--grammar", toy / "toy.scfg", "--kbest", 1]
    remote = [sys.executable, "-m", "lmsearch", *map(str, arguments), "--scheduler", address]
    with second_worker(address) as worker, subprocess.Popen(remote, stdout=subprocess.PIPE) as run:
        lines = [run.stdout.readline() for _ in range(40)]
        assert run.poll() is None
        worker.kill()
        lines += run.stdout.readlines()
    assert b"".join(lines).decode() == command(*arguments).stdout


@pytest.mark.filterwarnings("ignore::lmsearch.DataWarning")
@pytest.mark.parametrize(
    ("name", "order", "options"),
    [
        ("model.arpa", 4, {"prune": [0, 1]}),
        ("model.lms", 3, {"rest": "lower", "max_words": 40}),
        ("model.arpa", 1, {"smoothing": "witten-bell"}),
    ],
)
def test_a_sharded_estimate_is_the_same_file(address, toy, tmp_path, name, order, options):
    sentences = (toy / "toy.en").read_text().splitlines()
    sentences = [f"{one} {other}" for one in sentences for other in sentences[:20]]
    local = ls.estimate(sentences, order, tmp_path / f"local-{name}", **options)
    remote = ls.estimate(
        sentences, order, tmp_path / name, memory="1M", scheduler=address, **options
    )
    assert remote == local
    assert (tmp_path / name).read_bytes() == (tmp_path / f"local-{name}").read_bytes()


def test_a_workers_error_reaches_the_user(address, command, write):
    done = command(
        "score", "--lm", write("\\data\\\nx\n"), "--scheduler", address, stdin="a", status=1
    )
    assert "line 2" in done.stderr


def test_a_warning_from_loading_reaches_the_user_once(address, command, samples, write):
    options = ["--lm", samples / "tiny.arpa", "--weights", samples / "cdec.weights"]
    done = command("decode", *options, "--grammar", write(""), "--scheduler", address, stdin="a\nb")
    assert done.stderr.count("has no rules") == 1
