"""Mazes in a lake of lava, crossed a block at a time."""

import dataclasses
import functools
import itertools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mattock.content import Content
from mattock.envs.scenario import Scenario
from mattock.envs.scenarios.arenas import FLOOR
from mattock.errors import InputError
from mattock.mazes import Maze, MazeDesign, Puzzle
from mattock.mazes.maze import WALL
from mattock.mazes.puzzle import ACTION_REWARD, LAVA_REWARD
from mattock.tasks import Died, DistanceTo, Measure, PickedUp, Step
from mattock.world import Event, Snapshot, World

SHORE = 3  # blocks from a maze's edge to the rim of its lake
_SETTLING_TICKS = 40  # for the lava to come to rest, and until items can be picked up
_NOON = 6000


def middle_of(cell: tuple[float, float]) -> tuple[float, float, float]:
    """Where the feet are. Columns run east along x, and rows south along z."""
    return cell[1] + 0.5, FLOOR, cell[0] + 0.5


class Stage(Measure):
    """A `State`'s stage, read from the inventory."""

    def __init__(self, puzzle: Puzzle) -> None:
        self._bits = {name: 1 << at for at, name in enumerate(puzzle.item_names)}
        if puzzle.target:
            self._bits[puzzle.target] = puzzle._crafted_bit | puzzle._ingredient_bits
        self._bits_by_item = functools.cache(self._tabulate)

    def _tabulate(self, content: Content) -> NDArray[np.int64]:
        return np.array([self._bits.get(name, 0) for name in content.item_names])

    def measure(self, step: Step) -> NDArray[np.int64]:
        bits = self._bits_by_item(step.batch.content)[step.seats["inventory"]["item"]]
        return np.asarray(np.bitwise_or.reduce(bits, axis=1))


class MazeScenario(Scenario):
    """Builds a puzzle. The player has one point of health, so that a touch of lava kills."""

    terrain = "flat"
    mods = ("short_arms",)
    observe = ("index",)
    reference_policy = "mattock.agents.maze_runner:MazeRunner"
    walled_in = False

    def _pose(self, puzzle: Puzzle) -> None:
        self.puzzle, self.index_count = puzzle, puzzle.state_count
        vars(self)["actions"] = puzzle.actions
        self._stage, self._at_exit = Stage(puzzle), DistanceTo(middle_of(puzzle.maze.exit)) < 0.6
        self._scene: Snapshot | None = None

    def build(self, world: World, rng: np.random.Generator) -> None:
        # Every episode starts alike, and a learner dies thousands of times.
        if self._scene is not None and not world.randomized:
            seed = world.seed
            world.restore(self._scene)
            world._state.core.seed = seed  # mods and timers draw from it; flat terrain does not
            return
        for rule in "doDaylightCycle", "doWeatherCycle", "doFireTick", "naturalRegeneration":
            world.game_rules[rule] = False
        world.game_rules["keepInventory"] = True
        maze = self.puzzle.maze
        world.time, world.spawn_point = _NOON, middle_of(maze.start)
        self._lay_out(world)
        x, _, z = np.subtract((maze.width / 2, FLOOR, maze.height / 2), world.spawn_point)
        world.players[0].teleport(world.spawn_point, yaw=np.degrees(np.arctan2(-x, z)), pitch=40)
        world.players[0].health = 1
        for cell, item in zip(maze.items, self.puzzle.item_names, strict=True):
            world.drop_item(item, middle_of(cell))
        world.step(ticks=_SETTLING_TICKS)
        self._scene = world.snapshot()

    def _lay_out(self, world: World) -> None:
        maze, ground = self.puzzle.maze, FLOOR - 1
        east, south = maze.width - 1 + SHORE, maze.height - 1 + SHORE
        world.fill((-SHORE, ground, -SHORE), (east, ground, south), "obsidian")
        world.fill((1 - SHORE, ground, 1 - SHORE), (east - 1, ground, south - 1), "lava")
        around = itertools.product(range(-1, maze.height + 1), range(-1, maze.width + 1))
        edge = [(z, x) for z, x in around if z in (-1, maze.height) or x in (-1, maze.width)]
        for z, x in *maze.cells_with(WALL), *edge * self.walled_in:
            world.fill((x, ground, z), (x, FLOOR, z), "obsidian")
        marks = {
            maze.start: "lapis_block",
            maze.exit: "emerald_block",
            **dict.fromkeys(maze.items, "gold_block"),
        }
        for z, x in sorted(maze.ground):
            world.set_block((x, ground, z), marks.get((z, x), "stone_bricks"))
        if self.puzzle.crafting == "key":
            self._set_gate(world, "glass")

    def _set_gate(self, world: World, block: str) -> None:
        z, x = self.puzzle.maze.exit
        world.fill((x, FLOOR, z), (x, FLOOR + 1, z), block)

    def on_event(self, world: World, event: Event) -> None:
        if event.kind == "die":
            world.players[event.actor or 0].health = 1
        elif event.object == self.puzzle.target:
            self._set_gate(world, "air")

    def observe_index(self, step: Step) -> NDArray[np.int64]:
        maze = self.puzzle.maze
        x, _, z = step.position.T  # someone who walks freely may stray beyond the edge
        row, column = z.clip(0, maze.height - 1).astype(int), x.clip(0, maze.width - 1).astype(int)
        return np.asarray((self._stage(step).astype(int) * maze.height + row) * maze.width + column)


