"""Properties that hold whatever players and mobs do, checked under seeded random play."""

import itertools
from collections import Counter

import numpy as np
import pytest
from scenes import GROUND, arena, block_states, facts, litter, of_kind, quiet_world, shield

import mattock
from mattock.content import load_content
from mattock.engine.state import EntityKind

MOVES = ("forward", "back", "left", "right", "jump", "sneak", "sprint")
GIFTS = {"oak_log": 70, "cobblestone": 200, "coal": 30, "iron_ingot": 40, "sand": 64, "iron_boots": 20}
CRAFTS = ("oak_planks", "stick", "wooden_sword", "stone_axe", "torch", "iron_helmet", "furnace")
RECIPES = {recipe["result"]: recipe for recipe in reversed(facts("recipes")["recipes"])}
STATIONS = {(2, GROUND, 0): "chest", (-2, GROUND, 0): "chest", (0, GROUND, 2): "crafting_table"}


def random_action(rng, buttons, **requests):
    action = {button: rng.random() < 0.3 for button in buttons} | {"camera": rng.uniform(-40, 40, 2)}
    for verb, items in requests.items():
        if rng.random() < 0.3:
            most = 1 if verb in ("equip", "place", "eat") else 8
            action[verb] = str(rng.choice(items)), int(rng.integers(most)) + 1
    return action


