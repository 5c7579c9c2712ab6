"""The server's side of a program that plays: each request gets one reply, when the game has it."""

from typing import Any

from mattock.errors import InputError
from mattock.recording.layout import rows_of
from mattock.stored_spaces import describe_space
from mattock.web import wire
from mattock.web.game import Game, Move
from mattock.web.links import Link


class Caller:
    def __init__(self, link: Link, seat: int, game: Game) -> None:
        self._link, self._seat, self._game = link, seat, game
        self._held: dict[str, Any] | None = None  # repeated until there is another
        self._next: dict[str, Any] | None = None
        self._is_stepping = self._is_resetting = self._is_playing = False
        self._ending: wire.Outcome | None = None  # of an episode that ended while the program thought
        self._reward = 0.0
        spaces = game.envs.single_observation_space, game.envs.single_action_space
        observations, actions = map(describe_space, spaces)
        self._reply(wire.Welcome(seat, game.name, observations, actions, game.action_names))

    @property
    def is_owed_reply(self) -> bool:
        return self._is_stepping or self._is_resetting

    @property
    def is_awaited(self) -> bool:
        return self._game.is_deciding and not self._game.finished[self._seat] and self._next is None

    def reset(self) -> None:
        self._is_resetting, self._is_playing, self._ending = True, False, None
        self._held = None
        self._start_if_ready()

    def act(self, action: Any) -> None:
        try:
            keys = self._game.keys_of(action)
        except InputError as error:
            self._reply(wire.Mistake(str(error)))
            return
        if self._ending:
            self._reply(self._ending)
            self._ending = None
        elif self._is_playing:
            self._next, self._is_stepping = keys, True
        else:
            self._reply(wire.Mistake("cannot step: call reset() first"))

    def move(self) -> Move:
        if self._game.is_deciding and self._next is not None:
            self._held, self._next = self._next, None
        return Move() if self._held is None else self._game.agent_move(self._held)

    def after_tick(self) -> None:
        game, seat = self._game, self._seat
        self._reward += game.rewards[seat]
        if game.terminated[seat] or game.truncated[seat]:
            self._end(game.terminated[seat])
        elif game.is_deciding and self._is_stepping and self._next is None:
            self._is_stepping = False
            self._reply(self._outcome())
        self._start_if_ready()

    def before_leap(self) -> None:
        """The episode is about to be left for another, or for an earlier moment."""
        self._end(terminated=False)

    def after_leap(self) -> None:
        self._start_if_ready()

    def _start_if_ready(self) -> None:
        if self._is_resetting and self._game.is_deciding and not self._game.finished[self._seat]:
            self._is_resetting, self._is_playing, self._reward = False, True, 0.0
            self._reply(self._outcome())

    def _end(self, terminated: bool) -> None:
        if not self._is_playing:
            return
        self._ending = ending = self._outcome(terminated, not terminated)
        self._held, self._next, self._is_playing = None, None, False
        if self._is_stepping:
            self._is_stepping, self._ending = False, None
            self._reply(ending)

    def _outcome(self, terminated: bool = False, truncated: bool = False) -> wire.Outcome:
        game, reward, self._reward = self._game, self._reward, 0.0
        columns = wire.to_columns(game.envs.single_observation_space, rows_of(game.observations, self._seat))
        info = game.info(self._seat) | {"tick": game.elapsed}
        return wire.Outcome(columns, info, reward, terminated, truncated)

    def _reply(self, reply: wire.Reply) -> None:
        self._link.send(wire.encode(reply))
