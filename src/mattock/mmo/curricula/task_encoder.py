"""`TaskEncoder`, as Neural MMO's baselines have it."""

from collections.abc import Iterable
from types import ModuleType
from typing import Self

from mattock.errors import InputError
from mattock.mmo.curricula.checking import checked_specs
from mattock.mmo.curricula.embeddings import DEFAULT_ENCODER, embed, embed_with, encoder_name
from mattock.mmo.curricula.files import FilePath, checked_destination, write_file
from mattock.mmo.curricula.text_model import BATCH_SIZE, TextModel
from mattock.mmo.task.task_spec import TaskSpec
from mattock.progress import progress_bars


class TaskEncoder:
    """Embeds tasks with a Hugging Face `checkpoint`, or with "default". Leaving a `with` frees the model.

    A predicate's callees are found through its own globals, and otherwise in `module`.
    """

    def __init__(
        self,
        checkpoint: FilePath,
        module: ModuleType | None = None,
        batch_size: int = BATCH_SIZE,
        device: str = "cpu",
    ) -> None:
        if not isinstance(module, ModuleType | None):
            raise InputError(f"module must be the module that defines the tasks, not {module!r:.80}")
        self.checkpoint, self._module = encoder_name(checkpoint), module
        is_default = self.checkpoint == DEFAULT_ENCODER
        self._model = None if is_default else TextModel(self.checkpoint, batch_size, device)

    def get_task_embedding(
        self, specs: Iterable[TaskSpec], save_to_file: FilePath | None = None
    ) -> list[TaskSpec]:
        """Set each spec's `embedding`, and return them. The file is JSON or a pickle, by its suffix."""
        specs = checked_specs(specs, "the curriculum")
        destination = None if save_to_file is None else checked_destination(save_to_file)
        with progress_bars() as report:
            rows = embed_with(self._model, specs, self._module, report) if self._model else embed(specs)
        for spec, row in zip(specs, rows, strict=True):
            spec.embedding = row
        if destination is not None:
            write_file(destination, specs, self.checkpoint)
        return specs

    def close(self) -> None:
        if self._model is not None:
            self._model.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
