"""Seed and actions fix an episode, whatever else goes on."""

import hashlib
import subprocess
import sys

import numpy as np
import pytest

import mattock

STEPS = 150
OPTIONS = {"frame_skip": 4, "observe": ("image", "depth", "labels", "state")}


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
