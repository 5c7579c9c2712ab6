import pytest
from scenes import GROUND, of_kind, quiet_world

from mattock.content import load_content

USE = {"use": 1}


def bedroom(time=14000, players=1, bed="white_bed"):
    """Each player stands at x = 10.5, 12.5 and so on, and looks at a bed."""
    world = quiet_world(players=players)
    world.time = time
    for player in world.players:
        x = 10 + 2 * player.index
        world.set_block((x, GROUND, 2), bed)
        player.teleport((x + 0.5, GROUND, 0.5))
        player.look_at((x + 0.5, GROUND + 0.5, 2.5))
    return world, world.players[0]


@pytest.mark.parametrize("bed", [name for name in load_content().block_names if name.endswith("_bed")])
def test_five_seconds_of_sleep_pass_the_night_and_the_rain(bed):
    world, player = bedroom(bed=bed)
    world.weather = "rain"
    assert [(event.kind, event.actor, event.object) for event in world.step(USE)] == [("sleep", 0, bed)]
    assert world.step({"forward": 1, "attack": 1}, ticks=97) == []
    assert (player.sleeping, player.position, world.time) == (True, (10.5, GROUND + 9 / 16, 2.5), 14098)
    assert [(event.kind, event.object) for event in world.step()] == [("wake", bed)]
    assert (player.sleeping, player.position) == (False, (10.5, GROUND, 0.5))
    assert (world.time, world.weather) == (0, "clear")


@pytest.mark.parametrize(
    ("time", "monster", "sleeps"),
    [(12540, None, False), (12541, None, True), (23500, None, False), (14000, 7.5, False), (14000, 9, True)],
)
def test_sleep_needs_night_and_no_monster_within_8_blocks(time, monster, sleeps):
    world, player = bedroom(time)
    world.summon("cow", (12, GROUND, 2))
    if monster:
        world.summon("shambler", (10.5 + monster, GROUND, 2.5))
    assert len(of_kind(world.step(USE), "sleep")) == player.sleeping == sleeps
    assert player.bed == (10, GROUND, 2)


def test_the_night_waits_for_every_player_and_a_bed_holds_one():
    world, first = bedroom(players=2)
    world.step([USE, {}], ticks=300)
    world.players[1].look_at((10.5, GROUND + 0.4, 2.5))
    assert (world.step([{}, USE]), world.time, first.sleeping) == ([], 14301, True)
    world.players[1].look_at((12.5, GROUND + 0.4, 2.5))
    assert [event.actor for event in of_kind(world.step([{}, USE], ticks=110), "wake")] == [0, 1]


@pytest.mark.parametrize("rouse", ["sneak", "harm", "bed", "day", "teleport"])
def test_what_ends_sleep_early(rouse):
    world, player = bedroom()
    world.step(USE)
    {
        "sneak": lambda: world.step({"sneak": 1}),
        "harm": lambda: player.add_effect("instant_damage"),
        "bed": lambda: world.set_block(player.bed, "air"),
        "day": lambda: setattr(world, "time", 6000),
        "teleport": lambda: player.teleport((10.5, GROUND, 0.5)),
    }[rouse]()
    assert of_kind(world.step(ticks=200), "wake") == []
    assert (player.sleeping, player.eye_position) == (False, (10.5, GROUND + 1.62, 0.5))


def test_a_player_returns_to_their_own_bed_while_it_stands():
    world, player = bedroom(time=6000, players=2)
    world.step([USE, {}])
    for each in world.players:
        each.teleport((50, GROUND, 50))
        each.kill()
    assert [each.position for each in world.players] == [(10.5, GROUND, 0.5), world.spawn_point]
    world.set_block(player.bed, "air")
    player.kill()
    assert (player.position, player.bed) == (world.spawn_point, None)
