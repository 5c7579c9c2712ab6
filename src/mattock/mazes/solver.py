"""The best route, exactly: distances between the items, and Held and Karp's table over their orders."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from mattock.errors import InputError
from mattock.mazes.maze import neighbours
from mattock.mazes.puzzle import ACTION_REWARD, Puzzle, State

MAX_SOLVED_ITEMS = 20  # each more doubles the time and the memory
_FAR = 10**6


class Solver:
    """Finishing always pays best, so the best route is the shortest that finishes."""

    def __init__(self, puzzle: Puzzle) -> None:
        if not isinstance(puzzle, Puzzle):
            raise InputError(f"a Solver takes a Puzzle, such as Puzzle(maze), not a {type(puzzle).__name__}")
        self._puzzle, maze = puzzle, puzzle.maze
        if len(maze.items) > MAX_SOLVED_ITEMS:
            raise InputError(f"the solver takes up to {MAX_SOLVED_ITEMS} items, not {len(maze.items)}")
        self._to_items = [maze.distances_from(cell) for cell in maze.items]
        self._to_exit = maze.distances_from(maze.exit)
        self._moves_left = self._tabulate()

    def _tabulate(self) -> NDArray[np.int32]:
        """[collected, i]: the fewest moves from item i, past all that are not collected, to the exit."""
        items = self._puzzle.maze.items
        sets = np.arange(2 ** len(items))
        table, sizes = np.full((len(sets), len(items)), _FAR, np.int32), np.bitwise_count(sets)
        table[-1] = [self._to_exit[cell] for cell in items]
        for size in range(len(items) - 1, 0, -1):
            of_size = sets[sizes == size]
            for following, distance in enumerate(self._to_items):
                lacking = of_size[of_size >> following & 1 == 0]
                by_way_of = table[lacking | 1 << following, following, None] + [distance[at] for at in items]
                table[lacking] = np.minimum(table[lacking], by_way_of)
        return table

    def actions_left(self, state: State) -> float:
        """On the best route from there; infinity if there is none."""
        (cell, stage), puzzle = state, self._puzzle
        if cell == puzzle.maze.exit:
            return 0 if stage == puzzle.last_stage else math.inf
        collected = stage & ~puzzle._crafted_bit
        by_each = [
            distance.get(cell, math.inf) + int(self._moves_left[collected | 1 << item, item])
            for item, distance in enumerate(self._to_items)
            if not collected >> item & 1
        ]
        return min(by_each or [self._to_exit.get(cell, math.inf)]) + bool(puzzle._crafted_bit & ~stage)

    def best_step(self, state: State) -> tuple[int, State]:
        """An action, and the state that it leads to."""
        return min(self._steps(state), key=lambda step: self.actions_left(step[1]), default=(0, state))

    def _steps(self, state: State) -> Iterator[tuple[int, State]]:
        (cell, stage), puzzle, maze = state, self._puzzle, self._puzzle.maze
        if (
            puzzle.target
            and stage & (puzzle._crafted_bit | puzzle._ingredient_bits) == puzzle._ingredient_bits
        ):
            yield (
                list(puzzle.actions).index(f"craft {puzzle.target}"),
                State(cell, stage | puzzle._crafted_bit),
            )
        for action, beside in enumerate(neighbours(cell)):
            if beside in maze.ground:
                found = 1 << maze.items.index(beside) if beside in maze.items else 0
                yield action, State(beside, stage | found)

    def route(self) -> list[State]:
        """From the start to the exit, with one action between each state and the next."""
        states = [State(self._puzzle.maze.start, 0)]
        while self.actions_left(states[-1]):
            states.append(self.best_step(states[-1])[1])
        return states

    @property
    def optimal_return(self) -> int:
        actions = int(self.actions_left(State(self._puzzle.maze.start, 0)))
        return self._puzzle.total_reward + ACTION_REWARD * actions
