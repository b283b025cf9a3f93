"""Tree-to-string rules in cdec's format: `fragment ||| target ||| features ||| alignment`."""

import re
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from lmsearch._fast.core import Lines, split_words
from lmsearch._fast.forest import MAX_ARITY
from lmsearch._util.checks import stacklevel_of_caller
from lmsearch.errors import DataWarning, InputError
from lmsearch.forest.edges import Alignment, AppliedBundle, Bundle, Cell, Edge
from lmsearch.forest.forest import Forest
from lmsearch.trees.syntax import plain
from lmsearch.trees.tree import Tree

# A node's label, and then for each child `(word,)` or its label.
Production = tuple[str | tuple[str], ...]
Side = tuple[str | int, ...]

_LINK = re.compile(r"([0-9]{1,9})-([0-9]{1,9})")
_TOKEN = re.compile(r"[()]|[^() \t\r]+")
_TARGET_GAP = re.compile(r"\[(?:[^],]+,)?([0-9]{1,9})\]")


@dataclass(eq=False)
class _Node:
    """Of a sentence's tree, or of a fragment, where a node with no children is a gap."""

    label: str
    children: list["_Node | str"] = field(default_factory=list)
    span: tuple[int, int] = (0, 0)

    @property
    def production(self) -> Production:
        return self.label, *((plain(c),) if isinstance(c, str) else c.label for c in self.children)

    @property
    def subtrees(self) -> list["_Node"]:
        return [child for child in self.children if isinstance(child, _Node)]


class TreeRules:
    """A trie over each fragment's nodes in preorder: a production, or None for a gap."""

    needs_binary_trees = False

    def __init__(self, loaded: "TreeRules | None" = None) -> None:
        """`loaded` is the grammar that these rules are added to."""
        self.size: int = loaded.size if loaded else 0
        self._loaded = loaded
        self.needs_binary_trees = bool(loaded and loaded.needs_binary_trees)
        self._labels: set[str] = set()
        self._branches: dict[tuple[int, Production | None], int] = {}
        self._edges: dict[int, list[Edge]] = {}
        self._bundles: dict[int, Bundle] = {}

    def for_more(self) -> "TreeRules":
        """The same rules, to add others to. Those that were loaded are never copied."""
        if self._loaded is None:
            return TreeRules(self)
        twin = TreeRules(self._loaded)
        twin.size, twin._labels, twin._branches = self.size, {*self._labels}, {**self._branches}
        twin._edges = {state: [*edges] for state, edges in self._edges.items()}
        twin.needs_binary_trees = self.needs_binary_trees
        return twin

    def has_label(self, label: str) -> bool:
        return any(label in layer._labels for layer in self._layers)

    @property
    def _layers(self) -> list["TreeRules"]:
        return [self._loaded, self] if self._loaded else [self]

    def read(self, lines: Lines) -> None:
        unread_line = 0
        for line in lines:
            if line.strip() and not line.lstrip().startswith("#"):
                try:
                    if not self._add(*re.split(r"(?<!\S)\|\|\|(?!\S)", line)):
                        unread_line = unread_line or lines.number
                except InputError as error:
                    raise lines.error(str(error)) from None
        warn_of_unread(lines.path, unread_line)

    def translate(self, tree: Tree, pass_through: bool) -> Forest:
        forest = Forest()
        cells: dict[_Node, Cell] = {}
        for node in reversed(_nodes_of(tree)):
            edges: list[Edge | AppliedBundle] = [
                layer._bundle(state)(*map(cells.__getitem__, gaps))
                for layer in self._layers
                for state, gaps in layer._matches(node)
            ]
            if pass_through and not any(layer._has_copy(node) for layer in self._layers):
                edges.append(_pass_through(node, cells))
            cells[node] = forest.add(edges, label=node.label, span=node.span)
        return forest

    def _add(
        self,
        source: str,
        target: str | None = None,
        features: str = "",
        links: str = "",
        *rest: str,
    ) -> bool:
        """False if something other than an alignment follows the features."""
        if target is None:
            raise InputError("expected a rule, '(fragment) ||| target ||| features'")
        state, leaves = self._add_fragment(_read_fragment(source))
        gaps = sum(isinstance(leaf, int) for leaf in leaves)
        items = [
            int(m[1]) - 1 if (m := _TARGET_GAP.fullmatch(t)) else t for t in split_words(target)
        ]
        if gaps > MAX_ARITY:
            raise InputError(f"the rule has more gaps than the limit of {MAX_ARITY:,}")
        if sorted(item for item in items if isinstance(item, int)) != list(range(gaps)):
            raise InputError(f"the target side must use each of the {gaps} gap(s) exactly once")
        alignment = _read_alignment(links, leaves, len(items))
        edge = Edge(items, 0, _read_features(features), None, leaves, alignment or ())
        self._edges.setdefault(state, []).append(edge)
        self.size += 1
        return alignment is not None and not "".join(rest).strip()

    def _add_fragment(self, root: _Node) -> tuple[int, Side]:
        """Its state, and its words and gaps from left to right."""
        state, gaps = 0, 0
        waiting: list[_Node | str] = [root]
        leaves: list[str | int] = []
        while waiting:
            node = waiting.pop()
            if isinstance(node, str):
                leaves.append(plain(node))
                continue
            key = state, node.production if node.children else None
            state = self._branches.setdefault(key, len(self._branches) + 1)
            self._labels.add(node.label)
            if not node.children:
                leaves.append(gaps)
                gaps += 1
            waiting += reversed(node.children)
        return state, tuple(leaves)

    def _bundle(self, state: int) -> Bundle:
        if state not in self._bundles:
            self._bundles[state] = Bundle(self._edges[state])
        return self._bundles[state]

    def _matches(self, root: _Node) -> Iterator[tuple[int, tuple[_Node, ...]]]:
        """Each fragment that matches at a node, with the nodes in its gaps."""
        partial: list[tuple[int, tuple[_Node, ...], tuple[_Node, ...]]] = [(0, (root,), ())]
        while partial:
            state, waiting, gaps = partial.pop()
            if not waiting:
                yield state, gaps
                continue
            node, rest = waiting[0], waiting[1:]
            if following := self._branches.get((state, None)):
                partial.append((following, rest, (*gaps, node)))
            if following := self._branches.get((state, node.production)):
                partial.append((following, (*node.subtrees, *rest), gaps))

    def _has_copy(self, node: _Node) -> bool:
        """Whether the grammar has the rule that keeps these subtrees in order."""
        state = self._branches.get((0, node.production), -1)
        for _ in node.children:
            state = self._branches.get((state, None), -1)
        in_order = tuple(range(len(node.children)))
        return any(edge.target == in_order for edge in self._edges.get(state, ()))


