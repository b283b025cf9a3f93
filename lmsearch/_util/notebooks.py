"""The HTML that Jupyter shows. Whatever is not `Html` already is escaped."""

import html
from collections.abc import Iterable, Sequence

MOST_ROWS = 50


class Html(str):
    """Mark-up, as against text."""


def text(value: object) -> Html:
    """In `code`, where MathJax does not take `$` for the start of a formula."""
    if isinstance(value, Html):
        return value
    if isinstance(value, float):
        return Html(f"{value:.4f}")
    return Html(f"<code>{html.escape(str(value).encode(errors='replace').decode())}</code>")


def paragraph(*parts: object) -> Html:
    return Html(f"<p>{' '.join(map(text, parts))}</p>")


def table(heading: Sequence[str], rows: Iterable[Sequence[object]], left_out: int = 0) -> Html:
    """The heading is mark-up."""
    lines = [_row("th", heading), *(_row("td", map(text, row)) for row in rows)]
    note = f"<p>And {left_out:,} more.</p>" if left_out > 0 else ""
    return Html(f"<table>{''.join(lines)}</table>{note}")


def _row(tag: str, cells: Iterable[str]) -> str:
    shown = "".join(f'<{tag} style="text-align: left">{cell}</{tag}>' for cell in cells)
    return f"<tr>{shown}</tr>"
