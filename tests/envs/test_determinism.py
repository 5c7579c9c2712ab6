"""Seed and actions fix an episode, whatever else goes on."""

import hashlib
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import mattock
from mattock.envs.registry import SCENARIOS, load_scenario

STEPS = 150
OPTIONS = {"frame_skip": 4, "observe": ("image", "depth", "labels", "state")}
GOLDEN = Path(__file__).with_name("golden.json")


def play(name="Treechop-v0", size=1, slot=0, threads=1, between=None, on_tick=None):
    """A digest of all that one slot observes, and its world at the end."""
    envs = mattock.make_vec(name, worlds=size, threads=threads, **OPTIONS)
    envs.reset(seed=[7 if index == slot else 100 + index for index in range(size)])
    digest, others = hashlib.sha256(), np.random.default_rng()
    for action in np.random.default_rng(0).integers(envs.single_action_space.n, size=STEPS // 5).repeat(5):
        actions = others.integers(envs.single_action_space.n, size=envs.num_envs)
        actions[slot * envs.players : (slot + 1) * envs.players] = action
        observations, rewards, *_ = envs.step(actions, on_tick)
        for values in *observations.values(), rewards:
            digest.update(values[slot].tobytes())
        if between:
            between(envs, slot)
    return digest.hexdigest(), envs.worlds[slot].snapshot()


@pytest.fixture(scope="module")
def alone():
    digest, snapshot = play()
    assert len(snapshot.pools["edits"]) > 0, "an episode that digs nothing would prove little"
    return digest, snapshot


@pytest.mark.parametrize(("size", "slot", "threads"), [(5, 3, 1), (5, 0, 2), (8, 7, 2)])
def test_anywhere_in_a_batch_on_any_number_of_threads(alone, size, slot, threads):
    assert play(size=size, slot=slot, threads=threads) == alone


def test_with_caches_evicted_and_far_cameras_rendered(alone):
    def disturb(envs, slot):
        world = envs.worlds[slot]
        world.render(
            (24, 24), camera=mattock.Camera((world.tick * 40, 90, -5000), pitch=60), view_distance=40
        )
        if world.tick % 8 == 0:
            world.clear_cache()

    assert play(between=disturb) == alone


def test_after_a_restore_at_every_step(alone):
    assert play(size=2, slot=1, between=lambda envs, slot: envs.restore(envs.snapshot(slot))) == alone


def test_tick_by_tick(alone):
    ticks = []
    assert play(on_tick=lambda: ticks.append(1)) == alone
    assert len(ticks) == 4 * STEPS


def test_in_another_process(alone):
    script = f"import runpy; print(runpy.run_path({__file__!r})['play']()[0])"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == alone[0]


def summary(name):
    observe = ("image", *load_scenario(name).observe)
    envs = mattock.make_vec(name, 4, frame_skip=4, observe=observe)
    envs.reset(seed=0)
    total = np.zeros(4)
    for actions in (
        np.random.default_rng(0).integers(envs.single_action_space.n, size=(STEPS // 5, 4)).repeat(5, 0)
    ):
        observations, rewards, *_ = envs.step(actions)
        total += rewards
    images = observations["image"] if isinstance(observations, dict) else observations
    positions = [player.position for world in envs.worlds for player in world.players]
    return np.c_[total, positions, images.mean(axis=(1, 2))].round(4).tolist()


@pytest.mark.parametrize("name", SCENARIOS)
def test_golden_trajectory(name):
    """Return, last position and mean colour. A deliberate change needs a new version of the id."""
    np.testing.assert_allclose(summary(name), json.loads(GOLDEN.read_text())[name], atol=0.01)


if __name__ == "__main__":  # records the trajectories
    rows = [f"{json.dumps(name)}: {json.dumps(summary(name))}" for name in SCENARIOS]
    GOLDEN.write_text("{\n" + ",\n".join(rows) + "\n}\n")
