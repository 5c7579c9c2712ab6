"""Prints how fast the simulator steps."""

import time

from mattock import checks
from mattock.simulator.actions import Action
from mattock.simulator.callbacks.callback import (
    MinecraftCallback,
    Observation,
    Sim,
    Transition,
)
from mattock.simulator.inner_env import Info


class SpeedTestCallback(MinecraftCallback):
    """Every `interval` steps, prints the means of all steps so far."""

    def __init__(self, interval: int = 100) -> None:
        self.interval = checks.integer("interval", interval, 1, 2**62)
        self._steps, self._seconds, self._started = 0, 0.0, 0.0

    def before_step(self, sim: Sim, action: Action) -> Action:
        self._started = time.perf_counter()
        return action

    def after_step(
        self, sim: Sim, obs: Observation, reward: float, terminated: bool, truncated: bool, info: Info
    ) -> Transition:
        self._seconds += time.perf_counter() - self._started
        self._steps += 1
        if self._steps % self.interval == 0:
            print(
                f"Speed Test Status: \nAverage Time: {self._seconds / self._steps:.2f} \n"
                f"Average FPS: {self._steps / self._seconds:.2f} \nTotal Steps: {self._steps} \n"
            )
        return obs, reward, terminated, truncated, info
