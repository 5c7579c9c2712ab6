"""Draws a table over its maze: each cell's value as a colour, and its best action as an arrow."""

import math
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw

from mattock.experiments.lava_maze.lesson import Lesson, Route
from mattock.experiments.panels import GOLD, GREY, SHADE, WHITE, font
from mattock.mazes import State
from mattock.mazes.maze import LAVA, MOVES, WALL, Cell
from mattock.screens.art import art_for

Colour = tuple[int, int, int]

_HAZARDS = {LAVA: (112, 42, 18), WALL: (44, 46, 52)}
_UNTRIED, _START, _EXIT = (96, 100, 108), (120, 170, 255), (90, 230, 130)
_RAMP = np.array([(44, 30, 92), (40, 88, 140), (30, 146, 140), (96, 184, 96)])  # from low to high
_BEST = (255, 110, 200)
_SMOOTHING = 2  # drawn this much larger, then reduced
_PANEL, _LEAST_CELL, _MARGIN, _CAPTION = 440, 18, 20, 34  # pixels
_MOST_PANELS = 12


class ValueMap:
    def __init__(self, lesson: Lesson, side: int) -> None:
        self._lesson, self._puzzle, self._maze = lesson, lesson.puzzle, lesson.puzzle.maze
        self._unit = _SMOOTHING * (side // max(self._maze.width, self._maze.height))
        art, size = art_for(lesson.envs.content, 1), (self._unit * 4 // 5,) * 2
        self._icons = [
            art.icon(art.content.item_id(name)).resize(size, Image.Resampling.NEAREST)
            for name in self._puzzle.item_names
        ]

    def values_at(self, stage: int) -> dict[Cell, np.ndarray]:
        """Of the cells in which it has acted."""
        rows = {
            cell: self._lesson.table.values[self._puzzle.index_of(State(cell, stage))]
            for cell in self._maze.ground
        }
        return {cell: row for cell, row in rows.items() if (row != self._lesson.initial_value).any()}

    def draw(
        self,
        stage: int | None,
        routes: Sequence[tuple[Sequence[Cell], Colour]] = (),
        walker: tuple[float, float] | None = None,
    ) -> Image.Image:
        """With no stage, it shows no values. The colours span the stage's own range."""
        maze, unit = self._maze, self._unit
        image = Image.new("RGB", (maze.width * unit, maze.height * unit), _HAZARDS[LAVA])
        pen, values = ImageDraw.Draw(image), {} if stage is None else self.values_at(stage)
        best = {cell: float(row.max()) for cell, row in values.items()}
        low, high = min(best.values(), default=0), max(best.values(), default=0)
        for cell in maze.cells_with(WALL):
            pen.rectangle(self._around(cell, 0.5), _HAZARDS[WALL])
        for cell in maze.ground:
            colour = _shade((best[cell] - low) / (high - low or 1)) if cell in best else _UNTRIED
            pen.rectangle(self._around(cell, 0.5), colour)
        for cell, colour in (maze.start, _START), (maze.exit, _EXIT):
            pen.rectangle(self._around(cell, 0.5), None, colour, max(unit // 12, 2))
        for rank, (cells, colour) in enumerate(routes):
            aside = 0.33 * (rank - (len(routes) - 1) / 2) * 2
            points = [self._point(cell, aside, aside) for cell in cells]
            pen.line(points, colour, max(unit // 14, 2), joint="curve")
        for cell, row in values.items():
            self._mark(pen, cell, int(row.argmax()), best[cell])
        for bit, (cell, icon) in enumerate(zip(maze.items, self._icons, strict=True)):
            if not (stage or 0) >> bit & 1:
                image.paste(icon, tuple(map(round, self._point(cell, -0.4, -0.4))), icon)  # type: ignore[arg-type]
        if walker:
            pen.ellipse(self._around(walker, 0.42), None, GOLD, max(unit // 8, 2))
        return image.reduce(_SMOOTHING)

    def _mark(self, pen: ImageDraw.ImageDraw, cell: Cell, action: int, value: float) -> None:
        has_room = self._unit >= 32 * _SMOOTHING
        middle, size = ((cell[0] - 0.13, cell[1]), 0.17) if has_room else (cell, 0.28)
        if action < len(MOVES):
            south, east = (size * part for part in list(MOVES.values())[action])
            corners = (
                (south, east),
                (-0.7 * (south + east), -0.7 * (east - south)),
                (-0.7 * (south - east), -0.7 * (east + south)),
            )
            pen.polygon([self._point(middle, *corner) for corner in corners], WHITE)
        else:
            pen.rectangle(self._around(middle, size * 0.8), GOLD)
        if has_room:
            pen.text(self._point(cell, 0.17, 0), f"{value:.0f}", WHITE, font(self._unit // 4), anchor="mm")

    def _point(self, cell: tuple[float, float], south: float, east: float) -> tuple[float, float]:
        return (cell[1] + 0.5 + east) * self._unit, (cell[0] + 0.5 + south) * self._unit

    def _around(self, cell: tuple[float, float], radius: float) -> tuple[float, float, float, float]:
        right, bottom = self._point(cell, radius, radius)
        return *self._point(cell, -radius, -radius), right - 1, bottom - 1


def _shade(share: float) -> Colour:
    red, green, blue = (
        round(np.interp(share, np.linspace(0, 1, len(_RAMP)), channel)) for channel in _RAMP.T
    )
    return red, green, blue


def describe_inventory(lesson: Lesson, stage: int) -> str:
    names = [name.replace("_", " ") for name in lesson.puzzle.held(stage)]
    return f"With {len(names)} items" if len(names) > 3 else f"With {', '.join(names) or 'nothing'}"


def draw_atlas(lesson: Lesson, learned: Route) -> Image.Image:
    """Both routes whole, and then a map for each inventory along the learned one."""
    side = max(_PANEL, _LEAST_CELL * max(lesson.puzzle.maze.width, lesson.puzzle.maze.height))
    chart, routes = ValueMap(lesson, side), ((learned.states, WHITE), (lesson.solver.route(), _BEST))
    panels = [
        (
            "Both routes",
            chart.draw(None, [([cell for cell, _ in states], colour) for states, colour in routes]),
        )
    ]
    for stage in list(dict.fromkeys(stage for _, stage in learned.states[:-1] or learned.states))[
        : _MOST_PANELS - 1
    ]:
        legs = [(_leg(states, stage), colour) for states, colour in routes]
        panels.append((describe_inventory(lesson, stage), chart.draw(stage, legs)))

    columns, (width, height) = (
        min(len(panels), 3),
        (side + _MARGIN, panels[0][1].height + _CAPTION + _MARGIN // 2),
    )
    rows = math.ceil(len(panels) / columns)
    atlas = Image.new("RGB", (columns * width + _MARGIN, rows * height + 2 * _CAPTION), SHADE)
    pen = ImageDraw.Draw(atlas)
    for at, (caption, panel) in enumerate(panels):
        left, top = _MARGIN + at % columns * width, at // columns * height + _MARGIN // 2
        pen.text((left, top + _CAPTION / 2), caption, WHITE, font(17), anchor="lm")
        atlas.paste(panel, (left, top + _CAPTION))
    legend = (
        (f"Learned: {learned.total_reward:g}", WHITE),
        (f"Optimal: {lesson.solver.optimal_return}", _BEST),
        ("Square: craft", GOLD),
        ("Greener: a higher value", _shade(1)),
        ("Grey: no value", GREY),
    )
    x = float(_MARGIN)
    for text, colour in legend:
        pen.text((x, atlas.height - _CAPTION), text, colour, font(17), anchor="lm")
        x += font(17).getlength(text) + 1.5 * _MARGIN
    return atlas


def _leg(states: Sequence[State], stage: int) -> list[Cell]:
    """The cells of one stage, and the one in which it ends."""
    within = [at for at, state in enumerate(states) if state.stage == stage]
    return [state.cell for state in states[within[0] : within[-1] + 2]] if within else []
