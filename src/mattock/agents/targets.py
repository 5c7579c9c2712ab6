"""The mobs in a "mobs" observation, as a sword sees them."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mattock.content import Content
from mattock.engine.melee import MOB_REACH
from mattock.engine.state import EYE_HEIGHT

TURN = 15  # degrees, for one action


@dataclass(frozen=True)
class Target:
    name: str
    ahead: float
    right: float
    up: float
    health: float
    width: float
    height: float

    @property
    def distance(self) -> float:
        """On the level."""
        return math.hypot(self.ahead, self.right)

    @property
    def bearing(self) -> float:
        """In degrees to the right."""
        return math.degrees(math.atan2(self.right, self.ahead))

    @property
    def is_lined_up(self) -> bool:
        return self.ahead > 0 and abs(self.right) < self.width / 2

    def is_in_reach(self, pitch: float, distance: float | None = None) -> bool:
        """Whether a swing at this pitch would land if it were lined up, from here or from that distance."""
        distance, slope = self.distance if distance is None else distance, math.tan(math.radians(pitch))
        near = max(distance - self.width / 2, 0)
        far = min(distance + self.width / 2, MOB_REACH * math.cos(math.radians(pitch)))
        low, high = sorted((EYE_HEIGHT - slope * near, EYE_HEIGHT - slope * far))
        return near <= far and low <= self.up + self.height and high >= self.up


def read_targets(content: Content, mobs: NDArray[np.float32]) -> list[Target]:
    targets = []
    for number, ahead, right, up, health in mobs[mobs[:, 0] > 0].tolist():
        name, rule = content.mob_names[int(number) - 1], content.rules.mobs[int(number) - 1]
        targets.append(Target(name, ahead, right, up, health, rule.width, rule.height))
    return targets
