"""What search should find, worked out by listing everything."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Protocol

from lmsearch._util.tokens import Sentence
from lmsearch.errors import LimitError
from lmsearch.forest.conventions import Conventions, ConventionsName, conventions_of
from lmsearch.forest.derivation import Derivation, RuleRecord, StepRecord
from lmsearch.forest.edges import Cell, Edge, with_gaps
from lmsearch.forest.forest import Forest, contents_of
from lmsearch.forest.weights import Weights

MAX_DERIVATIONS = 1_000_000


class SentenceModel(Protocol):
    """A `LanguageModel`, a `TinyModel`, or anything else that scores whole sentences."""

    def score(self, sentence: Sentence) -> float: ...
    def __contains__(self, word: str) -> bool: ...


SentenceModels = SentenceModel | Mapping[str, SentenceModel] | None


@dataclass(frozen=True)
class _Partial:
    words: tuple[str, ...]
    edges: tuple[Edge, ...]
    steps: tuple[StepRecord, ...]


def brute_force(
    forest: Forest, lm: SentenceModels, weights: Mapping[str, float], *, unique: bool = False
) -> list[Derivation]:
    """Lists every derivation of a forest, each scored as a whole sentence.

    Parameters
    ----------
    forest : Forest
        Of at most a million derivations.
    lm : model, mapping or None
        Anything with a `score` of sentences, or such models by the names of their features.
    weights : mapping of str to float
        By feature. A missing weight is 0.
    unique : bool
        Whether to give only the best derivation of each string.

    Returns
    -------
    list of Derivation
        Best first.
    """
    if not isinstance(forest, Forest):
        raise TypeError(
            f"expected a Forest, whose `add` takes what a chart's `fill` does, not {forest!r}"
        )
    if forest.count_derivations() > MAX_DERIVATIONS:
        raise LimitError(f"brute force lists at most {MAX_DERIVATIONS:,} derivations")
    derivations = []
    for partial in _expand(forest.root):
        features: dict[str, float] = _computed(partial.words, lm, contents_of(forest).conventions)
        for edge in partial.edges:
            for name, value in edge.features.items():
                features[name] = features.get(name, 0.0) + value
        score = Weights(weights).dot(features) + sum(edge.score for edge in partial.edges)
        rules = tuple(map(_record_of, partial.edges))
        derivations.append(Derivation(partial.words, score, features, partial.steps, rules))
    derivations.sort(key=lambda derivation: -derivation.score)
    if unique:
        best_of: dict[tuple[str, ...], Derivation] = {}
        return [d for d in derivations if best_of.setdefault(d.words, d) is d]
    return derivations


def rescore(
    derivation: Derivation,
    lm: SentenceModels,
    weights: Mapping[str, float],
    *,
    count_markers: bool | None = None,
    conventions: ConventionsName = "cdec",
) -> float:
    """Scores a derivation, with the computed features worked out afresh from its words.

    Parameters
    ----------
    derivation : Derivation
        Of a whole sentence.
    lm : model, mapping or None
        As for `brute_force`.
    weights : mapping of str to float
        By feature. A missing weight is 0.
    count_markers : bool, optional
        Whether the word penalty counts `<s>` and `</s>`. By default it does as that decoder.
    conventions : {"cdec", "joshua", "moses"}
        Whose names and scales the computed features have.

    Returns
    -------
    float
        It should equal `derivation.score`, less any `score` that its edges had.
    """
    computed = _computed(derivation.words, lm, conventions_of(conventions, count_markers))
    return Weights(weights).dot({**derivation.features, **computed})


def _computed(words: Sequence[str], lm: SentenceModels, names: Conventions) -> dict[str, float]:
    models = lm if isinstance(lm, Mapping) else {} if lm is None else {names.model: lm}
    features = {}
    for name, model in models.items():
        features[name] = model.score(words) * names.model_scale
        features[name + names.unknown_suffix] = float(sum(word not in model for word in words))
    counted = len(words) + 2 * names.count_markers if names.counts_words else 0
    return features | {names.word_penalty: counted * names.per_word}


def _record_of(edge: Edge) -> RuleRecord:
    children = [item for item in edge.target if isinstance(item, Cell)]
    source = None if edge.source is None else with_gaps(edge.source, children)
    return source, edge.alignment, edge.features


def _expand(cell: Cell) -> Iterator[_Partial]:
    for edge in cell.edges:
        children = [item for item in edge.target if isinstance(item, Cell)]
        shape = with_gaps(edge.target, children)
        for choice in product(*map(_expand, children)):
            below = iter(choice)
            words: list[str] = []
            for item in edge.target:
                if isinstance(item, Cell):
                    words += next(below).words
                elif isinstance(item, str):
                    words.append(item)
            edges = sum((part.edges for part in choice), (edge,))
            step: StepRecord = (shape, edge.payload, cell.label, cell.span)
            yield _Partial(tuple(words), edges, sum((part.steps for part in choice), (step,)))
