"""Trains Stable-Baselines3's PPO on Treechop: `python examples/stable_baselines3_ppo.py --steps 200000`."""

from functools import partial

import gymnasium
import tyro
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.evaluation import evaluate_policy

# The `mattock:` prefix makes Gymnasium import the package, which registers the id.
make_env = partial(gymnasium.make, "mattock:mattock/Treechop-v0", frame_skip=4)


def main(steps: int = 200_000, worlds: int = 16, episodes: int = 10) -> None:
    envs = make_vec_env(make_env, n_envs=worlds, seed=0)
    model = PPO("CnnPolicy", envs, n_steps=128, batch_size=256, n_epochs=2, gamma=0.98, ent_coef=0.01)
    model.learn(steps)

    unseen = make_vec_env(make_env, seed=0, env_kwargs={"split": "eval"})
    mean, _ = evaluate_policy(model, unseen, n_eval_episodes=episodes, deterministic=False)
    print(f"{mean:.1f} logs an episode on unseen worlds, after {model.num_timesteps} steps")


if __name__ == "__main__":
    tyro.cli(main)
