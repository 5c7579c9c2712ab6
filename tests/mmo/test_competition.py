"""The features, and the env that trains on them."""

from collections import deque

import numpy as np
import pytest
from mmo_setups import MIDDLE, staged

import mattock
import mattock.mmo as nmmo
from mattock import InputError
from mattock.mmo import material
from mattock.mmo.competition import Features
from mattock.mmo.competition.describing import UNIT
from mattock.mmo.lib.event_code import EventCode

LITTLE = {"PLAYER_N": 16, "MAP_SIZE": 48, "MAP_CENTER": 32, "MAP_N": 2, "NPC_N": 16, "HORIZON": 40}
LITTLE |= {"PROGRESSION_SPAWN_CLUSTERS": 8, "PROGRESSION_SPAWN_UNIFORMS": 16}
STEPS = [(-1, 0), (1, 0), (0, 1), (0, -1), (0, 0)]


def allowed_choices(observations, space, random):
    choices, first = {}, 0
    for head, options in space.items():
        mask, first = observations["action_mask"][:, first : first + options.n], first + options.n
        choices[head] = (random.random(mask.shape) * mask).argmax(axis=1)
    return choices


def walk_to_water(window, start):
    """By a plain search: the steps from a tile to one beside water."""

    def around(place):
        near = [(place[0] + down, place[1] + across) for down, across in STEPS[:4]]
        return [each for each in near if min(each) >= 0 and max(each) < 15]

    waiting, seen = deque([(start, 0)] * (window[start] in material.Habitable)), {start}
    while waiting:
        place, length = waiting.popleft()
        if any(window[each] == material.Water.index for each in around(place)):
            return length
        waiting += [
            (each, length + 1)
            for each in around(place)
            if each not in seen and window[each] in material.Habitable
        ]
        seen.update(around(place))
    return None


def test_the_way_to_water_is_that_of_a_plain_search():
    random, lengths = np.random.default_rng(0), set()
    for _ in range(8):
        kinds = random.choice(
            [material.Grass, material.Stone, material.Water], (15, 15), p=[0.68, 0.31, 0.01]
        )
        places = [(row, col) for row in range(9, 24, 2) for col in range(9, 24, 2)]
        tiles = {(row + 9, col + 9): kind for (row, col), kind in np.ndenumerate(kinds)}
        batch = nmmo.Batch(staged(places, tiles | dict.fromkeys(places, material.Grass)))
        observations, _ = batch.reset()
        moves = Features(batch.config, 1).observe(observations, np.arange(len(places)))["moves"]
        for seat, tiles in enumerate(observations["Tile"][0]):
            for direction, (down, across) in enumerate(STEPS):
                length = walk_to_water(tiles[:, 2].reshape(15, 15), (7 + down, 7 + across))
                expected = 0 if length is None or length >= 20 else 6 * UNIT // (length + 3)
                assert moves[seat, direction, 0] == expected
                lengths.add(length)
    assert lengths >= {None, *range(12)}


def test_choices_name_the_nearest_and_spare_teammates():
    places = [(MIDDLE, MIDDLE + offset) for offset in (0, 1, 3, 2, 5)]
    batch = nmmo.Batch(staged(places, TEAMS={0: [1, 2], 1: [3, 4, 5]}))
    features = Features(batch.config, 1)
    seen = features.observe(batch.reset()[0], np.arange(5))
    assert seen["action_mask"][0, 5:12].tolist() == [1, 1, 0, 0, 0, 0, 1]  # 4, 3, 5 is too far, 2 is a friend
    choices = dict.fromkeys(features.action_space, np.zeros(5, int)) | {"attack": np.array([1, 6, 6, 6, 6])}
    assert features.act(choices)["Attack"]["Target"].tolist() == [2, -1, -1, -1, -1]


