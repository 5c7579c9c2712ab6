"""What this computer's CPU is called, and keeping to some of its cores."""

import platform
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import psutil

CAN_PIN = hasattr(psutil.Process, "cpu_affinity")  # macOS cannot


def cpu_name() -> str:
    listing = Path("/proc/cpuinfo")
    for line in listing.read_text().splitlines() if listing.exists() else []:
        if line.startswith("model name"):
            return line.partition(":")[2].strip()
    return platform.processor() or platform.machine()


@contextmanager
def pinned(cores: int = 1) -> Iterator[None]:
    """To the last of the allowed cores, where the system lets us. A process started meanwhile stays there."""
    if not CAN_PIN:
        yield
        return
    process: Any = psutil.Process()
    allowed = process.cpu_affinity()
    process.cpu_affinity(sorted(allowed)[-cores:])
    try:
        yield
    finally:
        process.cpu_affinity(allowed)
