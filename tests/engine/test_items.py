import pytest
from scenes import GROUND, litter, of_kind, quiet_world


def test_a_drop_is_picked_up_after_ten_ticks():
    world = quiet_world()
    player = world.players[0]
    player.give("wooden_pickaxe")
    world.set_block((0, GROUND, 0), "stone")
    player.teleport((0.5, GROUND + 1, 0.5), pitch=90)
    broken, picked = world.step({"attack": 1}, ticks=23) + world.step(ticks=30)
    assert (broken.kind, broken.object, broken.count) == ("break", "stone", 1)
    assert (picked.kind, picked.actor, picked.object, picked.count) == ("pick_up", 0, "cobblestone", 1)
    assert picked.tick - broken.tick in (9, 10)
    assert player.inventory.counts() == {"wooden_pickaxe": 1, "cobblestone": 1}


def test_a_throw_is_one_item_and_comes_back_after_forty_ticks():
    world = quiet_world()
    player = world.players[0]
    player.give("dirt", 5)
    player.teleport(player.position, pitch=90)
    thrown, picked = world.step({"drop": 1}, ticks=60)
    assert (thrown.kind, thrown.count, picked.kind) == ("drop", 1, "pick_up")
    assert picked.tick - thrown.tick in (39, 40)
    assert player.inventory[0] == ("dirt", 5)


def test_a_thrown_tool_reaches_another_player_with_its_wear():
    world = quiet_world(players=2)
    giver, taker = world.players
    giver.give("iron_axe")
    taker.teleport((0.5, GROUND, 4.2))
    world.set_block((0, 5, 1), "glass")
    world.step([{"attack": 1}, {}], ticks=10)
    events = world.step([{"drop": 1}, {}], ticks=60)
    assert [(event.kind, event.actor) for event in events] == [("drop", 0), ("pick_up", 1)]
    assert (giver.held_item, taker.held_item, taker.inventory.uses_left(0)) == (None, "iron_axe", 249)


def test_an_empty_hand_throws_nothing():
    assert quiet_world().step({"drop": 1}) == []


def test_a_full_inventory_takes_only_what_fits():
    world = quiet_world()
    player = world.players[0]
    player.give("dirt", 36 * 64)
    player.give("dirt", 10)
    assert world.step(ticks=30) == []
    for _ in range(3):
        world.step({"drop": 1})
    assert player.inventory.count("dirt") == 36 * 64
    assert sorted(item.stack[1] for item in world.entities()) == [1, 1, 1, 7]


def test_stacks_fill_in_order_and_the_hotbar_selects():
    world = quiet_world()
    player = world.players[0]
    for item, count in ("dirt", 60), ("iron_axe", 2), ("dirt", 10), ("oak_log", 1), ("birch_log", 2):
        player.give(item, count)
    assert list(player.inventory)[:4] == [("dirt", 64), ("iron_axe", 1), ("iron_axe", 1), ("dirt", 6)]
    assert player.inventory.count("#logs") == 3
    world.step({"hotbar.5": 1})
    assert (player.selected_slot, player.held_item) == (4, "oak_log")


def test_items_vanish_after_6000_ticks_near_a_player():
    world = quiet_world()
    player = world.players[0]
    player.give("dirt")
    world.step({"drop": 1})
    player.teleport((100, GROUND, 0))
    world.step(ticks=7000)
    player.teleport((10, GROUND, 0))
    world.step(ticks=5998)
    assert len(litter(world)) == 1
    assert [(event.kind, event.object) for event in world.step()] == [("vanish", "dirt")]
    assert len(litter(world)) == 0


@pytest.mark.parametrize(("fluid", "left"), [("lava", 0), ("water", 1)])
def test_lava_destroys_items_and_water_does_not(fluid, left):
    world = quiet_world()
    world.fill((-2, 3, 2), (2, 3, 8), fluid)
    world.players[0].give("dirt")
    world.step({"drop": 1}, ticks=100)
    assert len(litter(world)) == left


def test_a_buried_item_rises_to_the_surface():
    world = quiet_world()
    world.players[0].give("dirt")
    world.step({"drop": 1}, ticks=30)
    world.fill((-2, GROUND, 2), (2, 6, 8), "stone")
    world.step(ticks=60)
    assert [item.position[1] for item in world.entities()] == [7]


def test_two_players_on_one_block_get_one_drop():
    world = quiet_world(players=2)
    world.set_block((0, 5, 1), "dirt")
    events = world.step([{"attack": 1}] * 2, ticks=15) + world.step([{"forward": 1}] * 2, ticks=15)
    assert len(of_kind(events, "break")) == 1
    assert sum(player.inventory.count("dirt") for player in world.players) == 1
