import numpy as np
import pytest
from mmo_setups import MIDDLE, SYSTEMS, small, staged
from pettingzoo.test import parallel_api_test, parallel_seed_test

import mattock.mmo as nmmo
from mattock import InputError, StateError
from mattock.mmo import action, material
from mattock.mmo.lib.event_code import EventCode
from mattock.mmo.systems import item

HERE, BESIDE = (MIDDLE, MIDDLE), (MIDDLE, MIDDLE + 1)


def started(config):
    env = nmmo.Env(config)
    env.reset(seed=0)
    return env


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("systems", [SYSTEMS, []])
def test_pettingzoos_own_tests_pass(systems):
    parallel_api_test(nmmo.Env(small(systems, HORIZON=40, PLAYER_N=4)), num_cycles=50)
    parallel_seed_test(lambda: nmmo.Env(small(systems, PLAYER_N=4)), num_cycles=20)


def test_nothing_is_written_to_the_working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    started(small(MAP_N=2)).step({})
    assert list(tmp_path.iterdir()) == []


def test_maps_that_were_saved_on_request_are_played(tmp_path):
    keys = {"PATH_MAPS": tmp_path, "MAP_RESET_FROM_FRACTAL": False, "MAP_N": 2}
    nmmo.MapGenerator(small(**keys)).generate_all_maps(seed=1)
    env = nmmo.Env(small(**keys, MAP_FORCE_GENERATION=False))
    env.reset(options={"map_id": 2})
    assert (env.realm.map.materials == np.load(tmp_path / "map2" / "map.npy")).all()
    with pytest.raises(InputError, match="map_id must be from 1 to 2"):
        env.reset(map_id=3)


def test_observations_can_be_kept_and_changed():
    env = nmmo.Env(staged([HERE]))
    first = env.reset()[0][1]
    first["ActionTargets"]["Move"]["Direction"][:], first["Entity"][50] = 0, 7
    second = env.step({1: {"Move": {"Direction": 0}}})[0][1]
    assert first["Tile"][112, 0] == MIDDLE and second["Tile"][112, 0] == MIDDLE - 1
    assert second["ActionTargets"]["Move"]["Direction"].all() and not second["Entity"][1:].any()


EAST = [
    np.int8(2),
    np.uint8(2),
    np.int16(2),
    np.int32(2),
    np.uint64(2),
    np.array(2),
    np.array([2]),
    2.0,
    action.East,
]


@pytest.mark.parametrize("east", EAST, ids=repr)
@pytest.mark.parametrize("keys", [("Move", "Direction"), (action.Move, action.Direction)])
def test_any_integer_or_class_is_an_action(keys, east):
    env = started(staged([HERE]))
    env.step({np.int32(1): {keys[0]: {keys[1]: east}}})
    assert env.realm.players[1].pos == BESIDE


def test_indices_out_of_range_and_actions_for_the_absent_are_dropped():
    env = started(staged([HERE, BESIDE], systems=["Terrain", "Combat", "Communication"]))
    dropped = {"Move": {"Direction": -1}, "Attack": {"Style": 0, "Target": 2}, "Use": {"InventoryItem": 0}}
    clamped = {"Move": {"Direction": 10**30}, "Attack": {"Style": 9, "Target": 0}, "Comm": {"Token": 2**32}}
    env.step({1: dropped, 2: clamped, 3: "nobody reads this"})
    one, two = env.realm.players.values()
    assert (one.pos, two.pos, one.health, two.health, two.message) == (HERE, BESIDE, 90, 100, 127)
    assert two.history.attack == {"target": 1, "style": "Mage"}


@pytest.mark.parametrize(
    ("actions", "message"),
    [
        ({1: {"move": {"Direction": 0}}}, "agent 1, unknown verb 'move'; did you mean 'Move'"),
        ({1: {"Attack": {"Style": 0}}}, "Attack takes a dict with Style and Target"),
        ({1: {"Move": {"Direction": 0, "Speed": 2}}}, "Move takes a dict with Direction"),
        ({1: {"Move": 0}}, "Move takes a dict"),
        ({1: {"Move": {"Direction": 0.5}}}, "Direction must be an index, not 0.5"),
        ({1: [0, 1]}, "expected a dict"),
        ({"1": {}}, "ids are whole numbers"),
        ([{}], "must be a dict by agent id"),
    ],
)
def test_a_malformed_action_is_refused_and_costs_no_tick(actions, message):
    env = started(staged([HERE]))
    with pytest.raises(InputError, match=message):
        env.step(actions)
    assert env.step({})[0][1]["CurrentTick"] == 1


