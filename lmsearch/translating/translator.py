"""`ls.Translator`."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeVar, get_args

from lmsearch._util.checks import one_of
from lmsearch._util.pickles import check_version
from lmsearch._util.threads import thread_count
from lmsearch._util.tokens import Sentence
from lmsearch.automata.target import Target
from lmsearch.errors import InputError
from lmsearch.forest.conventions import conventions_of
from lmsearch.forest.derivation import Derivation
from lmsearch.forest.forest import Forest
from lmsearch.forest.weights import Weights
from lmsearch.lattices.lattice import Lattice
from lmsearch.lm.mapped import check_word_maps
from lmsearch.lm.model import LanguageModel, neural_of
from lmsearch.scfg.grammar import MaxSpan, span_of
from lmsearch.scfg.parsing import Constraint
from lmsearch.search.auto import Auto
from lmsearch.search.decoding import run_checked, task_for
from lmsearch.search.scoring.models import named_models
from lmsearch.search.scoring.per_sentence import (
    GivenFeatures,
    GivenModels,
    is_per_sentence,
    reusable,
)
from lmsearch.search.scoring.weight_checks import warn_of
from lmsearch.search.seams.adapters import Strategy
from lmsearch.translating.frontends import Frontend, Reading, SourceParser, frontend_of
from lmsearch.translating.translation import Translation
from lmsearch.trees.fitting import fit_tree
from lmsearch.trees.tree import Tree

Source = Sentence | Lattice | Forest
Same = TypeVar("Same", bound="Translator")

ARGUMENTS = ("grammar", "lm", "weights", "max_span", "constraint", "parser", "features")
PICKLE_VERSION = 2  # Version 1 is a system's or a configuration's path alone.


class Translator:
    """A grammar with its models and weights. Threads can share one.

    Each argument is also an attribute.

    Parameters
    ----------
    grammar : Grammar, Extractor or None
        The rules. With None, it only searches lattices and forests.
    lm : LanguageModel, MappedModel, mapping, callable or None
        As for `decode`. A function gets each input's `Forest.source`.
    weights : mapping of str to float
        By feature.
    max_span : int, "auto" or None
        The most words that a rule covers, as for `Grammar.parse`.
    constraint : {"hard", "soft"}, optional
        How a source tree steers the rules, as for `Grammar.parse`.
    parser : Parser, optional
        It gives a tree to each sentence that has none. By default it is an extractor's own.
    features : iterable of stateful features, or callable
        As for `decode`.

    Attributes
    ----------
    models : mapping or callable
        `lm`, with each model under the name of its feature.
    """

    def __init__(
        self,
        grammar: Any,
        lm: GivenModels,
        weights: Mapping[str, float],
        *,
        max_span: MaxSpan = "auto",
        constraint: Constraint | None = None,
        parser: SourceParser | None = None,
        features: GivenFeatures = (),
    ) -> None:
        self._start(grammar, lm, weights, max_span, constraint, parser, features)
        self._check_word_maps([])

    def __repr__(self) -> str:
        return f"<Translator with {self.grammar!r}>"

    def __getstate__(self) -> dict[str, Any]:
        return {"version": PICKLE_VERSION, "arguments": self._arguments()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_version(state, PICKLE_VERSION, "translator")
        self._start(**state["arguments"])

    @property
    def models(self) -> Any:
        """`lm`, with each model under the name of its feature."""
        lm: Any = self.lm
        return (
            lm if is_per_sentence(lm) else named_models(lm, conventions_of(self._frontend.format))
        )

    def replace(self: Same, **changes: Any) -> Same:
        """Makes a translator that shares all but some arguments with this one.

        Parameters
        ----------
        **changes
            Any of the constructor's arguments.

        Returns
        -------
        Translator
            Of the same class.
        """
        changed = object.__new__(type(self))
        vars(changed).update(vars(self))
        for unknown in changes.keys() - ARGUMENTS:
            raise TypeError(f"a translator has no argument {unknown}")
        changed._start(**self._arguments() | changes)
        changed._check_word_maps(list(self._named_models.values()))
        return changed

    def parse(self, sentence: Source, *, tree: Tree | str | None = None) -> Forest:
        """Builds the forest of an input's translations.

        Parameters
        ----------
        sentence : str, iterable of str, Lattice or Forest
            A line may hold the mark-up of the grammar's decoder. A forest is returned as it is.
        tree : Tree or str, optional
            The sentence's tree, in place of the parser's.

        Returns
        -------
        Forest
            With no parse, its root has no edges.
        """
        return self.parse_batch([sentence], trees=[tree], threads=1)[0]

    def parse_batch(
        self,
        sentences: Iterable[Source],
        *,
        trees: Iterable[Tree | str | None] | None = None,
        threads: int | None = None,
    ) -> list[Forest]:
        """Parses many inputs. With a parser or an extractor, that is quicker than one by one.

        Parameters
        ----------
        sentences : iterable
            Each as for `parse`.
        trees : iterable of Tree, str or None, optional
            One for each sentence.
        threads : int, optional
            By default one for each core, up to 8.

        Returns
        -------
        list of Forest
            In the same order.
        """
        sources = sentences if isinstance(sentences, str) else list(sentences)
        readings = readings_of(self, sources, trees)
        made = self._frontend.forests(readings, self.max_span, thread_count(threads))
        for forest, reading in zip(made, readings, strict=True):
            forest.source = reading.source
        remaining = iter(made)
        return [source if isinstance(source, Forest) else next(remaining) for source in sources]

    def translate(
        self,
        sentence: Source,
        search: Strategy | None = None,
        *,
        tree: Tree | str | None = None,
        kbest: int = 1,
        target: Target | None = None,
    ) -> Translation:
        """Parses an input, and searches its forest.

        Parameters
        ----------
        sentence : str, iterable of str, Lattice or Forest
            As for `parse`.
        search : search, optional
            `Auto()` by default.
        tree : Tree or str, optional
            As for `parse`.
        kbest : int
            As for `decode`.
        target : Target, optional
            As for `decode`, with words as `show` spells them.

        Returns
        -------
        Translation
            A `Result` that can also explain itself.
        """
        forest = self.parse(sentence, tree=tree)
        result, complaints = search_forest(self, forest, search, target, kbest=kbest)
        warn_of(complaints)
        return result

    def show(self, derivation: Derivation) -> Derivation:
        """Spells a derivation from `decode` as the grammar's decoder would print it.

        Joshua's escapes are undone, and features that a configuration lacks are left out.

        Parameters
        ----------
        derivation : Derivation
            Of a forest from `parse`.

        Returns
        -------
        Derivation
            Its tree keeps the words that the models scored.
        """
        frontend, features = self._frontend, derivation.features
        return dataclasses.replace(
            derivation,
            words=tuple(map(frontend.printed, derivation.words)),
            features={name: features[name] for name in features if name not in frontend.absent},
        )

    def _start(
        self,
        grammar: Any,
        lm: GivenModels,
        weights: Mapping[str, float],
        max_span: MaxSpan = "auto",
        constraint: Constraint | None = None,
        parser: SourceParser | None = None,
        features: GivenFeatures = (),
    ) -> None:
        self._frontend = frontend = frontend_of(grammar)
        span_of(max_span)
        if constraint is not None:
            one_of(get_args(Constraint), constraint, "the constraint")
        self.grammar, self.lm, self.max_span, self.constraint = grammar, lm, max_span, constraint
        self.parser, self.features = parser or frontend.parser, reusable(features)
        self.weights = _without(weights, [name for name in frontend.absent if name in weights])

    @property
    def _named_models(self) -> dict[str, Any]:
        return {} if is_per_sentence(self.lm) else dict(self.models)

    def _check_word_maps(self, checked: list[object]) -> None:
        models = self._named_models
        check_word_maps({n: models[n] for n in models if models[n] not in checked}, self._may_give)

    def _arguments(self) -> dict[str, Any]:
        arguments = {name: getattr(self, name) for name in ARGUMENTS}
        return arguments | ({"parser": None} if self.parser is self._frontend.parser else {})

    def _may_give(self, word: str) -> bool:
        """Whether a word is of the target language, by the rules and the other models."""
        plain = (
            m for m in self.models.values() if isinstance(m, LanguageModel) and not neural_of(m)
        )
        votes = {self._frontend.may_give(word), *(word in model for model in plain)} - {None}
        return not votes or any(votes)


def _without(weights: Mapping[str, float], absent: Sequence[str]) -> Weights:
    cause = "is ignored, since the configuration declares no such feature"
    warn_of(f"the weight {name} {cause}" for name in sorted(absent) if weights[name])
    if isinstance(weights, Weights) and not absent:
        return weights
    return Weights({name: weights[name] for name in weights if name not in absent})


# What the commands may ask of a translator, beyond what users may.


def frontend_in(translator: Translator) -> Frontend:
    return translator._frontend


def read(translator: Translator, source: Sentence | Lattice, tree: Tree | str | None) -> Reading:
    reading = translator._frontend.read(source)
    reading = reading._replace(constraint=translator.constraint or reading.constraint)
    if tree is None:
        return reading
    if isinstance(reading.words, Lattice):
        raise InputError("a tree belongs to one sentence, so a lattice cannot have one")
    return reading._replace(tree=fit_tree(tree, reading.words))


def readings_of(
    translator: Translator, sources: Iterable[Source], trees: Iterable[Tree | str | None] | None
) -> list[Reading]:
    """Of all but the forests."""
    if isinstance(sources, str):
        raise TypeError("expected several sentences, not one string")
    sources = list(sources)
    given = [None] * len(sources) if trees is None else list(trees)
    if len(given) != len(sources):
        raise InputError(f"expected a tree for each of {len(sources):,} sentences")
    pairs = zip(sources, given, strict=True)
    readings = [read(translator, s, tree) for s, tree in pairs if not isinstance(s, Forest)]
    return with_trees(translator, readings)


def with_trees(translator: Translator, readings: list[Reading]) -> list[Reading]:
    """The parser sees all the sentences at once."""
    wanted = {
        n: r.words
        for n, r in enumerate(readings)
        if isinstance(r.words, tuple) and r.words and not r.tree
    }
    if translator.parser is None or not wanted:
        return readings
    trees = dict(zip(wanted, translator.parser.parse_batch(list(wanted.values())), strict=True))
    return [
        reading._replace(tree=fit_tree(trees[n], wanted[n])) if n in wanted else reading
        for n, reading in enumerate(readings)
    ]


def search_forest(
    translator: Translator,
    forest: Forest,
    search: Strategy | None,
    target: Target | None = None,
    **switches: Any,
) -> tuple[Translation, list[str]]:
    """With any complaints about the weights."""
    frontend, scoring = translator._frontend, (translator.lm, translator.weights)
    target = frontend.spelt_target(target)
    task = task_for(forest, *scoring, translator.features, target=target, **switches)
    result, complaints = run_checked(search, task)
    shown = Translation(result, task, search or Auto(), translator.show, frontend.spelt)
    return shown, complaints
