"""Learns from a few whole translations what the neural models are likely to charge for a word."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from lmsearch.automata.conditions import Words
from lmsearch.search.neural.prefixes import Prefix, Prefixes, next_word


@dataclass(frozen=True)
class WordScores:
    """Weighted. They stand for the words that a prefix has yet to reach."""

    known: dict[str, float]
    usual: float

    def of(self, word: str) -> float:
        return self.known.get(word, self.usual)


def learn_word_scores(
    prefixes: Prefixes, sentences: Sequence[Words], vocabulary: Callable[[], list[str]]
) -> WordScores:
    """A word gets the best score that it had in the sentences.

    Any other gets the mean of the best sentence's, or less if no prefix is guessed to give it that.
    """
    reached, seen, known = (
        dict.fromkeys(sentences, prefixes.empty),
        list[Prefix](),
        dict[str, float](),
    )
    for length in range(max(map(len, sentences)) + 1):
        steps = {words: (prefix, next_word(words, length)) for words, prefix in reached.items()}
        prefixes.take(steps.values())
        seen += dict.fromkeys(reached.values())
        reached = {words: p.following[w] for words, (p, w) in steps.items() if w is not None}
        for prefix, word in steps.values():
            if word is not None:
                score = prefix.following[word].score - prefix.score
                known[word] = max(score, known.get(word, score))
    usual = max(prefixes.sentences[words].score / (len(words) + 1) for words in sentences)
    return WordScores(_guessed(prefixes, seen, vocabulary, usual) | known, usual)


def _guessed(
    prefixes: Prefixes, seen: list[Prefix], vocabulary: Callable[[], list[str]], usual: float
) -> dict[str, float]:
    if not prefixes.has_guesses or not (words := vocabulary()):
        return {}
    best = prefixes.guesses(seen, words).max(axis=0)
    return dict(zip(words, best.clip(max=usual).tolist(), strict=True))
