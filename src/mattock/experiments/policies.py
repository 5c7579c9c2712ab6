"""Finds the policy that a name stands for, and the envs that it plays in."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

from gymnasium.vector import VectorEnv

from mattock.agents import Planning, QTable
from mattock.envs.options import INTERFACE_OPTIONS, portable_options
from mattock.envs.registry import MMO, canonical_name, engine_of, is_mmo, load_scenario, make_vec
from mattock.envs.scenario import Scenario
from mattock.envs.vector import VoxelVectorEnv
from mattock.errors import InputError, unknown_name
from mattock.experiments.checked_policy import CheckedPolicy
from mattock.learn.runs import Run
from mattock.loading import load_object, require_arguments
from mattock.policy import AppraisingPolicy, Policy, PolicyFactory, RandomPolicy

PolicySource: TypeAlias = str | Path | Policy | PolicyFactory
"""A name that `load_policy` takes, a policy, or its factory."""

PLAN = "plan:"
BEST_BOT = "best.bot"
_BUILT_IN = ("random", "scripted")


def source_of(policy: PolicySource | Run) -> PolicySource:
    return policy.folder if isinstance(policy, Run) else policy


def load_policy(source: str | Path | Run, envs: VectorEnv[Any, Any, Any] | None = None) -> Policy:
    """Load a run folder, a checkpoint, a Stable-Baselines3 .zip, a table's .npz, `random`, `scripted`,
    `plan:GOAL` or `file.py:factory`.

    A trained policy needs no `envs`, and its `env` and `env_options` say what it was trained on.
    The others are built for the envs that they will play in.
    """
    source = str(source_of(source))
    if envs is not None:
        scenario = getattr(envs.unwrapped, "scenario", None)
        return build_policy(source, _find_factory(source, scenario), envs)
    if source in _BUILT_IN or _is_reference(source):
        raise InputError(f"{source!r} is built for the envs that it plays in: load_policy({source!r}, envs)")
    return _load_trained(source)  # type: ignore[no-any-return]


@dataclass(frozen=True)
class Entrant:
    """A policy's factory, with the env and the env options that it is to play with."""

    source: str
    factory: PolicyFactory
    env: str
    scenario: type[Scenario]
    env_options: dict[str, Any]

    @classmethod
    def find(
        cls,
        policy: PolicySource,
        env: str | type[Scenario] | None = None,
        env_options: Mapping[str, Any] | None = None,
    ) -> "Entrant":
        """Only a trained policy can do without `env`.

        `env_options` win over those that the policy asks for, and those over the scenario's for training.
        """
        source = name_of(policy)
        if isinstance(policy, str | Path):
            policy = _find_factory(source, load_scenario(env) if env else None)
        factory = policy if callable(policy) else lambda _: policy
        env = env or getattr(policy, "env", None)
        if env is None:
            raise InputError(
                f"{source!r} can play in any env, so name one, such as --env Treechop-v0 or --env mmo"
            )
        if is_mmo(getattr(policy, "env", None)) and not is_mmo(env):
            raise InputError(f"{source} was trained on the tile game, whose spaces are not those of {env}")
        scenario, asked = load_scenario(env), dict(getattr(policy, "env_options", {}))
        if isinstance(env, str) and getattr(policy, "env", None) not in (None, canonical_name(env)):
            asked.pop("players", None)  # That number belongs to the env that it was trained on.
            if isinstance(policy, QTable):  # So does its maze.
                asked.pop("scenario_options", None)
        if _is_from_another_engine(asked, scenario):
            asked = {name: value for name, value in asked.items() if name in INTERFACE_OPTIONS}
        given = portable_options(env_options, scenario)
        options = {**scenario.training_options, **asked, "split": "eval", **given}
        its_actions = getattr(policy, "env_options", {}).get("actions", "discrete")
        if source == "scripted" and options.get("actions", "discrete") != its_actions:
            raise InputError(f"the scripted player needs actions={its_actions!r}")
        needed = getattr(policy, "env_options", {}).get("observe") or ()
        if missing := [name for name in needed if name not in (options.get("observe") or scenario.observe)]:
            raise InputError(f"{source!r} needs to observe {', '.join(missing)}")
        return cls(
            source, factory, canonical_name(env) if isinstance(env, str) else env.__name__, scenario, options
        )

    def make_envs(self, worlds: int, threads: int | None = None) -> VoxelVectorEnv:
        return make_vec(self.scenario, worlds=worlds, threads=threads, **self.env_options)

    def make_policy(self, envs: VectorEnv[Any, Any, Any]) -> AppraisingPolicy:
        policy = build_policy(self.source, self.factory, envs)
        return CheckedPolicy(self.source, policy, envs.single_action_space)


