"""Draws each scenario as docs/images/scenario_NAME.webp: python docs/figures/scenarios.py

The large picture looks over the player's shoulder, and the inset is what the agent observes.
"""

import tempfile
from pathlib import Path

import av
import numpy as np
from PIL import Image, ImageOps

import mattock
from mattock.envs.registry import load_scenario

SIZE, INSET = (640, 300), 128
# The seed, the steps that the scripted player plays first, and the camera's turn around the player.
SHOTS = {
    "treechop": (0, 6, 30),
    "navigate": (0, 75, 25),
    "hunt": (0, 12, 25),
    "combat": (2, 12, 35),
    "obtain_diamond": (3, 5, 25),
    "survival": (1, 40, 25),
}


def stage(name, seed, steps):
    """An env at the moment of its picture, and the agent's image."""
    env = name.replace("_", "")
    has_script = load_scenario(env).reference_policy is not None
    senses = ("image", "state", "blocks", "mobs", *["task"] * (name == "navigate"))
    envs = mattock.make_vec(env, 1, observe=senses, frame_skip=4)
    seen, _ = envs.reset(seed=seed)
    if has_script:
        policy = mattock.load_policy("scripted", envs)
        state = policy.initial_state(1)
        for step in range(steps):
            actions, state = policy.act(seen, state, np.array([step == 0]))
            seen = envs.step(actions)[0]
    else:
        if name == "survival":
            envs.worlds[0].time = 11_900  # sunset
        for _ in range(steps):
            seen = envs.step([0])[0]
    return envs.worlds[0], seen["image"][0]


def draw(name, seed, steps, turn):
    world, observed = stage(name, seed, steps)
    camera = world.players[0].chase_camera(distance=5, pitch=14, turn=turn)
    large = world.render((2 * SIZE[0], 2 * SIZE[1]), camera=camera, view_distance=96)
    picture = Image.fromarray(large).resize(SIZE, Image.Resampling.LANCZOS)
    inset = Image.fromarray(observed).resize((INSET, INSET), Image.Resampling.NEAREST)
    picture.paste(ImageOps.expand(inset, 2, "white"), (SIZE[0] - INSET - 12, SIZE[1] - INSET - 12))
    return picture


if __name__ == "__main__":
    for name, seconds in ("commons", 6), ("duel", 1.3):
        with tempfile.TemporaryDirectory() as folder:
            mattock.record_video(["scripted"], f"{folder}/film.mp4", name, seconds=seconds, size=(720, 360))
            with av.open(f"{folder}/film.mp4") as film:
                *_, last = film.decode(video=0)
        last.to_image().save(Path(__file__).parents[1] / "images" / f"scenario_{name}.webp", quality=80)
    for name, shot in SHOTS.items():
        draw(name, *shot).save(Path(__file__).parents[1] / "images" / f"scenario_{name}.webp", quality=80)
