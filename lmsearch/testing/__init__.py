"""Hypothesis strategies and brute-force oracles, for testing search and state."""

from lmsearch.testing.models import TinyModel, models
from lmsearch.testing.oracles import brute_force, rescore
from lmsearch.testing.strategies import bracketings, forests, fragments, weights

__all__ = [
    "TinyModel",
    "bracketings",
    "brute_force",
    "forests",
    "fragments",
    "models",
    "rescore",
    "weights",
]
