"""The captions workload, with the files that each program needs."""

import argparse
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from measuring import LMSEARCH, Run, best_scores, lines_of, run

import lmsearch as ls
from lmsearch.testing import rescore

ORDER, MAX_SPAN = 5, 15
SEARCH_ERROR = 0.002
MARKERS_BONUS = 0.7991  # lazy counts <s> and </s> as words.


def count_errors(scores: Iterable[float], best: Sequence[float]) -> int:
    return sum(score < top - SEARCH_ERROR for score, top in zip(scores, best, strict=True))


def kbest_scores(output: str) -> list[float]:
    return [float(line.split()[-1]) for line in output.splitlines()]


def add_data(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, help="the folder that holds captions/ and multi30k/")


@dataclass(frozen=True)
class Outcome:
    seconds: float
    errors: int


class Captions:
    """English to German, hierarchical. The models are built in `folder`."""

    def __init__(self, data: Path, split: str, folder: Path) -> None:
        self.text, self.folder = data / "multi30k/lm-text.de.xz", folder
        stem = data / "captions" / split
        self.input, self.rules = stem.with_suffix(".en"), stem.with_suffix(".scfg.xz")
        self.weights_file = stem.parent / "weights"
        self.sentences, self.references = lines_of(self.input), lines_of(stem.with_suffix(".de"))
        self.best = best_scores(stem.with_suffix(".best.tsv"))
        self.weights = ls.Weights.load(self.weights_file)
        if not (folder / "lower.lms").exists():
            ls.estimate(self.text, ORDER, folder / "lower.lms", rest="lower")
            ls.load(folder / "lower.lms", rest="plain").save(folder / "plain.lms")
        self.lm = ls.load(folder / "lower.lms")

    def forests(self) -> Iterable[ls.Forest]:
        """From a fresh grammar, so that no earlier search has scored its rules."""
        grammar = ls.Grammar.load(self.rules)
        return (grammar.parse(sentence, MAX_SPAN) for sentence in self.sentences)

    def search(self, strategy: object) -> Outcome:
        """Errors are judged by scores worked out again from each derivation's words."""
        seconds, scores = 0.0, []
        for forest in self.forests():
            started = time.perf_counter()
            best = ls.decode(forest, self.lm, self.weights, strategy).best
            seconds += time.perf_counter() - started
            scores.append(rescore(best, self.lm, self.weights))
        return Outcome(seconds, count_errors(scores, self.best))

    @cached_property
    def plain_rules(self) -> Path:
        """Uncompressed, since cdec reads no xz."""
        path = self.folder / "rules"
        path.write_text("\n".join(lines_of(self.rules)) + "\n", encoding="utf-8")
        return path

    def command(
        self,
        *options: object,
        rest: str = "lower",
        input: Path | None = None,
        rules: Path | None = None,
    ) -> Run:
        files = "--lm", self.folder / f"{rest}.lms", "--weights", self.weights_file
        grammar = "--grammar", rules or self.rules, "--max-span", MAX_SPAN
        return run(
            *LMSEARCH, "decode", input or self.input, *files, *grammar, "--kbest", 1, *options
        )

    def build_binaries(self, build_binary: Path) -> None:
        folder = self.folder
        ls.estimate(self.text, ORDER, folder / "de.arpa", rest="lower")
        lower = " ".join(f"{folder}/de.order{order}.arpa" for order in range(1, ORDER))
        run(build_binary, "-r", lower, folder / "de.arpa", folder / "lower.kenlm")
        run(build_binary, folder / "de.arpa", folder / "plain.kenlm")

    def save_graphs(self) -> None:
        (self.folder / "graphs").mkdir()
        for number, forest in enumerate(self.forests()):
            forest.save(self.folder / "graphs" / str(number), format="lazy")

    def lazy(self, program: Path, beam: int) -> Outcome:
        """The time includes reading, which a run at beam 1 measures."""
        files = "-i", self.folder / "graphs", "-l", self.folder / "lower.kenlm"
        done = run(program, *files, "-w", self.weights_file, "-t", 1, "-K", beam)
        scores = (score - MARKERS_BONUS for score in kbest_scores(done.output))
        return Outcome(done.seconds, count_errors(scores, self.best))

    def cdec(self, program: Path, beam: int, rest: str) -> Outcome:
        options = "-w", self.weights_file, "--scfg_max_span_limit", MAX_SPAN
        model = self.folder / f"{rest}.kenlm"
        done = run_cdec(program, self.plain_rules, model, beam, self.input, *options)
        return Outcome(done.seconds, count_errors(kbest_scores(done.output), self.best))


def run_cdec(program: Path, rules: Path, lm: Path, beam: int, input: Path, *options: object) -> Run:
    return run(
        *(program, "-f", "scfg", "-g", rules, "--add_pass_through_rules", "-k", 1, "--quiet"),
        *("-F", f"KLanguageModel {lm}", "-F", "WordPenalty", "-K", beam, *options),
        stdin=input,
    )
