"""Players who want the same thing in the same tick."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scenes import GROUND, of_kind, quiet_world, seeded

CONTESTS = 300


def ring(players, seed, radius=1.2):
    """All look at the block at (0, GROUND, 0)."""
    world = quiet_world(players=players, seed=seed)
    for player in world.players:
        angle = 2 * np.pi * player.index / players
        player.teleport((0.5 + radius * np.cos(angle), GROUND, 0.5 + radius * np.sin(angle)))
        player.look_at((0.5, GROUND + 0.5, 0.5))
    return world


def items_in(world):
    held = sum((Counter(player.inventory.counts()) for player in world.players), Counter())
    return sum((Counter(dict([entity.stack])) for entity in world.entities("item")), held)


def assert_fair(winners, players):
    expected, counts = CONTESTS / players, np.bincount(winners, minlength=players)
    assert counts.sum() == CONTESTS
    assert np.abs(counts - expected).max() < 3.5 * np.sqrt(expected * (1 - 1 / players))


@pytest.mark.parametrize(("players", "rivals"), [(2, [0, 1]), (3, [0, 1, 2]), (5, [1, 2])])
def test_one_drop_goes_to_one_player_by_lot(players, rivals):
    winners = []
    for seed in range(CONTESTS):
        world = ring(players, seed)
        for index in set(range(players)) - set(rivals):
            world.players[index].teleport((9, GROUND, 9))
        world.drop_item("diamond", (0.5, GROUND, 0.5))
        winners += [rivals.index(event.actor) for event in of_kind(world.step(ticks=12), "pick_up")]
        assert items_in(world) == {"diamond": 1}
    assert_fair(winners, len(rivals))


@pytest.mark.parametrize("players", [2, 4])
def test_one_block_is_broken_once_by_lot(players):
    winners = []
    for seed in range(CONTESTS):
        world = ring(players, seed, radius=2)
        world.set_block((0, GROUND, 0), "dirt")
        winners += [
            event.actor for event in of_kind(world.step([{"attack": 1}] * players, ticks=15), "break")
        ]
        assert items_in(world) == {"dirt": 1}
    assert_fair(winners, players)


def test_a_thrown_item_reaches_the_other_player():
    world = quiet_world(players=2)
    thrower, catcher = world.players
    catcher.teleport((0.5, GROUND, 3.5))
    thrower.give("apple", 3)
    world.step([{"drop": 1}, {}], ticks=60)
    assert (thrower.inventory.counts(), catcher.inventory.counts()) == ({"apple": 2}, {"apple": 1})


@seeded(12)
@given(st.integers(0, 2**32), st.integers(2, 16))
def test_a_brawl_conserves_items(seed, players):
    world, rng = ring(players, seed, radius=2), np.random.default_rng(seed)
    world.fill((-4, GROUND - 1, -4), (4, GROUND + 4, 4), "bedrock")
    world.fill((-3, GROUND, -3), (3, GROUND + 3, 3), "air")
    world.set_block((0, GROUND, 0), "chest")
    for player in world.players:
        player.give("diamond", 20)
        player.give("stick", 70)
        player.health = 1
    before, kinds = items_in(world), set()
    moves = [{"attack": 1}, {"drop": 1}, {"forward": 1}, {"store": ("diamond", 3)}, {"take": ("diamond", 5)}]
    for _ in range(80):
        turns = rng.uniform(-60, 60, players)
        events = world.step([{**rng.choice(moves), "camera": (-1, turn)} for turn in turns], ticks=3)
        kinds |= {event.kind for event in events}
    assert items_in(world) + Counter(world.container((0, GROUND, 0)).counts()) == before
    assert kinds >= {"drop", "store"}
