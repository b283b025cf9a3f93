"""How often each n-gram occurs in the text that a model itself generates.

Multiplying a model's lower orders together does not give this. Those of Kneser-Ney say how many
contexts a word follows, and not how common it is (Chelba et al., 2010). So the
model is run as a Markov chain, whose states are its contexts, until their shares settle.
"""

from dataclasses import dataclass

import numpy as np

from lmsearch._fast.lm import SENTENCE_END, SENTENCE_START
from lmsearch.lm.ngrams import Indices, Ngrams
from lmsearch.lm.predictions import Scores

WARMING_STEPS = 12
AVERAGED_STEPS = 12  # Sentences of like length keep the shares swinging for long.
MOST_LOG_BACKOFF = 15  # So that no product of them overflows.


@dataclass(frozen=True)
class Marginals:
    """Shares of all the words generated. Each list has an array for each level."""

    ngrams: list[Scores]  # The word ends this n-gram.
    contexts: list[Scores]  # The word follows this n-gram of the level below, or the empty one.


def totals(groups: Indices, terms: Scores, count: int) -> Scores:
    return np.bincount(groups, terms, count).astype(np.float64, copy=False)


def chances_of(ngrams: Ngrams) -> list[Scores]:
    """The probabilities, for each level. `<s>` is never predicted."""
    return [
        np.where(words == SENTENCE_START, 0, 10 ** np.minimum(level.prob, 0, dtype=np.float64))
        for level, words in zip(ngrams.levels, ngrams.last_words(), strict=True)
    ]


def marginals_of(ngrams: Ngrams) -> Marginals:
    chain = _Chain(ngrams)
    states = [np.ones(1), *(np.zeros(len(level)) for level in ngrams.levels[:-1])]
    mean = [np.zeros_like(shares) for shares in states]
    for step in range(WARMING_STEPS + AVERAGED_STEPS):
        states = chain.after(chain.matches(states))
        if step >= WARMING_STEPS:
            for total, shares in zip(mean, states, strict=True):
                total += shares / AVERAGED_STEPS
    found = Marginals(chain.matches(mean), mean)
    for index, level in reversed(list(enumerate(ngrams.levels))):
        if index:
            below = found.ngrams[index - 1]
            below += totals(level.suffix, found.ngrams[index], len(below))
        if index + 1 < ngrams.order:
            mean[index] += totals(level.suffix, mean[index + 1], len(mean[index]))
    return found


class _Chain:
    """Its states come as an array for each length of context, from 0."""

    def __init__(self, ngrams: Ngrams) -> None:
        self._levels = ngrams.levels
        self._probs = chances_of(ngrams)
        self._backoffs = [
            10 ** np.minimum(level.backoff, MOST_LOG_BACKOFF, dtype=np.float64)
            for level in ngrams.levels[:-1]
        ]
        self._endings = [np.flatnonzero(words == SENTENCE_END) for words in ngrams.last_words()]

    def matches(self, states: list[Scores]) -> list[Scores]:
        """For each n-gram, the chance that it is the longest to match the next word."""
        found = [self._probs[-1] * states[-1][self._levels[-1].prefix]]
        reaching = states[-1]  # The weight with which each context is tried.
        for index in reversed(range(len(self._levels) - 1)):
            level, above = self._levels[index : index + 2]
            leaving = reaching * self._backoffs[index]
            reaching = states[index] + totals(level.suffix, leaving, len(states[index]))
            settled_above = totals(above.suffix, leaving[above.prefix], len(level))
            weights = np.maximum(reaching[level.prefix] - settled_above, 0)
            found.insert(0, self._probs[index] * weights)
        return found

    def after(self, matches: list[Scores]) -> list[Scores]:
        """The next states. After the end of a sentence comes the start of another."""
        if len(matches) == 1:
            return [np.ones(1)]
        *states, top = matches
        states[-1] += totals(self._levels[-1].suffix, top, len(states[-1]))
        for shares, endings in zip(states, self._endings, strict=False):
            states[0][SENTENCE_START] += shares[endings].sum()
            shares[endings] = 0
        total = sum(shares.sum() for shares in states) or 1
        return [np.zeros(1), *(shares / total for shares in states)]
