"""Slips that would otherwise pass in silence."""

import numpy as np
import pytest

import mattock
from mattock.policy import RandomPolicy
from mattock.tasks import Broke, Has


class Gift(mattock.Scenario):
    terrain = "flat"
    observe = ("state",)
    max_ticks = 3
    sticks = 1
    reward = Has("stick") == 3
    terminated = Has("stick") != 3
    reference_policy = RandomPolicy

    def build(self, world, rng):
        world.players[0].give("stick", self.sticks)


@pytest.mark.parametrize(("options", "score"), [({}, 0), ({"sticks": 3}, 3)])
def test_scenario_options_and_equality(options, score):
    assert (
        mattock.evaluate("scripted", Gift, episodes=1, env_options={"scenario_options": options}).score
        == score
    )


def test_an_unknown_scenario_option():
    with pytest.raises(mattock.InputError, match="did you mean 'sticks'"):
        mattock.make(Gift, scenario_options={"stick": 3})


@pytest.mark.parametrize(("name", "meant"), [("max_tick", "'max_ticks'"), ("rewards", "'reward'")])
def test_a_misspelt_member(name, meant):
    with pytest.warns(UserWarning, match=meant):
        type("Room", (mattock.Scenario,), {name: 5})


def test_a_measure_without_its_brackets():
    with pytest.raises(mattock.InputError, match=r"Broke\(\)"):
        type("Room", (mattock.Scenario,), {"reward": Broke})


def test_reset_options():
    envs = mattock.make_vec(Gift, 2)
    envs.reset(options={"world_seed": 3})
    assert [world.seed for world in envs.worlds] == [3, 3]
    for env in envs, mattock.make(Gift):
        with pytest.raises(mattock.InputError, match="did you mean 'world_seed'"):
            env.reset(options={"worldseed": 3})


def test_a_policy_denied_what_it_observes():
    with pytest.raises(mattock.InputError, match="needs to observe state, blocks"):
        mattock.evaluate("scripted", "treechop", env_options={"observe": ("image",)})


@pytest.mark.parametrize("place", [(0, 70, 0), (7, 64, 8), (-9, 3, 23), (1_000_008, 252, -17)])
def test_nearby_blocks_are_those_of_the_world(place):
    env = mattock.make("treechop", observe=("blocks",))
    env.reset(seed=0)
    env.world.set_block(np.add(place, (8, -1, 8)), "oak_stairs[half=top]")
    env.world.players[0].teleport(place)
    seen = env.restore(env.snapshot())["blocks"]
    expected = env.world.blocks(np.subtract(place, (8, 6, 8)), np.add(place, (8, 6, 8)))
    assert (seen.transpose(2, 0, 1) == expected).all()


@pytest.mark.parametrize("copy", [True, False])
def test_nearby_blocks_follow_edits_and_survive_scribbling(copy):
    env = mattock.make(Gift, observe=("blocks",), copy=copy, scenario_options={"sticks": 3})
    env.reset(seed=0)[0]["blocks"][:] = 7
    assert env.step(0)[0]["blocks"][6:].max() == 0
    env.world.set_block((2, 5, 0), "stone")
    assert env.world.label_names[env.step(0)[0]["blocks"][7, 8, 10]] == "stone"
