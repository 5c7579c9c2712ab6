"""Looking, digging and placing: the smallest acts, each a generator of one action a tick."""

import math
from collections.abc import Generator, Iterator, Sequence
from typing import Any

import numpy as np

from mattock.agents.declarative.chart import UNKNOWN
from mattock.agents.declarative.knowledge import Knowledge
from mattock.agents.declarative.memory import Memory
from mattock.agents.declarative.senses import Place, Point
from mattock.agents.declarative.terrain import Kind
from mattock.content.rules import Tool
from mattock.engine.caves import LAVA_LEVEL

Action = dict[str, Any]
Attempt = Generator[Action, None, bool]  # which says whether it worked

NORMALS = (-1, 0, 0), (1, 0, 0), (0, -1, 0), (0, 1, 0), (0, 0, -1), (0, 0, 1)
LAST_USES = 16
_DEAR_WEAR = 10  # ticks for each use
_MOST_TURN = 45.0  # degrees a tick
_SWIMMING_SLOWDOWN = 25


def centre_of(place: Place) -> Point:
    return place[0] + 0.5, place[1] + 0.5, place[2] + 0.5


def beside(place: Place, offset: Sequence[int]) -> Place:
    return place[0] + offset[0], place[1] + offset[1], place[2] + offset[2]


