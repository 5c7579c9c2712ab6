"""Observations of Luanti, in the same form as those of mattock's own engine."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from mattock.envs.frames import in_gray, push_frame
from mattock.envs.observations import Buffers, layouts_of_any_engine
from mattock.luanti.camera import Lens
from mattock.luanti.options import LuantiOptions
from mattock.luanti.reports import Body
from mattock.luanti.world import LuantiWorld

ForEach = Callable[[Callable[[int], Any], Sequence[int]], Any]

_MOST_ITEMS = 2**21  # 32 stacks of the greatest size
_TICK, _FULL_HEALTH, _FULL_BREATH = 0.05, 20, 10


def _clipped(value: float) -> float:
    return -1 if value < -1 else 1 if value > 1 else value


def _state_of(body: Body, time_of_day: float) -> tuple[float, ...]:
    """The `STATE_FEATURES`. Luanti's z runs the other way, and it has no hunger, fire or charged blows."""
    sine, cosine = math.sin(math.radians(body.yaw)), math.cos(math.radians(body.yaw))
    return (
        *(sine, -cosine, body.pitch / 90),
        *((body.x + 0.5) % 1, (body.y + 0.5 + 1e-6) % 1, (0.5 - body.z) % 1, _clipped(body.y / 64)),
        _clipped(4 * _TICK * (body.speed_z * cosine - body.speed_x * sine)),
        _clipped(4 * _TICK * (body.speed_x * cosine + body.speed_z * sine)),
        *(_clipped(_TICK * body.speed_y), body.on_ground, body.in_liquid, body.dig_progress),
        *(_clipped(body.health / _FULL_HEALTH), 1, _clipped(body.breath / _FULL_BREATH), 0, 1),
        min(max(0.5 - 2 * math.cos(2 * math.pi * time_of_day), 0), 1),
    )


class LuantiObserver(Buffers):
    """Frames are slow, so a world is observed only when its observation is read."""

    def __init__(self, worlds: Sequence[LuantiWorld], options: LuantiOptions, for_each: ForEach) -> None:
        first, self._players = worlds[0], len(worlds[0].players)
        known = layouts_of_any_engine(options, len(first.node_names), len(first.item_names), _MOST_ITEMS)
        super().__init__({name: known[name] for name in options.observe or ()}, len(worlds) * self._players)
        self._worlds, self._gray, self._for_each = worlds, options.gray, for_each
        self._lens = Lens(options.size, options.fov, options.view_distance, options.hud)
        self._item_ids = {name: at for at, name in enumerate(first.item_names)}
        self._stale: dict[int, bool] = {}  # for each world, whether its episode has just begun

    def expire(self, index: int, is_first: bool = False) -> None:
        self._stale[index] = is_first or self._stale.get(index, False)

    def read(self, index: int | slice, copy: bool) -> Any:
        self._for_each(self._observe, list(self._stale))
        return super().read(index, copy)

    def _observe(self, index: int) -> None:
        engine, is_first, buffers = self._worlds[index]._engine, self._stale.pop(index), self.buffers
        assert engine.report
        frames = engine.frames(range(self._players), self._lens) if "image" in buffers else []
        for player, body in enumerate(engine.report.bodies):
            seat = index * self._players + player
            if frames:
                newest = in_gray(frames[player]) if self._gray else frames[player]
                push_frame(buffers["image"][seat], newest, is_first)
            if "state" in buffers:
                buffers["state"][seat] = _state_of(body, engine.report.time_of_day)
            if "blocks" in buffers:
                engine.nodes.read_around(body, buffers["blocks"][seat])
            if isinstance(body.stacks, list):
                buffers["inventory"][seat] = 0
                for name, count in body.stacks:
                    if name in self._item_ids:
                        buffers["inventory"][seat, self._item_ids[name]] += count
