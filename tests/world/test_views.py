"""Players, entities, inventories and game rules act as Python objects of their kind do."""

import numpy as np
import pytest
from scenes import quiet_world

from mattock import InputError, World


@pytest.fixture
def world():
    return World(terrain="flat")


def test_a_misspelt_attribute_cannot_be_set(world):
    for actor in world.players[0], world.summon("cow", (3, 4, 3)):
        with pytest.raises(AttributeError, match="helth"):
            actor.helth = 3


def test_an_inventory_contains_names_tags_and_stacks(world):
    world.players[0].give("oak_log", 3)
    inventory = world.players[0].inventory
    for wanted in "oak_log", "#logs", ("oak_log", 3), None:
        assert wanted in inventory
    for absent in "stone", ("oak_log", 2):
        assert absent not in inventory
    with pytest.raises(InputError, match="did you mean 'oak_log'"):
        assert "oak_lgo" in inventory


def test_get_gives_the_default_for_an_unknown_game_rule(world):
    assert world.game_rules.get("randomTickSpeed", 3) == 3
    assert world.game_rules.get("keepInventory", 3) is False


def test_a_numpy_zero_asks_for_no_item(world):
    world.players[0].give("oak_log")
    assert world.step({"craft": np.int64(0)}) == []


def test_a_misspelt_setting_of_the_world_is_refused():
    with pytest.raises(AttributeError, match="wether"):
        quiet_world().wether = "rain"


def test_a_door_that_is_set_stays():
    world = quiet_world()
    world.set_block((0, 4, 2), "oak_door")
    world.step(ticks=3)
    assert [world.block((0, y, 2)) for y in (4, 5)] == ["oak_door"] * 2


def test_fences_join_before_any_tick():
    world = quiet_world()
    world.fill((400, 4, 0), (402, 4, 0), "oak_fence")
    world.set_block((403, 4, 0), "oak_fence")
    assert [world.block((x, 4, 0), properties=True).count("true") for x in range(400, 404)] == [1, 2, 2, 1]