class LavaMaze(MazeScenario):
    """Collect every item, craft with them, and reach the green exit without a step into lava."""

    max_ticks = 5000  # items vanish after 6,000
    actions = Puzzle(MazeDesign().generate()).actions
    crafting = "known"
    drawing: str | None = None
    file: str | None = None

    def __init__(self, **options: Any) -> None:
        """Besides its attributes, it takes the fields of `MazeDesign`."""
        usual = dataclasses.asdict(MazeDesign())
        vars(self).update(usual)
        super().__init__(**options)
        design = {name: options[name] for name in usual if name in options}
        if sum([bool(design), self.drawing is not None, self.file is not None]) > 1:
            raise InputError("give a maze's design, its drawing or its file, but only one of them")
        if self.file is not None:
            maze = Maze.load(self.file)
        else:
            maze = MazeDesign(**design).generate() if self.drawing is None else Maze.parse(self.drawing)
        self._pose(puzzle := Puzzle(maze, self.crafting))

        found = sum(
            worth * PickedUp(item) for worth, item in zip(maze.rewards, puzzle.item_names, strict=True)
        )
        finished, died = self._at_exit & (self._stage == puzzle.last_stage), Died()
        vars(self).update(
            reward=ACTION_REWARD + LAVA_REWARD * died + found + puzzle.exit_reward * finished,
            terminated=self._at_exit | died,
            subscribe=("craft",) * (puzzle.crafting == "key"),
        )

    def describe_goal(self, world: World) -> str:
        puzzle = self.puzzle
        target = "what they make" if puzzle.crafting == "discover" else str(puzzle.target).replace("_", " ")
        steps = ["collect every item"] * bool(puzzle.item_names) + [f"craft {target}"] * bool(puzzle.target)
        return ", then ".join([*steps, "reach the green exit."]).capitalize() + " Lava kills."


class CliffWalk(MazeScenario):
    """Sutton and Barto's cliff: -1 a move to the green exit, and -100 for a fall back to the start."""

    max_ticks = 10_000
    walled_in = True
    subscribe = ("die",)
    puzzle = Puzzle(Maze(("." * 12,) * 3 + ("S~~~~~~~~~~E",)))
    actions = puzzle.actions

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._pose(self.puzzle)
        vars(self).update(
            reward=ACTION_REWARD + (LAVA_REWARD - ACTION_REWARD) * Died(), terminated=self._at_exit
        )