class Hands:
    def __init__(self, knowledge: Knowledge, memory: Memory) -> None:
        self._knowledge, self._memory = knowledge, memory
        self._tools: tuple[str, ...] = ()
        self._spare: list[bool] = []
        self._choices, self._digging = np.zeros(0, int), np.zeros(0)

    def digging(self) -> Any:
        """For each block state, the cost of digging it with the best tool in the bag."""
        uses, knowledge = self._memory.now.bag.uses, self._knowledge
        # A tool is there to be used, but the last of a good one is kept for what needs it.
        is_spare = [
            left > LAST_USES and knowledge.wear.get(name, 0) < _DEAR_WEAR for name, left in uses.items()
        ]
        if (tools := ("air", *uses)) != self._tools or is_spare != self._spare:
            shares = (1, *(0.1 if each else 1 for each in is_spare))
            costs = np.stack(
                [knowledge.digging(tool, share) for tool, share in zip(tools, shares, strict=True)]
            )
            self._tools, self._spare = tools, is_spare
            self._choices, self._digging = costs.argmin(axis=0), costs.min(axis=0)
        return self._digging

    def scaffold(self) -> str | None:
        counts = self._memory.now.bag.counts
        return max(
            (item for item in self._knowledge.scaffolds if item in counts),
            key=counts.__getitem__,
            default=None,
        )

    def weapon(self) -> str:
        items = self._knowledge.items
        return max(
            ["air", *self._memory.now.bag.uses],
            key=lambda name: items[name].damage ** 2 * items[name].attacks_per_second,
        )

    def hold(self, item: str) -> Action:
        """In place of an empty hand, anything that does not wear out will do."""
        now, items = self._memory.now, self._knowledge.items
        if now.held == item or (item == "air" and items[now.held].tool == Tool.NONE):
            return {}
        if item == "air" and not now.bag.free_slots:
            item = next((name for name in now.bag.counts if not items[name].uses), item)
        return {"equip": item}

    def turn_to(self, point: Sequence[float]) -> tuple[Action, bool]:
        """An action that turns the head, and whether it then faces the point."""
        now = self._memory.now
        x, y, z = now.position
        east, up, south = point[0] - x, point[1] - y - now.eye_height, point[2] - z
        across = math.hypot(east, south)
        yaw = math.degrees(math.atan2(-east, south)) if across > 0.02 else now.yaw
        return self.turn_towards(yaw, math.degrees(math.atan2(-up, across)))

    def turn_towards(self, yaw: float, pitch: float) -> tuple[Action, bool]:
        down, right = pitch - self._memory.now.pitch, math.remainder(yaw - self._memory.now.yaw, 360)
        share = min(_MOST_TURN / max(abs(down), abs(right), 1e-9), 1)
        return {"camera": (down * share, right * share)}, share == 1

    def face(self, point: Sequence[float], also: Action | None = None) -> Iterator[Action]:
        for _ in range(8):
            action, is_facing = self.turn_to(point)
            yield action | (also or {})
            if is_facing:
                return

    def look_around(self) -> Iterator[Action]:
        for _ in range(8):
            yield self.turn_towards(self._memory.now.yaw + _MOST_TURN, 5)[0]

    def clear(self, place: Place, keep_floor: bool = True) -> Attempt:
        """Make it fit to walk through. False if it is deadly or cannot be got at."""
        memory = self._memory
        if memory.entry(place) == UNKNOWN:
            yield from self.face(centre_of(place))
        if (kind := memory.kind(*place)) in (Kind.SOLID, Kind.OBSTACLE):
            return (yield from self.dig(place, keep_floor)) and memory.kind(*place) <= Kind.WATER
        return kind != Kind.DEADLY

    def dig(self, place: Place, keep_floor: bool = True) -> Attempt:
        """Dig the block, and whatever is in the way. Lava that is behind it is stopped before it flows."""
        if not (yield from self._break(place, keep_floor)):
            return False
        yield from ({} for _ in range(2 * (place[1] <= LAVA_LEVEL)))  # to see
        for side in (beside(place, NORMALS[face]) for face in (0, 1, 3, 4, 5)):
            item = self.scaffold() if self._memory.kind(*side) == Kind.DEADLY else None
            if item and not (yield from self.put(item, side)):
                yield from self.put(item, place)
                break
        return True

    def _break(self, place: Place, keep_floor: bool) -> Attempt:
        memory, last, patience, misses = self._memory, None, 0.0, 0
        point, before = self._point_on(place), memory.entry(place)
        for _ in range(4000):
            now, entry = memory.now, memory.entry(place)
            if (
                entry != UNKNOWN
                and (entry != before or entry == 1)
                and memory.kind(*place) in (Kind.OPEN, Kind.WATER, Kind.DEADLY)
            ):
                return True
            action, is_facing = self.turn_to(point)
            is_aimed = max(map(abs, action["camera"])) < 3
            target = now.target if is_aimed else place
            if target is None or (keep_floor and target == beside(memory.feet, NORMALS[2])):
                if (misses := misses + 1) > 4:
                    return False
                yield action
                continue
            state = (memory.entry(target) or self._knowledge.content.landscape.stone + 1) - 1
            if (cost := self.digging()[state]) == math.inf:
                return False
            if target != last:
                memory.tread(target)
                last, patience = target, 2 * cost + 30
            patience -= 1 / _SWIMMING_SLOWDOWN if now.fluid else 1
            if patience < 0:
                return False
            yield action | self.hold(self._tools[self._choices[state]]) | {"attack": int(is_facing)}
        return False

    def _point_on(self, place: Place) -> Point:
        """The middle of its outline, which for a plant or a slab is not the middle of the block."""
        outline = self._knowledge.content.rules.blocks[max(self._memory.entry(place) - 1, 0)].outline
        if not outline.high[1]:
            return centre_of(place)
        x, y, z = (place[axis] + (outline.low[axis] + outline.high[axis]) / 32 for axis in range(3))
        return x, y, z

    def falls(self, place: Place) -> bool:
        entry = self._memory.entry(place)
        return entry != UNKNOWN and bool(self._knowledge.content.rules.blocks[entry - 1].falls)

    def is_in_body(self, place: Place) -> bool:
        x, y, z = self._memory.now.position
        return abs(place[0] + 0.5 - x) < 0.8 and abs(place[2] + 0.5 - z) < 0.8 and y - 1 < place[1] < y + 1.8

    def put(self, item: str, place: Place, also: Action | None = None) -> Attempt:
        """Against any face beside the place that can be seen from here."""
        memory, middle = self._memory, centre_of(place)
        for face in 3, 0, 1, 4, 5, 2:
            (x, y, z), normal = memory.now.position, NORMALS[face]
            support = beside(place, NORMALS[face ^ 1])
            point = [middle[axis] - 0.5 * normal[axis] for axis in range(3)]
            eye = x, y + memory.now.eye_height, z
            is_turned_to_us = sum((eye[axis] - point[axis]) * normal[axis] for axis in range(3)) > 0.05
            if not is_turned_to_us or memory.kind(*support) != Kind.SOLID:
                continue
            yield from self.face(point, also)
            if memory.now.target == place and memory.kind(*place) == Kind.OPEN:  # a plant
                yield from (action | (also or {}) for action in self._break(place, True))
                yield from self.face(point, also)
            if (memory.now.target, memory.now.face) == (support, face):
                yield {"place": item} | (also or {})
                placed = self._knowledge.block_of_state[self._knowledge.items[item].places]
                if memory.kind(*place) in (Kind.SOLID, Kind.OBSTACLE) or memory.block(place) == placed:
                    return True
        return False
