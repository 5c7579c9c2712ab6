"""MineStudio's simulator interface."""

from mattock.simulator.entry import MinecraftSim

__all__ = ["MinecraftSim"]
