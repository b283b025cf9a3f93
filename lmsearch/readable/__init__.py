"""The searches in plain Python, on the public seams.

They are there to be read and copied, and they are the oracles for the compiled searches.
"""

from lmsearch.readable.cube import CubePruning
from lmsearch.readable.incremental import Incremental
from lmsearch.readable.left_to_right import LeftToRight
from lmsearch.readable.state_tree import StateTree

__all__ = ["CubePruning", "Incremental", "LeftToRight", "StateTree"]
