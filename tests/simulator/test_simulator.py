import copy
import pickle

import cv2
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence

from mattock import InputError
from mattock.simulator import MinecraftSim
from mattock.simulator.callbacks import CommandsCallback, MinecraftCallback
from mattock.simulator.task_files import CommandWarning

INFO_KEYS = """pov inventory equipped_items health food_level player_pos location_stats isGuiOpen is_gui_open
mine_block kill_entity pickup craft_item use_item break_item custom damage_dealt voxels mobs"""
LOCATION_KEYS = """biome_id biome_rainfall biome_temperature can_see_sky is_raining light_level pitch
sea_level sky_light_level sun_brightness xpos yaw ypos zpos"""


def hold(sim, ticks, **action):
    return [sim.step(action)[-1] for _ in range(ticks)][-1]


def test_the_defaults():
    with MinecraftSim(some_future_option=1) as sim:
        obs, info = sim.reset()
        assert (sim.world.seed, sim.world.tick) == (0, 20)
        assert obs in sim.observation_space
        assert info["pov"].shape == (360, 640, 3)
        assert np.abs(obs["image"].astype(int) - cv2.resize(info["pov"], (224, 224))).max() <= 1
        assert info.keys() == set(INFO_KEYS.split())
        assert info["location_stats"].keys() == set(LOCATION_KEYS.split())
        assert info["inventory"] == {slot: {"type": "none", "quantity": 0} for slot in range(36)}
        assert list(info["equipped_items"]) == ["chest", "feet", "head", "legs", "mainhand", "offhand"]
        assert info["equipped_items"]["head"] == {"damage": 0, "maxDamage": 0, "type": "air"}
        assert (info["health"], info["food_level"], info["isGuiOpen"]) == (20.0, 20.0, False)
        assert sim.step(sim.noop_action())[1:4] == (0.0, False, False)
        assert np.array_equal(sim.render(), sim.obs["image"])


@pytest.mark.filterwarnings("ignore:.*WARN")
@pytest.mark.parametrize("action_type", ["agent", "env"])
def test_gymnasium_accepts_it(make_sim, action_type):
    check_env(make_sim(action_type=action_type, obs_size=(40, 24)))


def test_the_arguments(make_sim):
    inventory = {0: {"type": "minecraft:iron_axe", "quantity": 1}, 9: {"type": "dirt", "quantity": 10}}
    inventory[39] = {"type": "iron_helmet", "quantity": 1}
    sim = make_sim(
        inventory=inventory, preferred_spawn_biome="extreme_hills", num_empty_frames=0, seed=2**62 + 1
    )
    _, info = sim.reset()
    assert (sim.world.tick, sim.world.seed, info["location_stats"]["biome_id"]) == (0, 2**62 + 1, 3)
    assert info["inventory"][9] == {"type": "dirt", "quantity": 10}
    assert info["equipped_items"]["mainhand"] == {"damage": 0, "maxDamage": 250, "type": "iron_axe"}
    assert info["equipped_items"]["head"]["type"] == "iron_helmet"
    assert sim.step({"hotbar.2": 1})[-1]["equipped_items"]["mainhand"]["type"] == "air"


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"action_type": "agnet"}, "did you mean 'agent'"),
        ({"preferred_spawn_biome": "forrest"}, "did you mean 'forest'"),
        ({"inventory": {0: {"type": "dirtt", "quantity": 1}}}, "did you mean 'dirt'"),
        ({"inventory": {0: {"type": "dirt"}}}, "lacks 'quantity'"),
        ({"render_size": (10**6, 1)}, "width must be"),
        ({"callbacks": [MinecraftCallback]}, "an instance of"),
    ],
)
def test_bad_arguments_are_refused_at_construction(options, complaint):
    with pytest.raises(InputError, match=complaint):
        MinecraftSim(**options)


def test_a_seed_is_for_the_first_world_and_fixes_the_later_ones(make_sim):
    def seeds(sim, **first):
        return [(sim.reset(**arguments), sim.world.seed)[1] for arguments in (first, {}, {})]

    sim = make_sim(seed=5)
    five = seeds(sim)
    assert (five[0], len(set(five))) == (5, 3)
    assert seeds(sim, seed=5) == five
    assert not set(seeds(sim, seed=-6)) & set(five)
    sim.env.seed(77)
    assert seeds(sim)[0] == 77


def test_stepping_out_of_turn_raises(make_sim):
    sim = make_sim()
    with pytest.raises(RuntimeError, match="reset"):
        sim.step({})
    sim.reset()
    sim.close()
    with pytest.raises(RuntimeError, match="closed"):
        sim.env.execute_cmd("/kill")


