"""Named settings for a whole run: an env, its options, the network, PPO and the budget."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from mattock.envs.registry import canonical_name, is_mmo, training_options
from mattock.errors import InputError, unknown_name
from mattock.learn.config import (
    WITH_WORLD_MODEL,
    Algorithm,
    Budget,
    NetworkConfig,
    PPOConfig,
    TrainConfig,
    default_config,
)
from mattock.learn.runs import SEEDS_FILE


@dataclass(frozen=True)
class Preset:
    env: str
    config: TrainConfig
    budget: Budget

    @property
    def env_options(self) -> dict[str, Any]:
        """Those that its own env trains with. They apply to any other env too."""
        return training_options(self.env)

    def config_for(self, algo: Algorithm) -> TrainConfig:
        """Another algorithm takes only the network, and a world model has its own."""
        if algo == self.config.algo:
            return self.config
        usual = default_config(self.env, algo)
        return usual if algo in WITH_WORLD_MODEL else replace(usual, network=self.config.network)

    def _budget_in(self, out: Path, resume: bool) -> Budget | None:
        """None for a run that goes on, which keeps the budget that it has."""
        goes_on = resume and any((out / name).exists() for name in ("config.json", SEEDS_FILE))
        return None if goes_on else self.budget


PRESETS: Mapping[str, Preset] = {
    "minetester": Preset(
        env="mattock/TreechopMinetester-v0",
        config=TrainConfig(
            worlds=8,
            ppo=PPOConfig(
                rollout_steps=128,
                epochs=4,
                minibatch_size=8 * 128 // 4,
                learning_rate=2.5e-4,
                discount=0.99,
                gae_lambda=0.95,
                clip=0.1,
                entropy_weight=0.01,
                value_weight=0.5,
                # Their script has flags for annealing and clipping, but the code is commented out,
                # and with it the epsilon of 1e-5. What runs is Optax's plain Adam.
                schedule="constant",
                max_gradient_norm=0.0,
                adam_epsilon=1e-8,
                precision="float32",
                overlap="off",
            ),
            network=NetworkConfig(channels=(32, 64, 64), hidden=512, pixel_mean=0.0, pixel_scale=255.0),
        ),
        budget=Budget(steps=5_000_000),
    )
}


def find_preset(name: str) -> Preset:
    if not isinstance(name, str) or name not in PRESETS:
        raise unknown_name("preset", name, PRESETS)
    return PRESETS[name]


def require_env(env: str | None) -> str:
    if env is None:
        raise InputError("name an ENV to train on, such as treechop, or a --preset, such as minetester")
    return env


def usual_folder(env: str | None, preset: str | None) -> Path:
    """Named after the env, or after the preset that stands in for one."""
    if env is None and preset is not None:
        return Path("runs", str(preset))
    name = "mmo" if is_mmo(env) else re.sub(r"^.*[/:]|-v\d+$", "", canonical_name(require_env(env)))
    return Path("runs", name.lower())
