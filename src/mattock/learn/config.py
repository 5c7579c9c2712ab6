"""Every setting of a training run. The defaults learn Treechop from pixels in a minute or two."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias

from mattock.envs.registry import engine_of, is_mmo
from mattock.errors import InputError
from mattock.learn.dreamer.config import DreamerConfig
from mattock.learn.limits import conform, require_between, require_positive
from mattock.loading import absolute_reference

Algorithm: TypeAlias = Literal["ppo", "bc", "world-model", "dreamer"]
WITH_WORLD_MODEL = ("world-model", "dreamer")

_MAX_WIDTH = 8192
_WORLDS_WITHOUT_PPO = 16


@dataclass(frozen=True, kw_only=True)
class PPOConfig:
    """Settings of --algo ppo."""

    rollout_steps: int = 32
    """Steps that each env takes between updates."""
    epochs: int = 1
    """Passes over each rollout."""
    minibatch_size: int = 256
    """Steps in each gradient step."""
    learning_rate: float = 1e-3
    """Adam's rate at the start."""
    schedule: Literal["linear", "constant"] = "linear"
    """With linear, the rate falls in a straight line to zero as the budget is spent."""
    adam_epsilon: float = 1e-5
    """Added to the denominator of Adam's step."""
    discount: float = 0.98
    """Gamma: the worth of a reward that comes one step later."""
    gae_lambda: float = 0.85
    """How far advantages trust sampled rewards (1) over the value estimate (0)."""
    clip: float = 0.2
    """How far an update may profit from changing an action's probability."""
    entropy_weight: float = 0.01
    """Strength of the bonus for keeping the policy random."""
    value_weight: float = 0.5
    """Weight of the value loss."""
    max_gradient_norm: float = 0.5
    """Longer gradients are scaled down to this; 0 leaves them as they are."""
    precision: Literal["auto", "bfloat16", "float32"] = "auto"
    """Auto is bfloat16 where the device has instructions for it."""
    overlap: Literal["auto", "on", "off"] = "auto"
    """Collect the next rollout during this update, with the weights from before it. Auto is on with CUDA."""
    opponent_share: float = 0.0
    """With several players: the share of teams that an earlier network plays. They are not learned from."""
    opponent_pool: int = 4
    """How many earlier networks are kept for that."""
    opponent_interval: int = 25
    """Updates from one that is kept to the next."""
    init_kl_weight: float = 0.2
    """With --init: the weight at the start of the penalty for leaving that policy."""
    init_kl_half_life: float = 100_000
    """Steps in which that weight halves."""

    def __post_init__(self) -> None:
        conform(self)
        require_positive(
            self, "rollout_steps", "epochs", "minibatch_size", "opponent_pool", "opponent_interval"
        )
        require_between(self, 0, 0.9, "opponent_share")
        require_positive(self, "learning_rate", "clip", "adam_epsilon", "init_kl_half_life")
        if self.max_gradient_norm != 0:
            require_positive(self, "max_gradient_norm")
        require_between(self, 0, 1, "discount", "gae_lambda")
        require_between(self, 0, 1000, "entropy_weight", "value_weight", "init_kl_weight")


@dataclass(frozen=True, kw_only=True)
class CloningConfig:
    """Settings of --algo bc."""

    batch_size: int = 256
    """Recorded steps in each gradient step."""
    sequence_length: int = 32
    """For a recurrent network: how many of those follow each other."""
    learning_rate: float = 1e-3
    """Adam's rate at the start. It falls in a straight line to zero as the budget is spent."""
    balance: float = 0.5
    """How far rare actions are favoured: at 0 every step counts alike, and at 1 every action."""
    controller: str | None = None
    """Learn only from the steps that this one controlled, such as human."""
    held_out: float = 0.1
    """The share of episodes that are kept for validation."""
    value_weight: float = 0.1
    """Weight of the value loss, which readies the critic for PPO."""
    discount: float = 0.98
    """Gamma of the returns that the critic learns."""
    buffer_megabytes: float = 256
    """Memory in which recorded steps are shuffled."""
    play_steps: int = 64
    """Steps that each world plays after each row of metrics, only for the score."""

    def __post_init__(self) -> None:
        conform(self)
        require_positive(self, "learning_rate", "buffer_megabytes")
        require_between(self, 1, 65_536, "batch_size", "sequence_length")
        require_between(self, 0, 1, "balance", "discount")
        require_between(self, 0, 0.9, "held_out")
        require_between(self, 0, 1000, "value_weight", "play_steps")


