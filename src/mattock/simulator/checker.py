"""Says what each command of a task file does here, by running it."""

import os
from collections.abc import Iterable, Iterator
from typing import Literal

import msgspec

from mattock.content.inert import feature_of
from mattock.errors import InputError
from mattock.simulator.callbacks.commands import commands_of
from mattock.simulator.callbacks.config import load_callbacks_from_config
from mattock.simulator.task_files import read_task_file
from mattock.world import World
from mattock.world.commands import run_command


class Verdict(msgspec.Struct, frozen=True):
    command: str
    status: Literal["works", "inert", "invalid"]
    reason: str | None = None  # why it is invalid
    inert: dict[str, list[str]] = {}  # each feature, and the names in the command that belong to it


class FileReport(msgspec.Struct, frozen=True):
    file: str
    commands: list[Verdict]
    error: str | None = None  # why it cannot be read


def check_task_files(paths: Iterable[str | os.PathLike[str]]) -> Iterator[FileReport]:
    """Each starts from the same new world. Its terrain is the default one, so there is room to dig."""
    world = World(seed=0)
    start = world.snapshot()
    for path in paths:
        try:
            task = read_task_file(path)
            load_callbacks_from_config(path)  # which refuses an unknown biome, mob or item
        except InputError as error:
            yield FileReport(os.fspath(path), [], str(error))
            continue
        world.restore(start)
        commands = [command for command in commands_of(task) or () if command.strip()]
        yield FileReport(os.fspath(path), [_judge(world, command) for command in commands])


def _judge(world: World, command: str) -> Verdict:
    try:
        _, uses = run_command(world, command, 0)
    except InputError as error:
        return Verdict(command, "invalid", reason=str(error))
    inert: dict[str, list[str]] = {}
    for kind, name in dict.fromkeys(uses):
        if feature := feature_of(kind, name):
            inert.setdefault(feature, []).append(name)
    return Verdict(command, "inert" if inert else "works", inert=inert)
