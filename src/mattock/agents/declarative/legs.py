"""Follows the ways that the search finds, digging, bridging, pillaring and swimming as they require."""

import math
from collections.abc import Generator, Iterator

import numpy as np

from mattock.agents.declarative import search
from mattock.agents.declarative.chart import UNKNOWN
from mattock.agents.declarative.failures import SkillFailed
from mattock.agents.declarative.hands import NORMALS, Action, Attempt, Hands, beside
from mattock.agents.declarative.knowledge import Knowledge
from mattock.agents.declarative.memory import Memory, place_of
from mattock.agents.declarative.search import MOST_BARRED, MOST_NODES, SLOTS, Region, Search, ticks_to
from mattock.agents.declarative.senses import Place
from mattock.agents.declarative.terrain import MOST_MONSTERS, Kind, Terrain, is_by_a_cave, list_moves
from mattock.content.rules import Fluid
from mattock.engine.state import WORLD_HEIGHT, Cell
from mattock.jit import prepare
from mattock.jit.layout import refer

_UNSEEN_COST = 45.0  # at most: it may as well be soil or air
_MOST_SETBACKS = 14  # searches in a row that bring the goal no nearer
_GREEDS = 1, 10  # the second is for when the first runs out of nodes, as it does in rock
_SHORT_WAY = 8
_PLUG_STEPS = 15  # nearer than monsters appear
_FED = 12  # sprinting is for those with more food than this


def region(place: Place, radius: int = 0, below: int = 0, above: int = 0) -> Region:
    return Region(place[0], place[2], radius, place[1] - below, place[1] + above, WORLD_HEIGHT)


