"""Formulas over the built-in predicates, which a curriculum file holds as text."""

import json

import numpy as np
import pytest

import mattock.mmo as nmmo
from mattock.errors import FormatError
from mattock.mmo.curricula import Combined, embed, load_curriculum, save_curriculum
from mattock.mmo.curricula.combined import in_order, parse, text_of
from mattock.mmo.task.base_predicates import CountEvent, TickGE
from mattock.mmo.task.task_spec import TaskSpec

FORMULA = "max(0.25, TickGE(num_tick=8)) - (TickGE(num_tick=16) - 0.125) / 2"


def test_the_engine_judges_a_formula_that_has_been_through_a_file(tmp_path):
    save_curriculum([TaskSpec(Combined, {"formula": FORMULA})], file := tmp_path / "tasks.json")
    assert json.loads(file.read_text())["tasks"] == [
        {"predicate": "Combined", "arguments": {"formula": FORMULA}}
    ]
    env = nmmo.Env(nmmo.config.Small(PLAYER_N=2, CURRICULUM_FILE_PATH=file, TASK_EMBED_DIM=128))
    env.reset(seed=0)
    for tick in range(1, 6):
        [info] = env.step({})[4][1]["task"].values()
        assert info["progress"] == pytest.approx(max(0.25, tick / 8) - (tick / 16 - 0.125) / 2)
    with nmmo.Batch(env.config) as batch:
        batch.reset(0)
        assert not batch.worlds[0]._judge.needs_python


def test_text_is_canonical():
    assert text_of(parse(FORMULA)) == FORMULA
    assert text_of(parse(" (ownitem('hat', 1.0, quantity=2))")) == "OwnItem(item='Hat', level=1, quantity=2)"
    assert in_order(parse("TickGE(5) * HoardGold(2)")) == in_order(parse("HoardGold(2) * TickGE(5)"))
    assert in_order(parse("TickGE(5) - HoardGold(2)")) != in_order(parse("HoardGold(2) - TickGE(5)"))


def test_its_embedding_has_what_each_term_asks_for():
    terms = TaskSpec(TickGE, {"num_tick": 50}), TaskSpec(CountEvent, {"event": "SCORE_HIT", "N": 3})
    joined = [f"{join}(TickGE(50), CountEvent('SCORE_HIT', 3))" for join in ("min", "max")]
    both, either = embed(TaskSpec(Combined, {"formula": each}) for each in joined)
    assert np.array_equal(both[:116], embed(terms).max(axis=0)[:116]) and not np.array_equal(both, either)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("open('made', 'w')", "unknown predicate 'open'"),
        ("TickGE(len('ab'))", "cannot hold len"),
        ("TickGE(5).real", "cannot hold"),
        ("TickGE(5) ** 2", "cannot hold"),
        ("1 / TickGE(5)", "divide only by a number"),
        ("1e300 * TickGE(5)", "a number must be"),
        ("CountEvent('EAT_FOD', 2)", "did you mean 'EAT_FOOD'"),
        ("HoardGold()", "missing a required argument"),
        ("CanSeeGroup('left_team')", "unknown predicate"),
        ("1 + 1", "must use a built-in"),
        ("TickGE(", "is not a formula"),
        pytest.param("+".join(["TickGE(5)"] * 30), "48 parts", id="long"),
        (3, "must be text"),
    ],
)
def test_a_file_with_anything_else_is_refused(tmp_path, formula, message):
    task = {"predicate": "Combined", "arguments": {"formula": formula}}
    (file := tmp_path / "tasks.json").write_text(
        json.dumps({"format": "mattock curriculum", "version": 1, "tasks": [task]})
    )
    with pytest.raises(FormatError, match=message):
        load_curriculum(file)
