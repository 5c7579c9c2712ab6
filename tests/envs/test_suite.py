"""Tasks-v0, and every task of the suite."""

import csv
import json
import pickle
import re
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from envs.suite_solver import plan

import mattock
from mattock.cli import main
from mattock.experiments.evaluation import evaluate
from mattock.tasks import SUITE, Attempt, Give, Happened, Has, Measure, Task, Total

NAMES = list(SUITE)
DOCS = Path(__file__).parents[2] / "docs" / "tasks.md"


def make(tasks, size=None, **options):
    options = {"observe": ("task",), "frame_skip": 4, "scenario_options": {"tasks": tasks}, **options}
    return mattock.make("tasks", **options) if size is None else mattock.make_vec("tasks", size, **options)


def play(names, policy, first_seed=0, **options):
    """One episode of each task, side by side in one batch. Each one's rewards, and the tick of its end."""
    envs = make(names, len(names), threads=1, **options)
    envs.reset(options={"world_seed": [first_seed * len(names) + index for index in range(len(names))]})
    actions = list(envs.scenario.actions)
    plans = [policy(name, world) for name, world in zip(names, envs.worlds, strict=True)]
    rewards, ends = {name: [] for name in names}, {}
    while len(ends) < len(names):
        chosen = [
            0 if name in ends else actions.index(next(each)) for name, each in zip(names, plans, strict=True)
        ]
        _, paid, terminated, truncated, _ = envs.step(chosen)
        for index, name in enumerate(names):
            if name not in ends:
                rewards[name].append(paid[index])
                if terminated[index] or truncated[index]:
                    ends[name] = envs.worlds[index].tick
    return rewards, ends


def idle(name, world):
    while True:
        yield "nothing"


def test_the_suite_is_broad():
    categories = Counter(task.category for task in SUITE.values())
    assert set(categories) >= {"mine", "craft", "smelt", "hunt", "fight", "build", "survive"}
    assert len(SUITE) >= 40
    assert len({task.instruction for task in SUITE.values()}) == len(SUITE)


@pytest.mark.parametrize("seed", range(4))
def test_no_task_is_solved_at_reset_or_by_idling(seed):
    rewards, ends = play(NAMES, idle, seed)
    assert [name for name in NAMES if any(rewards[name])] == []
    for name, task in SUITE.items():
        if "Stay alive" in task.instruction:
            assert ends[name] < task.max_ticks, name
        elif task.category != "fight":
            assert ends[name] == task.max_ticks, name


@pytest.mark.parametrize("seed", range(3))
def test_every_task_is_solved_by_playing_and_pays_once_at_the_end(seed):
    rewards, _ = play(NAMES, plan, seed)
    assert [name for name, paid in rewards.items() if (sum(paid), paid[-1]) != (1, 1)] == []


def test_every_task_is_solved_in_a_wild_world_with_no_env():
    actions = make(NAMES).scenario.actions
    for seed, name in enumerate(NAMES):
        attempt = Attempt(name, world := mattock.World(seed))
        steps = plan(name, world)
        while not attempt.check() and not attempt.failed:
            world.step(actions[next(steps)], ticks=4)
        assert attempt.solved, name


def test_scenes_follow_from_the_seed_and_differ_between_seeds():
    env = make("mine_coal", observe=("blocks",))
    first, again, other = (env.reset(seed=seed)[0]["blocks"] for seed in (1, 1, 2))
    coal = env.world.label_names.index("coal_ore")
    assert np.array_equal(first, again)
    assert not np.array_equal(first == coal, other == coal)


@pytest.mark.parametrize(("told", "done"), [("break_melon", "break_pumpkin"), ("hunt_cow", "hunt_sheep")])
def test_doing_another_task_of_the_same_scene_loses(told, done):
    rewards, ends = play([told], lambda _, world: plan(done, world))
    assert not any(rewards[told])
    assert ends[told] < SUITE[told].max_ticks


def test_the_observation_names_each_worlds_task_at_its_place_in_the_whole_suite():
    envs = make(["hunt", "craft_bread"], 16, max_ticks=4, autoreset_mode="same_step")
    observations, seen = envs.reset(seed=0)[0], Counter()
    for _ in range(8):
        names = [envs.scenario.task_of(world).name for world in envs.worlds]
        assert np.array_equal(observations["task"], np.eye(len(SUITE))[[NAMES.index(name) for name in names]])
        seen.update(names)
        observations = envs.step(np.zeros(16, int))[0]
    assert set(seen) == {"craft_bread", *(name for name in NAMES if SUITE[name].category == "hunt")}
    whole = make(NAMES, 16)
    assert (envs.observation_space, envs.action_space) == (whole.observation_space, whole.action_space)


def test_keyboard_actions_solve_a_task():
    env = make("craft_planks", actions="keyboard")
    env.reset(seed=0)
    assert env.step({"craft": 1})[1:] == (1, True, False, {"score": 1})


