"""The beam search over a rescored forest's prefixes, a word at a time."""

import heapq
import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from lmsearch._fast.forest import FlatForest, PrefixChart
from lmsearch.automata.conditions import Words
from lmsearch.forest.contents import Contents
from lmsearch.forest.rule_scores import RuleWeights
from lmsearch.search.neural.costs import WordScores
from lmsearch.search.neural.prefixes import Prefix, Prefixes, Step, next_word


class Live(NamedTuple):
    prefix: Prefix
    surplus: float  # What its words have scored, beyond what the chart expects of them.
    column: int  # In the chart.
    next_words: dict[str | None, float]  # With the chart's score of the best way to go on.


class Candidate(NamedTuple):
    value: float  # The whole sentence's likely score.
    live: Live
    word: str | None


def flattened(forest: Contents, weights: Mapping[str, float], expected: WordScores) -> FlatForest:
    table = forest.graph.table
    scores = RuleWeights(table, forest.conventions, weights).totals()
    by_word = np.array(list(map(expected.of, table.all_words())))
    return FlatForest(forest.graph, forest.root, scores, by_word)


def reaches(forest: FlatForest, words: Words, least: float) -> bool:
    """Whether some derivation of the words scores as much."""
    chart = PrefixChart(forest)
    column, following = chart.start(least)
    for word in words:
        column, following = chart.extend(column, word, least)
    return following.get(None, -math.inf) >= least


class NeuralBeam:
    """`incumbents` are scored whatever their rank. Each has its score without the neural models."""

    def __init__(
        self,
        prefixes: Prefixes,
        expected: WordScores,
        incumbents: Mapping[Words, float],
        size: float,
        width: float,
    ) -> None:
        self._prefixes, self._expected, self._size, self._width = prefixes, expected, size, width
        self._incumbents = dict.fromkeys(incumbents, prefixes.empty)
        scored = prefixes.sentences.items()
        self._best = max(incumbents[words] + whole.score for words, whole in scored)
        self._level = [prefixes.empty]  # All the prefixes of the length in hand.
        self.has_pruned = False

    def search(self, forest: FlatForest) -> None:
        """What it finds is in the prefixes' `sentences`."""
        chart = PrefixChart(forest)
        beam, length = [Live(self._prefixes.empty, 0.0, *chart.start(self._best - self._width))], 0
        while beam or self._incumbents:
            chosen = self._best_of(list(self._candidates(beam)))
            self._take([(live.prefix, word) for _, live, word in chosen], length)
            scored = self._best_of([self._scored(candidate) for candidate in chosen])
            self._best = max([self._best, *(value for value, _, word in scored if word is None)])
            beam = [self._extended(chart, live, w) for _, live, w in scored if w is not None]
            length += 1
        self.has_pruned |= chart.has_pruned

    def _candidates(self, beam: list[Live]) -> Iterator[Candidate]:
        words = list(dict.fromkeys(word for live in beam for word in live.next_words))
        guesses = None
        if words and self._prefixes.has_guesses:
            guesses = self._prefixes.guesses([live.prefix for live in beam], words).tolist()
        places = {word: place for place, word in enumerate(words)}
        for number, live in enumerate(beam):
            for word, score in live.next_words.items():
                if word in live.prefix.following:
                    yield self._scored(Candidate(0, live, word))
                    continue
                change = guesses[number][places[word]] - self._usual(word) if guesses else 0.0
                yield Candidate(score + live.surplus + change, live, word)

    def _best_of(self, candidates: list[Candidate]) -> list[Candidate]:
        least = max([self._best, *(value for value, _, _ in candidates)]) - self._width
        kept = [candidate for candidate in candidates if candidate.value >= least]
        if len(kept) > self._size:
            kept = heapq.nlargest(int(self._size), kept, key=lambda candidate: candidate.value)
        self.has_pruned |= len(kept) < len(candidates)
        return kept

    def _take(self, steps: list[Step], length: int) -> None:
        forced = {words: (p, next_word(words, length)) for words, p in self._incumbents.items()}
        self._prefixes.take([*steps, *forced.values()])
        self._incumbents = {s: p.following[w] for s, (p, w) in forced.items() if w is not None}
        for prefix in self._level:
            prefix.states = None
        self._level = [longer for prefix in self._level for longer in prefix.following.values()]

    def _scored(self, candidate: Candidate) -> Candidate:
        _, live, word = candidate
        return Candidate(live.next_words[word] + self._surplus(live, word), live, word)

    def _extended(self, chart: PrefixChart, live: Live, word: str) -> Live:
        surplus = self._surplus(live, word)
        least = self._best - self._width - surplus
        return Live(live.prefix.following[word], surplus, *chart.extend(live.column, word, least))

    def _surplus(self, live: Live, word: str | None) -> float:
        scored = live.prefix.following[word].score - live.prefix.score
        return live.surplus + scored - self._usual(word)

    def _usual(self, word: str | None) -> float:
        return 0.0 if word is None else self._expected.of(word)
