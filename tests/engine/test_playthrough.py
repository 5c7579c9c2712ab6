"""From empty hands to a diamond pickaxe. The bot may read the world, but acts only through `World.step`."""

import heapq
import math

import numpy as np
import pytest

import mattock
from mattock.content import load_content

SIDES = ((1, 0), (-1, 0), (0, 1), (0, -1))
RADIUS = 24  # of the land that the bot surveys
RULES = load_content().rules.blocks.array


def blocks_where(states):
    """Which block ids have such a state."""
    return np.bincount(RULES["block"], states) > 0


CUBE, FLUID, FALLS = blocks_where(RULES["cube"]), blocks_where(RULES["fluid"]), blocks_where(RULES["falls"])
SOLID = blocks_where(RULES["collision"]["stop"] > RULES["collision"]["start"])
IN_THE_WAY = FLUID | blocks_where(RULES["hardness"] < 0) | SOLID & ~CUBE


class Survey:
    """The land around a place, and the ways to walk and tunnel through it."""

    def __init__(self, world, feet):
        x, y, z = feet
        self.low = np.array([x - RADIUS, 0, z - RADIUS])
        self.ids = world.blocks(self.low, (x + RADIUS, y + 16, z + RADIUS))
        self.unsafe = IN_THE_WAY[self.ids] | np.roll(FALLS[self.ids], -1, axis=1)
        for axis in range(3):
            self.unsafe |= np.roll(FLUID[self.ids], 1, axis) | np.roll(FLUID[self.ids], -1, axis)
            np.moveaxis(self.unsafe, axis, 0)[[0, 1, -2, -1]] = True

    def moves(self, feet):
        """Where each step leads, and the blocks to clear for it, from the top down."""
        x, y, z = feet
        options = [((x, y - 1, z), [(x, y - 1, z)])]
        for east, south in SIDES:
            column = {rise: (x + east, y + rise, z + south) for rise in range(-1, 3)}
            options.append((column[0], [column[1], column[0]]))
            options.append((column[1], [(x, y + 2, z), column[2], column[1]]))
            options.append((column[-1], [column[1], column[0], column[-1]]))
        for (x, y, z), cells in options:
            if not any(self.unsafe[cell] for cell in cells) and CUBE[self.ids[x, y - 1, z]]:
                yield (x, y, z), [cell for cell in cells if SOLID[self.ids[cell]]]

    def route(self, start, wanted):
        """A greedy A* search for steps that end by digging into one of the wanted block ids."""
        start = tuple((start - self.low).tolist())
        goals = np.argwhere(wanted[self.ids] & ~self.unsafe & np.roll(CUBE[self.ids], 1, axis=1))
        goals = goals[np.abs(goals - start).sum(axis=1).argsort()[:8]]
        queue, seen = [(0, 0, start, [])], {start}
        while queue:
            _, cost, feet, steps = heapq.heappop(queue)
            for onward, cells in self.moves(feet):
                longer = [*steps, (onward + self.low, [cell + self.low for cell in cells])]
                if onward in cells and wanted[self.ids[onward]]:
                    return longer
                if onward not in seen:
                    seen.add(onward)
                    spent, left = cost + 1 + len(cells), np.abs(goals - onward).sum(axis=1).min()
                    heapq.heappush(queue, (spent + 3 * left, spent, onward, longer))
        raise AssertionError("there is no way to what the bot needs")


class Bot:
    def __init__(self, world):
        self.world, self.player, self.events = world, world.players[0], []

    @property
    def feet(self):
        return np.floor(self.player.position).astype(int)

    def act(self, ticks=1, **action):
        assert self.world.tick < 40_000, "the bot is stuck"
        self.events += self.world.step(action, ticks)

    def turn_along(self, direction):
        x, y, z = direction
        pitch, yaw = math.degrees(math.atan2(-y, math.hypot(x, z))), math.degrees(math.atan2(-x, z))
        return pitch - self.player.pitch, math.remainder(yaw - self.player.yaw, 360)

    def dig(self, cell):
        while SOLID[self.world.blocks(cell, cell).item()]:
            self.act(
                camera=self.turn_along(cell + 0.5 - self.player.eye_position), attack=1, equip="#pickaxes"
            )

    def walk_to(self, cell):
        """True if it got there."""
        for _ in range(40):
            stop = self.player.position + 2.2 * np.array(self.player.velocity)  # where it would slide to
            miss = (cell + 0.5 - stop) * (1, 0, 1)
            if np.linalg.norm(miss) > 0.12:
                self.act(camera=self.turn_along(miss), forward=1, jump=cell[1] > self.feet[1])
            elif self.player.on_ground and (self.feet == cell).all():
                self.act(ticks=2)
                return True
            else:
                self.act()
        return False

    def gather(self, item, count, block=None):
        wanted = blocks_where(load_content().state_mask(block or item))
        while self.player.inventory.count(item) < count:
            for feet, cells in Survey(self.world, self.feet).route(self.feet, wanted):
                for cell in cells:
                    self.dig(cell)
                if not self.walk_to(feet):
                    break
            self.act(ticks=12)  # to pick it up

    def craft(self, item, batches=1):
        before = self.player.inventory.count(item)
        self.act(craft=(item, batches))
        assert self.player.inventory.count(item) > before, f"no {item} from {self.player.inventory}"

    def set_up(self, station):
        """Craft it, and place it in a niche."""
        self.craft(station)
        survey = Survey(self.world, self.feet)
        for niche, cells in survey.moves(tuple(self.feet - survey.low)):
            is_taken = any(self.world.block(cell + survey.low) == "crafting_table" for cell in cells)
            if niche[1] >= self.feet[1] and not is_taken and self.player.inventory.count(station):
                for cell in cells:
                    self.dig(cell + survey.low)
                floor = niche + survey.low + (0.5, 0, 0.5)
                self.act(camera=self.turn_along(floor - self.player.eye_position), place=station)


@pytest.mark.parametrize(("seed", "biome"), [(0, "forest"), (1, "taiga"), (2, "birch_forest")])
def test_from_empty_hands_to_a_diamond_pickaxe(seed, biome):
    world = mattock.World(seed, biome=biome, difficulty="peaceful", spawn_mobs=False)
    bot, inventory = Bot(world), world.players[0].inventory
    assert inventory.counts() == {}

    bot.gather("#logs", 8)
    bot.craft("#planks", 8)
    bot.craft("stick", 3)
    bot.set_up("crafting_table")
    bot.craft("wooden_pickaxe")

    bot.gather("cobblestone", 14, "stone")
    bot.set_up("crafting_table")
    bot.craft("stone_pickaxe", 2)

    bot.gather("iron_ore", 3)
    bot.set_up("crafting_table")
    bot.set_up("furnace")
    bot.act(smelt=("iron_ingot", 3), ticks=600)
    bot.act(smelt="iron_ingot")
    bot.craft("iron_pickaxe")

    bot.gather("diamond", 3, "diamond_ore")
    bot.set_up("crafting_table")
    bot.craft("diamond_pickaxe")

    assert inventory.count("diamond_pickaxe") == 1
    assert not [event for event in bot.events if event.kind == "die"]
