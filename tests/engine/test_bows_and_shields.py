"""The figures are those of Minecraft 1.16."""

import math

import pytest
from scenes import GROUND, arena, hurts, of_kind, shield

USE = {"use": 1}


def archer(arrows=8, **options):
    world = arena(**options)
    world.players[0].give("bow")
    world.players[0].give("arrow", arrows)
    return world, world.players[0]


def shoot(world, draw=20, then=1):
    world.step([USE] + [{}] * (len(world.players) - 1), ticks=draw)
    return world.step(ticks=then)


def dummy(world, name, position):
    mob = world.summon(name, position)
    mob.add_effect("slowness", 100_000, 10)
    return mob


@pytest.mark.parametrize(("draw", "speed"), [(3, 0.3225), (10, 1.25), (20, 3), (300, 3)])
def test_an_arrow_leaves_at_the_speed_of_its_draw(draw, speed):
    world, player = archer()
    world.step(USE, ticks=draw)
    assert (player.bow_draw, world.entities("arrow")) == (min(draw / 20, 1), [])
    (event,) = of_kind(world.step(), "shoot")
    assert (event.actor, event.object, player.bow_draw) == (0, "bow", 0)
    assert world.entities("arrow")[0].position[2] - 0.5 == pytest.approx(speed, rel=0.02)
    assert (player.inventory.count("arrow"), player.inventory.uses_left(0)) == (7, 383)


def test_nothing_is_shot_after_a_twitch_a_change_of_hands_or_without_arrows():
    world, player = archer()
    assert shoot(world, draw=2) == []
    world.step(USE, ticks=20)
    assert world.step({"hotbar.2": 1}) == []
    player.selected_slot = 0
    player.inventory.remove("arrow", 8)
    world.step(USE, ticks=20)
    assert (player.bow_draw, world.step(), player.inventory.uses_left(0)) == (0, [], 384)


def test_a_full_draw_does_6_to_10_and_half_a_draw_3():
    world, _ = archer(arrows=64)
    target, damages = dummy(world, "shambler", (0.5, GROUND, 6.5)), set()
    for draw in [20] * 40 + [10]:
        target.teleport((0.5, GROUND, 6.5))
        target.health = 20
        (hit,) = of_kind(shoot(world, draw, then=12), "hit")
        assert (hit.actor, hit.object, hit.count) == (0, "shambler", 20 - target.health)
        damages.add(hit.count)
    assert (damages, world.entities("arrow")) == ({3, 6, 7, 8, 9, 10}, [])


def test_the_archer_gets_the_kill_and_hits_other_players():
    world, player = archer(players=2)
    dummy(world, "chicken", (0.5, GROUND, 5.5))
    player.look_at((0.5, GROUND + 0.5, 5.5))
    events = shoot(world, then=5)  # from inside the other player, who is spared
    assert [(event.actor, event.object) for event in of_kind(events, "kill")] == [(0, "chicken")]
    world.players[1].teleport((0.5, GROUND, 5.5))
    events = shoot(world, then=5)
    (hit,), (hurt,) = of_kind(events, "hit"), of_kind(events, "hurt")
    assert (hit.actor, hit.object, hurt.actor, hurt.object, hurt.count) == (
        0,
        "player",
        1,
        "player",
        hit.count,
    )


def test_a_wall_stops_an_arrow_which_falls_with_it_and_is_picked_up():
    world, player = archer()
    world.fill((-1, GROUND, 8), (1, GROUND + 3, 8), "stone")
    cow = dummy(world, "cow", (0.5, GROUND, 9.5))
    shoot(world, then=100)
    (arrow,) = world.entities("arrow")
    assert (cow.health, arrow.stack) == (10, ("arrow", 1))
    assert arrow.position[1:] == pytest.approx((GROUND + 1.4, 8), abs=0.2)
    world.fill((-1, GROUND, 8), (1, GROUND + 3, 8), "air")
    world.step(ticks=20)
    assert arrow.position[1] == pytest.approx(GROUND, abs=0.1)
    assert [event.object for event in of_kind(world.step({"forward": 1}, 40), "pick_up")] == ["arrow"]
    assert player.inventory.count("arrow") == 8


