"""A third-person camera that moves smoothly and looks for a clear view."""

import itertools
import math

from mattock.world import Camera, Player

_DISTANCE = 4.0
_SHOULDER = 35.0  # From straight behind, the player would hide what they are doing.
_PITCH = 12.0
_SWINGS = (0, -12, 12, -30, 30, -60, 60, -100, 100, -140, 140)
_PITCHES = (_PITCH, 2.0, -8.0)  # The lower ones look in under a tree's leaves.
_ELBOW_ROOM = 10.0  # Degrees to each side that should be clear too.
_EASING = 0.15  # The share of the way to its goal that the camera moves in a tick.
_TOP_SPEED = 6.0  # degrees a tick
_RETREAT = 0.3  # blocks a tick


class TrackingCamera:
    """Circles a player. An agent turns in jerks and stands among trees, so a fixed boom would not do."""

    def __init__(self, player: Player) -> None:
        self._player = player
        self._yaw, self._pitch = player.yaw + _SHOULDER, _PITCH
        self._yaw, self._pitch = self._best_angles()
        self._distance = _DISTANCE

    def advance(self) -> Camera:
        """The camera for this tick. Call it once a tick."""
        yaw, pitch = self._best_angles()
        self._yaw += max(-_TOP_SPEED, min(_EASING * (yaw - self._yaw), _TOP_SPEED))
        self._pitch += _EASING * (pitch - self._pitch)
        # It is pushed in at once by a block, and drifts back out.
        camera = self._camera(self._yaw, self._pitch, self._distance + _RETREAT)
        self._distance = math.dist(camera.position, self._player.eye_position)
        return camera

    def _best_angles(self) -> tuple[float, float]:
        yaws = (self._yaw + swing for swing in _SWINGS)
        return max(itertools.product(yaws, _PITCHES), key=lambda angles: self._appeal(*angles))

    def _appeal(self, yaw: float, pitch: float) -> float:
        """Room behind the player, in blocks, less a price for moving and for leaving the usual place."""
        cameras = [self._camera(yaw + side, pitch, _DISTANCE) for side in (-_ELBOW_ROOM, 0, _ELBOW_ROOM)]
        room = min(math.dist(camera.position, self._player.eye_position) for camera in cameras)
        off_shoulder = abs(math.remainder(yaw - self._player.yaw - _SHOULDER, 360))
        return room - (abs(yaw - self._yaw) / 15) ** 2 / 40 - off_shoulder / 150 - (_PITCH - pitch) / 50

    def _camera(self, yaw: float, pitch: float, distance: float) -> Camera:
        return self._player.chase_camera(min(distance, _DISTANCE), pitch, yaw - self._player.yaw)
