"""What an agent is: a batched NumPy protocol that knows no framework."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from typing import Any, NamedTuple, Protocol, TypeAlias, runtime_checkable

import numpy as np
from gymnasium import Space
from gymnasium.vector import VectorEnv
from gymnasium.vector.utils import concatenate, create_empty_array
from numpy.typing import NDArray

__all__ = ["Appraisal", "AppraisingPolicy", "Policy", "StochasticPolicy"]


@runtime_checkable
class Policy(Protocol):
    """Chooses actions for a batch of envs. Whatever it remembers lives in `state`, which the caller holds."""

    def initial_state(self, batch_size: int) -> Any:
        """The state to pass to the first `act`; None if there is nothing to remember."""

    def act(self, observations: Any, state: Any, reset: NDArray[np.bool_]) -> tuple[Any, Any]:
        """Return a batch of actions and the next state.

        Observations and actions are batched as a Gymnasium vector env batches them. `reset` is true
        where an observation is the first of its episode, so that slot's memory should be dropped.
        """


@runtime_checkable
class StochasticPolicy(Policy, Protocol):
    """A policy that keeps its random numbers in its state, one stream for each slot.

    Evaluation seeds each stream with its episode's seed, so results do not depend on the batch size.
    """

    def seeded_state(self, seeds: Sequence[int]) -> Any:
        """Like `initial_state`, for a batch with one slot for each seed."""


class Appraisal(NamedTuple):
    probabilities: Any  # (batch, actions); for keyboard actions, a dict of those, with None for the camera
    values: NDArray[np.floating[Any]] | None  # (batch,)
    thoughts: Sequence[Sequence[str]] | None = None  # lines of text for each slot


@runtime_checkable
class AppraisingPolicy(Policy, Protocol):
    """A policy that can say what it thinks, as `mattock play` shows."""

    def appraise(self, observations: Any, state: Any, reset: NDArray[np.bool_]) -> Appraisal:
        """Takes what `act` is about to be given, and changes nothing."""


PolicyFactory: TypeAlias = Callable[[VectorEnv[Any, Any, Any]], Policy]
"""Builds a policy for these envs. An `env_options` attribute may name the env options that it needs."""


def starting_state(policy: Policy, seeds: Sequence[int], players: int = 1) -> Any:
    """The state in which `policy` begins the episodes that have these seeds. Players must not act in step."""
    seeds = [seed * players + player for seed in seeds for player in range(players)]
    if isinstance(policy, StochasticPolicy):
        return policy.seeded_state(seeds)
    return policy.initial_state(len(seeds))


class RandomPolicy:
    """Samples the action space. The class is its own factory."""

    def __init__(self, envs: VectorEnv[Any, Any, Any]) -> None:
        self.action_space = envs.single_action_space

    def initial_state(self, batch_size: int) -> list[Space[Any]]:
        return self.seeded_state(range(batch_size))

    def seeded_state(self, seeds: Sequence[int]) -> list[Space[Any]]:
        samplers = [deepcopy(self.action_space) for _ in seeds]
        for sampler, seed in zip(samplers, seeds, strict=True):
            sampler.seed(int(seed))
        return samplers

    def act(
        self, observations: Any, state: list[Space[Any]], reset: NDArray[np.bool_]
    ) -> tuple[Any, list[Space[Any]]]:
        batch: Any = create_empty_array(self.action_space, len(state))
        return concatenate(self.action_space, [sampler.sample() for sampler in state], batch), state
