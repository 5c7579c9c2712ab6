import contextlib
import json
import runpy
from dataclasses import replace
from pathlib import Path

import dill
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from mmo_setups import small

import mattock.mmo as nmmo
from mattock.errors import FormatError, InputError, MattockError
from mattock.loading import load_object
from mattock.mmo.curricula import load_curriculum, save_curriculum
from mattock.mmo.curricula.sources import absolute_source
from mattock.mmo.lib.event_code import EventCode
from mattock.mmo.systems import item, skill
from mattock.mmo.task.base_predicates import TickGE
from mattock.mmo.task.task_spec import TaskSpec

VERSION_1 = Path(__file__).with_name("curriculum_1.json")
TEXT = VERSION_1.read_text()
FILE = Path("tasks.json")
OWN = """
from pathlib import Path
from mattock.mmo.task import Task
from mattock.mmo.task.task_spec import TaskSpec
Path("ran").touch()
class Stingy(Task): ...
def TickGE(gs, subject, option=None): return 0.25
def tidy_up(): ...
tasks = [TaskSpec(TickGE, task_cls=Stingy)]
"""
few_examples = settings(
    max_examples=60,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def load(content, own=""):
    FILE.unlink(missing_ok=True)
    FILE.write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_curriculum(f"{FILE}{own}")


def described(curriculum):
    return [vars(replace(spec, embedding=spec.embedding.tolist())) for spec in curriculum.tasks]


def test_version_1_still_loads_and_is_what_is_written():
    curriculum = load_curriculum(VERSION_1)
    assert curriculum.weights.tolist() == [2.5, 1, 1, 1, 1] and curriculum.encoder == "default"
    assert curriculum.tasks[1].eval_fn_kwargs == {"item": item.Arrow, "level": 1, "quantity": 20}
    assert curriculum.names[3] == "Task_AllDead_(target:left_team)_reward_to:team"
    save_curriculum(curriculum, FILE)
    assert FILE.read_text() == TEXT


@pytest.mark.parametrize("file", ["tasks.json", "tasks.pkl"])
def test_the_held_out_tasks_come_back_the_same(file):
    save_curriculum("heldout", file)
    assert described(load_curriculum(file)) == described(load_curriculum("heldout"))


@pytest.mark.parametrize(
    "content",
    [
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        TEXT.replace("\n", "\r\n"),
        TEXT.upper(),
        TEXT.lower(),
        TEXT.replace('"Arrow"', '" Arrow "'),
        json.dumps(json.loads(TEXT), indent=4),
    ],
    ids=["bom", "utf-16", "crlf", "upper", "lower", "spaces", "indented"],
)
def test_a_file_means_the_same_however_it_was_typed(content):
    assert load(content).embeddings.tolist() == load_curriculum(VERSION_1).embeddings.tolist()
    assert load_curriculum(FILE).names == load_curriculum(VERSION_1).names


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 2, "novelty": 0', "version 2, and this mattock reads 1"),
        ("mattock curriculum", "other", "not a curriculum file"),
        ("]}\n", "", "damaged.*line"),
        ('"N": 10', '"N": 10, "N": 5', "'N' is given twice"),
        ('"N": 10', '"N": 10, "n": 5', "given twice"),
        ('"N": 10', '"N": "10"', r"task 1 \(CountEvent\): N must be a number without quotes"),
        ('"N": 10', '"N": NaN', "N must be a finite number"),
        (', "N": 10', "", "its arguments lack N"),
        ('"Arrow"', '"Arow"', r"task 2 \(HarvestItem\): unknown item 'Arow'; did you mean 'Arrow'"),
        ('"EAT_FOOD"', '"eat food"', "did you mean 'EAT_FOOD'"),
        ('"quantity"', '"quantiy"', "did you mean 'quantity'"),
        ('"weight"', '"wieght"', "did you mean 'weight'"),
        ("2.5", "-1", "weight must be 0 or more"),
        ('"AllDead"', '"AllDeath"', "did you mean 'AllDead'"),
    ],
)
def test_a_mistake_in_a_file_is_named(old, new, message):
    with pytest.raises(FormatError, match=message):
        load(TEXT.replace(old, new))


def test_a_file_with_no_tasks_or_the_wrong_width_is_refused():
    with pytest.raises(InputError, match=r"tasks\.json is empty"):
        load(json.dumps(json.loads(TEXT) | {"tasks": []}))
    with pytest.raises(InputError, match=r"EAT_FOOD.* has the width 2, but the curriculum's is 128"):
        load(TEXT.replace('"weight"', '"embedding": [1, 2], "weight"'))


