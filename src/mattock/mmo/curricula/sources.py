"""Makes a `Curriculum` of the tile game from whatever names one."""

import os
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from mattock.loading import load_object
from mattock.mmo.curricula.baseline import baseline_specs
from mattock.mmo.curricula.embeddings import DEFAULT_ENCODER, embed
from mattock.mmo.curricula.heldout import heldout_specs
from mattock.mmo.curricula.trial import refuse_invalid
from mattock.mmo.curriculum_file import read_curriculum
from mattock.mmo.task.task_spec import TaskSpec
from mattock.tasks.curriculum import Curriculum, numbered_apart

Source = str | os.PathLike[str] | Iterable[TaskSpec] | Callable[[], Iterable[TaskSpec]] | Curriculum
_NAMED: dict[str, Callable[[], Iterable[TaskSpec]]] = {"baseline": baseline_specs, "heldout": heldout_specs}


def load_curriculum(source: Source) -> Curriculum:
    """Checked and embedded. Each of its specs is a copy that carries its own embedding."""
    if isinstance(source, Curriculum):
        return source
    if isinstance(source, str) and source in _NAMED:
        specs = list(_NAMED[source]())
    else:
        given: Any = source
        if isinstance(source, str) and ".py:" in source:
            given = load_object(source)
        elif isinstance(source, str | os.PathLike):
            given = read_curriculum(source)
        specs = list(given() if callable(given) else given)
        refuse_invalid(specs)
    has_own = any(spec.embedding is not None for spec in specs)
    embeddings = np.array([spec.embedding for spec in specs], np.float32) if has_own else embed(specs)
    return Curriculum(
        [replace(spec, embedding=row) for spec, row in zip(specs, embeddings, strict=True)],
        numbered_apart(spec.name for spec in specs),
        np.array([spec.sampling_weight for spec in specs], float),
        embeddings,
        None if has_own else DEFAULT_ENCODER,
    )
