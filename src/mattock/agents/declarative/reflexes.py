"""What cannot wait for the plan: danger, hunger, a full bag, and a wanted item on the ground."""

import itertools
import math
from collections.abc import Collection, Iterator
from typing import NamedTuple

from mattock.agents.declarative.failures import within
from mattock.agents.declarative.hands import Action, Attempt, beside, centre_of
from mattock.agents.declarative.knowledge import Knowledge
from mattock.agents.declarative.legs import region
from mattock.agents.declarative.memory import Memory, place_of
from mattock.agents.declarative.senses import Place, Sighting
from mattock.agents.declarative.skills import Skills
from mattock.agents.declarative.terrain import Kind
from mattock.content.rules import Attack, Fluid

CHORE, SURPRISE, FIGHT, FLIGHT, BURIAL, LAVA = range(1, 7)  # urgencies
_ALARM = {Attack.MELEE: 6.5, Attack.ARROW: 16.0, Attack.BLAST: 7.0}  # blocks
_WEAK = 8  # health at which it flees from anything
_FREE_SLOTS, _DEEPEST_BURROW = 2, 10
_SIDES = (1, 0), (-1, 0), (0, 1), (0, -1)
_BREATH = 210  # ticks, of the 300 that it has
_LAIR = 7  # blocks around a monster, in which no ore is worth having
_NIGHT = range(12_600, 23_900)  # until the sun has had time to burn


class Reflex(NamedTuple):
    urgency: int  # a higher one interrupts a lower one
    text: str
    actions: Iterator[Action]


