"""The mods in examples/mods."""

from pathlib import Path

import numpy as np
import pytest
from scenes import GROUND, of_kind, quiet_world

import mattock

EXAMPLES = Path(__file__).parents[2] / "examples" / "mods"


@pytest.mark.parametrize(("block", "reward"), [("oak_log", 1), ("birch_log[axis=x]", 1), ("oak_planks", 0)])
def test_tree_reward_pays_whoever_breaks_a_log(block, reward):
    world = quiet_world(players=2, mods=EXAMPLES / "tree_reward")
    world.players[0].teleport((9.5, GROUND, 0.5))
    world.set_block((0, GROUND + 1, 2), block)
    assert len(of_kind(world.step([{}, {"attack": 1}], ticks=70), "break")) == 1
    assert world.outcome == ((0, reward), (False, False), {})
    world.step()
    assert world.outcome.rewards == (0, 0)


def test_tree_reward_pays_nobody_for_a_blast():
    world = quiet_world(mods=EXAMPLES / "tree_reward")
    world.fill((1, GROUND, 2), (1, GROUND + 1, 3), "oak_log")
    world.summon("puffcap", (0.5, GROUND, 2.5))
    assert "oak_log" in {event.object for event in of_kind(world.step(ticks=60), "break")}
    assert world.outcome.rewards == (0,)


def test_emberite_takes_the_place_of_stone_alone():
    plain, modded = mattock.World(seed=5), mattock.World(seed=5, mods=[EXAMPLES / "emberite"])
    before, after = (world.blocks((0, 0, 0), (63, 100, 63)) for world in (plain, modded))
    changed = before != after
    assert {plain.label_names[block] for block in before[changed]} == {"stone"}
    assert {modded.label_names[block] for block in after[changed]} == {"emberite_ore"}
    heights = np.nonzero(changed)[1]
    assert len(heights) > 16 * 15 and heights.min() >= 5 and heights.max() <= 40


def test_emberite_is_mined_smelted_and_made_into_a_pickaxe():
    world = quiet_world(mods=[EXAMPLES / "emberite"])
    player = world.players[0]
    for item, count in ("iron_pickaxe", 1), ("coal", 1), ("stick", 2):
        player.give(item, count)
    world.set_block((2, GROUND, 0), "furnace")
    world.set_block((-2, GROUND, 0), "crafting_table")
    for _ in range(3):
        world.set_block((0, GROUND + 1, 1), "emberite_ore")
        world.step({"attack": 1}, ticks=50)
    world.step({"forward": 1}, ticks=5)
    world.step({"smelt": ("emberite_ingot", 3)}, ticks=610)
    world.step({"smelt": "emberite_ingot"})
    world.step({"craft": "emberite_pickaxe", "equip": "emberite_pickaxe"})
    assert player.held_item == "emberite_pickaxe"
    world.set_block((0, GROUND + 1, 3), "stone")
    assert of_kind(world.step({"attack": 1}, ticks=3), "break")  # a diamond pickaxe takes 6


def test_low_gravity_gives_high_and_harmless_jumps_beside_a_plain_world():
    worlds, peaks = [quiet_world(), quiet_world(mods=EXAMPLES / "low_gravity")], [0, 0]
    for tick in range(80):
        for at, world in enumerate(worlds):
            assert world.step({"jump": tick == 0}) == []
            peaks[at] = max(peaks[at], world.players[0].position[1] - GROUND)
    assert peaks == pytest.approx([1.25, 5.0], abs=0.2)
    assert all(world.players[0].on_ground for world in worlds)
