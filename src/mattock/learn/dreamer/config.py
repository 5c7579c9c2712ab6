"""Settings of the world model and of learning in it. The defaults suit two cores of a CPU."""

from dataclasses import dataclass
from typing import Literal

from mattock.errors import InputError
from mattock.learn.limits import conform, require_between, require_positive


@dataclass(frozen=True)
class ModelSize:
    memory: int  # units of the recurrent state
    latents: int
    classes: int  # of each latent
    hidden: int  # width of the dense layers
    layers: int  # in each head
    channels: tuple[int, int, int]  # of the encoder's convolutions; the decoder's follow from them


SIZES = {
    "tiny": ModelSize(64, 8, 8, 64, 1, (8, 16, 16)),
    "small": ModelSize(256, 16, 16, 192, 1, (16, 32, 32)),
    "medium": ModelSize(1024, 32, 32, 512, 2, (48, 96, 96)),
    "large": ModelSize(2048, 32, 64, 1024, 3, (96, 192, 192)),
}


@dataclass(frozen=True, kw_only=True)
class DreamerConfig:
    """Settings of --algo dreamer and --algo world-model."""

    size: Literal["tiny", "small", "medium", "large"] = "small"
    """Of the networks: tiny for toy problems, small for a CPU, and the others for a GPU."""
    sequences: int = 16
    """Runs of steps in each update."""
    sequence_length: int = 20
    """Steps in each of those runs."""
    train_ratio: float = 20
    """Steps that are learned from, for each one that is played."""
    warmup_steps: int = 2000
    """Steps that are played before the first update."""
    replay_steps: int = 200_000
    """How many of the newest steps are kept to learn from."""
    learning_rate: float = 1e-3
    """Adam's rate for the world model."""
    policy_learning_rate: float = 3e-4
    """Adam's rate for the actor and the critic."""
    free_nats: float = 1.0
    """Surprise in each step that the model is not penalised for."""
    reward_weight: float = 10.0
    """Weight of the reward's and the continuation's loss, against the observation's."""
    dreams: int = 128
    """Rollouts that are imagined in each update."""
    horizon: int = 10
    """Steps in each of those."""
    discount: float = 0.97
    """Gamma: the worth of a reward that comes one step later."""
    return_lambda: float = 0.95
    """How far returns trust imagined rewards (1) over the value estimate (0)."""
    entropy_weight: float = 3e-3
    """Strength of the bonus for keeping the policy random."""

    def __post_init__(self) -> None:
        conform(self)
        require_positive(self, "train_ratio", "learning_rate", "policy_learning_rate", "replay_steps")
        require_between(self, 1, 65_536, "sequences", "dreams")
        require_between(self, 2, 1024, "sequence_length")
        require_between(self, 1, 1024, "horizon")
        require_between(self, 0, 1, "discount", "return_lambda")
        require_between(self, 0, 1000, "free_nats", "reward_weight", "entropy_weight")
        if not 0 <= self.warmup_steps <= self.replay_steps:
            raise InputError(f"warmup_steps must be from 0 to replay_steps, not {self.warmup_steps}")
