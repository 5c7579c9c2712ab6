"""Holds a user's policy to the protocol, and names it when it returns something else."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium import Space, spaces
from numpy.typing import NDArray

from mattock.errors import InputError
from mattock.policy import Appraisal, AppraisingPolicy, Policy, starting_state


def act(policy: Policy, observations: Any, state: Any, reset: NDArray[np.bool_]) -> tuple[Any, Any]:
    """`policy.act`, checked: a bare batch of two actions would otherwise unpack as if it were the pair."""
    result: object = policy.act(observations, state, reset)
    if not isinstance(result, tuple) or len(result) != 2:
        raise InputError(f"{type(policy).__name__}.act must return (actions, state), even if state is None")
    return result


@dataclass(frozen=True)
class CheckedPolicy:
    """Names the policy whose actions have the wrong shape. The env could not say which of several it was."""

    source: str
    policy: Policy
    action_space: Space[Any]

    def initial_state(self, batch_size: int) -> Any:
        return self.policy.initial_state(batch_size)

    def seeded_state(self, seeds: Sequence[int]) -> Any:
        return starting_state(self.policy, seeds)

    def appraise(self, observations: Any, state: Any, reset: NDArray[np.bool_]) -> Appraisal:
        if not isinstance(self.policy, AppraisingPolicy):
            return Appraisal(None, None)
        result: object = self.policy.appraise(observations, state, reset)
        if not isinstance(result, tuple) or len(result) not in (2, 3):
            raise InputError(f"{self.source}'s appraise must return an Appraisal(probabilities, values)")
        (chances, values, thoughts), space = Appraisal(*result), self.action_space
        parts = [("probabilities", chances, space)]
        if isinstance(space, spaces.Dict) and chances is not None:
            if not isinstance(chances, Mapping):
                raise InputError(f"{self.source} must return probabilities as a dict of keys")
            parts = [(f"probabilities[{key!r}]", chances.get(key), part) for key, part in space.items()]
        for name, given, part in parts:
            if given is not None and isinstance(part, spaces.Discrete):
                self._require_shape(name, given, (len(reset), int(part.n)))
        if values is not None:
            self._require_shape("values", values, (len(reset),))
        if thoughts is not None and (
            len(thoughts) != len(reset) or any(isinstance(each, str) for each in thoughts)
        ):
            raise InputError(f"{self.source} must return thoughts as a list of lines for each slot")
        return Appraisal(chances, values, thoughts)

    def act(self, observations: Any, state: Any, reset: NDArray[np.bool_]) -> tuple[Any, Any]:
        actions, state = act(self.policy, observations, state, reset)
        if not isinstance(self.action_space, spaces.Dict):
            self._require_shape("actions", actions, (len(reset),))
        elif isinstance(actions, Mapping):
            for key, space in self.action_space.items():
                if key in actions:
                    self._require_shape(f"actions[{key!r}]", actions[key], (len(reset), *(space.shape or ())))
        else:
            raise InputError(
                f"{self.source} must return a dict of keys, each of shape {(len(reset),)} but for 'camera' "
                f"of shape {(len(reset), 2)}, not {_form_of(actions)}"
            )
        return actions, state

    def _require_shape(self, name: str, value: Any, shape: tuple[int, ...]) -> None:
        if (form := _form_of(value)) != f"shape {shape}":
            raise InputError(
                f"{self.source} must return {name} of shape {shape} for a batch of {shape[0]}, not {form}"
            )


def _form_of(value: Any) -> str:
    if isinstance(value, Mapping):
        return "a dict, which needs actions='keyboard'"
    try:
        return "None" if value is None else f"shape {tuple(np.shape(value))}"
    except ValueError:
        return "a ragged sequence"
