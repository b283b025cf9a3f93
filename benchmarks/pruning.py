"""The captions model pruned to a half and a tenth, beside IRSTLM's `prune-lm` at the same size."""

import math
import re
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from measuring import lines_of, parser_for, print_table, run, scratch

import lmsearch as ls

SHARES = {"A half": 0.5, "A tenth": 0.1}
THRESHOLDS = (1e-10, 1e-5)
CLOSE_ENOUGH = 0.005
MOST_TRIES = 12


def ngrams_in(arpa: Path) -> int:
    with arpa.open(encoding="utf-8") as file:
        return sum(map(int, re.findall(r"ngram +\d+= *(\d+)", file.read(500))))


def irstlm(program: Path, source: Path, output: Path, size: float, absolute: int) -> int:
    """It takes only a threshold, so this searches for the one that gives about that size."""
    low, high = THRESHOLDS
    for _ in range(MOST_TRIES):
        threshold = math.sqrt(low * high)
        run(program, f"--threshold={threshold:.4g}", f"--abs={absolute}", source, output)
        if abs(ngrams_in(output) / size - 1) < CLOSE_ENOUGH:
            break
        low, high = (threshold, high) if ngrams_in(output) > size else (low, threshold)
    return ngrams_in(output)


def rows(folder: Path, options: Any) -> Iterator[list[object]]:
    source, theirs = folder / "whole.arpa", folder / "pruned.arpa"
    ls.estimate(options.data / "multi30k/lm-text.de.xz", 5, source)
    lm, sentences = ls.load(source), lines_of(options.data / "multi30k" / options.text)

    def perplexity(model: ls.LanguageModel) -> float:
        return float(10 ** -model.score_ids(model.encode(sentences)).mean(dtype=float))

    yield ["All", f"{ngrams_in(source):,}", perplexity(lm), ""]
    for name, share in SHARES.items():
        for absolute in (0, 1):
            size = irstlm(options.prune_lm, source, theirs, share * ngrams_in(source), absolute)
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", ls.DataWarning)
                figures = perplexity(ls.prune(lm, size=size)), perplexity(ls.load(theirs))
            yield [f"{name}, against `--abs={absolute}`", f"{size:,}", *figures]


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds multi30k")
    parser.add_argument("--prune-lm", type=Path, required=True, help="IRSTLM's program")
    parser.add_argument("--text", default="test2016.de", help="val.de is for choosing settings")
    options = parser.parse_args()
    with scratch() as folder:
        print_table(["Kept", "N-grams", "Our perplexity", "IRSTLM's"], rows(folder, options))


if __name__ == "__main__":
    main()
