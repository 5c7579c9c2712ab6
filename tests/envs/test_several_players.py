"""Envs in which players share a world."""

import pickle

import gymnasium
import numpy as np
import pettingzoo
import pytest
from pettingzoo.test import parallel_api_test, parallel_seed_test
from PIL import Image

import mattock
from mattock.agents.duellist import Duellist
from mattock.agents.harvesters import GreedyHarvester, Sparing
from mattock.learn.config import TrainConfig
from mattock.learn.stepping import Stepper
from mattock.tasks import Change, DistanceTo, Everyone, Has, Killed, Once, Ticks, Total

SHARED = ["mattock/Commons-v0", "mattock/Duel-v0"]


class Relay(mattock.Scenario):
    """Player i holds i + 1 sticks, and finishes after as many ticks."""

    terrain = "flat"
    players = 3
    max_ticks = 10
    observe = ("inventory", "players")
    memory = {"post": (0.0, 0.0, 0.0)}
    score = Has("stick")
    reward = Everyone(Has("stick")) + 0 * DistanceTo("post")
    terminated = Total(Ticks()) >= Has("stick")

    def build(self, world, rng):
        for player in world.players:
            player.teleport((0.5, 4, 0.5 + 3 * player.index))
            player.give("stick", player.index + 1)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("actions", ["discrete", "keyboard"])
@pytest.mark.parametrize("name", [*SHARED, Relay])
def test_pettingzoo_accepts(name, actions):
    def make():
        return mattock.parallel_env(name, actions=actions, max_ticks=120, frame_skip=4, size=(16, 16))

    parallel_api_test(make(), num_cycles=40)
    parallel_seed_test(make)


def test_pettingzoo_knows_the_ids():
    game = pettingzoo.make("parallel", "mattock/Commons-v0", players=6, max_cycles=2)
    game.reset(seed=0)
    assert [game.step(dict.fromkeys(game.agents, 1))[3]["player_5"] for _ in range(2)] == [False, True]
    assert game.agents == []


def test_agents_finish_one_by_one():
    game = mattock.parallel_env(Relay)
    observations, _ = game.reset(seed=0)
    assert observations["player_1"]["players"][:2].tolist() == [[1, -3, 0, 0, 20], [3, 3, 0, 0, 20]]
    for first in range(3):
        playing = game.possible_agents[first:]
        assert game.agents == playing
        _, rewards, terminated, _, infos = game.step(dict.fromkeys(game.possible_agents, 1))
        assert rewards == dict.fromkeys(playing, 6)
        assert terminated == {agent: agent == playing[0] for agent in playing}
        assert infos[playing[0]]["score"] == (first + 1) ** 2
    walked = [player.position[2] - 3 * player.index for player in game.world.players]
    assert walked[0] < walked[1] < walked[2]
    with pytest.raises(mattock.StateError, match="episode is over"):
        game.step({})


@pytest.mark.parametrize("follow", [Change, Once])
def test_a_team_is_paid_once_for_what_a_finished_player_gets(follow):
    class Gift(Relay):
        reward = Everyone(follow(Has("apple")))
        terminated = Has("stick") == 1

    game = started(Gift)
    game.step(dict.fromkeys(game.agents, 0))
    assert game.agents == ["player_1", "player_2"]
    game.world.players[0].give("apple")
    assert [game.step(dict.fromkeys(game.agents, 0))[1]["player_1"] for _ in range(3)] == [1, 0, 0]


def test_a_scenario_knows_how_many_players_it_was_given():
    class Tally(Relay):
        @property
        def memory(self):
            return {"post": (0.0, 0.0, 0.0), "tags": np.zeros(self.players)}

    assert started(Tally, players=5).world.memory["tags"].shape == (5,)
    assert Tally.players == 3


@pytest.mark.parametrize("mode", ["next_step", "same_step", "disabled"])
def test_a_learner_sees_each_seats_episode_once(mode):
    stepper = Stepper(mattock.make_vec(Relay, worlds=2, autoreset_mode=mode), seed=0)
    steps = [stepper.step(np.zeros(6, int)) for _ in range(8 if mode == "next_step" else 6)]
    episodes = sorted((each.length, each.score) for step in steps for each in step.episodes)
    assert episodes == [(1, 1)] * 4 + [(2, 4)] * 4 + [(3, 9)] * 4


@pytest.mark.parametrize("name", SHARED)
def test_a_batch_plays_as_pettingzoo_does_also_after_pickling(name):
    options = {"frame_skip": 4, "frame_stack": 2, "size": (24, 24), "observe": ("image", "state", "blocks")}
    game = mattock.parallel_env(name, **options)
    players = len(game.possible_agents)
    envs = gymnasium.make_vec(name, 3 * players, threads=2, **options)
    envs.reset(seed=4)
    game.reset(seed=5)
    for step, actions in enumerate(np.random.default_rng(0).integers(8, size=(40, 3, players))):
        if step == 20:
            envs, game = pickle.loads(pickle.dumps((envs, game)))
        batch, rewards, *_ = envs.step(actions.reshape(-1))
        seen, paid, *_ = game.step(dict(zip(game.agents, actions[1], strict=True)))
        for seat, agent in enumerate(game.possible_agents, players):
            assert paid[agent] == rewards[seat]
            assert all(np.array_equal(seen[agent][key], batch[key][seat]) for key in batch)
    assert envs.worlds[1].snapshot() == game.world.snapshot()


def test_sixteen_players_see_each_other():
    game = mattock.parallel_env("commons", players=16, observe=("labels",))
    game.reset(seed=0)
    for _ in range(4):
        seen = game.step(dict.fromkeys(game.agents, list(game.scenario.actions).index("spin left")))[0]
    label = game.world.label_names.index("player")
    assert all((each["labels"] == label).sum() > 100 for each in seen.values())


