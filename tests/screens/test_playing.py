"""Whole jobs, done with the camera and the buttons alone."""

import numpy as np
from cursor import FUEL, RAW, RESULT, bag, small_grid, table_grid
from scenes import GROUND

import mattock
from mattock.screens import Interface


def test_a_wooden_pickaxe_from_logs(desk):
    desk.hold(("oak_log", 3))
    desk.open()
    desk.drag(bag(0), small_grid(1, 1))
    for _ in range(3):
        desk.click(RESULT["inventory"])
    desk.click(bag(9))
    desk.deal(bag(9), [small_grid(0, 0), small_grid(1, 0)])
    desk.drag(RESULT["inventory"], bag(10))
    desk.deal(bag(9), [small_grid(row, column) for row in (0, 1) for column in (0, 1)])
    desk.drag(RESULT["inventory"], bag(0))
    desk.press("inventory")
    desk.press("use")
    assert desk.gui.screen is None and desk.events("place") == [("place", "crafting_table", 1)]
    desk.open("use")
    assert desk.gui.screen == "crafting_table"
    desk.deal(bag(9), [table_grid(0, column) for column in range(3)])
    desk.deal(bag(10), [table_grid(1, 1), table_grid(2, 1)])
    desk.drag(RESULT["crafting_table"], bag(0))
    desk.press("inventory")
    assert desk.inventory.counts() == {"wooden_pickaxe": 1, "oak_planks": 3, "stick": 2}
    assert [event[1:] for event in desk.events("craft")] == [
        *[("oak_planks", 4)] * 3,
        ("stick", 4),
        ("crafting_table", 1),
        ("wooden_pickaxe", 1),
    ]
    assert (desk.player.yaw, desk.player.pitch) == (0, 35)


def test_smelting_iron(desk):
    desk.inventory[8], desk.inventory[35] = ("iron_ore", 2), ("coal", 3)
    desk.visit("furnace")
    desk.drag((250 + 17 * 8, 247), RAW)  # the scripts' own spacing, which drifts
    desk.deal((250 + 17 * 8, 225), [FUEL])
    for _ in range(400):
        desk.act({})
    desk.drag(RESULT["furnace"], bag(0))
    assert desk.inventory.counts() == {"iron_ingot": 2, "coal": 2}
    assert desk.events("store", "smelt", "take") == [
        ("store", "iron_ore", 2),
        ("store", "coal", 1),
        *[("smelt", "iron_ingot", 1)] * 2,
        ("take", "iron_ingot", 2),
    ]
    assert {event.actor for events in desk.results for event in events} == {0}


def craft_planks(gui):
    """Between two ticks."""
    gui.translate({"inventory": 1})
    for point in bag(0), small_grid(0, 0), RESULT["inventory"]:
        gui.point_at(*point)
        gui.translate({"attack": 1})
        gui.translate({})


class Carpentry(mattock.Scenario):
    terrain, observe = "flat", ("inventory",)
    reward = mattock.tasks.Crafted("oak_planks")

    def build(self, world, rng):
        world.players[0].give("oak_log")


def test_a_scenario_rewards_a_craft_once_and_in_its_own_world():
    envs = mattock.make_vec(Carpentry, num_envs=2)
    envs.reset(seed=0)
    world = envs.unwrapped.worlds[1]
    craft_planks(Interface(world))
    assert [envs.step(np.zeros(2, int))[1].tolist() for _ in range(2)] == [[0, 4], [0, 0]]
    envs.reset(seed=0)
    craft_planks(gui := Interface(world))
    envs.reset(seed=0)
    assert envs.step(np.zeros(2, int))[1].tolist() == [0, 0]
    assert gui.screen is None and world.players[0].inventory.counts() == {"oak_log": 1}
    assert not world.entities("item")


def test_a_mod_hears_of_a_craft(tmp_path):
    (tmp_path / "mod.py").write_text(
        "from mattock import mods\n\n@mods.on('craft')\ndef pay(game, event):\n"
        "    game.reward(event.actor, event.count)\n"
    )
    world = mattock.World(terrain="flat", players=2, mods=[tmp_path])
    world.players[1].give("oak_log")
    craft_planks(Interface(world, player=1))
    assert world.command("/time set day") == []
    assert [event[:4] for event in world.step()] == [("craft", 1, "oak_planks", 4)]
    assert world.outcome.rewards == (0, 4) and world.step() == []


def test_rewinding_neither_doubles_items_nor_reports_what_was_undone(desk):
    desk.hold("oak_log")
    saved = desk.world.snapshot()
    craft_planks(desk.gui)
    desk.world.restore(saved)
    assert desk.gui.screen is None and desk.world.snapshot() == saved
    assert desk.world.step() == [] and desk.player.position == (0.5, GROUND, 0.5)
