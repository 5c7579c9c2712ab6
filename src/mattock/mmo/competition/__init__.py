"""The 2023 competition's setting: its rules, what a policy sees of them, and the env that it trains in."""

from mattock.mmo.competition.features import Features
from mattock.mmo.competition.setup import Competition

__all__ = ["Competition", "Features"]
