"""Chooses where the camera stands, and eases it along from tick to tick."""

import math

import numpy as np
from numpy.typing import NDArray

from mattock.mmo.diorama.stage import FLOOR, MOST_FAR, Shot
from mattock.mmo.scene import Scene, Setting
from mattock.mmo.scene_checks import COLUMN, ID, ROW
from mattock.world.camera import Camera

Point = NDArray[np.float64]  # x and z

_WIDEST = 160  # tiles along a side. Of a larger map, the wide view shows the most crowded part
_MOST_LEGIBLE = 56  # tiles along a side
_WIDE_PITCH, _WIDE_FOV, _NORTH = 44.0, 40.0, 180.0
_CLOSE_PITCH, _CLOSE_FOV, _CLOSE_DISTANCE, _CLOSE_FAR = 42.0, 50.0, 11.0, 64
_LONGEST_EASED = 8  # ticks between scenes. After more, the camera cuts
_PAN, _TURN = 0.35, 2.0  # a share of the way, and degrees, in a tick


class Director:
    def __init__(self, setting: Setting) -> None:
        self._setting = setting
        self._centre = np.full(2, setting.size // 2 + 0.5)
        self._side = setting.size - 2 * setting.border + 1
        self._last_seen = np.full((len(setting.names) + 1, 2), np.nan)  # by id
        self._subject: int | None = None
        self._tick = -_LONGEST_EASED - 1
        self._focus, self._course, self._yaw = self._centre, np.zeros(2), _NORTH

    def shoot(self, scene: Scene, follow: int | None, aspect: float) -> Shot:
        players = scene.entities[scene.entities[:, ID] > 0]
        places = self._last_seen[players[:, ID]] = players[:, [COLUMN, ROW]].astype(float) + 0.5
        if follow is not None and np.isnan(self._last_seen[follow, 0]):  # dead before the first picture
            follow = None
        ticks = scene.tick - self._tick
        is_cut = follow != self._subject or not 0 <= ticks <= _LONGEST_EASED
        self._subject, self._tick = follow, scene.tick
        if follow is None:
            self._survey(places, None if is_cut else ticks)
            return self._wide_shot(aspect)
        target = self._last_seen[follow]
        if is_cut or np.abs(target - self._focus).max() > 2 * _LONGEST_EASED:
            self._focus, self._course = target.copy(), np.zeros(2)
            self._yaw = _yaw_of(self._centre - target)  # agents start at the edge, and make for the middle
        elif follow in players[:, ID]:
            self._trail(target, ticks)
        camera = _aimed(self._focus, self._yaw, _CLOSE_PITCH, _CLOSE_DISTANCE, _CLOSE_FOV)
        return Shot(camera, _CLOSE_FAR, *self._around(_CLOSE_FAR + _CLOSE_DISTANCE), is_distant=False)

    def _trail(self, target: Point, ticks: int) -> None:
        """Behind the general course, since an agent turns at nearly every step."""
        for _ in range(ticks):
            step = _PAN * (target - self._focus)
            self._focus, self._course = self._focus + step, 0.92 * self._course + 0.08 * step
            most = _TURN * min(2 * float(np.hypot(*self._course)), 1) ** 2
            self._yaw += min(max(math.remainder(_yaw_of(self._course) - self._yaw, 360), -most), most)

    def _survey(self, places: NDArray[np.float64], ticks: int | None) -> None:
        if self._side <= _WIDEST:
            self._focus = self._centre
        elif len(places):
            if ticks is None or not self._in_view(places, self._focus).any():
                some = places[:: len(places) // 256 + 1]
                self._focus = max(some, key=lambda place: int(self._in_view(places, place).sum()))
                share = 1.0
            else:
                share = 0.02 * ticks
            crowd = places[self._in_view(places, self._focus)].mean(axis=0)
            spare = self._side / 2 - _WIDEST / 6  # so that the void fills little of the picture
            crowd = crowd.clip(self._centre - spare, self._centre + spare)
            self._focus = self._focus + share * (crowd - self._focus)

    @staticmethod
    def _in_view(places: NDArray[np.float64], focus: Point) -> NDArray[np.bool_]:
        return np.asarray(np.abs(places - focus).max(axis=1) < _WIDEST / 3)

    def _wide_shot(self, aspect: float) -> Shot:
        side = min(self._side, _WIDEST)
        # A narrow picture widens the lens, since the camera cannot see from much further off.
        half_height = math.tan(math.radians(_WIDE_FOV / 2)) * max(1.75 / aspect, 1)
        fov = min(2 * math.degrees(math.atan(half_height)), 90)
        if self._side <= _WIDEST:
            focus = self._focus + np.array([0, 0.13 * side])  # the near half looks larger
            camera = _aimed(focus, _NORTH, _WIDE_PITCH, 1.02 * side + 4, fov)
            return Shot(
                camera, min(3.2 * side + 32, MOST_FAR), *self._around(self._side), side > _MOST_LEGIBLE
            )
        camera = _aimed(self._focus, _NORTH, _WIDE_PITCH, 0.7 * side, fov)
        return Shot(camera, 1.8 * side, *self._around(1.1 * side), is_distant=True)

    def _around(self, reach: float) -> tuple[slice, slice]:
        x, z = (slice(max(int(at - reach), 0), int(at + reach) + 1) for at in self._focus)
        return z, x


def _yaw_of(direction: Point) -> float:
    return math.degrees(math.atan2(-direction[0], direction[1]))


def _aimed(focus: Point, yaw: float, pitch: float, distance: float, fov: float) -> Camera:
    back, up = distance * math.cos(math.radians(pitch)), distance * math.sin(math.radians(pitch))
    x, z = focus[0] + back * math.sin(math.radians(yaw)), focus[1] - back * math.cos(math.radians(yaw))
    return Camera((x, FLOOR + 0.7 + up, z), math.remainder(yaw, 360), pitch, fov)
