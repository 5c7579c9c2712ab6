from collections import Counter

import numpy as np
import pytest

import mattock
from mattock.errors import InputError
from mattock.tasks import TaskOutcome

OWN = """
from mattock.tasks import Elapsed, Task
heard = []
def tasks():
    yield Task("wait", "idle", "Wait.", [], Elapsed() >= 2, max_ticks=4)
    yield Task("hurry", "idle", "Wait, but not for long.", [], Elapsed() >= 9, max_ticks=2)
class WaitUntilDone:
    def __init__(self, curriculum): self.names = curriculum.names
    def record(self, outcomes): heard.extend(outcomes)
    def sample(self, count, rng): return [self.names.index("hurry" if heard else "wait")] * count
"""


def make(worlds=2, split="train", **options):
    return mattock.make_vec(
        "Tasks-v0", worlds, threads=1, observe="task", split=split, scenario_options=options
    )


def dealt(envs):
    return [envs.scenario.task_of(world).name for world in envs.worlds]


def test_training_follows_the_weights_and_evaluation_does_not():
    curriculum = {"craft": 0, "craft_stick": 1, "mine_coal": 7}
    envs = make(32, curriculum=curriculum)
    observations, _ = envs.reset(seed=0)
    first = dealt(envs)
    assert set(first) == {"craft_stick", "mine_coal"} and first.count("mine_coal") > 22
    assert [envs.scenario.task_names[place] for place in observations["task"].argmax(axis=1)] == first
    envs.reset(seed=0)
    assert dealt(envs) == first

    options = {"observe": "task", "max_ticks": 1, "scenario_options": {"curriculum": curriculum}}
    count = len(envs.scenario.tasks)
    result = mattock.evaluate("random", "Tasks-v0", episodes=count, env_options=options)
    assert len(result.by("task")) == count > 2
    held_out = make(8, "eval", curriculum=curriculum)
    held_out.reset(seed=0)
    assert len(Counter(dealt(held_out))) > 2 and not hasattr(held_out, "task_stats")


def test_a_users_sampler_hears_of_the_users_tasks(tmp_path):
    (file := tmp_path / "mine.py").write_text(OWN)
    envs = make(curriculum=f"{file}:tasks", sampler=f"{file}:WaitUntilDone")
    envs.reset(seed=0)
    for _ in range(5):
        envs.step(np.zeros(2, int))
    heard = mattock.loading.load_object(f"{file}:heard")
    assert heard == [TaskOutcome(0, 1.0, True, 1)] * 2 + [TaskOutcome(1, 0.0, False, 0)] * 2
    rows = [(row["task"], row["attempts"], row["completion_rate"]) for row in envs.task_stats.rows()]
    assert rows == [("wait", 2, 1), ("hurry", 2, 0)]


def test_a_sampler_alone_takes_the_chosen_tasks():
    envs = make(tasks=["mine_coal", "craft_stick"], sampler="progress")
    assert [row["task"] for row in envs.task_stats.rows()] == ["mine_coal", "craft_stick"]
    assert not hasattr(make(tasks="craft"), "task_stats")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"curriculum": {}}, "the curriculum is empty"),
        ({"curriculum": {"mine_col": 1}}, "did you mean 'mine_coal'"),
        ({"curriculum": {"mine_coal": -1}}, "weight of mine_coal is negative"),
        ({"curriculum": {"hunt": 1, "mine_coal": "2"}}, "weight of mine_coal must be a finite number"),
        ({"curriculum": "hunt", "tasks": "mine"}, "not both"),
        ({"sampler": "progres"}, "did you mean 'progress'"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(InputError, match=message):
        make(**options)