def scores(name, choose, worlds, **options):
    envs = mattock.make_vec(name, worlds=worlds, **options)
    (observations, _), totals = envs.reset(seed=0), np.zeros(envs.num_envs)
    playing = np.ones(envs.num_envs, bool)
    while playing.any():
        observations, _, terminated, truncated, info = envs.step(choose(observations))
        totals, playing = np.where(playing, info["score"], totals), playing & ~terminated & ~truncated
    return totals.reshape(worlds, -1)


def test_commons_is_a_dilemma():
    def play(greedy):
        def choose(observations):
            actions = np.zeros(16, int)
            for policy, seats in (GreedyHarvester(None), chosen), (Sparing(None), ~chosen):
                actions[seats] = policy.act(
                    {key: rows[seats] for key, rows in observations.items()}, None, None
                )[0]
            return actions

        chosen = np.tile(np.arange(4) < greedy, 4)
        return scores("commons", choose, 4, **GreedyHarvester.env_options).mean(axis=0)

    all_sparing, all_greedy = play(0).mean(), play(4).mean()
    (lone_greedy, *cheated), lone_sparing = play(1), play(3)[3]
    print(f"{all_sparing=}, {all_greedy=}, {lone_greedy=}, {np.mean(cheated)=}, {lone_sparing=}")
    assert all_sparing > 1.5 * all_greedy
    assert lone_greedy > 2 * max(cheated)
    assert lone_greedy > all_sparing > all_greedy > lone_sparing


def test_mirrored_duellists_fall_together():
    def choose(observations):  # both do what the first would
        return (
            Duellist(None)
            .act({key: rows[::2] for key, rows in observations.items()}, None, None)[0]
            .repeat(2)
        )

    envs = mattock.make_vec("duel", worlds=30, autoreset_mode="same_step", **Duellist.env_options)
    (observations, _), deaths = envs.reset(seed=0), 0
    for _ in range(100):
        observations, rewards, terminated, *_ = envs.step(choose(observations))
        assert rewards[::2] == pytest.approx(rewards[1::2])
        deaths += terminated.sum()
    assert deaths >= 60


def test_neither_seat_wins_more_than_chance_allows():
    def choose(observations):
        actions = Duellist(None).act(observations, None, None)[0]
        return np.where(rng.random(len(actions)) < 0.3, rng.integers(9, size=len(actions)), actions)

    rng = np.random.default_rng(0)
    first, second = scores("duel", choose, 400, **Duellist.env_options).sum(axis=0)
    print(f"wins: {first} to {second}")
    assert first + second > 250
    assert abs(first - second) < 3 * np.sqrt(first + second)  # three standard deviations of a fair coin


def test_evaluation_reports_each_player_whatever_the_batch():
    alone, together = (mattock.evaluate("random", "duel", episodes=3, worlds=size) for size in (1, 3))
    assert alone.episodes == together.episodes
    assert mattock.evaluate("random", Relay, episodes=2).summary()["player_scores"] == [(1, 4, 9)] * 2


def started(name, **options):
    game = mattock.parallel_env(name, **options)
    game.reset(seed=0)
    return game


def duel_paying(reward):
    started("duel", scenario_options={"reward": reward}).step({"player_0": 0, "player_1": 0})


def partial_reset():
    envs = mattock.make_vec("duel")
    envs.reset()
    envs.reset(options={"reset_mask": np.array([True, False])})


@pytest.mark.parametrize(
    ("message", "mistake"),
    [
        ("use mattock.parallel_env", lambda: gymnasium.make("mattock/Duel-v0")),
        ("multiple of that, not 6", lambda: mattock.make_vec("commons", 6)),
        ("either num_envs or worlds", lambda: mattock.make_vec("commons", 4, worlds=1)),
        ("players of Duel must be from 1 to 2", lambda: mattock.parallel_env("duel", players=3)),
        ("from 1 to 64", lambda: mattock.parallel_env("commons", players=65)),
        ("Treechop is for one player", lambda: mattock.parallel_env("treechop", players=2)),
        ("no action for player_1", lambda: started("duel").step({"player_0": 0})),
        ("unknown agent 'player_2'", lambda: started("duel").step({f"player_{i}": 0 for i in range(3)})),
        ("must be a dict", lambda: started("duel").step([0, 0])),
        ("must be a dict", lambda: started("duel", actions="keyboard").step({"player_0": 0, "player_1": 0})),
        ("has 4 players", lambda: started("commons", players=5).restore(started("commons").snapshot())),
        ("all the players of a world", partial_reset),
        ("regrowth must be", lambda: started("commons", scenario_options={"regrowth": [0, 0.1]})),
        ("regrowth must be from 0 to 1", lambda: started("commons", scenario_options={"regrowth": [3] * 5})),
        ("never 'player'", lambda: duel_paying(Killed("player"))),
    ],
)
def test_mistakes(message, mistake):
    with pytest.raises(mattock.InputError, match=message):
        mistake()


@pytest.mark.parametrize("name", ["commons", "duel"])
def test_one_policy_trains_on_all_seats_and_is_filmed(name, tmp_path):
    run = mattock.train(name, tmp_path / "run", mattock.Budget(steps=1), TrainConfig(worlds=2))
    players = run.config.env_options["players"]
    assert run.metrics()[-1]["steps"] == 2 * players * 32
    assert len(mattock.evaluate(run.folder, episodes=1).episodes[0].player_scores) == players
    mattock.record_video([run.folder], tmp_path / "film.gif", seconds=0.2, size=(160, 100))
    assert Image.open(tmp_path / "film.gif").size == (324, 100)
