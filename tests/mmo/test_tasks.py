import pickle

import dill
import numpy as np
import pytest
from mmo_setups import MIDDLE, small, staged
from mmo_trials import as_action, heads_of, make_env, modules

import mattock.mmo as nmmo
from mattock import InputError, StateError
from mattock.mmo import material
from mattock.mmo.systems import item, skill
from mattock.mmo.task import base_predicates as built_in
from mattock.mmo.task.base_predicates import CountEvent, InventorySpaceGE, OccupyTile, StayAlive, TickGE, norm
from mattock.mmo.task.group import Group
from mattock.mmo.task.predicate_api import make_predicate
from mattock.mmo.task.task_api import HoldDurationTask, OngoingTask, Task, make_same_task
from mattock.mmo.task.task_spec import TaskSpec, check_task_spec, make_task_from_spec

HERE, BESIDE = (MIDDLE, MIDDLE), (MIDDLE, MIDDLE + 1)
TOOL_FOR = {skill.Fishing: item.Rod}


def PracticeEating(gs, subject):
    meals = len(subject.event.EAT_FOOD)
    return norm(0.06 * meals + 0.1 * (meals >= 1) + 0.3 * (meals >= 3))


def StayLight(gs, subject, space, num_tick):
    return norm(InventorySpaceGE(gs, subject, space) * TickGE(gs, subject, num_tick))


def Practise(gs, subject, skill):
    equipped = built_in.EquipItem(gs, subject, item=TOOL_FOR[skill], level=1, num_agent=1)
    return 0.3 * equipped + 0.7 * built_in.GainExperience(gs, subject, skill, 60, 1)


def Branching(gs, subject):
    return 1 if TickGE(gs, subject, 4) == 0.5 else 0


def paid(tasks, ticks=4, moves=(), places=(HERE,), tiles=(), **keys):
    """The first agent's rewards, and the env."""
    env = nmmo.Env(staged(list(places), tiles, **keys))
    env.reset(seed=0, make_task_fn=lambda: tasks)
    steps = [{1: {"Move": {"Direction": move}}} for move in moves] or [{}] * ticks
    return [env.step(actions)[1][1] for actions in steps], env


def test_the_engine_and_python_judge_every_built_in_alike():
    """The recorded trials hold the engine to Neural MMO, and this holds the functions to the engine."""
    trace = np.load(__file__.replace("test_tasks.py", "traces/everything.npz"))
    env, _ = make_env(modules("mattock.mmo"), "everything", 12, 24, 0, "")
    assert not env._judge.needs_python
    ongoing, heads = [task for task in env.tasks if isinstance(task, OngoingTask)], heads_of(env)
    for tick, rows in enumerate(trace["actions"][:120]):
        env.step({agent: as_action(rows[agent - 1], heads) for agent in env.agents})
        for task in ongoing if tick % 10 == 9 else ():
            assert task.predicate(env.game_state) == pytest.approx(task.progress), task.name


@pytest.mark.parametrize(
    ("function", "arguments", "is_compiled", "expected"),
    [
        (PracticeEating, {}, False, [0.16, 0.06, 0.36, 0.06]),
        (StayLight, {"space": 10, "num_tick": 10}, True, [0.1, 0.1, -0.2, 0]),
        (Practise, {"skill": skill.Fishing}, True, [0.35, 0.35, 0, 0]),
        (Branching, {}, False, [0, 1, 0, 0]),
    ],
)
def test_custom_predicates(function, arguments, is_compiled, expected):
    keys = {"RESOURCE_FOILAGE_RESPAWN": 1, "PROFESSION_FISH_RESPAWN": 1}
    tiles = {HERE: material.Foilage, BESIDE: material.Fish}
    rewards, env = paid(make_same_task(function, [1], arguments), tiles=tiles, **keys)
    assert rewards == pytest.approx(expected) and env._judge.needs_python != is_compiled


def test_a_predicate_that_reads_or_changes_anything_else_is_called_at_every_tick():
    calls, bar = [], {"ticks": 10}

    def Counting(gs, subject):
        calls.append(gs.current_tick)
        return 0

    def Moving(gs, subject, limits):
        return TickGE(gs, subject, limits["ticks"])

    tasks = make_same_task(Counting, [1]) + make_same_task(Moving, [1], {"limits": bar})
    _, env = paid(tasks, ticks=2, ALLOW_MULTI_TASKS_PER_AGENT=True)
    bar["ticks"] = 3
    assert env.step({})[1][1] == pytest.approx(0.8) and calls == [1, 2, 3]


