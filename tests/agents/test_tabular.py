import json
from contextlib import suppress
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.wrappers import TimeLimit

import mattock
from mattock.agents import QTable, TabularLearner

STORED = Path(__file__).parent / "data" / "cliff_format_1.npz"


class Corridor(gymnasium.Env):
    """Any action leads on, for 1, 2, 4 and 8."""

    observation_space = spaces.Discrete(5, start=10)

    def __init__(self, actions=1):
        self.action_space = spaces.Discrete(actions, start=3)

    def reset(self, *, seed=None, options=None):
        self.place = 0
        return 10, {}

    def step(self, action):
        assert action in self.action_space
        self.place += 1
        return 10 + self.place, 2.0 ** (self.place - 1), self.place == 4, False, {}


def greedy_path(table, env):
    state, path = env.reset(seed=0)[0], []
    while len(path) < 100:
        state, _, has_ended, *_ = env.step(int(table.act(np.array([state]), None, np.array([False]))[0][0]))
        path.append(state)
        if has_ended:
            break
    return path


@pytest.mark.parametrize("method", ["q_learning", "sarsa"])
@pytest.mark.parametrize(
    ("n", "targets"),
    [
        (1, [1 + 50, 2 + 50, 4 + 50, 8]),
        (2, [1 + 1 + 25, 2 + 2 + 25, 4 + 4, 8]),
        (3, [1 + 1 + 1 + 12.5, 2 + 2 + 2, 4 + 4, 8]),
        (9, [1 + 1 + 1 + 1, 2 + 2 + 2, 4 + 4, 8]),
    ],
)
def test_the_n_step_return_worked_by_hand(method, n, targets):
    learner = TabularLearner(Corridor(), method, n=n, step_size=0.25, discount=0.5, initial_value=100)
    assert learner.learn(1).values[:4, 0].tolist() == [75 + target / 4 for target in targets]


def test_a_time_limit_is_not_an_end():
    learner = TabularLearner(TimeLimit(Corridor(), 2), n=3, step_size=1, discount=0.5, initial_value=100)
    assert learner.learn(1).values[:3, 0].tolist() == [1 + 1 + 25, 2 + 50, 100]


def test_only_sarsa_learns_from_what_follows_an_exploring_action():
    def first_value(method, seed):
        learner = TabularLearner(Corridor(actions=2), method, n=9, step_size=1, epsilon=1, seed=seed)
        learner.table.values[1] = 1000, 0
        return learner.learn(1).values[0].max()

    assert {first_value("sarsa", seed) for seed in range(20)} == {15}
    assert {first_value("q_learning", seed) for seed in range(20)} == {15, 1 + 1000}


@pytest.mark.parametrize(("method", "expected", "margin"), [("q_learning", -50, 5), ("sarsa", -27, 4)])
def test_the_books_cliff(method, expected, margin):
    """On Gymnasium's cliff, which is quicker to step singly. The next test carries this over to ours."""
    env, returns, lengths = gymnasium.make("CliffWalking-v1"), [], []
    for seed in range(12):
        learner = TabularLearner(env, method, seed=seed)
        lengths.append(len(greedy_path(learner.learn(500), env)))
        returns += [episode.total_reward for episode in learner.episodes[400:]]
    assert np.mean(returns) == pytest.approx(expected, abs=margin)
    assert set(lengths) == {13} if method == "q_learning" else min(lengths) > 13


def test_our_cliff_teaches_the_same_table():
    ours, theirs = (
        TabularLearner(gymnasium.make(name), "sarsa", n=2).learn(40).values
        for name in ("mattock/CliffWalk-v0", "CliffWalking-v1")
    )
    assert np.array_equal(ours, theirs) and ours.any()


