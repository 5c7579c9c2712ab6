"""What `mattock curriculum` reports: a curriculum's make-up, or how a run's tasks went."""

from collections import defaultdict
from pathlib import Path
from typing import Any

from mattock.errors import InputError
from mattock.mmo.curricula.sources import is_built_in, load_curriculum, save_curriculum
from mattock.progress import Report
from mattock.tasks.curriculum import Curriculum
from mattock.tasks.samplers import FixedWeights
from mattock.tasks.task_stats import read_task_stats


def survey(source: str, out: Path | None, encoder: str | None, report: Report) -> dict[str, Any]:
    path = Path(source)
    if not is_built_in(source) and (path.is_dir() or path.suffix.lower() == ".csv"):
        if out is not None or encoder is not None:
            raise InputError(f"{source} holds a run's statistics, which cannot be embedded or written")
        return _of_run(path / "tasks.csv" if path.is_dir() else path)
    if out is not None and out.suffix.lower() != ".json":
        raise InputError(f"a curriculum file's name must end in .json, unlike {out}")
    curriculum = load_curriculum(source, encoder, report)
    if out is not None:
        save_curriculum(curriculum, out)
    return _of_curriculum(curriculum) | {"out": out}


def _of_run(file: Path) -> dict[str, Any]:
    rows = read_task_stats(file)
    attempts = [row["attempts"] for row in rows]
    return {"count": len(rows), "tried": sum(map(bool, attempts)), "attempts": sum(attempts), "tasks": rows}


def _of_curriculum(curriculum: Curriculum) -> dict[str, Any]:
    assert curriculum.embeddings is not None
    families = defaultdict(list)
    for spec, share in zip(curriculum.tasks, FixedWeights(curriculum).probabilities.tolist(), strict=True):
        families[getattr(spec.eval_fn, "__name__", type(spec.predicate or spec.eval_fn).__name__)].append(
            share
        )
    return {
        "count": len(curriculum),
        "encoder": curriculum.encoder,
        "width": curriculum.embeddings.shape[1],
        "families": [
            {"predicate": name, "tasks": len(shares), "share": sum(shares)}
            for name, shares in families.items()
        ],
        "tasks": [
            {"task": name, "weight": float(spec.sampling_weight), "tags": spec.tags}
            for name, spec in zip(curriculum.names, curriculum.tasks, strict=True)
        ],
    }
