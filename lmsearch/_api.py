"""The names of the top-level package."""

from lmsearch._c_interface import get_include
from lmsearch._util.tokens import BOS, EOS
from lmsearch._version import __version__
from lmsearch.automata.target import Unsatisfiable
from lmsearch.comparison.running import compare
from lmsearch.comparison.table import Comparison
from lmsearch.configs.configuration import Configuration
from lmsearch.errors import (
    DataWarning,
    Error,
    FormatError,
    InputError,
    LimitError,
    MissingExtraError,
)
from lmsearch.forest.derivation import Derivation
from lmsearch.forest.edges import Bundle, Cell, Edge
from lmsearch.forest.forest import Forest
from lmsearch.forest.posteriors import Posteriors
from lmsearch.forest.steps import Step
from lmsearch.forest.weights import Weights
from lmsearch.lattices.lattice import Lattice
from lmsearch.lm.editing.entropy_pruning import prune
from lmsearch.lm.estimation.discounts import OrderSummary
from lmsearch.lm.estimation.pipeline import estimate
from lmsearch.lm.fragments import Fragment, State
from lmsearch.lm.loading import load
from lmsearch.lm.mapped import MappedModel
from lmsearch.lm.mixture import Mixture
from lmsearch.lm.model import LanguageModel
from lmsearch.lm.predictions import WordScore
from lmsearch.scfg.grammar import Grammar
from lmsearch.search.auto import Auto
from lmsearch.search.coarse_to_fine import CoarseToFine
from lmsearch.search.decoding import Chart, decode
from lmsearch.search.left_to_right import LeftToRight
from lmsearch.search.result import Result, Stats
from lmsearch.search.strategies import CubePruning, Exhaustive, Incremental
from lmsearch.translating.explanations import Explanation
from lmsearch.translating.translation import Translation
from lmsearch.translating.translator import Translator
from lmsearch.trees.tree import Tree

__all__ = [
    "BOS",
    "EOS",
    "Auto",
    "Bundle",
    "Cell",
    "Chart",
    "CoarseToFine",
    "Comparison",
    "Configuration",
    "CubePruning",
    "DataWarning",
    "Derivation",
    "Edge",
    "Error",
    "Exhaustive",
    "Explanation",
    "Forest",
    "FormatError",
    "Fragment",
    "Grammar",
    "Incremental",
    "InputError",
    "LanguageModel",
    "Lattice",
    "LeftToRight",
    "LimitError",
    "MappedModel",
    "MissingExtraError",
    "Mixture",
    "OrderSummary",
    "Posteriors",
    "Result",
    "State",
    "Stats",
    "Step",
    "Translation",
    "Translator",
    "Tree",
    "Unsatisfiable",
    "Weights",
    "WordScore",
    "__version__",
    "compare",
    "decode",
    "estimate",
    "get_include",
    "load",
    "prune",
]
