"""Plots of anything against search time."""

from collections.abc import Mapping
from itertools import cycle
from pathlib import Path

from lmsearch._util.extras import import_extra
from lmsearch._util.files import StrPath, write_atomically
from lmsearch.errors import InputError

Curves = dict[str, list[tuple[float, float]]]

FORMATS = ("svg", "png", "pdf")
PANEL_INCHES = 5.0, 3.8
# Names stay text, even with a `$` in them, and the same figures give the same file.
STYLE = {"svg.fonttype": "none", "text.parse_math": False, "svg.hashsalt": "lmsearch"}


def plot_format(path: StrPath) -> str:
    """Also checks that plotting is possible, so that a command can fail before its work."""
    import_extra("matplotlib", "plot")
    suffix = Path(path).suffix.lower().removeprefix(".")
    if suffix not in FORMATS:
        raise InputError(f"{path}: a plot's name must end in .{', .'.join(FORMATS)}")
    return suffix


def plot_curves(path: StrPath, panels: Mapping[str, Curves]) -> None:
    """One panel for each quantity. A curve is a list of (seconds, quantity)."""
    kind = plot_format(path)
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    with rc_context(STYLE):  # type: ignore[arg-type]
        width, height = PANEL_INCHES
        figure = Figure((width * len(panels), height), layout="constrained")
        all_axes = figure.subplots(1, len(panels), squeeze=False)[0]
        for axes, (quantity, curves) in zip(all_axes, panels.items(), strict=True):
            for points, marker in zip(curves.values(), cycle("os^vDPX"), strict=False):
                axes.plot(*zip(*points, strict=True), marker=marker, markersize=4)
            axes.set(xscale="log", xlabel="Search time, seconds", ylabel=quantity)
            axes.xaxis.set_major_formatter("{x:g}")
            axes.xaxis.set_minor_formatter("")
            axes.grid(alpha=0.3, which="both")
        legend = axes.legend(axes.lines, [" "] * len(curves))
        for label, name in zip(legend.get_texts(), curves, strict=True):
            label.set_text(name)  # Only now: before 3.10, matplotlib hides one that starts with _.
        with write_atomically(path) as stream:
            figure.savefig(stream, format=kind, metadata={"Date": None} if kind == "svg" else None)
