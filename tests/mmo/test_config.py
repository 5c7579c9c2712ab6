import copy
import pickle

import numpy as np
import pytest
from mmo_setups import MIDDLE, small, staged

import mattock.mmo as nmmo
from mattock import InputError, StateError
from mattock.mmo import config
from mattock.mmo.core.game_api import DefaultGame


@pytest.mark.parametrize(
    "slip",
    [
        lambda: config.Default().set("HORIZEN", 5),
        lambda: config.Default().set("horizon", 5),
        lambda: config.Default().override(HORIZEN=5),
        lambda: config.Default().set_for_episode("HORIZEN", 5),
        lambda: config.Default(HORIZEN=5),
        lambda: setattr(config.Default(), "HORIZEN", 5),
        lambda: type("Mine", (config.Default,), {"HORIZEN": 5}),
        lambda: type("Mine", (config.Default,), {"horizon": 5}),
    ],
)
def test_an_unknown_key_is_refused_by_name(slip):
    with pytest.raises(InputError, match=r"unknown config key '(HORIZEN|horizon)'; did you mean 'HORIZON'"):
        slip()


def test_a_class_can_add_keys_of_its_own():
    class Mine(config.Default):
        CURIOSITY_BONUS = 0.1
        HORIZON_2: int = 5

    assert (Mine(CURIOSITY_BONUS=0.2).original["CURIOSITY_BONUS"], Mine().HORIZON_2) == (0.2, 5)


@pytest.mark.parametrize(
    ("systems", "message"),
    [
        (["Resource"], "RESOURCE system needs the TERRAIN"),
        (["NPC"], "NPC system needs the COMBAT"),
        (["Terrain", "Profession"], "PROFESSION system needs the ITEM"),
        (["Exchange"], "EXCHANGE system needs the ITEM"),
        (["Equipment"], "EQUIPMENT system needs the ITEM"),
    ],
)
def test_an_impossible_mix_is_refused_by_name(systems, message):
    with pytest.raises(InputError, match=message):
        small(systems)


@pytest.mark.parametrize(
    "keys",
    [
        {"PLAYER_N": 0},
        {"PLAYER_N": 10**6},
        {"HORIZON": "long"},
        {"HORIZON": 40_000},
        {"MAP_CENTER": 60},
        {"MAP_SIZE": 10**6},
        {"IMMORTAL": "yes"},
        {"DEATH_FOG_SPEED": float("nan"), "DEATH_FOG_ONSET": 3},
        {"PROGRESSION_EXP_THRESHOLD": [0, 1]},
        {"ITEM_INVENTORY_CAPACITY": 5000},
        {"COMBAT_SYSTEM_ENABLED": False},
        {"COMBAT_DAMAGE_FORMULA": lambda self, offense, defense, multiplier, least: offense / defense},
        {"PLAYERS": [dict]},
        {"PLAYERS": []},
        {"GAME_PACKS": [DefaultGame]},
        {"RESOURCE_RESILIENT_POPULATION": 2},
    ],
    ids=",".join,
)
def test_a_wrong_value_names_its_key(keys):
    with pytest.raises(InputError, match=next(iter(keys)).removesuffix("_SYSTEM_ENABLED")):
        nmmo.Env(small(**keys)).reset()


def test_a_spawn_outside_the_map_is_refused():
    with pytest.raises(InputError, match="spawn position of agent 2 must be from 8 to 24, not 25"):
        nmmo.Env(staged([(8, 24), (25, 8)])).reset()


def test_a_class_in_place_of_an_instance():
    with pytest.raises(InputError, match=r"such as Default\(\)"):
        nmmo.Env(config.Default)


def test_a_system_that_is_off_leaves_the_spaces():
    env = nmmo.Env(small(["Terrain", "Combat"]))
    assert list(env.action_space(1)) == ["Attack", "Move"]
    assert list(env.observation_space(1)) == [
        "ActionTargets",
        "AgentId",
        "CurrentTick",
        "Entity",
        "Task",
        "Tile",
    ]


