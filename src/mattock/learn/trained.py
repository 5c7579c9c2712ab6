"""The policy that a run folder holds."""

from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import Any

import msgspec
from gymnasium import Space
from gymnasium.spaces import Dict
from gymnasium.vector import VectorEnv

from mattock.errors import FormatError, InputError
from mattock.learn.algorithms import new_network
from mattock.learn.checkpoints import Checkpoint
from mattock.learn.devices import find_device
from mattock.learn.networks import NetworkPolicy
from mattock.learn.runs import Run
from mattock.stored_spaces import build_space, describe_space


class TrainedPolicy(NetworkPolicy):
    """Loads a run folder's newest checkpoint, or the one checkpoint file that `path` names.

    `make_vec(policy.env, n, **policy.env_options)` gives envs whose observations it understands.
    """

    def __init__(self, path: str | Path, device: str = "cpu") -> None:
        path = Path(path)
        self.run = _with_files_beside(Run.around(path), path.parent if path.is_file() else path)
        self.env = self.run.config.env
        self.env_options = self.run.config.env_options

        candidates = [path] if path.is_file() else self.run.checkpoints()
        if not candidates:
            raise FormatError(f"{path} has no checkpoint")
        network = new_network(self.run.config)
        checkpoint = Checkpoint.read(candidates[-1])
        checkpoint.restore_network(network)
        self.steps = checkpoint.steps
        super().__init__(network.to(find_device(device)))

    def __call__(self, envs: VectorEnv[Any, Any, Any]) -> "TrainedPolicy":
        """Serve as a policy factory: check that these envs suit the network."""
        require_same_spaces(self.run, envs)
        return self


def _with_files_beside(run: Run, folder: Path) -> Run:
    """A run from another computer names files that are not here. Their namesakes in `folder` will do."""

    def found(reference: Any) -> Any:
        file, _, name = str(reference).rpartition(":")
        beside = folder.absolute() / PureWindowsPath(file).name  # which splits at either kind of slash
        return (
            f"{beside}:{name}"
            if file.endswith(".py") and not Path(file).exists() and beside.is_file()
            else reference
        )

    config, training = run.config, run.config.training
    training = replace(training, network=replace(training.network, source=found(training.network.source)))
    options = {key: found(value) if key == "features" else value for key, value in config.env_options.items()}
    return Run(run.folder, msgspec.structs.replace(config, training=training, env_options=options))


def require_same_spaces(run: Run, envs: VectorEnv[Any, Any, Any]) -> None:
    for kind, stored, space in (
        ("observations", run.config.observation_space, envs.single_observation_space),
        ("actions", run.config.action_space, envs.single_action_space),
    ):
        if describe_space(space) != describe_space(trained_on := build_space(stored)):
            before, now = _differing_parts(trained_on, space)
            raise InputError(f"{run.folder} was trained on the {kind} {before}, not on {now}")


def _differing_parts(first: Space[Any], second: Space[Any]) -> tuple[str, str]:
    if isinstance(first, Dict) and isinstance(second, Dict) and first.keys() == second.keys():
        for key in first:
            if first[key] != second[key]:
                return f"{key}: {first[key]}", str(second[key])
    return str(first), str(second)