def test_the_longest_shot_lands_about_120_blocks_away_and_vanishes_after_a_minute():
    world, player = archer()
    player.teleport(player.position, pitch=-40)
    shoot(world, then=100)
    (arrow,) = world.entities("arrow")
    assert arrow.on_ground
    assert arrow.position[2] == pytest.approx(120, abs=5)
    player.teleport((0.5, GROUND, 105))
    assert [(event.kind, event.object) for event in world.step(ticks=1200)] == [("vanish", "arrow")]


@pytest.mark.parametrize("item", ["bow", "shield"])
def test_holding_either_slows_a_sprint_to_a_fifth_of_a_walk(item):
    world, player = archer()
    player.inventory[0] = item
    action = USE | {"forward": 1, "sprint": 1}
    world.step(action, ticks=20)
    start = player.position
    world.step(action, ticks=20)
    assert math.dist(start, player.position) == pytest.approx(4.317 / 5, abs=0.01)


@pytest.mark.parametrize("slot", [0, "offhand"])
@pytest.mark.parametrize(("mob", "distance"), [("shambler", 1), ("slinger", 5), ("puffcap", 2)])
def test_a_shield_stops_what_comes_from_the_front_alone(mob, distance, slot):
    for yaw, kinds in (0, {"block"}), (180, {"hurt"}):
        world = arena()
        player = world.players[0]
        player.inventory[slot] = "shield"
        player.teleport(player.position, yaw=yaw)
        world.step(USE, ticks=5)
        world.summon(mob, (0.5, GROUND, 0.5 + distance))
        events = [event for event in world.step(USE, ticks=55) if event.kind in ("block", "hurt")]
        assert {(event.kind, event.object) for event in events} == {(kind, mob) for kind in kinds}
        if yaw == 0:
            assert player.health == 20
            assert player.inventory.uses_left(slot) == 336 - sum(1 + int(event.count) for event in events)


def test_a_shield_takes_5_ticks_to_rise_and_stops_a_players_blows_and_arrows():
    world, _ = archer(players=2)
    guard = world.players[1]
    guard.inventory[0], guard.inventory["offhand"] = "iron_sword", "shield"
    guard.teleport((0.5, GROUND, 3), yaw=180)
    world.step([{}, USE], ticks=4)
    assert not guard.blocking
    world.step([USE, USE], ticks=20)
    assert guard.blocking
    events = world.step([{}, USE], ticks=30) + world.step([{"attack": 1}, USE])
    assert [(event.actor, event.object) for event in of_kind(events, "block")] == [(1, "player")] * 2
    assert (of_kind(events, "hit"), guard.health) == ([], 20)
    assert len(world.entities("arrow")) + len(of_kind(events, "pick_up")) == 1
    world.step(ticks=20)
    assert not guard.blocking
    assert of_kind(world.step([{"attack": 1}, {}]), "hit")


def test_the_main_hand_comes_before_a_shield_which_wears_out():
    world = arena()
    player = world.players[0]
    player.inventory[0], player.inventory["offhand"], player.food = "bread", "shield", 10
    world.step(USE, ticks=20)
    assert not player.blocking
    world.step(USE, ticks=20)
    assert (player.food, player.blocking) == (15, True)
    world.summon("shambler", (0.5, GROUND, 1.5))
    events = world.step(USE, ticks=1720)
    assert (len(of_kind(events, "block")), len(of_kind(events, "wear_out"))) == (336 // 4, 1)
    assert hurts(events)[0][0] > of_kind(events, "wear_out")[0].tick


def test_every_player_shoots_in_one_tick_and_no_arrow_is_lost():
    world = arena(players=64)
    for player in world.players:
        player.teleport((player.index % 8, GROUND, player.index // 8), yaw=37 * player.index, pitch=20)
        player.give("bow")
        player.give("arrow", 5)
        shield(player)
    for _ in range(5):
        world.step([USE] * 64, ticks=10)
        assert len(of_kind(world.step(), "shoot")) == 64
    world.step(ticks=50)
    assert sum(player.inventory.count("arrow") for player in world.players) + len(world.entities()) == 320
