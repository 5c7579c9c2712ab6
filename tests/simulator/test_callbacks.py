import importlib
import math
import re

import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

from mattock import InputError
from mattock.simulator.callbacks import (
    CommandsCallback,
    Compose,
    DemonstrationCallback,
    FastResetCallback,
    GateRewardsCallback,
    HardResetCallback,
    InitInventoryCallback,
    JudgeResetCallback,
    MaskActionsCallback,
    PrevActionCallback,
    RewardsCallback,
    SpeedTestCallback,
    SummonMobsCallback,
    TaskCallback,
    VoxelsCallback,
    load_callbacks_from_config,
)
from mattock.simulator.read_conf import convert_yaml_to_callbacks, prepare_task_configs

pytestmark = pytest.mark.filterwarnings("error::mattock.simulator.task_files.CommandWarning")

HOMES = """
callback.MinecraftCallback callback.Compose hard_reset.HardResetCallback speed_test.SpeedTestCallback
record.RecordCallback summon_mobs.SummonMobsCallback mask_actions.MaskActionsCallback task.TaskCallback
rewards.RewardsCallback fast_reset.FastResetCallback commands.CommandsCallback voxels.VoxelsCallback
demonstration.DemonstrationCallback judgereset.JudgeResetCallback reward_gate.GateRewardsCallback
init_inventory.InitInventoryCallback prev_action.PrevActionCallback"""
COWS = {"name": "cow", "number": 4, "range_x": [2, 5], "range_z": [-5, -2]}


def bounty(**changes):
    entry = {"event": "pickup", "objects": ["coal"], "reward": 1.0, "identity": "a", "max_reward_times": 5}
    return entry | changes


def slot(place, item="dirt", quantity=1):
    return {"slot": place, "type": item, "quantity": quantity}


def carried(info):
    return {
        at: (each["type"], each["quantity"]) for at, each in info["inventory"].items() if each["quantity"]
    }


@pytest.mark.parametrize("path", HOMES.split())
def test_import_paths(path):
    package, (module, name) = importlib.import_module("mattock.simulator.callbacks"), path.split(".")
    assert getattr(importlib.import_module(f"{package.__name__}.{module}"), name) is getattr(package, name)


def test_speed_test_masks_and_the_previous_action(make_sim, capsys):
    mask = MaskActionsCallback(inventory=0, camera=np.array([0.0, 2.0]))
    sim = make_sim(SpeedTestCallback(2), mask, PrevActionCallback())
    first = sim.reset()[0]["env_prev_action"]
    assert (len(first), any(np.any(value) for value in first.values())) == (21, False)
    for _ in range(5):
        obs, *_, info = sim.step({"inventory": 1, "camera": [9, 9], "sneak": 1})
    assert (info["isGuiOpen"], info["player_pos"]["pitch"], info["player_pos"]["yaw"]) == (False, 0, 10)
    assert (obs["env_prev_action"]["sneak"], obs["env_prev_action"]["camera"].tolist()) == (1, [0, 2])
    report = r"Speed Test Status: \nAverage Time: \d+\.\d\d \nAverage FPS: \d+\.\d\d \nTotal Steps: (\d+) \n"
    assert re.findall(report, capsys.readouterr().out) == ["2", "4"]


def test_summoning(make_sim):
    monster = {"mob_name": "minecraft:Zombie", "number": 1, "range_x": [9, 9], "range_z": [0, 0]}
    sim = make_sim(SummonMobsCallback([COWS, monster]), CommandsCallback([]), num_empty_frames=0)
    sim.reset()
    offsets = np.array([cow.position for cow in sim.world.entities("cow")]) - sim.world.players[0].position
    assert offsets.shape == (4, 3)
    assert (np.abs(offsets - (3.5, 2.5, -3.5)) < 1.7).all()
    assert (len(sim.world.entities("shambler")), sim.world.tick) == (1, 5)


def test_rewards_pay_once_a_step_and_share_an_identitys_count(on_stage):
    entries = [
        bounty(max_reward_times=2),
        bounty(objects=["flint", "Minecraft:Stick"], reward=10, max_reward_times=3),
    ]
    sim = on_stage(RewardsCallback(entries))

    def paid_for(*items):
        for item in items:
            sim.world.drop_item(item, sim.world.players[0].position, 7)
        return [reward for _ in range(15) if (reward := sim.step({})[1])]

    assert paid_for("dirt") == []
    assert paid_for("flint", "stick") == [10]
    assert paid_for("coal") == [1]
    assert paid_for("coal", "stick") == [10]
    assert paid_for("flint") == []
    sim.reset()
    assert paid_for("coal") == [1]


def test_a_reward_takes_either_name_of_a_mob(on_stage):
    names = "zombie", "shambler"
    sim = on_stage(
        RewardsCallback([bounty(event="kill_entity", objects=[name], identity=name) for name in names])
    )
    sim.world.summon("zombie", (0.5, 200, 2)).health = 0.5
    assert sim.step({"attack": 1})[1] == 2