def test_progress_is_kept_by_snapshots_and_pickles():
    env = make("hunt_herd")
    env.reset(seed=0)
    actions, steps = list(env.scenario.actions), plan("hunt_herd", env.world)
    while len(env.world.entities("#animals")) > 1:
        env.step(actions.index(next(steps)))
    copy = pickle.loads(pickle.dumps(env))
    steps = plan("hunt_herd", copy.world)
    while not (result := copy.step(actions.index(next(steps))))[2]:
        pass
    assert result[1] == 1


class Watched(Measure):
    def __init__(self):
        self.asked = []

    def measure(self, step):
        self.asked.append(step.asked.tolist())
        return np.zeros(step.size)


def test_a_task_is_measured_only_for_the_worlds_that_have_it():
    watched = Watched()
    envs = make(["mine_log", Task("watch", "test", "Wait.", [], Total(watched))], 3)
    for seeds in [0, 2, 4], [0, 1, 2]:
        envs.reset(options={"world_seed": seeds})
        envs.step([0, 0, 0])
    assert watched.asked == [[False, True, False]]


def test_tasks_that_share_a_measure_count_apart():
    dropped, scene, drop = Total(Happened("drop")), [Give("stick", 9)], {"drop": {"drop": 1}}
    tasks = [
        Task(f"drop_{count}", "test", "Drop.", scene, dropped >= count, actions=drop) for count in (2, 3)
    ]
    envs = make(tasks, 2)
    envs.reset(options={"world_seed": [0, 1]})
    last = [envs.single_action_space.n - 1] * 2
    assert [envs.step(last)[1].tolist() for _ in range(3)] == [[0, 0], [1, 0], [0, 1]]


OWN = """
from mattock.tasks import Give, Has, Task

TASKS = [Task("sugar", "cook", "Make sugar.", [Give("sugar_cane")], Has("sugar"), max_ticks=8,
              actions={"craft sugar": {"craft": "sugar"}})]

class Last:
    def __init__(self, envs):
        self.action = envs.single_action_space.n - 1
    def initial_state(self, size):
        return None
    def act(self, observations, state, reset):
        return [self.action] * len(reset), None
"""


def test_own_tasks_come_after_the_suite_and_eval_scores_by_task_and_category(tmp_path, capsys):
    (file := tmp_path / "mine.py").write_text(OWN)
    tasks = [f"{file}:TASKS", "break_melon", "break_pumpkin"]
    assert make(tasks[0]).reset()[0]["task"].tolist() == [0] * len(SUITE) + [1]

    command = [
        "eval",
        f"{file}:Last",
        "--env",
        "Tasks-v0",
        "--episodes",
        "6",
        "--out",
        str(tmp_path / "e.csv"),
    ]
    command += ["--set", f"scenario_options={json.dumps({'tasks': tasks})}", "--set", "observe=task"]
    main([*command, "--json"])
    result = json.loads(capsys.readouterr().out)
    assert {name: (each["episodes"], each["score"]) for name, each in result["by_task"].items()} == {
        "sugar": (2, 1),
        "break_melon": (2, 0),
        "break_pumpkin": (2, 0),
    }
    assert {name: each["score"] for name, each in result["by_category"].items()} == {"cook": 1, "mine": 0}
    rows = list(csv.DictReader((tmp_path / "e.csv").read_text().splitlines()))
    assert [row["task"] for row in rows] == ["sugar", "break_melon", "break_pumpkin"] * 2
    main(command)
    assert re.search(r"sugar +2 +1\.00.*Category.*mine +4 +0\.00", capsys.readouterr().out, re.DOTALL)


def test_an_episode_of_an_evaluation_depends_only_on_its_seed():
    options = {
        "observe": ("task",),
        "scenario_options": {"tasks": ["break_melon", "craft_planks", "survive"]},
    }
    whole = evaluate("random", "tasks", episodes=10, env_options=options)
    part = evaluate("random", "tasks", episodes=7, seed=3, worlds=2, env_options=options)
    assert part.episodes == whole.episodes[3:]
    with pytest.raises(mattock.InputError, match="did you mean 'category'"):
        whole.by("categry")


@pytest.mark.parametrize(
    ("tasks", "message"),
    [
        (["mine_cole"], "did you mean 'mine_coal'"),
        ("biuld", "did you mean 'build'"),
        ([], "at least one"),
        ([3], "not 3"),
        ("gone.py:TASKS", "no file"),
        ([Task("mine_log", "mine", "Mine.", [], Has("dirt"))], "two tasks are named 'mine_log'"),
        ([Task("a", "b", "C.", [], Has("dirt"), actions={"use": {"jump": 1}})], "'use' of a is already"),
    ],
)
def test_wrong_tasks_are_refused(tasks, message):
    with pytest.raises(mattock.InputError, match=message):
        make(tasks)


def test_world_seeds_must_be_one_for_each_world():
    with pytest.raises(mattock.InputError, match="or 3, but got 2"):
        make("mine", 3).reset(options={"world_seed": [1, 2]})


def test_the_manual_lists_the_suite():
    rows = [
        f"| {index} | `{task.name}` | {task.category} | {task.instruction} | {task.max_ticks:,} |"
        for index, task in enumerate(SUITE.values())
    ]
    assert re.findall(r"^\| \d+ \|.*$", DOCS.read_text(encoding="utf-8"), re.MULTILINE) == rows
