"""Tree-to-string rules, extracted for the trees at hand."""

from array import array
from collections.abc import Sequence
from itertools import compress

import numpy as np

from lmsearch._fast.training import (
    GAP,
    Bitext,
    Extracted,
    FragmentRules,
    SourceTree,
    Suffixes,
    format_rules,
    write_tree_graph,
)
from lmsearch._util.caching import cached_property
from lmsearch._util.threads import map_ahead, workers_for
from lmsearch._util.tokens import escape_brackets
from lmsearch.forest.contents import Contents
from lmsearch.forest.conventions import conventions_of
from lmsearch.forest.forest import Forest, forest_of
from lmsearch.scfg.grammar import Grammar
from lmsearch.scfg.tree_to_string import pass_through_rule
from lmsearch.training.index import Index
from lmsearch.training.limits import Limits
from lmsearch.training.treebank import NODE_FIELDS, Layout, Treebank, layout_of
from lmsearch.translating.frontends import Reading
from lmsearch.trees.binary import binary_tree

Side = tuple[Extracted, int] | None  # Where a fragment's rules are, if it has any.

MOST_REMEMBERED = 100_000  # Fragments.


class SyntacticRules:
    """Only a source with no words may have no tree."""

    def __init__(self, index: Index, treebank: Treebank, limits: Limits) -> None:
        self._bitext, self._limits = Bitext(index.source, index.target, index.lexicon), limits
        self._treebank, self._suffixes = treebank, Suffixes(treebank.productions, index.suffixes)
        self._remembered: dict[bytes, Side] = {}

    def patterns(self, source: Reading) -> list[bytes]:
        if source.tree is None:
            return []
        return self._source_tree(layout_of(binary_tree(source.tree))).fragments()

    def heading(self) -> bytes:
        return b""

    def text(self, patterns: list[bytes]) -> tuple[bytes, int]:
        found = self._extract(patterns)
        return format_rules(found, [self._fragment_text(patterns[n]) for n in found.patterns()])

    def forests(self, sources: Sequence[Reading], _span: int | None, threads: int) -> list[Forest]:
        return list(map_ahead(self._forest, sources, workers_for(threads)))

    def _forest(self, source: Reading) -> Forest:
        if source.tree is None:
            return Grammar.from_rules([]).parse("")
        layout = layout_of(binary_tree(source.tree))
        tree = self._source_tree(layout)
        copies = [
            pass_through_rule(label, rest if len(rest) == 1 else (0, 1))
            for label, *rest in (production.split(" ") for production in layout.productions)
        ]
        sides = self._sides(tree.fragments())
        graph = write_tree_graph(tree, sides, layout.labels, copies, self._copy_features)
        contents = Contents(graph, conventions_of("cdec"))
        contents.has_all_features = False  # Another tree can have a label that is new.
        return forest_of(contents)

    @cached_property
    def _copy_features(self) -> list[str]:
        """Or search would take the weight of a label that one tree lacks for a misspelling."""
        branching = compress(self._treebank.vocabulary, self._treebank.branches)
        labels = sorted({production.partition(" ")[0] for production in branching})
        return list({name: 0 for label in labels for name in pass_through_rule(label, [0])[2]})

    def _sides(self, patterns: list[bytes]) -> list[Side]:
        """The fragments that cost the most to extract are those that come again and again."""
        if len(self._remembered) > MOST_REMEMBERED:
            self._remembered = {}  # Another thread may still be reading the old one.
        known = self._remembered
        new = [pattern for pattern in patterns if pattern not in known]
        found = self._extract(new)
        sides = {new[number]: (found, side) for side, number in enumerate(found.patterns())}
        known.update({pattern: sides.get(pattern) for pattern in new})
        return [known[pattern] for pattern in patterns]

    def _source_tree(self, layout: Layout) -> SourceTree:
        numbers = [self._treebank.vocabulary.find(text) or GAP for text in layout.productions]
        nodes = np.array(layout.nodes, np.uint32).reshape(-1, NODE_FIELDS)
        return SourceTree(np.array(numbers, np.uint32), nodes, self._limits)

    def _extract(self, patterns: list[bytes]) -> Extracted:
        rules = FragmentRules(self._bitext, self._suffixes, self._treebank, self._limits)
        return rules.extract(patterns)

    def _fragment_text(self, pattern: bytes) -> str:
        subtrees: list[str | None] = []
        for number in reversed(array("I", pattern)):
            if number == GAP:
                subtrees.append(None)
                continue
            label, *rest = self._treebank.vocabulary[number].split(" ")
            if len(rest) == 1:
                children = [escape_brackets(rest[0]).replace("[", "-LSB-")]
            else:
                children = [subtrees.pop() or f"[{child}]" for child in rest]
            subtrees.append(f"({label} {' '.join(children)})")
        return str(subtrees[0])
