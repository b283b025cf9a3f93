"""`check_recombination`."""

import random
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cache
from itertools import chain, product
from typing import Any, NamedTuple

from lmsearch._util.tokens import BOS, EOS, Sentence, Token
from lmsearch.lm.backends import Backend
from lmsearch.lm.model import LanguageModel
from lmsearch.testing.samples import UNKNOWN_WORD, Words, sample_sentences, show

Context = tuple[tuple[Token, ...], tuple[Token, ...]]  # What comes before, and what comes after.

TOLERANCE = 1e-4
MOST_PAIRS = 3000
MOST_CONTEXTS = 4  # Of those that a fragment was seen in.


class Case(NamedTuple):
    one: Words
    other: Words
    before: tuple[Token, ...]
    after: tuple[Token, ...]


def check_recombination(
    lm: LanguageModel | Backend,
    state_of: Callable[[Words], Hashable],
    *,
    text: Iterable[Sentence] | None = None,
    seed: int = 0,
    left_to_right: bool = False,
) -> None:
    """Checks that fragments with equal states get equal corrections in every context.

    It raises `AssertionError` with the smallest counterexample that it can find.

    Parameters
    ----------
    lm : LanguageModel, BlackBoxBackend or NgramBackend
        The model.
    state_of : callable
        It maps a tuple of words to anything hashable.
    text : iterable of sentences, optional
        Fragments are cut from it, and varied by a word. By default sentences are drawn from the
        model.
    seed : int
        The same seed gives the same outcome.
    left_to_right : bool
        As in a phrase-based decoder: the words start a sentence, and only words after them are
        tried.
    """
    model = lm if isinstance(lm, LanguageModel) else LanguageModel(lm)
    chance = random.Random(seed)
    law = _Law(model, state_of, (BOS,) if left_to_right else ())
    sentences = sample_sentences(model, text, chance)
    contexts = (_prefixes if left_to_right else _fragments)(sentences, model.order, chance)
    for one, other in _pairs(law, contexts, chance):
        seen_in = [*contexts[one][:MOST_CONTEXTS], *contexts[other][:MOST_CONTEXTS]]
        for before, after in [*seen_in, ((BOS,), (EOS,))]:
            befores = [()] if left_to_right else [before, ()]
            for case in (Case(one, other, b, a) for b, a in product(befores, (after, ()))):
                if law.is_broken(case):
                    raise AssertionError(law.describe(_shrink(law, case)))


class _Law:
    def __init__(
        self, lm: LanguageModel, state_of: Callable[[Words], Hashable], start: tuple[Token, ...]
    ) -> None:
        """`start` comes before the words of every fragment that has a state."""
        self.fragment, self.start = cache(lm.fragment), start
        self._state_of = cache(state_of)

    def state_of(self, words: Words) -> Hashable:
        state = self._state_of(words)
        try:
            hash(state)
        except TypeError:
            raise TypeError(f"state_of returned the unhashable state {state!r}") from None
        return state

    def corrections(self, case: Case) -> list[float]:
        """What putting each fragment in the context adds to the scores of the three pieces."""
        return [
            self.fragment((*case.before, *words, *case.after)).score
            - sum(self.fragment(piece).score for piece in (case.before, words, case.after))
            for words in ((*self.start, *case.one), (*self.start, *case.other))
        ]

    def is_broken(self, case: Case) -> bool:
        if self.state_of(case.one) != self.state_of(case.other):
            return False
        one, other = self.corrections(case)
        return abs(one - other) > TOLERANCE

    def describe(self, case: Case) -> str:
        one, other = self.corrections(case)
        return (
            "two fragments have equal states, but different corrections in one context\n"
            f"  state:   {self.state_of(case.one)!r}\n"
            f"  context: {show([*self.start, *case.before, '___', *case.after])}\n"
            f"  fragment {show(case.one)} gets the correction {one:+.4f}\n"
            f"  fragment {show(case.other)} gets the correction {other:+.4f}"
        )


def _fragments(
    sentences: list[Words], order: int, chance: random.Random
) -> dict[Words, list[Context]]:
    """Fragments with the contexts that they, or their originals, were seen in."""
    vocabulary = [UNKNOWN_WORD, *chain.from_iterable(sentences)]
    contexts: dict[Words, list[Context]] = {}
    for words in sentences:
        for start in range(len(words)):
            for stop in range(start + 1, min(len(words), start + 2 * order) + 1):
                before: tuple[Token, ...] = (BOS, *words[:start])
                after: tuple[Token, ...] = (*words[stop:], EOS)
                context = before[-order:], after[:order]
                for fragment in _variations(words[start:stop], vocabulary, chance):
                    contexts.setdefault(fragment, []).append(context)
    return contexts


def _prefixes(
    sentences: list[Words], order: int, chance: random.Random
) -> dict[Words, list[Context]]:
    """The same for the starts of sentences. Any fragment can be one, and is nearer to `<s>`."""
    vocabulary = [UNKNOWN_WORD, *chain.from_iterable(sentences)]
    contexts = _fragments(sentences, order, chance)
    for words in sentences:
        for stop in range(2 * order + 1, len(words) + 1):
            after: tuple[Token, ...] = (*words[stop:], EOS)
            for prefix in _variations(words[:stop], vocabulary, chance):
                contexts.setdefault(prefix, []).append(((), after[:order]))
    return contexts


def _variations(words: Words, vocabulary: list[str], chance: random.Random) -> Iterator[Words]:
    yield words
    for position in range(len(words) + 1):
        word = chance.choice(vocabulary)
        yield (*words[:position], word, *words[position:])
        yield (*words[:position], word, *words[position + 1 :])


def _pairs(
    law: _Law, fragments: Iterable[Words], chance: random.Random
) -> list[tuple[Words, Words]]:
    """Fragments with equal states. Those that the model itself tells apart are tried first."""
    groups: dict[Hashable, list[Words]] = {}
    for words in fragments:
        groups.setdefault(law.state_of(words), []).append(words)
    pairs = [(group[0], other) for group in groups.values() for other in group[1:]]
    chance.shuffle(pairs)
    pairs.sort(key=lambda pair: -len({law.fragment(law.start + words).state for words in pair}))
    return pairs[:MOST_PAIRS]


def _shrink(law: _Law, case: Case) -> Case:
    while smaller := next(filter(law.is_broken, _smaller(case)), None):
        case = smaller
    return case


def _smaller(case: Case) -> Iterator[Case]:
    """The case less one word, or less one from each fragment."""

    def shortened(tokens: tuple[Any, ...], least: int) -> list[tuple[Any, ...]]:
        return [tokens[:n] + tokens[n + 1 :] for n in range(len(tokens)) if len(tokens) > least]

    yield from (case._replace(before=before) for before in shortened(case.before, 0))
    yield from (case._replace(after=after) for after in shortened(case.after, 0))
    ones, others = [*shortened(case.one, 1), case.one], [*shortened(case.other, 1), case.other]
    for one, other in list(product(ones, others))[:-1]:
        yield case._replace(one=one, other=other)
