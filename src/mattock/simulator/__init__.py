"""MineStudio's simulator interface."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mattock.simulator.entry import MinecraftSim

__all__ = ["MinecraftSim"]


def __getattr__(name: str) -> Any:
    """On first use, so that `entry` can be run as a script and task files can be read without it."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.entry"), name)
