from lmsearch.forest.derivation import StepRecord

from .ranking import Ranker

def read_out(
    ranker: Ranker, derivation: int
) -> tuple[tuple[str, ...], float, dict[str, float], tuple[StepRecord, ...]]: ...
