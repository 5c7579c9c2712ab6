"""Trains Stable-Baselines3's PPO on a native batch of worlds, then scores the saved model with mattock.

python examples/stable_baselines3_ppo.py --steps 200000
mattock eval runs/sb3_treechop.zip
"""

from contextlib import closing
from pathlib import Path

import tyro
from stable_baselines3 import PPO

import mattock
from mattock.learn.sb3 import SB3VecEnv, remember_env


def main(
    steps: int = 200_000, worlds: int = 64, episodes: int = 100, out: Path = Path("runs/sb3_treechop.zip")
) -> None:
    with closing(SB3VecEnv("treechop", worlds)) as envs:
        settings = {"n_steps": 32, "batch_size": 4 * worlds, "n_epochs": 2, "gamma": 0.98, "ent_coef": 0.01}
        model = PPO("CnnPolicy", envs, seed=0, verbose=1, **settings)
        remember_env(model)
        model.learn(steps, log_interval=10)
    out.parent.mkdir(parents=True, exist_ok=True)
    model.save(out)

    result = mattock.evaluate(out, episodes=episodes)
    print(f"{result.score:.2f} logs an episode on unseen worlds, after {model.num_timesteps} steps")


if __name__ == "__main__":
    tyro.cli(main)
