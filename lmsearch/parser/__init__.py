"""The syntactic-distance parser (Shen et al., 2018). It needs the `parser` extra."""

from lmsearch._util.extras import import_extra

import_extra("torch", "parser")
import_extra("safetensors", "parser")

from lmsearch.parser.learning.training import train
from lmsearch.parser.parsing import Parser
from lmsearch.parser.settings import Settings

__all__ = ["Parser", "Settings", "train"]