def _is_from_another_engine(asked: Mapping[str, Any], scenario: type[Scenario]) -> bool:
    """A run stores every option, and only Luanti has a `game`. Its own scenario's file may be gone."""
    return "split" in asked and ("game" in asked) == engine_of(scenario).is_native


def home_of(policy: PolicySource) -> str | None:
    """The env that a policy was trained on, found without loading its network."""
    if not isinstance(policy, str | Path):
        return getattr(policy, "env", None)
    if str(policy).startswith("scripted:") or bot_at(Path(policy)):
        return MMO
    is_ours = Path(policy, "config.json").is_file() or (
        Path(policy).suffix == ".safetensors" and Path(policy).is_file()
    )
    return Run.around(Path(policy)).config.env if is_ours else None


def name_of(policy: PolicySource) -> str:
    has_own_text = isinstance(policy, str | Path | Planning)
    return str(policy if has_own_text else getattr(policy, "__name__", type(policy).__name__))


def table_at(path: Path) -> Path | None:
    """That file, or the one in a folder of `mattock maze`."""
    return next(
        (each for each in (path, path / "table.npz") if each.suffix == ".npz" and each.is_file()), None
    )


def bot_at(path: Path) -> Path | None:
    """That .bot file, or the best in a folder of `mattock bot`."""
    if path.suffix.lower() == ".bot" and not path.is_dir():
        return path
    return path / BEST_BOT if (path / BEST_BOT).is_file() else None


def _is_reference(source: str) -> bool:
    return source.endswith(".py") or (":" in source and not Path(source).exists())


def _find_factory(source: str, scenario: Scenario | type[Scenario] | None) -> PolicyFactory:
    factory: PolicyFactory
    if source == "random":
        factory = RandomPolicy
    elif source.startswith(PLAN):
        factory = Planning(source.removeprefix(PLAN))
    elif source == "scripted":
        if scenario is None:
            raise InputError("'scripted' belongs to a mattock env, so name one, such as --env Treechop-v0")
        if scenario.reference_policy is None:
            raise InputError("this env has no scripted policy; its scenario sets no reference_policy")
        factory = inspect.getattr_static(scenario, "reference_policy")  # a function must not become a method
        factory = load_object(factory) if isinstance(factory, str) else factory
    else:
        factory = load_object(source) if _is_reference(source) else _load_trained(source)
    if not callable(factory):
        raise InputError(f"{source} should be a function or a class that takes envs and returns a policy")
    return factory


def _load_trained(source: str) -> Any:
    path = Path(source)
    if not path.exists():
        runs = [str(config.parent) for config in path.parent.glob("*/config.json")]
        if not runs and len(path.parts) > 1:
            raise InputError(f"there is no run folder or policy at {source}; `mattock train` makes one")
        raise unknown_name("run folder or policy", source, [*_BUILT_IN, *runs])
    if bot_at(path):
        raise InputError(f"{source} is a bot of the tile game, for `mattock eval` and `mattock tournament`")
    if table := table_at(path):
        return QTable.load(table)
    # Only a network needs PyTorch.
    if path.suffix == ".zip" and path.is_file():
        from mattock.learn.sb3_policy import SB3Policy

        return SB3Policy(path)
    from mattock.learn.trained import TrainedPolicy

    return TrainedPolicy(path)


def build_policy(source: str, factory: PolicyFactory, envs: VectorEnv[Any, Any, Any]) -> Policy:
    require_arguments(source, factory, "must take the envs as its one argument: `__init__(self, envs)`", envs)
    policy: object = factory(envs)
    if not isinstance(policy, Policy):
        raise InputError(f"{source} returned a {type(policy).__name__}, which lacks initial_state or act")
    return policy
