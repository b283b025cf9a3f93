"""Constituency trees: their files, syntactic distances and scoring. None of it needs torch."""

from lmsearch.trees.binary import binarize, unbinarize
from lmsearch.trees.distances import Distances, from_distances, to_distances
from lmsearch.trees.files import read_trees, write_trees
from lmsearch.trees.scoring import BracketScore, evaluate
from lmsearch.trees.simplifying import simplify
from lmsearch.trees.tree import Bracket, Tree

__all__ = [
    "Bracket",
    "BracketScore",
    "Distances",
    "Tree",
    "binarize",
    "evaluate",
    "from_distances",
    "read_trees",
    "simplify",
    "to_distances",
    "unbinarize",
    "write_trees",
]
