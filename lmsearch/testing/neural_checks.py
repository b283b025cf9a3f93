"""The part of `check_backend` that is for neural backends."""

import random
from collections.abc import Iterable, Iterator
from typing import Any

from lmsearch._fast.lm import SPECIAL_WORDS
from lmsearch._util.tokens import Sentence
from lmsearch.errors import InputError
from lmsearch.lm.neural.source import END, NeuralSource
from lmsearch.testing.oracles import SentenceModel
from lmsearch.testing.samples import LONGEST, UNKNOWN_WORD, Words, sample_text, show

TOLERANCE = 1e-3  # A network rounds differently in batches of different sizes.
SENTENCES = 10
MOST_SUMS = 10


def neural_problems(
    model: NeuralSource,
    text: Iterable[Sentence] | None,
    reference: SentenceModel | None,
    normalized: bool,
    chance: random.Random,
) -> Iterator[str]:
    known = [word for word in getattr(model.backend, "vocabulary", ()) if word not in SPECIAL_WORDS]
    if not known and (text is None or normalized):
        raise InputError("this backend has no `vocabulary`, so pass `text=` and not `normalized=`")
    if text is None:
        text = [chance.choices(known, k=chance.randint(1, LONGEST)) for _ in range(SENTENCES)]
    sentences = sample_text(text, chance)[:SENTENCES]
    states, scores = _alone(model, sentences)
    yield from _repeat_problems(model, states, scores, chance)
    for words in sentences if reference else ():
        spelled = _spelled(model, words)
        score = sum(scores[spelled[: end + 1]] for end in range(len(spelled)))
        if reference and abs(score - (expected := reference.score(" ".join(words)))) > TOLERANCE:
            yield f"{show(words)} scores {score:.4f}, but {expected:.4f} in the reference"
    for prefix in [p for p in states if END not in p][: MOST_SUMS * normalized]:
        answers = model.extend([(states[prefix], word) for word in (*known, UNKNOWN_WORD, END)])
        if abs((total := sum(10**score for score, _ in answers)) - 1) > TOLERANCE:
            yield f"the probabilities after {show(prefix)} sum to {total:.4f}"


def _spelled(model: NeuralSource, words: Words) -> Words:
    return (*map(model.spelling, words), END)


def _alone(
    model: NeuralSource, sentences: list[Words]
) -> tuple[dict[Words, Any], dict[Words, float]]:
    """Each prefix's state and its last word's score, a word at a time and each from a new start."""
    states: dict[Words, Any] = {}
    scores = {}
    for words in (_spelled(model, words) for words in sentences):
        states[()] = state = model.backend.start()
        for end, word in enumerate(words, 1):
            [(scores[words[:end]], state)] = model.extend([(state, word)])
            states[words[:end]] = state
    return states, scores


def _repeat_problems(
    model: NeuralSource, states: dict[Words, Any], scores: dict[Words, float], chance: random.Random
) -> Iterator[str]:
    asked = sorted(scores, key=len)
    again = {words: model.extend([(states[words[:-1]], words[-1])])[0][0] for words in asked}
    yield from _differences(scores, again, "once its state has been extended")
    chance.shuffle(asked)
    answers = model.extend([(states[words[:-1]], words[-1]) for words in asked])
    together = {words: score for words, (score, _) in zip(asked, answers, strict=True)}
    yield from _differences(scores, together, "in a batch")
    batched = {words: state for words, (_, state) in zip(asked, answers, strict=True)}
    longer = [words for words in asked if len(words) > 1]
    answers = model.extend([(batched[words[:-1]], words[-1]) for words in longer])
    later = {words: score for words, (score, _) in zip(longer, answers, strict=True)}
    yield from _differences(scores, later, "from a state that was made in a batch")


def _differences(first: dict[Words, float], second: dict[Words, float], when: str) -> Iterator[str]:
    for words in sorted(second, key=len):
        if abs(first[words] - second[words]) > TOLERANCE:
            query = f"{show(words[-1:])} after {show(words[:-1])}"
            yield f"{query} scores {first[words]:.4f} at first, but {second[words]:.4f} {when}"
