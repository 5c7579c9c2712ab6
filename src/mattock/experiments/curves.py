"""Draws learning curves, and the final scores of a comparison."""

import math
import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypeAlias

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from mattock.experiments.intervals import Estimate, estimate_curve
from mattock.files import replacing
from mattock.learn.runs import Run

Curve: TypeAlias = dict[int, Estimate]
"""The score of training episodes, by the number of steps."""

_INK, _FAINT, _GRID, _GREEN = "#30363d", "#6e7781", "#eaeef2", "#2e8b47"
# Okabe and Ito's, which stay apart for colour-blind readers, without the two that are faint on white.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#000000")
_ALGORITHMS = {"ppo": "PPO", "bc": "Cloning", "world-model": "World model", "dreamer": "Dreamer"}
_DASHES = ("-", "-.", ":")
_MAX_POINTS = 80
_LABEL_WIDTH = 26  # characters
_LINE_HEIGHT, _PANEL_HEIGHT = 0.19, 3.1  # inches

# A name such as "cost$5$" is not mathematics. Publishers refuse the Type 3 fonts that are the default.
_style = matplotlib.rc_context({"text.parse_math": False, "text.usetex": False, "pdf.fonttype": 42})


def combine_curves(runs: Sequence[Run]) -> Curve:
    """The interquartile mean over runs, wherever all of them have a score. Nothing is extrapolated."""
    curves = [_binned_scores(run.metrics()) for run in runs]
    if not all(steps for steps, _ in curves):
        return {}
    start = max(steps[0] for steps, _ in curves)
    shortest = min((steps for steps, _ in curves), key=lambda steps: steps[-1])
    shared = [steps for steps in shortest if steps >= start]
    return dict(zip(shared, estimate_curve([np.interp(shared, *curve) for curve in curves]), strict=True))


def draw_learning_curve(run: Run, path: Path, baselines: Mapping[str, float] | None = None) -> None:
    """Plot the training episodes' score against steps, with a dashed line for each baseline score."""
    rows, curve = run.metrics(), combine_curves([run])
    name = _ALGORITHMS[run.config.training.algo] + (f"  {curve[max(curve)].value:.1f}" if curve else "")
    levels = {f"{baseline}  {score:.1f}": score for baseline, score in (baselines or {}).items()}
    time = f" ({rows[-1]['seconds'] / 60:.1f} minutes of training)" if rows else ""
    draw_curves({name: curve}, path, Path(run.config.env).name, levels, f"steps{time}", colours=[_GREEN])


@_style
def draw_curves(
    curves: Mapping[str, Curve],
    path: Path,
    title: str,
    baselines: Mapping[str, float],
    x_label: str = "steps",
    colours: Sequence[str] = _COLOURS,
    y_label: str = "score per training episode",
) -> None:
    """A line with its interval as a band for each curve, and a dashed line for each baseline score."""
    lines = sum(_wrap(name).count("\n") + 1 for name in [*curves, *baselines])
    height = max(3.6, 1.2 + _LINE_HEIGHT * lines)
    figure = Figure(figsize=(6.4, height), dpi=200, layout="constrained")
    axes = figure.subplots()
    _plot_curves(axes, curves, baselines, colours, height - 0.9)
    axes.set_xlabel(x_label, color=_INK)
    axes.set_ylabel(y_label, color=_INK)
    _finish(figure, axes, title, path)


@_style
def draw_panels(
    panels: Mapping[str, tuple[Mapping[str, Curve], Mapping[str, float]]], path: Path, y_label: str
) -> None:
    """As `draw_curves` for each title's curves and baselines, in two columns."""
    rows = math.ceil(len(panels) / 2)
    figure = Figure(figsize=(11, _PANEL_HEIGHT * rows), dpi=140, layout="constrained")
    for place, (title, (curves, baselines)) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(rows, 2, place)
        _plot_curves(axes, curves, baselines, _COLOURS, _PANEL_HEIGHT - 0.9)
        axes.set_xlabel("steps", color=_INK)
        axes.set_ylabel(y_label, color=_INK)
        _dress(axes, title)
    _save(figure, path)


