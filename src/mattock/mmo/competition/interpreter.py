"""Stands between a policy and the game: features and the task one way, and actions the other."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from mattock.errors import InputError, unknown_name
from mattock.loading import load_object, require_arguments
from mattock.mmo.competition.features import Features
from mattock.mmo.core.config import Config
from mattock.mmo.engine.state import NOTHING
from mattock.mmo.spaces import Layout


class Interpreter:
    """It holds a user's features to their contract."""

    def __init__(self, source: str, config: Config, worlds: int, embeddings: NDArray[np.float32]) -> None:
        self._source, self._embeddings = source, embeddings
        kind = _load_features(source)
        require_arguments(source, kind, "must be built as `__init__(self, config, worlds)`", config, worlds)
        self._features = features = kind(config, worlds)
        for name in "observation_space", "action_space":
            if not isinstance(getattr(features, name, None), spaces.Dict):
                raise InputError(f"the features {source} need a Dict as their {name}")
        task = spaces.Box(-np.inf, np.inf, embeddings.shape[1:], np.float32)
        self.observation_space = spaces.Dict([*features.observation_space.items(), ("task", task)])
        self.action_space: spaces.Dict = features.action_space
        self._columns = {(head.verb, head.argument): place for place, head in enumerate(Layout(config).heads)}
        self._shape = (worlds, config.PLAYER_N, len(self._columns))
        self._tasks = np.zeros((worlds, config.PLAYER_N, embeddings.shape[1]), np.float32)

    def begin(self, world: int, tasks: NDArray[np.int64]) -> None:
        """With the index of each agent's task."""
        self._tasks[world] = self._embeddings[tasks]

    def observe(self, observations: Mapping[str, Any], needed: NDArray[np.bool_]) -> dict[str, NDArray[Any]]:
        described = dict(self._features.observe(observations, np.flatnonzero(needed)))
        described["task"] = self._tasks.reshape(needed.size, -1)
        for key, space in self.observation_space.items():
            shape, wanted = np.shape(described.get(key, 0)), (needed.size, *(space.shape or ()))
            if shape != wanted:
                raise InputError(f"{self._source} must observe {key!r} with the shape {wanted}, not {shape}")
        return described

    def actions(self, choices: Mapping[str, Any]) -> NDArray[np.int32]:
        """As a batch takes them."""
        seats = self._shape[0] * self._shape[1]
        if not isinstance(choices, Mapping):
            raise InputError(
                f"actions must be a dict of {', '.join(self.action_space)}, with {seats} of each"
            )
        verbs = self._features.act(
            {head: _checked(head, choices, space, seats) for head, space in self.action_space.items()}
        )
        if not isinstance(verbs, Mapping) or not all(isinstance(each, Mapping) for each in verbs.values()):
            raise InputError(
                f"the act of {self._source} must return verbs, like {{'Move': {{'Direction': indices}}}}"
            )
        actions = np.full((seats, len(self._columns)), NOTHING, np.int32)
        for verb, arguments in verbs.items():
            for name, indices in arguments.items():
                if (verb, name) not in self._columns:
                    raise unknown_name("head", f"{verb}.{name}", map(".".join, self._columns))
                actions[:, self._columns[verb, name]] = indices
        return actions.reshape(self._shape)


def _load_features(source: str) -> Any:
    found = Features if source == "default" else load_object(source)
    if not all(callable(getattr(found, method, None)) for method in ("observe", "act")):
        raise InputError(
            f"{source} must be a class with observe and act, like mattock.mmo.competition.Features"
        )
    return found


def _checked(head: str, choices: Mapping[str, Any], space: spaces.Space[Any], seats: int) -> NDArray[Any]:
    if head not in choices:
        raise InputError(f"the actions have no {head!r}")
    chosen, shape = np.asarray(choices[head]), (seats, *(space.shape or ()))
    if chosen.shape != shape:
        raise InputError(f"the actions' {head!r} must have the shape {shape}, not {chosen.shape}")
    if isinstance(space, spaces.Discrete):
        first, last = space.start, space.start + space.n - 1
        if chosen.dtype.kind not in "iu" or chosen.min() < first or chosen.max() > last:
            raise InputError(f"the actions' {head!r} must be integers from {first} to {last}")
    return chosen
