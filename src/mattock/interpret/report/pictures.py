"""The report's tiles and charts."""

import io
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray
from PIL import Image

from mattock.experiments.intervals import Estimate
from mattock.interpret.report.parts import Picture
from mattock.interpret.resampling import Floats

BLUE, ORANGE, GRAY = "#0072b2", "#d55e00", "#8b949e"
_STYLE: Any = {
    **{
        "text.parse_math": False,
        "text.usetex": False,
        "font.size": 9,
        "svg.hashsalt": "",
        "legend.frameon": False,
    },
    **{"axes.spines.top": False, "axes.spines.right": False, "axes.edgecolor": GRAY},
}


def tile(pixels: NDArray[Any], caption: str = "") -> Picture:
    file = io.BytesIO()
    Image.fromarray(np.asarray(pixels, np.uint8)).save(file, "PNG")
    return Picture(file.getvalue(), "png", caption)


def signed_tile(values: Floats, caption: str = "", scale: float | None = None) -> Picture:
    """Orange where it is positive, and blue where negative."""
    return overlay(np.full((*values.shape, 3), 255), values, caption, scale, fade=1)


def overlay(
    frame: NDArray[Any], values: Floats, caption: str = "", scale: float | None = None, fade: float = 0.55
) -> Picture:
    shares = np.clip(values / max(np.abs(values).max() if scale is None else scale, 1e-12), -1, 1)[..., None]
    colours = np.where(shares > 0, (255, 120, 0), (0, 140, 255))
    backdrop = fade * frame.mean(axis=-1, keepdims=True) + 50 * (fade < 1)
    return tile(np.abs(shares) * colours + (1 - np.abs(shares)) * backdrop, caption)


@contextmanager
def chart(
    into: list[Picture], columns: int = 1, rows: int = 1, height: float = 2.6, **sharing: Any
) -> Iterator[list[Axes]]:
    with matplotlib.rc_context(_STYLE):
        figure = Figure(figsize=(8.4, height), layout="constrained")
        yield list(figure.subplots(rows, columns, squeeze=False, **sharing).flat)
        file = io.BytesIO()
        figure.savefig(file, format="svg", metadata={"Date": None, "Creator": None})
    into.append(Picture(file.getvalue(), "svg+xml"))


def draw_estimates(
    axes: Axes, estimates: Mapping[str, Estimate], controls: Sequence[Sequence[float]] = ()
) -> None:
    """A row for each, as a dot with its interval, beside a gray tick for each control."""
    for row, estimate in enumerate(estimates.values()):
        axes.plot([estimate.low, estimate.high], [row, row], color=BLUE, linewidth=2)
        axes.plot(estimate.value, row, "o", color=BLUE)
    for row, values in enumerate(controls):
        axes.plot(values, [row] * len(values), "|", color=GRAY, markersize=12, zorder=0)
    axes.set_yticks(range(len(estimates)), list(estimates))
    axes.set_ylim(len(estimates) - 0.5, -0.5)
    axes.grid(axis="x", color="#eaeef2")
    axes.set_axisbelow(True)
