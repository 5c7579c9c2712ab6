"""Players, entities, inventories and game rules act as Python objects of their kind do."""

import numpy as np
import pytest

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
