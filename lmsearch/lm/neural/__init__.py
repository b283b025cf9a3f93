"""Models that read a sentence from its start."""

from lmsearch.lm.neural.source import NeuralSource  # noqa: F401  Released pickles name it here.
