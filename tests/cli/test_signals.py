"""A signal ends a command quietly, at any moment, and leaves no stray file."""

import signal
import subprocess
import sys

import pytest

# The interrupt comes while a module is imported, and the import makes another error of it.
INTERRUPTED_IMPORT = """
import signal, sys
from lmsearch.cli import main

class Finder:
    def find_spec(self, name, *_):
        if name == sys.argv[1]:
            try:
                signal.raise_signal(signal.SIGINT)
            except KeyboardInterrupt:
                raise RuntimeError("the import failed") from None

signal.signal(signal.SIGINT, signal.default_int_handler)
sys.meta_path.insert(0, Finder())
sys.exit(main(["score", "--lm", "later:Backend"]))
"""


@pytest.mark.parametrize("module", ["numpy", "later"])
def test_ctrl_c_during_an_import_is_quiet(module):
    arguments = sys.executable, "-c", INTERRUPTED_IMPORT, module
    done = subprocess.run(arguments, capture_output=True, timeout=120)
    assert (done.returncode, done.stderr) == (130, b"")


@pytest.mark.parametrize(
    ("inherited", "status", "start"), [(signal.SIG_DFL, 129, "old"), (signal.SIG_IGN, 0, "\\data")]
)
def test_a_hang_up_cleans_up_unless_it_is_ignored(write, tmp_path, inherited, status, start):
    old = write("old", "model.arpa")
    with subprocess.Popen(
        [sys.executable, "-m", "lmsearch", "estimate", "--order", "2", "-o", old],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGHUP, inherited),
    ) as child:
        child.stdin.write(b"a b c\n" * 100_000)  # More than a pipe holds, so it is being read.
        child.stdin.flush()
        child.send_signal(signal.SIGHUP)
        assert b"Traceback" not in child.communicate(timeout=120)[1]
    assert (child.returncode, list(tmp_path.iterdir())) == (status, [old])
    assert old.read_text().startswith(start)
