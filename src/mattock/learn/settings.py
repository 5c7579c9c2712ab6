"""Holds the settings that are asked for against each other, and against those that a run was begun with."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec

from mattock.envs.options import parse_options
from mattock.envs.registry import is_mmo
from mattock.errors import InputError
from mattock.learn.config import WITH_WORLD_MODEL, TrainConfig, default_config

# The algorithms that read each setting whose name begins so.
_READERS = {
    "ppo.": ("ppo",),
    "bc.": ("bc",),
    "dreamer.": WITH_WORLD_MODEL,
    "data": ("bc", *WITH_WORLD_MODEL),
    **{f"network.{name}": ("ppo", "bc") for name in ("channels", "hidden", "recurrent", "source")},
}


def as_json(value: object) -> dict[str, Any]:
    return msgspec.json.decode(msgspec.json.encode(value), type=dict[str, Any])


def flat_settings(env: str, env_options: Mapping[str, Any], training: TrainConfig) -> dict[str, Any]:
    """Under the names of the command line, such as "ppo.clip"."""
    flat = {"env": env, **env_options}
    for name, value in as_json(training).items():
        flat |= (
            {f"{name}.{key}": each for key, each in value.items()}
            if isinstance(value, dict)
            else {name: value}
        )
    return flat


def require_coherent(env: str, training: TrainConfig) -> None:
    """Refuse settings that make no sense together, or that the algorithm would ignore."""
    algo = training.algo
    if is_mmo(env) and algo != "ppo":
        raise InputError(f"the tile game trains only with --algo ppo, not {algo}")
    if algo == "bc" and not training.data:
        raise InputError("--algo bc learns from recordings; name their folder with --data")
    defaults = flat_settings(env, {}, default_config(env, algo))
    for name, value in flat_settings(env, {}, training).items():
        if value == defaults[name]:
            continue
        flag = f"--{name.replace('_', '-')}"
        for prefix, readers in _READERS.items():
            if name.startswith(prefix) and algo not in readers:
                raise InputError(f"{flag} is for --algo {' or '.join(readers)}; {algo} would ignore it")
        if name.startswith("ppo.init_") and training.init is None:
            raise InputError(f"{flag} holds the policy near an earlier one; name its run with --init")
        if name == "bc.sequence_length" and not training.network.recurrent:
            raise InputError(f"{flag} is for a network with a memory; add --recurrent")


def require_same_settings(
    folder: Path, stored: Mapping[str, Any], env: str, env_options: Mapping[str, Any], training: TrainConfig
) -> None:
    """Refuse to resume with a setting that was asked for, but would be ignored."""
    checked = as_json(parse_options(env_options, env))
    defaults = flat_settings("", {}, default_config(env, training.algo)) | {"algo": "ppo"}
    for name, value in flat_settings(env, {name: checked[name] for name in env_options}, training).items():
        if (name not in defaults or value != defaults[name]) and value != stored.get(name):
            raise InputError(f"{folder} has {name}={stored.get(name)}, so it cannot resume with {value}")