def test_the_order_of_the_hooks(make_sim):
    calls = []

    def spy(name):
        callback = MinecraftCallback()

        def hook(hook_name, default):
            return lambda sim, *args: (calls.append((name, hook_name, sim.world.tick)), default(sim, *args))[
                1
            ]

        for each in dir(callback):
            if each.startswith(("before_", "after_")):
                setattr(callback, each, hook(each, getattr(callback, each)))
        return callback

    sim = make_sim(spy("a"), spy("b"))
    sim.reset(), sim.step({}), sim.render(), sim.env.step({}), sim.close(), sim.close()
    ticks = {"reset": (0, 20), "step": (20, 21), "render": (21, 21), "close": (22, 22)}
    assert calls == [
        (name, f"{when}_{call}", tick)
        for call, pair in ticks.items()
        for when, tick in zip(("before", "after"), pair, strict=True)
        for name in "ab"
    ]


def test_a_users_callback_that_drives_the_inner_env(make_sim):
    class Gift(MinecraftCallback):
        def after_reset(self, sim, obs, info):
            raw_obs, _, _, raw_info = sim.env.execute_cmd(f"/give @p {sim.options['gift']} 3")
            return sim._wrap_obs_info(obs | raw_obs | {"note": "kept"}, info | raw_info)

        def before_step(self, sim, action):
            self.seen = dict(action)
            action["back"] = 1
            return action

    sim = make_sim(gift := Gift(), action_type="agent")
    obs, info = sim.reset(options={"gift": "stick"})
    assert (list(obs), info["inventory"][0], sim.world.tick) == (
        ["image"],
        {"type": "stick", "quantity": 3},
        21,
    )
    action = {"buttons": np.array([288 + 8]), "camera": np.array([60]), "chat": "/time set 9000"}
    info = sim.step(action)[-1]
    assert (gift.seen["forward"], gift.seen["drop"], "buttons" in gift.seen) == (1, 1, False)
    assert list(action) == ["buttons", "camera", "chat"]
    assert (info["note"], "image" in info, sim.world.time) == ("kept", False, 9001)
    assert info["inventory"][0]["quantity"] == 3  # drop never reaches the game


def test_a_bad_command_only_warns(make_sim):
    with pytest.warns(CommandWarning, match="diamond"):
        _, info = make_sim(CommandsCallback(["/give @p dimond", "give @p coal"])).reset()
    assert info["inventory"][0]["type"] == "coal"


def test_nothing_that_was_returned_changes_later(on_stage):
    sim = on_stage(inventory={slot: {"type": "dirt", "quantity": 64} for slot in range(9)})
    sim.world.players[0].look_at((0.5, 199, 2))
    sim.action_space.seed(0)
    results = []
    for _ in range(150):
        result = sim.step(sim.action_space.sample() | {"camera": (0, 5), "inventory": 0})
        assert result[-1]["mine_block"]["diamond_ore"] == 0
        results.append((result, copy.deepcopy(result)))
    assert results[-1][0][-1]["use_item"]["dirt"] > 1
    assert all(data_equivalence(result, then, exact=True) for result, then in results)
    assert pickle.loads(pickle.dumps(sim.info))["pickup"]["coal"].shape == ()


def test_statistics_of_blocks_and_tools(on_stage):
    sim = on_stage(inventory={0: {"type": "golden_pickaxe", "quantity": 1}})
    player = sim.world.players[0]
    player.look_at((0.5, 200.5, 1.5))
    for _ in range(32):  # all the uses of a golden tool
        sim.world.set_block((0, 200, 1), "stone")
        while sim.world.block((0, 200, 1)) == "stone":
            info = hold(sim, 1, attack=1)
        if info["mine_block"]["stone"] == 5:
            assert info["equipped_items"]["mainhand"] == {
                "damage": 5,
                "maxDamage": 32,
                "type": "golden_pickaxe",
            }
    hold(sim, 10, forward=1)
    info = hold(sim, 20)
    assert info["mine_block"] == {"stone": 32}
    assert (info["use_item"], info["break_item"]) == ({"golden_pickaxe": 32}, {"golden_pickaxe": 1})
    assert info["pickup"] == {"cobblestone": player.inventory.count("cobblestone")}
    player.inventory[4] = "torch", 1
    player.look_at(np.add(player.position, (0, 0, 2)))
    assert sim.step({"hotbar.5": 1, "use": 1})[-1]["use_item"]["torch"] == 1
    assert sim.reset()[1]["mine_block"] == {}


