"""What a parser looks like and how it is trained."""

from dataclasses import dataclass, fields, replace
from typing import Any

from lmsearch._util.checks import at_least, finite, one_of
from lmsearch.errors import InputError

CHOICES = {
    "distances": ("spans", "gaps"),
    "loss": ("rank", "squared"),
    "schedule": ("linear", "plateau"),
}
MAY_BE_ZERO = ("character_size", "tag_size", "upper_layers", "batch_words", "batch_sentences")


@dataclass(frozen=True, kw_only=True)
class Settings:
    """A parser's sizes, and how it is trained. The defaults are the `default` preset.

    Parameters
    ----------
    distances : {"spans", "gaps"}
        Whether distances come from the chances of spans, or as in the paper from the split points.
    loss : {"rank", "squared"}
        For "gaps".
    word_size, character_size, tag_size : int
        Of the input vectors. With a `tag_size` of 0, tags are predicted.
    hidden_size, head_size : int
        Units in each direction of an LSTM, and in each head.
    layers, upper_layers : int
        Of the LSTM over words, and for "gaps" of that over split points.
    min_count : int
        Rarer words are unknown.
    encoder : str
        A pretrained encoder of BERT's kind, by hub name or folder.
    word_vectors : str
        A file in the text format of GloVe or word2vec.
    word_dropout, dropout, recurrent_dropout : float
        On word types, between layers, and on recurrent weights.
    lowercasing : float
        The share of sentences seen in lower case. Raise it to parse lower-cased text.
    epochs : int
        Passes over the trees.
    batch_words, batch_sentences : int
        The most in a batch. 0 is no limit.
    learning_rate, encoder_learning_rate, momentum, variance_decay, weight_decay : float
        Adam's.
    schedule : {"linear", "plateau"}
        The rate decays after a warm-up, or halves when dev F1 stalls.
    seed : int
        The same seed gives the same outcome.
    """

    distances: str = "spans"
    loss: str = "rank"
    word_size: int = 100
    character_size: int = 128
    tag_size: int = 0
    hidden_size: int = 160
    head_size: int = 192
    layers: int = 3
    upper_layers: int = 0
    min_count: int = 2
    encoder: str = ""
    word_vectors: str = ""

    word_dropout: float = 0.25
    dropout: float = 0.33
    recurrent_dropout: float = 0.0
    lowercasing: float = 0.1
    epochs: int = 50
    batch_words: int = 700
    batch_sentences: int = 0
    learning_rate: float = 0.003
    encoder_learning_rate: float = 0.0002
    momentum: float = 0.9
    variance_decay: float = 0.98
    weight_decay: float = 0.05
    schedule: str = "linear"
    seed: int = 0

    def __post_init__(self) -> None:
        for field in fields(self):
            name, value = field.name, getattr(self, field.name)
            if field.type is int:
                at_least(name not in (*MAY_BE_ZERO, "seed"), value, name)
            elif field.type is float and not 0 <= finite(value, name) < 1:
                raise InputError(f"{name} must be at least 0 and below 1, not {value}")
            elif name in CHOICES:
                one_of(CHOICES[name], value, name)
        if self.distances == "spans" and (self.loss != "rank" or self.upper_layers):
            raise InputError(
                "loss and upper_layers are for distances='gaps', as in the paper preset"
            )
        if self.seed >= 2**63:
            raise InputError("the seed must be below 2**63")
        if not self.batch_words and not self.batch_sentences:
            raise InputError("batch_words or batch_sentences must limit a batch")

    @classmethod
    def preset(cls, name: str = "default", /, **changes: Any) -> "Settings":
        """Starts from ready-made settings.

        Parameters
        ----------
        name : {"default", "student", "fast", "paper", "tiny"}
            The preset.
        **changes
            Any of the constructor's arguments.

        Returns
        -------
        Settings
            With those changes.
        """
        one_of(list(PRESETS), name, "the preset")
        for change in changes:
            one_of([field.name for field in fields(cls)], change, "a setting")
        if name == "default" and changes.get("encoder"):
            changes = WITH_ENCODER | changes
        return replace(PRESETS[name], **changes)


WITH_ENCODER: dict[str, Any] = {
    "hidden_size": 256,
    "head_size": 256,
    "layers": 2,
    "epochs": 12,
    "dropout": 0.25,
    "batch_words": 500,
}
PRESETS = {
    "default": Settings(),
    "student": Settings(word_dropout=0.1, dropout=0.2, weight_decay=0.02),
    "fast": Settings(
        character_size=64,
        hidden_size=96,
        head_size=128,
        word_dropout=0.1,
        dropout=0.1,
        weight_decay=0.02,
        epochs=36,
    ),
    "paper": Settings(
        distances="gaps",
        word_size=400,
        character_size=0,
        tag_size=400,
        hidden_size=1200,
        head_size=1200,
        layers=2,
        upper_layers=2,
        min_count=3,
        word_dropout=0.1,
        dropout=0.3,
        recurrent_dropout=0.2,
        lowercasing=0.0,
        batch_words=0,
        batch_sentences=20,
        learning_rate=0.001,
        momentum=0.0,
        variance_decay=0.999,
        weight_decay=1e-6,
        schedule="plateau",
    ),
    "tiny": Settings(
        word_size=32,
        character_size=32,
        hidden_size=48,
        head_size=64,
        layers=1,
        min_count=1,
        word_dropout=0.05,
        dropout=0.05,
        lowercasing=0.0,
        epochs=40,
        learning_rate=0.01,
        weight_decay=0.0,
    ),
}
