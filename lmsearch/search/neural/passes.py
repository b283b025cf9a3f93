"""The passes of a search with neural models."""

import math
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from lmsearch._fast.forest import words_in_outline
from lmsearch.forest.contents import Contents
from lmsearch.forest.derivation import Derivation
from lmsearch.forest.forest import contents_of, forest_of
from lmsearch.search.first_pass import FirstPass
from lmsearch.search.left_to_right import DEFAULT_STEP_BEAM, LeftToRight
from lmsearch.search.neural.beam import NeuralBeam
from lmsearch.search.neural.costs import WordScores, learn_word_scores
from lmsearch.search.neural.prefixes import Prefixes
from lmsearch.search.neural.scored_forest import ScoredForest
from lmsearch.search.protocol import run
from lmsearch.search.result import Result, following, session_of
from lmsearch.search.scoring.guide import GUIDE, can_guide, guide_of
from lmsearch.search.scoring.models import Scoring
from lmsearch.search.strategies import Exhaustive
from lmsearch.search.task import Task

NEURAL_SHARE = 1 / 40  # Of the beam: the most words that neural models score in a step.
INCUMBENT_SHARE = 1 / 150  # Of the beam: the first pass's strings that are scored in any case.
WIDTH = 1 / 3  # Times ln(beam), in log10 of the neural models' score.
MOST_EXAMPLES = (
    10  # Incumbents that word scores are learnt from. Their states are all held at once.
)
SECOND_LIST = 1
USE_GUIDE = True
TIE = 1e-9

SearchWithout = Callable[[Task], Result]


def search_with_neural(task: Task, beam: int | None, search_without: SearchWithout) -> Result:
    """`search_without` runs the passes that have only the other models."""
    started = time.perf_counter()
    size = max(task.kbest, math.ceil((beam or 1) * INCUMBENT_SHARE))
    others = replace(task, scoring=task.scoring.without_neural())
    first = search_without(replace(others, kbest=task.kbest))
    if not (incumbents := first.kbest(size, unique=True)):
        return first
    prefixes, examples = Prefixes(task.scoring), [d.words for d in incumbents[:MOST_EXAMPLES]]
    expected = learn_word_scores(prefixes, examples, partial(_vocabulary, others, beam))
    second = first if first.exact else following(first, search_without(_guided(others, expected)))
    rescored = contents_of(second.to_forest())
    limits = (
        (math.ceil(beam * NEURAL_SHARE), prefixes.unit * WIDTH * math.log(beam))
        if beam
        else (math.inf, math.inf)
    )
    search = NeuralBeam(prefixes, expected, {d.words: d.score for d in incumbents}, *limits)
    search.search(rescored, task.scoring.weights)
    result = following(second, _result(task, rescored, prefixes, [] if first.exact else incumbents))
    result.exact, result.search = first.exact and not search.has_pruned, LeftToRight(beam)
    result.stats = replace(result.stats, seconds=time.perf_counter() - started)
    session_of(result).earlier_names = session_of(first).scored_names
    return result


def _vocabulary(task: Task, beam: int | None) -> list[str]:
    return words_in_outline(FirstPass(task, beam or DEFAULT_STEP_BEAM).outline)


def _guided(task: Task, expected: WordScores) -> Task:
    bonuses = {(word,): score for word, score in expected.known.items() if can_guide((word,))}
    guide = guide_of(bonuses if USE_GUIDE else {}, expected.usual)
    return replace(
        task,
        scoring=task.scoring.guided_by(f"{GUIDE} of words", guide),
        kbest=max(task.kbest, SECOND_LIST),
    )


def _result(
    task: Task, rescored: Contents, prefixes: Prefixes, incumbents: list[Derivation]
) -> Result:
    """An incumbent joins the forest if that lacks as good a derivation of its words."""
    forest, weights = ScoredForest(rescored, prefixes.sentences), task.scoring.weights
    scoring = Scoring(None, weights, (), rescored.conventions)
    if incumbents:
        held = run(Exhaustive(), Task(forest_of(forest.finished(lambda _: {})), scoring))
        scores = {d.words: d.score for d in held.derivations(unique=True)}
        for derivation in incumbents:
            if derivation.score > scores.get(derivation.words, -math.inf) + TIE:
                forest.add(derivation, weights)
    return run(Exhaustive(), Task(forest_of(forest.finished(prefixes.features)), scoring))
