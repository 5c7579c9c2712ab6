"""Solves the suite's tasks with the env's discrete actions alone. It reads the world, but never writes to it.

A plan is a generator of the names of actions.
"""

import itertools
import math

import numpy as np


class Solver:
    def __init__(self, world):
        self.world, self.player = world, world.players[0]
        self.middle = np.floor(world.spawn_point).astype(int)

    def find(self, block, depth=0):
        """The middles of such blocks in the yard, the lowest and nearest first."""
        ids = self.world.blocks(corner := self.middle - (7, depth, 7), np.add(corner, (14, 4, 14)))
        found = np.argwhere(ids == self.world.label_names.index(block)) + corner + 0.5
        return sorted(found, key=lambda point: (point[1], self.range_to(point)))

    def range_to(self, point):
        return math.dist(point[::2], self.player.position[::2])

    def correction(self, point, slack=2.5, pitch_slack=None):
        """The action that brings the aim nearer to a point, or None."""
        x, y, z = np.subtract(point, self.player.eye_position)
        right = math.remainder(math.degrees(math.atan2(-x, z)) - self.player.yaw, 360)
        down = math.degrees(math.atan2(-y, math.hypot(x, z))) - self.player.pitch
        if abs(right) > slack + 1e-6:
            size = "spin" if abs(right) > 35 else "turn" if abs(right) > 10 else "aim"
            return f"{size} {'right' if right > 0 else 'left'}"
        if abs(down) > (pitch_slack or slack) + 1e-6:
            return f"{'look' if abs(down) > 10 else 'aim'} {'down' if down > 0 else 'up'}"
        return None

    def aim(self, point):
        while action := self.correction(point):
            yield action

    def stride(self, point):
        before = self.player.position
        yield (action := self.correction(point, 10, 180) or "forward")
        if action == "forward" and self.range_to(before) < 0.2:  # something is in the way
            yield from ["jump forward", "jump forward"]
            if self.range_to(before) < 0.5:
                yield from ["turn right"] * 5 + ["forward"] * 2

    def walk(self, point, near):
        while self.range_to(point) > near:
            yield from self.stride(point)

    def gather(self, item):
        while drops := [drop for drop in self.world.entities("item") if drop.stack[0] == item]:
            yield from (
                self.stride(drops[0].position) if self.range_to(drops[0].position) > 0.8 else ["nothing"]
            )

    def dig(self, block, near=2.5):
        point = self.find(block)[0]
        yield from self.walk(point, near)
        while self.world.block(point) == block:
            yield self.correction(point) or "attack"

    def mine(self, block, item=None, count=1):
        while self.player.inventory.count(item or block) < count:
            yield from self.dig(block)
            yield from self.gather(item or block)

    def at(self, station, *actions):
        yield from self.walk(self.find(station)[0], 3.5)
        yield from actions

    def smelt(self, item):
        yield from self.at("furnace")
        yield from itertools.repeat(f"smelt {item}")

    def kill(self, mob, spare=False):
        while mobs := self.world.entities(mob):
            x, y, z = min((each.position for each in mobs), key=self.range_to)
            distance, tall = self.range_to((x, y, z)), mob in ("shambler", "slinger", "puffcap")
            point = (x, y + (1 if tall else 0.5), z)
            others = [each for each in self.world.entities("#animals") if spare and each not in mobs]
            if action := self.correction(point, 8, 10 if distance < 4 and not tall else 25):
                yield action
            elif mob == "puffcap":  # its fuse leaves no time for a wasted blow
                yield "attack" if distance < 2.6 else "forward"
            elif distance > 3 or any(self.in_the_way(each, distance) for each in others):
                yield "forward"
            else:
                yield "charge" if distance > 2 and mob != "shambler" else "attack"

    def in_the_way(self, mob, distance):
        return self.range_to(mob.position) < distance + 1 and not self.correction(mob.position, 35, 180)

    def place(self, *cells):
        """Each on top of the block below it."""
        for cell in cells:
            yield from self.aim(self.middle + cell + (0.5, 0, 0.5))
            yield "use"

    def tend(self, animal):
        (mob,) = self.world.entities(animal)
        while True:
            point = np.add(mob.position, (0, 0.8, 0))
            yield self.correction(point, 8, 8) or ("use" if self.range_to(point) < 2.5 else "forward")

    def shoot(self, animal):
        (mob,) = self.world.entities(animal)
        while True:
            yield from self.walk(mob.position, 3)
            yield from self.aim(np.add(mob.position, (0, 0.8, 0)))
            yield from ["use"] * 5 + ["nothing"] * 2

    def parry(self, monster):
        (mob,) = self.world.entities(monster)
        while True:
            yield self.correction(mob.position, 35, 180) or "use"

    def till(self, count):
        for _ in range(count):
            top = np.add(self.find("dirt", depth=1)[0], (0, 0.5, 0))
            yield from self.walk(top, 2)
            yield from self.aim(top)
            yield "use"

    def grow(self):
        yield from ["slot 2", "use", "slot 3"] + ["use"] * 5 + ["attack"]
        yield from self.gather("wheat")

    def tower(self, height):
        yield from ["look down"] * 5
        while self.player.position[1] < self.middle[1] + height or not self.player.on_ground:
            yield "jump and use" if len(self.find("cobblestone")) < height else "nothing"


