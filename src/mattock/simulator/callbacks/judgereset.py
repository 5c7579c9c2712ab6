"""Ends an episode after a number of steps."""

from typing import Self

from mattock import checks
from mattock.simulator.callbacks.callback import MinecraftCallback, Observation, Sim, TaskSource, Transition
from mattock.simulator.inner_env import Info


class JudgeResetCallback(MinecraftCallback):
    """Sets `terminated`, not `truncated`, on step number `time_limit`, and counts again from there."""

    def __init__(self, time_limit: int = 600) -> None:
        self.time_limit, self.time_step = checks.integer("time_limit", time_limit, 1, 2**62), 0

    @classmethod
    def create_from_conf(cls, source: TaskSource) -> Self | None:
        task = cls.load_data_from_conf(source)
        return cls(task["time_limit"]) if "time_limit" in task else None

    def after_reset(self, sim: Sim, obs: Observation, info: Info) -> tuple[Observation, Info]:
        self.time_step = 0
        return obs, info

    def after_step(
        self, sim: Sim, obs: Observation, reward: float, terminated: bool, truncated: bool, info: Info
    ) -> Transition:
        self.time_step += 1
        if terminated or self.time_step >= self.time_limit:
            terminated, self.time_step = True, 0
        return obs, reward, terminated, truncated, info
