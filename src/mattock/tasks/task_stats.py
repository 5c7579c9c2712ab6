"""`TaskStats`: how each of a curriculum's tasks has gone in training."""

import csv
from collections import deque
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mattock.errors import FormatError, InputError
from mattock.tasks.samplers import TaskOutcome

RECENT_ATTEMPTS = 50
_MEANS = ("completion_rate", "mean_progress", "recent_completion_rate", "recent_mean_progress")


class _Tally:
    def __init__(self) -> None:
        self.attempts, self.completions, self.progress = 0, 0, 0.0
        self.recent: deque[TaskOutcome] = deque(maxlen=RECENT_ATTEMPTS)


class TaskStats:
    def __init__(self, names: Sequence[str]) -> None:
        self._names, self._tallies = names, [_Tally() for _ in names]

    def record(self, outcomes: Sequence[TaskOutcome]) -> None:
        for outcome in outcomes:
            tally = self._tallies[outcome.task]
            tally.attempts += 1
            tally.completions += bool(outcome.completed)
            tally.progress += float(outcome.progress)
            tally.recent.append(outcome)

    def rows(self) -> list[dict[str, Any]]:
        """One a task. "Recent" is its last 50 attempts, and the means of a task never tried are None."""
        return [
            {
                "task": name,
                "attempts": tally.attempts,
                "completion_rate": _mean(tally.completions, tally.attempts),
                "mean_progress": _mean(tally.progress, tally.attempts),
                "recent_completion_rate": _mean(
                    sum(bool(each.completed) for each in tally.recent), len(tally.recent)
                ),
                "recent_mean_progress": _mean(
                    sum(float(each.progress) for each in tally.recent), len(tally.recent)
                ),
            }
            for name, tally in zip(self._names, self._tallies, strict=True)
        ]


def read_task_stats(file: Path) -> list[dict[str, Any]]:
    """The rows that a run wrote to its `tasks.csv`."""
    if not file.is_file():
        raise InputError(f"there is no {file}, which a run on a curriculum writes once an episode has ended")
    try:
        with file.open(encoding="utf-8-sig", newline="") as lines:
            return [
                {"task": row["task"], "attempts": (attempts := int(row["attempts"]))}
                | {mean: float(row[mean]) if attempts else None for mean in _MEANS}
                for row in csv.DictReader(lines)
            ]
    except (KeyError, TypeError, ValueError, csv.Error) as error:
        raise FormatError(f"{file} is not a run's tasks.csv, or is damaged: {error!r:.100}") from None


def _mean(total: float, count: int) -> float | None:
    return round(total / count, 6) if count else None
