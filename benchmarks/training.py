"""Multi30k, English to German: from the bitext to a system, tuned on val and scored on test2016."""

import argparse
import statistics
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from itertools import pairwise
from pathlib import Path

import numpy as np
from measuring import (
    LMSEARCH,
    Run,
    lines_of,
    medians,
    parser_for,
    print_table,
    run,
    scratch,
    seconds_of,
)
from sacrebleu import BLEU
from workloads import SEARCH_ERROR, add_data

import lmsearch as ls
from lmsearch.training import System

Rows = Iterator[list[object]]

SEEDS = (0, 1, 2)
CLASSES, CONTEXT_WORDS, CLASS_ORDER = 200, 200, 7
WIDE_SEARCHES = (ls.LeftToRight(30_000), ls.CoarseToFine(10_000))
INDEXING = """
import resource, sys, time
from lmsearch.training import Extractor
before, started = resource.getrusage(0).ru_maxrss, time.perf_counter()
Extractor(*sys.argv[1:])
print(time.perf_counter() - started, (resource.getrusage(0).ru_maxrss - before) / 1024)
"""


class Work:
    """Models and systems are kept in a folder, and are made only if it lacks them."""

    def __init__(self, options: argparse.Namespace) -> None:
        self.options, self.folder, self.data = options, options.folder, options.data / "multi30k"
        self.folder.mkdir(exist_ok=True)
        self.sentences = lines_of(self.data / "test2016.en")[slice(*options.lines)]

    def saved(self, name: str, lines: list[str]) -> Path:
        (self.folder / name).write_text("".join(f"{line}\n" for line in lines), "utf-8")
        return self.folder / name

    def bitext(self, copies: int = 1) -> list[Path]:
        """Uncompressed, for cdec's sake."""
        return [
            self.saved(f"{copies}.{name}", lines_of(self.data / f"train.{name}.xz") * copies)
            for name in ("en", "de", "align")
        ]

    @cached_property
    def lm(self) -> Path:
        if not (path := self.folder / "de.lms").exists():
            ls.estimate(self.data / "lm-text.de.xz", 5, path, rest="lower")
        return path

    def class_flags(self) -> list[object]:
        model, word_map = self.folder / "classes.lms", self.folder / "classes.map"
        if not model.exists():
            text = [line.split() for line in lines_of(self.data / "lm-text.de.xz")]
            classes = word_classes(text)
            self.saved(word_map.name, [f"{word} {name}" for word, name in classes.items()])
            ls.estimate(([classes[w] for w in s] for s in text), CLASS_ORDER, model, rest="lower")
        return ["--lm", f"Classes={model}", "--word-map", f"Classes={word_map}"]

    def train(self, name: str, *flags: object, is_aligned: bool = True) -> Run:
        data = self.data
        flags += ("--alignments", data / "train.align.xz") * is_aligned
        bitext = "--source", data / "train.en.xz", "--target", data / "train.de.xz"
        dev = "--dev-source", data / "val.en", "--dev-target", data / "val.de"
        output = "--threads", self.options.threads, "-o", self.folder / name
        return run(*LMSEARCH, "train", *bitext, *dev, "--lm", self.lm, *flags, *output)

    def system(self, name: str, *flags: object, is_aligned: bool = True) -> System:
        if not (self.folder / name / "system.json").exists():
            self.train(name, *flags, is_aligned=is_aligned)
        return System.load(self.folder / name)

    def seeded(self, seed: int) -> System:
        return self.system(f"seed{seed}", "--seed", seed)

    def bleu(self, system: System, *, mbr: bool = False) -> list[float]:
        """On val, and on test2016. With `mbr`, on test2016 for that choice too."""
        sentences, references = (lines_of(self.data / f"test2016.{name}") for name in ("en", "de"))

        def choices(forest: ls.Forest) -> Iterator[str]:
            result = ls.decode(forest, system.models, system.weights)
            yield result.best.text
            if mbr:
                yield result.mbr().text

        forests = system.extractor.parse_batch(sentences, threads=self.options.threads)
        columns = zip(*map(choices, forests), strict=True)
        metric = BLEU(tokenize="none", force=True, references=[references])
        return [system.dev_bleu, *(metric.corpus_score(texts, None).score for texts in columns)]


