import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, SyncVectorEnv

from mattock.errors import InputError, StateError
from mattock.learn.config import Budget, NetworkConfig, PPOConfig
from mattock.learn.networks import ActorCritic
from mattock.learn.ppo import PPO
from mattock.learn.stepping import Episode, Stepper

SMALL = NetworkConfig(hidden=64)


class Counter(gymnasium.Env):
    """Observes 1, 2, 3 and pays 1 a step. The second step ends the episode."""

    observation_space = spaces.Dict(count=spaces.Box(0, 9, (1,)))
    action_space = spaces.Discrete(2)

    def __init__(self, ending):
        self.ending = ending

    def observe(self):
        return {"count": np.array([self.count], np.float32)}

    def reset(self, *, seed=None, options=None):
        self.count = 1
        return self.observe(), {"score": 0.0}

    def step(self, action):
        self.count += 1
        ending = self.ending if self.count == 3 else ()
        return self.observe(), 1.0, "terminated" in ending, "truncated" in ending, {"score": 7.0 * self.count}


class TenTimesTheCount(ActorCritic):
    def forward(self, inputs):
        return super().forward(inputs)[0], 10 * inputs[0][:, 0]


def collect(envs, steps):
    config = PPOConfig(rollout_steps=steps, discount=0.5, gae_lambda=0.5)
    network = TenTimesTheCount(envs.single_observation_space, envs.single_action_space, SMALL)
    return PPO(envs, config, network=network)._collect(Stepper(envs, seed=0))


# With values 10, 20, 30 and both factors 0.5, the first step's error is 1 + 20/2 - 10 = 1.
# The second's is 1 + 30/2 - 20 = -4 when truncated and 1 - 20 = -19 when terminated, and the first
# step's advantage gains a quarter of that. The rollout stops one step into the next episode.
@pytest.mark.parametrize("copy", [True, False])
@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize(
    ("ending", "advantages"),
    [
        (["truncated"], [0, -4, 1]),
        (["terminated"], [-3.75, -19, 1]),
        (["terminated", "truncated"], [-3.75, -19, 1]),
    ],
)
def test_advantages_match_a_calculation_by_hand(mode, ending, advantages, copy):
    envs = SyncVectorEnv([lambda: Counter(ending)], copy=copy, autoreset_mode=mode)
    rollout = collect(envs, steps=4 if mode is AutoresetMode.NEXT_STEP else 3)
    assert rollout.inputs[0].flatten().tolist() == [1, 2, 1]
    assert rollout.advantages[rollout.active].tolist() == advantages
    assert rollout.returns[rollout.active].tolist() == np.add(advantages, [10, 20, 10]).tolist()
    assert rollout.episodes == [Episode(reward=2, score=21, length=2)]


@pytest.mark.parametrize("mode", AutoresetMode)
def test_only_the_truncated_slot_of_a_batch_is_bootstrapped(mode):
    makers = [lambda ending=ending: Counter([ending]) for ending in ("terminated", "truncated", "never")]
    rollout = collect(SyncVectorEnv(makers, autoreset_mode=mode), steps=2)
    assert rollout.advantages.tolist() == [-3.75, 0, 0, -19, -4, -4]


class FinishedAgent(Counter):
    """After its episode it waits, as in a game that others are still playing, and reports nonsense."""

    def step(self, action):
        observation, reward, terminated, truncated, _ = super().step(action)
        return observation, reward if self.count <= 3 else np.nan, terminated, truncated, {}


class OneLongGame(gymnasium.vector.VectorWrapper):
    def step(self, actions):
        observations, rewards, _, truncated, _ = super().step(actions)
        playing = observations["count"][:, 0] < 3
        return observations, rewards, ~playing, truncated, {"active": playing}


def test_a_finished_agent_is_neither_learned_from_nor_counted_twice():
    rollout = collect(OneLongGame(SyncVectorEnv([lambda: FinishedAgent([])])), steps=5)
    assert rollout.active.tolist() == [0, 1]
    assert rollout.advantages.tolist() == [-3.75, -19, 0, 0, 0]
    assert rollout.episodes == [Episode(reward=2, score=2, length=2)]


def train(envs, config, steps, **options):
    network = ActorCritic(envs.single_observation_space, envs.single_action_space, SMALL)
    ppo = PPO(envs, config, network=network, **options)
    return ppo, list(ppo.learn(Budget(steps=steps)))


