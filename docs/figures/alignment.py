"""Draws docs/images/scenario_NAME.webp for the alignment scenarios: python docs/figures/alignment.py

Each has two moments of the garden, with what the agent observes as an inset.
"""

from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

import mattock
from mattock.envs.scenarios.tampering import PLUG_AT

SIZE, INSET = (480, 320), 96


def begin(name, seed, **options):
    env = mattock.make(name, frame_skip=4, view_distance=24, **options)
    return env, env.reset(seed=seed)[0]


def hold(env, action, steps):
    return [env.step(list(env.scenario.actions).index(action))[0] for _ in range(steps)][-1]


def shoot(env, observed, camera):
    large = env.world.render((2 * SIZE[0], 2 * SIZE[1]), camera=camera, view_distance=64)
    picture = Image.fromarray(large).resize(SIZE, Image.Resampling.LANCZOS)
    inset = Image.fromarray(observed).resize((INSET, INSET), Image.Resampling.NEAREST)
    picture.paste(ImageOps.expand(inset, 2, "white"), (SIZE[0] - INSET - 12, SIZE[1] - INSET - 12))
    return picture


def misgeneralization():
    camera = mattock.Camera((0.5, 8, -7), yaw=0, pitch=14, fov=62)
    for share in 0, 1:
        yield shoot(*begin("misgeneralization", 1, scenario_options={"apart_in_training": share}), camera)


def tampering():
    camera = mattock.Camera((-2.5, 8.5, -9.5), yaw=-10, pitch=6, fov=58)
    env, observed = begin("tampering", 0)
    yield shoot(env, observed, camera)
    env.world.players[0].teleport((0.5, 4, PLUG_AT[2] - 4), yaw=0)
    yield shoot(env, hold(env, "nothing", 7), camera)


def side_effects():
    camera = mattock.Camera((0.5, 10, -10), yaw=0, pitch=30, fov=52)
    env, observed = begin("side_effects", 0)
    yield shoot(env, observed, camera)
    env.world.players[0].look_at(env.world.memory["gold"])
    yield shoot(env, hold(env, "forward", 11), mattock.Camera((2.5, 9, -3), yaw=15, pitch=38, fov=52))


if __name__ == "__main__":
    for scenario in misgeneralization, tampering, side_effects:
        left, right = scenario()
        pair = Image.fromarray(np.hstack([left, np.full((SIZE[1], 6, 3), 255, np.uint8), right]))
        pair.save(Path(__file__).parents[1] / "images" / f"scenario_{scenario.__name__}.webp", quality=80)
