import textwrap

import gymnasium
import numpy as np
import pytest
from gymnasium.vector import SyncVectorEnv

import mattock
from mattock.errors import InputError
from mattock.experiments.evaluation import EpisodeResult, Evaluation, evaluate, play_round
from mattock.experiments.policies import Entrant
from mattock.policy import RandomPolicy

BRIEF = {"max_ticks": 120, "size": (16, 16)}


class AsLongAsItsSeed(gymnasium.Env):
    """Pays 1 a step and scores 10 a step. It observes how many steps it has taken."""

    observation_space = gymnasium.spaces.Discrete(100)
    action_space = gymnasium.spaces.Discrete(1)

    def reset(self, *, seed=None, options=None):
        self.length, self.steps = seed or 2, 0
        return 0, {"score": 0.0}

    def step(self, action):
        self.steps += 1
        return self.steps, 1.0, self.steps == self.length, False, {"score": 10.0 * self.steps}


class ChecksItsResets:
    def initial_state(self, batch_size):
        return None

    def act(self, observations, state, reset):
        assert reset.tolist() == (observations == 0).tolist()
        return np.zeros(len(reset), int), state


def test_each_seed_counts_once_however_short_its_episode():
    results = play_round(SyncVectorEnv([AsLongAsItsSeed] * 4), ChecksItsResets(), [1, 9, 3], lambda _: None)
    assert results == [EpisodeResult(1, 10, 1, 1), EpisodeResult(9, 90, 9, 9), EpisodeResult(3, 30, 3, 3)]


def test_the_summary_gives_the_mean_and_its_standard_error():
    summary = Evaluation("p", "e", [EpisodeResult(0, 1, 0, 5), EpisodeResult(1, 5, 0, 5)]).summary()
    assert (summary["score"], summary["standard_error"]) == pytest.approx((3, 2))


def test_results_do_not_depend_on_the_batch_size():
    def episodes(worlds):
        options = {"episodes": 5, "seed": 3, "worlds": worlds, "env_options": BRIEF}
        return evaluate("random", "TreechopShaped-v0", **options).episodes

    together = episodes(worlds=5)
    assert [episode.seed for episode in together] == [3, 4, 5, 6, 7]
    assert len({episode.reward for episode in together}) > 1
    assert episodes(worlds=2) == together


def test_a_policy_in_a_file_gets_the_options_that_it_asks_for(tmp_path):
    source = """
        import numpy as np

        class Idle:
            env_options = {"frame_skip": 10, "observe": ["state"]}

            def __init__(self, envs):
                assert envs.options.split == "eval"

            def initial_state(self, batch_size):
                return None

            def act(self, observations, state, reset):
                return np.zeros(len(observations["state"]), int), state
    """
    (tmp_path / "idle.py").write_text(textwrap.dedent(source))
    result = evaluate(f"{tmp_path}/idle.py:Idle", "treechop", episodes=2, env_options={"max_ticks": 50})
    assert [episode.steps for episode in result.episodes] == [5, 5]


class Still:
    env_options = {"frame_skip": 5}

    def initial_state(self, batch_size):
        return None

    def act(self, observations, state, reset):
        return np.zeros(len(reset), int), state


class Forgetful(Still):
    def act(self, observations, state, reset):
        return np.zeros(len(reset), int)


def test_a_policy_object_plays_in_a_scenario_class():
    class Brief(mattock.Scenario):
        terrain = "flat"
        max_ticks = 15

    summary = evaluate(Still(), Brief, episodes=2).summary()
    assert (summary["policy"], summary["env"], summary["steps"]) == ("Still", "Brief", 3)


def test_built_in_policies_load_for_given_envs():
    envs = Entrant.find("scripted", "treechop").make_envs(2)
    observations, _ = envs.reset(seed=0)
    for name in ("random", "scripted"):
        policy = mattock.load_policy(name, envs)
        actions, _ = policy.act(observations, policy.initial_state(2), np.ones(2, bool))
        assert envs.action_space.contains(actions)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: evaluate("randon", "treechop"), "did you mean 'random'"),
        (lambda: evaluate("random"), "--env"),
        (lambda: evaluate("scripted"), "--env"),
        (lambda: evaluate("random", "treechop", episodes=0), "episodes must be at least 1"),
        (lambda: evaluate("builtins:str", "treechop", episodes=1), "lacks initial_state or act"),
        (lambda: evaluate(Still, "treechop", episodes=1), "Still must take the envs"),
        (lambda: evaluate(Forgetful(), "treechop", episodes=2), r"must return \(actions, state\)"),
        (lambda: evaluate("agent.py", "treechop"), "my_file.py:Name"),
        (lambda: mattock.load_policy("random"), "envs"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_the_number_of_players_stays_with_the_env_that_it_was_trained_on():
    class Trained(RandomPolicy):
        env, env_options = "mattock/Commons-v0", {"players": 3, "gray": True}

    assert Entrant.find(Trained, "commons").env_options["players"] == 3
    assert Entrant.find(Trained, "treechop").env_options == {"frame_skip": 4, "gray": True, "split": "eval"}