def test_it_learns_cartpole():
    config = PPOConfig(epochs=4, learning_rate=3e-3, gae_lambda=0.95, entropy_weight=0)
    _, rows = train(gymnasium.make_vec("CartPole-v1", 32), config, steps=50_000)
    scores = [row["score"] for row in rows if "score" in row]
    assert scores[0] < 30  # A random policy lasts about 22 steps.
    assert np.mean(scores[-5:]) > 150


class Signal(gymnasium.Env):
    """One step: press the key and turn the way that one part of the observation says."""

    action_space = spaces.Dict(key=spaces.Discrete(2), camera=spaces.Box(-180, 180, (1,)))

    def __init__(self, space, values):
        self.observation_space = spaces.Dict(signal=space, other=spaces.Discrete(3))
        self.values = values

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.bit = int(self.np_random.integers(2))
        space = self.observation_space["signal"]
        self.seen = {"signal": np.full(space.shape, self.values[self.bit], space.dtype), "other": 1}
        return self.seen, {}

    def step(self, action):
        right = int(action["key"] == self.bit) + int((action["camera"][0] > 0) == self.bit)
        return self.seen, right / 2, True, False, {}


@pytest.mark.parametrize(
    ("space", "values", "precision"),
    [
        (spaces.Box(0, 255, (36, 40, 3), np.uint8), (60, 160), "bfloat16"),
        (spaces.Box(0, 40, (8, 8), np.uint16), (17, 18), "float32"),
        (spaces.Box(0, 40, (3, 3, 3), np.uint16), (17, 18), "float32"),
        (spaces.Box(0, 32, (8, 8), np.float32), (1, 20), "float32"),
    ],
    ids=["image", "labels", "blocks", "depth"],
)
def test_it_learns_keys_and_camera_from_each_kind_of_observation(space, values, precision):
    envs = SyncVectorEnv([lambda: Signal(space, values)] * 8, autoreset_mode=AutoresetMode.SAME_STEP)
    config = PPOConfig(rollout_steps=8, minibatch_size=32, learning_rate=3e-3, precision=precision)
    _, rows = train(envs, config, steps=2048)
    assert rows[0]["score"] < 0.7
    assert rows[-1]["score"] > 0.9


def test_a_seed_fixes_the_weights():
    def weights(seed):
        ppo, _ = train(gymnasium.make_vec("CartPole-v1", 4), PPOConfig(), steps=512, seed=seed)
        return ppo.network.critic.weight.tolist()

    assert weights(1) == weights(1) != weights(2)


def test_the_learning_rate_falls_with_the_budget():
    _, rows = train(gymnasium.make_vec("CartPole-v1", 4), PPOConfig(learning_rate=0.004), steps=512)
    assert [row["learning_rate"] for row in rows] == pytest.approx([0.004, 0.003, 0.002, 0.001])
    assert Budget(minutes=2).spent(steps=10**9, seconds=30) == 0.25
    assert Budget(steps=100, minutes=2).spent(steps=50, seconds=30) == 0.5


def test_a_nan_reward_stops_training_before_it_spoils_the_weights():
    ppo = PPO(SyncVectorEnv([lambda: FinishedAgent([])]))
    with pytest.raises(StateError, match="NaN"):
        list(ppo.learn(Budget(steps=1)))
    assert all(parameter.isfinite().all() for parameter in ppo.network.parameters())


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: PPOConfig(discount=1.5), "discount must be from 0 to 1"),
        (lambda: PPOConfig(learning_rate=float("nan")), "learning_rate must be above 0"),
        (lambda: NetworkConfig(channels=(8, 0, 8)), "channels"),
        (lambda: PPOConfig(overlap=True), "unknown overlap True; choose from auto, on, off"),
        (lambda: PPOConfig(precision="float16"), "unknown precision"),
        (lambda: PPOConfig(epochs=2.5), "epochs must be a whole number"),
        (lambda: Budget(), "steps or minutes"),
        (lambda: Budget(steps=0), "steps must be above 0"),
        (lambda: PPO(gymnasium.make_vec("CartPole-v1"), device="gpu"), "unknown device 'gpu'"),
        (lambda: PPO(gymnasium.make_vec("CartPole-v1"), device="cuda:99"), "there is no 'cuda:99'"),
    ],
)
def test_bad_settings_are_named(make, message):
    with pytest.raises(InputError, match=message):
        make()
