"""How time and memory grow with a forest's size. Each case runs in a process of its own."""

import ctypes
import multiprocessing
import re
import resource
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from random import Random
from typing import NamedTuple

import shape_forests as shapes
from measuring import lines_of, scratch, seconds_of, take_turns
from workloads import MAX_SPAN

import lmsearch as ls

MOST_SECONDS, MOST_BYTES = 60, 4 << 30
ROUNDS = 5  # A ratio of two short times needs more than one.
Work = Callable[[], object]


@dataclass(frozen=True)
class Inputs:
    data: Path
    split: str
    model: Path
    lattices: Path  # Where speech lattices are kept.

    @property
    def stem(self) -> Path:
        return self.data / "captions" / self.split

    @cached_property
    def lm(self) -> ls.LanguageModel:
        return ls.load(self.model, mmap=False)  # Mapped pages would count as the search's memory.

    @cached_property
    def weights(self) -> ls.Weights:
        return ls.Weights.load(self.stem.parent / "weights")

    def sentences(self, language: str) -> list[list[str]]:
        return shapes.sentences_of(self.stem.with_suffix(f".{language}"))

    @cached_property
    def grammar(self) -> ls.Grammar:
        return ls.Grammar.load(self.stem.with_suffix(".scfg.xz"))

    def forest(self, make: shapes.Maker, length: int) -> ls.Forest:
        german = self.sentences("de")
        text = list(chain.from_iterable(german))
        return make(Random(0), shapes.running_text(german, length), text)


Case = Callable[[Inputs], Work]


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def shaped(make: shapes.Maker, length: int, inputs: Inputs, search: object = None) -> Work:
    return partial(ls.decode, inputs.forest(make, length), inputs.lm, inputs.weights, search)


def long_sentence(length: int, inputs: Inputs) -> Work:
    """The grammar's rules are scored beforehand, since their number does not grow with length."""
    parse = partial(inputs.grammar.parse, max_span=MAX_SPAN)
    words = shapes.running_text(inputs.sentences("en"), length)
    ls.decode(parse(words), inputs.lm, inputs.weights)
    return partial(ls.decode, parse(words), inputs.lm, inputs.weights)


def nbest_lattice(paths: int, inputs: Inputs) -> Work:
    return shaped(partial(shapes.nbest_lattice, copies=paths - 1), 12, inputs)


def unique_list(depth: int, inputs: Inputs) -> Work:
    forest = inputs.forest(shapes.deep_forest, depth)
    result = ls.decode(forest, inputs.lm, inputs.weights, ls.Incremental())
    return partial(result.kbest, 10, unique=True)


def unused_weights(count: int, inputs: Inputs) -> Work:
    weights = {**inputs.weights, **{f"Unused{number}": 1.0 for number in range(count)}}
    grammar, lm, sentences = inputs.grammar, inputs.lm, inputs.sentences("en")[:20]
    return lambda: [ls.decode(grammar.parse(s, MAX_SPAN), lm, weights).best for s in sentences]


def added_rules(inputs: Inputs) -> Work:
    grammar, rules = inputs.grammar, lines_of(inputs.stem.with_suffix(".scfg.xz"))[::4000]

    def work() -> object:
        with scratch() as folder:
            (folder / "rules").write_text("\n".join(rules) + "\n", encoding="utf-8")
            return [grammar.with_rules(folder / "rules") for _ in range(20)]

    return work


# Each takes a size, and is run at the size beside it and at ten times that.
GROWTH: dict[str, tuple[Callable[[int, Inputs], Work], int]] = {
    "Words of a sentence": (long_sentence, 60),
    "Paths of an n-best lattice": (nbest_lattice, 600),
    "Slots of a confusion network": (partial(shaped, shapes.confusion_network), 300),
    "Children of an edge": (partial(shaped, shapes.wide_edge), 100),
    "Depth, for 10 unique strings": (unique_list, 2000),
}
_wide = partial(shaped, shapes.wide_edge)
CASES: dict[str, Case] = {
    "The default, one edge over 40 cells of 10 words": partial(_wide, 40),
    "Incremental, one edge over 12 cells": partial(_wide, 12, search=ls.Incremental()),
    "Cube pruning, one edge over 1,000 cells": partial(_wide, 1000, search=ls.CubePruning()),
    "20 captions": partial(unused_weights, 0),
    "20 captions, with 100,000 unused weights": partial(unused_weights, 100_000),
    "`with_rules` 20 times, each with a 4,000th of the grammar": added_rules,
}


def cost_of(case: Case, inputs: Inputs) -> Cost | str:
    """The work's cost without that of its preparation, or why it has none. It needs Linux."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        pending = pool.apply_async(_measure, (case, replace(inputs)))  # Without what it has loaded.
        try:
            return pending.get(MOST_SECONDS)
        except multiprocessing.TimeoutError:
            return f"over {MOST_SECONDS} s"
        except MemoryError:
            return f"over {MOST_BYTES >> 30} GB"


def _measure(case: Case, inputs: Inputs) -> Cost:
    resource.setrlimit(resource.RLIMIT_AS, (MOST_BYTES, MOST_BYTES))
    work = case(inputs)
    ctypes.CDLL(None).malloc_trim(0)  # Or the work could hide in what the preparation freed.
    Path("/proc/self/clear_refs").write_text("5")  # The peak starts again from here.
    before = _peak_megabytes()
    return Cost(seconds_of(work), _peak_megabytes() - before)


def _peak_megabytes() -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def _cells(cost: Cost | str) -> tuple[str, str]:
    return (cost, "") if isinstance(cost, str) else (f"{cost.seconds:.3f}", f"{cost.megabytes:.1f}")


def _median(costs: list[Cost | str]) -> Cost | str:
    failures = [cost for cost in costs if isinstance(cost, str)]
    return failures[0] if failures else sorted(costs)[len(costs) // 2]


def growth_rows(inputs: Inputs) -> Iterator[tuple[object, ...]]:
    for name, (case, size) in GROWTH.items():
        sizes = {n: partial(cost_of, partial(case, n), inputs) for n in (size, 10 * size)}
        small, large = map(_median, take_turns(ROUNDS, sizes).values())
        ratios = ["", ""]
        if isinstance(small, Cost) and isinstance(large, Cost):
            ratios = [f"{b / a:.1f}" if a else "" for a, b in zip(small, large, strict=True)]
        yield f"{name}: {size:,}", *_cells(small), *_cells(large), *ratios


def case_rows(inputs: Inputs) -> Iterator[tuple[object, ...]]:
    return ((name, *_cells(cost_of(case, inputs))) for name, case in CASES.items())
