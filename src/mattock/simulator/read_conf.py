"""What MineStudio's benchmark scripts import from `minestudio.benchmark.utility.read_conf`."""

import os
from pathlib import Path

from mattock.content.folders import user_path
from mattock.errors import InputError
from mattock.simulator.callbacks.commands import commands_of
from mattock.simulator.task_files import read_task_file

__all__ = ["convert_yaml_to_callbacks", "prepare_task_configs"]


def convert_yaml_to_callbacks(yaml_file: str | os.PathLike[str]) -> tuple[list[str], dict[str, str]]:
    """The arguments for a `CommandsCallback`, and one entry for a `TaskCallback`."""
    task = read_task_file(yaml_file)
    return commands_of(task) or [], {"name": Path(yaml_file).stem, "text": task.get("text", "")}


def prepare_task_configs(
    group_name: str, path: str | os.PathLike[str] | None = None, refresh: bool = False
) -> dict[str, str]:
    """The task files in the folder `path`, by name. Nothing is downloaded or copied."""
    if path is None or not (folder := user_path("a folder of task files", path)).is_dir():
        raise InputError(
            f"path must be a folder on this computer with the tasks of {group_name!r}, not {path!r}"
        )
    return {
        file.stem: str(file) for file in sorted(folder.iterdir()) if file.suffix.lower() in (".yaml", ".yml")
    }
