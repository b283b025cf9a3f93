"""The passes of a search with neural models."""

import math
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from lmsearch._fast.forest import FlatForest, words_in_outline
from lmsearch.automata.conditions import Words
from lmsearch.forest.derivation import Derivation
from lmsearch.forest.forest import contents_of, forest_of
from lmsearch.search.first_pass import FirstPass
from lmsearch.search.left_to_right import DEFAULT_STEP_BEAM, LeftToRight
from lmsearch.search.neural.beam import NeuralBeam, flattened, reaches
from lmsearch.search.neural.costs import WordScores, learn_word_scores
from lmsearch.search.neural.prefixes import Prefixes
from lmsearch.search.neural.scored_forest import scored_forest
from lmsearch.search.protocol import run
from lmsearch.search.result import Result, following, session_of
from lmsearch.search.scoring.guide import GUIDE, can_guide, guide_of
from lmsearch.search.scoring.models import Scoring
from lmsearch.search.strategies import Exhaustive
from lmsearch.search.task import Task

NEURAL_SHARE = 1 / 40  # Of the beam: the most words that neural models score in a step.
INCUMBENT_SHARE = 1 / 150  # Of the beam: the first pass's strings that are scored in any case.
WIDTH = 1 / 2  # Times ln(beam), in log10 of the neural models' score.
MOST_EXAMPLES = 10  # The incumbents that word scores are learnt from, whose states are all held.
TIE = 1e-6

SearchWithout = Callable[[Task], Result]


def search_with_neural(task: Task, beam: int | None, search_without: SearchWithout) -> Result:
    """`search_without` runs the passes that have only the other models."""
    started, others = time.perf_counter(), replace(task, scoring=task.scoring.without_neural())
    first = search_without(others)
    size = max(task.kbest, math.ceil((beam or 1) * INCUMBENT_SHARE))
    if not (incumbents := first.kbest(size, unique=True)):
        return first
    prefixes, examples = Prefixes(task.scoring), [d.words for d in incumbents[:MOST_EXAMPLES]]
    expected = learn_word_scores(prefixes, examples, partial(_vocabulary, others, beam))
    second = first if first.exact else following(first, search_without(_guided(others, expected)))
    rescored, weights = contents_of(second.to_forest()), task.scoring.weights
    flat, scores = flattened(rescored, weights, expected), {d.words: d.score for d in incumbents}
    search = NeuralBeam(prefixes, expected, scores, *_limits(beam, prefixes.unit))
    search.search(flat)
    lacking = [d.words for d in incumbents if not first.exact and not _holds(flat, d, expected)]
    parts = [(rescored, [words for words in prefixes.sentences if words not in lacking])]
    parts += [(contents_of(first.to_forest()), lacking)] if lacking else []
    forest = forest_of(scored_forest(parts, prefixes.features))
    last = Task(forest, Scoring(None, weights, (), rescored.conventions))
    result = following(second, run(Exhaustive(), last))
    result.exact, result.search = first.exact and not search.has_pruned, LeftToRight(beam)
    result.stats = replace(result.stats, seconds=time.perf_counter() - started)
    session_of(result).earlier_names = session_of(first).scored_names
    return result


def _limits(beam: int | None, unit: float) -> tuple[float, float]:
    if beam is None:
        return math.inf, math.inf
    return math.ceil(beam * NEURAL_SHARE), unit * WIDTH * math.log(beam) + TIE


def _holds(flat: FlatForest, derivation: Derivation, expected: WordScores) -> bool:
    """Whether it has as good a derivation of the same words."""
    score = derivation.score + sum(map(expected.of, derivation.words))
    return reaches(flat, derivation.words, score - TIE)


def _vocabulary(task: Task, beam: int | None) -> list[str]:
    return words_in_outline(FirstPass(task, beam or DEFAULT_STEP_BEAM).outline)


def _guided(task: Task, expected: WordScores) -> Task:
    known = expected.known
    bonuses: dict[Words, float] = {(word,): known[word] for word in known if can_guide((word,))}
    guide = guide_of(bonuses, expected.usual)
    return replace(task, scoring=task.scoring.guided_by(f"{GUIDE} of words", guide))