@pytest.mark.parametrize("envs", [1, 8])
@pytest.mark.parametrize("epsilon", [0, 0.1])
def test_it_converges_on_the_best_path_and_not_before(envs, epsilon):
    for seed in range(5):
        learner = TabularLearner(gymnasium.make_vec("CliffWalking-v1", envs), epsilon=epsilon, seed=seed)
        learner.learn(max_steps=200)
        assert not learner.converged
        table = learner.learn()
        assert learner.converged and len(greedy_path(table, gymnasium.make("CliffWalking-v1"))) == 13
        assert table.values[36].max() == pytest.approx(-13, abs=0.1)


def test_states_of_several_parts():
    table = TabularLearner(gymnasium.make("Blackjack-v1"), step_size=0.1, epsilon=0.5).learn(6000)
    hands = np.array([20, 21]), np.array([10, 10]), np.array([0, 1])
    assert table.act(hands, None, np.zeros(2, bool))[0].tolist() == [0, 0]  # stick
    space = spaces.Dict({"b": spaces.MultiDiscrete([2, 3], start=[1, 1]), "a": spaces.Discrete(4)})
    rows = QTable(space, spaces.Discrete(2)).rows_for(
        {"b": np.array([[1, 1], [2, 3]]), "a": np.array([0, 3])}
    )
    assert rows.tolist() == [0, 23]


def test_a_table_is_saved_and_loaded_as_a_policy(tmp_path):
    table = TabularLearner(mattock.make_vec("cliffwalk", 8), step_size=1, epsilon=0).learn()
    table.save(tmp_path / "cliff.npz")
    loaded = mattock.load_policy(tmp_path / "cliff.npz")
    assert isinstance(loaded, mattock.Policy) and np.array_equal(loaded.values, table.values)
    assert mattock.evaluate(tmp_path / "cliff.npz", "cliffwalk", episodes=2).score == -13
    with pytest.raises(mattock.InputError, match="48 states and 4 actions"):
        mattock.evaluate(tmp_path / "cliff.npz", "lavamaze", episodes=2)


def test_a_stored_table_keeps_opening():
    assert mattock.evaluate(STORED, episodes=1).score == -13


def test_a_file_that_cannot_be_trusted(tmp_path):
    with np.load(STORED) as arrays:
        header, values = json.loads(str(arrays["header"])), arrays["values"]
    np.savez(tmp_path / "newer.npz", header=json.dumps({"format": 2}), values=values)
    np.savez(tmp_path / "short.npz", header=json.dumps(header), values=values[1:])
    np.savez(tmp_path / "other.npz", values)
    np.savez(tmp_path / "pickled.npz", header=json.dumps(header), values=values.astype(object))
    (tmp_path / "cut.npz").write_bytes(STORED.read_bytes()[:300])
    for path in tmp_path.iterdir():
        with pytest.raises(mattock.FormatError, match="newer release" if path.stem == "newer" else "damaged"):
            QTable.load(path)


def test_damage_to_any_byte_is_told_or_harmless(tmp_path):
    whole, values = STORED.read_bytes(), QTable.load(STORED).values
    for at, byte in enumerate(whole):
        (tmp_path / "table.npz").write_bytes(whole[:at] + bytes([byte ^ 0x41]) + whole[at + 1 :])
        with suppress(mattock.FormatError, mattock.InputError):
            assert np.array_equal(QTable.load(tmp_path / "table.npz").values, values)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: TabularLearner(mattock.make("treechop")), "discrete states"),
        (lambda: TabularLearner(mattock.make("cliffwalk", actions="keyboard")), "Discrete actions"),
        (lambda: TabularLearner("cliffwalk"), "Gymnasium env"),
        (lambda: TabularLearner(Corridor(), "qlearning"), "did you mean 'q_learning'"),
        (lambda: TabularLearner(Corridor(), n=0), "n must be from 1"),
        (lambda: TabularLearner(mattock.make_vec("cliffwalk", autoreset_mode="same_step")), "autoreset_mode"),
        (lambda: QTable(spaces.Discrete(2**40), spaces.Discrete(4)), "would need 32,768.0 GB"),
    ],
)
def test_mistakes(make, message):
    with pytest.raises(mattock.InputError, match=message):
        make()
