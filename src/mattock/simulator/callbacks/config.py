"""Builds the callbacks that a task file asks for."""

from collections.abc import Mapping

from mattock.errors import InputError
from mattock.simulator.callbacks.callback import MinecraftCallback, TaskSource
from mattock.simulator.callbacks.commands import CommandsCallback
from mattock.simulator.callbacks.demonstration import DemonstrationCallback
from mattock.simulator.callbacks.fast_reset import FastResetCallback
from mattock.simulator.callbacks.hard_reset import HardResetCallback
from mattock.simulator.callbacks.init_inventory import InitInventoryCallback
from mattock.simulator.callbacks.judgereset import JudgeResetCallback
from mattock.simulator.callbacks.prev_action import PrevActionCallback
from mattock.simulator.callbacks.summon_mobs import SummonMobsCallback
from mattock.simulator.task_files import read_task_file

_IN_ORDER: tuple[type[MinecraftCallback], ...] = (
    HardResetCallback,
    SummonMobsCallback,
    FastResetCallback,
    CommandsCallback,
    DemonstrationCallback,
    JudgeResetCallback,
    InitInventoryCallback,
    PrevActionCallback,
)


def load_callbacks_from_config(config_file: TaskSource) -> list[MinecraftCallback]:
    """From a YAML file or its dict: a callback for each key that has one."""
    task = read_task_file(config_file)
    try:
        # The commands' warnings name the file, so that callback is given its path.
        made = [
            kind.create_from_conf(config_file if kind is CommandsCallback else task) for kind in _IN_ORDER
        ]
    except InputError as error:
        if isinstance(config_file, Mapping):
            raise
        raise InputError(f"{config_file}: {error}") from None
    return [callback for callback in made if callback is not None]