class Legs:
    def __init__(self, knowledge: Knowledge, memory: Memory, hands: Hands) -> None:
        prepare(search.find_way, ticks_to, list_moves, is_by_a_cave)
        self._knowledge, self._memory, self._hands = knowledge, memory, hands
        self._land, self._search = Terrain(), Search()
        refer(self._land, "chart", memory.chart)
        self._land.kinds.point_at(np.array(knowledge.kinds, np.uint8))
        self._land.digging.resize(len(knowledge.kinds))
        self._search.nodes.resize(MOST_NODES)
        self._search.heap.resize(MOST_NODES)
        self._search.slots.resize(SLOTS)
        self._priced: object = None
        self._since_plug = 0  # steps
        self._looked_from: Place = (0, -100, 0)

    def travel(
        self, goal: Region, hurry: bool = False, is_bold: bool = False, dearest: float = math.inf
    ) -> Iterator[Action]:
        """Unless it `is_bold`, it keeps out of caves, and closes any that it breaks into."""
        memory, setbacks, self._search.barred_count = self._memory, 0, 0
        nearest = cheapest = math.inf
        while True:
            yield from self.land()
            if not (left := ticks_to(goal, *memory.feet)):
                return
            is_bold = is_bold and not memory.monsters_near(memory.now.position)
            if not (way := self.find(goal, is_bold)):
                raise SkillFailed("is shut in: there is no safe move from here")
            cost = math.inf if ticks_to(goal, *way[-1][0]) else sum(each for _, each in way)
            setbacks = 0 if left < nearest or cost < cheapest - 5 else setbacks + 1
            nearest, cheapest = min(left, nearest), min(cost, cheapest)
            if cost > dearest:
                raise SkillFailed("finds the way too long")
            if setbacks > _MOST_SETBACKS:
                lack = "" if self._land.can_build else ", and it has no blocks to build with"
                raise SkillFailed(f"is stuck: no way brings it nearer{lack}")
            started = memory.tick
            yield from self._follow(way, hurry, is_bold)
            if memory.tick == started:
                yield {}

    def is_by_a_cave(self, place: Place) -> bool:
        return is_by_a_cave(self._land, *place)

    def land(self) -> Iterator[Action]:
        for _ in range(100):
            if self._memory.now.on_ground or self._memory.now.fluid:
                return
            yield {}

    def find(self, goal: Region, is_bold: bool = False) -> list[tuple[Place, float]]:
        """Each place on the way, with the cost of the move to it."""
        self._take_stock()
        self._land.fears_caves = not is_bold
        nodes, way = self._search.nodes.array, []
        for self._search.greed in _GREEDS:
            index = search.find_way(self._search, self._land, Cell(*self._memory.feet), goal)
            if self._search.node_count < MOST_NODES:
                break
        while index:
            place, cost, _, index = nodes[index].tolist()
            way.append((place, cost - float(nodes["cost"][index])))
        return way[::-1]

    def _take_stock(self) -> None:
        self._land.caves_below = int(self._memory.outdoors[1]) - 4 if self._memory.is_underground else 0
        monsters = (
            self._memory.monsters_near(self._memory.now.position) if self._memory.is_underground else []
        )
        self._land.monster_count = len(monsters := monsters[-MOST_MONSTERS:])
        for at, monster in enumerate(monsters):
            self._land.monsters[at] = Cell(*place_of(monster.position))
        self._land.can_build = self._hands.scaffold() is not None
        if (costs := self._hands.digging()) is not self._priced:
            self._priced, table = costs, self._land.digging.array
            table[0], table[1:] = min(costs[self._knowledge.content.landscape.stone], _UNSEEN_COST), costs

    def _cost_of(self, start: Place, end: Place) -> float:
        moves = self._land.moves
        for at in range(list_moves(self._land, *start)):
            to = moves[at].to
            if (to.x, to.y, to.z) == end:
                return moves[at].cost
        return math.inf

    def _follow(self, way: list[tuple[Place, float]], hurry: bool, is_bold: bool) -> Iterator[Action]:
        """Until the way ends, or turns out to be other than it was thought."""
        memory, start = self._memory, self._memory.feet
        for index, (end, cost) in enumerate(way):
            began = memory.tick
            if memory.feet != start or (index and self._cost_of(start, end) > cost + 40):
                return
            memory.tread(start)
            memory.tread(beside(start, NORMALS[3]))
            is_open = yield from self._open(start, end)
            if is_open is None:
                return
            has_worked = memory.tick > began
            if is_open and has_worked and self._cost_of(start, end) == math.inf:
                return
            ahead = [place for place, _ in way[index : index + 4]]
            is_easy = len(ahead) == 4 and all(each < 8 for _, each in way[index : index + 4])
            sprints = hurry or (is_easy and memory.now.food > _FED)
            if not is_open or not (yield from self._move(start, end, ahead[-1 if is_easy else 0], sprints)):
                self._search.barred[self._search.barred_count % MOST_BARRED] = Cell(*end)
                self._search.barred_count += 1
                return
            if is_bold and self.is_by_a_cave(beside(end, NORMALS[3])):
                yield from self._survey()
            elif has_worked and memory.is_underground and not hurry:
                yield from self._plug_behind(start, end)
            if has_worked and len(way) - index <= _SHORT_WAY:  # what was dug may have opened a better way
                return
            start = end

    def _survey(self) -> Iterator[Action]:
        if math.dist(self._memory.feet, self._looked_from) > 2:
            self._looked_from = self._memory.feet
            yield from self._hands.look_around()

    def _plug_behind(self, start: Place, end: Place) -> Iterator[Action]:
        """Monsters appear in its own dark tunnel too."""
        head, item = beside(start, NORMALS[3]), self._hands.scaffold()
        self._since_plug += _PLUG_STEPS if is_by_a_cave(self._land, *head) else 1
        if item and self._since_plug >= _PLUG_STEPS and start[1] == end[1] and self._memory.feet == end:
            self._since_plug = 0
            yield from self.centre(end)
            yield from self._hands.put(item, head)

    def _open(self, start: Place, end: Place) -> Generator[Action, None, bool | None]:
        """Clear the blocks that a move passes through, and look at its floor. None calls for a new way."""
        (x, y, z), (to_x, to_y, to_z), memory = start, end, self._memory
        is_vertical = (x, z) == (to_x, to_z)
        if is_vertical:
            yield from self.centre(start)
            passed = [(x, y + 2 if to_y > y else y - 1, z)]
        elif to_y > y:
            passed = [(x, y + 2, z), (to_x, y + 1, to_z), (to_x, y + 2, to_z)]
        else:
            passed = [(to_x, level, to_z) for level in range(y + 1, max(to_y, y - 1) - 1, -1)]
        for _ in range(12):  # gravel may fall in again and again
            if not (shut := [place for place in passed if memory.kind(*place) > Kind.WATER]):
                break
            for place in shut:
                was_by_a_cave, was_solid = is_by_a_cave(self._land, *place), memory.kind(*place) == Kind.SOLID
                if not (yield from self._hands.clear(place, keep_floor=not is_vertical)):
                    yield from self.centre(start)
                    if not (yield from self._hands.clear(place, keep_floor=not is_vertical)):
                        return False
                if was_solid and not was_by_a_cave and self._land.fears_caves and memory.is_underground:
                    yield {}  # to see what lies behind
                    if is_by_a_cave(self._land, *place) and (item := self._hands.scaffold()):
                        yield from self._hands.put(item, place)
                        return None
                if self._cost_of(start, end) == math.inf:
                    return None
            yield from self._await_falling(max(shut, key=lambda place: place[1]))
        floor = to_x, to_y - 1, to_z
        if memory.entry(floor) == UNKNOWN and memory.kind(*end) != Kind.WATER:
            yield from self._hands.face(
                (to_x + 0.5 + 0.2 * (to_x - x), to_y - 0.02, to_z + 0.5 + 0.2 * (to_z - z))
            )
        return memory.entry(floor) != UNKNOWN or memory.kind(*end) == Kind.WATER

    def _await_falling(self, place: Place) -> Iterator[Action]:
        if self._hands.falls(beside(place, NORMALS[3])):
            for _ in range(16):
                yield self._hands.turn_to((place[0] + 0.5, place[1] + 0.5, place[2] + 0.5))[0]

    def _move(self, start: Place, end: Place, gaze: Place, sprints: bool) -> Attempt:
        memory, rise = self._memory, end[1] - start[1]
        is_afloat = Kind.WATER in (memory.kind(*end), memory.kind(*start))
        if start[::2] == end[::2] and rise > 0 and not is_afloat:
            return (yield from self._pillar(start))
        is_gap = not rise and not is_afloat and memory.kind(end[0], end[1] - 1, end[2]) != Kind.SOLID
        if is_gap and not (yield from self._bridge(start, end)):
            return False
        for _ in range(60 if is_afloat else 30):
            now, (x, y, z) = memory.now, memory.now.position
            if memory.feet == end and (now.on_ground or now.fluid):
                return True
            if y < min(start[1], end[1]) - 1.2 or math.hypot(x - end[0] - 0.5, z - end[2] - 0.5) > 2.6:
                return True  # knocked off the way, which is no fault of the move's
            action = self.steer(end[0] + 0.5, end[2] + 0.5, 2 if rise >= 0 else 6)
            east, south = gaze[0] + 0.5 - x, gaze[2] + 0.5 - z
            if math.hypot(east, south) > 0.45:
                action = self._hands.turn_towards(math.degrees(math.atan2(-east, south)), 15)[0]
                action |= self.steer(end[0] + 0.5, end[2] + 0.5, 2 if rise >= 0 else 6, action["camera"][1])
            jumps = y < end[1] - 0.05 or (now.fluid == Fluid.WATER and not now.on_ground)
            yield action | {"jump": int(jumps), "sprint": int(sprints)}
        return False

    def steer(self, x: float, z: float, coasting: float = 2, turn: float = 0) -> Action:
        """The keys that bring the body to rest at a point. In the air it glides on for `coasting` ticks."""
        now = self._memory.now
        glide, yaw = 1.2 if now.on_ground else coasting, math.radians(now.yaw + turn)
        east, south = (
            x - now.position[0] - glide * now.velocity[0],
            z - now.position[2] - glide * now.velocity[2],
        )
        forward, left = (
            south * math.cos(yaw) - east * math.sin(yaw),
            east * math.cos(yaw) + south * math.sin(yaw),
        )
        least = max(0.38 * math.hypot(east, south), 0.06)
        keys = ("forward", forward), ("back", -forward), ("left", left), ("right", -left)
        return {key: 1 for key, amount in keys if amount > least}

    def centre(self, place: Place) -> Iterator[Action]:
        for _ in range(20):
            now = self._memory.now
            off = max(abs(now.position[0] - place[0] - 0.5), abs(now.position[2] - place[2] - 0.5))
            if off < 0.18 and math.hypot(now.velocity[0], now.velocity[2]) < 0.04:
                return
            yield self.steer(place[0] + 0.5, place[2] + 0.5) | {"sneak": int(off < 0.3 and not now.fluid)}

    def _pillar(self, place: Place) -> Attempt:
        memory, item = self._memory, self._hands.scaffold()
        for _ in range(30 if item else 0):
            now = memory.now
            if memory.kind(*place) == Kind.SOLID:
                yield from self.land()
                return True
            action, is_facing = self._hands.turn_towards(now.yaw, 90)
            if now.target == place and is_facing:  # a plant
                yield action | {"attack": 1}
            else:
                yield action | (
                    {"place": item} if now.position[1] >= place[1] + 1 and is_facing else {"jump": 1}
                )
        return False

    def _bridge(self, start: Place, end: Place) -> Attempt:
        """If no face is in view, it leans out backwards, as a player does."""
        floor, sneak = beside(end, NORMALS[2]), {"sneak": 1}
        if not (item := self._hands.scaffold()):
            return False
        if (yield from self._hands.put(item, floor)):
            return True
        x, z = (start[axis] + 0.5 + 0.72 * (end[axis] - start[axis]) for axis in (0, 2))
        for _ in range(25):
            if math.dist((x, z), self._memory.now.position[::2]) < 0.12:
                break
            yield self.steer(x, z) | sneak
        return (yield from self._hands.put(item, floor, sneak))
