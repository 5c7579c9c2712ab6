"""Makes the pictures of docs/mmo-replays.md, and prints its figures: python docs/figures/mmo_replays.py"""

import io
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image
from playwright.sync_api import sync_playwright

import mattock.mmo as nmmo
from mattock.mmo.diorama import Diorama
from mattock.mmo.replay import Replay
from mattock.mmo.scripted import baselines
from mattock.mmo.viewer import serve_replays

sys.path.insert(0, str(Path(__file__).parents[2] / "tests"))
from browsing import Tab, launch

IMAGES = Path(__file__).parents[1] / "images"
BOTS = ["Fisher", "Herbalist", "Prospector", "Carver", "Alchemist", "Melee", "Range", "Mage"]


def record(preset, ticks, **settings):
    """A replay, and the seconds that recording added to a tick."""
    players = {"PLAYERS": [getattr(baselines, name) for name in BOTS]}
    env = nmmo.Env(type("Config", (preset, nmmo.config.AllGameSystems), players | settings)(), seed=1)
    env.reset(seed=1)
    replay, spent = Replay(env.realm.setting()), 0.0
    for _ in range(ticks):
        started = time.process_time()
        replay.append(env.realm.scene())
        spent += time.process_time() - started
        env.step({})
    return replay, spent / ticks


def frame_time(replay, follow):
    diorama, scenes = Diorama(replay.setting), [replay[index] for index in range(100)]
    diorama.draw(scenes[0], follow=follow)
    started = time.process_time()
    for scene in scenes:
        diorama.draw(scene, follow=follow)
    return (time.process_time() - started) / len(scenes)


def liveliest(replay, start, stop):
    """The tick and the agent with the most fighting in sight, and the most items."""

    def interest(scene, agent):
        near = scene.entities[np.abs(scene.entities[:, 2:4] - agent[2:4]).max(axis=1) <= 5, 0]
        fights = scene.attacks[np.isin(scene.attacks[:, :2], near).all(axis=1)]
        return 4 * len(set(fights[:, 2])) + 2 * len(fights) + (scene.items[:, 2] == agent[0]).sum()

    return max(
        (interest(scene, agent), scene.tick, int(agent[0]))
        for scene in (replay[index] for index in range(start, stop))
        for agent in scene.entities
        if agent[0] > 0 and agent[0] in scene.attacks[:, 0]
    )[1:]


def make_pictures(folder):
    replay, _ = record(nmmo.config.Medium, 200, DEATH_FOG_ONSET=32, DEATH_FOG_SPEED=0.2)
    tick, agent = liveliest(replay, 60, 110)
    views = [Diorama(replay.setting).draw(replay[tick], follow=follow) for follow in (None, agent)]
    Image.fromarray(np.hstack(views)).save(IMAGES / "mmo_diorama.webp", quality=80)
    replay.save(folder / "bots.replay")
    with sync_playwright() as playwright, serve_replays([folder / "bots.replay"], "127.0.0.1", 0) as server:
        page = (tab := Tab(launch(playwright), server.url, (1300, 780))).page
        page.wait_for_selector("#tick")
        page.select_option("#agents", str(agent))
        for index in tick - 1, tick:
            page.fill("#scrubber", str(index))
            page.wait_for_timeout(500)
        Image.open(io.BytesIO(page.screenshot())).save(IMAGES / "mmo_viewer.webp", quality=80)
        assert not tab.errors, tab.errors


def print_figures(folder):
    for preset, ticks in (nmmo.config.Medium, 1024), (nmmo.config.Large, 128):
        replay, cost = record(preset, ticks, IMMORTAL=True)
        replay.save(path := folder / "measured.replay")
        kilobytes = path.stat().st_size / ticks / 1000
        print(
            f"{preset.__name__}: {1000 * cost:.2f} ms and {kilobytes:.1f} kB a tick;",
            f"{1000 * frame_time(replay, None):.0f} ms wide, {1000 * frame_time(replay, 1):.0f} ms close",
        )


with tempfile.TemporaryDirectory() as scratch:
    make_pictures(Path(scratch))
    print_figures(Path(scratch))
