"""A table of action values. It is a `Policy`, and it has a file."""

import math
import os
import zipfile
from pathlib import Path
from typing import Any, Self

import msgspec
import numpy as np
from gymnasium import Space, spaces
from gymnasium.vector import VectorEnv
from numpy.typing import NDArray

from mattock.engine.batch import require_memory
from mattock.errors import FormatError, InputError
from mattock.files import replacing
from mattock.policy import Appraisal

FORMAT = 1
SUFFIX = ".npz"

Span = tuple[int, int]  # the first value, and how many there are


class _Version(msgspec.Struct):
    format: int


class _Header(_Version):
    states: list[Span]
    actions: Span
    env: str | None
    env_options: dict[str, Any]


class QTable:
    """`values[state, action]`. As a policy it takes the best action, and of equals the first."""

    def __init__(
        self, observation_space: Space[Any], action_space: Space[Any], initial_value: float = 0
    ) -> None:
        self._states, self._actions = _spans_of(observation_space), _span_of_actions(action_space)
        self._firsts, self._counts = zip(*self._states, strict=True)
        states, (self._first_action, actions) = math.prod(self._counts), self._actions
        require_memory(8 * states * actions, f"a table of {states:,} states and {actions} actions")
        self.values = np.full((states, actions), initial_value, np.float64)
        self.env: str | None = None  # if these two are set, the commands know where it plays
        self.env_options: dict[str, Any] = {}

    def rows_for(self, observations: Any) -> NDArray[np.intp]:
        """The state of each of a batch of observations."""
        if isinstance(observations, dict):
            observations = tuple(observations[key] for key in sorted(observations))
        parts = observations if isinstance(observations, tuple) else (observations,)
        columns = np.concatenate([np.reshape(part, (len(part), -1)) for part in parts], axis=1)
        return np.asarray(np.ravel_multi_index(tuple((columns - self._firsts).T), self._counts))

    def initial_state(self, batch_size: int) -> None:
        return None

    def act(self, observations: Any, state: None, reset: NDArray[np.bool_]) -> tuple[NDArray[np.intp], None]:
        return self.values[self.rows_for(observations)].argmax(axis=1) + self._first_action, None

    def appraise(self, observations: Any, state: None, reset: NDArray[np.bool_]) -> Appraisal:
        values = self.values[self.rows_for(observations)]
        return Appraisal(np.eye(values.shape[1])[values.argmax(axis=1)], values.max(axis=1))

    def __call__(self, envs: VectorEnv[Any, Any, Any]) -> Self:
        """Serve as a policy factory: check that these envs suit the table."""
        found = _spans_of(envs.single_observation_space), _span_of_actions(envs.single_action_space)
        if found != (self._states, self._actions):
            states, actions = self.values.shape
            raise InputError(
                f"the table has {states:,} states and {actions} actions, which does not fit "
                f"{envs.single_observation_space} and {envs.single_action_space}"
            )
        return self

    def save(self, path: str | os.PathLike[str]) -> None:
        if Path(path).suffix != SUFFIX:
            raise InputError(f"a table's file name must end in {SUFFIX}, unlike {path}")
        header = _Header(FORMAT, self._states, self._actions, self.env, self.env_options)
        with replacing(Path(path)) as scratch:
            np.savez_compressed(scratch, header=msgspec.json.encode(header).decode(), values=self.values)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        try:
            with zipfile.ZipFile(path) as archive:
                require_memory(
                    sum(2 * member.file_size for member in archive.infolist()), f"the table {path}"
                )
            with np.load(path) as arrays:
                text, values = str(arrays["header"]), arrays["values"]
            if (version := msgspec.json.decode(text, type=_Version).format) > FORMAT:
                raise FormatError(f"{path} has format {version}, from a newer release; upgrade mattock")
            header = msgspec.json.decode(text, type=_Header)
        except (FormatError, InputError, IsADirectoryError, PermissionError):
            raise
        except FileNotFoundError:
            raise InputError(f"there is no file {path}") from None
        except Exception:  # zipfile and NumPy meet damage with a dozen kinds of error
            raise FormatError(f"{path} is damaged, or is not a table of action values") from None
        counts = [count for _, count in header.states]
        is_whole = min(counts, default=0) > 0 and values.shape == (math.prod(counts), header.actions[1])
        if not (is_whole and values.size and values.dtype == np.float64 and np.isfinite(values).all()):
            raise FormatError(f"{path} is damaged: its values do not fit its header")
        table = cls(spaces.Tuple(map(_discrete, header.states)), _discrete(header.actions))
        table.values, table.env, table.env_options = values, header.env, header.env_options
        return table


def _discrete(span: Span) -> Space[Any]:
    return spaces.Discrete(span[1], start=span[0])


def _spans_of(space: Space[Any]) -> list[Span]:
    parts = [space[key] for key in sorted(space.keys())] if isinstance(space, spaces.Dict) else [space]
    spans = []
    for part in space if isinstance(space, spaces.Tuple) else parts:
        if isinstance(part, spaces.Discrete):
            spans.append((int(part.start), int(part.n)))
        elif isinstance(part, spaces.MultiDiscrete):
            spans += zip(part.start.ravel().tolist(), part.nvec.ravel().tolist(), strict=True)
        else:
            raise InputError(f"a table needs discrete states, as in observe='index', not {part}")
    return spans


def _span_of_actions(space: Space[Any]) -> Span:
    if not isinstance(space, spaces.Discrete):
        raise InputError(f"a table needs Discrete actions, not {type(space).__name__} ones")
    return int(space.start), int(space.n)