@pytest.mark.parametrize("team_size", [1, 4])
def test_allowed_choices_are_allowed_actions_and_reach_all_of_the_game(team_size):
    keys = LITTLE | {"COMBAT_SPAWN_IMMUNITY": 25, "EXCHANGE_BASE_GOLD": 20, "HORIZON": 60}
    envs, random = (
        mattock.make_vec("mmo", worlds=6, team_size=team_size, survivors=0, config=keys),
        np.random.default_rng(0),
    )
    (observations, info), happened, ends = envs.reset(seed=0), set(), 0
    for _ in range(130):
        choices, acting = allowed_choices(observations, envs.single_action_space, random), info["active"]
        assert (observations["action_mask"].any(axis=1) >= acting).all()
        actions = envs.interpreter.actions(choices).reshape(len(acting), -1)
        for column, head in enumerate(envs.batch.heads):
            asked = np.flatnonzero(acting & (actions[:, column] >= 0))
            if head.argument.endswith(("Item", "Direction")) or head.verb == "Attack":
                assert envs.batch._masks.reshape(len(acting), -1)[
                    asked, head.start + actions[asked, column]
                ].all()
        observations, _, terminated, truncated, info = envs.step(choices)
        happened |= set(envs.batch.events["kind"].tolist())
        ends += int((terminated | truncated).sum())
    rare = {EventCode.SEIZE_TILE, EventCode.LEVEL_UP, EventCode.FIRE_AMMO, EventCode.LOOT_ITEM}
    assert happened >= set(EventCode) - rare - (
        {EventCode.PLAYER_KILL, EventCode.LOOT_GOLD} if team_size > 1 else set()
    )
    assert 0.8 * ends <= sum(row["attempts"] for row in envs.task_stats.rows()) <= ends


def test_each_team_is_told_its_task_and_the_sampler_hears_how_it_went(tmp_path):
    (tmp_path / "mine.py").write_text(
        "import numpy as np\n"
        "from mattock.mmo.task.base_predicates import TickGE\n"
        "from mattock.mmo.task.task_spec import TaskSpec\n"
        "tasks = [TaskSpec(TickGE, {'num_tick': 4}, reward_to='team', embedding=[1, 0]),\n"
        "         TaskSpec(TickGE, {'num_tick': 20}, embedding=[0, 1])]\n"
        "heard = []\n"
        "class Turns:\n"
        "    def __init__(self, curriculum): pass\n"
        "    def sample(self, count, rng): return np.arange(count) % 2\n"
        "    def record(self, outcomes): heard.extend(outcomes)\n"
    )
    mine = {
        "curriculum": f"{tmp_path}/mine.py:tasks",
        "sampler": f"{tmp_path}/mine.py:Turns",
        "reward": "task",
    }
    envs = mattock.make_vec(
        "mmo", team_size=2, survivors=0, config=LITTLE | {"PLAYER_N": 4, "HORIZON": 5, "NPC_N": 0}, **mine
    )
    observations, _ = envs.reset(seed=0)
    assert observations["task"].tolist() == [[1, 0], [1, 0], [0, 1], [0, 1]] and envs.options.encoder is None
    envs.learning[1] = False
    steps = [envs.step(dict.fromkeys(envs.single_action_space, np.zeros(4, int))) for _ in range(5)]
    assert steps[0][1].tolist() == pytest.approx([0.25, 0.25, 0.05, 0.05])
    assert steps[-1][3].all() and steps[-1][4]["score"].tolist() == [100, 100, 25, 25]
    heard = mattock.loading.load_object(f"{tmp_path}/mine.py:heard")
    assert heard == [(0, 1, True, 4), (1, 0.25, False, 5), (1, 0.25, False, 5)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"size": (64, 64)}, "unknown env option 'size'"),
        ({"sampler": "progres"}, "did you mean 'progress'"),
        ({"reward": "tasks"}, "did you mean 'task'"),
        ({"curriculum": []}, "give a name or a file"),
        ({"reward": "os.path:join"}, "must be a measure"),
        ({"config": {"TERRAIN_FLIP_SEED": True}}, "held out for scoring"),
        ({"team_size": 5}, "multiple of the team size"),
        ({"config": {"HORIZEN": 5}}, "did you mean 'HORIZON'"),
        ({"config": {"TEAMS": None}}, "sets TEAMS itself"),
        ({"config": {"PLAYER_VISION_RADIUS": 5}}, "default features need PLAYER_VISION_RADIUS=7"),
        ({"features": "collections:Counter"}, "must be a class"),
    ],
)
def test_wrong_options(options, message):
    with pytest.raises(InputError, match=message):
        mattock.make_vec("mmo", **{"curriculum": "heldout"} | options)


@pytest.mark.parametrize("move", [np.zeros(16), np.zeros((16, 1), int), np.full(16, 5), np.full(16, -1)])
def test_wrong_choices(move):
    envs = mattock.make_vec("mmo", curriculum="heldout", config=LITTLE)
    envs.reset()
    with pytest.raises(InputError, match="the actions' 'move' must"):
        envs.step(envs.action_space.sample() | {"move": move})
