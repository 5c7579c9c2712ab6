"""Scores a way of learning over many mazes, for `mattock sweep maze`."""

import dataclasses
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec

from mattock import checks
from mattock.errors import InputError, unknown_name
from mattock.experiments.lava_maze.lesson import Lesson
from mattock.experiments.lava_maze.settings import MazeLearning
from mattock.files import write_csv
from mattock.mazes import MazeDesign, Puzzle

_FIRST_SEED = 10**6  # far from the mazes that people try, and that the benchmark uses
_MISSES_TO_GIVE_UP = 2


@dataclasses.dataclass(frozen=True)
class MazeTrial:
    """A maze scores 1 if the optimal route is learned, less half the share of `max_steps` that it took.

    After two misses the other mazes score 0 unplayed, since poor settings are also the slowest.
    """

    mazes: int = 20
    max_steps: int = 300_000
    design: MazeDesign = MazeDesign(
        size=7
    )  # small, so that middling settings score too, and guide the search

    def __post_init__(self) -> None:
        checks.integer("mazes", self.mazes, 1, 10_000)

    def learning(self, settings: Mapping[str, Any]) -> MazeLearning:
        given = {name.replace("-", "_"): value for name, value in settings.items()}
        known = [each.name for each in dataclasses.fields(MazeLearning) if each.name != "max_steps"]
        if unknown := given.keys() - known:
            raise unknown_name("setting", min(unknown), known)
        try:
            return msgspec.convert(given | {"max_steps": self.max_steps}, MazeLearning)
        except msgspec.ValidationError as error:
            raise InputError(f"cannot use {dict(settings)}: {error}") from None

    def lesson(self, settings: Mapping[str, Any], seed: int = _FIRST_SEED) -> Lesson:
        maze = dataclasses.replace(self.design, seed=seed).generate()
        return Lesson(Puzzle(maze), self.learning(settings), seed)

    def __call__(self, settings: dict[str, Any], folder: Path) -> float:
        rows: list[dict[str, Any]] = []
        for seed in range(_FIRST_SEED, _FIRST_SEED + self.mazes):
            lesson = self.lesson(settings, seed)
            lesson.learn()
            rows.append({"seed": seed, **lesson.summarise(lesson.learned_route())})
            if sum(row["regret"] > 0 for row in rows) == _MISSES_TO_GIVE_UP:
                break
        write_csv(folder / "mazes.csv", rows)
        solved = [row["steps"] for row in rows if row["regret"] == 0]
        return float(sum(1 - 0.5 * steps / self.max_steps for steps in solved) / self.mazes)
