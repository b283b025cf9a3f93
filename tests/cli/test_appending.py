"""The writers of training, pruning and weights append to a descriptor, as the others do."""

import os
import subprocess
import sys

import pytest

import lmsearch as ls


@pytest.mark.parametrize("name", ["prune", "interpolate", "extract", "tune"])
def test_a_command_appends_what_it_would_save(command, samples, toy, write, tmp_path, name):
    lm, log = samples / "tiny.arpa", write("kept\n", "log")
    bitext = "--source", toy / "toy.train.fr", "--target", toy / "toy.train.en"
    dev = toy / "toy.dev.fr", "--references", toy / "toy.dev.en", "--iterations", "0"
    arguments = {
        "prune": ["--size", "90%", lm],
        "interpolate": [lm, lm, "--weights", "0.5", "0.5", "-o"],
        "extract": [toy / "toy.dev.fr", *bitext, "--alignments", toy / "toy.train.align", "-o"],
        "tune": [*dev, "--lm", lm, "--grammar", toy / "toy.scfg", "-o"],
    }[name]
    printed = command(name, *arguments, tmp_path / "plain").stdout
    with log.open("ab") as file:
        run = [sys.executable, "-m", "lmsearch", name, *arguments, "/dev/stdout"]
        subprocess.run(run, stdout=file, check=True, timeout=120)
    assert log.read_text() == "kept\n" + printed + (tmp_path / "plain").read_text()
    assert sorted(os.listdir(tmp_path)) == ["log", "plain"]


def test_weights_are_appended(write):
    log = write("kept\n")
    with log.open("ab") as file:
        ls.Weights({"Glue": 0.5}).save(f"/dev/fd/{file.fileno()}")
    assert log.read_text() == "kept\nGlue 0.5\n"
