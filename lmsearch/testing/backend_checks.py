"""`check_backend`."""

import random
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from lmsearch._util.tokens import BOS, EOS, Sentence, Token
from lmsearch.errors import InputError
from lmsearch.lm.backends import Backend, Ngram, NgramBackend
from lmsearch.lm.model import LanguageModel, neural_of
from lmsearch.lm.neural.source import NeuralBackend
from lmsearch.testing.neural_checks import neural_problems
from lmsearch.testing.oracles import SentenceModel
from lmsearch.testing.samples import UNKNOWN_WORD, Words, sample_sentences, show

TOLERANCE = 1e-4
MOST_SUMS = 50
MOST_GUESSES = 50_000


def check_backend(
    backend: Backend | NeuralBackend,
    *,
    text: Iterable[Sentence] | None = None,
    reference: SentenceModel | None = None,
    normalized: bool = False,
    seed: int = 0,
) -> None:
    """Checks that a backend keeps its contract.

    It raises `AssertionError` with the shortest counterexample found.

    Parameters
    ----------
    backend : BlackBoxBackend, NgramBackend or NeuralBackend
        Yours.
    text : iterable of sentences, optional
        By default sentences are drawn from the model.
    reference : model, optional
        One whose sentence scores it must equal.
    normalized : bool
        Whether its distributions must sum to 1.
    seed : int
        The same seed gives the same outcome.
    """
    lm, chance = LanguageModel(backend), random.Random(seed)
    if neural := neural_of(lm):
        problems = neural_problems(neural, text, reference, normalized, chance)
    else:
        problems = _problems(backend, lm, sample_sentences(lm, text, chance), reference, normalized)
    for problem in problems:
        raise AssertionError(f"{type(backend).__name__}: {problem}")


def _problems(
    backend: Any,
    lm: LanguageModel,
    sentences: list[Words],
    reference: SentenceModel | None,
    normalized: bool,
) -> Iterator[str]:
    known = [tuple(word if word in lm else UNKNOWN_WORD for word in words) for words in sentences]
    pieces = _pieces(known, lm.order + 1)
    ngrams = _pieces([("<s>", *words, "</s>") for words in known], lm.order + 2)
    check_entries = _ngram_problems if hasattr(backend, "lookup") else _black_box_problems
    yield from check_entries(backend, ngrams)
    yield from _score_problems(lm, pieces + known, reference)
    yield from _sum_problems(lm, pieces[:: len(pieces) // MOST_SUMS + 1] if normalized else [])


def _pieces(sentences: Iterable[Words], longest: int) -> list[Words]:
    """The distinct runs of words, shortest first."""
    runs = {
        words[start : start + length]
        for words in sentences
        for start in range(len(words))
        for length in range(1, longest + 1)
    }
    return sorted(runs, key=lambda words: (len(words), words))


def _extensions(backend: NgramBackend, ngrams: list[Ngram]) -> Iterator[Ngram]:
    """Scoring never reaches an n-gram whose suffix is missing, so no drawn sentence favours it."""
    words = [ngram[0] for ngram in ngrams if len(ngram) == 1]
    contexts = (n for n in ngrams if len(n) < backend.order and backend.lookup(n) is not None)
    guesses = ((*context, word) for context in contexts for word in words)
    return (ngram for ngram in islice(guesses, MOST_GUESSES) if backend.lookup(ngram) is not None)


def _ngram_problems(backend: NgramBackend, ngrams: list[Ngram]) -> Iterator[str]:
    ngrams = _pieces([*ngrams, *_extensions(backend, ngrams)], backend.order + 2)
    entries = {ngram: backend.lookup(ngram) for ngram in ngrams}
    for ngram, entry in entries.items():
        if backend.lookup(ngram) != entry:
            yield f"lookup gave two different answers for {show(ngram)}"
        if entry is None or len(ngram) == 1:
            continue
        if len(ngram) > backend.order:
            yield f"it has {show(ngram)}, which is longer than its order of {backend.order}"
        prefix, suffix = entries[ngram[:-1]], entries[ngram[1:]]
        if prefix is None:
            yield f"it has {show(ngram)} but not the prefix {show(ngram[:-1])}"
        elif suffix is None:
            yield f"it has {show(ngram)} but not the suffix {show(ngram[1:])}"
        elif not (prefix.extends_right or prefix.backoff):
            yield f"it has {show(ngram)}, but extends_right is false for {show(ngram[:-1])}"
        elif not suffix.extends_left:
            yield f"it has {show(ngram)}, but extends_left is false for {show(ngram[1:])}"


def _black_box_problems(backend: Any, ngrams: list[Ngram]) -> Iterator[str]:
    scores = {n: backend.logprob(n[:-1], n[-1]) for n in ngrams if n[-1] != "<s>"}
    for ngram, score in scores.items():
        query = f"{show(ngram[-1:])} after {show(ngram[:-1])}"
        if abs(backend.logprob(ngram[:-1], ngram[-1]) - score) > TOLERANCE:
            yield f"logprob gave two different answers for {query}"
        if abs(scores[ngram[-backend.order :]] - score) > TOLERANCE:
            yield (
                f"it looks further back than its order of {backend.order} allows: {query} scores "
                f"{score:.4f}, and after {show(ngram[-backend.order : -1])} "
                f"{scores[ngram[-backend.order :]]:.4f}"
            )


def _score_problems(
    lm: LanguageModel, sentences: list[Words], reference: SentenceModel | None
) -> Iterator[str]:
    for words in sentences:
        score = lm.score(words)
        if reference is not None and abs(score - reference.score(" ".join(words))) > TOLERANCE:
            expected = reference.score(" ".join(words))
            yield f"{show(words)} scores {score:.4f}, but {expected:.4f} in the reference"
        for cut in range(len(words) + 1):
            pieces: list[Sequence[Token]] = [[BOS], words[:cut], words[cut:], [EOS]]
            try:
                joined = lm.join(*map(lm.fragment, pieces)).score
            except InputError as error:
                yield f"joining {show(words[:cut])} and {show(words[cut:])} fails: {error}"
            if abs(joined - score) > TOLERANCE:
                yield (
                    f"{show(words)} scores {score:.4f} from left to right, but {joined:.4f} when "
                    f"{show(words[:cut])} is joined to {show(words[cut:])}"
                )


def _sum_problems(lm: LanguageModel, contexts: list[Words]) -> Iterator[str]:
    for context in contexts:
        total = (10 ** lm.distribution(context, bos=False)).sum()
        if abs(total - 1) > 10 * TOLERANCE:
            yield f"the probabilities after {show(context)} sum to {total:.4f}"
