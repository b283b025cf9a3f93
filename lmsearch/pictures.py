"""Drawings, as text in Graphviz's DOT language."""

import html
from collections.abc import Iterable, Sequence

from lmsearch._util.tokens import Token
from lmsearch.errors import InputError, LimitError
from lmsearch.forest.derivation import Derivation
from lmsearch.forest.edges import Cell, Span
from lmsearch.forest.forest import Forest
from lmsearch.forest.steps import Step
from lmsearch.forest.views import cell_title
from lmsearch.readable import StateTree
from lmsearch.seams import Hypothesis

__all__ = ["derivation_dot", "forest_dot", "state_tree_dot"]

MAX_DRAWN_EDGES = 2000
# SVG cannot hold these codes. Control characters have pictures of their own.
STAND_INS = {code: 0x2400 + code for code in range(0x20)} | {0xFFFE: 0xFFFD, 0xFFFF: 0xFFFD}


def derivation_dot(derivation: Derivation) -> str:
    """Draws a derivation as a tree, with its words for leaves.

    Parameters
    ----------
    derivation : Derivation
        From any search.

    Returns
    -------
    str
        In Graphviz's DOT language.
    """
    lines = ["ordering=out"]
    parts: list[Step | Token] = [derivation.tree]
    for number, part in enumerate(parts):  # It grows as each step is drawn.
        if isinstance(part, Step):
            lines.append(_node(number, _title(part.label, part.span, "•"), "ellipse"))
            lines += [f"{number} -> {len(parts) + n}" for n in range(len(part.target))]
            parts += part.target
        else:
            lines.append(_node(number, _spell([part]), "plaintext"))
    return _graph(lines)


def forest_dot(forest: Forest) -> str:
    """Draws cells as ellipses, and edges as boxes.

    Parameters
    ----------
    forest : Forest
        Of at most 2,000 edges.

    Returns
    -------
    str
        In Graphviz's DOT language. In a box, `[1]` is the child on the arrow marked 1.
    """
    if forest.edge_count > MAX_DRAWN_EDGES:
        raise LimitError(
            f"a drawing holds at most {MAX_DRAWN_EDGES:,} edges, not {forest.edge_count:,}"
        )
    lines = ["rankdir=BT"]
    for cell in forest.cells:
        lines.append(_node(cell.index, _title(cell.label, cell.span, str(cell.index)), "ellipse"))
        for number, edge in enumerate(cell.edges):
            name, gaps = f"e{cell.index}_{number}", 0
            target: list[Token] = []
            for item in edge.target:
                if isinstance(item, Cell):
                    gaps += 1
                    lines.append(f"{item.index} -> {name} [label={gaps}, arrowhead=none]")
                target.append(f"[{gaps}]" if isinstance(item, Cell | int) else item)
            lines += [_node(name, _spell(target) or "ε", "box"), f"{name} -> {cell.index}"]
    return _graph(lines)


def state_tree_dot(hypotheses: Sequence[Hypothesis]) -> str:
    """The tree that incremental search makes of a beam, such as `chart.hypotheses(cell)`.

    A node shows the words revealed on each side and its best score. A side that has no more words
    ends in `|`, and one that may have ends in `…`.

    Parameters
    ----------
    hypotheses : sequence of Hypothesis
        Best first.

    Returns
    -------
    str
        In Graphviz's DOT language.
    """
    if not hypotheses:
        raise InputError("an empty beam has no state tree")
    lines = ["ordering=out", "rankdir=LR"]
    nodes = [StateTree(hypotheses)]
    for number, node in enumerate(nodes):  # It grows as each node is drawn.
        (left, right), state = node.words, node.best.state
        ends = ["|" if complete else "…" for complete in node.complete]
        words = [*state.left[:left], *ends, *state.right[len(state.right) - right :]]
        shape = "box" if node.is_leaf else "ellipse"
        lines.append(_node(number, f"{_spell(words)}  ({node.best.score:.2f})", shape))
        lines += [f"{number} -> {len(nodes) + n}" for n in range(len(node.children))]
        nodes += node.children
    return _graph(lines)


def _title(label: str | None, span: Span | None, fallback: str) -> str:
    return cell_title(label, span) or fallback


def _spell(tokens: Iterable[Token]) -> str:
    return " ".join(token if isinstance(token, str) else token.value for token in tokens)


def _node(name: int | str, text: str, shape: str) -> str:
    # Graphviz reads both backslash escapes and character entities in a label.
    escaped = html.escape(text.translate(STAND_INS), quote=False)
    escaped = escaped.replace("\\", "\\\\").replace('"', '\\"')
    return f'{name} [label="{escaped}", shape={shape}]'


def _graph(lines: Iterable[str]) -> str:
    return "digraph {\n" + "".join(f"  {line};\n" for line in lines) + "}\n"
