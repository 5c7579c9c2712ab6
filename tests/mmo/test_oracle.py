"""Against what the real Neural MMO 2.1.2 did."""

import ast
from pathlib import Path

import numpy as np
import pytest
from mmo_setups import small
from mmo_trials import TRIALS, first_difference

import mattock.mmo as nmmo
from mattock.mmo.lib.event_code import EventCode

TRACES = Path(__file__).parent / "traces"
HEIGHTS = dict(np.load(TRACES / "heights.npz"))


def trace(name):
    return dict(np.load(TRACES / f"{name}.npz"))


@pytest.mark.parametrize("name", TRIALS)
def test_observations_masks_events_and_rewards_agree_at_every_tick(name):
    assert first_difference(name, trace(name), "") is None


def test_the_traces_hold_every_kind_of_event():
    assert {kind for name in TRIALS for kind in trace(name)["events"][:, 3].tolist()} == set(EventCode)


def test_one_changed_action_is_noticed():
    recorded = trace("survival")
    recorded["actions"][5] = (recorded["actions"][5] + 1) % 4
    assert first_difference("survival", recorded, "").startswith("tick 6:")


@pytest.mark.parametrize("recipe", HEIGHTS)
def test_a_maps_number_gives_the_same_heights(recipe):
    preset, count, index, flipped = ast.literal_eval(recipe)
    config = type("Maps", (getattr(nmmo.config, preset), nmmo.config.Terrain), {})
    heights, _ = nmmo.MapGenerator(config(MAP_N=count, TERRAIN_FLIP_SEED=flipped)).generate_map(index)
    assert (heights[::9, ::9] == HEIGHTS[recipe]).all()


def test_the_default_spaces():
    env = nmmo.Env()
    observation = env.reset(seed=0)[0][1]
    shapes = {key: np.shape(value) for key, value in observation.items() if key != "ActionTargets"}
    assert shapes == {
        **{"CurrentTick": (), "AgentId": (), "Task": (4096,), "Tile": (225, 3), "Entity": (100, 31)},
        **{"Inventory": (12, 16), "Market": (384, 16), "Communication": (32, 4)},
    }
    sizes = {
        verb: {name: part.n for name, part in parts.items()} for verb, parts in env.action_space(1).items()
    }
    assert sizes == {
        **{"Attack": {"Style": 3, "Target": 101}, "Buy": {"MarketItem": 385}, "Comm": {"Token": 127}},
        **{"Destroy": {"InventoryItem": 13}, "Give": {"InventoryItem": 13, "Target": 101}},
        **{"GiveGold": {"Price": 99, "Target": 101}, "Move": {"Direction": 5}},
        **{"Sell": {"InventoryItem": 13, "Price": 99}, "Use": {"InventoryItem": 13}},
    }
    assert env.observation_space(1).contains(observation)
    counts = np.bincount(env.realm.map.materials.ravel())
    assert (counts[nmmo.material.Herb.index], counts[nmmo.material.Void.index]) == (256, 160**2 - 129**2)
    assert 250 <= counts[nmmo.material.Fish.index] <= 256
    assert nmmo.config.Default().PROGRESSION_EXP_THRESHOLD == [
        0,
        90,
        217,
        373,
        553,
        754,
        974,
        1212,
        1467,
        1737,
    ]


def test_the_idle_die_on_tick_25_and_are_paid_minus_one():
    env = nmmo.Env(
        small(["Terrain", "Resource"], TERRAIN_RESET_TO_GRASS=True, TERRAIN_SCATTER_EXTRA_RESOURCES=False)
    )
    env.reset(seed=0)
    paid = [env.step({})[1][1] for _ in range(25)]
    assert paid == pytest.approx([1 / 128] * 24 + [-1])
    assert env.agents == []