def test_fast_reset_keeps_the_world_and_the_statistics(make_sim):
    sim = make_sim(FastResetCallback(["desert"], 500, start_time=13000, start_weather="rain"), seed=3)
    sim.reset()
    sim.world.set_block((0, 250, 0), "gold_block")
    cow = sim.world.summon("cow", sim.world.players[0].position)
    sim.world.players[0].give("diamond")
    sim.step({"inventory": 1})
    places = set()
    for deaths in 1, 2, 3:
        _, info = sim.reset()
        assert (info["custom"]["deaths"], info["location_stats"]["biome_id"]) == (deaths, 2)
        assert (carried(info), info["health"], info["isGuiOpen"], info["kill_entity"]) == ({}, 20, False, {})
        assert (sim.world.time // 100, sim.world.weather) == (130, "rain")
        places.add(info["player_pos"]["x"])
    assert (sim.world.seed, sim.world.block((0, 250, 0)), cow.exists) == (3, "gold_block", False)
    assert len(places) > 1
    sim.reset(seed=3)
    assert sim.world.block((0, 250, 0)) == "air"


def test_hard_reset(make_sim):
    starts = [{"seed": 11, "position": [100, 250, -7]}, {"seed": 12, "position": [3.0, 250, 4.25]}]
    sim, seen = make_sim(HardResetCallback(starts)), set()
    for _ in range(6):
        at = sim.reset()[1]["player_pos"]
        seen.add((sim.world.seed, at["x"], at["z"], sim.world.tick))
    assert seen == {(11, 100.5, -6.5, 71), (12, 3.0, 4.25, 71)}


def test_the_time_limit(make_sim):
    sim = make_sim(JudgeResetCallback(3))
    sim.reset(), sim.step({}), sim.reset()
    assert [sim.step({})[2:4] for _ in range(6)] == [(False, False), (False, False), (True, False)] * 2


def test_the_task_is_in_the_first_observation_even_before_commands(make_sim, capsys):
    task = {"name": "chop", "text": "Chop a tree."}
    sim = make_sim(TaskCallback([task]), CommandsCallback(["/give @p iron_axe"]))
    obs, info = sim.reset()
    assert (obs["task"], carried(info)) == (task, {0: ("iron_axe", 1)})
    assert "chop" in capsys.readouterr().out
    assert "task" not in sim.step({})[0]


def test_the_starting_inventory(make_sim):
    entries = [slot(0, "oak_log", "<12,>10"), slot(9, "coal", ">=63"), slot("random", "bedrock", "random")]
    sim = make_sim(InitInventoryCallback([*entries, slot(36, "iron_boots"), slot(40, "shield")], "easy"))
    sizes, counts, places = set(), set(), set()
    for _ in range(20):
        _, info = sim.reset()
        bag, worn = carried(info), info["equipped_items"]
        assert (bag[0], bag[9][0]) == (("oak_log", 11), "coal")
        assert (worn["feet"]["type"], worn["offhand"]["type"]) == ("iron_boots", "shield")
        places.add(next(at for at, (item, _) in bag.items() if item == "bedrock"))
        sizes.add(len(bag) - len(entries)), counts.add(bag[9][1])
    assert (sizes, counts) == ({3, 4, 5, 6}, {63, 64})
    assert len(places) > 8


def test_the_gate_is_paid_for_block_by_block(on_stage):
    sim = on_stage(VoxelsCallback(), GateRewardsCallback())
    rim = [(3, 200 + up, along) for up in range(5) for along in range(4) if up in (0, 4) or along in (0, 3)]
    rewards = []
    for cell in [*rim, (3, 202, 1), (-5, 200, 0)]:
        sim.world.set_block(cell, "obsidian")
        rewards.append(sim.step({})[1])
    assert rewards == pytest.approx([0.9] * 12 + [1.9] * 2 + [-1.1, -0.1])


def test_demonstrations_come_from_a_local_folder(make_sim, tmp_path, monkeypatch):
    (video := tmp_path / "chop" / "human" / "0.MP4").parent.mkdir(parents=True)
    video.touch()
    monkeypatch.delenv("MATTOCK_REFERENCE_VIDEOS", raising=False)
    assert load_callbacks_from_config({"reference_video": "chop"}) == []
    with pytest.raises(InputError, match="not downloaded"):
        DemonstrationCallback("chop")
    with pytest.raises(InputError, match="did you mean 'chop'"):
        DemonstrationCallback("chip", tmp_path)
    monkeypatch.setenv("MATTOCK_REFERENCE_VIDEOS", str(tmp_path))
    sim = make_sim(*load_callbacks_from_config({"reference_video": "chop"}))
    assert sim.reset()[0]["ref_video_path"] == sim.step({})[0]["ref_video_path"] == str(video)


def test_compose_draws_its_children(make_sim):
    gifts = [CommandsCallback([f"/give @p {item}"]) for item in ("coal", "flint", "stick")]
    sim = make_sim(Compose(gifts, options=2))
    drawn = {tuple(item for item, _ in carried(sim.reset()[1]).values()) for _ in range(15)}
    assert drawn == {("coal", "flint"), ("coal", "stick"), ("flint", "stick")}
    sim = make_sim(Compose([*gifts, MaskActionsCallback(camera=[0, 7]), JudgeResetCallback(1)]))
    sim.reset()
    *_, terminated, _, info = sim.step({})
    assert (len(carried(info)), info["player_pos"]["yaw"], terminated) == (3, 7, True)


def test_the_seed_governs_every_callback(make_sim):
    def callbacks():
        yield FastResetCallback(["plains", "forest"], 300)
        yield Compose([SummonMobsCallback([COWS]), SummonMobsCallback([COWS | {"name": "pig"}])], 1)
        yield InitInventoryCallback([slot("random", quantity="random")], "normal")
        yield TaskCallback([{"name": name, "text": name} for name in "abcdef"])

    def play(sim, **first):
        look = {"mobs": [-9, 9] * 3, "forward": 1}
        return [[sim.reset(**arguments), sim.step(look), sim.step(look)] for arguments in (first, {}, {})]

    used, expected = make_sim(*callbacks(), seed=1), play(make_sim(*callbacks(), seed=7))
    other = play(used)
    assert not data_equivalence(other[2][0][1]["inventory"], expected[2][0][1]["inventory"])
    assert data_equivalence(play(used, seed=7), expected, exact=True)


def test_a_task_file_builds_callbacks_in_minestudios_order(make_sim, tmp_path):
    (path := tmp_path / "chop.yaml").write_text(
        "text: Chop.\nuse_prev_action: true\ntime_limit: 2\nbiomes: [plains]\nrandom_tp_range: 9\n"
        "init_inventory: [{slot: 3, type: coal, quantity: 2}]\ncustom_init_commands:\n- /give @s stick\n"
        "summon_mobs: [{mob_name: pig, number: 1, range_x: [1, 2], range_z: [1, 2]}]\n"
        "spawn_positions: [{seed: 4, position: [0, 250, 0]}]\n"
    )
    callbacks = load_callbacks_from_config(path)
    names = "HardReset SummonMobs FastReset Commands JudgeReset InitInventory PrevAction"
    assert [type(each).__name__ for each in callbacks] == [f"{name}Callback" for name in names.split()]
    assert carried(make_sim(*callbacks).reset()[1]) == {0: ("stick", 1), 3: ("coal", 2)}
    assert convert_yaml_to_callbacks(path) == (["/give @s stick"], {"name": "chop", "text": "Chop."})
    assert prepare_task_configs("mine", tmp_path) == {"chop": str(path)}
    path.write_text("biomes: [plain]\nrandom_tp_range: 9")
    with pytest.raises(InputError, match=r"chop\.yaml: .*did you mean 'plains'"):
        load_callbacks_from_config(path)


@pytest.mark.parametrize(
    ("kind", "arguments", "complaint"),
    [
        (RewardsCallback, [[bounty(event="kill_entities")]], "did you mean 'kill_entity'"),
        (RewardsCallback, [[bounty(event="kill_entity", objects=["zombi"])]], "did you mean 'zombie'"),
        (RewardsCallback, [[bounty(event="mine_block", objects=["oak_logs"])]], "did you mean 'oak_log'"),
        (RewardsCallback, [[bounty(event="custom", objects=["jumps"])]], "did you mean 'jump'"),
        (RewardsCallback, [[bounty(objects="coal")]], "must be a list"),
        (RewardsCallback, [[bounty(reward=math.nan)]], "finite"),
        (RewardsCallback, [[{"event": "pickup"}]], "lacks 'objects'"),
        (FastResetCallback, [["mountain"], 10], "did you mean 'mountains'"),
        (FastResetCallback, [[], 10], "must not be empty"),
        (SummonMobsCallback, [[COWS | {"name": "cows"}]], "did you mean 'cow'"),
        (SummonMobsCallback, [[COWS | {"number": 10**9}]], "from 0 to 4,096"),
        (CommandsCallback, ["/kill"], "must be a list"),
        (HardResetCallback, [[{"seed": 1, "position": [0, 0]}]], "x, y, z"),
        (InitInventoryCallback, [[slot(41)]], "from 0 to 40"),
        (InitInventoryCallback, [[slot(0, quantity=">64")]], "up to 64"),
        (InitInventoryCallback, [[slot(0, quantity="many")]], "bounds such as"),
        (InitInventoryCallback, [[], "medium"], "unknown distraction_level"),
        (VoxelsCallback, [[1, 2, 3]], "x0, x1"),
    ],
)
def test_mistakes_are_refused_at_construction(kind, arguments, complaint):
    with pytest.raises(InputError, match=complaint):
        kind(*arguments)
