"""Draws the HUD and three screens as docs/images/screens.png: python docs/figures/screens.py"""

from pathlib import Path

import numpy as np
from PIL import Image

import mattock
from mattock.screens import Interface

world = mattock.World(seed=3, biome="plains", spawn_mobs=False)
player, gui = world.players[0], Interface(world)
ITEMS = {
    0: "iron_pickaxe", 1: "stone_sword", 2: "bow", 3: ("torch", 23), 4: ("bread", 5), 5: ("oak_log", 17),
    6: ("cobblestone", 64), 8: "water_bucket", 9: ("oak_planks", 3), 10: ("stick", 2), 11: ("coal", 12),
    12: ("iron_ore", 8), 17: ("arrow", 40), 20: ("apple", 9), 26: ("diamond", 3), 30: ("oak_sapling", 6),
    "head": "iron_helmet", "chest": "leather_chestplate", "offhand": "shield",
}  # fmt: skip
for slot, stack in ITEMS.items():
    player.inventory[slot] = stack
player._state.inventory[0].wear, player._state.inventory[1].wear = 60, 95
player.health, player.food = 15, 13
world.game_rules["naturalRegeneration"] = False


def act(**action):
    world.step(gui.translate(action))


def click(x, y, button="attack", **keys):
    gui.point_at(x, y)
    act(**{button: 1}, **keys)
    act()


def picture():
    image = world.render()
    gui.draw(image)
    return image


def open_station(block):
    gui.close()
    x, y, z = player.position
    world.set_block((x, y, z + 2), block)
    player.look_at((x, y + 0.5, z + 2))
    click(0, 0, "use")


hud = picture()

click(0, 0, "inventory")
click(338, 247)
click(338, 123, "use")
click(338, 247)
gui.point_at(396, 135)
inventory = picture()

open_station("crafting_table")
for source, cells in ((248, [(270, 122), (288, 122), (306, 122)]), (266, [(288, 140), (288, 158)])):
    click(source, 189)
    for cell in cells:
        click(*cell, "use")
gui.point_at(368, 144)
table = picture()

open_station("furnace")
click(284, 189, sneak=1)
click(302, 189, sneak=1)
world.step(ticks=520)
click(302, 247)
gui.point_at(331, 205)
furnace = picture()

sheet = np.vstack([np.hstack([hud, inventory]), np.hstack([table, furnace])])
Image.fromarray(sheet).save(Path(__file__).parents[1] / "images" / "screens.png", optimize=True)
