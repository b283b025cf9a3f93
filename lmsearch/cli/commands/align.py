"""`lmsearch align`."""

import argparse

from lmsearch.cli.bitexts import add_sides
from lmsearch.cli.paths import Use
from lmsearch.cli.running.console import emit
from lmsearch.scfg.grammar import MAX_SENTENCE_WORDS
from lmsearch.training import System
from lmsearch.training.alignment import import_aligner
from lmsearch.training.bitexts import read_pairs

SUMMARY = "Align the words of new sentence pairs, with what a system has learnt from its bitext."
EXAMPLE = "lmsearch align --system en-de --source new.en --target new.de"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--system", type=Use.READ, required=True, metavar="DIR", help="from `lmsearch train`")
    add_sides(add)


def run(options: argparse.Namespace) -> None:
    import_aligner()
    pairs = read_pairs(options.source, options.target, None, MAX_SENTENCE_WORDS)
    extractor = System.load(options.system).extractor
    found = iter(extractor.align(pairs.source.sentences(), pairs.target.sentences()))
    for is_kept in pairs.is_kept:
        links = next(found) if is_kept else ()
        emit(" ".join(f"{source}-{target}" for source, target in links) + "\n")
