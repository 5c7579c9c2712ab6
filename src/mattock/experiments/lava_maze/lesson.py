"""Learns one maze, and holds the route that it found against the best one."""

import csv
import dataclasses
import itertools
import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mattock import checks
from mattock.agents import TabularLearner
from mattock.agents.tabular.learner import Move
from mattock.envs.registry import make, make_vec
from mattock.envs.single import VoxelEnv
from mattock.experiments.lava_maze.settings import MazeLearning
from mattock.mazes import Puzzle, Solver, State
from mattock.mazes.maze import neighbours
from mattock.mazes.puzzle import LAVA_REWARD
from mattock.progress import Report, silent

ENV = "mattock/LavaMaze-v0"
_STEPS_BETWEEN_REPORTS = 200


class Route(NamedTuple):
    states: list[State]  # up to the first that comes again; after a death, the last is in the lava
    actions: list[int]  # of the whole episode
    total_reward: float
    ending: str


class Lesson:
    def __init__(self, puzzle: Puzzle, learning: MazeLearning, seed: int = 0) -> None:
        settings = dataclasses.asdict(learning)
        self._max_steps = checks.integer("max_steps", settings.pop("max_steps"), 1, 2**62)
        self.initial_value = checks.number("optimism", settings.pop("optimism"), 0, 100) * puzzle.total_reward
        self.puzzle = puzzle
        self._options: dict[str, Any] = {
            "scenario_options": {"drawing": str(puzzle.maze), "crafting": puzzle.crafting}
        }
        self.envs = make_vec(ENV, worlds=settings.pop("worlds"), threads=1, **self._options)
        self.learner = TabularLearner(self.envs, initial_value=self.initial_value, seed=seed, **settings)
        self.table = self.learner.table
        self.table.env, self.table.env_options = ENV, {"observe": ["index"], **self._options}
        self.solver = Solver(puzzle)
        self.seconds = 0.0

    @property
    def is_over(self) -> bool:
        return self.learner.converged or self.learner.steps >= self._max_steps

    @property
    def deaths(self) -> int:
        return sum(episode.last_reward <= LAVA_REWARD for episode in self.learner.episodes)

    @property
    def expected_return(self) -> float:
        return float(self.table.values[self.puzzle.index_of(State(self.puzzle.maze.start, 0))].max())

    def step(self) -> None:
        started = time.perf_counter()
        self.learner.step()
        self.seconds += time.perf_counter() - started

    def learn(self, report: Report = silent, must_stop: Callable[[], bool] = bool) -> None:
        for count in itertools.count():
            if self.is_over or must_stop():
                break
            if count % _STEPS_BETWEEN_REPORTS == 0:
                report("Learning", self._progress(), f"{len(self.learner.episodes):,} episodes")
            self.step()
        report("Learning", 1, f"{len(self.learner.episodes):,} episodes")

    def _progress(self) -> float:
        """A guess: each state's hope must be worn down, at about a point an action."""
        puzzle = self.puzzle
        usual_steps = len(puzzle.maze.ground) * 2 ** len(puzzle.item_names) * puzzle.total_reward
        return min(
            max(1 - math.exp(-self.learner.steps / usual_steps), self.learner.steps / self._max_steps), 0.99
        )

    @contextmanager
    def logging_to(self, path: Path) -> Iterator[None]:
        """A row for each move: where it was made, counted from 1, and with what in the inventory."""
        names, episodes, numbers = list(self.puzzle.actions), dict[int, int](), itertools.count(1)

        def log(world: int, move: Move) -> None:
            episode = episodes.pop(world, 0) or next(numbers)
            if not move.is_last:
                episodes[world] = episode
            (row, column), stage = self.puzzle.state_of(move.state)
            held = " ".join(self.puzzle.held(stage))
            writer.writerow((episode, row + 1, column + 1, held, names[move.action], f"{move.reward:g}"))

        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(("episode", "row", "column", "inventory", "action", "reward"))
            self.learner._on_move = log
            try:
                yield
            finally:
                self.learner._on_move = None

    def new_env(self) -> VoxelEnv:
        return make(ENV, **self._options)

    def learned_route(self) -> Route:
        """One episode in the game, taking the table's best action throughout."""
        with self.new_env() as env:
            index, _ = env.reset(seed=0)
            states, actions, has_ended, is_cut = [self.puzzle.state_of(index)], [], False, False
            while not (has_ended or is_cut):
                actions.append(int(np.argmax(self.table.values[index])))
                index, reward, has_ended, is_cut, info = env.step(actions[-1])
                states.append(self.puzzle.state_of(index))
        if is_cut:
            states = states[: len(set(states)) + 1]
            return Route(states, actions, info["score"], "goes round in circles")
        if reward <= LAVA_REWARD:
            states[-1] = State(list(neighbours(states[-2].cell))[actions[-1]], states[-2].stage)
            return Route(states, actions, info["score"], "ends in lava")
        is_paid = states[-1].stage == self.puzzle.last_stage
        return Route(states, actions, info["score"], "solves the maze" if is_paid else "leaves too early")

    def summarise(self, route: Route) -> dict[str, Any]:
        left = [self.solver.actions_left(state) for state in route.states]
        return {
            "return": route.total_reward,
            "optimal_return": self.solver.optimal_return,
            "regret": self.solver.optimal_return - route.total_reward,
            "route": route.ending,
            "actions": len(route.actions),
            "optimal_actions": int(left[0]),
            # Several routes may be best, so a move is wrong only if it lies on none of them.
            "wrong_moves": sum(after != before - 1 for before, after in itertools.pairwise(left)),
            "converged": self.learner.converged,
            "episodes": len(self.learner.episodes),
            "deaths": self.deaths,
            "steps": self.learner.steps,
            "seconds": round(self.seconds, 2),
            "maze": str(self.puzzle.maze),
        }