def test_a_game_changes_the_config_for_its_episode_only():
    class Peace(DefaultGame):
        def _set_config(self):
            self.config.reset()
            self.config.toggle_systems(["terrain"])
            self.config.set_for_episode("HORIZON", 1)

    env, blow = nmmo.Env(staged([(MIDDLE, MIDDLE)] * 2)), {1: {"Attack": {"Style": 0, "Target": 1}}}
    observations, _ = env.reset(game=Peace(env))
    assert env.config.system_states == [1] + [0] * 9 and env.observation_space(1).contains(observations[1])
    assert env.step(blow)[3][1] and env.realm.players[2].health == 100
    env.reset()
    assert not env.step(blow)[3][1] and env.realm.players[2].health == 90


def test_an_array_can_be_set_for_an_episode():
    quick = small()
    quick.set_for_episode("PROGRESSION_EXP_THRESHOLD", np.arange(10))
    assert quick.PROGRESSION_EXP_THRESHOLD[9] == 9 and all(quick.system_states)


def test_once_an_env_holds_it():
    held = nmmo.Env(small(["Terrain"])).config
    with pytest.raises(StateError, match="set_for_episode"):
        held.set("HORIZON", 5)
    with pytest.raises(StateError, match="PLAYER_N shapes the spaces"):
        held.PLAYER_N = 3
    with pytest.raises(InputError, match="cannot turn on COMBAT_SYSTEM_ENABLED"):
        held.set_for_episode("COMBAT_SYSTEM_ENABLED", True)


def test_it_survives_copies():
    mine = config.Default(HORIZON=7)
    for twin in copy.copy(mine), copy.deepcopy(mine), pickle.loads(pickle.dumps(mine)):
        twin.set_for_episode("HORIZON", 9)
        twin.reset()
        assert (twin.HORIZON, twin.NPC_N, mine.HORIZON) == (7, 128, 7)


def test_large_has_1024_players():
    env = nmmo.Env(type("Big", (config.Large, config.Combat, config.NPC), {})())
    env.reset(seed=0)
    assert len({env.realm.players[agent].pos for agent in env.agents}) == len(env.step({})[0]) == 1024


def test_nothing_changes_the_size_of_the_arrays_behind_an_envs_back():
    kind = type("Mine", (config.Small,), {})
    env = nmmo.Env(kind())
    kind.PLAYER_N = 512
    with pytest.raises(StateError, match="PLAYER_N shapes the spaces, so it must stay 64"):
        env.reset()
    for key in "MAP_N_OBS", "POSSIBLE_AGENTS", "MAP_BORDER":
        with pytest.raises(InputError, match=f"{key} follows from other keys"):
            type("Mine", (type("Mixin", (), {key: 3}), config.Small), {})


@pytest.mark.parametrize("make", [nmmo.Env, nmmo.Batch])
def test_a_change_counts_from_the_next_reset(make):
    env = make(small(MAP_RESET_FROM_FRACTAL=False))
    realm, maps = getattr(env, "worlds", [env])[0].realm, []
    for seed, flipped in (0, False), (1, False), (0, True):
        env.config.TERRAIN_FLIP_SEED, env.config.HORIZON = flipped, 5 + seed
        env.reset(seed=seed)
        assert realm.setting().horizon == 5 + seed
        maps.append(realm.map.materials.tolist())
    assert maps[0] == maps[1] != maps[2]


def test_a_system_goes_off_for_an_episode_with_one_that_it_needs():
    mine = config.Default()
    mine.set_for_episode("ITEM_SYSTEM_ENABLED", False)
    assert mine.system_states == [1, 1, 1, 1, 1, 0, 0, 0, 0, 1]
    mine.reset()
    assert mine.system_states == [1] * 10


def test_an_env_can_be_copied_until_it_starts():
    env = nmmo.Env(small(), seed=4)
    twin = copy.deepcopy(env)
    assert len(env.realm.players) == 0 and (twin.reset()[0][1]["Tile"] == env.reset()[0][1]["Tile"]).all()
    with pytest.raises(StateError, match="only before its first reset"):
        copy.deepcopy(env)
    copy.deepcopy(env.config).set("PLAYER_N", 5)
