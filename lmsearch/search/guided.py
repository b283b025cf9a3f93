"""The result of a search that a list of phrases has guided, with the list applied exactly."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from lmsearch.automata.conditions import Condition, Listed, Words
from lmsearch.automata.phrases import PhraseAutomaton
from lmsearch.automata.products import Intersector, built_like, whole_outline
from lmsearch.automata.target import Target, conditions_of
from lmsearch.forest.derivation import Derivation
from lmsearch.forest.forest import Forest, contents_of
from lmsearch.lm.model import LanguageModel
from lmsearch.search.protocol import run
from lmsearch.search.result import Result
from lmsearch.search.scoring.guide import GUIDE, GUIDE_WEIGHT, can_guide, guide_of
from lmsearch.search.scoring.models import Scoring
from lmsearch.search.strategies import Exhaustive
from lmsearch.search.task import Task

MOST_INTERSECTED_PHRASES = 16  # A longer list guides the search instead.
# In log10 of the model's score. Much more makes the estimates shun all that could break a ban.
BAN_COST = 6.0
BONUS_DOUBT = 0.2  # Of the largest bonus: what it adds to the beams' unit, at most doubling it.


class LongList(NamedTuple):
    listed: tuple[Listed, ...]
    guide: LanguageModel
    unit: float  # Of the guided search.
    automaton: PhraseAutomaton

    def broken_by(self, sentences: list[Words]) -> list[Listed]:
        texts = [f" {' '.join(s)} " for s in sentences if self.automaton.bonus_of(s) is None]
        bans = (condition for condition in self.listed if texts and condition.bonus is None)
        return [ban for ban in bans if any(f" {' '.join(ban.phrase)} " in text for text in texts)]


@lru_cache(maxsize=8)
def split_off_list(target: Target, unit: float) -> tuple[LongList | None, list[Condition]]:
    """With the other conditions. A long list usually serves many sentences."""
    conditions = conditions_of(target)
    listed = tuple(c for c in conditions if isinstance(c, Listed) and can_guide(c.phrase))
    if len(listed) <= MOST_INTERSECTED_PHRASES:
        return None, list(conditions)
    others = [c for c in conditions if not (isinstance(c, Listed) and can_guide(c.phrase))]
    return _long_list(listed, unit), others


@lru_cache(maxsize=4)
def _long_list(listed: tuple[Listed, ...], unit: float) -> LongList:
    bonuses, ban = Counter[Words](), -BAN_COST * (unit or 1)
    for condition in listed:
        bonuses.update({condition.phrase: ban if condition.bonus is None else condition.bonus})
    doubt = BONUS_DOUBT * max(abs(condition.bonus or 0) for condition in listed)
    wider = unit + min(doubt, unit) if unit else doubt
    return LongList(listed, guide_of(bonuses), wider, PhraseAutomaton([], listed))


class GuidedResult(Result):
    """Its first derivations break no ban. After one that does, they come from the product."""

    def __init__(self, found: Result, phrases: LongList) -> None:
        vars(self).update(vars(found))
        vars(self).pop("_best", None)
        self._phrases = phrases

    def _derivations(self, unique: bool) -> Iterator[Derivation]:
        conventions = self._session.scoring.conventions
        scale, hidden = conventions.model_scale, conventions.model_features(GUIDE, 0, 0)
        listed = Counter[Words]()
        for found in super()._derivations(unique):
            if (bonus := self._phrases.automaton.bonus_of(found.words)) is None:
                yield from self._others(listed, unique)
                return
            score = found.score - GUIDE_WEIGHT * found.features[GUIDE] / scale + bonus
            features = {n: value for n, value in found.features.items() if n not in hidden}
            listed[found.words] += 1
            yield replace(found, score=score, features=features)

    def _others(self, listed: Counter[Words], unique: bool) -> Iterator[Derivation]:
        forest = self._to_forest()
        scoring = Scoring(None, self._session.scoring.weights, (), contents_of(forest).conventions)
        for found in run(Exhaustive(), Task(forest, scoring)).derivations(unique=unique):
            listed[found.words] -= 1
            if listed[found.words] < 0:
                yield found

    def _to_forest(self) -> Forest:
        searched = contents_of(super()._to_forest())
        return built_like(
            searched, Intersector(whole_outline(searched)).product(self._phrases.listed)
        )
