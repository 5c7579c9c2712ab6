"""The agent: it senses, and then follows a reflex if one is due, or else a plan that it keeps fresh."""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from mattock.agents.declarative.failures import SkillFailed
from mattock.agents.declarative.goals import Goal, Hints, read_goal, surcharges
from mattock.agents.declarative.hands import Action
from mattock.agents.declarative.knowledge import knowledge_of
from mattock.agents.declarative.memory import Memory
from mattock.agents.declarative.planner import STATION_EFFORT, NoPlan, Planner
from mattock.agents.declarative.plans import Plan, Step
from mattock.agents.declarative.reflexes import FLIGHT, Reflex, Reflexes
from mattock.agents.declarative.senses import PlayerSenses, Senses
from mattock.agents.declarative.skills import Skills
from mattock.agents.declarative.terrain import Kind
from mattock.content.rules import Fluid, Station
from mattock.errors import InputError
from mattock.world import World

_RETHINK_TICKS, _RETHINK_OUTDOORS = 300, 60
_SETBACK_TICKS = 150
_ENDLESS = 2**40  # ticks. Such a skill gives each trip a budget that suits its length
_LEAVING = 60  # ticks to the next source, beyond which it takes its table along


class Entry(NamedTuple):
    tick: int
    text: str


class DeclarativeAgent:
    """Call `act` once a tick, and give its action to `World.step`.

    `world` is read only by the default senses, and for its content. Without `replan`, it follows its first
    plan to the end.
    """

    def __init__(
        self,
        world: World,
        goal: Goal | None = None,
        *,
        player: int = 0,
        xray: str = "none",
        replan: bool = True,
        hints: Hints = Hints(),
        senses: Senses | None = None,
        skills: type[Skills] = Skills,
    ) -> None:
        if not isinstance(world, World):
            raise InputError(f"world must be a mattock.World, not {world!r}")
        self._knowledge = knowledge = knowledge_of(world._batch.content)
        self.senses, self.memory = senses or PlayerSenses(world, player, xray), Memory(knowledge)
        self.skills, self._replans = skills(knowledge, self.memory), replan
        self._reflexes = Reflexes(knowledge, self.memory, self.skills)
        self.log: deque[Entry] = deque(maxlen=1000)
        self._reflex: Reflex | None = None
        self._deaths = 0
        self.set_goal(goal, hints)

    def set_goal(self, goal: Goal | None, hints: Hints = Hints()) -> None:
        """In place of the last one. It keeps all that it remembers."""
        counts = {} if goal is None else read_goal(self._knowledge, goal)
        planner = Planner(self._knowledge, self.memory, counts)
        planner.setbacks.update(surcharges(self._knowledge, hints))
        self.goal, self._planner = counts, planner
        self.failure: str | None = None  # why it has no plan
        self.plan, self._script = Plan([]), deque[Step]()
        self._step: Step | None = None
        self._marked: Step | None = None  # stands for `_step`, which may be from an older plan
        self._work: Iterator[Action] | None = self.skills._hands.look_around()
        self.needed: set[str] = set()  # the items in its plan
        self._planned_at = self._failures = self._had = 0
        self._premises: object = None
        self._is_packing = self._is_bound_below = False

    @property
    def is_done(self) -> bool:
        return self.memory.tick > 0 and self._planner.is_done()

    @property
    def doing(self) -> str:
        if self._reflex:
            return self._reflex.text
        return f"no plan: {self.failure}" if self.failure else str(self._step or "getting its bearings")

    def explain(self) -> list[str]:
        """The goal tree as lines of text, with the reason for each step."""
        if self.is_done:
            return [f"✓ have {count} {name}: the goal" for name, count in self.goal.items()]
        urgent = [f"! {self._reflex.text}"] if self._reflex else []
        current = self._marked if self._step else None
        return urgent + ([f"no plan: {self.failure}"] if self.failure else self.plan.lines(current))

    def sense(self) -> None:
        """`act` does this. Call it yourself, once a tick, only when you drive the `skills`."""
        self.memory.update(self.senses.sense(self.memory))

    def act(self) -> Action:
        self.sense()
        memory = self.memory
        if memory.deaths != self._deaths:
            self._deaths, self._reflex, self._step = memory.deaths, None, None
            self._work = self.skills._hands.look_around()
            self._say("died")
        action = self._react()
        if action is None:
            action = {} if self._planner.is_done() else self._pursue()
        return self._afloat(action)

    def supervise(self, skill: Iterator[Action]) -> Iterator[Action]:
        """A skill's actions, with the reflexes breaking in. It too needs `sense` after each tick."""
        self._deaths = self.memory.deaths
        while (action := self._react()) is not None or (action := next(skill, None)) is not None:
            yield self._afloat(action)
            if self.memory.deaths != self._deaths:
                self._reflex = None
                raise SkillFailed("died, and lost all that it carried")

    def _afloat(self, action: Action) -> Action:
        return action | {"jump": 1} if self._must_tread_water(action) else action

    def _must_tread_water(self, action: Action) -> bool:
        memory, (x, y, z) = self.memory, self.memory.feet
        if memory.now.fluid != Fluid.WATER:
            return False
        if action.get("attack") and (target := memory.now.target) and target[1] <= y:
            return False  # digging is five times as fast from the bottom
        return memory.kind(x, y - 1, z) != Kind.SOLID or memory.kind(x, y + 1, z) == Kind.WATER

    def _react(self) -> Action | None:
        urgency = self._reflex.urgency if self._reflex else 0
        if reflex := self._reflexes.choose(urgency, self.needed, self._is_bound_below):
            self._reflex = reflex
            self._say(reflex.text)
            if reflex.urgency >= FLIGHT and self._step and self._step.verb != "smelt":
                self._work = self._step = None  # what it was after may be where the danger is
        if self._reflex:
            try:
                return next(self._reflex.actions)
            except (StopIteration, SkillFailed):
                self._reflex = None
        return None

    def _pursue(self) -> Action:
        if self._step and (way := self._step.way):
            self._planner.searched[way] += self._step.is_search
            if self.memory.count(way.item) > self._had:
                del self._planner.searched[way]
        if self._step and self._replans and self._is_stale(self._step):
            self._think()
        for _ in range(3):
            if self._work is None:
                self._think()
            try:
                return next(self._work or iter([{}]))
            except StopIteration:
                self._failures = 0
                if self._script and self._step is self._script[0] and not self._step.is_search:
                    self._script.popleft()
            except SkillFailed as failure:
                self._fail(str(failure))
                if self._work:
                    continue
            self._work = self._step = None
            if self._planner.is_done():
                break
        return {}

    def _premises_of(self, step: Step) -> object:
        """What a plan rests on, as far as it is cheap to watch."""
        memory = self.memory
        counts, lying = memory.now.bag.counts, [each.name for each in memory.now.sightings if not each.is_mob]
        return counts.keys(), counts.get(step.item), self.needed.intersection(lying) - counts.keys()

    def _is_stale(self, step: Step) -> bool:
        if step.verb in ("craft", "smelt") or self._is_packing:  # for the moment, what it owns is in no bag
            return False
        patience = _RETHINK_OUTDOORS if step.is_search and step.height is None else _RETHINK_TICKS
        return self.memory.tick - self._planned_at > patience or self._premises_of(step) != self._premises

    def _think(self) -> None:
        self._planned_at = self.memory.tick
        step = self._next_planned() if self._replans else self._next_scripted()
        if step is None:
            self._step, self._work = None, iter([{} for _ in range(20)])
            return
        self._is_bound_below = step.height is not None or (
            self.memory.is_underground and not step.is_outdoors
        )
        self._had, self._marked = self.memory.count(step.item), step
        self._premises, last, self._step = self._premises_of(step), self._step, step
        if self._work and last and step.verb == "pick up" and self._will_gather(last, step.item):
            self._step = last
        elif self._work is None or last is None or _gist(last) != _gist(step):
            self._work = self._perform(step)
            self._say(str(step))

    def _will_gather(self, step: Step, item: str) -> bool:
        """Mining and hunting end by picking up their own drops."""
        is_near = self.memory.nearest_entity([item], False)[1] < _LEAVING
        return step.verb in ("mine", "hunt") and step.item == item and not step.is_search and is_near

    def _next_planned(self) -> Step | None:
        try:
            self.plan, self.failure = self._planner.plan(), None
        except NoPlan as reason:
            self.failure = str(reason)
            return None
        self.needed = {each.item for root in self.plan.roots for each in root.all()}
        return self.plan.next_step(not self.memory.is_underground)

    def _next_scripted(self) -> Step | None:
        """The first plan's steps in turn. Only where to find a source is decided on the spot."""
        if not self.plan.roots and self._next_planned():
            steps = self.plan.steps
            outdoors = [step for step in steps if step.is_ready and step.is_outdoors]
            self._script.extend(outdoors + [step for step in steps if step not in outdoors])
        if not self._script:
            self.failure = self.failure or "its one plan has run out"
            return None
        step = self._script[0]
        if step.way and step.way.source:
            step.is_search = self._planner.must_search(step.way)
        return step

    def _perform(self, step: Step) -> Iterator[Action]:
        skills, way = self.skills, step.way
        if way is None:
            yield from skills.collect(step.item, ticks=_ENDLESS)
        elif way.verb == "craft":
            yield from skills.craft(step.item, step.batches)
        elif way.verb == "smelt":
            yield from skills.smelt(step.item, min(step.batches, 64), step.fuel, step.furnaces)
        elif way.verb == "grow":
            same = [each.count for each in self.plan.steps if each.way is way and each.is_ready]
            yield from skills.grow(step.item, sum(same) if self._replans else step.count, ticks=_ENDLESS)
        else:
            if step.is_search or way.verb == "hunt" or self.memory.nearest(way.source)[1] > _LEAVING:
                yield from self._pack_table()
            if step.is_search:
                yield from skills.explore(way.source, step.height, ticks=_ENDLESS)
            elif way.verb == "hunt":
                yield from skills.attack(way.source)
            else:
                same = [each.batches for each in self.plan.steps if each.way is way and each.is_ready]
                yield from skills.mine(
                    way.source, sum(same) if self._replans else step.batches, ticks=_ENDLESS
                )

    def _pack_table(self) -> Iterator[Action]:
        tables = self._knowledge.stations[Station.TABLE]
        for table in tables:
            is_carried = any(each in self.memory.now.bag.counts for each in tables)
            if (
                not is_carried
                and table in self._knowledge.labels
                and self.memory.nearest(table)[1] < STATION_EFFORT
            ):
                self._is_packing = True
                try:
                    yield from self.skills.mine(table, ticks=400)
                finally:
                    self._is_packing = False

    def _fail(self, reason: str) -> None:
        """A way that fails gets dearer, and after several failures in a row it moves elsewhere."""
        self._say(f"failed: {reason}")
        step, self._work, self._step, self._failures = self._step, None, None, self._failures + 1
        if step and step.way:
            self._planner.setbacks[step.way] += _SETBACK_TICKS
        if self._script and self._failures % 6 == 0:
            self._script.popleft()
        if self._failures % 3 == 0:
            self._work = self.skills.explore(ticks=100)

    def _say(self, text: str) -> None:
        if not self.log or self.log[-1].text != text:
            self.log.append(Entry(self.memory.tick, text))


def _gist(step: Step) -> object:
    return step.verb, step.item, step.way, step.is_search, step.height
