"""Build a hut, walk up to it, and save what the player and a free camera see."""

import sys
from pathlib import Path

from PIL import Image

import mattock

folder = Path(sys.argv[1] if len(sys.argv) > 1 else ".")
folder.mkdir(parents=True, exist_ok=True)
world = mattock.World(seed=0, terrain="flat")
world.fill((-3, 4, 6), (3, 7, 12), "oak_planks")
world.fill((-2, 4, 7), (2, 6, 11), "air")
world.fill((0, 4, 6), (0, 5, 6), "air")
world.set_block((2, 5, 6), "glass")
world.set_block((0, 4, 11), "torch")

player = world.players[0]
player.give("iron_shovel")
world.step({"forward": 1}, ticks=10)
for event in world.step({"attack": 1, "camera": (60, 0)}, ticks=20):
    print(event)

Image.fromarray(world.render()).save(folder / "first_person.png")
above = mattock.Camera((7, 9, -2), yaw=40, pitch=22)
Image.fromarray(world.render(camera=above)).save(folder / "from_above.png")
