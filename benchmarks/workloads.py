"""The translation workloads, with the files that each program needs."""

import argparse
import math
import re
import statistics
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
LAZY_CLOCK = re.compile(r"^Search seconds: (\S+)$", re.MULTILINE)


def count_errors(scores: Iterable[float], best: Sequence[float]) -> int:
    return sum(score < top - SEARCH_ERROR for score, top in zip(scores, best, strict=True))


def kbest_scores(output: str) -> list[float]:
    return [float(line.split()[-1]) for line in output.splitlines()]


def add_data(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, help="the folder that holds the corpora")


@dataclass(frozen=True)
class Measured:
    seconds: float
    errors: int
    loss: float = 0.0  # The mean, over all sentences.

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.errors} errors, mean loss {self.loss:.3f}"


class Workload:
    """A hierarchical system and its sentences. The models are built in `folder`."""

    name: str
    rules: Path

    def __init__(self, text: Path, input: Path, folder: Path) -> None:
        self.text, self.input, self.folder = text, input, folder
        self.sentences, self.best = lines_of(input), best_scores(input.with_suffix(".best.tsv"))
        self.weights_file = input.parent / "weights"
        self.weights = ls.Weights.load(self.weights_file)
        if not (folder / "lower.lms").exists():
            ls.estimate(self.text, ORDER, folder / "lower.lms", rest="lower")
            ls.load(folder / "lower.lms", rest="plain").save(folder / "plain.lms")
        self.lm = ls.load(folder / "lower.lms")

    def outcome(self, seconds: float, scores: Sequence[float]) -> Measured:
        losses = (max(0.0, top - score) for score, top in zip(scores, self.best, strict=True))
        return Measured(seconds, count_errors(scores, self.best), statistics.fmean(losses))

    def forests(self) -> Iterable[ls.Forest]:
        """From a fresh grammar, so that no earlier search has scored its rules."""
        grammar = ls.Grammar.load(self.rules)
        return (grammar.parse(sentence, MAX_SPAN) for sentence in self.sentences)

    def search(self, strategy: object) -> Measured:
        """Errors are judged by scores worked out again from each derivation's words."""
        seconds, scores = 0.0, []
        for forest in self.forests():
            started = time.perf_counter()
            best = ls.decode(forest, self.lm, self.weights, strategy).best
            seconds += time.perf_counter() - started
            scores.append(rescore(best, self.lm, self.weights))
        return self.outcome(seconds, scores)

    @cached_property
    def plain_rules(self) -> Path:
        """Uncompressed, since cdec reads no xz."""
        path = self.folder / f"{self.input.stem}.plain"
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
        if not (folder / "plain.kenlm").exists():
            ls.estimate(self.text, ORDER, folder / "lm.arpa", rest="lower")
            lower = " ".join(f"{folder}/lm.order{order}.arpa" for order in range(1, ORDER))
            run(build_binary, "-r", lower, folder / "lm.arpa", folder / "lower.kenlm")
            run(build_binary, folder / "lm.arpa", folder / "plain.kenlm")

    @cached_property
    def graphs(self) -> Path:
        folder = self.folder / f"{self.input.stem}.graphs"
        if not folder.exists():
            unfinished = folder.with_suffix(".part")
            unfinished.mkdir(exist_ok=True)
            for number, forest in enumerate(self.forests()):
                forest.save(unfinished / str(number), format="lazy")
            unfinished.rename(folder)
        return folder

    def lazy(self, program: Path, beam: int) -> Measured:
        """The time is from its own clock if it has one, or else less that of a run at beam 1."""
        files = "-i", self.graphs, "-l", self.folder / "lower.kenlm", "-w", self.weights_file
        done = run(program, *files, "-t", 1, "-K", beam)
        if clock := LAZY_CLOCK.search(done.log):
            seconds = float(clock[1])
        else:
            seconds = done.seconds - run(program, *files, "-t", 1, "-K", 1).seconds
        markers = -2 * self.weights["WordPenalty"] / math.log(10)  # It counts them as words.
        return self.outcome(seconds, [score - markers for score in kbest_scores(done.output)])

    def cdec(self, program: Path, beam: int, rest: str) -> Measured:
        options = "-w", self.weights_file, "--scfg_max_span_limit", MAX_SPAN
        model = self.folder / f"{rest}.kenlm"
        done = run_cdec(program, self.plain_rules, model, beam, self.input, *options)
        return self.outcome(done.seconds, kbest_scores(done.output))


class Captions(Workload):
    """English to German, with rules that cdec extracted."""

    def __init__(self, data: Path, split: str, folder: Path) -> None:
        stem = data / "captions" / split
        super().__init__(data / "multi30k/lm-text.de.xz", stem.with_suffix(".en"), folder)
        self.name, self.rules = "Captions", stem.with_suffix(".scfg.xz")
        self.references = lines_of(stem.with_suffix(".de"))


class Parliament(Workload):
    """German to English, with rules that we extract. A split may start with `long-`."""

    def __init__(self, data: Path, split: str, folder: Path) -> None:
        corpus = data / "parliament"
        super().__init__(corpus / "lm-text.en.xz", corpus / f"{split}.de", folder)
        self.name = "Long sentences" if split.startswith("long-") else "Parliament"
        self.rules = self.plain_rules = folder / f"{split}.rules"
        if not self.rules.exists():
            bitext = "--source", corpus / "train.de.xz", "--target", corpus / "train.en.xz"
            links = "--alignments", corpus / "train.align.xz"
            run(*LMSEARCH, "extract", *bitext, *links, "-o", self.rules, self.input)


def run_cdec(program: Path, rules: Path, lm: Path, beam: int, input: Path, *options: object) -> Run:
    return run(
        *(program, "-f", "scfg", "-g", rules, "--add_pass_through_rules", "-k", 1, "--quiet"),
        *("-F", f"KLanguageModel {lm}", "-F", "WordPenalty", "-K", beam, *options),
        stdin=input,
    )
