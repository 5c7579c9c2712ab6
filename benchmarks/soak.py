"""Random actions, commands, snapshots, files and resets in every scenario and the tile game, bounds checked.

It fails on any error but the refusal of a bad command, and on resident memory that keeps growing. A round
visits every game twice: in an env that lasts the whole run, and in a new one with random options.
"""

import faulthandler
import gc
import itertools
import mmap
import os
import pickle
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

os.environ["MATTOCK_BOUNDS_CHECK"] = "1"  # read when the engine is imported

import numpy as np
import psutil
import tyro

import mattock
import mattock.mmo as nmmo
from mattock.content import load_content
from mattock.envs.options import OBSERVATIONS
from mattock.envs.registry import MMO, SCENARIOS, load_scenario
from mattock.jit import as_numpy
from mattock.jit.lowering import BOUNDS_CHECK

MOVES_IN_A_VISIT = 40
MOST_GROWTH = 10  # megabytes, from the second quarter of the run to the last
LEAST_ROUNDS = 100  # to judge memory
LARGEST_PICTURE, VIEW_DISTANCES = (200, 120), (4, 32, 64)

COMMANDS = (
    "give {players} {item} {count}",
    "replaceitem entity {players} {slot} {item}",
    "replaceitem entity @s weapon {tool}",
    "clear {players} {item}",
    "summon {mob} {near}",
    "summon {mob} {near} {{Health:3f,Motion:[1.5,2.0,-3.0]}}",
    "summon item {near} {{Item:{{id:{item},Count:1b}}}}",
    "setblock {near} {block} {placing}",
    "setblock {near} {restless}",
    "setblock {near} chest{{Items:[{{Slot:0b,id:coal,Count:9b}}]}}",
    "fill {near} {near} {block} {filling}",
    "fill {near} {near} {restless}",
    "tp {targets} {near}",
    "tp {players} {far}",
    "teleportbiome @s {biome} ~ ~ ~",
    "kill {targets}",
    "time set {time}",
    "weather {weather}",
    "effect give {targets} {effect} {count} 2",
    "effect clear {targets}",
    "gamerule {rule} {flag}",
    "difficulty {difficulty}",
    "spawnpoint @a {near}",
    "execute as {targets} at @s run setblock ^ ^ ^2 {block}",
    "execute at @r unless block {near} air run summon {mob} ~ ~2 ~",
)
WORDS = {
    "players": ("@s", "@p", "@a", "@r"),
    "targets": ("@s", "@r", "@e[limit=9]", "@e[type=item]", "@e[type=!player,sort=random,limit=3]"),
    "count": ("1", "7", "64", "200"),
    "slot": ("weapon", "weapon.offhand", "armor.head", "hotbar.3", "inventory.26"),
    "tool": ("bow", "shield", "flint_and_steel", "water_bucket", "lava_bucket", "iron_hoe", "diamond_axe"),
    "restless": ("water", "lava", "sand", "tnt", "air", "oak_leaves", "furnace", "crafting_table"),
    "placing": ("replace", "keep", "destroy"),
    "filling": ("replace", "keep", "destroy", "hollow", "outline", "replace air"),
    "far": ("~300 90 ~-300", "~ 255 ~", "~ 0 ~", "~ -40 ~", "~ 400 ~", "29999990 80 -29999990", "0 70 0"),
    "time": ("day", "night", "midnight", "23999"),
    "weather": ("clear", "rain", "thunder 1"),
    "effect": ("poison", "regeneration", "speed", "resistance", "absorption", "fire_resistance"),
    "rule": ("keepInventory", "doMobSpawning", "mobGriefing", "doTileDrops", "doDaylightCycle"),
    "flag": ("true", "false"),
    "difficulty": ("peaceful", "easy", "normal", "hard"),
}
JUNK = ("", "nan", "1e999", "-1", "2147483648", "9" * 30, "~~", "^1", "@e[", "@q", "{", "[]", "é", "\0", "#")


def fill_cache(world: mattock.World) -> None:
    """A cache has a fixed size, but a page of it is resident only once used. That would look like a leak."""
    world.capture(LARGEST_PICTURE, view_distance=max(VIEW_DISTANCES))
    cache = world._state.cache
    for pool in cache.columns, cache.slots, cache.faces:
        as_numpy(pool).view(np.uint8)[:: mmap.PAGESIZE] |= 0


class Words:
    """Fills the blanks of a command."""

    def __init__(self, soak: "Soak") -> None:
        content, self.soak = load_content(), soak
        self.choices = WORDS | {
            "item": content.item_names[1:],
            "block": content.state_names,
            "mob": content.mob_names,
            "biome": content.biome_names,
        }

    def __getitem__(self, blank: str) -> str:
        if blank == "near":
            return " ".join(f"~{offset}" for offset in self.soak.rng.integers(-4, 5, 3))
        return self.soak.pick(self.choices[blank])


