"""Applies a scenario's rules to a batch, and keeps the scenario's memory."""

import inspect
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mattock import checks
from mattock.engine import state
from mattock.engine.batch import Batch
from mattock.envs.scenario import Scenario
from mattock.errors import InputError
from mattock.masks import all_of
from mattock.tasks import Achievements, Step
from mattock.tasks.measures import all_measures, room_for, start_measures
from mattock.world import World
from mattock.world.events import EVENT_KINDS, describe_event
from mattock.world.game import Outcomes


class Referee:
    def __init__(self, scenario: Scenario, batch: Batch) -> None:
        self._scenario, self._batch, (worlds, self._players) = scenario, batch, batch.players.shape
        self._size = worlds * self._players
        if not isinstance(scenario.achievements, Achievements | None):
            raise InputError(
                f"achievements must be a mattock.tasks.Achievements, not {scenario.achievements!r}"
            )
        members = [value for name, value in inspect.getmembers_static(scenario) if name[:2] != "__"]
        self.kept = room_for(all_measures(members), self._size)
        self._followed = [each for each in all_measures(members, selected=False) if each in self.kept]
        initial = {name: np.asarray(value) for name, value in scenario.memory.items()}
        for name, value in initial.items():
            if value.dtype.kind not in "biuf":
                raise InputError(f"memory {name!r} must hold numbers, not {scenario.memory[name]!r}")
        dtype = np.dtype([(name, value.dtype, value.shape) for name, value in initial.items()])
        self._initial = np.array(tuple(initial.values()), dtype)
        self.memory: NDArray[np.void] = np.zeros(worlds, dtype)
        self.elapsed = np.zeros(worlds, np.int64)
        kinds = [scenario.subscribe] if isinstance(scenario.subscribe, str) else scenario.subscribe
        self.subscribed = [
            EVENT_KINDS.index(checks.choice("event kind", kind, EVENT_KINDS)) for kind in kinds
        ]
        self._timer = None if scenario.timer is None else checks.integer("timer", scenario.timer, 1, 2**31)
        self.intervenes = bool(self.subscribed or self._timer)

    def view(self, ticks: NDArray[np.int64] | None = None) -> Step:
        """Without `ticks`, a look between steps, which changes no stateful measure."""
        ticks = np.zeros(self._size, np.int64) if ticks is None else ticks
        return Step(self._batch, ticks, self.elapsed.repeat(self._players), self.memory, self.kept)

    def forget(self, index: int) -> None:
        self.memory[index], self.elapsed[index] = self._initial, 0

    def start_measures(self, started: NDArray[np.bool_]) -> None:
        """In the given seats."""
        start_measures(self.view(), started)

    def achievements(self) -> dict[str, NDArray[np.bool_]]:
        """For each of the scenario's, which seats have it."""
        if (goals := self._scenario.achievements) is None:
            return {}
        return dict(zip(goals.names, self.kept[goals].T.copy(), strict=True))

    def intervene(self, step: Step, worlds: tuple[World, ...], ticks: NDArray[np.int64]) -> None:
        """Call the scenario's hooks. `ticks` is what each world has just run."""
        events = step.events
        for row in np.flatnonzero(np.isin(events["kind"], self.subscribed)) if len(events) else ():
            event = state.Event.from_buffer_copy(events[row : row + 1].tobytes())
            self._scenario.on_event(worlds[event.world], describe_event(self._batch.content, event))
        if self._timer:
            before, now = (self.elapsed - ticks) // self._timer, self.elapsed // self._timer
            for index in np.flatnonzero(now > before):
                for ring in range(before[index] + 1, now[index] + 1):
                    self._scenario.on_timer(
                        worlds[index], np.random.default_rng([worlds[index].seed % 2**64, ring])
                    )

    def judge(
        self, step: Step, mods: Outcomes | None
    ) -> tuple[NDArray[np.float64], NDArray[np.float64], NDArray[np.bool_]]:
        """Reward, score and termination."""
        for measure in self._followed:  # also those that a rule reads only sometimes
            measure(step)
        reward = self._apply("reward", step, np.float64)
        terminated = self._apply("terminated", step, np.bool_)
        if mods is not None:
            reward += mods.rewards.reshape(-1) * (step.ticks > 0)
            terminated |= mods.terminated.reshape(-1) & (step.ticks > 0)
        score = reward if self._scenario.score is None else self._apply("score", step, np.float64)
        return reward, score, terminated

    def _apply(self, name: str, step: Step, dtype: type[np.generic]) -> NDArray[Any]:
        rule = getattr(self._scenario, name)
        if rule is None:
            return np.zeros(self._size, dtype)
        values = np.asarray(rule(step) if callable(rule) else rule)
        if values.shape not in ((), (self._size,)) or values.dtype.kind not in "biuf":
            raise InputError(
                f"the scenario's {name} must give {self._size} numbers, one a seat, not {values!r}"
            )
        if not all_of(np.isfinite(values)):
            raise InputError(f"the scenario's {name} is not finite: {values}")
        if not (values.ndim and step._all_ran):
            values = np.where(step.ticks > 0, values, 0)
        return values.astype(dtype)
