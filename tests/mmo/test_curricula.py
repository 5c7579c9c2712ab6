import functools
import hashlib
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from mmo_setups import small

import mattock.mmo as nmmo
from mattock.errors import InputError
from mattock.mmo.curricula import baseline_specs, embed, heldout_specs, load_curriculum
from mattock.mmo.lib import material
from mattock.mmo.lib.event_code import EventCode
from mattock.mmo.systems import item, skill
from mattock.mmo.task import Group, make_predicate
from mattock.mmo.task import base_predicates as built_in
from mattock.mmo.task.base_predicates import CountEvent, TickGE
from mattock.mmo.task.task_spec import TaskSpec, make_task_from_spec


def counting(event, count=5, **more):
    return TaskSpec(CountEvent, {"event": event, "N": count}, **more)


def test_the_baseline_has_its_families_and_weights():
    specs = baseline_specs()
    assert Counter(spec.eval_fn.__name__ for spec in specs) == {
        **dict.fromkeys(("OwnItem", "ListItem", "BuyItem"), 224),
        **dict.fromkeys(("EquipItem", "HarvestItem"), 112),
        **dict.fromkeys(("AttainSkill", "PracticeSkillWithTool"), 56),
        **dict.fromkeys(("HoardGold", "EarnGold", "SpendGold", "MakeProfit"), 11),
        **{"CountEvent": 144, "ScoreHit": 33, "ConsumeItem": 28, "PracticeInventoryManagement": 21},
        **{"TickGE": 8, "CanSeeTile": 7, "CanSeeAgent": 2, "CanSeeGroup": 2, "OccupyTile": 1},
    }
    weights = {
        spec.name.split("_", 1)[1].removesuffix("_reward_to:agent"): spec.sampling_weight for spec in specs
    }
    assert len(weights) == 1298
    assert weights["CountEvent_(event:EAT_FOOD_N:9)"] == 100
    assert weights["AttainSkill_(skill:Mage_level:4_num_agent:1)"] == 20
    assert weights["BuyItem_(item:Rod_level:2_quantity:4)"] == 2


def test_the_baseline_serves_as_a_configs_curriculum():
    env = nmmo.Env(small(CURRICULUM=baseline_specs()))
    env.reset(seed=0)
    assert {task.spec_name for task in env.tasks} < {spec.name for spec in baseline_specs()}


def test_the_held_out_tasks_fall_into_six_categories():
    categories = Counter(spec.tags[0] for spec in heldout_specs())
    assert categories == {"survival": 1, "combat": 3, "exploration": 2, "skill": 8, "item": 44, "market": 5}


def test_every_built_in_task_is_valid_and_judged_by_the_engine():
    specs = [*baseline_specs(), *heldout_specs()]
    curriculum = load_curriculum(specs)  # a list is checked, which "baseline" is not
    assert sum(name.endswith(" #2") for name in curriculum.names) == 19  # held out, yet trained on
    env = nmmo.Env(small(ALLOW_MULTI_TASKS_PER_AGENT=True))
    env.reset(make_task_fn=lambda: [make_task_from_spec([1, 2], [spec])[0] for spec in specs])
    assert not env._judge.needs_python


def test_the_default_embedding_never_changes():
    """Trained policies depend on its values."""
    rows = np.concatenate([load_curriculum(name).embeddings for name in ("baseline", "heldout")])
    assert rows.shape == (1361, 128) and rows.dtype == np.float32 and np.abs(rows).max() < 1.2
    assert len(np.unique(rows[:1298], axis=0)) == 1298
    rounded = np.round(rows * 1000).astype("<i4")
    assert hashlib.sha256(rounded.tobytes()).hexdigest()[:12] == "80adc7df482c"


def attaining(kind):
    return TaskSpec(built_in.AttainSkill, {"skill": kind, "level": 3, "num_agent": 1})


def harvesting(kind):
    return TaskSpec(built_in.HarvestItem, {"item": kind, "level": 1, "quantity": 5})


def ThirstIn(gs, subject):
    return len(subject.event.DRINK_WATER) / 5


def Wealth(gs, subject, amount):
    return built_in.EarnGold(gs, subject, amount)


def WealthAgain(gs, subject, amount):
    return Wealth(gs, subject, amount)


