import copy
import itertools
import pickle
from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scenes import GROUND, block_states, lying_items, quiet_world, seeded

from mattock import Camera
from mattock.content import load_content

BUTTONS = ["forward", "back", "left", "right", "jump", "sneak", "sprint"]
SHAPES = ["stone", "oak_slab", "oak_slab[type=top]", "oak_stairs", "oak_fence", "glass_pane", "ice", "anvil"]
LIGHTS = ["air", "stone", "glass", "oak_leaves", "torch", "glowstone", "oak_slab", "water", "poppy"]
seeds = st.integers(0, 2**32)


def random_actions(rng, count, buttons):
    return [
        {key: int(rng.random() < (0.7 if key in ("forward", "attack") else 0.3)) for key in buttons}
        | {"camera": tuple(rng.uniform(-25, 30, 2))}
        for _ in range(count)
    ]


def assert_same(frame, other):
    for mine, theirs in zip(frame, other, strict=True):
        assert np.array_equal(mine, theirs)


def wander(world):
    """Reads enough elsewhere to evict every chunk and section."""
    world.blocks((5000, 0, 5000), (5200, 40, 5200))


near = st.sampled_from([-17, -16, -2, -1, 0, 1, 15, 16])
cells = st.tuples(near, st.sampled_from([0, 3, 4, 15, 16, 17]), near)
edits = st.tuples(cells, st.none() | cells, st.sampled_from(["air", "stone", "glass", "oak_log"]))


@seeded(40)
@given(st.lists(edits | st.sampled_from(["clear", "wander", "restore"]), max_size=12))
def test_the_world_equals_a_dict(operations):
    world, model = quiet_world(), {}
    box = list(itertools.product(range(-17, 17), range(18), range(-17, 17)))
    for operation in operations:
        if operation == "clear":
            world.clear_cache()
        elif operation == "wander":
            wander(world)
        elif operation == "restore":
            world = copy.deepcopy(world)
        else:
            corner, opposite, block = operation
            if opposite:
                world.fill(corner, opposite, block)
            else:
                world.set_block(corner, block)
            spans = [range(min(ends), max(ends) + 1) for ends in zip(corner, opposite or corner, strict=True)]
            model |= dict.fromkeys(itertools.product(*spans), block)
            assert world.block(corner) == block
    natural = ["bedrock", "dirt", "dirt", "grass_block"] + ["air"] * 14
    found = np.array(world.label_names)[world.blocks(box[0], box[-1])].ravel().tolist()
    assert found == [model.get(cell, natural[cell[1]]) for cell in box]


def overlaps_a_block(world, feet, width, height):
    rules, low = load_content().rules, np.subtract(feet, (width / 2, 0, width / 2))
    high, corner = low + np.array([width, height, width]), np.floor(low).astype(int) - (0, 1, 0)
    for offset, state in np.ndenumerate(block_states(world, corner, np.floor(high))):
        solid = rules.blocks[int(state)].collision
        for box in rules.boxes.array[solid.start : solid.stop]:
            start, end = corner + offset + box["low"] / 16, corner + offset + box["high"] / 16
            if (np.minimum(high, end) - np.maximum(low, start) > 1e-6).all():
                return True
    return False


@seeded(12)
@given(seeds, st.sampled_from([0, -29_000_000]))
def test_no_body_moves_into_a_block(seed, x):
    world, rng = quiet_world(), np.random.default_rng(seed)
    world.fill((x - 5, GROUND, -5), (x + 5, 10, 5), "stone")
    world.fill((x - 4, GROUND, -4), (x + 4, 9, 4), "air")
    for cell in rng.integers((x - 4, GROUND, -4), (x + 5, 9, 5), (70, 3)):
        world.fill(cell, cell, str(rng.choice(SHAPES)))
    world.fill((x, GROUND, 0), (x, 6, 0), "air")
    player, blocked = world.players[0], 0
    player.teleport((x + 0.5, GROUND + 0.5, 0.5))
    player.give("stick", 2)
    for action in random_actions(rng, 100, [*BUTTONS, "drop"]):
        if rng.random() < 0.1:
            player.velocity = rng.uniform(-3, 3, 3)
        world.step(action, ticks=2)
        height = 1.8 if player.eye_position[1] - player.position[1] > 1.5 else 1.5
        assert not overlaps_a_block(world, player.position, 0.6, height)
        for feet in lying_items(world)["body"]["position"].tolist():
            assert not overlaps_a_block(world, feet, 0.25, 0.25)
        blocked += overlaps_a_block(world, player.position, 0.7, height)
    assert blocked > 0


@seeded(15)
@given(seeds, st.integers(1, 2304))
def test_throwing_and_picking_up_conserve_items(seed, count):
    world, rng = quiet_world(players=3), np.random.default_rng(seed)
    world.fill((-3, GROUND, -3), (3, 9, 3), "stone")
    world.fill((-2, GROUND, -2), (2, 8, 2), "air")
    gifts, kinds = {"iron_axe": 3, "snowball": 40, "dirt": count}, Counter()
    for item, number in gifts.items():
        world.players[0].give(item, number)
    for _ in range(40):
        actions = random_actions(rng, 3, [*BUTTONS, "drop", "hotbar.1", "hotbar.4", "hotbar.7"])
        kinds.update(event.kind for event in world.step(actions, ticks=4))
        total = sum((Counter(player.inventory.counts()) for player in world.players), Counter())
        for stack in lying_items(world)["stack"]:
            total[load_content().item_names[stack["item"]]] += int(stack["count"])
        assert total == gifts
    assert kinds["drop"] > 0
    assert kinds["pick_up"] > 0


