"""Reads the curriculum that a config names."""

from collections.abc import Iterator

from mattock.errors import InputError
from mattock.mmo.core.config import Config
from mattock.mmo.curricula.checking import checked_specs
from mattock.mmo.curricula.embeddings import embed
from mattock.mmo.curricula.files import read_file
from mattock.mmo.task.task_spec import TaskSpec


def curriculum_of(config: Config, needed_by: str) -> list[TaskSpec]:
    if isinstance(config.CURRICULUM, Iterator):
        raise InputError("CURRICULUM is read at each reset, which would use up a generator; make it a list")
    if config.CURRICULUM is not None:
        return checked_specs(config.CURRICULUM, "CURRICULUM")
    if config.CURRICULUM_FILE_PATH is None:
        raise InputError(
            f"{needed_by} needs a CURRICULUM, which is a list of TaskSpec, or a CURRICULUM_FILE_PATH"
        )
    specs, encoder = read_file(config.CURRICULUM_FILE_PATH)
    if encoder is not None and (bare := [spec for spec in specs if spec.embedding is None]):
        for spec, embedding in zip(bare, embed(bare, encoder), strict=True):
            spec.embedding = embedding  # kept with the file's specs, so later resets embed nothing
    return specs
