"""Hypothesis strategies, brute-force oracles and conformance checks."""

from lmsearch._util.extras import import_extra

import_extra("hypothesis", "testing")

from lmsearch.testing.backend_checks import check_backend
from lmsearch.testing.feature_checks import check_feature
from lmsearch.testing.models import TinyModel, models
from lmsearch.testing.oracles import brute_force, rescore
from lmsearch.testing.recombination import check_recombination
from lmsearch.testing.search_checks import check_search
from lmsearch.testing.strategies import bracketings, forests, fragments, targets, weights

__all__ = [
    "TinyModel",
    "bracketings",
    "brute_force",
    "check_backend",
    "check_feature",
    "check_recombination",
    "check_search",
    "forests",
    "fragments",
    "models",
    "rescore",
    "targets",
    "weights",
]
