"""Conditions on the output, for the `target` of `decode` and `Translator.translate`."""

from typing import Final

from lmsearch.automata.acceptor import Acceptor
from lmsearch.automata.conditions import Wildcard as _Wildcard
from lmsearch.automata.glossaries import glossary
from lmsearch.automata.intersecting import intersect
from lmsearch.automata.target import Target, ban, exactly, prefix, require, reward

__all__ = [
    "ANY",
    "Acceptor",
    "Target",
    "ban",
    "exactly",
    "glossary",
    "intersect",
    "prefix",
    "require",
    "reward",
]

ANY: Final = _Wildcard.ANY
"""On an acceptor's arc, it stands for any word."""
