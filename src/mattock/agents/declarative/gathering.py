"""Goes after one block, one dropped item or one mob."""

import itertools
import math
from collections.abc import Collection, Iterator
from contextlib import suppress

from mattock.agents.declarative.failures import SkillFailed, within
from mattock.agents.declarative.hands import Action, Hands
from mattock.agents.declarative.legs import Legs, region
from mattock.agents.declarative.memory import Memory, place_of
from mattock.agents.declarative.search import Region
from mattock.agents.declarative.senses import Place, Sighting
from mattock.agents.declarative.terrain import Kind
from mattock.engine.melee import MOB_REACH

_NEARBY = 150  # ticks, within which a drop is fetched after mining or a kill


class Gatherer:
    def __init__(self, memory: Memory, hands: Hands, legs: Legs) -> None:
        self._memory, self._hands, self._legs = memory, hands, legs

    def fetch(self, place: Place, block: str, ticks: int) -> Iterator[Action]:
        memory = self._memory
        depth = 3 if memory.kind(place[0], place[1] + 1, place[2]) == Kind.WATER else 1
        goal = Region(place[0], place[2], 1, place[1] - 4, place[1] + depth, place[1] - 1)
        try:
            for action in within(ticks, self._legs.travel(goal)):
                if memory.block(place) != block:
                    return
                yield action
            if memory.block(place) == block and not (yield from self._hands.dig(place)):
                yield from self._legs.centre(memory.feet)
                if not (yield from self._hands.dig(place)):
                    raise SkillFailed(f"cannot dig the {block} at {place}")
        except SkillFailed:
            memory.shun(place)
            raise

    def tidy(self, items: Collection[str]) -> Iterator[Action]:
        for _ in range(16):
            drop, effort = self._memory.nearest_entity(items, False)
            if drop is None or effort > _NEARBY:
                return
            with suppress(SkillFailed):
                yield from self.pick_up(drop, 200)

    def pick_up(self, drop: Sighting, ticks: int) -> Iterator[Action]:
        memory, before = self._memory, self._memory.count(drop.name)
        try:
            for action in within(ticks, self._chase_item(drop)):
                if self._memory.count(drop.name) > before:
                    return
                yield action
            if self._memory.count(drop.name) <= before:
                raise SkillFailed(f"found no {drop.name} that it could pick up at {place_of(drop.position)}")
        except SkillFailed:
            memory.give_up_on(drop)
            raise

    def _chase_item(self, drop: Sighting) -> Iterator[Action]:
        memory = self._memory
        for radius in 1, 1, 0:
            for _ in range(12):  # it may still be falling, and cannot be picked up at once
                last, drop = drop, memory.entities.get(drop.id, (drop, 0))[0]
                yield self._hands.turn_to(drop.position)[0]
                if abs(last.position[1] - drop.position[1]) < 0.01 and last is not drop:
                    break
            x, y, z = drop.position
            yield from self._legs.travel(region(place_of((x, y + 0.1, z)), radius, 1))
            for _ in range(6):
                yield (
                    self._legs.steer(x, z)
                    | self._hands.turn_to(drop.position)[0]
                    | {"sneak": int(not memory.now.fluid)}
                )

    def fight(self, prey: Sighting, pursues: bool = True) -> Iterator[Action]:
        memory, lost, struck = self._memory, 0, -math.inf
        while prey.id in memory.entities:
            prey, seen = memory.entities[prey.id]
            (x, y, z), here = prey.position, memory.now.position
            middle = x, min(y + 0.85 * prey.height, max(here[1] + 1.5, y + 0.5 * prey.height)), z
            action, is_facing = self._hands.turn_to(middle)
            distance = math.dist(middle, (here[0], here[1] + memory.now.eye_height, here[2]))
            is_missing = seen < memory.tick and is_facing and distance < 2 * MOB_REACH
            lost, is_over = lost + is_missing, memory.tick - struck < 8 or not pursues
            if is_missing and lost > 2 and (is_over or distance < MOB_REACH):
                del memory.entities[prey.id]
                if is_over:
                    return
                break
            if distance < MOB_REACH + 0.2 and (seen == memory.tick or lost <= 2):
                lost *= seen < memory.tick
                struck = memory.tick if seen == memory.tick else struck
                yield action | self._hands.hold(self._hands.weapon()) | {"attack": int(is_facing)}
            elif not pursues or memory.tick - struck < 4:
                yield action | self._hands.hold(self._hands.weapon())
            else:
                goal = region(place_of((x, y + 0.2, z)), 1, 1, 1)
                yield from itertools.islice(
                    self._legs.travel(goal, hurry=memory.now.food > 6), 4 + int(2 * (distance - 3))
                )
                yield self._hands.turn_to(middle)[0]
        raise SkillFailed(f"has lost sight of the {prey.name}")
