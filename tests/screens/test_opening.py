import numpy as np
import pytest
from cursor import bag, small_grid
from scenes import GROUND, litter

from mattock import InputError
from mattock.screens import Interface


@pytest.mark.parametrize(
    ("block", "screen"),
    [("crafting_table",) * 2, ("furnace",) * 2, ("smoker", "furnace"), ("chest",) * 2, ("barrel", "chest")],
)
def test_use_opens_a_station_unless_sneaking(desk, block, screen):
    desk.hold(("dirt", 2))
    desk.visit(block)
    assert desk.gui.screen == screen and desk.inventory[0] == ("dirt", 2)
    desk.press("ESC")
    desk.press("use", "sneak")
    assert desk.gui.screen is None and desk.inventory[0] == ("dirt", 1)


def test_the_turn_of_the_same_action_counts(desk):
    desk.world.set_block(desk.spot, "chest")
    desk.act({"camera": (0, 90), "use": 1})
    assert desk.gui.screen is None
    desk.act({"camera": (0, -90), "use": 1})
    assert desk.gui.screen == "chest" and desk.player.yaw == 0


def test_a_held_key_acts_once_and_a_held_click_never_reaches_the_world(desk):
    for _ in range(4):
        desk.act({"inventory": 1})
        assert desk.gui.screen == "inventory"
    assert desk.gui.translate({"attack": 1, "forward": 1, "hotbar.3": 1, "camera": (1, 1)}) == {}
    desk.act({"attack": 1, "inventory": 1})
    assert desk.gui.translate({"attack": 1, "inventory": 1, "jump": 1}) == {"jump": 1}
    desk.act({})
    action = {"attack": np.array(1), "inventory": np.array([0]), "camera": (0, 1)}
    assert desk.gui.translate(action) == {"attack": 1, "camera": (0, 1)} and len(action) == 3


def test_the_cursor_starts_at_the_centre_and_stays_in_the_frame(desk):
    desk.open()
    desk.act({"camera": np.float32([0.15, -0.075])})
    assert desk.gui.cursor == pytest.approx((319.5, 181))
    desk.act({"camera": (180, -180)})
    assert desk.gui.cursor == (0, 359)
    desk.press("inventory")
    desk.open()
    assert desk.gui.cursor == (320, 180)


@pytest.mark.parametrize(("size", "scale"), [((640, 360), 1), ((960, 540), 2), ((225, 223), 1)])
def test_a_hit_box_is_18_pixels_and_follows_the_centre(make_desk, size, scale):
    desk = make_desk(size=size, scale=scale)
    desk.inventory[13] = "stick"  # at (320, 189)
    for x, y, hit in (-9, 0, 1), (8.9, 17.9, 1), (9, 9, 0), (-9.1, 9, 0), (0, -0.1, 0), (0, 18, 0):
        desk.open()
        desk.gui.point_at(size[0] // 2 + scale * x, size[1] // 2 + scale * y)
        desk.press("attack")
        assert desk.gui.carried == (("stick", 1) if hit else None)
        desk.click((320, 180))
        desk.gui.close()
        desk.inventory.clear()
        desk.inventory[13] = "stick"
    desk.open()
    desk.click(bag(13))
    assert desk.gui.carried == ("stick", 1)


def fill_hands(desk):
    desk.hold(("dirt", 5))
    desk.click(bag(0))
    desk.click(small_grid(0, 0) if desk.gui.screen == "inventory" else (270, 122), "use")


@pytest.mark.parametrize(
    "happening",
    [
        lambda desk: desk.gui.close(),
        lambda desk: desk.world.set_block(desk.spot, "furnace"),
        lambda desk: desk.player.teleport((0.5, GROUND, -5.6)),
    ],
)
def test_closing_returns_what_was_out(desk, happening):
    desk.visit("crafting_table")
    fill_hands(desk)
    desk.player.teleport((0.5, GROUND, -5.3))
    assert desk.gui.screen and desk.inventory[0] is None
    happening(desk)
    assert desk.gui.screen is None and desk.inventory[0] == ("dirt", 5)


@pytest.mark.parametrize("keep", [False, True])
@pytest.mark.parametrize("death", ["kill", "wound"])
def test_the_dead_drop_what_was_out_where_they_fell(desk, keep, death):
    desk.world.game_rules["keepInventory"] = keep
    desk.player.teleport((20.5, GROUND, 0.5))
    desk.open()
    fill_hands(desk)
    if death == "kill":
        desk.player.kill()
    else:
        desk.player.health = 0
    desk.world.step(ticks=3)
    assert desk.gui.screen is None
    assert (desk.inventory.count("dirt"), litter(desk.world)["dirt"]) == ((5, 0) if keep else (0, 5))
    assert all(item.position[0] == 20.5 for item in desk.world.entities("item"))


def test_what_does_not_fit_is_thrown(desk):
    desk.open()
    fill_hands(desk)
    desk.player.give("stone", 36 * 64)
    desk.press("inventory")
    assert desk.events("drop") == [("drop", "dirt", 4), ("drop", "dirt", 1)]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda desk: Interface(desk.world, player=1), "player"),
        (lambda desk: Interface(desk.world, scale=1.5), "whole number"),
        (lambda desk: Interface(None), "World"),
        (lambda desk: desk.gui.translate([]), "dict"),
        (lambda desk: desk.gui.translate({"attack": 2}), "attack"),
        (lambda desk: desk.gui.translate({"attack": 1, "camera": (0, np.nan)}), "finite"),
        (lambda desk: desk.gui.translate({"attack": 1, "snaek": 1}), "sneak"),
        (lambda desk: desk.gui.point_at("1", 2), "finite"),
        (lambda desk: desk.gui.draw(np.zeros((640, 360, 3), np.uint8)), r"\(360, 640, 3\)"),
        (lambda desk: desk.gui.draw(np.zeros((360, 640, 3))), "float64"),
        (lambda desk: desk.gui.draw(np.broadcast_to(np.uint8(0), (360, 640, 3))), "read-only"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(desk, mistake, message):
    desk.hold("stick")
    desk.open()
    desk.move_to(bag(0))
    with pytest.raises(InputError, match=message):
        mistake(desk)
    assert desk.inventory[0] == ("stick", 1)
    desk.press("attack")
    assert desk.gui.carried == ("stick", 1)
