"""Turns tasks into the vectors that a policy observes."""

from collections.abc import Iterable
from pathlib import Path
from types import ModuleType

import numpy as np
from numpy.typing import NDArray

from mattock.errors import InputError
from mattock.mmo.curricula.checking import checked_specs
from mattock.mmo.curricula.default_embedding import WIDTH, default_embedding
from mattock.mmo.curricula.prompts import code_of, request_of
from mattock.mmo.curricula.text_model import TextModel
from mattock.mmo.task.task_spec import TaskSpec
from mattock.progress import Report, silent

DEFAULT_ENCODER = "default"


def embed(
    specs: Iterable[TaskSpec], encoder: str = DEFAULT_ENCODER, report: Report = silent
) -> NDArray[np.float32]:
    """A row for each spec. `encoder` is "default", or a Hugging Face checkpoint's name or folder."""
    specs = checked_specs(specs, "what is embedded")
    if (encoder := encoder_name(encoder)) == DEFAULT_ENCODER:
        return np.array([default_embedding(spec) for spec in specs], np.float32).reshape(-1, WIDTH)
    return embed_with(TextModel(encoder), specs, None, report)


def embed_with(
    model: TextModel, specs: list[TaskSpec], module: ModuleType | None, report: Report
) -> NDArray[np.float32]:
    """The arguments are embedded apart from the code, so that no length of code can drown them."""
    texts = [*map(request_of, specs), *(code_of(spec, module) for spec in specs)]
    requests, code = np.split(model.embed(texts, report), 2)
    return (requests + code) / np.float32(2)


def encoder_name(encoder: object) -> str:
    """In the form that a run keeps, which works from any folder."""
    if not isinstance(encoder, str | Path) or not (name := str(encoder).strip()):
        raise InputError(f'an encoder is "default", or a checkpoint\'s name or folder, not {encoder!r}')
    if name.lower() == DEFAULT_ENCODER:
        return DEFAULT_ENCODER
    return str(Path(name).resolve()) if (Path(name) / "config.json").is_file() else name
