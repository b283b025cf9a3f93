"""Why a search did not give some translation."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from lmsearch._util.notebooks import paragraph, table
from lmsearch.automata.conditions import Glossary, Required, Words, chain
from lmsearch.automata.glossaries import with_terms
from lmsearch.automata.products import Intersector, whole_outline
from lmsearch.automata.target import Target, Unsatisfiable, conditions_of, exactly, target_of
from lmsearch.forest.derivation import Derivation, Derivations, Show
from lmsearch.forest.forest import contents_of
from lmsearch.search.auto import Auto
from lmsearch.search.decoding import run_task
from lmsearch.search.forcing import SEARCH_ERROR, Verdict, forced, verdict
from lmsearch.search.protocol import BeamSearch
from lmsearch.search.task import Task

MOST_DOUBLINGS = 6  # Of the beam, in the look for one that mends a search error.
OWN_SCORES = "(scores and bonuses)"  # What takes no weight.


@dataclass(frozen=True)
class Explanation:
    """What `why_not` answers. It prints as a few lines.

    Attributes
    ----------
    kind : {"unreachable", "model", "search", "chosen"}
        No derivation has the translation; the best one loses to what was found; it beats what was
        found; or it is what was found.
    words : tuple of str
        The translation in question.
    best : Derivation or None
        What the search found.
    derivation : Derivation or None
        The translation's best, unless it is unreachable.
    prefix, suffix : tuple of str
        If it is unreachable, its longest start that starts some translation, and its longest end
        that ends one.
    missing : tuple of str
        Its words that no rule gives for this input.
    terms : tuple of Target
        The conditions of the search's target that bar it, if that is why it is unreachable.
    losses : mapping of str to float
        For a model error, how much each weighted feature favours `best`, the most first.
    search : search or None
        For a search error, the narrowest tried that finds it or better. None if none did.
    is_rejected : bool
        Whether a stateful feature rejects it, if that is why it is unreachable.
    """

    kind: Verdict | Literal["chosen"]
    words: Words
    best: Derivation | None
    derivation: Derivation | None = None
    prefix: Words = ()
    suffix: Words = ()
    missing: Words = ()
    terms: tuple[Target, ...] = ()
    losses: Mapping[str, float] = field(default_factory=dict)
    search: Any = None
    is_rejected: bool = False

    def __str__(self) -> str:
        details = (
            f"  {name}: {value:+.4f}" if isinstance(value, float) else f"  {name}: {value}"
            for name, value in self._details()
        )
        return "\n".join([self._headline(), *details])

    def _repr_html_(self) -> str:
        both = Derivations(filter(None, (self.best, self.derivation)))
        details = table(["Detail", ""], self._details())
        return paragraph(self._headline()) + details + (both._repr_html_() if both else "")

    def _headline(self) -> str:
        if self.is_rejected:
            return "unreachable: a feature rejects it"
        if self.derivation is None:
            return "unreachable: " + (
                "the target bars it" if self.terms else "no derivation has it"
            )
        if self.kind == "chosen":
            return f"chosen: it scores {self.derivation.score:.4f}"
        found = f'{self.best.score:.4f} for "{self.best.text}"' if self.best else "nothing"
        return f"{self.kind} error: it scores {self.derivation.score:.4f}, against {found}"

    def _details(self) -> Iterator[tuple[str, object]]:
        if self.terms:
            yield "conditions", " & ".join(map(repr, self.terms))
        elif self.kind == "unreachable" and not self.is_rejected:
            yield "longest prefix", " ".join(self.prefix)
            yield "longest suffix", " ".join(self.suffix)
            yield "words that no rule gives", " ".join(self.missing)
        elif self.kind == "search":
            yield "found by", self.search or "no beam that was tried"
        yield from self.losses.items()


def explain(
    task: Task, search: Any, best: Derivation | None, words: Words, spelt: Words, show: Show
) -> Explanation:
    """`best` has been shown, and `spelt` has the words as the forest spells them."""
    blank = Explanation("unreachable", words, best)
    try:
        derivation = forced(task, spelt)
    except Unsatisfiable as error:
        terms = _barring_terms(task, spelt, error)
        return replace(blank, terms=terms) if terms else _unreachable(blank, task, spelt)
    if derivation is None:
        return replace(blank, is_rejected=True)
    known = replace(blank, derivation=show(derivation))
    if best and best.words == known.words and derivation.score <= best.score + SEARCH_ERROR:
        return replace(known, kind="chosen")
    if best is None or verdict(derivation.score, best.score) == "search":
        return replace(known, kind="search", search=_mending(task, search, derivation.score))
    return replace(known, kind="model", losses=_losses(best, show(derivation), task))


def _barring_terms(task: Task, spelt: Words, error: Unsatisfiable) -> tuple[Target, ...]:
    """A glossary bars the words if the forest has them without its rules."""
    wanted, conditions = exactly(spelt), conditions_of(task.target)
    if terms := tuple(term for term in error.terms if term != wanted):
        return terms
    glossaries = tuple(target_of([c]) for c in conditions if isinstance(c, Glossary))
    can_meet = Intersector(whole_outline(task.contents)).can_meet
    return glossaries if glossaries and can_meet(conditions_of(wanted)) else ()


def _unreachable(blank: Explanation, task: Task, spelt: Words) -> Explanation:
    forest, _ = with_terms(task.forest, conditions_of(task.target))
    can_meet, words = Intersector(whole_outline(contents_of(forest))).can_meet, blank.words

    def longest(is_open: tuple[bool, bool], part: Callable[[int], Words]) -> int:
        sizes = range(1, len(spelt) + 1)
        return bisect_left(sizes, True, key=lambda n: not can_meet([chain("", part(n), is_open)]))

    start = longest((False, True), lambda size: spelt[:size])
    end = longest((True, False), lambda size: spelt[-size:])
    doubtful = dict(list(zip(words, spelt, strict=True))[start : len(words) - end])
    missing = tuple(word for word in doubtful if not can_meet([Required(((doubtful[word],),))]))
    suffix = words[len(words) - end :]
    return replace(blank, prefix=words[:start], suffix=suffix, missing=missing)


def _mending(task: Task, search: Any, score: float) -> Any:
    """A strategy of the user's own cannot be widened, so the default stands in for it."""
    is_ours = isinstance(search, BeamSearch) and search.beam is not None
    first: Any = search if is_ours else Auto()
    for doublings in range(is_ours, MOST_DOUBLINGS + 1):
        wider = replace(first, beam=first.beam << doublings)
        best = run_task(wider, task).best
        if best and best.score >= score - SEARCH_ERROR:
            return wider
    return None


def _losses(best: Derivation, other: Derivation, task: Task) -> dict[str, float]:
    ours, theirs, weights = best.features, other.features, task.scoring.weights
    losses = {
        name: weights.get(name, 0.0) * (ours.get(name, 0.0) - theirs.get(name, 0.0))
        for name in {**ours, **theirs}
    }
    losses[OWN_SCORES] = best.score - other.score - sum(losses.values())
    ranked = sorted(losses.items(), key=lambda item: -item[1])
    return {name: loss for name, loss in ranked if abs(loss) > 1e-6}
