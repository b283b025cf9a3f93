"""Input past a stated limit gets a quick refusal, under a cap on memory and time."""

import gzip
import subprocess
import sys

import pytest

CAPPED = """
import resource, sys
import lmsearch as ls
from lmsearch.trees import read_trees
size = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (size + (500 << 20),) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
path, lm = sys.argv[1], ls.load(sys.argv[2])
try:
    {call}
except ls.Error as error:
    print(error)
"""
ENDLESS_LINE = gzip.compress(b"a" * (1 << 20)) * 4000
FOREST = '{"format":"lmsearch-forest","version":1,"cells":%s,"root":null}\n'
READERS = ["ls.load", "ls.Grammar.load", "ls.Weights.load", "ls.Forest.load", "ls.Lattice.load"]


def doubling_sublattices(depth):
    body = "N=2 L=1\nI=0 {0}\nI=1 {0}\nJ=0 S=0 E=1 W=a\n"
    parts = [body.format(f"L=s{level - 1}" if level else "") for level in range(depth + 1)]
    return "".join(f"SUBLAT=s{n}\n{part}.\n" for n, part in enumerate(parts[:-1])) + parts[-1]


CASES = {
    **{f"line in {read}": (f"{read}(path)", ENDLESS_LINE, "64 MiB") for read in READERS},
    "line of trees": ("read_trees(path)", ENDLESS_LINE, "64 MiB"),
    "line of text": ("ls.estimate(path, 3, threads=1)", ENDLESS_LINE, "64 MiB"),
    "order": ("ls.estimate(path, 17)", "a\n", "limit of 16"),
    "n-gram count": (
        "ls.load(path)",
        "\\data\\\nngram 1=999999999999999\n\n\\1-grams:\n-1 a\n\\end\\\n",
        "promises 999,999,999,999,999",
    ),
    "rule arity": ("ls.Grammar.load(path)", "[X] ||| " + "[X] " * 1001 + "||| a", "1,000"),
    "edge arity": ("ls.Forest.load(path)", "2 2\n1\na |||\n1\n" + "[0] " * 1001 + "|||", "1,000"),
    "tree nesting": ("read_trees(path)", "(" * 5_000_000, "100,000"),
    "lattice nesting": ("ls.Lattice.load(path)", "(" * 5_000_000, "nests"),
    "forest nesting": ("ls.Forest.load(path)", FOREST % ("[" * 5_000_000), "malformed"),
    "forest cells": ("ls.Forest.load(path)", FOREST % 10**15, "promises"),
    "lazy header": ("ls.Forest.load(path)", "9999999999 9999999999\n", "50,000,000"),
    "lattice header": ("ls.Lattice.load(path)", "N=2 L=9999999999\n", "5,000,000"),
    "sub-lattices": ("ls.Lattice.load(path)", doubling_sublattices(60), "5,000,000"),
    "sentence": ("ls.Grammar.load(path).parse('a ' * 1001)", "[X] ||| a ||| b", "1,000"),
    "k-best": (
        "ls.decode(ls.Forest.load(path), None, {}).kbest(10**9)",
        "1 1\n1\na |||",
        "1,000,000",
    ),
}


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on address space")
@pytest.mark.memory_cap
@pytest.mark.parametrize("name", CASES)
def test_a_refusal_names_the_limit(write, samples, name):
    call, content, limit = CASES[name]
    script = CAPPED.format(call=call)
    arguments = [sys.executable, "-c", script, write(content), samples / "tiny.arpa"]
    done = subprocess.run(arguments, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, "")
    assert limit in done.stdout
