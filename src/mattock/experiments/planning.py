"""Sets the declarative agent a goal, on the worlds of an evaluation."""

import itertools
import math
import os
import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from mattock import checks
from mattock.agents import DeclarativeAgent, Planning
from mattock.agents.declarative.goals import read_goal, require_obtainable, usual_ticks
from mattock.agents.declarative.knowledge import knowledge_of
from mattock.agents.declarative.senses import XRAYS
from mattock.content import load_content
from mattock.content.mod_folders import ModPaths, find_mods
from mattock.envs.episodes import draw_eval_seed
from mattock.experiments.recordings import record_episodes
from mattock.experiments.stages import Sandbox
from mattock.llm import ModelConfig
from mattock.progress import Report, silent
from mattock.tasks import Has, Step
from mattock.world import Event, World

if TYPE_CHECKING:
    from mattock.agents.language.proposals import Proposal

MOST_TICKS = 1_728_000  # a day of play
_HALF_HOUR = 36_000

Watcher = Callable[[World, DeclarativeAgent], None]


def unseen_world(seed: int, **settings: Any) -> World:
    """That of an evaluation's episode."""
    return World(draw_eval_seed(np.random.default_rng(checks.env_seed(seed))), **settings)


@dataclass(frozen=True)
class Death:
    tick: int
    cause: str


@dataclass(frozen=True)
class Attempt:
    seed: int
    world_seed: int
    success: bool
    ticks: int
    deaths: list[Death]
    stopped_at: str | None  # what it was doing, if the time ran out
    first_held: dict[str, int]  # the tick for each item
    seconds: float  # of processor time, for the agent and the world together


@dataclass(frozen=True)
class Errand:
    """A goal, and the terms on which it is pursued. What cannot be obtained is refused at once."""

    planning: Planning
    max_ticks: int = 0  # by default half an hour of play, or more for a goal that is sure to need it
    mods: ModPaths = ()
    counts: dict[str, int] = field(init=False)

    def __post_init__(self) -> None:
        checks.integer("max_ticks", self.max_ticks, 0, MOST_TICKS)
        checks.choice("xray", self.planning.xray, XRAYS)
        knowledge = knowledge_of(load_content(self.mods))
        object.__setattr__(self, "counts", read_goal(knowledge, self.planning.goal))
        require_obtainable(knowledge, self.counts)
        usual = usual_ticks(knowledge, self.counts) / _HALF_HOUR
        halves = 1 if usual <= 1 else math.ceil(2 * usual)
        object.__setattr__(self, "max_ticks", self.max_ticks or min(halves * _HALF_HOUR, MOST_TICKS))

    def __str__(self) -> str:
        return ", ".join(name if count == 1 else f"{count} {name}" for name, count in self.counts.items())

    def play(self, seed: int) -> Iterator[tuple[World, DeclarativeAgent, Sequence[Event]]]:
        """Pauses in each tick, with the last one's events, once the agent has chosen; and at the end."""
        world = unseen_world(seed, mods=self.mods)
        planning = self.planning
        agent = DeclarativeAgent(
            world, self.counts, xray=planning.xray, replan=planning.replan, hints=planning.hints
        )
        events: Sequence[Event] = ()
        for tick in range(self.max_ticks + 1):
            action = agent.act()
            yield world, agent, events
            if agent.is_done or tick == self.max_ticks:
                return
            events = world.step(action)

    def attempt(self, seed: int, watch: Watcher | None = None) -> Attempt:
        first_held, deaths, bag, started = dict[str, int](), list[Death](), None, None
        for tick, (world, agent, events) in enumerate(self.play(seed)):
            deaths += [Death(tick, event.object) for event in events if event.kind == "die"]
            started = started or time.process_time()  # after any compiling
            if bag is not agent.memory.now.bag:
                bag = agent.memory.now.bag
                first_held |= {item: tick for item in bag.counts if item not in first_held}
            if watch:
                watch(world, agent)
        seconds, stopped_at = time.process_time() - (started or 0), None if agent.is_done else agent.doing
        return Attempt(seed, world.seed, agent.is_done, tick, deaths, stopped_at, first_held, seconds)

    def record(self, seeds: range, folder: str | os.PathLike[str], report: Report = silent) -> list[Path]:
        """The same episodes again, as demonstrations."""
        wanted = [(Has(name), count) for name, count in self.counts.items()]

        def is_done(_: Sandbox, step: Step) -> Any:
            return np.all([has(step) >= count for has, count in wanted], axis=0)

        members = {"__doc__": f"Obtain {self}.", "max_ticks": self.max_ticks}
        scenario = type("Obtain", (Sandbox,), members | {"reward": is_done, "terminated": is_done})
        options = {"mods": [mod.path for mod in find_mods(self.mods)]}
        return record_episodes(
            self.planning,
            folder,
            scenario,
            env_options=options,
            episodes=len(seeds),
            seed=seeds.start,
            report=report,
        )


def ask_for_goal(
    request: str, model_config: ModelConfig, mods: ModPaths, folder: Path
) -> tuple["Proposal", Path]:
    """What a model makes of a request in words, and the new file in `folder` that logs it."""
    from mattock.agents.language.proposals import interpret_request  # these need the `llm` extra
    from mattock.llm import Model

    log = next(
        path for number in itertools.count() if not (path := folder / f"ask_{number:03}.jsonl").exists()
    )
    with Model(model_config, log) as model:
        return interpret_request(model, knowledge_of(load_content(mods)), request), log


def summarise(errand: Errand, attempts: Sequence[Attempt]) -> dict[str, Any]:
    """A failure counts as endless in `median_ticks`, which is None if half or more fail."""
    median = statistics.median(each.ticks if each.success else math.inf for each in attempts)
    return {
        "goal": errand.counts,
        "max_ticks": errand.max_ticks,
        "xray": errand.planning.xray,
        "success_rate": statistics.fmean(each.success for each in attempts),
        "median_ticks": median if median < math.inf else None,
        "episodes": [asdict(each) for each in attempts],
    }
