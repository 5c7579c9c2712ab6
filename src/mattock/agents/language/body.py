"""The player whom a model directs: what it does with each tick, and how its situation is put into words."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping

from mattock.agents.declarative.agent import DeclarativeAgent
from mattock.agents.declarative.failures import SkillFailed
from mattock.agents.declarative.goals import Hints
from mattock.agents.declarative.hands import Action
from mattock.world import World

_NIGHT = range(13_000, 23_000)
_MOST_SIGHTS = 12
_MOST_IDLE_TICKS = 200  # with no plan


class Body:
    """`first_held` has the tick at which each item was first in the bag."""

    def __init__(self, world: World, first_held: dict[str, int]) -> None:
        self.world, self.first_held, self.agent = world, first_held, DeclarativeAgent(world)
        self.knowledge, self.memory = self.agent._knowledge, self.agent.memory
        self.kills = Counter[str]()
        self.placed: set[tuple[float, float, float]] = set()
        self.deadline = math.inf
        self._watched, self.most_held = "air", 0
        self.agent.sense()
        self.perform(self.agent.skills._hands.look_around())

    def _step(self, action: Action) -> None:
        if events := self.world.step(action):
            for event in events:
                if event.actor == 0 and event.kind == "kill":
                    self.kills[event.object] += 1
                elif event.actor == 0 and event.kind == "place":
                    self.placed.add(event.position)
            self.most_held = max(self.most_held, self.count(self._watched))
            self.first_held |= {
                item: self.world.tick for item in self.inventory if item not in self.first_held
            }

    @property
    def inventory(self) -> dict[str, int]:
        return dict(self.world.players[0].inventory.counts())

    def count(self, selection: str) -> int:
        """From the game's own state."""
        return self.world.players[0].inventory.count(selection)

    def watch(self, selection: str) -> None:
        """From now on, `most_held` is the most of it that has been in the bag at once."""
        self._watched, self.most_held = selection, self.count(selection)

    def selection(self, name: str) -> str:
        """An item or a tag, from a name as a model writes it, such as "Oak Planks" or "planks"."""
        name = name.strip().lower().replace(" ", "_")
        is_tag = name not in self.knowledge.items and f"#{name}" in self.knowledge.content.selection_names
        return f"#{name}" if is_tag else name

    def perform(self, skill: Iterator[Action]) -> None:
        for action in self.agent.supervise(skill):
            if self.world.tick >= self.deadline:
                raise SkillFailed("ran out of time for this try")
            self._step(action)
            self.agent.sense()

    def pursue(self, goal: Mapping[str, int], hints: Hints) -> str | None:
        """Has the planner work until the deadline. Returns why it did not finish, if it did not."""
        agent, idle = self.agent, 0
        agent.set_goal(goal, hints)
        while True:
            action = agent.act()
            idle = idle + 1 if agent.failure else 0
            if agent.is_done or idle > _MOST_IDLE_TICKS or self.world.tick >= self.deadline:
                return None if agent.is_done else f"it stopped at: {agent.doing.removesuffix(': the goal')}"
            self._step(action)

    def describe(self) -> str:
        """Only what it has seen, feels or carries."""
        memory, now = self.memory, self.memory.now
        places = {block: memory.nearest(block)[0] for block in self.knowledge.labels if block != "air"}
        blocks = {block: math.dist(place, now.position) for block, place in places.items() if place}
        mobs = dict[str, float]()
        for sighting, _ in memory.entities.values():
            if sighting.is_mob:
                mobs[sighting.name] = min(
                    math.dist(sighting.position, now.position), mobs.get(sighting.name, math.inf)
                )
        x, y, z = memory.feet
        return "\n".join(
            [
                f"Place: {self.world.biome(x, z)}, {'underground' if memory.is_underground else 'outdoors'}, "
                f"at height {y}",
                f"Time: {'night' if memory.time_of_day in _NIGHT else 'day'}",
                f"Health: {now.health:.0f}/20. Food: {now.food:.0f}/20",
                f"Blocks seen: {_nearest_first(blocks)}",
                f"Mobs seen: {_nearest_first(mobs)}",
                f"Inventory: {in_words(self.inventory)}",
            ]
        )


def _nearest_first(distances: Mapping[str, float]) -> str:
    return ", ".join(sorted(distances, key=distances.__getitem__)[:_MOST_SIGHTS]) or "none"


def in_words(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count} {name}" for name, count in counts.items()) or "nothing"
