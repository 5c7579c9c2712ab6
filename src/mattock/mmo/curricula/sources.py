"""Makes a `Curriculum` of the tile game from whatever names one."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mattock.errors import InputError, unknown_name
from mattock.loading import absolute_reference, load_object, require_arguments
from mattock.mmo.curricula.baseline import baseline_specs
from mattock.mmo.curricula.checking import checked_specs, refuse_invalid
from mattock.mmo.curricula.default_embedding import WIDTH
from mattock.mmo.curricula.embeddings import DEFAULT_ENCODER, embed, encoder_name
from mattock.mmo.curricula.files import FilePath, files_in, read_file, write_file
from mattock.mmo.curricula.heldout import heldout_specs
from mattock.mmo.curricula.json_file import Stored
from mattock.mmo.task.task_spec import TaskSpec
from mattock.progress import Report, silent
from mattock.tasks.curriculum import Curriculum, numbered_apart

Source = FilePath | Iterable[TaskSpec] | Callable[[], Iterable[TaskSpec]] | Curriculum
_BUILT_IN: dict[str, Callable[[], Iterable[TaskSpec]]] = {
    "baseline": baseline_specs,
    "heldout": heldout_specs,
}
_LARGEST_OBSERVABLE = float(np.finfo(np.float16).max)


def load_curriculum(source: Source, encoder: str | None = None, report: Report = silent) -> Curriculum:
    """Checked, and with an embedding in each of its specs, which are copies.

    An `encoder` embeds every task anew. Without one, a task keeps the embedding that it has.
    """
    specs, own_encoder = _find(source)
    if not is_built_in(source):
        refuse_invalid(specs)
    if encoder is None:
        embeddings, encoder = _completed_embeddings(specs, own_encoder, report)
    else:
        embeddings = embed(specs, encoder := encoder_name(encoder), report)
    return Curriculum(
        [replace(spec, embedding=row) for spec, row in zip(specs, embeddings, strict=True)],
        numbered_apart(spec.name for spec in specs),
        np.array([spec.sampling_weight for spec in specs], float),
        embeddings,
        encoder,
    )


def save_curriculum(source: Source, path: FilePath) -> None:
    """As a curriculum file if `path` ends in .json, or as a pickle if in .pkl."""
    curriculum = source if isinstance(source, Curriculum) else load_curriculum(source)
    write_file(path, _specs_of(curriculum), curriculum.encoder)


def absolute_source(source: FilePath) -> str:
    """The same source in a form that works from any folder."""
    text = os.fspath(source)
    if is_built_in(source):
        return text.lower()
    if _is_reference(text):
        return absolute_reference(text)
    return "+".join(str(Path(file).resolve()) for file in files_in(text))


def is_built_in(source: Source) -> bool:
    return isinstance(source, str) and source.lower() in _BUILT_IN


def _is_reference(text: str) -> bool:
    return bool(re.search(r":\w*$", text)) or files_in(text)[0].endswith(".py")


def _find(source: Any, name: str = "the curriculum") -> Stored:
    if isinstance(source, Curriculum):
        return Stored(_specs_of(source), source.encoder)
    if is_built_in(source):
        source = _BUILT_IN[source.lower()]
    elif isinstance(source, str | os.PathLike):
        text = os.fspath(source)
        if not _is_reference(text):
            if re.fullmatch(r"[\w-]*", text) and not Path(text).is_file():
                raise unknown_name("curriculum", text, [*_BUILT_IN, "FILE.json", "my_file.py:name"])
            return read_file(text)
        source, name = load_object(text), f"the curriculum {text}"
    if callable(source):
        require_arguments(name, source, "must be a list of TaskSpec, or a function without arguments")
        source = source()
    return _find(source) if isinstance(source, Curriculum) else Stored(checked_specs(source, name), None)


def _specs_of(curriculum: Curriculum) -> list[TaskSpec]:
    """With the curriculum's weights and embeddings, in case those have been replaced."""
    rows = [None] * len(curriculum) if curriculum.embeddings is None else curriculum.embeddings
    specs = checked_specs(curriculum.tasks, "a curriculum of the tile game")
    return [
        replace(spec, sampling_weight=int(weight) if weight.is_integer() else weight, embedding=row)
        for spec, weight, row in zip(specs, curriculum.weights.tolist(), rows, strict=True)
    ]


def _completed_embeddings(
    specs: list[TaskSpec], encoder: str | None, report: Report
) -> tuple[NDArray[np.float32], str | None]:
    """Missing ones are made by the encoder that made the others, since two encoders' vectors do not mix."""
    rows = {index: _embedding_of(spec) for index, spec in enumerate(specs) if spec.embedding is not None}
    if encoder is None and all(np.array_equal(row, embed([specs[index]])[0]) for index, row in rows.items()):
        encoder = DEFAULT_ENCODER
    if missing := [index for index in range(len(specs)) if index not in rows]:
        if encoder is None:
            raise InputError(
                f"the task {specs[missing[0]].name} has no embedding, and what made those of the others is "
                "unknown; embed them all anew, as `mattock curriculum --encoder default` does"
            )
        rows.update(zip(missing, embed([specs[index] for index in missing], encoder, report), strict=True))
    width = len(rows[missing[0]]) if missing else Counter(map(len, rows.values())).most_common(1)[0][0]
    if encoder == DEFAULT_ENCODER:
        width = WIDTH
    for index, row in rows.items():
        if len(row) != width:
            raise InputError(
                f"the embedding of {specs[index].name} has the width {len(row)}, "
                f"but the curriculum's is {width}"
            )
    return np.array([rows[index] for index in range(len(specs))]), encoder


def _embedding_of(spec: TaskSpec) -> NDArray[np.float32]:
    try:
        row = np.asarray(spec.embedding, np.float64)
    except (TypeError, ValueError):
        row = np.empty(0)
    if row.ndim != 1 or not row.size or not (np.abs(row) <= _LARGEST_OBSERVABLE).all():
        raise InputError(
            f"the embedding of {spec.name} must be a row of numbers, none beyond {_LARGEST_OBSERVABLE:,.0f}"
        )
    return row.astype(np.float32)
