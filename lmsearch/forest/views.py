"""Forests and trees as a notebook shows them."""

from collections.abc import Iterator
from itertools import islice

from lmsearch._fast.forest import Graph
from lmsearch._util.notebooks import MOST_ROWS, Html, table, text
from lmsearch.forest.edges import Span
from lmsearch.forest.steps import Step, unfolded

MOST_EDGES = 5  # Of each cell.
STEP_STYLE = (
    "display: inline-block; vertical-align: top; text-align: center; margin: 0.2em; "
    "border-top: 1px solid; white-space: nowrap"
)


def cell_title(label: str | None, span: Span | None) -> str:
    return " ".join(filter(None, [label, span and f"{span[0]}:{span[1]}"]))


def tree_html(root: Step) -> Html:
    """Each step is a bar over its words and steps."""

    def parts_of(step: Step) -> Iterator[str | Step]:
        title = text(cell_title(step.label, step.span))
        yield f'<span style="{STEP_STYLE}"><small>{title}</small><br>'
        for item in step.target:
            if isinstance(item, str | Step):
                yield item if isinstance(item, Step) else f" <b>{text(item)}</b> "
        yield "</span>"

    return Html(f'<div style="overflow-x: auto">{"".join(unfolded(root, parts_of))}</div>')


def cells_html(graph: Graph) -> Html:
    """The last cells, each with its first edges. `[7]` is cell 7."""
    rows = []
    for cell in islice(reversed(range(len(graph))), MOST_ROWS):
        bundles = graph.bundles_of(cell)
        edges = ((graph.rule(rule)[0], below) for rules, below in bundles for rule in rules)
        shown = [
            " ".join(
                f"[{below[i]}]" if isinstance(i, int) else getattr(i, "value", i) for i in side
            )
            for side, below in islice(edges, MOST_EDGES)
        ]
        count = sum(len(rules) for rules, _ in bundles)
        title = cell_title(*graph.annotation(cell))
        rows.append((cell, title, f"{count:,}", Html("<br>".join(map(text, shown)))))
    return table(["Cell", "Label and span", "Edges", "The first"], rows, len(graph) - MOST_ROWS)