def test_statistics_of_a_fight_speak_minecrafts_names(on_stage):
    sim = on_stage(inventory={0: {"type": "diamond_sword", "quantity": 1}})
    sim.world.time = 18000
    sim.world.summon("shambler", (0.5, 200, 2.5)).health = 5
    sim.world.summon("cow", (9, 200, 0)).health = 0  # not by the player's hand
    (mob,) = sim.step({"mobs": [-3, 3, -3, 3, -3, 3]})[-1]["mobs"]
    assert mob == pytest.approx({"name": "zombie", "x": 0.5, "y": 200, "z": 2.5}, abs=0.2)
    info = hold(sim, 1, attack=1)
    assert (info["kill_entity"], info["use_item"], info["mobs"]) == ({"zombie": 1}, {"diamond_sword": 1}, [])
    assert (info["custom"]["damage_dealt"], info["custom"]["mob_kills"]) == (50, 1)
    _, _, terminated, _, info = sim.step({"chat": "/kill"})
    custom = info["custom"]
    assert (terminated, custom["deaths"], custom["time_since_death"], custom["play_one_minute"]) == (
        0,
        1,
        1,
        23,
    )
    assert custom["walk_one_cm"] == custom["fly_one_cm"] == 0


def test_statistics_of_motion(on_stage):
    sim = on_stage()
    for key, name in ("forward", "walk"), ("sprint", "sprint"), ("sneak", "crouch"):
        sim.world.players[0].teleport((0.5, 200, 0.5))
        info = hold(sim, 20, **{"forward": 1, key: 1})
        assert info["custom"][f"{name}_one_cm"] == pytest.approx(
            100 * (info["player_pos"]["z"] - 0.5), abs=10
        )
    assert info["custom"]["sneak_time"] == 20
    assert hold(sim, 30, jump=1)["custom"]["jump"] == 3  # a jump lasts 12 ticks
    sim.world.players[0].teleport((0.5, 206, 0.5))
    info = hold(sim, 20)
    assert (info["custom"]["fall_one_cm"], info["custom"]["damage_taken"], info["health"]) == (600, 30, 17)
    sim.world.fill((0, 200, 1), (0, 209, 1), "stone")
    sim.world.fill((0, 200, 0), (0, 209, 0), "ladder[facing=north]")
    info = hold(sim, 30, forward=1)
    assert info["custom"]["climb_one_cm"] == pytest.approx(100 * (info["player_pos"]["y"] - 200), abs=15)
    assert info["custom"]["climb_one_cm"] > 200


def test_the_surroundings(on_stage):
    sim = on_stage()
    here = hold(sim, 1, camera=[10, 90])["location_stats"]
    assert [here[key] for key in ("xpos", "ypos", "pitch", "yaw", "can_see_sky", "light_level")] == [
        0.5,
        200,
        10,
        90,
        True,
        15,
    ]
    sim.world.command("/fill ~-2 ~-1 ~-2 ~2 ~3 ~2 stone hollow")
    sim.world.weather = "rain"
    here = hold(sim, 1)["location_stats"]
    assert (here["can_see_sky"], here["light_level"], here["is_raining"]) == (False, 0, True)


def test_voxels(on_stage):
    sim = on_stage()
    sim.world.players[0].teleport((-3.2, 200, -3.2))
    sim.world.set_block((-3, 200, -4), "gold_block")
    sim.world.set_block((-2, 200, -4), "dirt")  # on the upper bound
    assert hold(sim, 1, voxels=np.array([0, 2, -1, 1, 0, 1]))["voxels"] == [
        {"x": 0, "y": -1, "z": 0, "type": "minecraft:stone"},
        {"x": 1, "y": -1, "z": 0, "type": "minecraft:stone"},
        {"x": 1, "y": 0, "z": 0, "type": "minecraft:gold_block"},
    ]
    sim.world.players[0].teleport((0, 255, 0))
    assert hold(sim, 1, voxels=[-5, 5, -5, 5, -5, 5])["voxels"] == []
    with pytest.raises(InputError, match="from -50 to 50"):
        sim.step({"voxels": [0, 10**6, 0, 1, 0, 1]})


def test_picking_takes_the_aimed_block_in_hand(on_stage):
    sim = on_stage(inventory={0: {"type": "dirt", "quantity": 1}, 20: {"type": "stone", "quantity": 7}})
    sim.world.players[0].look_at((0.5, 199, 1))
    info = hold(sim, 1, pickItem=1)
    assert [info["inventory"][slot]["type"] for slot in (0, 1, 20)] == ["dirt", "stone", "none"]
    assert info["equipped_items"]["mainhand"]["type"] == "stone"


def test_the_inventory_key_opens_a_screen_that_takes_the_camera(on_stage):
    sim = on_stage(render_size=(640, 360))
    assert hold(sim, 1, inventory=1)["isGuiOpen"] is True
    info = hold(sim, 1, camera=[3, 3], forward=1)
    assert (info["is_gui_open"], info["player_pos"]["yaw"], info["player_pos"]["z"]) == (True, 0, 0.5)
    assert sim.reset()[1]["isGuiOpen"] is False
