"""Runs commands at each reset."""

import os
from collections.abc import Mapping, Sequence
from typing import Self

from mattock.simulator.callbacks.callback import (
    MinecraftCallback,
    Observation,
    Sim,
    TaskSource,
    look_again,
)
from mattock.simulator.inner_env import Info
from mattock.simulator.settings import Entry, listed
from mattock.simulator.task_files import COMMAND_KEYS


class CommandsCallback(MinecraftCallback):
    """A tick for each. One that is rejected gives a warning, which names `source`, and the rest still run."""

    def __init__(self, commands: Sequence[str], *, source: str = "") -> None:
        self.commands, self._source = listed("commands", () if commands is None else commands), source

    @classmethod
    def create_from_conf(cls, source: TaskSource) -> Self | None:
        task = cls.load_data_from_conf(source)
        name = "" if isinstance(source, Mapping) else os.fspath(source)
        return None if (commands := commands_of(task)) is None else cls(commands, source=name)

    def after_reset(self, sim: Sim, obs: Observation, info: Info) -> tuple[Observation, Info]:
        sim.env.run(self.commands, self._source)
        return look_again(sim, obs, info)


def commands_of(task: Entry) -> list[str] | None:
    return next((list(task[key]) for key in COMMAND_KEYS if key in task), None)
