"""Scenarios for what can be played but is no env: free play, a task file, a saved world, and guests."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mattock.envs.registry import engine_of
from mattock.envs.scenario import Scenario
from mattock.envs.scenarios.survival import Survival
from mattock.errors import InputError
from mattock.experiments.guests import seat_guests
from mattock.world import Snapshot, World
from mattock.world.world import MAX_PLAYERS

_ENDLESS = 2**62


class Sandbox(Scenario):
    """Do as you like. There is no goal and no end."""

    spawn_mobs = True
    max_ticks = _ENDLESS
    actions = Survival.actions


class Scene(NamedTuple):
    """A starting point, apart from any scenario's rules."""

    goal: str
    start: Callable[[int], Snapshot]  # from a world's seed
    players: int = 1
    max_ticks: int = _ENDLESS
    options: dict[str, Any] = {}  # of the env


def free_play() -> Scene:
    return Scene(str(Sandbox.__doc__), lambda seed: World(seed).snapshot())


def task_file(path: Path) -> Scene:
    """Set as `MinecraftSim` sets it, so every key of the file counts."""
    from mattock.simulator import MinecraftSim
    from mattock.simulator.callbacks import load_callbacks_from_config
    from mattock.simulator.task_files import read_task_file

    task, sim = read_task_file(path), MinecraftSim(callbacks=load_callbacks_from_config(path))

    def start(seed: int) -> Snapshot:
        sim.reset(seed=seed)
        return sim.world.snapshot()

    return Scene(task.get("text") or "", start, max_ticks=task.get("time_limit") or _ENDLESS)


def saved_world(path: Path, mods: Any, texture_pack: str | None) -> Scene:
    world = World.load(path, mods, texture_pack)
    saved, options = world.snapshot(), {"mods": [mod.path for mod in world.mods]}
    return Scene("Carry on in a saved world.", lambda _: saved, len(world.players), options=options)


def set_in(scene: Scene, rules: type[Scenario], players: int | None) -> type[Scenario]:
    """The actions, observations and rewards of `rules`, in another place and with no early end."""
    if players is not None and players < scene.players:
        raise InputError(f"this world has {scene.players} players, so it cannot be played by {players}")

    def build(self: Scenario, world: World, rng: np.random.Generator) -> None:
        seat_guests(world, scene.start(world.seed))

    members = {"build": build, "describe_goal": lambda *_: scene.goal, "max_ticks": scene.max_ticks}
    members |= {"terminated": None, "subscribe": (), "timer": None}
    return _variant(rules, players or scene.players, members)


def with_guests(scenario: type[Scenario], players: int | None) -> type[Scenario]:
    """In a scenario for one, the others start as copies of that one."""
    if scenario.players > 1 or players in (None, 1) or not engine_of(scenario).is_native:
        return scenario

    def build(self: Scenario, world: World, rng: np.random.Generator) -> None:
        scenario.build(self, world, rng)
        seat_guests(world, world.snapshot(), originals=1)

    return _variant(scenario, players or 1, {"build": build})


def _variant(scenario: type[Scenario], players: int, members: dict[str, Any]) -> type[Scenario]:
    return type(scenario.__name__, (scenario,), members | {"players": players, "max_players": MAX_PLAYERS})
