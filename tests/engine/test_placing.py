import pytest
from scenes import GROUND, litter, of_kind, quiet_world

USE = {"use": 1}
# Where a player stands, the point on a stone at (0, 5, 0) that they aim at, and the cell that is filled.
FROM_NORTH_LOW = (0.5, GROUND, -2.5), (0.5, 5.2, 0), (0, 5, -1)
FROM_NORTH_HIGH = (0.5, GROUND, -2.5), (0.5, 5.8, 0), (0, 5, -1)
FROM_EAST = (3.5, GROUND, 0.5), (1, 5.2, 0.5), (1, 5, 0)
FROM_WEST_ON_TOP = (-1.5, 6, 0.5), (0.5, 6, 0.5), (0, 6, 0)
FROM_SOUTH_BENEATH = (0.5, 3, 2.5), (0.5, 5, 0.5), (0, 4, 0)


def use(world, item, stance):
    feet, point, _ = stance
    player = world.players[0]
    player.inventory.clear()
    player.give(item)
    player.teleport(feet)
    player.look_at(point)
    return of_kind(world.step(USE) + world.step(), "place")


@pytest.fixture
def world():
    world = quiet_world()
    world.set_block((0, 5, 0), "stone")
    world.set_block((0, 3, 2), "air")
    world.players[0].teleport((-5.5, GROUND, 0.5))
    return world


@pytest.mark.parametrize(
    ("item", "stance", "expected"),
    [
        ("oak_log", FROM_WEST_ON_TOP, "oak_log[axis=y,placed=true]"),
        ("oak_log", FROM_EAST, "oak_log[axis=x,placed=true]"),
        ("oak_log", FROM_NORTH_LOW, "oak_log[axis=z,placed=true]"),
        ("oak_slab", FROM_WEST_ON_TOP, "oak_slab[type=bottom]"),
        ("oak_slab", FROM_SOUTH_BENEATH, "oak_slab[type=top]"),
        ("oak_slab", FROM_NORTH_LOW, "oak_slab[type=bottom]"),
        ("oak_slab", FROM_NORTH_HIGH, "oak_slab[type=top]"),
        ("oak_stairs", FROM_WEST_ON_TOP, "oak_stairs[facing=east,half=bottom]"),
        ("oak_stairs", FROM_NORTH_HIGH, "oak_stairs[facing=south,half=top]"),
        ("oak_stairs", FROM_SOUTH_BENEATH, "oak_stairs[facing=north,half=top]"),
        ("torch", FROM_WEST_ON_TOP, "torch"),
        ("torch", FROM_EAST, "wall_torch[facing=east]"),
        ("torch", FROM_NORTH_LOW, "wall_torch[facing=north]"),
        ("ladder", FROM_EAST, "ladder[facing=east]"),
        ("furnace", FROM_WEST_ON_TOP, "furnace[facing=west,lit=false]"),
        ("oak_door", FROM_WEST_ON_TOP, "oak_door[facing=east,half=lower,open=false]"),
        ("oak_fence", FROM_EAST, "oak_fence[east=false,north=false,south=false,west=true]"),
    ],
)
def test_orientation(world, item, stance, expected):
    (event,) = use(world, item, stance)
    assert world.block(stance[2], properties=True) == expected
    assert (event.actor, event.object, event.position) == (0, expected.partition("[")[0], stance[2])
    assert world.players[0].held_item is None


@pytest.mark.parametrize(
    ("item", "stance"),
    [
        ("poppy", FROM_WEST_ON_TOP),
        ("oak_door", FROM_EAST),
        ("oak_door", FROM_SOUTH_BENEATH),
        ("iron_axe", FROM_EAST),
        ("dirt", ((0.5, GROUND, -4.6), *FROM_NORTH_LOW[1:])),
        ("dirt", ((0.5, GROUND, -1.2), *FROM_NORTH_LOW[1:])),
    ],
    ids=["no soil", "no floor", "no headroom", "not a block", "out of reach", "inside the player"],
)
def test_refusals_cost_nothing(world, item, stance):
    assert use(world, item, stance) == []
    assert (world.block(stance[2]), world.players[0].held_item) == ("air", item)


