"""Tells the agent its task."""

from collections.abc import Sequence

from mattock.simulator.callbacks.callback import MinecraftCallback, Observation, Sim
from mattock.simulator.inner_env import Info
from mattock.simulator.settings import Entry, fields, listed


class TaskCallback(MinecraftCallback):
    """Entries are `{name, text}`. Each reset draws one, which is in that observation alone, as "task"."""

    def __init__(self, task_cfg: Sequence[Entry]) -> None:
        self.task_cfg = listed("task_cfg", task_cfg, may_be_empty=False)
        for task in self.task_cfg:
            fields("task_cfg", task, "name")

    def after_reset(self, sim: Sim, obs: Observation, info: Info) -> tuple[Observation, Info]:
        task = self.task_cfg[sim.np_random.integers(len(self.task_cfg))]
        print(f"Switching to task: {task['name']}.")
        return obs | {"task": task}, info
