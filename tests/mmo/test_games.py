import hashlib
from collections import Counter
from pathlib import Path

import dill
import numpy as np
import pytest
from mmo_setups import small

import mattock.mmo as nmmo
from mattock import FormatError, InputError
from mattock.mmo.core.game_api import AgentTraining, ProtectTheKing, TeamBattle, TeamTraining
from mattock.mmo.lib.team_helper import make_teams
from mattock.mmo.task.base_predicates import StayAlive, TickGE
from mattock.mmo.task.task_spec import TaskSpec

PEERS_CURRICULUM = Path(__file__).parent / "traces" / "curriculum.pkl"
TEAMS = {"red": [1, 2, 3], "blue": [5, 4]}


def teamed(game, **keys):
    return nmmo.Env(small(PLAYER_N=5, TEAMS=TEAMS, GAME_PACKS=[(game, 1)], **keys), seed=0)


def test_agents_draw_from_neural_mmos_own_pickle_by_weight():
    env = nmmo.Env(
        small(PLAYER_N=400, CURRICULUM_FILE_PATH=PEERS_CURRICULUM, GAME_PACKS=[(AgentTraining, 1)])
    )
    observations, _ = env.reset(seed=0)
    drawn = Counter(task.spec_name for task in env.tasks)
    mages = drawn.pop("Task_AttainSkill_(skill:Mage_level:3_num_agent:1)_reward_to:agent")
    assert 70 < mages < 130 and list(drawn) == [
        "OngoingTask_OwnItem_(item:Ration_level:1_quantity:2)_reward_to:agent"
    ]
    assert sum(each["Task"].tolist() == [0, 1, 2, 3] for each in observations.values()) == mages


def test_a_rewritten_curriculum_counts_from_the_next_reset(tmp_path):
    path = tmp_path / "tasks.pkl"
    path.write_bytes(dill.dumps([TaskSpec(StayAlive)]))
    env = nmmo.Env(small(CURRICULUM_FILE_PATH=path))
    assert "StayAlive" in env.reset()[1][1]["task"]
    path.write_bytes(dill.dumps([TaskSpec(lambda gs, subject: 0.25)]))
    env.reset()
    assert env.step({})[1][1] == 0.25
    path.write_bytes(b"not a pickle")
    with pytest.raises(FormatError, match=r"tasks\.pkl is not a pickled list"):
        env.reset()


def test_a_team_starts_together_shares_a_task_and_hears_itself():
    env = teamed(
        TeamTraining, CURRICULUM=[TaskSpec(TickGE, {"num_tick": 4}, reward_to="team"), TaskSpec(StayAlive)]
    )
    env.reset()
    places = [env.realm.players[agent].pos for agent in range(1, 6)]
    assert len(set(places[:3])) == len(set(places[3:])) == 1 and places[0] != places[4]
    assert set(places) <= {(16, 32), (32, 48), (48, 31), (31, 16)}
    observations, rewards, *_ = env.step({4: {"Comm": {"Token": 6}}})
    assert observations[5]["Communication"][:3, [0, 3]].tolist() == [[4, 7], [5, 0], [0, 0]]
    assert list(rewards.values()) == [0.25] * 5 and len(env.tasks) == 2
    assert [env.realm.players[agent].name for agent in (5, 4)] == ["blue_leader", "blue_4"]


def fight(env, blows):
    """Each attacker hits its victim until one dies."""
    while True:
        seen = {agent: env.obs[agent].entities.index(victim) for agent, victim in blows.items()}
        step = env.step({agent: {"Attack": {"Style": 0, "Target": index}} for agent, index in seen.items()})
        if any(step[2].values()):
            return step


def test_a_team_dies_with_its_king_and_the_other_wins():
    env = teamed(ProtectTheKing, COMBAT_SPAWN_IMMUNITY=0, NPC_N=0)
    env.reset()
    _, rewards, terminated, *_ = fight(env, {2: 1, 3: 1})
    assert [agent for agent, died in terminated.items() if died] == [1, 2, 3] and rewards[3] == -1
    assert env.agents == [4, 5] and env.game.winners == [5, 4] and env.game.is_over
    assert env.game.history[-1]["winning_tick"] == env.realm.tick


def test_a_battle_goes_on_while_two_teams_live_and_both_win_at_the_horizon():
    env = teamed(TeamBattle, COMBAT_SPAWN_IMMUNITY=0, NPC_N=0, HORIZON=15)
    observations, _ = env.reset()
    assert observations[1]["Task"].any()
    fight(env, {2: 1, 3: 1})
    while env.agents:
        assert not env.game.is_over
        env.step({})
    assert sorted(env.game.winners) == [1, 2, 3, 4, 5]


@pytest.mark.parametrize(("game", "name"), [(TeamBattle, b"TickGE"), (ProtectTheKing, b"ProtectLeader")])
def test_a_battles_embedding_depends_on_its_predicates_name_alone(game, name):
    words = np.frombuffer(hashlib.sha256(name).digest(), "<u2")
    embedding = teamed(game, TASK_EMBED_DIM=16).reset()[0][1]["Task"]
    assert embedding == pytest.approx((words - words.mean()) / words.std(), abs=2e-3)


def test_packs_are_drawn_by_weight():
    env = nmmo.Env(small(PLAYER_N=5, TEAMS=TEAMS, GAME_PACKS=[(TeamBattle, 1), (ProtectTheKing, 0)]), seed=0)
    assert {(env.reset(), env.game.name)[1] for _ in range(8)} == {"TeamBattle"}


def test_the_last_team_takes_the_remainder():
    assert make_teams(small(PLAYER_N=7), 3) == {0: [1, 2], 1: [3, 4], 2: [5, 6, 7]}


@pytest.mark.parametrize(
    ("game", "keys", "message"),
    [
        (TeamBattle, {}, "TeamBattle needs TEAMS"),
        (TeamBattle, {"TEAMS": TEAMS}, r"each id from 1 to PLAYER_N \(16\) once"),
        (AgentTraining, {}, "needs a CURRICULUM"),
        (AgentTraining, {"CURRICULUM": []}, "CURRICULUM is empty"),
        (AgentTraining, {"CURRICULUM": iter([TaskSpec(StayAlive)])}, "generator; make it a list"),
        (AgentTraining, {"CURRICULUM_FILE_PATH": "absent.pkl"}, "absent.pkl: No such file"),
        (TeamTraining, {"TEAMS": {0: list(np.arange(1, 17))}, "CURRICULUM": [TaskSpec(StayAlive)]}, "'team'"),
    ],
)
def test_a_game_says_what_it_lacks(game, keys, message):
    with pytest.raises(InputError, match=message):
        nmmo.Env(small(GAME_PACKS=[(game, 1)], **keys))
