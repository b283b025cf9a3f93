"""`Target`, and the functions that make one."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

from lmsearch._util.caching import cached_property
from lmsearch._util.checks import finite
from lmsearch._util.pickles import check_version
from lmsearch._util.tokens import Sentence, first_words
from lmsearch.automata.conditions import (
    Accepted,
    Condition,
    Glossary,
    Listed,
    Required,
    Words,
    chain,
)
from lmsearch.errors import InputError, LimitError

MAX_ARCS = 1_000_000  # Of an acceptor. Each word of a phrase is one too.
MOST_SHOWN = 8  # Conditions, where a target is printed.
PICKLE_VERSION = 1


class Target:
    """Conditions on the output. `a & b` has those of both, and `Target()` has none."""

    _conditions: tuple[Condition, ...] = ()

    def __and__(self, other: "Target") -> "Target":
        if not isinstance(other, Target):
            return NotImplemented
        return target_of(self._conditions + other._conditions)

    def __bool__(self) -> bool:
        return bool(self._conditions)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Target) and self._conditions == other._conditions

    def __hash__(self) -> int:
        return self._hash

    def __repr__(self) -> str:
        shown, more = self._conditions[:MOST_SHOWN], len(self._conditions) - MOST_SHOWN
        return " & ".join([*map(repr, shown), *[f"<{more:,} more>"] * (more > 0)]) or "Target()"

    def __getstate__(self) -> dict[str, Any]:
        return {"version": PICKLE_VERSION, "conditions": self._conditions}

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_version(state, PICKLE_VERSION, "target")
        self._conditions = state["conditions"]

    @cached_property
    def _hash(self) -> int:
        return hash(self._conditions)


class Unsatisfiable(InputError):
    """No derivation meets a target.

    Parameters
    ----------
    terms : tuple of Target
        Conditions that cannot be met together, though they can if any one is left out. There are
        none if the forest has no derivation at all.
    """

    def __init__(self, terms: tuple[Target, ...]) -> None:
        super().__init__(terms)
        self.terms = terms

    def __str__(self) -> str:
        if not self.terms:
            return "the forest has no derivation, so none meets the target"
        return f"no derivation meets {' & '.join(map(repr, self.terms))}"


def require(*phrases: str) -> Target:
    """The output must hold a term.

    Parameters
    ----------
    *phrases : str
        The term's forms. Any one of them will do.

    Returns
    -------
    Target
        Join several with `&` to require several terms.
    """
    if not phrases:
        raise InputError("require needs a phrase")
    return target_of([Required(tuple(checked_phrases(phrases)))])


def ban(*phrases: str) -> Target:
    """The output must hold none of some phrases.

    Parameters
    ----------
    *phrases : str
        Each is matched as whole words.

    Returns
    -------
    Target
        A condition for each.
    """
    return target_of(Listed(phrase, None) for phrase in checked_phrases(phrases))


def reward(bonuses: Mapping[str, float]) -> Target:
    """Adds to a derivation's score for each use of a phrase, overlapping uses included.

    Parameters
    ----------
    bonuses : mapping of str to float
        By phrase. A bonus takes no weight, and may be negative.

    Returns
    -------
    Target
        Every derivation meets it.
    """
    if not isinstance(bonuses, Mapping):
        raise TypeError(f"expected a mapping from phrases to bonuses, not {bonuses!r}")
    values = (finite(bonuses[text], f"the bonus of {text!r}") for text in bonuses)
    return target_of(map(Listed, checked_phrases(bonuses), values))


def prefix(words: Sentence) -> Target:
    """The output must start with some words.

    Parameters
    ----------
    words : str or iterable of str
        At least one.

    Returns
    -------
    Target
        Any words may follow, or none.
    """
    if not (checked := _checked_words(words)):
        raise InputError("a prefix cannot be empty")
    return target_of([chain("prefix", checked, is_open=(False, True))])


def exactly(words: Sentence) -> Target:
    """The output must be these words, which is forced decoding.

    Parameters
    ----------
    words : str or iterable of str
        The whole sentence.

    Returns
    -------
    Target
        The default search under it is exact, unless there are stateful features.
    """
    return target_of([chain("exactly", _checked_words(words), is_open=(False, False))])


def checked_phrases(texts: Iterable[str]) -> list[Words]:
    phrases, size = [], 0
    for text in texts:
        if not isinstance(text, str):
            raise TypeError(f"expected a phrase as text, not {text!r:.60}; unpack a list with *")
        phrases.append(_checked_words(text))
        if not phrases[-1]:
            raise InputError("a phrase cannot be empty")
        check_size(size := size + len(phrases[-1]))
    return phrases


def check_size(arcs: int) -> None:
    if arcs > MAX_ARCS:
        raise LimitError(f"a target holds at most {MAX_ARCS:,} arcs or words of phrases")


def _checked_words(sentence: Sentence) -> Words:
    words = first_words(sentence, MAX_ARCS + 1)
    check_size(len(words))
    return words


# What the rest of the package may ask of a target, beyond what users may.


def target_of(conditions: Iterable[Condition]) -> Target:
    target = Target()
    target._conditions = tuple(conditions)
    return target


def conditions_of(target: Target | None) -> tuple[Condition, ...]:
    if not isinstance(target, Target | None):
        raise TypeError(f"expected a target from lmsearch.targets, not {target!r}")
    return () if target is None else target._conditions


def with_spelling(condition: Condition, spell: Callable[[str], str]) -> Condition:
    """With each word of the output as a grammar spells it."""

    def spelt(*phrases: Words) -> tuple[Words, ...]:
        return tuple(tuple(map(spell, words)) for words in phrases)

    if isinstance(condition, Required):
        return Required(spelt(*condition.phrases))
    if isinstance(condition, Listed):
        return Listed(spelt(condition.phrase)[0], condition.bonus)
    if isinstance(condition, Accepted):
        arcs = ((a, b, spell(w) if isinstance(w, str) else w, c) for a, b, w, c in condition.arcs)
        return replace(condition, arcs=tuple(arcs))
    entries = {source: spelt(*phrases) for source, phrases in condition.entries.items()}
    return Glossary(entries, condition.longest)