def test_not_inside_another_player():
    world = quiet_world(players=2)
    world.players[0].give("dirt")
    world.players[0].look_at((0.5, GROUND, 2.5))
    for z, placed in (2.5, 0), (3.2, 0), (3.4, 1):
        world.players[1].teleport((0.5, GROUND, z))
        assert len(world.step([USE, {}])) == placed


@pytest.mark.parametrize(("item", "y", "placed"), [("dirt", 254, 1), ("dirt", 255, 0), ("oak_door", 254, 0)])
def test_not_above_the_world(world, item, y, placed):
    world.fill((0, y, 0), (3, y, 0), "stone")
    assert len(use(world, item, ((3.5, y + 1, 0.5), (0.5, y + 1, 0.5), None))) == placed


def test_two_slabs_make_a_double(world):
    use(world, "oak_slab", FROM_WEST_ON_TOP)
    use(world, "oak_slab", (FROM_WEST_ON_TOP[0], (0.5, 6.5, 0.5), None))
    assert world.block((0, 6, 0), properties=True) == "oak_slab[type=double]"


def test_a_block_replaces_grass(world):
    world.set_block((5, GROUND, 0), "grass")
    use(world, "dirt", ((7.5, GROUND, 0.5), (5.5, 4.4, 0.5), None))
    assert world.block((5, GROUND, 0)) == "dirt"


def test_holding_use_places_every_four_ticks():
    world = quiet_world()
    world.set_block((0, 5, 4), "stone")
    world.players[0].give("dirt", 9)
    assert [event.tick for event in world.step(USE, ticks=30)] == [1, 5, 9]


@pytest.mark.parametrize("y", [6, 7])
def test_either_half_of_a_door_takes_the_other_and_drops_one(world, y):
    use(world, "oak_door", FROM_WEST_ON_TOP)
    assert world.block((0, 7, 0), properties=True) == "oak_door[facing=east,half=upper,open=false]"
    for _ in range(100):
        world.players[0].teleport((-2.5, 6, 0.5))
        world.set_block((-3, 5, 0), "stone")
        world.players[0].look_at((0.1, y + 0.5, 0.5))
        world.step({"attack": 1})
    assert {world.block((0, 6, 0)), world.block((0, 7, 0))} == {"air"}
    assert litter(world).total() + world.players[0].inventory.count("oak_door") == 1


@pytest.mark.parametrize(
    ("block", "cells"),
    [
        ("poppy", [(9, 6, 0)]),
        ("torch", [(9, 6, 0)]),
        ("wall_torch[facing=east]", [(10, 5, 0)]),
        ("sugar_cane", [(9, 6, 0), (9, 7, 0), (9, 8, 0)]),
    ],
)
def test_blocks_pop_when_their_support_goes(world, block, cells):
    world.set_block((9, 5, 0), "dirt")
    for cell in cells:
        world.set_block(cell, block)
    assert world.step(ticks=5) == []
    world.set_block((9, 5, 0), "air")
    assert [(event.kind, event.actor, event.position) for event in world.step(ticks=5)] == [
        ("break", None, cell) for cell in cells
    ]
    assert litter(world).total() == len(cells)


def test_updates_wait_beyond_the_simulation_distance(world):
    world.set_block((100, 6, 0), "poppy")
    assert world.step(ticks=100) == []
    world.players[0].teleport((90, GROUND, 0))
    assert [event.object for event in world.step(ticks=100)] == ["poppy"]


