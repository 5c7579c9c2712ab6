"""Calls the mods' handlers for the worlds of a batch. NumPy finds the few events that need Python."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mattock.content.mod_folders import Mod
from mattock.engine import state
from mattock.engine.batch import Batch
from mattock.errors import InputError, StateError
from mattock.world.events import EVENT_KINDS, Event, describe_event, object_mask, object_names
from mattock.world.game import Game, Outcomes
from mattock.world.hooks import START, TIMER, Hook, failure, load_hooks, name_of

if TYPE_CHECKING:
    from mattock.world.world import World

_ENV_INFO = frozenset({"score", "active", "achievements", "final_obs", "final_info"})


class _Listener(NamedTuple):
    mod: Mod
    hook: Hook
    objects: NDArray[np.bool_]


class _Call(NamedTuple):
    world: int
    tick: int
    mod: Mod
    hook: Hook
    arguments: tuple[Event, ...] = ()


class Handlers:
    """False if no mod has any, and then only `start` need be called."""

    def __init__(self, mods: Sequence[Mod], batch: Batch) -> None:
        self.mods, self._batch, self._is_calling = tuple(mods), batch, False
        hooks = [(mod, hook) for mod in self.mods for hook in load_hooks(mod)]
        self._has_hooks = bool(hooks)
        self._starters = [(mod, hook) for mod, hook in hooks if hook.kind == START]
        self._timers = [(mod, hook) for mod, hook in hooks if hook.kind == TIMER]
        self._listeners: dict[int, list[_Listener]] = {}
        most_objects = max(len(object_names(batch.content, kind)) for kind in state.EventKind)
        self._wanted = np.zeros((len(EVENT_KINDS), most_objects), np.bool_)
        for mod, hook in hooks:
            if hook.kind in EVENT_KINDS:
                self._listen(mod, hook)

    def __bool__(self) -> bool:
        return self._has_hooks

    def start(self, world: "World", only: Collection[Mod] | None = None) -> dict[str, Any]:
        """Begin a new world or episode for all mods, or for `only` some. Returns the info."""
        index = world._state.index
        if only is None:
            self._batch.memories[index] = {}
        calls = [_Call(index, 0, mod, hook) for mod, hook in self._starters if only is None or mod in only]
        return self._call(calls, {index: world}, starting=True).infos.get(index, {}) if calls else {}

    def run(self, events: NDArray[np.void], worlds: Sequence["World"], ticks: NDArray[np.int64]) -> Outcomes:
        """After a step, with `batch.events()`, the batch's worlds, and the ticks that each has just run."""
        calls = self._event_calls(events) + self._timer_calls(ticks)
        calls.sort(key=lambda call: (call.world, call.tick))  # which keeps a tick's events before its timers
        return self._call(calls, {call.world: worlds[call.world] for call in calls}, starting=False)

    @contextmanager
    def paused(self) -> Iterator[None]:
        had_hooks, self._has_hooks = self._has_hooks, False
        try:
            yield
        finally:
            self._has_hooks = had_hooks

    def require_idle(self) -> None:
        if self._is_calling:
            raise StateError("a handler cannot step its own world")

    def _listen(self, mod: Mod, hook: Hook) -> None:
        kind, content = EVENT_KINDS.index(hook.kind), self._batch.content
        try:
            if hook.thing is None:
                objects = np.ones(len(object_names(content, kind)), np.bool_)
            else:
                objects = object_mask(content, kind, hook.thing)
        except InputError as error:
            raise _mistake(mod, hook, error) from None
        self._listeners.setdefault(kind, []).append(_Listener(mod, hook, objects))
        self._wanted[kind, : len(objects)] |= objects

    def _event_calls(self, events: NDArray[np.void]) -> list[_Call]:
        calls = []
        for row in self._wanted[events["kind"], events["object"]].nonzero()[0].tolist():
            raw = state.Event.from_buffer_copy(events[row : row + 1].tobytes())
            event = describe_event(self._batch.content, raw)
            calls += [
                _Call(raw.world, raw.tick, mod, hook, (event,))
                for mod, hook, objects in self._listeners[raw.kind]
                if objects[raw.object]
            ]
        return calls

    def _timer_calls(self, ticks: NDArray[np.int64]) -> list[_Call]:
        calls = []
        for mod, hook in self._timers:
            now, period = self._batch.records["core"]["tick"], hook.period
            first = ((now - ticks) // period + 1) * period
            for index in np.flatnonzero(first <= now).tolist():
                calls += [
                    _Call(index, tick, mod, hook) for tick in range(first[index], now[index] + 1, period)
                ]
        return calls

    def _call(self, calls: Iterable[_Call], worlds: dict[int, "World"], starting: bool) -> Outcomes:
        shape = self._batch.players.shape
        outcomes = Outcomes(np.zeros(shape), np.zeros(shape, np.bool_), {})
        games: dict[tuple[int, str], Game] = {}
        for index, _, mod, hook, arguments in calls:
            if (index, mod.name) not in games:
                games[index, mod.name] = Game(mod.name, worlds[index], outcomes, starting)
            self._is_calling = True
            try:
                hook.handler(games[index, mod.name], *arguments)
            except Exception as error:
                raise failure(mod, f"in {name_of(hook.handler)}", error) from error
            finally:
                self._is_calling = False
            if index in outcomes.infos and (taken := _ENV_INFO.intersection(outcomes.infos[index])):
                raise _mistake(mod, hook, f"envs use the info key {min(taken)!r}; choose another")
        for index, info in outcomes.infos.items():
            outcomes.infos[index] = _detached(info)
        return outcomes


def _mistake(mod: Mod, hook: Hook, reason: object) -> InputError:
    return InputError(f"the mod {mod.name!r}: {mod.script}: {name_of(hook.handler)}: {reason}")


def _detached(value: Any) -> Any:
    """A copy of the containers, which are often part of a mod's memory and would change with it."""
    if type(value) is dict:
        return {key: _detached(each) for key, each in value.items()}
    return type(value)(map(_detached, value)) if type(value) in (list, tuple) else value
