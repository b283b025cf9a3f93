"""How each decoder names and scales the features that search computes."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

from lmsearch._util.checks import one_of

ConventionsName = Literal["cdec", "joshua", "moses"]

LN_10 = math.log(10)


@dataclass(frozen=True)
class Conventions:
    name: ConventionsName
    model: str
    model_scale: float  # From log10.
    unknown_suffix: str  # After a model's name, it names the count of the words that it lacks.
    word_penalty: str
    per_word: float
    count_markers: bool
    counts_words: bool = True  # A rescored forest has the word penalty on its edges already.

    def model_features(self, name: str, log_prob: float, unknown: int) -> dict[str, float]:
        return {name: log_prob * self.model_scale, name + self.unknown_suffix: float(unknown)}

    def length_features(self, words: float, markers: int) -> dict[str, float]:
        counted = (words + markers * self.count_markers) * self.counts_words
        return {self.word_penalty: counted * self.per_word if counted else 0.0}

    def mismatch(self, weights: Mapping[str, float]) -> str | None:
        """A message, if the weights were made for another decoder's feature names."""
        others = [other for other in CONVENTIONS.values() if other.model in weights]
        if self.model in weights or not others:
            return None
        return (
            f"the weights have {others[0].model} but no {self.model}, so they are for "
            f"{others[0].name}'s conventions and not {self.name}'s; use --format {others[0].name} "
            f"or load the grammar with format={others[0].name!r}"
        )


CONVENTIONS = {
    "cdec": Conventions("cdec", "LanguageModel", 1.0, "_OOV", "WordPenalty", -1 / LN_10, False),
    "joshua": Conventions("joshua", "lm_0", 1.0, "_oov", "WordPenalty", -1 / LN_10, True),
    "moses": Conventions("moses", "LM0", LN_10, "_oov", "WordPenalty0", -1.0, True),
}


def conventions_of(
    name: str, count_markers: bool | None = None, counts_words: bool = True
) -> Conventions:
    one_of(list(CONVENTIONS), name, "the conventions")
    usual = CONVENTIONS[name] if counts_words else replace(CONVENTIONS[name], counts_words=False)
    return usual if count_markers is None else replace(usual, count_markers=bool(count_markers))
