"""Seeded forests of many shapes, made from the captions. The tests use them too.

Each maker takes a random source and German sentences, which supply its words. An edge's own score
stands for a recogniser's or a translation model's opinion, which need not be the language model's.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, cycle, islice, pairwise
from pathlib import Path
from random import Random

import lmsearch as ls

Sentence = Sequence[str]
Maker = Callable[[Random, Sentence, Sentence], ls.Forest]


def sentences_of(path: Path) -> list[list[str]]:
    return [line.split() for line in path.read_text(encoding="utf-8").splitlines()]


def running_text(sentences: Sequence[Sentence], length: int, first: int = 0) -> list[str]:
    """`length` words of the sentences joined, from the one numbered `first`."""
    return list(islice(chain.from_iterable(islice(cycle(sentences), first, None)), length))


def joined(sentences: Sequence[Sentence], least: int) -> Iterator[list[str]]:
    """Runs of whole sentences, each with at least `least` words."""
    words: list[str] = []
    for sentence in sentences:
        words += sentence
        if len(words) >= least:
            yield words
            words = []


def forests_of(make: Maker, sentences: Sequence[Sentence], count: int) -> Iterator[ls.Forest]:
    """One for each of the first sentences. Rival words are as frequent as they are in all."""
    text = list(chain.from_iterable(sentences))
    for number, sentence in enumerate(sentences[:count]):
        yield make(Random(number), sentence, text)


def lattice_of(paths: Sequence[Sentence]) -> ls.Lattice:
    """The paths share only their first and last nodes."""
    arcs: list[tuple[object, ...]] = []
    for number, path in enumerate(paths):
        nodes = ["start", *((number, place) for place in range(1, len(path))), "final"]
        arcs += [(*ends, word) for ends, word in zip(pairwise(nodes), path, strict=True)]
    return ls.Lattice(arcs, "start", "final")


def noisy_copies(
    random: Random, sentence: Sentence, text: Sentence, copies: int = 59
) -> list[list[str]]:
    """The sentence, among copies with half their words replaced."""
    paths = [list(sentence) for _ in range(copies + 1)]
    for path in paths[1:]:
        for place in random.sample(range(len(path)), len(path) // 2):
            path[place] = random.choice(text)
    random.shuffle(paths)
    return paths


def nbest_lattice(
    random: Random, sentence: Sentence, text: Sentence, copies: int = 59
) -> ls.Forest:
    return lattice_of(noisy_copies(random, sentence, text, copies)).to_forest()


def rivals(random: Random, word: str, text: Sentence, count: int) -> list[tuple[str, float]]:
    """`count` distinct words, one of which is `word`, each with a score."""
    words = dict.fromkeys([word])
    while len(words) < count:
        words[random.choice(text)] = None
    return [(rival, -random.random()) for rival in words]


def confusion_network(
    random: Random, sentence: Sentence, text: Sentence, width: int = 20
) -> ls.Forest:
    """A slot of `width` words for each word. One slot in five can be skipped."""
    forest = ls.Forest()
    prefix = forest.add([ls.Edge([ls.BOS])])
    for word in sentence:
        edges = [ls.Edge([prefix, w], score) for w, score in rivals(random, word, text, width)]
        skip = [ls.Edge([prefix], -2.0)] if random.random() < 0.2 else []
        prefix = forest.add(edges + skip)
    return forest


def word_cells(
    forest: ls.Forest, random: Random, sentence: Sentence, text: Sentence, width: int
) -> list[ls.Cell]:
    return [
        forest.add(
            [ls.Edge([rival], score) for rival, score in rivals(random, word, text, width)],
            span=(place, place + 1),
        )
        for place, word in enumerate(sentence)
    ]


def wide_edge(random: Random, sentence: Sentence, text: Sentence, width: int = 10) -> ls.Forest:
    """One edge over a cell of `width` words for each word."""
    forest = ls.Forest()
    forest.add([ls.Edge(word_cells(forest, random, sentence, text, width))])
    return forest


def nested_edges(random: Random, sentence: Sentence, text: Sentence, width: int = 10) -> ls.Forest:
    """A tree of edges with nine children, over a cell of `width` words for each word."""
    forest = ls.Forest()
    cells = word_cells(forest, random, sentence, text, width)
    while len(cells) > 1:
        cells = [forest.add([ls.Edge(cells[n : n + 9])]) for n in range(0, len(cells), 9)]
    return forest


def inversion_forest(
    random: Random, sentence: Sentence, text: Sentence, width: int = 3
) -> ls.Forest:
    """Every order that an inversion-transduction grammar allows, of a partly shuffled sentence."""
    places = sorted(range(len(sentence)), key=lambda place: place + random.uniform(0, 4))
    forest = ls.Forest()
    leaves = word_cells(forest, random, [sentence[place] for place in places], text, width)
    cells = {(place, place + 1): leaf for place, leaf in enumerate(leaves)}
    join = ls.Bundle([ls.Edge([0, 1]), ls.Edge([1, 0], -0.3)])
    for length in range(2, len(leaves) + 1):
        for start in range(len(leaves) - length + 1):
            stop = start + length
            splits = [join(cells[start, k], cells[k, stop]) for k in range(start + 1, stop)]
            cells[start, stop] = forest.add(splits, span=(start, stop))
    return forest


def deep_forest(random: Random, sentence: Sentence, text: Sentence) -> ls.Forest:
    """As deep as the sentence is long. Each string has many derivations."""
    forest = ls.Forest()
    prefix = forest.add([ls.Edge([ls.BOS])])
    for word in sentence:
        (_, score), (rival, _) = rivals(random, word, text, 2)
        edges = [([prefix, word], 0.0), ([prefix, word], score), ([prefix, rival], score - 1)]
        prefix = forest.add([ls.Edge(*edge) for edge in edges])
    return forest


def with_model_times(weights: ls.Weights, factor: float) -> ls.Weights:
    return ls.Weights({**weights, "LanguageModel": factor * weights["LanguageModel"]})
