"""`Batch`: many worlds at once, as arrays, for training."""

import copy
import ctypes
import functools
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mattock import checks
from mattock.errors import InputError, StateError
from mattock.jit import Pool, prepare, u8
from mattock.jit.compiler import available_cores
from mattock.jit.random import Generator
from mattock.mmo.buffers import Results, read_only
from mattock.mmo.core.config import Config, Default
from mattock.mmo.core.game_api import Game
from mattock.mmo.engine import state
from mattock.mmo.engine.batch import OBSERVE, RESTOCK, TICK, Work, run_work
from mattock.mmo.engine.masks import sample_allowed
from mattock.mmo.match import MakeTasks, Match, checked_config
from mattock.mmo.memory import make_room_for_events, most_events_in_a_tick
from mattock.mmo.requests import as_requests
from mattock.mmo.spaces import Layout

if TYPE_CHECKING:
    from mattock.tasks import Measure

MOST_AGENTS = 2**20
_HOOKS = ("update", "_process_dead_players", "_process_dead_npcs", "_check_winners")
_EVENT_FIELDS = ("kind", "actor", "object", "count", "level", "gold", "target", "tick", "row", "col")
_EVENT = np.dtype([("world", np.int64), *((name, np.int16) for name in _EVENT_FIELDS)])

Flags = NDArray[np.bool_]


@functools.cache
def _overrides(kind: Any, *hooks: str) -> bool:
    return any(getattr(kind, hook) is not getattr(Game, hook) for hook in hooks)


