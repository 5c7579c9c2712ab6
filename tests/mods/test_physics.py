import pytest
from scenes import GROUND, arena, hurts, of_kind

import mattock


@pytest.fixture
def world_with(make_mod):
    return lambda physics: arena(mods=make_mod(data=f"[physics]\n{physics}"))


def test_gravity_scales_every_fall(world_with):
    def falls(world):
        player = world.players[0]
        player.teleport((0.5, 40, 0.5))
        world.set_block((9, 40, 0), "sand")
        world.step(ticks=2)
        bodies = [player, world.summon("cow", (3, 40, 0)), world.drop_item("stick", (6, 40, 0))]
        bodies += world.entities("falling_block")
        for body in bodies:
            body.teleport((body.position[0], 40, 0.5))
        world.step(ticks=10)
        return [40 - body.position[1] for body in bodies]

    usual = falls(arena())
    assert len(usual) == 4 and min(usual) > 1
    assert falls(world_with("gravity = 0.25")) == pytest.approx([fall / 4 for fall in usual])


def test_a_slinger_allows_for_gravity(world_with):
    world = world_with("gravity = 4")
    world.difficulty = "hard"
    world.summon("slinger", (0.5, GROUND, 8.5))
    assert {cause for _, cause, _ in hurts(world.step(ticks=120))} == {"slinger"}


def test_walking_and_jumping(world_with):
    def moves(world):
        world.step({"forward": 1}, ticks=20)
        _, y, z = world.players[0].position
        world.step({"jump": 1})
        return z - 0.5, world.players[0].position[1] - y

    walked, rose = moves(arena())
    assert moves(world_with("walk_speed = 2\njump_speed = 1.5")) == pytest.approx((2 * walked, 1.5 * rose))


@pytest.mark.parametrize(("physics", "ticks"), [("", 60), ("dig_speed = 4", 15), ("dig_speed = 0", None)])
def test_dig_speed(world_with, physics, ticks):
    world = world_with(physics)
    world.set_block((0, GROUND + 1, 2), "oak_log")
    broken = of_kind(world.step({"attack": 1}, ticks=100), "break")
    assert (broken[0].tick if broken else None) == ticks


@pytest.mark.parametrize(
    ("physics", "damage"), [("", 7), ("fall_damage = 0.5", 3.5), ("fall_damage = 0", 0), ("gravity = 0.5", 2)]
)
def test_fall_damage(world_with, physics, damage):
    world = world_with(physics)
    world.players[0].teleport((0.5, GROUND + 10, 0.5))
    world.step(ticks=60)
    assert world.players[0].health == 20 - damage


@pytest.mark.parametrize(("reach", "count"), [(0, 1), (1, 2), (3, 3)])
def test_pickup_reach(world_with, reach, count):
    world = world_with(f"pickup_reach = {reach}")
    x, y, z = world.players[0].position
    for distance in 0.3, 1.3, 3.3:
        world.drop_item("apple", (x + distance, y, z))
    world.step(ticks=20)
    assert world.players[0].inventory.count("apple") == count


@pytest.mark.parametrize(("reach", "reached"), [(4.5, False), (12, True)])
def test_reach_holds_for_aiming_crafting_placing_and_digging(world_with, reach, reached):
    world = world_with(f"reach = {reach}")
    player = world.players[0]
    player.give("dirt")
    player.give("oak_planks", 8)
    world.set_block((0, GROUND + 1, 10), "stone")
    world.set_block((-10, GROUND, 0), "crafting_table")
    assert (player.target is not None) == reached
    events = world.step({"craft": "chest", "use": 1}) + world.step({"attack": 1}, ticks=20)
    assert [event.kind for event in events] == ["craft", "place", "break"] * reached


@pytest.mark.parametrize("slipperiness", [0.4, 1])
@pytest.mark.parametrize("gravity", [0.05, 10])
def test_the_extremes_stay_within_a_saved_worlds_limits(make_mod, tmp_path, gravity, slipperiness):
    data = f"""
        physics = {{ gravity = {gravity}, jump_speed = 10, walk_speed = 4, reach = 16, fall_damage = 0 }}
        blocks.grass_block.slipperiness = {slipperiness}
        mobs.cow.speed = 0.5
    """
    world = arena(mods=make_mod(data=data), simulation_distance=128)
    player, cow = world.players[0], world.summon("cow", (0.5, GROUND, 2.5))
    player.look_at(cow.position)
    for actor in player, cow:
        actor.add_effect("speed", 10_000, 256)
        actor.add_effect("jump_boost", 10_000, 256)
    assert of_kind(world.step({"attack": 1}), "hit")
    fastest = 0
    for step in range(60):
        world.step({"forward": 1, "sprint": 1, "jump": step > 15}, ticks=4)
        world.save(tmp_path / "a.world")
        fastest = max(fastest, *map(abs, player.velocity))
    assert fastest > 40
    assert mattock.World.load(tmp_path / "a.world").snapshot() == world.snapshot()
