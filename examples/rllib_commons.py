"""Trains RLlib's PPO on Commons, with one policy that all the players share.

pip install "ray[rllib]"
python examples/rllib_commons.py --iterations 50
"""

import gymnasium
import numpy as np
import ray
import tyro
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.rl_module.default_model_config import DefaultModelConfig
from ray.rllib.env.wrappers.pettingzoo_env import ParallelPettingZooEnv
from ray.tune.registry import register_env

import mattock


class Commons(ParallelPettingZooEnv):
    """Scales the pixels to floats, which RLlib's default network needs."""

    def __init__(self, options):
        super().__init__(mattock.parallel_env("mattock/Commons-v0", frame_skip=4, **options))
        self.observation_space = gymnasium.spaces.Dict(
            {agent: gymnasium.spaces.Box(-1, 1, box.shape) for agent, box in self.observation_space.items()}
        )

    def reset(self, *, seed=None, options=None):
        images, infos = super().reset(seed=seed, options=options)
        return scaled(images), infos

    def step(self, actions):
        images, *rest = super().step(actions)
        return scaled(images), *rest


def scaled(images):
    return {agent: image.astype(np.float32) / 127.5 - 1 for agent, image in images.items()}


def main(
    iterations: int = 50, steps: int = 1000, players: int = 4, max_ticks: int = 1000, runners: int = 1
) -> None:
    """Each iteration takes `steps` steps of a world. With no `runners`, they are taken in this process."""
    ray.init("local", include_dashboard=False)
    register_env("commons", Commons)
    config = (
        PPOConfig()
        .environment("commons", env_config={"players": players, "max_ticks": max_ticks})
        .multi_agent(policies={"shared"}, policy_mapping_fn=lambda agent, episode, **_: "shared")
        .env_runners(num_env_runners=runners)
        .rl_module(model_config=DefaultModelConfig(vf_share_layers=True))
        .training(train_batch_size_per_learner=steps, minibatch_size=min(steps, 250), num_epochs=2)
        .training(lr=3e-4, gamma=0.98, lambda_=0.9, entropy_coeff=0.01)
        .debugging(seed=0)
    )
    try:
        algorithm = config.build_algo()
        for _ in range(iterations):
            result = algorithm.train()
            played, learned = result["env_runners"], result["learners"]["shared"]
            pumpkins = played.get("episode_return_mean", np.nan) / players  # RLlib sums over the players.
            print(
                f"{played['num_env_steps_sampled_lifetime']:.0f} steps: "
                f"{pumpkins:.2f} pumpkins a player, entropy {learned['entropy']:.4f}"
            )
        algorithm.stop()
    finally:
        ray.shutdown()


if __name__ == "__main__":
    tyro.cli(main)