def word_classes(text: list[list[str]]) -> dict[str, str]:
    """k-means over how often each word has a common word on its left or right."""
    counts = Counter(word for words in text for word in words)
    ranks = {word: rank for rank, (word, _) in enumerate(counts.most_common())}
    pairs = np.array([pair for words in text for pair in pairwise(map(ranks.get, words))])
    contexts = np.zeros((len(ranks), 2, CONTEXT_WORDS + 1), np.float32)
    for side in (0, 1):
        np.add.at(contexts, (pairs[:, side], side, pairs[:, 1 - side].clip(max=CONTEXT_WORDS)), 1)
    contexts = contexts.reshape(len(ranks), -1)
    totals = contexts[:CLASSES]
    for _ in range(10):
        centres = np.sqrt(totals / totals.sum(axis=1, keepdims=True).clip(min=1))
        nearest = (np.sqrt(contexts) @ centres.T).argmax(axis=1)
        totals = np.stack([contexts[nearest == number].sum(axis=0) for number in range(CLASSES)])
    return {word: f"C{nearest[rank]}" for word, rank in ranks.items()}


def indexing(work: Work) -> Rows:
    yield ["Copies of the bitext", "Seconds", "MB"]
    bitexts = {copies: work.bitext(copies) for copies in (1, 10)}
    rounds = [
        [run(sys.executable, "-c", INDEXING, *paths).output.split() for paths in bitexts.values()]
        for _ in range(work.options.rounds)
    ]
    small, large = np.median(np.array(rounds, float), axis=0)
    yield from ([1, *small], [10, *large], ["Ratio", *(large / small)])


def extraction(work: Work) -> Rows:
    """A file for each sentence. Only our time includes indexing."""
    yield ["Ours, s", "cdec, s", "Ratio"]
    (source, target, links), folder, cdec = work.bitext(), work.folder, work.options.cdec
    text, settings = work.saved("input", work.sentences), folder / "cdec.ini"
    run(
        cdec / "sacompile",
        "-f",
        source,
        "-e",
        target,
        "-a",
        links,
        "-o",
        folder / "sa",
        "-c",
        settings,
    )
    ours = *LMSEARCH, "extract", "--source", source, "--target", target, "--alignments", links
    threads = work.options.threads
    commands = {
        "ours": (*ours, "--threads", threads, "--sentence-grammars"),
        "cdec": (cdec / "extract", "-c", settings, "-t", threads, "-g"),
    }

    def timed(command: tuple[object, ...]) -> float:
        with scratch() as fresh:  # Replacing a file can wait for the disk.
            return run(*command, fresh, stdin=text).seconds

    seconds = medians(work.options.rounds, {k: partial(timed, v) for k, v in commands.items()})
    yield [*seconds.values(), seconds["cdec"] / seconds["ours"]]


def training(work: Work) -> Rows:
    yield ["Training, s", "Peak, MB"]
    done = work.train("seed0")
    yield [done.seconds, round(done.megabytes)]


def starting(work: Work) -> Rows:
    yield ["A command that translates one sentence, s"]
    work.seeded(0)
    command = *LMSEARCH, "decode", "--system", work.folder / "seed0"
    text = work.saved("input", work.sentences[:1])
    yield [statistics.median(run(*command, stdin=text).seconds for _ in range(work.options.rounds))]


def seeds(work: Work) -> Rows:
    yield ["Seed", "val", "test2016", *["With MBR"] * work.options.mbr]
    scores = []
    for seed in SEEDS:
        scores.append(work.bleu(work.seeded(seed), mbr=work.options.mbr and not scores))
        yield [seed, *scores[-1]]
    yield ["Mean", *map(statistics.mean, zip(*scores, strict=False))]


