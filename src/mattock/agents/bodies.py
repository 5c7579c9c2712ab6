"""The "state" observation, back in degrees and blocks, and the content behind the ids."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, cast

from gymnasium.vector import VectorEnv

from mattock.content import Content
from mattock.engine.features import STATE_FEATURES
from mattock.envs.vector import VoxelVectorEnv


@dataclass(frozen=True)
class Body:
    yaw: float
    pitch: float
    in_block: tuple[float, float]  # x and z
    level: int  # the y of the block that holds the feet
    in_fluid: bool
    is_still: bool
    attack_charge: float

    @classmethod
    def read(cls, state: Sequence[float]) -> "Body":
        features = dict(zip(STATE_FEATURES, map(float, state), strict=True))
        return cls(
            yaw=math.degrees(math.atan2(features["yaw_sine"], features["yaw_cosine"])),
            pitch=90 * features["pitch"],
            in_block=(features["x_in_block"], features["z_in_block"]),
            level=round(64 + 64 * features["altitude"] - features["y_in_block"]),
            in_fluid=features["in_fluid"] > 0,
            is_still=abs(features["speed_forward"]) < 0.1,
            attack_charge=features["attack_charge"],
        )

    def offset(self, ahead: float, right: float) -> tuple[float, float]:
        """Along x and z."""
        sine, cosine = math.sin(math.radians(self.yaw)), math.cos(math.radians(self.yaw))
        return -ahead * sine - right * cosine, ahead * cosine - right * sine

    def turn_towards(self, start: tuple[float, float], end: tuple[float, float]) -> float:
        """In degrees to the right."""
        return math.remainder(math.degrees(math.atan2(start[0] - end[0], end[1] - start[1])) - self.yaw, 360)


def content_of(envs: VectorEnv[Any, Any, Any]) -> Content:
    """What the ids in the observations stand for, mods included."""
    return cast("VoxelVectorEnv", envs.unwrapped).content