@pytest.mark.parametrize(
    ("task", "alike", "unlike"),
    [
        (
            TaskSpec(built_in.ScoreHit, {"combat_style": skill.Melee, "N": 5}),
            attaining(skill.Melee),
            attaining(skill.Mage),
        ),
        (harvesting(item.Arrow), attaining(skill.Carving), attaining(skill.Fishing)),
        (
            TaskSpec(built_in.CanSeeTile, {"tile_type": material.Tree}),
            harvesting(item.Arrow),
            harvesting(item.Runes),
        ),
        (heldout_specs()[2], counting("PLAYER_KILL"), counting("EAT_FOOD")),
        (TaskSpec(built_in.EarnGold, {"amount": 5}), counting("EARN_GOLD"), counting("BUY_ITEM")),
        (TaskSpec(ThirstIn), counting("DRINK_WATER"), counting("EAT_FOOD")),
        (TaskSpec(WealthAgain, {"amount": 5}), counting("EARN_GOLD"), counting("BUY_ITEM")),
        (
            TaskSpec(functools.partial(CountEvent, event="EAT_FOOD", N=2)),
            counting("EAT_FOOD"),
            counting("BUY_ITEM"),
        ),
        (
            TaskSpec(None, predicate=~make_predicate(CountEvent)(Group(1), event="EAT_FOOD", N=2)),
            counting("EAT_FOOD"),
            counting("BUY_ITEM"),
        ),
    ],
)
def test_tasks_that_ask_for_the_same_behaviour_share_places(task, alike, unlike):
    ours, near, far = embed([task, alike, unlike])
    assert ours @ near > ours @ far + 0.5


def test_what_only_the_user_knows_still_tells_tasks_apart():
    def Roam(gs, subject, mood, pace):
        return 0

    arguments = [{"mood": mood, "pace": pace} for mood in ("bold", "shy") for pace in (1, 2, -2)]
    specs = [TaskSpec(Roam, each) for each in arguments]
    specs += [TaskSpec(each, {"amount": 5}) for each in (Wealth, WealthAgain)]
    assert len(np.unique(embed(specs), axis=0)) == len(specs)
    assert np.array_equal(*embed([counting(EventCode.EAT_FOOD), counting("EAT_FOOD")]))


def test_a_source_in_a_file_is_a_list_a_function_or_a_generator(tmp_path):
    (file := tmp_path / "mine.py").write_text(
        "from mattock.mmo.curricula import heldout_specs as function\n"
        "listed = function()[:2]\n"
        "def generator(): yield from listed\n"
        "def needy(size): ...\n"
        "number = 3\n"
    )
    sizes = [len(load_curriculum(f"{file}:{name}")) for name in ("function", "listed", "generator")]
    assert sizes == [63, 2, 2]
    for name, message in (
        ("needy", "without arguments"),
        ("number", "list of TaskSpec"),
        ("lister", "unknown name"),
    ):
        with pytest.raises(InputError, match=message):
            load_curriculum(f"{file}:{name}")


def test_loading_leaves_the_users_specs_alone_and_knows_its_own_embeddings():
    specs = [counting("EAT_FOOD", sampling_weight=3), counting("EAT_FOOD")]
    curriculum = load_curriculum(specs)
    assert specs[0].embedding is None and curriculum.weights.tolist() == [3, 1]
    assert curriculum.names == (specs[0].name, f"{specs[0].name} #2")
    assert load_curriculum([*curriculum.tasks, counting("LEVEL_UP")]).encoder == "default"
    foreign = [replace(spec, embedding=[1, 2]) for spec in specs]
    assert load_curriculum(foreign).encoder is None
    assert load_curriculum(foreign, "default").embeddings.shape == (2, 128)


def LateFault(gs, subject):
    return [0, 0, 0][gs.current_tick]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ([], "the curriculum is empty"),
        ("basline", "did you mean 'baseline'"),
        ("absent.json", "cannot read the curriculum absent.json"),
        ("mine.py", "should look like my_file.py:Name"),
        ([TickGE], "at index 0 it has <function TickGE"),
        ([counting("EAT_FOOD", sampling_weight=0)], "a weight above 0"),
        (
            [counting("EAT_FOOD"), counting("EAT_FUD")],
            r"event:EAT_FUD.* is invalid: .*did you mean 'EAT_FOOD'",
        ),
        ([counting("EAT_FOOD", 0), TaskSpec(LateFault)], "N:0.*ZeroDivisionError.*LateFault.*IndexError"),
        ([TaskSpec(CountEvent)] * 7, "missing 2 required.*and 2 more$"),
        ([TaskSpec(TickGE, embedding=row) for row in ([1, 2], [3, 4], [5])], "the width 1, but .* is 2"),
        ([TaskSpec(TickGE, embedding=[1, 2]), counting("EAT_FOOD")], "EAT_FOOD.* has no embedding"),
        ([TaskSpec(TickGE, embedding=[1, np.nan])], "TickGE.* must be a row of numbers"),
        ([TaskSpec(TickGE, embedding=[[1, 2]])], "TickGE.* must be a row of numbers"),
    ],
)
def test_a_bad_curriculum_is_refused_with_the_reason(source, message):
    with pytest.raises(InputError, match=message):
        load_curriculum(source)