class Soak:
    def __init__(self, seed: int, folder: Path) -> None:
        self.rng, self.file = np.random.default_rng(seed), folder / "soak.world"
        self.words, self.counts, self.doing = Words(self), Counter[str](), "starting"
        self.lasting = {name: self.make_envs(name) for name in SCENARIOS}
        self.lasting_tiles = mattock.make_vec(MMO, worlds=2, threads=2, config={"MAP_N": 8})
        for envs in *self.lasting.values(), self.lasting_tiles:
            envs.reset(seed=self.seed())
        for envs in self.lasting.values():
            for world in envs.worlds:
                fill_cache(world)

    def pick(self, choices: Sequence[Any]) -> Any:
        return choices[self.rng.integers(len(choices))]

    def seed(self) -> int:
        return int(self.rng.integers(2**31))

    def round(self) -> None:
        for name, lasting in self.lasting.items():
            self.visit(name, lasting)
            with closing(self.make_envs(name)) as envs:
                envs.reset(seed=self.seed())
                self.visit(name, envs)
        self.visit_competition()
        self.visit_tile_game()

    def make_envs(self, name: str) -> Any:
        scenario = load_scenario(name)
        extras = [each for each in OBSERVATIONS if each not in ("task", "index") and self.rng.random() < 0.4]
        players = min(self.pick((2, 3, 9)), scenario.max_players) if scenario.players > 1 else None
        options = {
            "worlds": self.pick((1, 2, 3)),
            "threads": self.pick((1, 2)),
            "players": players,
            "autoreset_mode": self.pick(("next_step", "same_step")),
            "observe": (*scenario.observe, *extras),
            "actions": self.pick(("discrete", "keyboard", "full")),
            "size": self.pick(((64, 64), (64, 64), (1, 1), (37, 23), (97, 50))),
            "view_distance": self.pick((8, 32, 48)),
            "frame_skip": self.pick((1, 4, 10)),
            "frame_stack": self.pick((1, 3)),
            "gray": self.pick((False, True)),
            "randomize": self.pick((False, True)),
            "split": self.pick(("train", "eval")),
            "max_ticks": self.pick((None, None, 150)),
        }
        self.doing = f"making {name} with {options}"
        self.counts["envs made"] += 1
        return mattock.make_vec(name, **options)

    def visit(self, name: str, envs: Any) -> None:
        envs.action_space.seed(self.seed())
        saved = envs.snapshot(0)
        moves = ["step"] * 14 + ["command"] * 14 + ["snapshot", "restore", "look", "file", "reset"]
        for _ in range(MOVES_IN_A_VISIT):
            move, index = self.pick(moves), int(self.rng.integers(len(envs.worlds)))
            self.doing = f"{move} in world {index} of {name} with {envs.options}"
            if move == "step":
                self.step(envs, times=self.pick((1, 3, 10)))
            elif move == "command":
                self.command(envs.worlds[index])
            elif move == "snapshot":
                saved = pickle.loads(pickle.dumps(envs.snapshot(index)))
                self.counts["snapshots"] += 1
            elif move == "restore":
                envs.restore(saved, index)
                assert envs.worlds[index].snapshot() == saved.world, "a restore gave another world"
                self.counts["restores"] += 1
            elif move == "look":
                self.look(envs.worlds[index])
            elif move == "file":
                self.save_and_load(envs.worlds[index])
            else:
                chosen = np.arange(envs.num_envs) // envs.players == index
                envs.reset(options={"reset_mask": chosen})
                self.counts["resets"] += 1

    def step(self, envs: Any, times: int) -> None:
        actions = envs.action_space.sample()
        for _ in range(times):  # held, so that blocks break and bows are drawn
            observations, rewards, terminated, truncated, _ = envs.step(actions)
            assert np.isfinite(rewards).all(), f"the rewards were {rewards}"
            self.counts["steps"] += envs.num_envs
            self.counts["endings"] += int((terminated | truncated).sum())
        assert envs.observation_space.contains(observations), "an observation left its space"

    def command(self, world: mattock.World) -> None:
        words = self.pick(COMMANDS).format_map(self.words).split()
        if self.rng.random() < 0.3:
            words[self.rng.integers(len(words))] = self.pick([*JUNK, *words])
        text, before = " ".join(words), world.snapshot()
        self.doing = f"{text!r}, a {self.doing}"
        try:
            world.command(text, player=int(self.rng.integers(len(world.players))))
        except mattock.InputError:
            assert world.snapshot() == before, "a refused command changed the world"
            self.counts["commands refused"] += 1
        else:
            self.counts["commands run"] += 1

    def look(self, world: mattock.World) -> None:
        if self.rng.random() < 0.3:
            world.clear_cache()
        position = np.clip(world.players[0].position + self.rng.uniform(-20, 20, 3), -3e7, 3e7)
        camera = mattock.Camera(tuple(position), self.rng.uniform(-180, 180), self.rng.uniform(-90, 90))
        size = tuple(int(self.rng.integers(1, most)) for most in LARGEST_PICTURE)
        world.capture(size, camera=self.pick((camera, None)), view_distance=self.pick(VIEW_DISTANCES))
        self.counts["pictures"] += 1

    def save_and_load(self, world: mattock.World) -> None:
        world.save(self.file)
        loaded = mattock.World.load(self.file, mods=[mod.path for mod in world.mods])
        assert loaded.snapshot() == world.snapshot(), "a loaded world differs from the saved one"
        self.command(loaded)
        loaded.step([{"forward": 1, "use": 1}] * len(loaded.players), ticks=100)
        self.counts["files"] += 1

    def visit_competition(self) -> None:
        self.doing, envs = f"stepping {MMO}", self.lasting_tiles
        envs.action_space.seed(self.seed())
        for _ in range(MOVES_IN_A_VISIT):
            envs.step(envs.action_space.sample())
            self.counts["tile steps"] += envs.num_envs

    def visit_tile_game(self) -> None:
        keys = {
            "PLAYER_N": self.pick((2, 17, 64)),
            "NPC_N": self.pick((1, 32, 100)),
            "HORIZON": self.pick((20, 128)),
            "IMMORTAL": self.pick((False, True)),
            "DEATH_FOG_ONSET": self.pick((None, 10)),
            "COMBAT_SPAWN_IMMUNITY": self.pick((0, 20)),
        }
        self.doing = f"the tile game with {keys}"
        with nmmo.Batch(SmallWithEverything(**keys), worlds=2, threads=self.pick((1, 2))) as batch:
            batch.reset(self.seed())
            for _ in range(3 * MOVES_IN_A_VISIT):
                allowed = batch.sample_actions()
                wild = self.rng.integers(-3, self.pick((15, 500, 2**40)), allowed.shape)
                info = batch.step(np.where(self.rng.random(allowed.shape) < 0.1, wild, allowed))[-1]
                self.counts["tile steps"] += allowed[..., 0].size
                self.counts["tile endings"] += int(info["ended"].sum())
        env = nmmo.Env(SmallWithEverything(**keys))
        for _ in range(2):
            env.reset(seed=self.seed())
            space = env.action_space(env.agents[0])
            space.seed(self.seed())
            for _ in range(5):
                self.counts["tile steps"] += len(env.agents)
                env.step({agent: space.sample() for agent in env.agents})


