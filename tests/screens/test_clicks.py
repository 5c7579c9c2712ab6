import random
from collections import Counter

import pytest
from cursor import (
    FEET,
    FUEL,
    HEAD,
    OFFHAND,
    OUTSIDE,
    RAW,
    RESULT,
    bag,
    chest,
    small_grid,
    table_grid,
)
from scenes import GROUND, facts, litter

SHIFT = "sneak", "attack"


@pytest.mark.parametrize(
    ("carried", "slot", "button", "carried_after", "slot_after"),
    [
        (None, ("dirt", 7), "attack", ("dirt", 7), None),
        (None, ("dirt", 7), "use", ("dirt", 4), ("dirt", 3)),
        (("dirt", 7), None, "attack", None, ("dirt", 7)),
        (("dirt", 7), None, "use", ("dirt", 6), ("dirt", 1)),
        (("dirt", 7), ("dirt", 60), "attack", ("dirt", 3), ("dirt", 64)),
        (("egg", 7), ("egg", 16), "use", ("egg", 7), ("egg", 16)),
        (("dirt", 7), ("sand", 2), "attack", ("sand", 2), ("dirt", 7)),
        (("dirt", 7), ("sand", 2), "use", ("sand", 2), ("dirt", 7)),
    ],
)
def test_the_two_buttons(desk, carried, slot, button, carried_after, slot_after):
    desk.hold(carried, slot)
    desk.open()
    desk.click(bag(0))
    desk.click(bag(1), button)
    assert (desk.gui.carried, desk.inventory[1]) == (carried_after, slot_after)


def test_throwing(desk):
    desk.hold(("dirt", 7))
    desk.open()
    desk.click(bag(0), "drop")
    desk.drag(bag(0), (400, 105))  # on the panel
    desk.click(OUTSIDE, "use")
    desk.click(OUTSIDE)
    assert [count for _, _, count in desk.events("drop")] == [1, 1, 5] and litter(desk.world) == {"dirt": 7}


def test_armour_goes_only_where_it_fits(desk):
    desk.hold("iron_boots", "iron_helmet", "shield", ("dirt", 3))
    desk.open()
    desk.drag(bag(0), HEAD)
    assert desk.inventory["head"] is None
    desk.click(FEET)
    desk.click(HEAD, "hotbar.4")
    desk.click(bag(1), *SHIFT)
    desk.click(bag(2), *SHIFT)
    assert [desk.inventory[slot][0] for slot in ("feet", "head", "offhand")] == [
        "iron_boots",
        "iron_helmet",
        "shield",
    ]
    assert desk.events("equip") == [("equip", "iron_boots", 1), ("equip", "iron_helmet", 1)]
    desk.click(OFFHAND, "hotbar.4")
    desk.press("inventory")
    assert (desk.inventory["offhand"], desk.inventory[3]) == (("dirt", 3), ("shield", 1))
    desk.press("swapHands")
    assert (desk.inventory["offhand"], desk.inventory[0]) == (None, ("dirt", 3))


def test_sneaking_sends_a_stack_across(desk):
    desk.hold(("dirt", 10))
    desk.inventory[20] = ("dirt", 60)
    desk.open()
    desk.click(bag(0), *SHIFT)
    assert (desk.inventory[20], desk.inventory[9]) == (("dirt", 64), ("dirt", 6))
    desk.press("inventory")
    desk.visit("chest")
    desk.click(bag(20), *SHIFT)
    assert desk.world.container(desk.spot)[0] == ("dirt", 64)
    desk.click(chest(0), *SHIFT)
    assert (desk.inventory[9], desk.inventory[8]) == (("dirt", 64), ("dirt", 6))
    assert desk.events("store", "take") == [("store", "dirt", 64), ("take", "dirt", 64)]


def test_a_furnace_s_slots_have_rules(desk):
    desk.hold(("dirt", 2), ("bucket", 2), ("oak_log", 2), ("iron_ingot", 63))
    desk.visit("furnace")
    furnace = desk.world.container(desk.spot)
    for refused in FUEL, RESULT["furnace"]:
        desk.drag(bag(0), refused)
        desk.click(bag(0))
    desk.drag(bag(1), FUEL)
    desk.click(bag(1))
    desk.click(bag(2), *SHIFT)  # it burns too, but cooking comes first
    assert list(furnace) == [("oak_log", 2), ("bucket", 1), None]
    furnace[2] = ("iron_ingot", 2)
    desk.drag(bag(3), RESULT["furnace"])
    assert furnace[2] == ("iron_ingot", 2)
    desk.click(bag(3), "use")
    desk.click(RESULT["furnace"])
    assert furnace[2] is None and desk.gui.carried == ("iron_ingot", 64)


def test_changing_what_cooks_starts_again(desk):
    desk.hold("iron_ore", "coal", "sand")
    desk.visit("furnace")
    desk.click(bag(1), *SHIFT)
    desk.click(RAW, "hotbar.1")
    desk.world.step(ticks=150)
    desk.press("hotbar.3")
    assert desk.world.step(ticks=190) == [] and desk.world.step(ticks=10)[0].object == "glass"


