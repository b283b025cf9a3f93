"""What one call of `decode` asks for."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from lmsearch._fast.forest import Graph, survey
from lmsearch._util.caching import cached_property
from lmsearch.automata.target import Target
from lmsearch.forest.contents import Contents
from lmsearch.forest.forest import Forest, contents_of
from lmsearch.search.scoring.models import Scoring
from lmsearch.search.session import Session, refuse_neural


@dataclass(frozen=True)
class Task:
    forest: Forest
    scoring: Scoring
    minimize: bool = True
    recombine: bool = True
    kbest: int = 1  # How many distinct strings the result must hold, if the forest has them.
    target: Target | None = None

    @property
    def contents(self) -> Contents:
        return contents_of(self.forest)

    @cached_property
    def shape(self) -> Mapping[str, Any] | None:
        """The forest's `survey`, unless that would take a parse with many labels."""
        outline = self.contents.ready_outline()
        return None if outline is None else survey(outline)

    def session(self, graph: Graph) -> Session:
        """For the forest's own graph, or for a part of it."""
        refuse_neural(self.scoring)
        session = Session(graph, self.scoring, minimize=self.minimize, recombine=self.recombine)
        session.source = self.contents.source
        session.index_count = self.contents.tables[0].index_count
        return session
