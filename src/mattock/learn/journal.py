"""The one writer of a run folder, wherever the training itself takes place."""

from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

import msgspec

from mattock.errors import FormatError
from mattock.files import write_csv
from mattock.learn.checkpoints import Checkpoint
from mattock.learn.metrics import metrics_log
from mattock.learn.runs import Run
from mattock.learn.worker import Record, Start
from mattock.progress import Report


class Journal:
    """Keeps a worker's records. Each row of metrics also goes to `report` and to `also_log`."""

    def __init__(self, run: Run, report: Report, also_log: Callable[[dict[str, float]], None] | None) -> None:
        self.run, self.report, self._also_log = run, report, also_log
        self._open_logs, self._score = ExitStack(), ""

    def newest_checkpoint(self) -> Checkpoint | None:
        """Until the run has one of its own, that of the run that it starts from."""
        if paths := self.run.checkpoints():
            return Checkpoint.read(paths[-1])
        if (init := self.run.config.training.init) is None:
            return None
        if not (paths := [Path(init)] if Path(init).is_file() else Run.open(init).checkpoints()):
            raise FormatError(f"{init} has no checkpoint")
        return Checkpoint.read(paths[-1]).as_beginning()

    def keep(self, record: Record) -> None:
        if isinstance(record, Start):
            self._start(record)
        elif isinstance(record, Checkpoint):
            self._save(record)
        elif isinstance(record, list):
            write_csv(self.run._tasks_path, record)
        else:
            self._log(record)

    def close(self) -> None:
        self._open_logs.close()

    def _start(self, start: Start) -> None:
        self._open_logs.close()
        self._write_row = self._open_logs.enter_context(metrics_log(self.run, start.steps))
        rows = [{"steps": start.steps, "worker": rank, **system} for rank, system in enumerate(start.systems)]
        with self.run._system_path.open("ab") as lines:
            lines.write(msgspec.json.Encoder().encode_lines(rows))

    def _save(self, checkpoint: Checkpoint) -> None:
        # A checkpoint is never rewritten: an interrupted update leaves weights between two step counts.
        if not (path := self.run.checkpoint_path(checkpoint.steps)).exists():
            checkpoint.write(path, msgspec.json.encode(self.run.config).decode())
            self.run._prune_checkpoints()

    def _log(self, row: dict[str, float]) -> None:
        self._write_row(row)
        if self._also_log:
            self._also_log(row)
        if "score" in row:
            self._score = f"score {row['score']:.1f}, "
        detail = f"{self._score}{row['steps']:,} steps, {row['steps_per_second']:,.0f}/s"
        self.report("Training", self.run.config.budget.spent(int(row["steps"]), row["seconds"]), detail)