@pytest.mark.parametrize("seed", range(2))
def test_items_are_conserved_by_every_craft_move_drop_and_death(seed):
    rng, world = np.random.default_rng(seed), arena(players=3)
    world.game_rules["doTileDrops"] = False
    world.fill((-5, GROUND, -5), (5, GROUND + 3, 5), "bedrock")
    world.fill((-4, GROUND, -4), (4, GROUND + 3, 4), "air")
    for player, (item, count) in itertools.product(world.players, GIFTS.items()):
        player.give(item, count)
    for cell, block in STATIONS.items():
        world.set_block(cell, block)
    expected, kinds, items = Counter(), set(), [*GIFTS, *CRAFTS]
    for player in world.players:
        expected.update(player.inventory.counts())
    for turn in range(300):
        buttons, cell = [*MOVES, "drop", "hotbar.1", "hotbar.5"], list(STATIONS)[turn % 2]
        actions = [
            random_action(rng, buttons, craft=CRAFTS, store=items, take=items, equip=items) for _ in range(3)
        ]
        if rng.random() < 0.03:
            world.players[turn % 3].health = 0
        is_broken = rng.random() < 0.03
        world.set_block(cell, "air" if is_broken else "chest")
        events = world.step(actions, ticks=4)
        world.set_block(cell, "chest")
        for event in of_kind(events, "craft"):
            recipe = RECIPES[event.object]
            expected[event.object] += event.count
            expected.subtract(
                {item: n * event.count // recipe["count"] for item, n in recipe["needs"].items()}
            )
        holders = [player.inventory for player in world.players] + [*map(world.container, list(STATIONS)[:2])]
        assert sum((Counter(holder.counts()) for holder in holders), litter(world)) == expected
        kinds |= {event.kind for event in events}
    assert kinds >= {"craft", "store", "take", "equip", "drop", "pick_up", "die"}


def solid_boxes(world, low, high):
    """The lowest and the highest corners of every collision box."""
    rules, states, found = load_content().rules, block_states(world, low, high), []
    for cell in np.argwhere(states):
        rows = rules.blocks[states[tuple(cell)]].collision
        boxes = rules.boxes.array[rows.start : rows.stop]
        found += [(cell + low + box["low"] / 16, cell + low + box["high"] / 16) for box in boxes]
    return np.array(found).transpose(1, 0, 2)


@pytest.mark.parametrize("seed", range(2))
def test_no_body_moves_into_a_solid_block(seed):
    rng, world = np.random.default_rng(seed), arena(seed=seed, players=2)
    world.game_rules["mobGriefing"] = False
    world.fill((-9, 3, -9), (9, 14, 9), "bedrock")
    world.fill((-8, GROUND, -8), (8, 13, 8), "air")
    shapes = [
        "stone",
        "oak_slab",
        "oak_slab[type=top]",
        "oak_stairs",
        "oak_fence",
        "chest",
        "ice",
        "glass_pane",
    ]
    for cell in rng.integers((-8, GROUND, -8), (9, 9, 9), (170, 3)):
        world.set_block(cell, str(rng.choice(shapes)))
    world.set_block((7, 12, 7), "water")
    world.step(ticks=100)
    for name in world.mob_names * 3:
        shield(world.summon(name, (rng.uniform(-6, 6), 10, rng.uniform(-6, 6))))
    for player in world.players:
        player.teleport((rng.uniform(-6, 6), 10, 0))
        shield(player)
    (lows, highs), blocked = solid_boxes(world, (-9, 3, -9), (9, 14, 9)), 0
    for turn in range(400):
        actors = [*world.players, *world.entities("#animals"), *world.entities("#monsters")]
        actors[turn % len(actors)].velocity = rng.uniform(-2, 2, 3)
        world.step([random_action(rng, MOVES) for _ in world.players], ticks=2)
        pools = world.snapshot().pools
        mobs = pools["entities"][pools["entities"]["kind"] == EntityKind.MOB]
        bodies = np.concatenate([pools["players"]["body"], mobs["body"]])
        for body in bodies:
            feet, half = np.array(body["position"].tolist()), body["width"] / 2
            low, high = feet - (half, 0, half), feet + np.array([half, body["height"], half])
            assert not ((low < highs - 1e-6) & (high > lows + 1e-6)).all(axis=1).any()
        blocked += bodies["blocked"].sum()
    assert blocked > 100


def test_an_edit_and_a_chest_survive_a_round_trip_of_5000_blocks():
    world = mattock.World(seed=3)
    player, home = world.players[0], np.floor(world.players[0].position)
    chest, hole = home + np.array([0, 1, 2]), home - (2, 1, 0)
    world.set_block(chest, "chest")
    world.set_block(hole, "gold_block")
    player.give("diamond", 5)
    world.step({"store": "diamond"})
    before = block_states(world, home - 8, home + 8)
    world.game_rules["mobGriefing"] = False
    shield(player)
    for x in home[0] + np.r_[0:5000:25, 5000:-1:-25]:
        player.teleport((x, world.surface_height(x, home[2]), home[2]))
        world.step(ticks=2)
        assert len(world.entities()) <= 16
    assert np.array_equal(block_states(world, home - 8, home + 8), before)
    world.step({"take": "diamond"})
    assert (world.block(hole), player.inventory.counts()) == ("gold_block", {"diamond": 5})


def busy_world(seed):
    world = mattock.World(seed, players=2, biome="forest")
    world.time, at = 22500, np.floor(world.players[0].position)
    blocks = {(1, 0, 1): "furnace", (4, 5, 0): "water", (-6, 3, 0): "lava", (0, 9, 3): "sand"}
    for offset, block in blocks.items():
        world.set_block(at + offset, block)
    for name in world.mob_names:
        world.summon(name, (at[0] + 3, world.surface_height(at[0] + 3, at[2] - 9), at[2] - 9))
    for player, item in itertools.product(world.players, ("diamond_axe", "torch", "sand", "coal", "bread")):
        player.give(item, 9)
    world.step([{"smelt": ("glass", 4)}, {}])
    return world


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("interruption", ["restore", "clear_cache"])
def test_stopping_and_going_on_equals_never_stopping(seed, interruption):
    rng, steady, broken, kinds = np.random.default_rng(seed), busy_world(seed), busy_world(seed), set()
    for _ in range(60):
        buttons, ticks = [*MOVES, "attack", "use", "drop"], int(rng.choice([1, 3, 40]))
        actions = [random_action(rng, buttons, place=["torch", "sand"], eat=["bread"]) for _ in range(2)]
        if interruption == "restore":
            saved, broken = broken.snapshot(), quiet_world("void", players=2)
            broken.restore(saved)
        else:
            broken.clear_cache()
        events = steady.step(actions, ticks)
        assert broken.step(actions, ticks) == events
        assert broken.snapshot() == steady.snapshot()
        kinds |= {event.kind for event in events}
    assert kinds >= {"break", "hurt", "drop"}


def homestead(seed):
    world = arena(seed=seed, players=3)
    world.fill((-6, GROUND, -6), (6, GROUND + 2, 6), "obsidian")
    world.fill((-5, GROUND, -5), (5, GROUND + 2, 5), "air")
    world.fill((-5, GROUND - 1, -5), (-1, GROUND - 1, 5), "farmland")
    world.fill((-3, GROUND, -5), (-3, GROUND, 5), "wheat")
    world.fill((3, GROUND, -2), (3, GROUND, 2), "white_bed")
    world.fill((-2, GROUND, 5), (2, GROUND + 1, 5), "tnt")
    for name in ("sheep", "cow") * 4:
        shield(world.summon(name, (1.5, GROUND, 1.5)))
    tools = ("bow", "shears", "iron_hoe", "flint_and_steel", "bucket")
    for player in world.players:
        for slot, item in enumerate(
            [*tools, *((each, 64) for each in ("bone_meal", "golden_apple", "arrow"))]
        ):
            player.inventory[slot] = item
        player.inventory["offhand"] = "shield"
        player.teleport((player.index, GROUND, -2), pitch=25)
    world.game_rules["keepInventory"] = True
    return world


def test_saving_at_any_moment_loses_no_draw_fleece_crop_fuse_or_sleep(tmp_path):
    rng, steady, saved, kinds = np.random.default_rng(0), homestead(0), homestead(0), set()
    for turn in range(900):
        actions = [
            {"use": rng.random() < 0.7, f"hotbar.{rng.integers(1, 8)}": rng.random() < 0.3}
            | {
                "forward": rng.random() < 0.4,
                "sneak": rng.random() < 0.1,
                "camera": (0, rng.uniform(-60, 60)),
            }
            for _ in range(3)
        ]
        if turn % 60 == 0:
            saved.save(tmp_path / "farm.world")
            saved = mattock.World.load(tmp_path / "farm.world")
        events = steady.step(actions, ticks=6)
        assert saved.step(actions, ticks=6) == events
        kinds |= {event.kind for event in events}
    assert saved.snapshot() == steady.snapshot()
    assert kinds >= {"shoot", "shear", "till", "fertilize", "sleep", "ignite", "explode", "scoop"}