def test_an_edit_survives_a_round_trip_of_5000_blocks():
    world = quiet_world("default", seed=5)
    player, home = world.players[0], world.players[0].position
    world.set_block((home[0], home[1] + 1, home[2] + 2), "gold_block")
    before = world.capture((48, 48), view_distance=24)
    for x in [*range(0, 5001, 40), *range(5000, -1, -40)]:
        player.teleport((home[0] + x, 90, home[2]))
        world.render((16, 16), view_distance=24)
    player.teleport(home)
    assert world.label_names[before.labels[24, 24]] == "gold_block"
    assert_same(world.capture((48, 48), view_distance=24), before)


def busy_world(seed):
    world = quiet_world("default", seed=seed, players=2, biome="forest")
    for player in world.players:
        for item, count in ("diamond_shovel", 1), ("torch", 20), ("oak_fence", 20):
            player.give(item, count)
    return world


def busy_actions(seed):
    rng, buttons = (
        np.random.default_rng(seed),
        [*BUTTONS, "attack", "use", "drop", "hotbar.1", "hotbar.2", "hotbar.3"],
    )
    return [random_actions(rng, 2, buttons) for _ in range(30)]


@seeded(8)
@given(seeds, st.integers(1, 29), st.sampled_from(["rewind", "elsewhere", "pickle"]))
def test_stopping_and_continuing_equals_never_stopping(seed, pause, how):
    world, actions = busy_world(seed), busy_actions(seed)
    for action in actions[:pause]:
        world.step(action, ticks=8)
    saved, pickled = world.snapshot(), pickle.dumps(world)
    events = [world.step(action, ticks=8) for action in actions[pause:]]
    end, frame = world.snapshot(), world.capture((48, 48), view_distance=24)
    assert end != saved
    if how == "pickle":
        world = pickle.loads(pickled)
    else:
        world = world if how == "rewind" else quiet_world("void", players=2)
        world.restore(pickle.loads(pickle.dumps(saved)))
    assert world.snapshot() == saved
    assert [world.step(action, ticks=8) for action in actions[pause:]] == events
    assert world.snapshot() == end
    assert_same(world.capture((48, 48), view_distance=24), frame)


@seeded(4)
@given(seeds)
def test_caches_and_far_cameras_change_nothing(seed):
    calm, harried, rng = busy_world(seed), busy_world(seed), np.random.default_rng(seed)
    for action in busy_actions(seed):
        assert calm.step(action, ticks=8) == harried.step(action, ticks=8)
        x, z = rng.uniform(-1, 1, 2) * rng.choice([40, 1e6]) + harried.players[0].position[::2]
        harried.render((24, 16), camera=Camera((x, 85, z), 90, 30), view_distance=32)
        if rng.random() < 0.3:
            harried.clear_cache()
        eye = calm.players[0].eye_position
        assert calm.light(eye) == harried.light(eye)
        assert_same(calm.capture((64, 64), view_distance=24), harried.capture((64, 64), view_distance=24))
    assert calm.snapshot() == harried.snapshot()


@seeded(6)
@given(seeds)
def test_blocks_do_not_depend_on_the_order_of_loading(seed):
    whole, pieces = (quiet_world("default", seed=seed) for _ in range(2))
    expected = whole.blocks((-32, 48, -32), (31, 95, 31))
    corners = list(itertools.product(range(0, 64, 16), range(0, 48, 16), range(0, 64, 16)))
    for x, y, z in np.random.default_rng(seed).permutation(corners):
        found = pieces.blocks((x - 32, y + 48, z - 32), (x - 17, y + 63, z - 17))
        assert np.array_equal(found, expected[x : x + 16, y : y + 16, z : z + 16])


@seeded(10)
@given(seeds)
def test_a_frame_after_edits_equals_one_from_an_empty_cache(seed):
    world, rng = quiet_world(), np.random.default_rng(seed)
    world.fill((-20, 19, -20), (20, 19, 20), "stone")
    world.fill((-18, 15, -18), (-2, 15, 18), "bricks")
    camera = Camera((rng.uniform(0, 18), 17.3, rng.uniform(-18, 18)), rng.uniform(45, 135), 25, 110)
    for _ in range(12):
        world.capture((64, 48), camera=camera, view_distance=40)
        x, z = rng.integers(-18, 18, 2)
        y, block = rng.choice([3, 4, 15, 16, 19, 40]), str(rng.choice(LIGHTS))
        if rng.random() < 0.25:
            world.fill((x, y, z), (x + 3, y + 1, z + 2), block)
        else:
            world.set_block((x, y, z), block)
        frame = world.capture((64, 48), camera=camera, view_distance=40)
        world.clear_cache()
        assert_same(frame, world.capture((64, 48), camera=camera, view_distance=40))
