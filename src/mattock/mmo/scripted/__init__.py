"""Scripted players. `baselines` has them all; the other modules are their compiled reasoning."""

from mattock.mmo.scripted import baselines

__all__ = ["baselines"]
