"""The types that a backend, a strategy or a feature of your own meets."""

from lmsearch.forest.edges import AppliedBundle
from lmsearch.lm.backends import BlackBoxBackend, NgramBackend, NgramEntry
from lmsearch.lm.neural.source import NeuralBackend
from lmsearch.search.scoring.features import Feature, PlacedEdge
from lmsearch.search.seams.cell_seam import CellStrategy, Grid, Hypothesis, Revealed, Rule, Scorer
from lmsearch.search.seams.forest_seam import Driver, ForestStrategy

__all__ = [
    "AppliedBundle",
    "BlackBoxBackend",
    "CellStrategy",
    "Driver",
    "Feature",
    "ForestStrategy",
    "Grid",
    "Hypothesis",
    "NeuralBackend",
    "NgramBackend",
    "NgramEntry",
    "PlacedEdge",
    "Revealed",
    "Rule",
    "Scorer",
]
