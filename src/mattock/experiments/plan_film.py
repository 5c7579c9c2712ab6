"""A time-lapse of the declarative agent: its view, with its goal tree beside it."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from mattock.agents.declarative.plans import around_current
from mattock.experiments.movies import write_movie
from mattock.experiments.panels import GOLD, GREY, SHADE, WHITE, badge, font
from mattock.experiments.planning import Errand
from mattock.progress import Report, silent
from mattock.screens import Interface

_VIEW, _PANEL_WIDTH = (640, 360), 400
_FPS, _SPEED = 20, 8
_MARGIN, _LINE, _INDENT = 14, 18, 6
_ROWS = (_VIEW[1] - 2 * _MARGIN) // _LINE - 2
_GREEN = 126, 200, 130
_MARKS = {"→": GOLD, "!": (255, 128, 110), "✓": _GREEN, "·": GREY}
_DIMMEST, _MOST_GAIN = 55, 6.0  # the mean brightness that a dark view is raised to


def film_attempt(errand: Errand, seed: int, folder: Path, ticks: int, report: Report = silent) -> Path:
    """Into a new file. `ticks` is the episode's length, for the report."""
    names = (f"plan-{seed}{f'-{copy}' * (copy > 1)}.mp4" for copy in itertools.count(1))
    path = next(folder / name for name in names if not (folder / name).exists())
    write_movie(_frames(errand, seed, lambda tick: report("Filming", tick / (ticks + 1), "")), path, _FPS)
    report("Filming", 1, str(path))
    return path


def _frames(errand: Errand, seed: int, on_frame: Callable[[int], None]) -> Iterator[Image.Image]:
    interface, gain = None, 1.0
    for tick, (world, agent, _) in enumerate(errand.play(seed)):
        is_last = agent.is_done or tick == errand.max_ticks
        if tick % _SPEED and not is_last:
            continue
        on_frame(tick)
        view, interface = world.render(_VIEW), interface or Interface.fitted(world, 0, _VIEW)
        # It carries no torches, so its tunnels would be black.
        gain += 0.3 * (np.clip(_DIMMEST / max(view[::8, ::8].mean(), 1), 1, _MOST_GAIN) - gain)
        view = np.minimum(np.arange(256) * gain, 255).astype(np.uint8)[view]
        interface.draw(view)
        frame = Image.new("RGB", (_VIEW[0] + _PANEL_WIDTH, _VIEW[1]), SHADE)
        frame.paste(Image.fromarray(view))
        clock = badge(
            f"{tick // 1200}:{tick // 20 % 60:02}   {_SPEED}x   y {agent.memory.feet[1]}", 14, WHITE
        )
        frame.paste(clock, (10, 10), clock)
        _draw_tree(ImageDraw.Draw(frame), f"{'Done' if agent.is_done else 'Goal'}: {errand}", agent.explain())
        yield from itertools.repeat(frame, _FPS if is_last else 1)


def _draw_tree(draw: ImageDraw.ImageDraw, title: str, lines: Sequence[str]) -> None:
    left = _VIEW[0] + _MARGIN
    draw.text((left, _MARGIN), title, WHITE, font(17))
    for row, line in enumerate(around_current(lines, _ROWS), 2):
        mark, _, text = line.lstrip().partition(" ")
        colour, text = (_MARKS[mark], text) if mark in _MARKS else (GREY, line)
        x, y = left + _INDENT * (len(line) - len(line.lstrip())) // 2, _MARGIN + row * _LINE
        draw.ellipse((x, y + 5, x + 5, y + 10), colour)
        while draw.textlength(text, font(12)) > _VIEW[0] + _PANEL_WIDTH - x - 20:
            text = text[:-4] + "..."
        draw.text((x + 11, y), text, colour, font(12))
