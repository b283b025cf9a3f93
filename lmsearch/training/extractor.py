"""`Extractor`."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any

from lmsearch._fast.core import MappedFile
from lmsearch._util.checks import at_least, listed, stacklevel_of_caller
from lmsearch._util.files import StrPath, write_atomically
from lmsearch._util.pickles import check_version
from lmsearch._util.threads import map_ahead, thread_count, workers_for
from lmsearch._util.tokens import Sentence
from lmsearch.errors import DataWarning, InputError
from lmsearch.forest.edges import Alignment
from lmsearch.forest.forest import Forest
from lmsearch.lattices.lattice import Lattice
from lmsearch.scfg.grammar import MaxSpan, span_of, words_to_translate
from lmsearch.training.alignment import align_with, links_of
from lmsearch.training.bitexts import DEFAULT_MAX_LENGTH, Pairs, read_pairs
from lmsearch.training.hierarchical import HierarchicalRules, unseen
from lmsearch.training.index import Index, build_index
from lmsearch.training.limits import Limits, usual_limits
from lmsearch.training.syntactic import SyntacticRules
from lmsearch.training.texts import Text
from lmsearch.training.treebank import build_treebank
from lmsearch.translating.frontends import Frontend, Reading, SourceParser, frontend_of
from lmsearch.translating.translator import Translator, readings_of
from lmsearch.trees.binary import binary_tree
from lmsearch.trees.fitting import fit_tree
from lmsearch.trees.tree import Tree

Trees = Iterable[Tree | str | None]

PARSED_AT_ONCE = 2000
PICKLE_VERSION = 1


class Extractor:
    """An indexed bitext, which gives the rules for any sentence. Threads can share one.

    Parameters
    ----------
    source : path
        One tokenised sentence a line.
    target : path or None
        Their translations. With None, each follows `|||` or a tab on its line of `source`.
    alignments : path, optional
        A line of links, such as `0-0 1-2`, for each pair. By default eflomal makes them.
    parser : Parser, optional
        With one the rules are tree-to-string, and otherwise hierarchical.
    limits : Limits, optional
        How large a rule may be.
    max_length : int
        Pairs with more words in a side, or with an empty side, are skipped.
    """

    _file: MappedFile | None = None  # Of a system's index.

    def __init__(
        self,
        source: StrPath,
        target: StrPath | None = None,
        alignments: StrPath | None = None,
        *,
        parser: SourceParser | None = None,
        limits: Limits | None = None,
        max_length: int = DEFAULT_MAX_LENGTH,
    ) -> None:
        pairs = read_pairs(source, target, alignments, at_least(1, max_length, "max_length"))
        limits = limits or usual_limits(parser is not None)
        self._start(index_of(pairs, parser, lambda _: None, None), limits, parser)

    def __getstate__(self) -> dict[str, Any]:
        parts = {"index": self._index, "limits": self._limits, "parser": self._parser}
        return {"version": PICKLE_VERSION, **parts}

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_version(state, PICKLE_VERSION, "extractor")
        self._start(state["index"], state["limits"], state["parser"])

    def parse(self, sentence: Sentence, *, tree: Tree | str | None = None) -> Forest:
        """Builds the forest of all translations.

        Parameters
        ----------
        sentence : str or iterable of str
            Words between spaces, or the words themselves.
        tree : Tree or str, optional
            Tree-to-string rules use it in place of the parser's. Others may not cross it.

        Returns
        -------
        Forest
            From the rules that the bitext has for it.
        """
        return self.parse_batch([sentence], trees=[tree], threads=1)[0]

    def parse_batch(
        self,
        sentences: Iterable[Sentence],
        *,
        trees: Trees | None = None,
        threads: int | None = None,
    ) -> list[Forest]:
        """Parses many sentences, in less time and memory than one by one.

        Parameters
        ----------
        sentences : iterable of sentences
            Each is a string, or its words.
        trees : iterable of Tree, str or None, optional
            One for each sentence, in place of the parser's.
        threads : int, optional
            By default one for each core, up to 8.

        Returns
        -------
        list of Forest
            In the same order.
        """
        return Translator(self, None, {}).parse_batch(sentences, trees=trees, threads=threads)

    def source_trees(self, sentences: Iterable[Sentence]) -> list[Tree | None]:
        """Parses sentences into the binary trees that tree-to-string rules match.

        Parameters
        ----------
        sentences : iterable of sentences
            Each is a string, or its words.

        Returns
        -------
        list of Tree or None
            None for an empty sentence.
        """
        if self._index.treebank is None:
            raise InputError("hierarchical rules have no source trees; give a parser")
        return [tree and binary_tree(tree) for _, tree, *_ in self._readings(sentences, None)]

    def align(self, sources: Iterable[Sentence], targets: Iterable[Sentence]) -> list[Alignment]:
        """Aligns the words of new pairs, by eflomal with the bitext's links as its priors.

        Parameters
        ----------
        sources, targets : iterable of sentences
            Equally many, each of at most 1,000 words.

        Returns
        -------
        list of tuple
            For each pair, the (source position, target position) of each link.
        """
        sides = [
            list(map(words_to_translate, listed(side, "sentences"))) for side in (sources, targets)
        ]
        if len(sides[0]) != len(sides[1]):
            raise InputError(f"there are {len(sides[0]):,} sources and {len(sides[1]):,} targets")
        with self._reading():
            return align_with(self._index, *sides)

    def save_rules(
        self,
        path: StrPath,
        sentences: Iterable[Sentence],
        *,
        trees: Trees | None = None,
        threads: int | None = None,
    ) -> None:
        """Writes the rules that some sentences need, each once, in cdec's format.

        Parameters
        ----------
        path : path
            A suffix such as `.gz` compresses it.
        sentences : iterable of sentences
            Each is a string, or its words.
        trees : iterable of Tree, str or None, optional
            One for each sentence, in place of the parser's.
        threads : int, optional
            By default one for each core, up to 8.
        """
        workers, left_out = workers_for(thread_count(threads)), 0
        with write_atomically(path) as stream, self._reading():
            stream.write(self._rules.heading())
            patterns = unseen(map(self._rules.patterns, self._readings(sentences, trees)))
            for text, count in map_ahead(self._rules.text, patterns, workers):
                stream.write(text)
                left_out += count
        if left_out:
            message = f"left out {left_out:,} rules with words such as [X,1] or |||, which the"
            message += " format cannot hold; a trained system keeps them"
            warnings.warn(message, DataWarning, stacklevel=stacklevel_of_caller())

    @contextmanager
    def _reading(self) -> Iterator[None]:
        if self._file:
            self._file.check()
        yield
        if self._file:
            self._file.check()

    def _start(self, index: Index, limits: Limits, parser: SourceParser | None) -> None:
        self._index, self._limits, self._parser = index, limits, parser
        self._rules: HierarchicalRules | SyntacticRules = (
            HierarchicalRules(index, self._limits)
            if index.treebank is None
            else SyntacticRules(index, index.treebank, self._limits)
        )

    def _readings(self, sentences: Iterable[Sentence], trees: Trees | None) -> list[Reading]:
        return readings_of(Translator(self, None, {}), sentences, trees)


@frontend_of.register(Extractor)
class _ExtractorFrontend(Frontend):
    def __init__(self, extractor: Extractor) -> None:
        self._extractor, self.parser = extractor, extractor._parser

    def read(self, source: Sentence | Lattice) -> Reading:
        if isinstance(source, Lattice):
            raise InputError("rules are extracted for sentences, so a system takes no lattice")
        return super().read(source)

    def forests(self, readings: Sequence[Reading], max_span: MaxSpan, threads: int) -> list[Forest]:
        with self._extractor._reading():
            return self._extractor._rules.forests(readings, span_of(max_span), threads)

    def may_give(self, word: str) -> bool:
        return self._extractor._index.target.vocabulary.find(word) is not None


def extractor_of(
    index: Index, file: MappedFile | None, limits: Limits, parser: SourceParser | None
) -> Extractor:
    extractor = Extractor.__new__(Extractor)
    extractor._file = file
    extractor._start(index, limits, parser)
    return extractor


def index_of(
    pairs: Pairs, parser: SourceParser | None, say: Callable[[str], None], temp_dir: StrPath | None
) -> Index:
    """`say` is told of each stage."""
    (source, target, links, _), treebank = pairs, None
    starts = source.starts()[:-1].tolist()
    if links is None:
        say(f"aligning {len(starts):,} pairs")
        links = links_of(source, target, temp_dir)
    if parser is not None:
        say(f"parsing {len(starts):,} sentences")
        treebank = build_treebank(_parsed(source, parser), starts)
    say(f"indexing {len(starts):,} pairs")
    return build_index(source, target, links, treebank)


def _parsed(text: Text, parser: SourceParser) -> Iterator[Tree]:
    sentences = text.sentences()
    while batch := list(islice(sentences, PARSED_AT_ONCE)):
        for words, tree in zip(batch, parser.parse_batch(batch), strict=True):
            if (fitted := fit_tree(tree, words)) is None:
                raise InputError(f"the parser gave no tree for {' '.join(words)[:60]!r}")
            yield fitted
