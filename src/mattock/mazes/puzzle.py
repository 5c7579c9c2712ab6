"""A maze with its rules: what lies in it, what is to be crafted, and what each state's number means."""

import math
from typing import Any, NamedTuple

from mattock import checks
from mattock.errors import InputError
from mattock.mazes.maze import MOVES, Cell, Maze

CRAFTING = ("known", "discover", "key", "none")
ACTION_REWARD, LAVA_REWARD = -1, -100

_RECIPES = {  # the game's own, by the number of ingredients
    "sugar": ("sugar_cane",),
    "flint_and_steel": ("iron_ingot", "flint"),
    "mushroom_stew": ("red_mushroom", "bowl", "brown_mushroom"),
}
_DECOYS = ("pumpkin_pie", "torch")
_TREASURES = (
    *("diamond", "emerald", "gold_ingot", "apple", "lapis_lazuli", "redstone", "bread", "carrot"),
    *("golden_apple", "melon_slice", "cookie", "book", "compass", "clock", "feather", "bone"),
    *("string", "leather", "paper", "wheat", "potato", "brick", "clay_ball", "snowball"),
    *("arrow", "bow", "shears", "bucket", "gold_nugget", "iron_nugget", "gunpowder", "glass_bottle"),
)


class State(NamedTuple):
    cell: Cell
    stage: int  # bit i is set once item i is collected, and the next bit once the target is crafted


class Puzzle:
    """The first items, up to three, are the target's ingredients. With no item there is no crafting."""

    def __init__(self, maze: Maze, crafting: str = "known") -> None:
        if not isinstance(maze, Maze):
            raise InputError(f"a Puzzle takes a Maze, such as MazeDesign().generate(), not {maze!r}")
        crafting, count = checks.choice("crafting", crafting, CRAFTING), len(maze.items)
        self.maze, self.crafting = maze, crafting if count else "none"
        self.target = None if self.crafting == "none" else list(_RECIPES)[min(count, len(_RECIPES)) - 1]
        self.ingredients = _RECIPES[self.target] if self.target else ()
        self.item_names = (*self.ingredients, *_TREASURES)[:count]

        crafts = [self.target] if self.target else []
        if self.crafting == "discover":
            crafts = sorted([*_RECIPES, *_DECOYS])
        self.actions: dict[str, dict[str, Any]] = {way: {f"move{way}": 1} for way in MOVES}
        self.actions |= {f"craft {item}": {"craft": item} for item in crafts}

        self._ingredient_bits = 2 ** len(self.ingredients) - 1
        self._crafted_bit = 2**count * bool(self.target)
        self.last_stage = 2**count - 1 + self._crafted_bit
        self.state_count = (self.last_stage + 1) * maze.width * maze.height
        # More than a walk down every corridor and back costs, so that finishing always beats giving up.
        self.exit_reward = 100 * math.ceil(2 * len(maze.ground) / 100)
        self.total_reward = sum(maze.rewards) + self.exit_reward

    def index_of(self, state: State) -> int:
        (row, column), stage = state
        return (stage * self.maze.height + row) * self.maze.width + column

    def state_of(self, index: int) -> State:
        stage, place = divmod(int(index), self.maze.width * self.maze.height)
        return State(divmod(place, self.maze.width), stage)

    def held(self, stage: int) -> list[str]:
        """What is in the inventory."""
        names = [name for bit, name in enumerate(self.item_names) if stage >> bit & 1]
        if self.target and stage & self._crafted_bit:
            return [self.target, *(name for name in names if name not in self.ingredients)]
        return names
