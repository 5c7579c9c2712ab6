"""Sets a task of mattock's suite, and pays for solving it."""

from typing import Any

from mattock.simulator.callbacks.callback import MinecraftCallback, Observation, Sim, Transition, look_again
from mattock.simulator.inner_env import Info
from mattock.tasks import Attempt
from mattock.tasks.finding import find_tasks


class SuiteTaskCallback(MinecraftCallback):
    """Each reset draws one of `tasks`: names, categories or `Task`s. Success pays 1; a loss only ends."""

    attempt: Attempt  # from the first reset on

    def __init__(self, tasks: Any) -> None:
        self.tasks, self._has_paid = find_tasks(tasks), False

    def after_reset(self, sim: Sim, obs: Observation, info: Info) -> tuple[Observation, Info]:
        self.attempt = Attempt(self.tasks[sim.np_random.integers(len(self.tasks))], sim.world, sim.np_random)
        self._has_paid = False
        sim.env.listeners.append(lambda events: self.attempt.check())  # other callbacks may add ticks
        return self._tell(*look_again(sim, obs, info))

    def after_step(
        self, sim: Sim, obs: Observation, reward: float, terminated: bool, truncated: bool, info: Info
    ) -> Transition:
        solved = self.attempt.check()
        reward, self._has_paid = reward + (solved and not self._has_paid), solved
        obs, info = self._tell(obs, info)
        is_over = terminated or solved or self.attempt.failed
        return obs, reward, is_over, truncated, info

    def _tell(self, obs: Observation, info: Info) -> tuple[Observation, Info]:
        task = {"name": self.attempt.task.name, "text": self.attempt.task.instruction}
        return obs | {"task": task}, info | {"success": self.attempt.solved}
