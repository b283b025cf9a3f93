"""From a bitext to a tuned translator: extraction, tuning and trained systems."""

from lmsearch.training.extractor import Extractor
from lmsearch.training.limits import Limits
from lmsearch.training.pipeline import train
from lmsearch.training.system import System
from lmsearch.training.tuning import Tuning, tune

__all__ = ["Extractor", "Limits", "System", "Tuning", "train", "tune"]
