"""Forced decoding, and what it tells of a search that gave something else."""

from dataclasses import replace
from typing import Literal

from lmsearch.automata.conditions import Words
from lmsearch.automata.target import Target, exactly
from lmsearch.forest.derivation import Derivation
from lmsearch.search.decoding import run_task
from lmsearch.search.task import Task

SEARCH_ERROR = 0.002  # Scores that are nearer than this count as equal.

Verdict = Literal["unreachable", "model", "search"]


def forced(task: Task, words: Words) -> Derivation | None:
    """Their best derivation. None if the features reject them all."""
    target = (task.target or Target()) & exactly(words)
    return run_task(None, replace(task, target=target, kbest=1)).best


def verdict(wanted: float | None, found: float | None) -> Verdict:
    """From the best score of a translation that was wanted, and that of the one that was found."""
    if wanted is None:
        return "unreachable"
    return "search" if found is None or wanted > found + SEARCH_ERROR else "model"