def test_what_a_predicate_sees():
    seen = {}

    def Looking(gs, subject):
        seen.update(
            health=subject.health.tolist(),
            cols=[int(member.col[0]) for member in subject],
            items=subject.item.type_id.tolist(),
            harvests=subject.event.HARVEST_ITEM.item_type.tolist(),
            drinks=subject.event.DRINK_WATER.tick.tolist(),
            under=[int(tiles[112]) for tiles in subject.obs.tile.material_id],
            neighbours=[each.ids.tolist() for each in subject.obs.entities],
            carried=[each.len for each in subject.obs.inventory],
            third=(gs.entity_or_none(3).row, gs.spawn_pos[3], gs.entity_or_none(4)),
            whole=(gs.entity_data.shape, len(gs.where_in_id("event", (2,))), gs.alive_agents),
            tick=subject.current_tick,
        )
        return 0

    tiles = {HERE: material.Herb, (MIDDLE, MIDDLE + 2): material.Water}
    task = make_predicate(Looking)(Group([2, 1, 2])).create_task()
    paid([task], ticks=2, places=[HERE, BESIDE, (8, 8)], tiles=tiles, PROFESSION_HERB_RESPAWN=0)
    assert seen == {
        **{"health": [100, 100], "cols": [16, 17], "items": [17], "harvests": [17], "drinks": [1, 2]},
        **{"under": [12, 2], "neighbours": [[1, 2]] * 2, "carried": [1, 0], "third": (8, (8, 8), None)},
        **{"whole": ((3, 31), 2, {1, 2, 3}), "tick": 2},
    }


@pytest.mark.parametrize("in_python", [False, True])
@pytest.mark.parametrize(
    ("combine", "expected"),
    [
        (lambda a, b: a & b, 0.25),
        (lambda a, b: a | b, 0.5),
        (lambda a, b: ~b, 0.75),
        (lambda a, b: a + b, 0.75),
        (lambda a, b: a + a + b, 1),
        (lambda a, b: b - a, 0),
        (lambda a, b: 1 - b, 0.75),
        (lambda a, b: 0.5 * a * b + 0.1, 0.1625),
    ],
)
def test_operators(combine, expected, in_python):
    def Opaque(gs, subject, num_tick):
        return float(gs.current_tick) / num_tick

    kind = make_predicate(Opaque if in_python else TickGE)
    rewards, env = paid(
        [combine(kind(Group(1), num_tick=2), kind(Group(1), num_tick=4)).create_task()], ticks=1
    )
    assert rewards == pytest.approx([expected]) and env._judge.needs_python == in_python


@pytest.mark.parametrize("in_python", [False, True])
@pytest.mark.parametrize(
    ("kind", "options", "expected"),
    [
        (Task, {"reward_multiplier": 2}, [2, 0, 0, 0, 0, 0]),
        (OngoingTask, {}, [1, 0, 1, 1, 1, 0]),
        (HoldDurationTask, {"hold_duration": 3}, [1 / 3, -1 / 3, 1 / 3, 1 / 3, 1, 0]),
    ],
)
def test_ways_of_paying(kind, options, expected, in_python):
    predicate = make_predicate(OccupyTile)(Group(1), row=MIDDLE, col=MIDDLE)
    task = kind((lambda gs: predicate(gs)) if in_python else predicate, 1, **options)
    assert paid([task], moves=[4, 0, 1, 4, 4, 0])[0] == pytest.approx(expected)
    assert task.progress_info["completed_tick"] == (5 if kind is HoldDurationTask else 1)
    assert task.reward_signal_count == np.count_nonzero(expected)


def test_a_subclass_pays_its_own_way():
    class AtTheEnd(Task):
        def _map_progress_to_reward(self, gs):
            self._progress = self._eval_fn(gs)
            return 5.0 * (self._progress == 1)

    tasks = make_same_task(TickGE, [1], {"num_tick": 3}, AtTheEnd)
    assert paid(tasks)[0] == [0, 0, 5, 5] and tasks[0]._max_progress == 1


def test_names_and_infos_are_neural_mmos():
    spec = TaskSpec(eval_fn=CountEvent, eval_fn_kwargs={"event": "EAT_FOOD", "N": 10})
    assert spec.name == "Task_CountEvent_(event:EAT_FOOD_N:10)_reward_to:agent"
    env, name = nmmo.Env(small()), "(Task_eval_fn:(TickGE_(1,))_assignee:(1,))"
    assert env.reset()[1][1] == {"task": name}
    info = {"task_spec": None, "reward": 1 / 128, "progress": 1 / 128, "completed": False}
    assert env.step({})[4][1] == {"task": {name: info}}
    assert env.tasks[0].get_signature() == ["gs", "subject", "num_tick"]
    assert "def TickGE" in env.agent_task_map[1][0].get_source_code()


