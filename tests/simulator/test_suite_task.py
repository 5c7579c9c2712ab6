"""The suite's tasks in MineStudio's simulator."""

from contextlib import closing

import pytest
from envs.suite_solver import plan

import mattock
from mattock.envs.scenarios.suite import Tasks
from mattock.simulator import MinecraftSim
from mattock.simulator.callbacks import MinecraftCallback, SuiteTaskCallback
from mattock.tasks import SUITE


def make(tasks):
    options = {"obs_size": (32, 18), "render_size": (64, 36), "view_distance": 16}
    return closing(MinecraftSim("env", callbacks=[SuiteTaskCallback(tasks)], **options))


def press(sim, keys):
    """As a step of four ticks in the env. The rewards, and the last transition."""
    turn, rewards = [angle / 4 for angle in keys.get("camera", (0, 0))], []
    for _ in range(4):
        transition = sim.step(sim.noop_action() | keys | {"camera": turn})
        rewards.append(transition[1])
        if transition[2]:
            break
    return rewards, transition


@pytest.mark.parametrize("name", ["mine_coal", "hunt_pig", "build_steps"])
def test_success_pays_once_and_terminates(name):
    with make(name) as sim:
        obs, info = sim.reset()
        assert (obs["task"], info["success"]) == ({"name": name, "text": SUITE[name].instruction}, False)
        assert info["inventory"][0]["type"] == sim.world.players[0].held_item
        total, terminated, steps = 0, False, plan(name, sim.world)
        while not terminated:
            rewards, (obs, _, terminated, _, info) = press(sim, Tasks.actions[next(steps)])
            total += sum(rewards)
        assert (total, info["success"], obs["task"]["name"]) == (1, True, name)
        assert sim.step(sim.noop_action())[1] == 0
        assert sim.reset()[1]["success"] is False


def test_a_loss_terminates_unpaid():
    with make("survive_heat") as sim:
        sim.reset()
        steps = [sim.step(sim.noop_action()) for _ in range(100)]
    assert (steps[0][2], steps[-1][2], sum(step[1] for step in steps)) == (False, True, 0)


def test_the_seed_draws_the_task():
    with make("craft") as sim:
        names = [sim.reset(seed=seed)[0]["task"]["name"] for seed in (0, 1, 2, 0)]
    assert names[0] == names[3]
    assert len(set(names)) > 1


def test_an_unknown_task_is_refused_at_construction():
    with pytest.raises(mattock.InputError, match="did you mean 'hunt_cow'"):
        SuiteTaskCallback("hunt_cows")


class Repeat(MinecraftCallback):
    """Holds each action for three more ticks."""

    def before_step(self, sim, action):
        self.action = action
        return action

    def after_step(self, sim, *transition):
        for _ in range(3):
            sim.env.step(self.action)
        return transition


@pytest.mark.parametrize("order", [1, -1])
def test_success_is_seen_when_another_callback_adds_ticks(make_sim, order):
    sim = make_sim(*[Repeat(), SuiteTaskCallback("break_melon")][::order])
    sim.reset()
    rewards = []
    for step in plan("break_melon", sim.world):
        keys = Tasks.actions[step]
        _, reward, terminated, _, info = sim.step(
            keys | {"camera": [a / 4 for a in keys.get("camera", (0, 0))]}
        )
        rewards.append(reward)
        if terminated or info["mine_block"]:
            break
    assert sum(rewards) + sum(sim.step({})[1] for _ in range(2)) == 1