def test_crafting_many_and_by_key(desk):
    desk.hold(("oak_log", 20), "stick")
    desk.open()
    desk.drag(bag(0), small_grid(0, 1))
    desk.click(RESULT["inventory"], "hotbar.2")
    desk.click(RESULT["inventory"], "hotbar.3")
    desk.click(RESULT["inventory"], *SHIFT)
    assert desk.events("craft") == [("craft", "oak_planks", 4), ("craft", "oak_planks", 76)]
    assert [desk.inventory[slot] for slot in (1, 2, 8)] == [
        ("stick", 1),
        ("oak_planks", 64),
        ("oak_planks", 16),
    ]


def test_a_full_bag_stops_the_crafting(desk):
    desk.hold(("oak_log", 20))
    desk.open()
    desk.drag(bag(0), small_grid(0, 0))
    desk.player.give("stone", 35 * 64)
    desk.click(RESULT["inventory"], *SHIFT)
    desk.click(small_grid(0, 0))
    assert desk.inventory.count("oak_planks") == 64 and desk.gui.carried == ("oak_log", 4)


def test_buckets_stay_in_the_grid(desk):
    desk.hold(*["milk_bucket"] * 3, "sugar", "egg", "sugar", *["wheat"] * 3)
    desk.visit("crafting_table")
    for slot in range(9):
        desk.drag(bag(slot), table_grid(*divmod(slot, 3)))
    desk.drag(RESULT["crafting_table"], bag(0))
    desk.click(table_grid(0, 2))
    assert desk.inventory.counts() == {"cake": 1} and desk.gui.carried == ("bucket", 1)


def test_wear_travels(desk):
    desk.hold("golden_shovel", "golden_shovel")
    desk.world.step({"attack": 1}, ticks=5)
    assert desk.inventory.uses_left(0) == 31
    desk.player.teleport((0.5, GROUND, 0.5), pitch=35)
    desk.visit("chest")
    desk.drag(bag(0), chest(5))
    desk.click(chest(5), "hotbar.2")
    assert desk.world.container(desk.spot).uses_left(5) == 32
    desk.drag(bag(1), OUTSIDE)
    desk.world.step(ticks=45)
    (thrown,) = [item for item in desk.world.entities("item") if item.stack[0] == "golden_shovel"]
    desk.inventory.clear()
    desk.player.teleport(thrown.position)
    desk.world.step()
    assert desk.inventory.uses_left(list(desk.inventory).index(("golden_shovel", 1))) == 31


def everything(desk):
    """Not what is on the cursor or in the grid."""
    items = Counter(desk.inventory.counts()) + litter(desk.world)
    if desk.world.block(desk.spot) in ("chest", "furnace"):
        items += desk.world.container(desk.spot).counts()
    return items


@pytest.mark.parametrize("seed", range(12))
def test_items_are_conserved(desk, seed):
    rng, recipes = random.Random(seed), facts("recipes")["recipes"]
    # Nothing that cooks, and no two recipes for one item, so that the events explain every change.
    stock = [("bone", 9), ("stick", 64), ("coal", 30), ("egg", 16), ("bucket", 3), ("honey_bottle", 5)]
    stock += [("iron_helmet", 1), ("shield", 1), ("hay_block", 20), ("snowball", 9)]
    for slot in rng.sample(range(36), rng.choice([12, 30, 36])):
        desk.inventory[slot] = rng.choice(stock)
    desk.world.game_rules["keepInventory"] = seed % 3 == 0
    expected = everything(desk)
    points = [*map(bag, range(36)), *map(chest, range(27)), *[OUTSIDE, HEAD, OFFHAND, RAW, FUEL] * 2]
    points += [*RESULT.values(), small_grid(0, 0), table_grid(1, 1)] * 8
    keys = [["attack"]] * 4 + [["use"], SHIFT, ["drop"], ["hotbar.1"], ["swapHands"], ["attack", "use"]]
    for _ in range(10):
        desk.player.teleport((0.5, GROUND, 0.5), yaw=0, pitch=35)
        station = rng.choice(["chest", "furnace", "crafting_table", None])
        desk.visit(station) if station else desk.open()
        for _ in range(60):
            assert desk.gui.screen == (station or "inventory")
            desk.gui.point_at(*rng.choice(points))
            desk.press(*rng.choice(keys))
        ending = rng.choice(["close", "die", "break" if station else "close"])
        if ending == "close":
            desk.gui.close()
        elif ending == "die":
            desk.player.health = 0
        else:
            desk.world.set_block(desk.spot, "air")
        desk.act({})
        desk.act({})
        assert desk.gui.screen is None
        for _, item, count in desk.events("craft"):
            (recipe,) = [
                row
                for row in recipes
                if row["result"] == item and row["needs"].keys() <= {*expected} - {"sugar_cane", "bone_block"}
            ]
            batches = count // recipe["count"]
            expected.update({item: count, "glass_bottle": batches * ("honey_bottle" in recipe["needs"])})
            expected.subtract({name: batches * each for name, each in recipe["needs"].items()})
        desk.results.clear()
        assert everything(desk) == expected
        desk.world.set_block(desk.spot, "air")
        desk.act({})
