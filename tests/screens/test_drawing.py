import numpy as np
import pytest
from cursor import RESULT, bag, small_grid
from scenes import GROUND

from mattock.screens import Interface

GRAY = 100


def drawn(gui, size=(640, 360)):
    image = np.full((size[1], size[0], 3), GRAY, np.uint8)
    gui.draw(image)
    return image


def changed(before, after):
    """Left, top, right and bottom, the last two exclusive."""
    rows, columns = (before != after).any(axis=2).nonzero()
    return columns.min(), rows.min(), columns.max() + 1, rows.max() + 1


def is_within(box, bounds):
    return box[0] >= bounds[0] and box[1] >= bounds[1] and box[2] <= bounds[2] and box[3] <= bounds[3]


def wear_a_tool(desk):
    desk.player._state.inventory[4].wear = 30


def hold_breath(desk):
    desk.player._state.vitals.breath_held = 100


@pytest.mark.parametrize(
    ("change", "bounds"),  # where 1.16 draws it
    [
        (lambda desk: setattr(desk.player, "health", 19), (301, 321, 310, 330)),
        (lambda desk: setattr(desk.player, "food", 18), (330, 321, 339, 330)),
        (lambda desk: desk.inventory.__setitem__("head", "iron_helmet"), (229, 311, 310, 320)),
        (lambda desk: desk.inventory.__setitem__(8, "stone"), (392, 341, 408, 357)),
        (lambda desk: desk.inventory.__setitem__(2, ("dirt", 13)), (272, 349, 289, 358)),
        (lambda desk: setattr(desk.player, "selected_slot", 1), (228, 337, 272, 360)),
        (wear_a_tool, (312, 353, 328, 357)),
        (hold_breath, (354, 311, 411, 320)),
    ],
)
def test_each_part_of_the_hud_is_where_agents_expect_it(desk, change, bounds):
    desk.hold(None, None, ("dirt", 12), None, "wooden_axe")
    before = drawn(desk.gui)
    change(desk)
    assert is_within(changed(before, drawn(desk.gui)), bounds)


def test_the_view_is_left_clear_but_for_the_crosshair(desk):
    image = drawn(desk.gui)[:240, :400]
    assert changed(image, np.full_like(image, GRAY)) == (314, 174, 327, 187)


def test_the_hands_show_what_is_held_and_swing_and_rest(desk):
    desk.player.teleport((0.5, GROUND, 0.5), pitch=-45)
    empty = drawn(desk.gui)
    desk.hold("diamond_sword")
    rest = drawn(desk.gui)
    assert is_within(changed(empty[:330], rest[:330]), (420, 150, 640, 330))
    desk.act({"attack": 1})
    frames = {drawn(desk.gui).tobytes() for _ in range(5) if desk.act({}) is None}
    assert len(frames - {rest.tobytes()}) == 5
    desk.act({})
    assert np.array_equal(drawn(desk.gui), rest)
    desk.inventory["offhand"] = "torch"
    assert is_within(changed(rest, drawn(desk.gui)), (0, 180, 223, 360))
    desk.world.time = 18000
    assert drawn(desk.gui)[:, 420:].mean() < rest[:, 420:].mean()


def test_the_panel_the_highlight_and_the_result(desk):
    desk.hold("oak_log")
    desk.open()
    desk.gui.point_at(20, 20)
    plain = drawn(desk.gui)
    middle = plain[60:280, 200:420]
    assert changed(middle, np.full_like(middle, GRAY // 2)) == (32, 37, 32 + 176, 37 + 166)
    assert is_within(changed(plain[:60], np.full_like(plain[:60], GRAY // 2)), (20, 20, 36, 36))
    desk.gui.point_at(328.5, 197.5)
    assert changed(plain[60:], drawn(desk.gui)[60:])[:2] == (311, 180 - 60)
    desk.gui.point_at(320, 180)
    desk.drag(bag(0), small_grid(0, 0))
    desk.gui.point_at(20, 20)
    x, y = RESULT["inventory"]
    assert is_within(
        changed(plain[:270, 380:420], drawn(desk.gui)[:270, 380:420]), (x - 388, y - 8, x - 371, y + 9)
    )


def test_the_flame_sinks_as_the_arrow_fills(desk):
    desk.visit("furnace")
    furnace = desk.world.container(desk.spot)
    furnace[0], furnace[1] = "iron_ore", "oak_planks"
    flames, arrows = [], []
    for _ in range(4):
        desk.world.step(ticks=45)
        warm = drawn(desk.gui)[131:149, :, 0] > 200
        flames.append(warm[:, 287:305].sum())
        arrows.append(warm[:, 310:337].sum())
    assert (np.diff(flames) < 0).all() and (np.diff(arrows) > 0).all()


def test_a_larger_scale_repeats_pixels(desk):
    desk.hold(("oak_log", 12), "bread")
    small, large = desk.gui, Interface(desk.world, size=(1280, 720), scale=2)
    for gui in small, large:
        gui.translate({"inventory": 1})
    doubled = drawn(small).repeat(2, axis=0).repeat(2, axis=1)
    assert np.array_equal(doubled[:, 440:830], drawn(large, (1280, 720))[:, 440:830])


@pytest.mark.parametrize("size", [(1, 1), (64, 64), (17, 301), (333, 5)])
def test_a_small_frame_is_not_overrun_and_drawing_changes_nothing(make_desk, size):
    desk = make_desk(size=size)
    desk.hold("stone", "bow")
    desk.visit("chest")
    saved, (width, height) = desk.world.snapshot(), size
    for corner in (0, 0), size:
        desk.gui.point_at(*corner)
        memory = np.full((3, height, width, 3), GRAY, np.uint8)
        desk.gui.draw(memory[1])
        assert (memory[::2] == GRAY).all() and (memory[1] != GRAY).any()
        desk.gui.draw(memory[0, :, :, ::-1])
        assert np.array_equal(memory[0, :, :, ::-1], memory[1])
    assert desk.world.snapshot() == saved
