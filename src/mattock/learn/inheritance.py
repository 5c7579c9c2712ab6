"""The settings that a new run takes over from its recordings, and from the run that it starts from."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from mattock.envs.options import INTERFACE_OPTIONS, portable_options
from mattock.envs.registry import canonical_name, load_scenario, training_options
from mattock.envs.vector import VoxelVectorEnv
from mattock.errors import FormatError, InputError, MattockError
from mattock.learn.config import WITH_WORLD_MODEL, TrainConfig, default_config
from mattock.learn.runs import Run
from mattock.learn.settings import as_json, flat_settings, require_coherent
from mattock.recording import find_recordings
from mattock.recording.format import Header, read_header

_TASK_OPTIONS = ("mods", "players", "scenario_options", "texture_pack")


def inherit(env: str, config: TrainConfig, asked: Mapping[str, Any]) -> tuple[TrainConfig, dict[str, Any]]:
    """The config, and the env options: those `asked` for, over the ones that are taken over."""
    options = dict(asked)
    if config.init is not None:
        origin = Run.around(Path(config.init))
        config = _with_network_of(origin, env, config)
        same_env = origin.config.env == env
        stored = origin.config.env_options
        options = {name: stored[name] for name in stored if same_env or name in INTERFACE_OPTIONS} | options
    require_coherent(env, config)
    if config.data:
        options = _recorded_options(config.data, env, options) | options
    return config, options


def require_same_action_names(folders: Sequence[str], envs: VoxelVectorEnv) -> None:
    """Two envs may have as many actions, and mean other things by them."""
    for path, header in _headers(folders):
        if header.action_names not in (None, names := tuple(envs.scenario.actions)):
            raise InputError(f"{path} has the actions {header.action_names}, and the env has {names}")


def _with_network_of(origin: Run, env: str, config: TrainConfig) -> TrainConfig:
    theirs = origin.config.training
    if (theirs.algo in WITH_WORLD_MODEL) != (config.algo in WITH_WORLD_MODEL):
        raise InputError(
            f"{origin.folder} was trained with --algo {theirs.algo}, and {config.algo} has another network"
        )
    taken = replace(config, network=theirs.network, dreamer=replace(config.dreamer, size=theirs.dreamer.size))
    usual, asked, fixed = (
        flat_settings(env, {}, each) for each in (default_config(env, config.algo), config, taken)
    )
    for name, value in asked.items():
        if value not in (usual[name], fixed[name]):
            raise InputError(
                f"{origin.folder} has {name}={fixed[name]}, so a run from it cannot have {value}"
            )
    return taken


def _recorded_options(folders: Sequence[str], env: str, asked: Mapping[str, Any]) -> dict[str, Any]:
    """A conflict is refused here, since most, such as another frame_skip, would not show in the spaces."""
    given = as_json(portable_options(asked, env))
    taken: dict[str, Any] = {}
    for path, header in _headers(folders):
        for name in sorted(header.options.keys() & INTERFACE_OPTIONS - {"observe"}):
            value = header.options[name]
            if given.get(name, value) != value:
                raise InputError(
                    f"{path} was recorded with {name}={value}, so the run cannot have {given[name]}"
                )
            if taken.setdefault(name, value) != value:
                raise InputError(
                    f"{path} was recorded with {name}={value}, and those before it with {taken[name]}"
                )
        scenario = _scenario_named(header.env)
        if "observe" not in taken and (observed := header.options.get("observe")):
            # What else a demonstrator needed, such as the blocks around it, is not for its pupil.
            usual = training_options(env).get("observe") or load_scenario(env).observe
            # Another task's recordings may lack what this one needs, such as its compass, and are refused.
            is_foreign = scenario not in (env, None)
            taken["observe"] = usual if is_foreign or set(usual) <= set(observed) else observed
        if scenario == env:
            taken = {name: header.options[name] for name in _TASK_OPTIONS if name in header.options} | taken
    return taken


def _headers(folders: Sequence[str]) -> Iterator[tuple[Path, Header]]:
    for folder in folders:
        if not (paths := find_recordings(folder)):
            raise InputError(f"there is no recording in {folder}; `mattock record` and `play` make them")
        for path in paths:
            with suppress(FormatError):  # The learner warns of it.
                yield path, read_header(path)


def _scenario_named(recorded: str | None) -> str | None:
    try:
        return None if recorded is None else canonical_name(recorded)
    except MattockError:  # It is no env of mattock's.
        return None
