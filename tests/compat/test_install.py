"""`compat.kenlm` in place of the `kenlm` package, under a library that imports it."""

import json
import subprocess
import sys
from importlib.util import find_spec

import pytest
from pytest import approx

from lmsearch.compat import kenlm as ours

# The sounds favour "toy", and only the model knows better.
DECODE = """
import json, sys
import numpy as np
if sys.argv[1] == "ours":
    from lmsearch.compat import kenlm
    kenlm.install()
import pyctcdecode.decoder

labels = ["", " ", *"abehmnostwy"]
heard = "the toy saw the man"
chances = np.full((len(heard), len(labels)), 0.005)
chances[range(len(heard)), [labels.index(letter) for letter in heard]] = 0.6
chances[4, labels.index("b")] = 0.3
decoder = pyctcdecode.build_ctcdecoder(labels, sys.argv[2], "the boy saw man".split())
beams = decoder.decode_beams(np.log(chances / chances.sum(axis=1, keepdims=True)), beam_width=20)
print(json.dumps([pyctcdecode.decoder.kenlm.__name__, [(b[0], float(b[-1])) for b in beams]]))
"""


@pytest.mark.skipif(not (find_spec("pyctcdecode") and find_spec("kenlm")), reason="needs both")
def test_pyctcdecode_decodes_with_ours_as_with_kenlm(toy_arpa, toy_lm, tmp_path):
    def decode(*arguments):
        command = [sys.executable, "-c", DECODE, *map(str, arguments)]
        return json.loads(subprocess.check_output(command, timeout=120))

    toy_lm.save(tmp_path / "toy.lms")  # Which KenLM could not read.
    (name, found), (_, expected) = decode("ours", tmp_path / "toy.lms"), decode("theirs", toy_arpa)
    assert (name, found[0][0]) == (ours.__name__, "the boy saw the man")
    assert dict(found) == approx(dict(expected), abs=1e-4)


def test_installing_too_late_warns(monkeypatch):
    monkeypatch.setitem(sys.modules, "kenlm", json)
    with pytest.warns(RuntimeWarning, match="imported already"):
        ours.install()
    ours.install()
    assert __import__("kenlm") is ours
