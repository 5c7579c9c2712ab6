"""Makes mazes: a lattice of rooms, and a choice of the corridors between them."""

import itertools
from dataclasses import dataclass
from typing import Literal

import numpy as np

from mattock import checks
from mattock.errors import InputError
from mattock.mazes import maze
from mattock.mazes.maze import Cell, Maze, distances, neighbours

Corridor = tuple[Cell, Cell]  # two rooms, the lower first

_BENDS_PER_ROOM = 20


@dataclass(frozen=True)
class MazeDesign:
    size: int = 11
    """Cells along each side."""
    items: int = 3
    """How many there are to collect."""
    seed: int = 0
    """The same one gives the same maze."""
    branching: float = 0.5
    """From 0, one corridor, to 1, many forks."""
    loops: float = 0.1
    """The share of the closed corridors to open, each of which makes a loop."""
    lava: float = 1.0
    """The share of what is not floor that is lava. The rest is wall."""
    places: Literal["anywhere", "dead_ends"] = "anywhere"
    """Where the items lie. If dead ends run out, the rest lie anywhere."""
    item_rewards: tuple[int, int] = (20, 100)
    """The least and the most that an item pays."""

    def __post_init__(self) -> None:
        least, most = checks.parts("item_rewards", self.item_rewards, "least, most")
        least = checks.integer("the least of the item_rewards", least, 0, maze.MAX_REWARD)
        checked = {
            "size": checks.integer("size", self.size, 3, maze.MAX_SIDE),
            "items": checks.integer("items", self.items, 0, maze.MAX_ITEMS),
            "seed": checks.env_seed(self.seed),
            **{
                name: checks.number(name, getattr(self, name), 0, 1)
                for name in ("branching", "loops", "lava")
            },
            "places": checks.choice("places", self.places, ("anywhere", "dead_ends")),
            "item_rewards": (
                least,
                checks.integer("the most of the item_rewards", most, least, maze.MAX_REWARD),
            ),
        }
        for name, value in checked.items():
            object.__setattr__(self, name, value)

    def generate(self) -> Maze:
        """The start is at the top left, and the exit as far from it as can be, so it blocks no way."""
        rng = np.random.default_rng(self.seed)
        ground = self._lay_floor(rng)
        from_start = distances(ground, (0, 0))
        start, *between, end = sorted(from_start, key=from_start.__getitem__)
        grid = np.where(rng.random((self.size, self.size)) < self.lava, maze.LAVA, maze.WALL)
        grid[tuple(np.transpose(between))] = maze.FLOOR
        grid[start], grid[end] = maze.START, maze.EXIT
        for cell in self._place_items(between, ground, rng):
            grid[cell] = maze.ITEM
        rewards = rng.integers(*self.item_rewards, self.items, endpoint=True)
        return Maze(tuple("".join(row) for row in grid), tuple(rewards.tolist()))

    def _lay_floor(self, rng: np.random.Generator) -> set[Cell]:
        side = (self.size + 1) // 2
        lines = np.linspace(0, self.size - 1, side).round().astype(int).tolist()  # even sizes have a wide gap
        return {
            (row, column)
            for (top, left), (bottom, right) in _choose_corridors(side, self.branching, self.loops, rng)
            for row in range(lines[top], lines[bottom] + 1)
            for column in range(lines[left], lines[right] + 1)
        }

    def _place_items(self, free: list[Cell], ground: set[Cell], rng: np.random.Generator) -> list[Cell]:
        if self.items > len(free):
            raise InputError(f"a maze of size {self.size} has room for {len(free)} items, not {self.items}")
        order = [free[at] for at in rng.permutation(len(free))]
        if self.places == "dead_ends":
            order.sort(key=lambda cell: len(ground.intersection(neighbours(cell))) > 1)
        return order[: self.items]


def _choose_corridors(side: int, branching: float, loops: float, rng: np.random.Generator) -> list[Corridor]:
    """Kruskal's spanning tree, which first takes what `branching` spares of one long corridor."""
    rooms = list(itertools.product(range(side), range(side)))
    long_one = [(min(pair), max(pair)) for pair in itertools.pairwise(_winding_path(side, rng))]
    spared = [corridor for corridor in long_one if rng.random() >= branching]
    possible = [
        (room, other) for room in rooms for other in neighbours(room) if room < other and max(other) < side
    ]
    parts, chosen = {room: {room} for room in rooms}, []
    for room, other in spared + [possible[at] for at in rng.permutation(len(possible))]:
        if parts[room] is not parts[other]:
            chosen.append((room, other))
            joined = parts[room] | parts[other]
            parts |= dict.fromkeys(joined, joined)
    closed = sorted(set(possible) - set(chosen))
    return chosen + [closed[at] for at in rng.permutation(len(closed))[: round(loops * len(closed))]]


def _winding_path(side: int, rng: np.random.Generator) -> list[Cell]:
    """From the top left through every room. A zigzag's end keeps biting into its own body."""
    path = [(row, side - 1 - column if row % 2 else column) for row in range(side) for column in range(side)]
    for turn in rng.integers(4, size=_BENDS_PER_ROOM * len(path)):
        bitten = list(neighbours(path[-1]))[turn]
        if min(bitten) >= 0 and max(bitten) < side:
            after = path.index(bitten) + 1
            path[after:] = reversed(path[after:])
    return path
