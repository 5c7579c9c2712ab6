"""Learns a maze at a pace that the eye can follow, and then walks the route, on a page."""

import itertools
import threading
import time
from collections.abc import Iterator

import numpy as np

from mattock.experiments.lava_maze.film import FPS, VIEW, Moment, overview, walk
from mattock.experiments.lava_maze.lesson import Lesson
from mattock.experiments.lava_maze.results import return_curve
from mattock.experiments.lava_maze.value_map import ValueMap, describe_inventory
from mattock.web.lesson_page import LessonPage


class Watching:
    def __init__(self, lesson: Lesson, page: LessonPage, stopped: threading.Event) -> None:
        self._lesson, self._page, self._stopped = lesson, page, stopped
        self._chart = ValueMap(lesson, VIEW[1])

    def learn(self) -> None:
        """The page shows the first of the worlds."""
        lesson, owed = self._lesson, 0.0
        for deadline in self._frames():
            owed = owed % 1 + self._page.pace() / FPS
            while owed >= 1 and not lesson.is_over and time.monotonic() < deadline:
                lesson.step()
                owed -= 1
            if lesson.is_over:
                return
            state, score = lesson.learner._where(0)
            cell, stage = lesson.puzzle.state_of(state)
            self._show(Moment(lesson.envs.worlds[0], cell, stage, score), "Learning")

    def show_route(self) -> None:
        """Again and again, until it is stopped."""
        route = self._lesson.learned_route()
        phase = f"{'Converged' if self._lesson.learner.converged else 'Gave up'}: it {route.ending}"
        moments = itertools.chain.from_iterable(walk(self._lesson, route) for _ in itertools.count())
        moment = next(moments)
        for _ in self._frames():
            moment = moment if self._page.is_paused else next(moments)
            self._show(moment, phase)

    def _frames(self) -> Iterator[float]:
        """Each frame's deadline."""
        deadline = 0.0
        while not self._stopped.wait(max(deadline - time.monotonic(), 0)):
            yield (deadline := time.monotonic() + 1 / FPS)

    def _show(self, moment: Moment, phase: str) -> None:
        if not self._page.wants_frame:
            return
        lesson, learner = self._lesson, self._lesson.learner
        status = {
            "phase": phase,
            "is_over": lesson.is_over,
            "inventory": describe_inventory(lesson, moment.stage),
            "score": moment.score,
            "optimal": lesson.solver.optimal_return,
            "curve": [(episodes, point.value) for episodes, point in return_curve(lesson).items()],
            "facts": [
                ("Episodes", f"{len(learner.episodes):,}"),
                ("Deaths", f"{lesson.deaths:,}"),
                (f"Actions, in {lesson.envs.num_envs} worlds", f"{learner.steps:,}"),
                ("Value of the start", f"{lesson.expected_return:.0f}"),
                ("Optimal return", str(lesson.solver.optimal_return)),
            ],
        }
        values = self._chart.draw(moment.stage, walker=moment.place)
        self._page.show(status, np.asarray(overview(moment.world, lesson.puzzle.maze)), np.asarray(values))
