"""Writes files so that a kill at any moment leaves either the old file or the new one."""

import csv
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path with the same suffix. It becomes `path` if the block finishes."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.stem}.{os.getpid()}{path.suffix}")
    try:
        yield scratch
        with scratch.open("rb+") as file:
            os.fsync(file.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_atomically(path: Path, data: bytes) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(data)


def write_csv(path: Path, rows: Sequence[Mapping[str, object]]) -> None:
    """With a column for each key. Text that a spreadsheet would run as a formula gets a quote before it."""

    def as_text(value: object) -> object:
        return f"'{value}" if isinstance(value, str) and value.startswith(tuple("=+-@\t\r")) else value

    columns = list(dict.fromkeys(key for row in rows for key in row))
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        lines: list[Sequence[object]] = [columns, *([row.get(key) for key in columns] for row in rows)]
        csv.writer(file).writerows([as_text(value) for value in line] for line in lines)
