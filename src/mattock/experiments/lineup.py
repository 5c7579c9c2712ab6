"""Lets policies that ask for different observations play in one env."""

from collections.abc import Mapping, Sequence
from typing import Any, cast

from gymnasium.vector.utils import batch_space

from mattock.envs.observations import narrowed
from mattock.envs.options import parse_options
from mattock.envs.vector import VoxelVectorEnv
from mattock.errors import InputError
from mattock.experiments.policies import Entrant
from mattock.policy import AppraisingPolicy


def observed_by(entrant: Entrant) -> tuple[str, ...]:
    options = parse_options(entrant.env_options, entrant.scenario)
    return tuple(options.observe or entrant.scenario(**options.scenario_options).observe)


def shared_options(entrants: Sequence[Entrant]) -> dict[str, Any]:
    """The env observes what any of them does. On the other options that they ask for, they must agree."""
    options, askers = dict(entrants[0].env_options), dict[str, Entrant]()
    for entrant in entrants:
        asked: Mapping[str, Any] = getattr(entrant.factory, "env_options", {})
        for key in sorted(asked.keys() & entrant.env_options.keys() - {"observe", "players"}):
            other, value = askers.setdefault(key, entrant), entrant.env_options[key]
            if other.env_options[key] != value:
                raise InputError(
                    f"{other.source} plays with {key}={other.env_options[key]!r}, and {entrant.source} with "
                    f"{value!r}; choose one with --set {key}=VALUE"
                )
            options[key] = value
    return options | {
        "observe": tuple(dict.fromkeys(name for each in entrants for name in observed_by(each)))
    }


def policy_in(envs: VoxelVectorEnv, entrant: Entrant) -> AppraisingPolicy:
    """It is to be given only what it observes."""
    names = observed_by(entrant)
    is_all = set(names) == set(envs.options.observe or ())
    return entrant.make_policy(envs if is_all else cast(VoxelVectorEnv, _Narrowed(envs, names)))


class _Narrowed:
    def __init__(self, envs: VoxelVectorEnv, names: Sequence[str]) -> None:
        self._envs = envs
        self.single_observation_space = narrowed(envs.single_observation_space, names)
        self.observation_space = batch_space(self.single_observation_space, envs.num_envs)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._envs, name)
