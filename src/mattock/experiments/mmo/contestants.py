"""Finds what a name stands for in the tile game: a trained network, a user's policy, scripts or a bot."""

import functools
import inspect
import itertools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Protocol

import numpy as np
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from mattock.envs.registry import MMO, is_mmo
from mattock.errors import InputError, unknown_name
from mattock.experiments.checked_policy import act
from mattock.experiments.policies import PolicySource, bot_at, build_policy, load_policy, name_of
from mattock.loading import load_object
from mattock.mmo import Batch, Scripted
from mattock.mmo.competition.interpreter import Interpreter
from mattock.mmo.curricula import embed
from mattock.mmo.scripted import baselines
from mattock.mmo.written.bot_file import read_bot
from mattock.policy import starting_state
from mattock.tasks.curriculum import Curriculum

Flags = NDArray[np.bool_]
PROFESSIONS = ("Melee", "Range", "Mage", "Fisher", "Herbalist", "Prospector", "Carver", "Alchemist")


class Side(Protocol):
    """A contestant at play in one batch."""

    def begin(self, seats: Flags, tasks: NDArray[np.int64], seeds: Sequence[int]) -> None:
        """With the seats that it plays, the task that each is told, and each world's seed."""

    def act(self, observations: Mapping[str, Any], acting: Flags) -> NDArray[Any]:
        """The actions of the seats that are `acting`, in order."""

    def finish(self) -> None:
        """Let go of what the episodes needed, however they ended."""
        return


class _RandomSide(Side):
    def __init__(self, batch: Batch, tasks: Curriculum) -> None:
        self._batch = batch

    def begin(self, seats: Flags, tasks: NDArray[np.int64], seeds: Sequence[int]) -> None:
        """The batch's own seed fixes what it samples."""

    def act(self, observations: Mapping[str, Any], acting: Flags) -> NDArray[Any]:
        return self._batch.sample_actions()[acting]


class _ScriptedSide(Side):
    def __init__(self, kinds: Sequence[type[Scripted]], batch: Batch, tasks: Curriculum) -> None:
        self._kinds, self._batch = kinds, batch

    def begin(self, seats: Flags, tasks: NDArray[np.int64], seeds: Sequence[int]) -> None:
        self._scripts = {}
        for world, seed in enumerate(seeds):
            match, kinds = self._batch.worlds[world], itertools.cycle(self._kinds)
            for index in np.flatnonzero(seats[world]).tolist():
                self._scripts[world, index] = script = next(kinds)(match.config, index + 1)
                script.set_rng(np.random.default_rng([seed, index]))

    def act(self, observations: Mapping[str, Any], acting: Flags) -> NDArray[Any]:
        rows = []
        for world in np.flatnonzero(acting.any(axis=1)).tolist():
            seen, indices = self._batch.worlds[world].obs, np.flatnonzero(acting[world]).tolist()
            chosen = {index + 1: self._scripts[world, index](seen[index + 1]) or {} for index in indices}
            rows.append(self._batch._as_actions(chosen))
        return np.concatenate(rows)


class _PolicySide(Side):
    def __init__(self, source: str, factory: Any, batch: Batch, tasks: Curriculum) -> None:
        options = getattr(factory, "env_options", {})
        embeddings = _embeddings(source, options.get("encoder", "default"), tasks)
        self._interpreter = reader = Interpreter(
            options.get("features", "default"), batch.config, batch.shape[0], embeddings
        )
        seats = batch.shape[0] * batch.shape[1]
        envs: Any = SimpleNamespace(num_envs=seats, players=batch.shape[1])
        for name in "observation_space", "action_space":
            vars(envs).update(
                {f"single_{name}": getattr(reader, name), name: batch_space(getattr(reader, name), seats)}
            )
        envs.unwrapped = envs
        try:
            self._policy = build_policy(source, factory, envs)
        except InputError as error:
            if not (changes := options.get("config")):
                raise
            raise InputError(
                f"{error}. It was trained with config={changes}, which scoring does not take over"
            ) from None

    def begin(self, seats: Flags, tasks: NDArray[np.int64], seeds: Sequence[int]) -> None:
        for world, told in enumerate(tasks):
            self._interpreter.begin(world, told)
        self._state = starting_state(self._policy, seeds, seats.shape[1])
        self._reset = np.ones(seats.size, bool)

    def act(self, observations: Mapping[str, Any], acting: Flags) -> NDArray[Any]:
        described = self._interpreter.observe(observations, acting)
        choices, self._state = act(self._policy, described, self._state, self._reset)
        self._reset = np.zeros_like(self._reset)
        actions: NDArray[Any] = self._interpreter.actions(choices)[acting]
        return actions


def _embeddings(source: str, encoder: str | None, tasks: Curriculum) -> NDArray[np.float32]:
    if encoder == tasks.encoder and tasks.embeddings is not None:
        return tasks.embeddings
    if encoder is None:
        raise InputError(
            f"{source} was trained on embeddings from an unknown encoder, so new tasks cannot be embedded. "
            "`mattock eval` can take tasks with such embeddings, as --set curriculum=FILE"
        )
    return embed(tasks.tasks, encoder)


@dataclass(frozen=True)
class Contestant:
    source: str
    join: Callable[[Batch, Curriculum], Side]
    folder: Path | None = None  # of its run

    @classmethod
    def find(cls, policy: PolicySource | type[Scripted]) -> "Contestant":
        """A run, a checkpoint, "random", "scripted", "scripted:Mage", a .bot, or a user's code."""
        source, found = name_of(policy), policy  # type: ignore[arg-type]
        if source == "random":
            return cls(source, _RandomSide)
        if isinstance(policy, str) and policy.partition(":")[0] == "scripted":
            return cls(source, functools.partial(_ScriptedSide, _built_in_scripts(policy.partition(":")[2])))
        if isinstance(policy, str | Path) and (file := bot_at(Path(policy))):
            from mattock.mmo.written.side import BotSide  # only this needs the sandbox's package

            return cls(source, functools.partial(BotSide, read_bot(file)))
        if isinstance(policy, str | Path):
            is_reference = source.endswith(".py") or (":" in source and not Path(source).exists())
            found = load_object(source) if is_reference else load_policy(source)
        if isinstance(found, type) and issubclass(found, Scripted):
            return cls(source, functools.partial(_ScriptedSide, [found]))
        if not is_mmo(home := getattr(found, "env", MMO)):
            raise InputError(f"{source} was trained on {home}, whose spaces are not the tile game's")
        factory = found if callable(found) else lambda _: found
        folder = getattr(getattr(found, "run", None), "folder", None)
        return cls(source, functools.partial(_PolicySide, source, factory), folder)


def is_script(kind: object) -> bool:
    return isinstance(kind, type) and issubclass(kind, Scripted) and not inspect.isabstract(kind)


def _built_in_scripts(name: str) -> list[type[Scripted]]:
    """Without a name, one of each profession."""
    known = {
        key.lower(): kind for key, kind in vars(baselines).items() if is_script(kind) and key != "Scripted"
    }
    if name and name.lower() not in known:
        raise unknown_name("scripted agent", name, (kind.__name__ for kind in known.values()))
    return [known[each.lower()] for each in ([name] if name else PROFESSIONS)]