def _plot_curves(
    axes: Axes,
    curves: Mapping[str, Curve],
    baselines: Mapping[str, float],
    colours: Sequence[str],
    inches_high: float,
) -> None:
    labels = []
    for index, (name, curve) in enumerate(curves.items()):
        if not curve:
            continue
        cycle, place = divmod(index, len(colours))
        colour, steps = colours[place], list(curve)
        values, lows, highs = np.array([(each.value, each.low, each.high) for each in curve.values()]).T
        axes.fill_between(steps, lows, highs, color=colour, alpha=0.18, linewidth=0)
        axes.plot(
            steps, values, color=colour, linewidth=1.8, linestyle=_DASHES[cycle % len(_DASHES)], zorder=3
        )
        axes.plot(steps[-1], values[-1], "o", color=colour, markersize=4, clip_on=False, zorder=3)
        labels.append((values[-1], _wrap(name), colour))
    for name, score in baselines.items():
        axes.axhline(score, color=_FAINT, linewidth=1, linestyle=(0, (4, 3)))
        labels.append((score, _wrap(name), _FAINT))

    axes.set_xlim(0, max((max(curve) for curve in curves.values() if curve), default=1))
    if (
        min([0, *(each.low for curve in curves.values() for each in curve.values()), *baselines.values()])
        == 0
    ):
        axes.set_ylim(bottom=0)
    _label_ends(axes, labels, line=_LINE_HEIGHT / inches_high)
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.grid(axis="y", color=_GRID)


@_style
def draw_scores(
    scores: Mapping[str, tuple[Estimate, Sequence[float]]], path: Path, title: str, episodes: int
) -> None:
    """A bar for each name's interval, with a dot for each of its seeds' scores. A baseline has no seeds."""
    names = [_wrap(name) for name in scores]
    row_height = 0.2 + _LINE_HEIGHT * max(name.count("\n") + 1 for name in names)
    figure = Figure(figsize=(6.4, 1.1 + row_height * len(scores)), dpi=200, layout="constrained")
    axes = figure.subplots()
    for row, (score, by_seed) in enumerate(scores.values()):
        colour = _COLOURS[row % len(_COLOURS)] if by_seed else _FAINT
        axes.barh(row, score.high - score.low, 0.56, score.low, color=colour, alpha=0.3)
        axes.vlines(score.value, row - 0.28, row + 0.28, color=colour, linewidth=2)
        if len(by_seed) > 1:
            axes.plot(by_seed, row + np.linspace(-0.16, 0.16, len(by_seed)), "o", color=colour, markersize=3)
        numbers = f"{score.value:.2f}  [{score.low:.2f}, {score.high:.2f}]"
        axes.text(1.02, row, numbers, color=_INK, va="center", transform=axes.get_yaxis_transform())
    axes.use_sticky_edges = False  # Bars would otherwise touch the edge.
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.set_xlabel(f"score on {episodes} unseen worlds: IQM and 95% interval", color=_INK)
    axes.grid(axis="x", color=_GRID)
    _finish(figure, axes, title, path)


def _label_ends(axes: Axes, labels: list[tuple[float, str, str]], line: float) -> None:
    """Put each text at its score on the right, moved no further than keeps it clear of the others.

    `line` is the height of a line of text, as a share of the axes'.
    """
    labels, (bottom, top) = sorted(labels), axes.get_ylim()
    halves = [line * (text.count("\n") + 1) / 2 for _, text, _ in labels]
    places, floor, ceiling = [], -line / 2, 1 + line / 2
    for (score, _, _), half in zip(labels, halves, strict=True):
        places.append(max((score - bottom) / (top - bottom), floor + half))
        floor = places[-1] + half
    for (_, text, colour), half, place in reversed(list(zip(labels, halves, places, strict=True))):
        place = min(place, ceiling - half)
        ceiling = place - half
        axes.text(1.02, place, text, color=colour, va="center", transform=axes.transAxes)


def _wrap(name: str) -> str:
    return textwrap.fill(name, _LABEL_WIDTH)


def _finish(figure: Figure, axes: Axes, title: str, path: Path) -> None:
    _dress(axes, title)
    _save(figure, path)


def _dress(axes: Axes, title: str) -> None:
    axes.set_title(title, loc="left", color=_INK, fontweight="bold")
    axes.tick_params(colors=_INK, length=0, pad=6)
    axes.set_axisbelow(True)
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.spines["bottom"].set_color(_FAINT)


def _save(figure: Figure, path: Path) -> None:
    with replacing(path) as scratch:
        # Without a date, the same results give the same bytes.
        figure.savefig(scratch, metadata={"CreationDate": None} if path.suffix == ".pdf" else None)


def _binned_scores(rows: list[dict[str, float]]) -> tuple[list[int], list[float]]:
    """The last step and the mean score of each group of updates, with every episode weighted alike.

    Episodes end in waves. A group holds at least one wave's worth, or a lone early death would be a point.
    """
    table = np.array([(row["steps"], row["score"], row["episodes"]) for row in rows if "score" in row])
    if not len(table):
        return [], []
    counts = table[:, 2]
    least, held, ends = max(counts.max(), counts.sum() / _MAX_POINTS), 0.0, []
    for end, count in enumerate(counts, 1):
        if (held := held + count) >= least:
            held = 0.0
            ends.append(end)
    groups = np.split(table, ends[:-1])  # the last takes the remainder
    return (
        [int(group[-1, 0]) for group in groups],
        [float(np.average(group[:, 1], weights=group[:, 2])) for group in groups],
    )