class SmallWithEverything(nmmo.config.Small, nmmo.config.AllGameSystems):
    pass


def resident_megabytes() -> float:
    gc.collect()
    return psutil.Process().memory_info().rss / 1e6


def rounds(soak: Soak, minutes: float) -> Iterator[float]:
    """The memory after each round. The clock starts after the first, which may have to compile."""
    start, reported = time.monotonic(), -1
    for number in itertools.count(1):
        try:
            soak.round()
        except Exception as error:
            error.add_note(f"In round {number}: {soak.doing}")
            raise
        if number == 1:
            start = time.monotonic()
        elapsed, memory = (time.monotonic() - start) / 60, resident_megabytes()
        yield memory
        if (part := int(30 * elapsed / minutes)) > reported:
            print(
                f"{elapsed:5.1f} min  round {number:4}  {memory:6.1f} MB  {soak.counts['steps']:11,} steps",
                flush=True,
            )
            reported = part
        if elapsed >= minutes:
            return


def main(minutes: float = 30, seed: int = 0) -> None:
    """The same seed makes the same moves, so a failure can be had again."""
    assert BOUNDS_CHECK, "the engine was imported before its bounds checks were asked for"
    faulthandler.enable()
    with tempfile.TemporaryDirectory() as folder:
        soak = Soak(seed, Path(folder))
        memory = list(rounds(soak, max(minutes, 1e-3)))
    print(", ".join(f"{count:,} {name}" for name, count in sorted(soak.counts.items())))
    if len(memory) < LEAST_ROUNDS:
        print(f"No crash. Memory was NOT judged: that takes {LEAST_ROUNDS} rounds, not {len(memory)}")
        return
    quarters = [np.median(part) for part in np.array_split(memory, 4)]
    print(f"Median MB in each quarter: {np.round(quarters, 1).tolist()}; the peak was {max(memory):.1f}")
    if (growth := quarters[3] - quarters[1]) > MOST_GROWTH:
        sys.exit(f"Memory grew by {growth:.1f} MB, and flat means {MOST_GROWTH} at most")
    print(f"No crash, and memory is flat: {growth:+.1f} MB from the second quarter to the last")


if __name__ == "__main__":
    tyro.cli(main)
