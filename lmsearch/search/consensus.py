"""Minimum Bayes risk, by BLEU against expected n-gram counts (DeNero, Chiang and Knight, 2009)."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence

from lmsearch.forest.derivation import Derivation
from lmsearch.forest.expected_ngrams import Ngram, expected_counts
from lmsearch.forest.forest import Forest
from lmsearch.forest.posteriors import Posteriors

ORDER = 4
LEAST_MATCHES = 1e-12  # Keeps the log finite for a candidate whose own chance is negligible.


def most_agreed(
    candidates: Sequence[Derivation], forest: Forest, posteriors: Posteriors
) -> Derivation:
    """Of equals, the first."""
    ngrams = [_ngrams(candidate.words) for candidate in candidates]
    expected, length = expected_counts(forest, posteriors, set().union(*ngrams), ORDER)
    gains = [_log_bleu(counts, expected, length) for counts in ngrams]
    return candidates[gains.index(max(gains))]


def _ngrams(words: tuple[str, ...]) -> Counter[Ngram]:
    sizes = range(1, ORDER + 1)
    return Counter(words[n : n + size] for size in sizes for n in range(len(words) - size + 1))


def _log_bleu(counts: Counter[Ngram], expected: Mapping[Ngram, float], length: float) -> float:
    """Over the orders that the candidate has."""
    matches, totals = [0.0] * ORDER, [0] * ORDER
    for ngram, count in counts.items():
        matches[len(ngram) - 1] += min(count, expected.get(ngram, 0.0))
        totals[len(ngram) - 1] += count
    if not totals[0]:
        return math.log(max(1 - length, LEAST_MATCHES))  # At most the chance of no words.
    logs = [math.log(max(m, LEAST_MATCHES) / t) for m, t in zip(matches, totals, strict=True) if t]
    return sum(logs) / len(logs) + min(0.0, 1 - length / totals[0])
