import runpy
from pathlib import Path

import numpy as np
import pytest

import mattock
from mattock import InputError

ROOT = Path(__file__).parents[2]


def face_a_wall(env, distance=2):
    """Clear a level spot in the forest, and return the block at eye height ahead."""
    env.reset(seed=0)
    player = env.world.players[0]
    x, y, z = np.floor(player.position).astype(int)
    env.world.fill((x - 9, y - 9, z - 9), (x + 9, y - 1, z + 9), "stone")
    env.world.fill((x - 9, y, z - 9), (x + 9, y + 12, z + 31), "air")
    player.teleport((x + 0.5, y, z + 0.5), yaw=0, pitch=0)
    return x, y + 1, z + distance


@pytest.mark.parametrize(
    ("block", "reward"), [("oak_log", 1), ("birch_log", 1), ("oak_log[placed=true]", 0), ("oak_planks", 0)]
)
def test_treechop_pays_for_grown_logs_alone(block, reward):
    env = mattock.make("treechop", observe="state")
    ahead = face_a_wall(env)
    env.world.set_block(ahead, block)
    results = [env.step(0) for _ in range(10)]  # an iron axe takes 10 ticks
    assert env.world.block(ahead) == "air"
    assert [result[1] for result in results] == [0] * 9 + [reward]
    assert results[-1][4] == {"score": reward}


def test_treechop_lasts_1000_ticks_in_a_forest():
    env = mattock.make("treechop", observe="state")
    env.reset(seed=3)
    x, _, z = env.world.players[0].position
    assert (env.world.biome(x, z), env.world.players[0].held_item) == ("forest", "iron_axe")
    assert [env.step(3)[2:4] for _ in range(1000)] == [(False, False)] * 999 + [(False, True)]


@pytest.mark.parametrize(("distance", "nearness"), [(6, 1 - np.hypot(6, 0.12) / 8), (20, 0)])
def test_shaping_pays_by_the_tick_and_stays_out_of_the_score(distance, nearness):
    env = mattock.make("TreechopShaped", observe="state", frame_skip=2)
    ahead = face_a_wall(env, distance)
    assert env.step(0)[1] == 0
    env.world.set_block(ahead, "oak_log")
    _, reward, _, _, info = env.step(0)
    assert reward == pytest.approx(2 * (0.01 + 0.005 * nearness))
    assert info["score"] == 0


def test_the_benchmarks_rewrite_of_treechop_is_the_same_game():
    ours, users = mattock.make("treechop"), mattock.make(f"{ROOT}/benchmarks/user_treechop.py:MyTreechop")
    assert np.array_equal(ours.reset(seed=0)[0], users.reset(seed=0)[0])
    for action in np.arange(7).repeat(12):
        assert np.array_equal(ours.step(action)[0], users.step(action)[0])


def test_the_gold_room_example_pays_for_records_only():
    env = mattock.make(f"{ROOT}/examples/gold_room.py:GoldRoom", observe="state")
    env.reset(seed=4)
    player, gold = env.world.players[0], env.world.memory["gold"].copy()
    start = np.linalg.norm(gold - player.position)
    assert env.world.block(gold) == "gold_block"
    player.look_at(gold)
    first = sum(env.step(1)[1] for _ in range(4))
    saved = env.snapshot()
    player.teleport((0.5, 4, 0.5))
    assert first > 0 and sum(env.step(1)[1] for _ in range(4)) == pytest.approx(0)
    env.restore(saved)
    total, terminated = first, False
    while not terminated:
        _, reward, terminated, _, info = env.step(1)
        total += reward
    assert total == pytest.approx(1 + 0.1 * (start - np.linalg.norm(gold - player.position)))
    assert info["score"] == 1


def test_the_building_example(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("sys.argv", ["example", str(tmp_path)])
    runpy.run_path(str(ROOT / "examples/build_and_film.py"))
    assert "kind='break', actor=0, object='grass_block'" in capsys.readouterr().out
    assert sorted(path.name for path in tmp_path.iterdir()) == ["first_person.png", "from_above.png"]


class Regrowth(mattock.Scenario):
    terrain = "flat"
    actions = {"dig": {"attack": 1}, "wait": {}}
    observe = ("labels", "task")
    subscribe = ("break",)
    memory = {"regrown": 0}
    task_size = 1

    def build(self, world, rng):
        world.set_block((0, 5, 2), "tnt")

    def on_event(self, world, event):
        world.set_block(event.position, "slime_block")
        world.memory["regrown"] += 1

    def observe_task(self, step):
        return step.memory["regrown"][:, None]


def test_handlers_act_on_their_own_world_before_the_frame_is_drawn():
    envs = mattock.make_vec(Regrowth, 2, size=(9, 9))
    envs.reset(seed=0)
    seen = envs.step([1, 0])[0]
    assert [envs.worlds[0].label_names[label] for label in seen["labels"][:, 4, 4]] == ["tnt", "slime_block"]
    assert seen["task"].tolist() == [[0], [1]]
    assert envs.reset()[0]["task"].tolist() == [[0], [0]]


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"reward": lambda self, step: np.zeros(5)}, "must give 2 numbers"),
        ({"reward": lambda self, step: np.full(2, np.nan)}, "not finite"),
        ({"reward": mattock.tasks.Broke("oak_lg")}, "did you mean 'oak_log'"),
        ({"reward": mattock.tasks.DistanceTo("goal"), "memory": {"gold": (0.0,) * 3}}, "unknown name"),
        ({"reward": lambda self, step: mattock.tasks.Total(mattock.tasks.Ticks())(step)}, "an attribute"),
        ({"subscribe": ("brake",)}, "did you mean 'break'"),
        ({"memory": {"goal": "north"}}, "must hold numbers"),
        ({"actions": {"walk": {"ahead": 1}}}, "unknown action key"),
        ({"terrain": "hilly"}, "unknown terrain"),
    ],
)
def test_a_faulty_scenario_is_told_why(members, message):
    with pytest.raises(InputError, match=message):
        envs = mattock.make_vec(type("Faulty", (mattock.Scenario,), members), 2, observe="state")
        envs.reset()
        envs.step([0, 0])


def test_a_rule_may_sort_and_keep_the_events_of_a_step():
    kept = []

    class Digger(mattock.Scenario):
        terrain, observe, actions = "flat", ("state",), {"dig": {"attack": 1}}

        def build(self, world, rng):
            world.players[0].teleport(world.players[0].position, pitch=89)

        def reward(self, step):
            step.events.sort(order="tick")
            kept.append(step.events)
            return 0

    envs = mattock.make_vec(Digger, 3, frame_skip=40)
    envs.reset(seed=0)
    for _ in range(2):
        envs.step(np.zeros(3, int))
    first, second = kept
    assert set(first["world"]) == {0, 1, 2}
    assert first["tick"].max() <= 40 < second["tick"].min()