class Batch:
    """Arrays lead with (worlds, agents), and agent `i` is at place `i - 1`.

    The observations are the same read-only arrays at each step, so copy what is to be kept. A world whose
    episode has ended starts its next in the following step, which takes no actions from it.
    """

    def __init__(
        self,
        config: Config | None = None,
        worlds: int = 1,
        *,
        threads: int | None = None,
        seed: int | None = None,
        make_task_fn: MakeTasks | None = None,
        reward: "Measure | None" = None,
        survivors: int = 0,
    ) -> None:
        """An episode also ends once no more than `survivors` are alive."""
        self.config = config = Default() if config is None else checked_config(config)
        self._layout = layout = Layout(config)
        worlds = checks.integer("worlds", worlds, 1, max(MOST_AGENTS // layout.players, 1))
        self.shape, self.heads = (worlds, layout.players), tuple(layout.heads)
        self.threads = min(
            available_cores() if threads is None else checks.integer("threads", threads, 1, 1024), worlds
        )
        self._survivors = checks.integer("survivors", survivors, 0, layout.players - 1)
        self._make_task_fn, self._shaper = make_task_fn, None
        if reward is not None:
            from mattock.mmo.measures import Shaper

            self._shaper = Shaper(reward, worlds * layout.players)
        prepare(run_work)
        self._results, self._tables = Results(*self.shape), layout.new_tables(worlds)
        self.worlds = tuple(self._make_world(world, seed) for world in range(worlds))
        config.env_initialized = True
        for match in self.worlds:
            match._atlas = self.worlds[0]._atlas
        self.worlds[0]._atlas.open(1)  # so that a fault in the maps shows now
        self._dice = Generator()
        self._seed_dice(seed)

        self._work, self._pool = Work(), ThreadPoolExecutor(max(self.threads - 1, 1), "mattock")
        self._realms: list[state.Realm | None] = [None] * worlds  # which the jobs point at
        self._work.jobs.resize(worlds)
        self._work.stages.resize(worlds)
        self._work.taken.resize(1)
        self._is_watched, self._needs_python, self._ended = np.zeros((3, worlds), np.bool_)
        self._horizons, self._events_needed = np.zeros((2, worlds), np.int64)
        self._embedding_rows: dict[bytes, int] = {}
        self._embeddings = np.zeros((1, layout.embedding_size), np.float16)
        self._task_rows = np.zeros(self.shape, np.int32)
        self._masks = read_only(self._tables["Masks"])
        self._observations = self._describe_observations()
        self._needs_reset = True

    def _make_world(self, world: int, seed: int | None) -> Match:
        own_seed = None if seed is None else checks.env_seed(seed) + world
        match = Match(copy.copy(self.config), self._layout, self._results, world, own_seed)
        match._use_tables({key: table[world] for key, table in self._tables.items()})
        return match

    def _seed_dice(self, seed: int | None) -> None:
        self._dice.state = int(np.random.default_rng(seed).integers(2**62))

    def _describe_observations(self) -> dict[str, Any]:
        arrays = {key: self._tables[key] for key in self._layout.tables}
        arrays |= {"CurrentTick": self._results.summary["tick"], "Task": self._task_rows}
        observations: dict[str, Any] = {key: read_only(array) for key, array in arrays.items()}
        observations["AgentId"] = np.broadcast_to(np.arange(1, self.shape[1] + 1), self.shape)
        if self._layout.has_masks:
            observations["Masks"] = self._masks
            observations["ActionTargets"] = self._layout.by_verb(lambda head: self._masks[..., head.mask])
        return observations

    @property
    def embeddings(self) -> NDArray[np.float16]:
        """The rows that "Task" names. A new embedding adds a row, and none ever changes."""
        return read_only(self._embeddings[: len(self._embedding_rows)])

    @property
    def events(self) -> NDArray[np.void]:
        """Those of the last step: world, kind, actor, object, count, level, gold, target, tick, row, col."""
        realms = [match.realm._state for match in self.worlds]
        parts = [realm.events.array[realm.first_new_event : realm.event_count] for realm in realms]
        joined = np.frombuffer(b"".join(part.tobytes() for part in parts), state.Event.dtype)
        events = np.empty(len(joined), _EVENT)
        events["world"] = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
        events[list(_EVENT_FIELDS)] = joined[list(_EVENT_FIELDS)]
        return events

    def reset(self, seed: int | None = None) -> tuple[dict[str, Any], dict[str, Flags]]:
        """World `w` then plays as an `Env` would after a reset with `seed + w`."""
        if seed is not None:
            self._seed_dice(checks.env_seed(seed))
            for world, match in enumerate(self.worlds):
                match.seed(seed + world)
        self._ended[:], self._needs_reset = True, True
        observations, *_, info = self._advance()
        return observations, info

    def step(
        self, actions: ArrayLike
    ) -> tuple[dict[str, Any], NDArray[np.float32], Flags, Flags, dict[str, Flags]]:
        """`actions` is (worlds, agents, heads). A negative index leaves its verb out.

        The info says who is "acting" in the next step, and for each world whether its observations are the
        "first" of an episode, or the episode has "ended".
        """
        if self._needs_reset:
            raise StateError("call reset before step")
        indices, expected = np.asarray(actions), (*self.shape, len(self.heads))
        if indices.shape != expected or indices.dtype.kind not in "iu":
            raise InputError(
                f"actions must be integers of shape {expected}, not {indices.dtype} of {indices.shape}"
            )
        if indices.dtype.itemsize >= 4 and indices.dtype != np.int32:  # clipped, lest a large one wrap
            indices = indices.clip(0 if indices.dtype.kind == "u" else state.NOTHING, state.LARGEST + 1)
        is_complete = len(self.heads) == self._results.requests.shape[-1]
        self._results.requests[..., slice(None) if is_complete else self._layout.request_columns] = indices
        for world in np.flatnonzero(self._needs_python & ~self._ended):
            if chosen := self.worlds[world]._ask_scripts():
                self.worlds[world]._requests[np.array(list(chosen)) - 1] = as_requests(chosen)
        return self._advance()

    def _as_actions(self, chosen: Mapping[int, Any]) -> NDArray[np.int64]:
        """From the dicts that an `Env` takes, a row for each agent as `step` takes it."""
        return as_requests(chosen)[:, self._layout.request_columns]

    def _advance(self) -> tuple[dict[str, Any], NDArray[np.float32], Flags, Flags, dict[str, Flags]]:
        results, first = self._results, self._ended.copy()
        self._needs_reset = True  # should a game or a task raise half way
        for world in np.flatnonzero(first):
            self._begin(world)
        for world in np.flatnonzero(~first & (results.summary["event_room"] < self._events_needed)):
            make_room_for_events(self.worlds[world].realm._state)

        watched = self._is_watched & ~first
        self._run(np.where(first, OBSERVE, np.where(watched, TICK, TICK | RESTOCK | OBSERVE)))
        if watched.any():
            for world in np.flatnonzero(watched):
                self.worlds[world]._referee()
            self._run(watched * OBSERVE)
        self._settle(first, watched)

        rewards = results.rewards
        if self._shaper is not None:
            if first.any():
                self._shaper.begin(self, first)
            rewards = self._shaper.rewards(self, (results.alive | results.died) & ~first[:, None], rewards)
        self._needs_reset, ended = False, self._ended[:, None]
        info = {"acting": results.alive & ~ended, "first": first, "ended": self._ended.copy()}
        return (
            dict(self._observations),
            rewards.astype(np.float32),
            results.died.copy(),
            results.alive & ended,
            info,
        )

    def _begin(self, world: Any) -> None:
        match = self.worlds[world]
        match.config.reset()
        vars(match.config).update(vars(copy.copy(self.config)), env_initialized=True)
        match._begin(make_task_fn=self._make_task_fn)
        own = set(map(id, match.tasks)) if self._make_task_fn else set()
        if own and any(
            other is not match and not own.isdisjoint(map(id, other.tasks)) for other in self.worlds
        ):
            raise InputError("a Task follows one world, so make_task_fn must make new ones at each call")
        self._realms[world] = realm = match.realm._state
        self._work.jobs.array["realm"][world] = ctypes.addressof(realm)
        self._horizons[world] = realm.rules.horizon
        self._events_needed[world] = most_events_in_a_tick(realm.rules)
        self._is_watched[world] = _overrides(type(match.game), *_HOOKS)  # type: ignore[arg-type]
        self._needs_python[world] = bool(match._scripts) or match._judge.needs_python
        embeddings = match._task_embeddings()
        rows = {
            key: self._row_of(embedding) for key, embedding in {id(each): each for each in embeddings}.items()
        }
        self._task_rows[world] = [rows[id(each)] for each in embeddings]

    def _row_of(self, embedding: NDArray[np.float16]) -> int:
        row = self._embedding_rows.setdefault(embedding.tobytes(), len(self._embedding_rows))
        if row == len(self._embeddings):
            self._embeddings = np.concatenate([self._embeddings, np.zeros_like(self._embeddings)])
        self._embeddings[row] = embedding
        return row

    def _run(self, stages: NDArray[np.int64]) -> None:
        if any(
            match.realm._state is not realm for match, realm in zip(self.worlds, self._realms, strict=True)
        ):
            raise StateError("one world was reset by itself; only the batch's own reset may do that")
        self._work.stages.array[:], self._work.taken.array[0] = stages, 0
        helpers = [self._pool.submit(run_work, self._work) for _ in range(self.threads - 1)]
        try:
            run_work(self._work)
        finally:
            for helper in helpers:
                if not helper.cancel():  # one that has not started has nothing left to do
                    helper.result()

    def _settle(self, first: Flags, watched: Flags) -> None:
        """A game without hooks of its own is consulted only when it could have winners."""
        summary = self._results.summary
        self._ended[:] = ~first & (
            (summary["tick"] >= self._horizons) | (summary["survivors"] <= self._survivors)
        )
        for world in np.flatnonzero(~first & ~watched & (self._ended | (summary["survivors"] == 1))):
            self.worlds[world]._referee()
        for world in np.flatnonzero(watched):
            game = self.worlds[world].game
            self._ended[world] |= _overrides(type(game), "_check_winners") and game.is_over
        for match, needs_python in zip(self.worlds, self._needs_python.tolist(), strict=True):
            if needs_python or match.realm._replay_helper is not None:
                match._conclude()

    def sample_actions(self) -> NDArray[np.int64]:
        """For each head, a uniform choice among what its mask allows."""
        if not self._layout.has_masks:
            raise StateError("sampling needs the masks, so leave PROVIDE_ACTION_TARGETS on")
        actions = np.empty((*self.shape, len(self.heads)), np.int64)
        sizes = Pool.over(np.array([head.size for head in self.heads]), int)
        sample_allowed(self._dice, Pool.over(self._masks.view(np.uint8), u8), sizes, Pool.over(actions, int))
        return actions

    def close(self) -> None:
        self._pool.shutdown()
        self.threads = 1

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()
