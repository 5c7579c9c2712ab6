"""How long work says how far it has come, and what it warns of."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeAlias

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

Report: TypeAlias = Callable[[str, float, str], None]
"""Called with the stage's name, the fraction of it that is done, and a few words of detail."""


def silent(stage: str, fraction: float, detail: str) -> None:
    """The `Report` that shows nothing."""


def print_warning(message: Warning | str, *_: object, **__: object) -> None:
    """A `warnings.showwarning` of one line. The code that raised the warning is of no use to the user."""
    print(f"mattock: warning: {' '.join(str(message).split())}", file=sys.stderr)


@contextmanager
def progress_bars() -> Iterator[Report]:
    """A `Report` that draws a bar for each stage on stderr, or logs a line for each tenth of it."""
    console = Console(stderr=True)
    bars = _Bars(console)
    try:
        yield bars if console.is_terminal else _Lines(console)
    finally:
        bars.close()


class _Bars:
    """A bar is live only during its stage, which leaves the terminal to the compiler's bar in between."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self._bar: Progress | None = None

    def __call__(self, stage: str, fraction: float, detail: str) -> None:
        if self._bar is None:
            self._bar = Progress(
                TextColumn("{task.description:<20}", markup=False),
                BarColumn(bar_width=24),
                TaskProgressColumn(),
                TimeElapsedColumn(),
                TextColumn("{task.fields[detail]}", style="dim", markup=False),
                console=self._console,
                refresh_per_second=4,
            )
            self._bar.add_task(stage, total=1, detail=detail)
            self._bar.start()
        self._bar.update(self._bar.task_ids[0], description=stage, completed=fraction, detail=detail)
        if fraction >= 1:
            self.close()

    def close(self) -> None:
        if self._bar is not None:
            self._bar.stop()
            self._bar = None


class _Lines:
    def __init__(self, console: Console) -> None:
        self._console = console
        self._tenths: dict[str, int] = {}

    def __call__(self, stage: str, fraction: float, detail: str) -> None:
        tenths = int(fraction * 10)
        if tenths != self._tenths.get(stage, 0):
            self._tenths[stage] = tenths
            self._console.out(f"{stage:<20} {fraction:4.0%}  {detail}".rstrip(), highlight=False)
