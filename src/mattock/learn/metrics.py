"""Logs a run's metrics as JSON lines and for TensorBoard."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

import msgspec
from torch.utils.tensorboard import SummaryWriter

from mattock.files import write_atomically
from mattock.learn.runs import Run


@contextmanager
def metrics_log(run: Run, steps: int) -> Iterator[Callable[[dict[str, float]], None]]:
    """A function that logs one row. Rows after `steps` are dropped first: a kill lost that work."""
    kept = [row for row in run.metrics() if row["steps"] <= steps]
    write_atomically(run._metrics_path, msgspec.json.Encoder().encode_lines(kept))
    writer = SummaryWriter(str(run.folder / "tensorboard"), purge_step=steps + 1, flush_secs=10)

    with closing(writer), run._metrics_path.open("ab", buffering=0) as lines:

        def log(row: dict[str, float]) -> None:
            lines.write(msgspec.json.encode(row) + b"\n")
            for name, value in row.items():
                if name != "steps":
                    writer.add_scalar(name, value, row["steps"])

        yield log
