"""The software and the hardware that a run was trained with."""

import os
import platform
from importlib.metadata import version
from typing import Any

import psutil
import torch

from mattock.processor import cpu_name

_PACKAGES = ("mattock", "numpy", "numba", "torch", "gymnasium")


def describe_system(device: torch.device, threads: int) -> dict[str, Any]:
    return {
        "versions": {"python": platform.python_version(), **{name: version(name) for name in _PACKAGES}},
        "hardware": {
            "platform": platform.platform(),
            "cpu": cpu_name(),
            "cores": os.cpu_count(),
            "memory_bytes": psutil.virtual_memory().total,
            "gpu": torch.cuda.get_device_name(device) if device.type == "cuda" else None,
        },
        "device": str(device),
        "threads": threads,
    }