def test_a_stored_embedding_is_exact_and_does_not_outlive_an_edit():
    row = np.random.default_rng(0).normal(size=50).astype(np.float32)
    save_curriculum([TaskSpec(TickGE, {"num_tick": 77}, embedding=row)], FILE)
    text = FILE.read_text()
    assert load(text.replace('"arguments"', '"weight": 3, "ARGUMENTS"')).embeddings.tolist() == [row.tolist()]
    with pytest.raises(FormatError, match="changed since it was embedded"):
        load(text.replace(": 77", ": 78"))


def test_the_users_code_runs_only_when_the_user_names_its_file():
    Path("mine.py").write_text(OWN)
    save_curriculum(runpy.run_path("mine.py")["tasks"], FILE)
    Path("ran").unlink()
    with pytest.raises(FormatError, match=r"only if you name that file too, as in tasks\.json\+mine\.py"):
        load_curriculum(FILE)
    assert not Path("ran").exists()
    (spec,) = load_curriculum(absolute_source("tasks.json+mine.py")).tasks
    assert spec.eval_fn(None, None) == 0.25 and spec.task_cls.__name__ == "Stingy"
    with pytest.raises(FormatError, match="first parameters are gs and subject"):
        load(FILE.read_text().replace(":TickGE", ":tidy_up"), "+mine.py")


class Touches:
    def __reduce__(self):
        return Path("ran").touch, ()


def test_a_pickle_under_another_name_is_not_run():
    with pytest.raises(FormatError, match=r"read only if its name ends in \.pkl"):
        load(dill.dumps(Touches()))
    assert not Path("ran").exists()
    with pytest.raises(InputError, match="must be a list of TaskSpec"):
        load_curriculum(FILE.rename("tasks.pkl"))
    assert Path("ran").exists()


def Anything(gs, subject, option):
    return 0


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        (TaskSpec(lambda gs, subject: 0), "'<lambda>' has no name at the top level"),
        (TaskSpec(Anything, {"option": {1, 2}}), "Anything.*its argument option is {1, 2}"),
    ],
)
def test_what_a_file_cannot_hold_is_refused_and_the_old_file_stays(spec, message):
    FILE.write_text(TEXT)
    with pytest.raises(InputError, match=message):
        save_curriculum([spec], FILE)
    assert FILE.read_text() == TEXT


def test_an_env_draws_from_a_curriculum_file():
    env = nmmo.Env(small(CURRICULUM_FILE_PATH=VERSION_1, TASK_EMBED_DIM=128))
    observations, _ = env.reset(seed=0)
    curriculum = load_curriculum(VERSION_1)
    row = curriculum.embeddings[curriculum.names.index(env.agent_task_map[1][0].spec_name)]
    assert observations[1]["Task"].tolist() == row.astype(np.float16).tolist()


WORDS = st.sampled_from(["item", "tuple", "dict", "Hat", "TickGE", "a.py:b", "team", ""])
PLAIN = st.none() | st.booleans() | st.integers(-(10**30), 10**30) | WORDS


def nested(leaves, *containers):
    return st.recursive(
        leaves,
        lambda inner: st.one_of(
            st.dictionaries(WORDS, inner, max_size=2),
            *(st.lists(inner, max_size=3).map(kind) for kind in containers),
        ),
        max_leaves=5,
    )


THINGS = st.sampled_from([item.Hat, skill.Mage, nmmo.material.Fish, EventCode.LEVEL_UP])


@few_examples
@given(nested(PLAIN | THINGS | st.floats(allow_nan=False, allow_infinity=False), list, tuple))
def test_any_argument_that_can_be_written_comes_back(option):
    Path("mine.py").write_text(OWN)
    save_curriculum([TaskSpec(load_object("mine.py:TickGE"), {"option": option})], FILE)
    assert repr(load_curriculum("tasks.json+mine.py").tasks[0].eval_fn_kwargs["option"]) == repr(option)


def slots(node):
    for key in node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
        if key != "encoder":  # which would be looked for on the hub
            yield node, key
            yield from slots(node[key])


@few_examples
@given(st.data(), nested(PLAIN | st.floats(), list))
def test_any_value_anywhere_loads_or_is_refused_clearly(data, value):
    document = json.loads(TEXT)
    document["tasks"][0] |= {"embedded": None, "embedding": None}
    places = list(slots(document))
    node, key = places[data.draw(st.integers(0, len(places) - 1))]
    node[key] = value
    with contextlib.suppress(MattockError):
        assert np.isfinite(load(json.dumps(document)).embeddings).all()


@few_examples
@given(st.integers(TEXT.index('"tasks"'), len(TEXT)), st.integers(0, 40), st.binary(max_size=3))
def test_any_damage_loads_or_is_refused_clearly(start, length, noise):
    with contextlib.suppress(MattockError):
        assert len(load(TEXT[:start].encode() + noise + TEXT[start + length :].encode())) <= 5
