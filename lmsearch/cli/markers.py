"""Text to score that has its sentence markers written out, as IRSTLM's and Sphinx's has."""

import argparse

from lmsearch._fast.core import split_words
from lmsearch._util.tokens import MARKER_WORDS


def add_skip_markers(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--skip-markers", action="store_true", help="drop <s> and </s> from the text"
    )


def handle_markers(sentences: list[str], path: str, skip: bool) -> tuple[list[str], list[str]]:
    """The sentences to score, and any warning."""
    if not any(_has_marker(sentence) for sentence in sentences if "s>" in sentence):
        return sentences, []
    if skip:
        return list(map(_without_markers, sentences)), []
    return sentences, [
        f"{path}: a literal <s> or </s> scores as an unknown word, since the markers are added to "
        "every sentence; have them dropped with --skip-markers"
    ]


def _has_marker(sentence: str) -> bool:
    return not set(MARKER_WORDS).isdisjoint(split_words(sentence))


def _without_markers(sentence: str) -> str:
    return " ".join(word for word in split_words(sentence) if word not in MARKER_WORDS)
