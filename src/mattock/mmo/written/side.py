"""Plays a bot's seats, with a sandbox for each world and one call to it at each tick."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from mattock.errors import InputError
from mattock.llm.errors import CodeError
from mattock.llm.sandbox import Sandbox
from mattock.mmo.batch import Batch
from mattock.mmo.written.orders import as_verbs, checked_action
from mattock.mmo.written.reading import Reader
from mattock.tasks.curriculum import Curriculum

SECONDS = 1.0  # for one tick of all the bot's seats in a world
MEMORY = 2**26
_CALLS = 1000  # a bot is handed no functions, so these can only be tries at what is not there
_MOST_CHARACTERS_A_SEAT = 1000
# JSON crosses the boundary twice as fast as objects do, and cannot hold a cycle.
_DRIVER = """
import json as _json

_memories = {}

def _act_for_all(message):
    seats, observations, market = _json.loads(message)
    actions = []
    for seat, obs in zip(seats, observations):
        obs["market"] = list(market)
        memory = _memories.setdefault(seat, {})
        actions.append(act(obs, memory))
    return _json.dumps(actions)
"""


class BotSide:
    """Whatever the bot does wrong is a `CodeError`."""

    def __init__(self, code: str, batch: Batch, tasks: Curriculum) -> None:
        self._code, self._batch, self._reader = code, batch, Reader(batch.config, tasks.tasks)
        self._sandboxes: dict[int, Sandbox] = {}

    def begin(self, seats: NDArray[np.bool_], tasks: NDArray[np.int64], seeds: Sequence[int]) -> None:
        self._tasks = tasks
        for world in np.flatnonzero(seats.any(axis=1)).tolist():
            sandbox = Sandbox(seconds=SECONDS, memory=MEMORY, calls=_CALLS, seed=seeds[world] % 2**31)
            self._sandboxes[world] = sandbox
            sandbox.run(_DRIVER)
            sandbox.run(f"{self._code}\nNone")

    def act(self, observations: Mapping[str, Any], acting: NDArray[np.bool_]) -> NDArray[Any]:
        rows = []
        for world in np.flatnonzero(acting.any(axis=1)).tolist():
            seats, seen = np.flatnonzero(acting[world]), self._batch.worlds[world].obs
            actions = zip((seats + 1).tolist(), self._ask(observations, world, seats), strict=True)
            chosen = {agent: as_verbs(action, seen[agent]) for agent, action in actions}
            rows.append(self._batch._as_actions(chosen))
        return np.concatenate(rows)

    def _ask(self, observations: Mapping[str, Any], world: int, seats: NDArray[np.intp]) -> list[Any]:
        readable = self._reader.read(observations, world, seats, self._tasks[world])
        message = msgspec.json.encode([seats.tolist(), readable, self._reader.market(observations, world)])
        reply = self._sandboxes[world].run("_act_for_all(_message)", _message=message.decode())
        try:
            # The bot can replace the driver, so nothing about the reply is taken on trust.
            is_text = isinstance(reply, str) and len(reply) <= _MOST_CHARACTERS_A_SEAT * len(seats)
            actions = json.loads(reply) if is_text else None
            if isinstance(actions, list) and len(actions) == len(seats):
                return list(map(checked_action, actions))
        except InputError as error:
            raise CodeError(str(error)) from None
        except (ValueError, RecursionError):
            pass
        raise CodeError("act must return one small dict")

    def finish(self) -> None:
        while self._sandboxes:
            self._sandboxes.popitem()[1].close()
