"""The searches in plain Python, on the public seam alone.

They are there to be read and copied, and they are the oracles for the compiled searches.
"""

from lmsearch.readable.cube import CubePruning
from lmsearch.readable.incremental import Incremental
from lmsearch.readable.state_tree import StateTree

__all__ = ["CubePruning", "Incremental", "StateTree"]