def test_fences_join_and_part(world):
    world.set_block((5, GROUND, 0), "oak_fence")
    for neighbour, joined in ("oak_fence", True), ("air", False):
        world.set_block((6, GROUND, 0), neighbour)
        world.step(ticks=2)
        assert ("east=true" in world.block((5, GROUND, 0), properties=True)) == joined


@pytest.mark.parametrize(("block", "opens"), [("oak_door", True), ("iron_door", False)])
@pytest.mark.parametrize("aim_height", [0.5, 1.5])
def test_a_door_bars_the_way_until_it_is_opened(block, opens, aim_height):
    world = quiet_world()
    player = world.players[0]
    use(world, block, ((0.5, GROUND, 0.5), (0.5, GROUND, 2.5), None))
    world.step({"forward": 1}, ticks=20)
    assert player.position[2] == pytest.approx(1.7)
    player.look_at((0.5, GROUND + aim_height, 2.1))
    assert world.step({"use": 1, "sneak": 1}) + world.step() == []
    assert [event.kind for event in world.step(USE)] == ["toggle"] * opens
    assert ["open=true" in world.block((0, y, 2), properties=True) for y in (4, 5)] == [opens] * 2
    world.step({"forward": 1}, ticks=20)
    assert (player.position[2] > 3) == opens


def test_a_block_is_placed_by_name_from_anywhere_in_the_bag():
    world = quiet_world()
    player = world.players[0]
    player.inventory[0], player.inventory[30] = ("dirt", 5), ("birch_planks", 2)
    player.look_at((0.5, GROUND, 2.5))
    world.step({"place": "#planks"}, ticks=10)
    assert world.block((0, GROUND, 2)) == "birch_planks"
    assert player.inventory.counts() == {"dirt": 5, "birch_planks": 1}


def test_not_inside_a_mob():
    world = quiet_world()
    cow = world.summon("cow", (0.5, GROUND, 2.5))
    stance = (0.5, GROUND, 0.5), (0.5, GROUND, 2.5), None
    assert use(world, "dirt", stance) == []
    cow.teleport((5, GROUND, 5))
    assert len(use(world, "dirt", stance)) == 1


@pytest.mark.parametrize("fire_tick", [True, False])
def test_flint_and_steel_strikes_a_fire_that_dies_down(fire_tick):
    world = quiet_world()
    world.game_rules["doFireTick"] = fire_tick
    use(world, "flint_and_steel", ((0.5, GROUND, 0.5), (0.5, GROUND, 2.5), None))
    world.step(ticks=190)
    assert (world.block((0, GROUND, 2)), world.players[0].inventory.uses_left(0)) == ("fire", 63)
    world.step(ticks=20)
    assert world.block((0, GROUND, 2)) == ("air" if fire_tick else "fire")


@pytest.mark.parametrize("fluid", ["water", "lava"])
@pytest.mark.parametrize("buckets", [1, 3])
def test_a_bucket_carries_a_source(fluid, buckets):
    world = quiet_world()
    player = world.players[0]
    world.set_block((0, 3, 2), fluid)
    player.give("bucket", buckets)
    player.look_at((0.5, 3.9, 2.5))
    assert [(event.kind, event.object) for event in world.step(USE)] == [("scoop", f"{fluid}_bucket")]
    assert (world.block((0, 3, 2)), player.inventory.count("bucket")) == ("air", buckets - 1)
    player.look_at((2.5, GROUND, 0.5))
    world.step({"place": f"{fluid}_bucket"})
    assert world.block((2, GROUND, 0), properties=True) == f"{fluid}[level=0]"
    assert player.inventory.counts() == {"bucket": buckets}


@pytest.mark.parametrize(("near", "far"), [("water[level=2]", "air"), ("glass", "water")])
def test_a_bucket_takes_no_flow_and_nothing_through_a_wall(near, far):
    world = quiet_world()
    world.set_block((0, 5, 2), near)
    world.set_block((0, 5, 3), far)
    world.players[0].give("bucket")
    assert world.step(USE) == []
