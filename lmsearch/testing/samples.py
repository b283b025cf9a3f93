"""Seeded sentences that reach deep into a model, for the checks to cut up."""

import random
from collections.abc import Iterable

import numpy as np

from lmsearch._fast.lm import FIRST_PLAIN_WORD, SENTENCE_END
from lmsearch._util.tokens import Sentence, words_of
from lmsearch.errors import InputError
from lmsearch.lm.model import LanguageModel, store_of

Words = tuple[str, ...]

SENTENCES = 60
LONGEST = 14
UNKNOWN_WORD = "<unk>"
SURPRISE = 0.15  # How often a word is drawn with no regard to its context.


def sample_sentences(
    lm: LanguageModel, text: Iterable[Sentence] | None, chance: random.Random
) -> list[Words]:
    """Some of the text or, with none, sentences drawn from the model itself."""
    if text is None:
        if store_of(lm).vocabulary is None:
            raise InputError("this model has no `vocabulary` to draw from, so pass `text=`")
        return [_draw_sentence(lm, chance) for _ in range(SENTENCES)]
    return sample_text(text, chance)


def sample_text(text: Iterable[Sentence], chance: random.Random) -> list[Words]:
    if isinstance(text, str):
        raise TypeError("expected several sentences, not one string; pass a file's lines")
    sentences = [words[:LONGEST] for words in map(words_of, text) if words]
    if not sentences:
        raise InputError("the text has no words")
    return chance.sample(sentences, min(len(sentences), SENTENCES))


def _draw_sentence(lm: LanguageModel, chance: random.Random) -> Words:
    choices = (UNKNOWN_WORD, *lm.vocabulary[FIRST_PLAIN_WORD:])
    words: list[str] = []
    for _ in range(chance.randint(1, LONGEST)):
        if lm.rest == "pessimistic" or chance.random() < SURPRISE:
            words.append(chance.choice(choices))
        else:
            scores = lm.distribution(words)
            scores[SENTENCE_END] = -np.inf
            totals = np.cumsum(10 ** (scores - scores.max()))
            words.append(lm.vocabulary[np.searchsorted(totals, chance.random() * totals[-1])])
    return tuple(words)


def show(tokens: Iterable[object]) -> str:
    return '"' + " ".join(str(getattr(token, "value", token)) for token in tokens) + '"'