def test_specs_go_to_teams_with_their_targets():
    specs = [
        TaskSpec(built_in.AllDead, {"target": "left_team"}, reward_to="team"),
        TaskSpec(built_in.CanSeeAgent, {"target": "right_team_leader"}),
    ]
    tasks = make_task_from_spec({"a": [2, 1], "b": [3, 4], "c": [5]}, specs)
    assert [(task.assignee, task.subject, task.kwargs) for task in tasks] == [
        ((1, 2), (3, 4), {}),
        ((3,), (3,), {"target": 2}),
        ((4,), (4,), {"target": 2}),
    ]


def test_check_task_spec_says_what_is_wrong():
    def Late(gs, subject):
        return 1 / (3 - gs.current_tick) / 9

    specs = [
        TaskSpec(PracticeEating, {}, embedding=np.ones(7)),
        TaskSpec(CountEvent, {"event": "EAT_FOD", "N": 1}),
        TaskSpec(CountEvent, {"event": "EAT_FOOD", "N": 0}),
        TaskSpec(CountEvent, {"event": "EAT_FOOD"}),
        TaskSpec(built_in.AttainSkill, {"skill": item.Rod, "level": 2, "num_agent": 1}),
        TaskSpec(lambda gs, subject: subject.helth, {}),
        TaskSpec(lambda gs, subject: float("nan"), {}),
        TaskSpec(lambda state: 0, {}),
        TaskSpec(Late, {}),
    ]
    results = check_task_spec(specs)
    assert [result["runnable"] for result in results] == [True] + [False] * 8
    causes = [
        "'EAT_FOOD'",
        "by zero",
        "'N'",
        "systems.skill",
        "'health'",
        "NaN",
        "gs and subject",
        "Task_Late_",
    ]
    for result, cause in zip(results[1:], causes, strict=True):
        assert cause in result["error"]
    assert dill.loads(dill.dumps(specs))[0].name == results[0]["spec_name"]


def test_a_predicate_that_raises_is_reported_with_its_tasks_name():
    def Broken(gs, subject):
        return {}["missing"]

    env = nmmo.Env(small())
    env.reset(make_task_fn=lambda: make_same_task(Broken, [2]))
    with pytest.raises(nmmo.TaskError, match=r"\(Broken_\(2,\)\).* raised KeyError: 'missing'") as caught:
        env.step({})
    assert isinstance(caught.value.__cause__, KeyError)
    with pytest.raises(StateError, match="reset"):
        env.step({})


@pytest.mark.parametrize(
    ("tasks", "message"),
    [
        (lambda: make_same_task(StayAlive, [17]), "agent 17, but ids run from 1 to 16"),
        (lambda: make_same_task(StayAlive, [1, 1]), "ALLOW_MULTI_TASKS_PER_AGENT"),
        (lambda: [TaskSpec(StayAlive)], "list of Task"),
        (lambda: make_task_from_spec([1], [TaskSpec(StayAlive, embedding=[1, 2])]), "TASK_EMBED_DIM is 4"),
        (lambda: [TaskSpec(StayAlive, reward_to="teams")], "did you mean 'team'"),
        (lambda: [TaskSpec(StayAlive, {"target": "left"})], "unknown target 'left'"),
    ],
)
def test_wrong_tasks_are_refused(tasks, message):
    with pytest.raises(InputError, match=message):
        nmmo.Env(small()).reset(make_task_fn=tasks)


def test_tasks_keep_their_results_after_the_next_reset_and_can_be_pickled():
    tasks = make_same_task(TickGE, [1], {"num_tick": 8})
    _, env = paid(tasks)
    env.reset(make_task_fn=list)
    assert env.step({})[1] == {1: 0} and pickle.loads(pickle.dumps(tasks[0])).progress == 0.5


def IsTrue(gs, subject):
    return 0.5 if StayAlive(gs, subject) is True else 0.0


def Remembering(gs, subject, seen):
    seen.append(1)
    return seen.count(1) / 10


@pytest.mark.parametrize(
    ("function", "arguments", "expected"), [(IsTrue, {}, [0.5, 0]), (Remembering, {"seen": [0]}, [0.1, 0.1])]
)
def test_what_the_engine_could_not_follow_stays_in_python(function, arguments, expected):
    assert paid(make_same_task(function, [1], arguments), ticks=2)[0] == pytest.approx(expected)


def test_a_constant_that_is_no_number_is_reported():
    with pytest.raises(nmmo.TaskError, match="NaN"):
        paid(make_same_task(TickGE, [1], {"num_tick": float("nan")}))