@dataclass(frozen=True, kw_only=True)
class NetworkConfig:
    """Settings of the network. The default is the Nature CNN at half width."""

    channels: tuple[int, int, int] = (16, 32, 32)
    """Widths of the three convolutions."""
    hidden: int = 256
    """Width of the dense layers."""
    embedding: int = 8
    """Numbers that stand for each id in an observation of ids, such as block labels."""
    pixel_mean: float = 100.0
    """Subtracted from each pixel."""
    pixel_scale: float = 64.0
    """Each pixel is then divided by this."""
    source: str | None = None
    """my_file.py:Net, your own module from observations to features, in place of the built-in encoders."""
    recurrent: bool = False
    """Add a GRU of `hidden` units, so that the agent remembers what it saw earlier in the episode."""

    def __post_init__(self) -> None:
        conform(self)
        if self.source is not None:
            if not isinstance(self.source, str):
                raise InputError("a run must find its network again, so name it as 'my_file.py:Net'")
            object.__setattr__(self, "source", absolute_reference(self.source))
        require_positive(self, "pixel_scale")
        require_between(self, 1, _MAX_WIDTH, "hidden", "embedding")
        require_between(self, 0, 255, "pixel_mean")
        if len(self.channels) != 3 or not all(1 <= width <= _MAX_WIDTH for width in self.channels):
            raise InputError(f"channels must be three widths from 1 to {_MAX_WIDTH}, not {self.channels}")


@dataclass(frozen=True, kw_only=True)
class TrainConfig:
    """Settings of a run, apart from its env and its length."""

    worlds: int = 64
    """Worlds that are stepped together."""
    seed: int = 0
    """Seeds the network, the actions and the worlds."""
    ppo: PPOConfig = PPOConfig()
    network: NetworkConfig = NetworkConfig()
    algo: Algorithm = "ppo"
    """bc clones recorded play, world-model learns to predict the game, and dreamer learns to play in that."""
    data: tuple[str, ...] = ()
    """Folders of recordings to learn from."""
    init: str | None = None
    """A run or a checkpoint to start from. It brings its network and its env options."""
    bc: CloningConfig = CloningConfig()
    dreamer: DreamerConfig = DreamerConfig()

    def __post_init__(self) -> None:
        conform(self)
        folders = [self.data] if isinstance(self.data, str | os.PathLike) else self.data
        object.__setattr__(self, "data", tuple(_absolute(folder) for folder in folders))
        if self.init is not None:
            object.__setattr__(self, "init", _absolute(self.init))
        require_positive(self, "worlds")
        require_between(self, 0, 2**63 - 1, "seed")


def _absolute(path: object) -> str:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"data and init take paths, not a {type(path).__name__}")
    return str(Path(path).resolve())


def default_config(env: str, algo: Algorithm = "ppo") -> TrainConfig:
    """The settings that training on `env` starts from."""
    engine = engine_of(env)
    if algo != "ppo":
        return TrainConfig(worlds=min(engine.usual_worlds, _WORLDS_WITHOUT_PPO), algo=algo)
    if not engine.is_native:  # each world is a set of programs, so there are few
        return TrainConfig(worlds=engine.usual_worlds, ppo=PPOConfig(rollout_steps=128))
    if not is_mmo(env):
        return TrainConfig()
    ppo = PPOConfig(
        minibatch_size=1024, discount=0.99, gae_lambda=0.9, entropy_weight=0.005, opponent_share=0.1
    )
    return TrainConfig(worlds=16, ppo=ppo, network=NetworkConfig(source="mattock.learn:TileNetwork"))


@dataclass(frozen=True)
class Budget:
    """How long to train: a number of steps, a number of minutes, or whichever runs out first."""

    steps: int | None = None
    minutes: float | None = None

    def __post_init__(self) -> None:
        conform(self)
        if self.steps is None and self.minutes is None:
            raise InputError("a budget needs steps or minutes")
        require_positive(self, "steps", "minutes")

    def spent(self, steps: int, seconds: float) -> float:
        """The fraction that is used up, from 0 to 1."""
        by_steps = steps / self.steps if self.steps else 0.0
        by_time = seconds / (60 * self.minutes) if self.minutes else 0.0
        return min(max(by_steps, by_time), 1.0)

    def _tenths_spent(self, steps: int, seconds: float) -> int:
        """From 0 to 10. A run keeps a checkpoint for each."""
        return int(10 * self.spent(steps, seconds))
