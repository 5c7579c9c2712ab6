"""Mobs, falling blocks, rain and darkness, as the camera sees them."""

import itertools

import numpy as np
import pytest
from scenes import GROUND, quiet_world

from mattock import Camera
from mattock.content import load_content

MOBS = load_content().mob_names
CREATURES = [mob for mob in MOBS if mob not in ("boat", "item_frame")]


def seen(world, name, **options):
    frame = world.capture((128, 128), **options)
    return frame, frame.labels == world.label_names.index(name)


def portrait(mob):
    world = quiet_world()
    world.summon(mob, (0.5, GROUND, 3.5), yaw=140)
    frame, mask = seen(world, mob)
    return frame.image[mask], frame.depth[mask]


@pytest.mark.parametrize("mob", MOBS)
def test_a_mob_is_drawn_where_it_stands_under_its_own_label(mob):
    _, depths = portrait(mob)
    assert len(depths) > 100
    assert np.abs(depths - 3).max() < 1.3


def test_the_mobs_of_the_wild_differ_in_colour():
    wild = "cow", "pig", "sheep", "chicken", "shambler", "slinger", "skitter", "puffcap"
    colours = [portrait(mob)[0].mean(axis=0) for mob in wild]
    assert min(np.linalg.norm(a - b) for a, b in itertools.combinations(colours, 2)) > 12


@pytest.mark.parametrize("mob", CREATURES)
def test_legs_swing_only_while_walking(mob):
    def outline(velocity):
        walker.velocity = velocity
        x, y, z = walker.position
        return seen(world, mob, camera=Camera((x - 2.5, y + 0.5, z), yaw=-90))[1]

    world = quiet_world()
    walker = world.summon(mob, (0.5, GROUND, 20.5), yaw=0)
    standing = outline((0, 0, 0))
    walker.velocity = (0, 0, 0.6)
    world.step()
    walker.teleport((0.5, GROUND, 20.5), yaw=0, pitch=0)
    assert (outline((0, 0, 0)) == standing).all()
    assert (outline((0, 0, 0.12)) != standing).sum() > 5


def test_a_hit_flushes_red():
    world = quiet_world()
    sheep = world.summon("sheep", (0.5, GROUND, 2.5))
    world.players[0].look_at(np.add(sheep.position, (0, 0.8, 0)))

    def redness():
        frame, mask = seen(world, "sheep")
        red, green, _ = frame.image[mask].mean(axis=0)
        return red / green

    before = redness()
    world.step({"attack": 1})
    assert redness() > 1.5 * before


def test_falling_sand_is_seen_on_its_way_down():
    world = quiet_world()
    world.set_block((0, GROUND + 4, 6), "sand")
    rows = []
    for _ in range(3):
        rows.append(np.nonzero(seen(world, "sand")[1])[0].mean())
        world.step(ticks=6)
    assert rows[0] < rows[1] < rows[2]
    assert world.entities("falling_block") or world.block((0, GROUND, 6)) == "sand"


@pytest.mark.parametrize(("biome", "falls"), [("plains", True), ("desert", False)])
def test_rain_grays_the_sky_everywhere_but_spares_the_desert(biome, falls):
    world = quiet_world("default", biome=biome)
    x, y, z = world.players[0].position
    camera = Camera((x, y + 40, z), pitch=-30)
    clear = world.render((64, 64), camera=camera).astype(int)
    world.weather = "rain"
    first = world.render((64, 64), camera=camera).astype(int)
    world.game_rules["doDaylightCycle"] = False
    world.step()
    assert np.ptp(first, axis=2).mean() < np.ptp(clear, axis=2).mean() / 3
    assert (world.render((64, 64), camera=camera) != first).any() == falls


def test_a_sealed_room_is_dark_until_a_torch_or_night_vision():
    world = quiet_world()
    world.fill((-4, GROUND - 1, -4), (4, GROUND + 4, 4), "stone")
    world.fill((-3, GROUND, -3), (3, GROUND + 3, 3), "air")
    assert world.render((32, 32)).max() < 12
    world.players[0].add_effect("night_vision")
    assert world.render((32, 32)).mean() > 60
    world.players[0].clear_effects()
    world.set_block((0, GROUND, 2), "torch")
    assert world.render((32, 32)).mean() > 40


def test_others_see_what_a_player_holds():
    world = quiet_world()
    player, sizes = world.players[0], []
    for item in None, "dirt", "diamond_sword":
        player.inventory[0] = item
        sizes.append(seen(world, "player", camera=player.chase_camera(3, turn=-90))[1].sum())
    assert sizes[0] < min(sizes[1:]) - 20


@pytest.mark.parametrize("block", ["lava", "glowstone"])
def test_the_brightest_blocks_keep_their_colour(block):
    world = quiet_world()
    world.time = 18000
    world.fill((-3, GROUND - 1, 1), (3, GROUND - 1, 6), block)
    frame, mask = seen(world, block)
    red, green, blue = frame.image[mask].T
    assert (red >= green).all() and (green >= blue).all()


def test_a_buried_player_sees_nothing():
    world = quiet_world()
    world.fill((-1, GROUND, -1), (1, GROUND + 2, 1), "stone")
    assert not world.render((64, 64)).any()
