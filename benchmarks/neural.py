"""Bengali `hiero` with its 5-gram and a neural model: search with both, against reranking."""

import argparse
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import fmean

from bengali import MAX_SPAN
from measuring import lines_of, print_table

import lmsearch as ls
from lmsearch.backends import Transformers

DEV_SENTENCES = 20  # The first. The workload has no dev set of its own.
NEURAL_SHARE = 0.5  # Of the 5-gram's weight, which stays as it is.
LIST_SIZE = 100


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds bengali/")
    parser.add_argument("--model", default="distilbert/distilgpt2")
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--beam", type=int, nargs="+", default=[], help="also left to right")
    parser.add_argument("--sentences", type=int, help="take only the first so many")
    options = parser.parse_args()

    folder, backend = options.data / "bengali/hiero", Transformers(options.model)
    lm, neural = ls.load(folder.parent / "lm.arpa.gz"), ls.LanguageModel(backend)
    weights = {n: w for n, w in ls.Weights.load(folder / "weights").items() if n != "lm_1"}
    weight = NEURAL_SHARE * weights["lm_0"]
    grammar = ls.Grammar.load(folder / "grammar.gz", format="joshua", glue=folder / "glue")
    lines = lines_of(folder / "input.bn")
    lines = lines[:DEV_SENTENCES] if options.split == "dev" else lines[DEV_SENTENCES:]

    def rerank(forest: ls.Forest) -> float:
        """The list's strings share the work for their prefixes, as the search's do."""
        found = ls.decode(forest, lm, weights, kbest=LIST_SIZE).kbest(LIST_SIZE, unique=True)
        extra = neural.score_batch(derivation.words for derivation in found)
        return max(d.score + weight * score for d, score in zip(found, extra, strict=True))

    def search(forest: ls.Forest, strategy: ls.LeftToRight | None) -> float:
        both = {"lm_0": lm, "Neural": neural}, {**weights, "Neural": weight}
        return ls.decode(forest, *both, strategy).best.score

    methods: dict[str, Callable[[ls.Forest], float]] = {f"Reranking {LIST_SIZE}": rerank}
    methods["Default search"] = partial(search, strategy=None)
    for beam in options.beam:
        methods[f"Left to right, beam {beam}"] = partial(search, strategy=ls.LeftToRight(beam))
    runs = {name: [] for name in methods}
    for line in lines[: options.sentences]:
        for name, method in methods.items():
            forest, tokens, started = (
                grammar.parse(line, MAX_SPAN),
                backend.tokens,
                time.perf_counter(),
            )
            score = method(forest)
            runs[name].append((score, backend.tokens - tokens, time.perf_counter() - started))
    baseline, rows = [score for score, _, _ in next(iter(runs.values()))], []
    for name, run in runs.items():
        scores, tokens, seconds = zip(*run, strict=True)
        gains = [score - other for score, other in zip(scores, baseline, strict=True)]
        counts = f"{sum(g > 0.002 for g in gains)} / {sum(g < -0.002 for g in gains)}"
        rows.append([name, f"{fmean(scores):.3f}", counts, sum(tokens), sum(seconds)])
    print_table(["Method", "Mean score", "Better / worse", "Neural tokens", "Seconds"], rows)


if __name__ == "__main__":
    main()
