"""The searched forest as a forest, whose edges carry every feature."""

from dataclasses import replace

from lmsearch._fast.forest import Graph
from lmsearch._fast.search import (
    BottomUpTallier,
    ChartWriter,
    LeftToRightTallier,
    Tallier,
    write_rescored,
)
from lmsearch.forest.contents import Contents
from lmsearch.forest.forest import Forest, forest_of
from lmsearch.search.scoring.guide import GUIDE
from lmsearch.search.scoring.models import Scoring
from lmsearch.search.session import Session


def rescored_forest(session: Session, goal: int | None) -> Forest:
    scoring = session.scoring
    if goal is None:
        graph = Graph()
        graph.add_cell([], None, None)
    else:
        with session.turn():
            graph = write_rescored(_tallier(session), session.lazy_beams, goal, _columns(scoring))
    if session.index_count:  # Even if it has no edge.
        graph.table.set_indices(session.index_count, [])
    contents = Contents(graph, replace(scoring.conventions, counts_words=False))
    contents.source, contents.weights = session.source, scoring.weights
    return forest_of(contents)


def _tallier(session: Session) -> Tallier:
    models = len(session.scoring.models)
    if isinstance(session.lazy_beams, ChartWriter):
        return LeftToRightTallier(session.space, models, session.lazy_beams)
    return BottomUpTallier(session.space, models)


def _columns(scoring: Scoring) -> list[tuple[str | None, float]]:
    """Those of a tally, and then the stateful features, which it leaves at 0."""
    conventions = scoring.conventions
    models = (conventions.model_features(name, 1, 1) for name in scoring.ngrams)
    counts = conventions.length_features(1, 0), conventions.length_features(0, 1)
    columns = [column for features in (*models, *counts) for column in features.items()]
    shown = [(None if name.startswith(GUIDE) else name, factor) for name, factor in columns]
    return [*shown, *((name, 0.0) for name in scoring.feature_names)]