class Reflexes:
    def __init__(self, knowledge: Knowledge, memory: Memory, skills: Skills) -> None:
        self._knowledge, self._memory, self._skills = knowledge, memory, skills
        self._hands, self._legs = skills._hands, skills._legs
        self._threats = {name: Attack(rule.attack) for name, rule in knowledge.mobs.items() if rule.attack}
        self._looked_at, self._burrow_again = -math.inf, 0

    def choose(self, above: int, needed: Collection[str], is_bound_below: bool) -> Reflex | None:
        """The most urgent, if that is `above` the one under way. `needed` items are not eaten or thrown."""
        memory, now = self._memory, self._memory.now
        if above < LAVA and now.fluid == Fluid.LAVA:
            return Reflex(LAVA, "get out of the lava", self._leave_lava())
        if above < BURIAL and now.on_ground and (buried := self._buried_part()):
            return Reflex(BURIAL, "dig itself free", self._dig_free(buried))
        if above < BURIAL and memory.breath_held > _BREATH:
            return Reflex(BURIAL, "come up for air", self._surface())
        if above < FLIGHT and not is_bound_below and self._should_burrow():
            return Reflex(FLIGHT, "hide until dawn", self._burrow())
        if above < FLIGHT and (threat := self._threat()):
            if self._is_too_much(threat):
                return Reflex(FLIGHT, f"flee the {threat.name}", self._flee(threat))
            if above < FIGHT:
                return Reflex(FIGHT, f"fight the {threat.name}", self._fight(threat))
        if above:
            return None
        if memory.tick - memory.hurt_at < 3 and memory.tick - self._looked_at > 30 and now.food:
            self._looked_at = memory.tick
            return Reflex(SURPRISE, "look for what hurt it", self._hands.look_around())
        if memory.tick % 20:
            return None
        if now.food <= (17 if now.health < 16 else 12) and (
            food := self._skills._best_food(needed if now.food > 4 else ())
        ):
            return Reflex(CHORE, f"eat {food}", self._skills.eat(food))
        if now.bag.free_slots < _FREE_SLOTS and (junk := self._junk(needed)):
            return Reflex(CHORE, f"throw out {junk}, to make room", self._throw_out(junk))
        return None

    def _should_burrow(self) -> bool:
        memory = self._memory
        is_helpless = memory.now.health <= _WEAK or (memory.deaths > 2 and not memory.now.bag.uses)
        return (
            memory.time_of_day in _NIGHT
            and (is_helpless or bool(memory.plots))
            and memory.feet[1] > memory.outdoors[1] - _DEEPEST_BURROW
            and memory.now.on_ground
            and not memory.now.fluid
            and memory.tick > self._burrow_again
        )

    def _burrow(self) -> Iterator[Action]:
        """Down until there is earth on all sides, with a lid."""
        memory, top = self._memory, self._memory.feet
        self._burrow_again = memory.tick + 100
        if top in memory.plots:
            yield from within(40, self._legs.travel(region(top := beside(top, (1, 0, 0)))))
        yield from self._legs.centre(top)
        for depth in range(1, _DEEPEST_BURROW):
            if not (yield from self._hands.dig(beside(top, (0, -depth, 0)), keep_floor=False)):
                return
            yield from self._legs.land()
            if depth < 3:
                continue
            yield from self._hands.look_around()  # and picks up the last block
            walls = [beside(memory.feet, (east, up, south)) for east, south in _SIDES for up in (0, 1)]
            item = self._hands.scaffold() if all(memory.kind(*wall) == Kind.SOLID for wall in walls) else None
            if item and (yield from self._hands.put(item, beside(memory.feet, (0, 2, 0)))):
                break
        else:
            return
        health = memory.now.health
        while memory.time_of_day in _NIGHT and memory.now.health >= health - 1:
            yield {}

    def _threat(self) -> Sighting | None:
        memory, found = self._memory, []
        is_hurt = memory.tick - memory.hurt_at < 60
        for each in memory.now.sightings:
            if each.is_mob and (attack := self._threats.get(each.name)) and each.id in memory.entities:
                distance = math.dist(each.position, memory.now.position)
                is_calm = self._knowledge.mobs[each.name].calm_in_light or attack == Attack.ARROW
                if distance < _ALARM[attack] and (is_hurt or not is_calm or distance < 3):
                    found.append((distance - 10 * (attack == Attack.BLAST), each.id, each))
        return min(found)[2] if found else None

    def _is_too_much(self, threat: Sighting) -> bool:
        memory, attack = self._memory, self._threats[threat.name]
        distance = math.dist(threat.position, memory.now.position)
        can_hide = memory.is_underground and self._hands.scaffold() is not None
        if attack == Attack.ARROW:
            return (can_hide and distance > 3) or memory.now.health <= _WEAK
        return attack == Attack.BLAST or (can_hide and distance > 3.5)

    def _fight(self, threat: Sighting) -> Iterator[Action]:
        return itertools.islice(
            self._skills._gatherer.fight(threat, self._threats[threat.name] == Attack.ARROW), 60
        )

    def _wall_in(self, item: str, threat: Sighting) -> Attempt:
        """The threat's side first. Heads and arrows get in above the feet, and each block needs a base."""
        memory = self._memory
        yield from itertools.islice(self._legs.centre(memory.feet), 8)
        x, y, z = memory.feet
        sides = [(x + east, y + 1, z + south) for east, south in _SIDES]
        sides.sort(key=lambda side: math.dist(centre_of(side), threat.position))
        for side in sides:
            yield from self._hands.face(centre_of(side)) if not memory.entry(side) else ()
            for place in beside(side, (0, -2, 0)), beside(side, (0, -1, 0)), side:
                if place[1] < y and memory.kind(place[0], y, place[2]) > Kind.WATER:
                    continue
                if memory.kind(*place) <= Kind.WATER:
                    yield from self._hands.put(item, place)
        if memory.kind(x, y + 2, z) <= Kind.WATER:
            yield from self._hands.put(item, (x, y + 2, z))
        return memory.kind(*sides[0]) > Kind.WATER

    def _flee(self, threat: Sighting) -> Iterator[Action]:
        """Underground it walls itself in. In the open it runs."""
        memory, item = self._memory, self._hands.scaffold()
        if memory.is_underground:
            memory.shun(place_of(threat.position), _LAIR)
        if memory.is_underground and item and (yield from self._wall_in(item, threat)):
            return
        x, y, z = memory.feet
        ways = []
        for turn in range(8):
            place = (
                x + round(9 * math.cos(turn * math.pi / 4)),
                y,
                z + round(9 * math.sin(turn * math.pi / 4)),
            )
            if math.dist(place, threat.position) > math.dist((x, y, z), threat.position) + 3:
                goal = region(place, 3, 4, 4)
                way = self._legs.find(goal)
                passing = sum(30 for step, _ in way if math.dist(step, threat.position) < 2.5)
                ways.append((sum(cost for _, cost in way) + passing if way else math.inf, turn, goal))
        if ways:
            yield from within(80, self._legs.travel(min(ways)[2], hurry=True))

    def _leave_lava(self) -> Iterator[Action]:
        memory, (x, y, z) = self._memory, self._memory.feet
        spots = [
            (x + east, y + up, z + south)
            for east, up, south in itertools.product(range(-2, 3), (0, 1), range(-2, 3))
            if memory.kind(x + east, y + up, z + south) <= Kind.WATER
            and memory.kind(x + east, y + up - 1, z + south) == Kind.SOLID
        ]
        spot = min(spots, key=lambda place: math.dist(place, (x, y, z)), default=(x, y, z))
        for _ in range(10):
            yield self._legs.steer(spot[0] + 0.5, spot[2] + 0.5) | {"jump": 1}

    def _surface(self) -> Iterator[Action]:
        memory = self._memory
        memory.shun(memory.feet, 3)  # too deep to work at
        for _ in range(100):
            if not memory.breath_held:
                break
            roof = beside(place_of(memory.now.position), (0, 2, 0))
            if memory.kind(*roof) > Kind.WATER:
                yield from within(100, self._legs.travel(region(memory.breathed_at, 0, 0, 1)))
            yield {"jump": 1}
        yield from itertools.repeat({"jump": 1}, 60)

    def _buried_part(self) -> Place | None:
        body = beside(self._memory.feet, (0, 1, 0)), self._memory.feet
        return next((place for place in body if self._memory.kind(*place) == Kind.SOLID), None)

    def _dig_free(self, place: Place) -> Iterator[Action]:
        yield from self._hands.dig(place)
        yield {}

    def _junk(self, needed: Collection[str]) -> str | None:
        counts, items = self._memory.now.bag.counts, self._knowledge.items
        stations = [item for each in self._knowledge.stations.values() for item in each]
        spare = [
            name
            for name, count in counts.items()
            if (name not in needed or count > 3 * items[name].stack)
            and not (items[name].uses or items[name].food or items[name].fuel or name in stations)
        ]
        return min(
            spare, key=lambda name: counts[name] % items[name].stack or items[name].stack, default=None
        )

    def _throw_out(self, item: str) -> Iterator[Action]:
        """Behind it, where it will not walk over it at once."""
        memory = self._memory
        yaw, free = memory.now.yaw + 180, memory.now.bag.free_slots
        for _ in range(80):
            if memory.now.bag.free_slots > free or item not in memory.now.bag.counts:
                return
            action, is_facing = self._hands.turn_towards(yaw, -5)
            yield action | ({"drop": int(is_facing)} if memory.now.held == item else {"equip": item})
