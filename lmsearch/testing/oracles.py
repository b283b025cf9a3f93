"""What search should find, worked out by listing everything."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product
from typing import Protocol

from lmsearch._fast.forest import Graph
from lmsearch._util.tokens import Sentence
from lmsearch.automata.conditions import Words
from lmsearch.automata.glossaries import with_terms
from lmsearch.automata.target import Target, conditions_of
from lmsearch.errors import LimitError
from lmsearch.forest.conventions import Conventions, ConventionsName, conventions_of
from lmsearch.forest.derivation import Derivation
from lmsearch.forest.forest import Forest, contents_of
from lmsearch.forest.pieces import spliced
from lmsearch.forest.weights import Weights
from lmsearch.search.scoring.features import Feature, checked_features
from lmsearch.testing.plain_features import PlainEdge, edges_of, placed, values_of
from lmsearch.testing.plain_targets import bonus_of

MAX_DERIVATIONS = 1_000_000


class SentenceModel(Protocol):
    """A `LanguageModel`, a `TinyModel`, or anything else that scores whole sentences."""

    def score(self, sentence: Sentence) -> float: ...
    def __contains__(self, word: str) -> bool: ...


SentenceModels = SentenceModel | Mapping[str, SentenceModel] | None


def brute_force(
    forest: Forest,
    lm: SentenceModels,
    weights: Mapping[str, float],
    *,
    unique: bool = False,
    features: Iterable[Feature] = (),
    target: Target | None = None,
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
    features : iterable of stateful features
        Each scores every derivation by itself, so nothing rests on recombination.
    target : Target, optional
        It is checked on each derivation's words.

    Returns
    -------
    list of Derivation
        Best first, without those that a feature rejects or the target bars.
    """
    if not isinstance(forest, Forest):
        raise TypeError(
            f"expected a Forest, whose `add` takes what a chart's `fill` does, not {forest!r}"
        )
    forest, conditions = with_terms(forest, conditions_of(target))
    stateful, contents = checked_features(features), contents_of(forest).without_masked()
    if forest.count_derivations() > MAX_DERIVATIONS:
        raise LimitError(f"brute force lists at most {MAX_DERIVATIONS:,} derivations")
    derivations = []
    for words, edges in expand(contents.graph, contents.root):
        bonus, values = bonus_of(words, conditions), values_of(stateful, edges)
        if values is not None and bonus > -math.inf:
            totals = Counter(_computed(words, lm, contents.conventions))
            for some in (*(edge.features for edge in edges), values):
                totals.update(some)
            score = Weights(weights).dot(totals) + sum(edge.score for edge in edges) + bonus
            steps = [(edge.target, edge.payload, edge.label, edge.span) for edge in edges]
            rules = [(edge.source, edge.alignment, edge.features) for edge in edges]
            known = tuple(edge.index[0] for edge in edges if edge.index)
            indices = known if contents.graph.table.index_count else None
            derivations.append(
                Derivation(words, score, dict(totals), *spliced(steps, rules), indices)
            )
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
    features: Iterable[Feature] = (),
    target: Target | None = None,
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
    features : iterable of stateful features
        Their values are worked out afresh too. They see each edge's `score` as 0.
    target : Target, optional
        Its bonuses are added.

    Returns
    -------
    float
        It should equal `derivation.score`, less any `score` that its edges had. It is -inf if a
        feature rejects the derivation or the target bars it.
    """
    computed = _computed(derivation.words, lm, conventions_of(conventions, count_markers))
    stateful = checked_features(features)
    values = values_of(stateful, edges_of(derivation)) if stateful else {}
    if values is None:
        return -math.inf
    bonus = bonus_of(derivation.words, conditions_of(target))
    return Weights(weights).dot({**derivation.features, **computed, **values}) + bonus


def _computed(words: Sequence[str], lm: SentenceModels, names: Conventions) -> dict[str, float]:
    models = lm if isinstance(lm, Mapping) else {} if lm is None else {names.model: lm}
    features = {}
    for name, model in models.items():
        features[name] = model.score(words) * names.model_scale
        features[name + names.unknown_suffix] = float(sum(word not in model for word in words))
    counted = len(words) + 2 * names.count_markers if names.counts_words else 0
    return features | {names.word_penalty: counted * names.per_word}


def expand(graph: Graph, cell: int) -> Iterator[tuple[Words, tuple[PlainEdge, ...]]]:
    """Each derivation's words, and its edges in preorder."""
    for rules, children in graph.bundles_of(cell):
        for edge in (
            placed(graph.rule(n), *graph.annotation(cell), graph.table.index_of(n)) for n in rules
        ):
            parts = [
                expand(graph, children[item]) if isinstance(item, int) else [((item,), ())]
                for item in edge.target
                if isinstance(item, int | str)
            ]
            for choice in product(*parts):
                yield sum((w for w, _ in choice), ()), sum((e for _, e in choice), (edge,))
