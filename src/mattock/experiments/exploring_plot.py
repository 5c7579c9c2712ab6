"""Draws the items that explorers have found, against what each has spent."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, MaxNLocator

from mattock.experiments.exploring import AGENTS, Exploration
from mattock.files import replacing

_COLOURS = dict(zip(AGENTS, ("#d55e00", "#0072b2", "#8b949e"), strict=True))
_MARKERS = {"wooden": "o", "stone": "s", "iron": "^", "diamond": "D"}
_SIZES = {"wooden": 11, "stone": 7, "iron": 5, "diamond": 4}  # so that two in one iteration both show


def draw_explorations(runs: Sequence[Exploration], path: Path) -> None:
    """A line for each run, with a mark at its first tool of each tier."""
    figure = Figure(figsize=(9.6, 3.4), dpi=160, layout="constrained")
    panels = dict(zip(("iterations", "ticks", "tokens"), figure.subplots(1, 3, sharey=True), strict=True))
    for run in runs:
        rows, colour = run.progress.iterations, _COLOURS[run.agent]
        items = [0, *(row.items for row in rows)]
        for name, axes in panels.items():
            spent = [0, *(getattr(row, name, number) for number, row in enumerate(rows, 1))]
            if spent[-1]:
                axes.plot(spent, items, color=colour, linewidth=1.6, alpha=0.85)
                for tier, iteration in run.tiers.items():
                    if iteration:
                        axes.plot(
                            spent[iteration],
                            items[iteration],
                            _MARKERS[tier],
                            markersize=_SIZES[tier],
                            color=colour,
                            markerfacecolor="white",
                        )
    for name, axes in panels.items():
        axes.set(xlabel=name, xlim=(0, None), ylim=(0, None), ylabel="unique items" * (name == "iterations"))
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
        axes.yaxis.set_major_locator(MaxNLocator(integer=True))
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.spines[["top", "right"]].set_visible(False)
    keys = [
        Line2D([], [], color=_COLOURS[agent], label=agent)
        for agent in dict.fromkeys(run.agent for run in runs)
    ]
    keys += [
        Line2D(
            [],
            [],
            color="#30363d",
            marker=marker,
            markerfacecolor="white",
            linestyle="",
            label=f"{tier} tool",
        )
        for tier, marker in _MARKERS.items()
    ]
    figure.legend(handles=keys, loc="outside upper center", ncols=len(keys), frameon=False)
    with replacing(path) as scratch:
        figure.savefig(scratch)
