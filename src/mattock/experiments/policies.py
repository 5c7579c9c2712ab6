"""Finds the policy that a name stands for, and the envs that it plays in."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gymnasium.vector import VectorEnv

from mattock.envs.registry import canonical_name, load_scenario, make_vec
from mattock.envs.scenario import Scenario
from mattock.envs.vector import VoxelVectorEnv
from mattock.errors import InputError, unknown_name
from mattock.loading import load_object
from mattock.policy import Policy, PolicyFactory, RandomPolicy

__all__ = ["Entrant", "load_policy"]

_BUILT_IN = ("random", "scripted")


def load_policy(source: str | Path, envs: VectorEnv[Any, Any, Any] | None = None) -> Policy:
    """Load a run folder, one of its checkpoints, `random`, `scripted` or `my_file.py:factory`.

    A trained policy needs no `envs`, and its `env` and `env_options` say what it was trained on.
    The others are built for the envs that they will play in.
    """
    source = str(source)
    if envs is not None:
        scenario = getattr(envs.unwrapped, "scenario", None)
        return _build(source, _find_factory(source, scenario), envs)
    if source in _BUILT_IN or _is_reference(source):
        raise InputError(f"{source!r} is built for the envs that it plays in: load_policy({source!r}, envs)")
    return _load_trained(source)  # type: ignore[no-any-return]


@dataclass(frozen=True)
class Entrant:
    """A policy's factory, with the env and the env options that it is to play with."""

    source: str
    factory: PolicyFactory
    env: str
    env_options: dict[str, Any]

    @classmethod
    def find(
        cls, source: str | Path, env: str | None = None, env_options: Mapping[str, Any] | None = None
    ) -> "Entrant":
        """Resolve any source that `load_policy` takes. Only a run can do without `env`.

        `env_options` win over those that the policy asks for, and those over the scenario's for training.
        """
        source = str(source)
        factory = _find_factory(source, load_scenario(env) if env else None)
        env = env or getattr(factory, "env", None)
        if env is None:
            raise InputError(f"{source!r} can play in any env, so name one, such as --env Treechop-v0")
        options = {
            **load_scenario(env).training_options,
            **getattr(factory, "env_options", {}),
            "split": "eval",
            **(env_options or {}),
        }
        return cls(source, factory, canonical_name(env), options)

    def make_envs(self, worlds: int, threads: int | None = None) -> VoxelVectorEnv:
        return make_vec(self.env, worlds, threads=threads, **self.env_options)

    def make_policy(self, envs: VectorEnv[Any, Any, Any]) -> Policy:
        return _build(self.source, self.factory, envs)


def _is_reference(source: str) -> bool:
    return ":" in source and not Path(source).exists()


def _find_factory(source: str, scenario: Scenario | type[Scenario] | None) -> PolicyFactory:
    factory: PolicyFactory
    if source == "random":
        factory = RandomPolicy
    elif source == "scripted":
        if scenario is None:
            raise InputError("'scripted' belongs to a mattock env, so name one, such as --env Treechop-v0")
        if scenario.reference_policy is None:
            raise InputError("this env has no scripted policy; its scenario sets no reference_policy")
        factory = load_object(scenario.reference_policy)
    else:
        factory = load_object(source) if _is_reference(source) else _load_trained(source)
    if not callable(factory):
        raise InputError(f"{source} should be a function or a class that takes envs and returns a policy")
    return factory


def _load_trained(source: str) -> Any:
    path = Path(source)
    if not path.exists():
        runs = [str(config.parent) for config in path.parent.glob("*/config.json")]
        raise unknown_name("run folder or policy", source, [*_BUILT_IN, *runs])
    # Only a trained policy needs PyTorch.
    from mattock.learn.trained import TrainedPolicy

    return TrainedPolicy(path)


def _build(source: str, factory: PolicyFactory, envs: VectorEnv[Any, Any, Any]) -> Policy:
    policy: object = factory(envs)
    if not isinstance(policy, Policy):
        raise InputError(f"{source} returned a {type(policy).__name__}, which lacks initial_state or act")
    return policy
