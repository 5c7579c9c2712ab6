"""What holds in every episode."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mmo_setups import SYSTEMS, allowed_actions, as_dicts, small

import mattock.mmo as nmmo
from mattock.mmo.entity.entity import EntityState
from mattock.mmo.lib.event_code import EventCode
from mattock.mmo.systems.item import ItemState

ENTITY, ITEM = EntityState.State.attr_name_to_col, ItemState.State.attr_name_to_col
NEEDS = {"Resource": {"Terrain"}, "NPC": {"Combat"}, "Equipment": {"Item"}, "Exchange": {"Item"}}
NEEDS["Profession"] = {"Terrain", "Item"}
RICH = {"MAP_SIZE": 32, "MAP_CENTER": 16, "PROGRESSION_SPAWN_CLUSTERS": 8, "COMBAT_SPAWN_IMMUNITY": 5}
RICH |= {"EXCHANGE_BASE_GOLD": 60, "TERRAIN_RESET_TO_GRASS": True, "WEAPON_DROP_PROB": 0.3}


def goods(realm):
    held = Counter()
    for item in realm.item_data().tolist():
        assert item[ITEM["owner_id"]] in realm.players
        held[item[ITEM["type_id"]], item[ITEM["level"]]] += item[ITEM["quantity"]]
    return held


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("capacity", "fights"), [(3, False), (400, True)])
def test_gold_and_items_are_conserved(seed, capacity, fights):
    """With nothing used or destroyed, and a killer who has room, all that was harvested is still held."""
    keys = {"ITEM_INVENTORY_CAPACITY": capacity, "RESOURCE_DEPLETION_RATE": 0, "NPC_N": 0, "PRICE_N_OBS": 9}
    env, random = nmmo.Env(small(**RICH | keys | {"COMBAT_SPAWN_IMMUNITY": 30})), np.random.default_rng(seed)
    observations, _ = env.reset(seed=seed)
    verbs = {"Move", "Give", "GiveGold", "Sell", "Buy", *["Attack"] * fights}
    for _ in range(110):
        observations = env.step(allowed_actions(env, observations, random, verbs))[0]
        harvests = env.realm.event_log.get_data(EventCode.HARVEST_ITEM)
        assert goods(env.realm) == Counter(map(tuple, harvests[:, 4:6].tolist()))
        assert env.realm.entity_data()[:, ENTITY["gold"]].sum() == 16 * 60
    happened = set(env.realm.event_log.get_data()[:, 3].tolist())
    assert happened >= {EventCode.GIVE_ITEM, EventCode.GIVE_GOLD, EventCode.BUY_ITEM}
    assert (happened >= {EventCode.LOOT_ITEM, EventCode.LOOT_GOLD}) == fights


@st.composite
def configs(draw):
    systems = draw(st.sets(st.sampled_from(SYSTEMS)) | st.just(set(SYSTEMS)))
    systems |= {needed for name in systems for needed in NEEDS.get(name, ())}
    keys = {
        "PLAYER_N": st.integers(1, 70),
        "MAP_SIZE": st.integers(32, 35),
        "PLAYER_N_OBS": st.sampled_from([1, 5, 100]),
        "PLAYER_VISION_RADIUS": st.integers(1, 7),
        "ITEM_INVENTORY_CAPACITY": st.integers(1, 12),
        "MARKET_N_OBS": st.sampled_from([1, 3, 384]),
        "COMMUNICATION_N_OBS": st.integers(1, 3),
        "NPC_N": st.integers(0, 150),
        "DEATH_FOG_ONSET": st.none() | st.integers(0, 30),
        "PROGRESSION_LEVEL_MAX": st.integers(1, 10),
        "PROGRESSION_COMBAT_XP_SCALE": st.sampled_from([6, 30_000]),
    }
    switches = "IMMORTAL ALLOW_MOVE_INTO_OCCUPIED_TILE NPC_ALLOW_ATTACK_OTHER_NPCS PROVIDE_DEATH_FOG_OBS"
    keys |= dict.fromkeys([*switches.split(), "PROVIDE_NOOP_ACTION_TARGET"], st.booleans())
    return sorted(systems), RICH | draw(st.fixed_dictionaries(keys))


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(configs(), st.integers(0, 99))
def test_any_action_in_any_config_leaves_a_sound_world(setup, seed):
    systems, keys = setup
    batch, random = nmmo.Batch(small(systems, **keys), threads=1), np.random.default_rng(seed)
    observations, _ = batch.reset(seed)
    for tick in range(60):
        actions = batch.sample_actions()
        if tick % 4 == 0:
            actions = random.choice([-9, -1, 0, 1, 2, 5, 100, 2**40], actions.shape)
        observations, rewards, _, _, info = batch.step(actions)
        realm, living = batch.worlds[0].realm, np.flatnonzero(info["acting"][0])
        entities, seen = realm.entity_data(), observations["Entity"][0]
        assert (entities[:, ENTITY["health"]] > 0).all() and (entities[:, 2:8] >= 0).all()
        assert realm.map.habitable_tiles[entities[:, ENTITY["row"]], entities[:, ENTITY["col"]]].all()
        assert (seen[living, :, 0] == living[:, None] + 1).sum(axis=1).tolist() == [1] * len(living)
        assert all(count > 0 for count in goods(realm).values()) and np.isfinite(rewards).all()
        if "Item" in systems:
            assert np.count_nonzero(observations["Inventory"][..., 0]) == len(realm.item_data())


def episode(env, seed, ticks=60):
    random, (observations, infos) = np.random.default_rng(0), env.reset(seed=seed)
    steps = [(observations, infos)]
    for _ in range(ticks):
        steps.append(env.step(allowed_actions(env, steps[-1][0], random)))
    return steps, env.realm.event_log.get_data(), env.realm.map.materials


def test_a_seed_fixes_the_episode_whatever_came_before():
    keys = RICH | {"DEATH_FOG_ONSET": 40, "MAP_N": 3, "PLAYER_N": 8, "RESOURCE_RESILIENT_POPULATION": 0.5}
    fresh, used = nmmo.Env(small(**keys)), nmmo.Env(small(**keys), seed=9)
    other = episode(used, seed=2, ticks=30)
    expected = episode(fresh, seed=1)
    np.testing.assert_equal(episode(used, seed=1), expected)
    assert other[1][:50].tolist() != expected[1][:50].tolist()
    used.reset()
    assert len(used.realm.event_log.get_data(tick=-1)) == len(used.realm.item_data()) == 0
    assert [task.progress for task in used.tasks] == [0] * 8


@pytest.mark.parametrize("threads", [1, 3])
def test_each_world_of_a_batch_plays_as_an_env_does_through_several_episodes(threads):
    keys = RICH | {"HORIZON": 30, "PLAYER_N": 6, "MAP_N": 2}
    batch, env, world = nmmo.Batch(small(**keys), 3, threads=threads), nmmo.Env(small(**keys)), 2
    (arrays, info), (dicts, _) = batch.reset(seed=5), env.reset(seed=5 + world)
    episodes = 0
    for _ in range(90):
        for agent, observation in dicts.items():
            for key in "Tile", "Entity", "Inventory", "Communication":
                assert (arrays[key][world, agent - 1] == observation[key]).all()
            masks = [observation["ActionTargets"][head.verb][head.argument] for head in batch.heads]
            assert (batch._masks[world, agent - 1] == np.concatenate(masks)).all()
            assert agent not in env.agents or (arrays["Market"][world] == observation["Market"]).all()
        assert (np.flatnonzero(info["acting"][world]) + 1).tolist() == env.agents
        assert not arrays["Entity"][world, [agent - 1 for agent in range(1, 7) if agent not in dicts]].any()
        actions = batch.sample_actions()
        arrays, *results, info = batch.step(actions)
        if info["first"][world]:
            dicts, episodes = env.reset()[0], episodes + 1
            continue
        dicts, *expected, _ = env.step(as_dicts(batch, actions, world))
        for array, by_agent in zip(results, expected, strict=True):
            assert array[world].tolist() == pytest.approx([by_agent.get(agent, 0) for agent in range(1, 7)])
    assert episodes >= 2


def test_without_masks_agents_can_still_die():
    env = nmmo.Env(small(PROVIDE_ACTION_TARGETS=False, HORIZON=60))
    assert "ActionTargets" not in env.reset(seed=0)[0][1]
    while env.agents:
        env.step({})
    assert env.realm.num_players == 0


def test_without_copies_an_env_observes_the_same_whatever_is_written_into_its_arrays():
    fresh, reused = nmmo.Env(small(**RICH)), nmmo.Env(small(**RICH), copy=False)
    expected, observed, random = fresh.reset(seed=3)[0], reused.reset(seed=3)[0], np.random.default_rng(0)
    while fresh.agents:
        np.testing.assert_equal(observed, expected)
        for each in observed.values():
            each["Entity"][:], each["ActionTargets"]["Move"]["Direction"][:] = 7, 7
        actions = allowed_actions(fresh, expected, random)
        expected, observed = fresh.step(actions)[0], reused.step(actions)[0]
    assert fresh.realm.num_players < 16