def plan(name, world):
    s = Solver(world)
    planks, sticks = "craft planks", "craft stick"
    ring = [(x, 0, z) for x in (-1, 0, 1) for z in (-1, 0, 1) if x or z]
    plans = {
        "mine_log": lambda: [s.mine("oak_log")],
        "mine_dirt": lambda: [s.mine("dirt", count=2)],
        "mine_sand": lambda: [s.mine("sand", count=2)],
        "mine_stone": lambda: [s.mine("stone", "cobblestone", 3)],
        "mine_coal": lambda: [s.mine("coal_ore", "coal")],
        "mine_iron": lambda: [s.mine("iron_ore", count=2)],
        "mine_diamond": lambda: [["slot 2"], s.mine("diamond_ore", "diamond")],
        "mine_obsidian": lambda: [s.mine("obsidian")],
        "break_melon": lambda: [s.dig("melon", 4)],
        "break_pumpkin": lambda: [s.dig("pumpkin", 4)],
        "break_bookshelf": lambda: [s.dig("bookshelf", 4)],
        "craft_planks": lambda: [[planks]],
        "craft_stick": lambda: [[planks, sticks]],
        "craft_crafting_table": lambda: [s.mine("oak_log"), [planks, "craft crafting_table"]],
        "craft_torch": lambda: [s.mine("coal_ore", "coal"), ["craft torch"]],
        "craft_wooden_pickaxe": lambda: [
            [planks] * 3 + [sticks, "craft crafting_table", "look down", "look down"],
            ["place crafting_table", "craft wooden_pickaxe"],
        ],
        "craft_stone_sword": lambda: [s.at("crafting_table", planks, sticks, "craft stone_sword")],
        "craft_furnace": lambda: [s.at("crafting_table", "craft furnace")],
        "craft_chest": lambda: [s.at("crafting_table", planks, planks, "craft chest")],
        "craft_bread": lambda: [s.at("crafting_table", "craft bread")],
        "craft_iron_pickaxe": lambda: [s.at("crafting_table", planks, sticks, "craft iron_pickaxe")],
        "smelt_iron": lambda: [s.smelt("iron_ingot")],
        "smelt_glass": lambda: [s.smelt("glass")],
        "smelt_charcoal": lambda: [s.smelt("charcoal")],
        "smelt_beef": lambda: [s.place((0, 0, 2)), s.smelt("cooked_beef")],
        "smelt_gold": lambda: [s.mine("gold_ore"), s.mine("coal_ore", "coal"), s.smelt("gold_ingot")],
        "hunt_cow": lambda: [s.kill("cow", spare=True)],
        "hunt_pig": lambda: [s.kill("pig", spare=True)],
        "hunt_sheep": lambda: [s.kill("sheep", spare=True)],
        "hunt_chicken": lambda: [s.kill("chicken", spare=True)],
        "hunt_wool": lambda: [s.kill("sheep"), s.gather("white_wool")],
        "hunt_herd": lambda: [s.kill("#animals")],
        "fight_shambler": lambda: [s.kill("shambler")],
        "fight_slinger": lambda: [s.kill("slinger")],
        "fight_skitter": lambda: [s.kill("skitter")],
        "fight_puffcap": lambda: [s.kill("puffcap")],
        "fight_crowd": lambda: [s.kill("shambler")],
        "fight_unarmed": lambda: [s.kill("shambler")],
        "build_row": lambda: [s.place(*[(x, 0, 2) for x in (2, 1, -1, 0)])],
        "build_tower": lambda: [s.tower(4)],
        "build_wall": lambda: [s.place(*[(x, y, 2) for y in (0, 1) for x in (1, -1, 0)])],
        "build_floor": lambda: [s.place(*[(x, 0, z) for z in (3, 2, 1) for x in (1, -1, 0)])],
        "build_ring": lambda: [s.place(*sorted(ring, key=lambda cell: 0 in cell[::2]))],
        "build_steps": lambda: [s.place((0, 0, 2), (0, 1, 2), (0, 0, 1))],
        "build_lights": lambda: [s.place(*[(x, 0, 2) for x in (2, 1, 0, -1)])],
        "hunt_with_bow": lambda: [s.shoot("cow")],
        "fight_with_shield": lambda: [s.parry("slinger")],
        "farm_wool": lambda: [s.tend("sheep")],
        "farm_milk": lambda: [s.tend("cow")],
        "farm_soil": lambda: [s.till(3)],
        "farm_wheat": lambda: [s.till(1), s.grow()],
        "survive_night": lambda: [s.place((0, 0, 2)), s.aim(s.middle + np.array([0.5, 0.4, 2.5])), ["use"]],
        "survive_hunger": lambda: [["use"] * 10],
        "survive_flood": lambda: [itertools.repeat("jump forward")],
        "survive_heat": lambda: [["forward"] * 8],
        "survive_burial": lambda: [["attack"] * 10],
        "survive_shamblers": lambda: [s.tower(3)],
    }
    return itertools.chain(*plans[name](), itertools.repeat("nothing"))