def test_calls_out_of_order():
    env = nmmo.Env(small(HORIZON=2, MAX_HORIZON=4))
    for early in lambda: env.step({}), lambda: env.realm.tick, env.render:
        with pytest.raises(StateError, match="reset"):
            early()
    env.reset()
    truncated = [set(env.step({})[3].values()) for _ in range(3)]
    assert truncated == [{False}, {True}, {True}] and env.agents == []
    with pytest.raises(StateError, match="MAX_HORIZON"):
        env.step({})


def test_the_realm_shows_what_wrappers_read():
    keys = {"WEAPON_DROP_PROB": 0, "PROFESSION_ORE_RESPAWN": 0, "PLAYER_BASE_HEALTH": 40}
    env = started(staged([HERE, BESIDE], {HERE: material.Ore}, **keys))
    env.step({})
    env.step({1: {"Use": {"InventoryItem": 0}}})
    miner, tile = env.realm.players[1], env.realm.map.tiles[HERE]
    assert (tile.state, tile.material, tile.depleted) == (material.Slag, material.Ore, True)
    assert isinstance(miner.inventory.equipment.ammunition.item, item.Whetstone)
    assert (miner.equipment.melee_attack, miner.inventory.space, miner.prospecting_exp.val) == (15, 11, 15)
    assert miner.skills.prospecting.level.val == miner.attack_level == 1
    while 2 in env.agents:
        observations, rewards, terminated, *_ = env.step({1: {"Attack": {"Style": 0, "Target": 1}}})
    victim = env.realm.players.dead_this_tick[2]
    assert (victim.alive, victim.history.damage_received, victim.resources.health_restore) == (False, 55, 4)
    assert (miner.gold.val, miner.history.player_kills, list(env.realm.players)) == (2, 1, [1])
    assert terminated[2] and rewards[2] == -1 and not observations[2]["Tile"].any()
    log = env.realm.event_log
    hits = log.get_data(EventCode.SCORE_HIT, agents=[1])
    assert hits[:, log.attr_to_col["damage"]].tolist() == [25, 10, 10, 10]  # the first with the whetstone
    assert log.get_stat()[1][EventCode.PLAYER_KILL, 1] == 1
    with pytest.raises(StateError, match="read-only"):
        miner.gold.update(99)


def test_in_a_crowd_one_still_sees_oneself():
    observations, _ = nmmo.Env(staged([HERE] * 120)).reset()
    assert observations[120]["Entity"][:, 0].tolist() == [*range(1, 100), 120]


def test_fog_is_observed_beside_the_tiles_as_they_are_now():
    keys = {"PROVIDE_DEATH_FOG_OBS": True, "DEATH_FOG_ONSET": 1, "DEATH_FOG_FINAL_SIZE": 1}
    env = started(staged([(9, 16)], {(9, 16): material.Foilage}, RESOURCE_FOILAGE_RESPAWN=0, **keys))
    tiles = [env.step({})[0][1]["Tile"][112].tolist() for _ in range(3)]
    assert tiles == [[9, 16, material.Scrub.index, fog] for fog in (0, 1, 2)]
    assert env.realm.fog_map[9, 16] == 2 and env.realm.fog_map[15, 17] == -32


def test_the_interface_of_version_2_0():
    from mattock.mmo.lib.log import EventCode as Codes
    from mattock.mmo.task import constraint

    env = nmmo.LegacyEnv(small(HORIZON=3, PLAYER_DEATH_FOG=7))
    assert env.reset(seed=0)[1]["AgentId"] == 1 and env.config.DEATH_FOG_ONSET == 7
    steps = [env.step({agent: env.action_space(agent).sample() for agent in env.agents}) for _ in range(3)]
    assert [(len(step), step[2][1]) for step in steps] == [(4, False), (4, False), (4, True)]
    assert Codes.EAT_FOOD == 1 and constraint.armour == item.ARMOR