def pass_through_rule(
    label: str, children: Sequence[str | int]
) -> tuple[Side, float, dict[str, float], None, Side, Alignment]:
    """The fields of an edge that copies a word, or keeps some gaps in order."""
    side, is_word = tuple(children), isinstance(children[0], str)
    kind = "Lexical" if is_word else "Abstract"
    names = "PassThrough", f"PassThrough:{label}", f"PassThrough_{kind}"
    return side, 0.0, dict.fromkeys(names, 1.0), None, side, ((0, 0),) * is_word


def warn_of_unread(path: str, line: int) -> None:
    """`line` is the first with a field that was not understood, or 0."""
    if line:
        cause = "what follows the features is ignored, unless it is an alignment such as 0-0 1-2"
        message = f"{path}, line {line}: {cause}"
        warnings.warn(message, DataWarning, stacklevel=stacklevel_of_caller())


def _pass_through(node: _Node, cells: dict[_Node, Cell]) -> Edge:
    items = [child if isinstance(child, str) else 0 for child in node.children]
    _, score, features, payload, _, links = pass_through_rule(node.label, items)
    side = [child if isinstance(child, str) else cells[child] for child in node.children]
    return Edge(side, score, features, payload, side, links)


def _nodes_of(tree: Tree) -> list[_Node]:
    """In preorder. An unlabelled wrapper round one tree is left out."""
    brackets = tree.brackets
    if len(brackets) > 1 and not brackets[0].label and brackets[0][1:] == brackets[1][1:]:
        brackets = brackets[1:]
    nodes = [_Node(label, [], (start, stop)) for label, start, stop in brackets]
    nodes += [_Node(tree.tags[n], [word], (n, n + 1)) for n, word in enumerate(tree.words)]
    nodes.sort(key=lambda node: (node.span[0], -node.span[1]))
    ancestors = nodes[:1]
    for node in nodes[1:]:
        while ancestors[-1].span[1] <= node.span[0]:
            ancestors.pop()
        ancestors[-1].children.append(node)
        ancestors.append(node)
    return nodes


def _read_fragment(text: str) -> _Node:
    tokens, stack = iter(_TOKEN.findall(text)), [_Node("")]
    malformed = InputError(f"expected a tree fragment such as (S [NP] (VP ran)), not {text[:60]!r}")
    for token in tokens:
        if token == "(":
            stack.append(_Node(next(tokens, ")")))
            stack[-2].children.append(stack[-1])
        elif token != ")":
            is_gap = len(token) > 2 and token[0] + token[-1] == "[]"
            stack[-1].children.append(
                _Node(token[1:-1].partition(",")[0] or ",") if is_gap else token
            )
        elif len(stack) == 1 or not stack[-1].children or stack.pop().label in "()":
            raise malformed
    roots = stack[0].subtrees
    if len(stack) > 1 or len(stack[0].children) != 1 or not roots or not roots[0].children:
        raise malformed
    return roots[0]


def _read_features(text: str) -> dict[str, float]:
    features: dict[str, float] = {}
    for position, feature in enumerate(split_words(text.replace(";", " "))):
        name, _, digits = feature.rpartition("=")
        name = name or f"PhraseModel_{position}"
        try:
            features[name] = features.get(name, 0.0) + float(digits)
        except ValueError:
            raise InputError(f"the feature {feature[:60]!r} has no number for a value") from None
    return features


def _read_alignment(text: str, leaves: Side, targets: int) -> Alignment | None:
    """Source positions count the fragment's words and gaps. None if the text is anything else."""
    links = []
    for token in split_words(text):
        match = _LINK.fullmatch(token)
        if not match or int(match[1]) >= len(leaves) or int(match[2]) >= targets:
            return None
        if isinstance(leaves[int(match[1])], str):
            links.append((int(match[1]), int(match[2])))
    return tuple(links)
