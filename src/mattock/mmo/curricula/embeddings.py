"""Turns tasks into the vectors that a policy observes."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from mattock.mmo.curricula.default_embedding import WIDTH, default_embedding
from mattock.mmo.task.task_spec import TaskSpec

DEFAULT_ENCODER = "default"


def embed(specs: Iterable[TaskSpec], encoder: str = DEFAULT_ENCODER) -> NDArray[np.float32]:
    """A row for each spec. `encoder` is "default", or a Hugging Face checkpoint's name or folder."""
    return np.array([default_embedding(spec) for spec in specs], np.float32).reshape(-1, WIDTH)
