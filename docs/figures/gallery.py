"""Draws the pictures of docs/gallery.md: python docs/figures/gallery.py"""

from pathlib import Path

import numpy as np
from PIL import Image

import mattock
from mattock import Camera

FOLDER, SIZE = Path(__file__).parents[1] / "images" / "gallery", (560, 315)
VIEWS = {
    "plains": Camera((-132, 75, -31), 180, 12),
    "forest": Camera((-33, 80, 4), 45, 12),
    "birch_forest": Camera((120, 78, -95), 270, 12),
    "taiga": Camera((225, 76, -207), 45, 12),
    "desert": Camera((-58, 74, -215), 0, 12),
    "mountains": Camera((-259, 120, -432), 180, -8),
    "swamp": Camera((41, 71, -5), 135, 12),
    "snowy": Camera((264, 79, -216), 225, 12),
    "beach": Camera((-717, 75, 227), 315, 12),
    "river": Camera((43, 90, -490), 90, 30),
    "ocean": Camera((55, 71, 105), 90, 12),
    "under_water": Camera((40, 57, 105), 90, 10),
    "lava": Camera((-153.5, 14.6, 94.5), 315, 8),
}


def new_world(time=5000, **options):
    world = mattock.World(seed=1, spawn_mobs=False, **options)
    world.time = time
    return world


def save(name, world, camera, size=SIZE):
    """Drawn at twice the size, to smooth the edges."""
    image = world.render((2 * size[0], 2 * size[1]), camera=camera, view_distance=128)
    Image.fromarray(image).reduce(2).save(FOLDER / f"{name}.webp", quality=72)


def cave():
    world, camera = new_world(), Camera((-43.5, 25.6, -133.5), 315, 8)
    low = np.array(camera.position, int) + np.array((2, -6, 2))
    air = world.blocks(low, low + np.array((20, 9, 20))) == 0
    floors = np.argwhere(air[:, 1:] & ~air[:, :-1]) + low + (0, 1, 0)
    for cell in floors[:: len(floors) // 6]:
        world.set_block(cell, "torch")
    save("cave", world, camera)


def camp():
    world = new_world(time=14500, biome="plains")
    x, z = -132, -42

    def ground(east, south):
        return x + east, world.surface_height(x + east, z + south), z + south

    blocks = ["furnace[lit=true]", "crafting_table", "campfire", "torch", "torch"]
    for block, place in zip(blocks, [(-3, 0), (-2, 0), (0, 2), (3, -3), (-4, -4)], strict=True):
        world.set_block(ground(*place), block)
    for mob, place in {"shambler": (4, -5), "slinger": (-2, -7), "skitter": (5, -2)}.items():
        world.summon(mob, np.add(ground(*place), (0.5, 0, 0.5)), yaw=20)
    world.players[0].teleport(np.add(ground(1, 0), (0.5, 0, 0.5)), yaw=-130)
    world.players[0].give("iron_sword")
    save("night", world, Camera(np.add(ground(0, 7), (0, 3, 0)), 180, 12))
    world.time, world.weather = 5000, "rain"
    save("rain", world, VIEWS["swamp"])


def mobs():
    for name in new_world().mob_names:
        world = new_world(terrain="flat")
        world.summon(name, (0.5, 4, -9.5), yaw=35)
        scale = 1.4 if name in ("stoker", "stilter") else 1
        save(name, world, Camera((0.5, 4 + 1.5 * scale, -9.5 + 4 * scale), 180, 9, fov=35), (280, 280))


FOLDER.mkdir(parents=True, exist_ok=True)
for view, eye in VIEWS.items():
    save(view, new_world(), eye)
cave()
camp()
mobs()
