"""A maze, and its drawing as text."""

import os
import re
from collections import deque
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from mattock import checks
from mattock.errors import InputError

Cell = tuple[int, int]  # row, column

FLOOR, WALL, LAVA, START, EXIT, ITEM = SYMBOLS = ".", "#", "~", "S", "E", "*"
MOVES = {"north": (-1, 0), "east": (0, 1), "south": (1, 0), "west": (0, -1)}
MAX_SIDE, MAX_ITEMS, MAX_REWARD = 51, 32, 10_000
_USUAL_REWARD = 50
_MAX_CHARACTERS = 65_536
_LEGEND = ". floor, # wall, ~ lava, S start, E exit and * item"


@dataclass(frozen=True)
class Maze:
    """It can always be solved. `rewards` belong to the items in reading order."""

    rows: tuple[str, ...]
    rewards: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        if isinstance(self.rows, str):  # it would pass for one column
            raise InputError("Maze takes rows; use Maze.parse for a drawing, or Maze.load for a file")
        object.__setattr__(self, "rows", tuple(self.rows))
        _check_grid(self.rows)
        for symbol, name in (START, "start"), (EXIT, "exit"):
            if not (found := self.cells_with(symbol)):
                raise InputError(f"the maze has no {name}; mark one cell with {symbol}")
            if len(found) > 1:
                raise InputError(f"the maze has a second {name} in {place_of(found[1])}")
        checks.integer("the number of items", len(self.items), 0, MAX_ITEMS)
        rewards = tuple(self.rewards) or (_USUAL_REWARD,) * len(self.items)
        if len(rewards) != len(self.items):
            raise InputError(f"the maze has {len(self.items)} item(s), but {len(rewards)} reward(s)")
        checked = tuple(checks.integer("an item's reward", each, 0, MAX_REWARD) for each in rewards)
        object.__setattr__(self, "rewards", checked)
        self._check_reach()

    def _check_reach(self) -> None:
        reached = self.distances_from(self.start)
        for cell in self.exit, *self.items:
            if cell not in reached:
                what = "the exit" if cell == self.exit else "the item"
                is_beyond = self.exit in reached and cell in self.distances_from(self.exit)
                why = "can be reached only across the exit" if is_beyond else "cannot be reached"
                raise InputError(f"the maze is unsolvable: {what} in {place_of(cell)} {why}")

    @classmethod
    def parse(cls, drawing: str) -> Self:
        """Rows of symbols, and optionally a line such as "rewards: 20, 100"."""
        if not isinstance(drawing, str) or len(drawing) > _MAX_CHARACTERS:
            raise InputError(f"a maze's drawing must be text of at most {_MAX_CHARACTERS:,} characters")
        lines = [line.strip().upper() for line in drawing.removeprefix("\ufeff").splitlines()]
        listed = [line for line in lines if line.startswith("REWARD")]
        if len(listed) > 1:
            raise InputError("the maze has more than one line of rewards")
        rows = tuple(line for line in lines if line and line not in listed)
        return cls(rows, _parse_rewards(listed[0]) if listed else ())

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        if not isinstance(path, str | os.PathLike):
            raise InputError(f"a maze's file must be a path, not {path!r}")
        try:
            with Path(path).expanduser().open(encoding="utf-8-sig") as file:
                return cls.parse(file.read(_MAX_CHARACTERS + 1))
        except UnicodeDecodeError:
            raise InputError(f"{path} is not UTF-8 text; save it as that") from None
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}") from None
        except InputError as error:
            raise InputError(f"{path}: {error}") from None

    def __str__(self) -> str:
        rewards = [f"rewards: {', '.join(map(str, self.rewards))}"] * bool(self.rewards)
        return "\n".join([*self.rows, *rewards])

    @property
    def width(self) -> int:
        return len(self.rows[0])

    @property
    def height(self) -> int:
        return len(self.rows)

    @cached_property
    def start(self) -> Cell:
        return self.cells_with(START)[0]

    @cached_property
    def exit(self) -> Cell:
        return self.cells_with(EXIT)[0]

    @cached_property
    def items(self) -> tuple[Cell, ...]:
        return self.cells_with(ITEM)

    @cached_property
    def ground(self) -> frozenset[Cell]:
        """Where one can stand."""
        return frozenset(self.cells_with(FLOOR, START, EXIT, ITEM))

    def cells_with(self, *symbols: str) -> tuple[Cell, ...]:
        return tuple(
            (row, column)
            for row, line in enumerate(self.rows)
            for column, symbol in enumerate(line)
            if symbol in symbols
        )

    def distances_from(self, origin: Cell) -> dict[Cell, int]:
        """In moves. No way leads across the exit, since that ends an episode."""
        return distances(self.ground, origin, stop=None if origin == self.exit else self.exit)


def neighbours(cell: Cell) -> Iterator[Cell]:
    """In the order of `MOVES`."""
    return ((cell[0] + south, cell[1] + east) for south, east in MOVES.values())


def distances(ground: Collection[Cell], origin: Cell, stop: Cell | None = None) -> dict[Cell, int]:
    found, frontier = {origin: 0}, deque([origin])
    while frontier:
        if (cell := frontier.popleft()) == stop:
            continue
        for beside in neighbours(cell):
            if beside in ground and beside not in found:
                found[beside] = found[cell] + 1
                frontier.append(beside)
    return found


def place_of(cell: Cell) -> str:
    return f"row {cell[0] + 1}, column {cell[1] + 1}"


def _check_grid(rows: tuple[str, ...]) -> None:
    if not rows:
        raise InputError(f"the maze is empty; draw it with {_LEGEND}")
    widths = [len(line) for line in rows]
    if max(len(rows), *widths) > MAX_SIDE:
        raise InputError(f"the maze is {max(widths)}×{len(rows)}, and the limit is {MAX_SIDE}×{MAX_SIDE}")
    for row, line in enumerate(rows):
        for column, symbol in enumerate(line):
            if symbol not in SYMBOLS:
                raise InputError(f"{place_of((row, column))} has {symbol!r}; the symbols are {_LEGEND}")
    usual = max(widths, key=widths.count)
    for row, width in enumerate(widths):
        if width != usual:
            raise InputError(
                f"the maze is ragged: row {row + 1} has {width} cells, and row {widths.index(usual) + 1} "
                f"has {usual}"
            )


def _parse_rewards(line: str) -> tuple[int, ...]:
    if not (match := re.fullmatch(r"REWARDS?\s*[:=]?([0-9,\s]*)", line)):
        raise InputError(f"list whole rewards from 0 up, as in 'rewards: 20, 100', not {line.lower()[:60]!r}")
    return tuple(int(number[:20]) for number in match[1].replace(",", " ").split())