def eflomal(work: Work) -> Rows:
    yield ["Alignments", "val", "test2016"]
    yield ["eflomal's", *work.bleu(work.system("eflomal", is_aligned=False))]


def classes(work: Work) -> Rows:
    yield ["Second model", "val", "test2016"]
    yield [f"{CLASSES} classes", *work.bleu(work.system("classes", *work.class_flags()))]


def trees(work: Work) -> Rows:
    yield ["Rules", "val", "test2016"]
    yield ["Tree-to-string", *work.bleu(work.system("trees", "--parser", work.options.parser))]


def speed(work: Work) -> Rows:
    """From text to the best string on one thread, with parsing and extraction."""
    import torch

    def singly(name: str) -> float:
        system = System.load(work.folder / name)
        return seconds_of(lambda: [system.translate(line).best for line in work.sentences])

    def in_a_batch(name: str, search: object = None) -> float:
        system, started = System.load(work.folder / name), time.perf_counter()
        for forest in system.extractor.parse_batch(work.sentences, threads=1):
            assert ls.decode(forest, system.models, system.weights, search).best
        return time.perf_counter() - started

    yield ["Sentences a second", "Hierarchical", "Tree-to-string", "Ratio"]
    torch.set_num_threads(1)
    work.seeded(0), work.system("trees", "--parser", work.options.parser)
    ways = {"One by one": singly, "In a batch": in_a_batch}
    ways["In a batch, left to right"] = partial(in_a_batch, search=ls.LeftToRight())
    for way, timer in ways.items():
        timers = {name: partial(timer, name) for name in ("seed0", "trees")}
        slow, fast = medians(work.options.rounds, timers).values()
        yield [way, len(work.sentences) / slow, len(work.sentences) / fast, slow / fast]


def errors(work: Work) -> Rows:
    """The weights are the captions', since the size of an error depends on their scale."""
    yield ["Set", "Sentences", "Errors of the default search"]
    system = work.seeded(0)
    weights = ls.Weights.load(work.options.data / "captions/weights")
    sentences, count = lines_of(work.data / f"{work.options.errors_on}.en"), 0
    for forest in system.extractor.parse_batch(sentences, threads=work.options.threads):
        found = (ls.decode(forest, system.models, weights, s) for s in (None, *WIDE_SEARCHES))
        default, *wide = (result.best.score for result in found)
        count += default < max(wide) - SEARCH_ERROR
    yield [work.options.errors_on, len(sentences), count]


PARTS: list[Callable[[Work], Rows]] = [
    *(indexing, extraction, training, starting),
    *(seeds, eflomal, classes, trees, speed, errors),
]


def main() -> None:
    arguments, parts = parser_for(__doc__), {part.__name__: part for part in PARTS}
    add_data(arguments)
    add = arguments.add_argument
    add("folder", type=Path, help="where the systems are kept")
    add("--cdec", type=Path, help="the folder of cdec's sacompile and extract")
    add("--parser", type=Path, help="a model from `lmsearch parser train`")
    add("--only", nargs="+", choices=parts, default=parts)
    add("--lines", nargs=2, type=int, default=(0, None), help="time only this slice of test2016")
    add("--threads", type=int, default=2, help="for training and extraction")
    add("--errors-on", choices=["val", "test2016"], default="test2016")
    add("--mbr", action="store_true", help="also score the first seed's choices by MBR")
    options = arguments.parse_args()
    needs = {"extraction": "cdec", "trees": "parser", "speed": "parser"}
    for name in options.only:
        if name in needs and not getattr(options, needs[name]):
            print(f"{name} is left out, since it needs --{needs[name]}", file=sys.stderr)
        else:
            rows = parts[name](Work(options))
            print_table(list(map(str, next(rows))), rows)


if __name__ == "__main__":
    main()
