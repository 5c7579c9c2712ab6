"""Draws a run's learning curve."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from mattock.files import replacing
from mattock.learn.runs import Run

__all__ = ["draw_learning_curve"]

_INK, _FAINT, _GREEN = "#30363d", "#8b949e", "#2e8b47"
_MAX_POINTS = 80


def draw_learning_curve(run: Run, path: Path, baselines: Mapping[str, float] | None = None) -> None:
    """Plot the training episodes' score against steps, with a dashed line for each baseline score."""
    rows = run.metrics()
    figure = Figure(figsize=(7.5, 4.2), dpi=160, layout="constrained")
    axes = figure.subplots()

    steps, scores = _binned_scores(rows)
    axes.plot(
        steps, scores, color=_GREEN, linewidth=2.2, marker="o", markevery=[-1] if steps else [], zorder=3
    )
    labels = [(f"PPO  {scores[-1]:.1f}", scores[-1], _GREEN)] if scores else []
    for name, score in (baselines or {}).items():
        axes.axhline(score, color=_FAINT, linewidth=1, linestyle=(0, (4, 3)))
        labels.append((f"{name}  {score:.1f}", score, _FAINT))

    if rows:
        axes.set_xlim(0, rows[-1]["steps"])
        axes.set_xlabel(f"steps ({rows[-1]['seconds'] / 60:.1f} minutes of training)", color=_INK)
    if min([0, *scores, *(baselines or {}).values()]) == 0:
        axes.set_ylim(bottom=0)
    bottom, top = axes.get_ylim()
    height = -np.inf
    for text, score, colour in sorted(labels, key=lambda label: label[1]):
        height = max(score, height + 0.05 * (top - bottom))  # Close scores must not overprint.
        axes.text(1.015, height, text, color=colour, va="center", transform=axes.get_yaxis_transform())

    axes.set_title(Path(run.config.env).name, loc="left", color=_INK, fontweight="bold")
    axes.set_ylabel("score per episode", color=_INK)
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.tick_params(colors=_INK, length=0, pad=6)
    axes.grid(axis="y", color="#eaeef2")
    axes.set_axisbelow(True)
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.spines["bottom"].set_color(_FAINT)
    with replacing(path) as scratch:
        figure.savefig(scratch)


def _binned_scores(rows: list[dict[str, float]]) -> tuple[list[float], list[float]]:
    """The last step and the mean score of each group of updates, with every episode weighted alike."""
    table = np.array([(row["steps"], row["score"], row["episodes"]) for row in rows if "score" in row])
    groups = np.array_split(table, min(len(table), _MAX_POINTS)) if len(table) else []
    return (
        [float(group[-1, 0]) for group in groups],
        [float(np.average(group[:, 1], weights=group[:, 2])) for group in groups],
    )
