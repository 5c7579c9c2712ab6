"""Plans the third-person cameras of a video, from a rehearsal of the episode.

A camera that trails an agent swings at each of its jerky turns, and is pushed into its head by the trees.
Knowing where the agent will go, we can stand still cameras where the view stays clear, and cut between them.
Still shots also compress many times better.
"""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mattock.world import Camera, World

Floats: TypeAlias = NDArray[np.float64]

TICKS_PER_MOMENT = 4
_UP = np.array([0.0, 1.0, 0.0])
_FOV = 55.0
_YAWS, _PITCHES, _DISTANCES = range(0, 360, 15), (0, 6, 14, 28, 45), (3.0, 4.5, 6.5)
_AIM_HEIGHT = 1.4  # above the feet
_SPACING = 1.5  # The player gets a new ring of cameras after going this far.
_NEAREST, _BEST_DISTANCE, _FURTHEST = 2.5, 4.5, 9.0
_REACH = 11  # Blocks are known this far around the player, which takes in every line of sight.
_HEAD_AND_WAIST = ((0, 1.7), (0, 1.05))  # (to the camera's right, up) from the feet; plants are lower
_SURROUNDINGS = ((-1.5, 1.3), (-0.6, 1.3), (0.6, 1.3), (1.5, 1.3), (-0.8, 2.4), (0.8, 2.4), (0, 0.4))
_ALONG_A_LINE = np.linspace(0, 0.95, 24)
_LENS = 0.4 * np.array([*np.eye(3), *-np.eye(3)])  # A block this near to a camera would fill its picture.

# A perfect view of one moment is worth 1.
_FIRST_PERSON, _HIDDEN, _CUT = -1.6, -2.0, -3.5


@dataclass(frozen=True)
class Moment:
    """Where the first player is, and what might hide them."""

    feet: Floats
    yaw: float
    filled: NDArray[np.bool_]
    """Whether each block within `_REACH` of the feet is other than air, indexed [x, y, z]."""

    @classmethod
    def of(cls, world: World) -> Self:
        player = world.players[0]
        feet = np.array(player.position)
        filled = world.blocks((np.floor(feet) - _REACH).tolist(), (np.floor(feet) + _REACH).tolist()) != 0
        return cls(feet, player.yaw, filled)

    def is_clear(self, points: Floats) -> NDArray[np.bool_]:
        """Whether all the points along the last axis but one lie in air."""
        cells = (points - (np.floor(self.feet) - _REACH)).astype(int)
        return np.asarray(~self.filled[cells[..., 0], cells[..., 1], cells[..., 2]].any(-1))


def plan_cameras(moments: Sequence[Moment], aspect: float) -> list[Camera | None]:
    """A camera for each moment, for pictures `aspect` times as wide as high.

    None stands for the player's own eyes, where there is no room for a camera. The plan is the one with
    the best views for the fewest cuts, by Viterbi's algorithm.
    """
    positions, yaws, pitches = _candidates(moments)
    axes = camera_axes(yaws, pitches)
    # For each camera, and last for the player's eyes: the worth of the best plan that ends on it,
    # and where that plan's last shot begins.
    worth, begins = np.zeros(len(positions) + 1), np.zeros(len(positions) + 1, int)
    last_shots = []
    for index, moment in enumerate(moments):
        after_a_cut = worth.max() + _CUT
        begins[worth < after_a_cut] = index
        views = np.append(_views(moment, positions, axes, aspect), _FIRST_PERSON)
        worth = np.maximum(worth, after_a_cut) + views
        last_shots.append((int(worth.argmax()), int(begins[worth.argmax()])))

    plan: list[Camera | None] = [None] * len(moments)
    end = len(moments)
    while end:
        best, begin = last_shots[end - 1]
        if best < len(positions):
            plan[begin:end] = [Camera(tuple(positions[best]), yaws[best], pitches[best], _FOV)] * (
                end - begin
            )
        end = begin
    return plan


def _candidates(moments: Sequence[Moment]) -> tuple[Floats, Floats, Floats]:
    """The positions, yaws and pitches of cameras in rings along the player's path."""
    yaws, pitches, distances = np.array([*itertools.product(_YAWS, _PITCHES, _DISTANCES)], float).T
    offsets = _AIM_HEIGHT * _UP - camera_axes(yaws, pitches)[:, 0] * distances[:, None]
    stops = [moments[0]]
    for moment in moments:
        if math.dist(moment.feet, stops[-1].feet) > _SPACING:
            stops.append(moment)
    positions = np.concatenate([stop.feet + offsets for stop in stops])
    roomy = np.concatenate([stop.is_clear((stop.feet + offsets)[:, None] + _LENS) for stop in stops])
    return positions[roomy], np.tile(yaws, len(stops))[roomy], np.tile(pitches, len(stops))[roomy]


def camera_axes(yaws: Floats, pitches: Floats) -> Floats:
    """Each camera's forward, right and up."""
    yaw, pitch = np.radians(yaws), np.radians(pitches)
    forward = np.stack([-np.sin(yaw) * np.cos(pitch), -np.sin(pitch), np.cos(yaw) * np.cos(pitch)], -1)
    right = np.stack([-np.cos(yaw), np.zeros_like(yaw), -np.sin(yaw)], -1)
    return np.stack([forward, right, np.cross(right, forward)], 1)


def _views(moment: Moment, positions: Floats, axes: Floats, aspect: float) -> Floats:
    """What each camera's picture of this moment is worth."""
    ahead, across, above = np.einsum("cij,cj->ic", axes, moment.feet + _AIM_HEIGHT * _UP - positions)
    distance = np.sqrt(ahead**2 + across**2 + above**2)
    half_height = np.maximum(ahead, 1e-6) * math.tan(math.radians(_FOV / 2))
    off_centre = np.hypot(across / aspect, above) / half_height  # 1 at the picture's edge

    def sees(cameras: NDArray[np.intp], sideways: float, up: float) -> NDArray[np.bool_]:
        lines = moment.feet + up * _UP + sideways * axes[cameras, 1] - positions[cameras]
        return moment.is_clear(positions[cameras, None] + lines[:, None] * _ALONG_A_LINE[:, None])

    able = np.flatnonzero((ahead > _NEAREST) & (distance < _FURTHEST) & (off_centre < 0.75))
    for point in _HEAD_AND_WAIST:
        able = able[sees(able, *point)]
    openness = np.mean([sees(able, *point) for point in _SURROUNDINGS], 0)
    # From behind one shoulder we see both the player and their work.
    facing = axes[able, 0] @ (-math.sin(math.radians(moment.yaw)), 0, math.cos(math.radians(moment.yaw)))
    faults = (
        0.8 * np.log(distance[able] / _BEST_DISTANCE) ** 2
        + 0.5 * off_centre[able] ** 2
        + 0.2 * (facing - 0.5) ** 2
        + 0.5 * (axes[able, 0, 1] + 0.15) ** 2  # A nearly level view shows the landscape too.
    )
    views = np.full(len(positions), _HIDDEN)
    views[able] = openness - faults
    return views
