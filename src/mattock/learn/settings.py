"""Holds the settings that are asked for against those that a run was begun with."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec

from mattock.envs.options import parse_options
from mattock.errors import InputError
from mattock.learn.config import TrainConfig, default_config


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


def require_same_settings(
    folder: Path, stored: Mapping[str, Any], env: str, env_options: Mapping[str, Any], training: TrainConfig
) -> None:
    """Refuse to resume with a setting that was asked for, but would be ignored."""
    checked, defaults = as_json(parse_options(env_options, env)), flat_settings("", {}, default_config(env))
    for name, value in flat_settings(env, {name: checked[name] for name in env_options}, training).items():
        if (name not in defaults or value != defaults[name]) and value != stored.get(name):
            raise InputError(f"{folder} has {name}={stored.get(name)}, so it cannot resume with {value}")
