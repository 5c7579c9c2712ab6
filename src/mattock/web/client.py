"""A Gymnasium env that is one seat in a game which `mattock play` hosts."""

import secrets
from contextlib import ExitStack
from typing import Any
from urllib.parse import urlsplit

import gymnasium
import msgspec
from websockets.exceptions import ConnectionClosed, InvalidHandshake, InvalidURI
from websockets.sync.client import connect as open_socket

from mattock import checks
from mattock.errors import InputError, StateError
from mattock.recording.format import plain
from mattock.stored_spaces import build_space
from mattock.web import wire


def connect(url: str, name: str = "", seat: int | None = None) -> "RemoteEnv":
    """Take a free seat, or the one asked for, in the game at the address that `mattock play` printed."""
    return RemoteEnv(url, name, seat)


class RemoteEnv(gymnasium.Env[Any, Any]):
    """It has the spaces of the hosted env. A lost connection raises `StateError`, with the reason."""

    def __init__(self, url: str, name: str = "", seat: int | None = None) -> None:
        if not isinstance(name, str) or len(name) > wire.MAX_NAME:
            raise InputError(f"name must be text of at most {wire.MAX_NAME} characters, not {name!r}")
        seat = None if seat is None else checks.integer("seat", seat, 0, 2**31)
        self._exit, self._is_owed_reply = ExitStack(), False
        try:
            parts = urlsplit(str(url).strip())
            address = f"{parts.scheme.replace('http', 'ws')}://{parts.netloc}{parts.path.rstrip('/')}/socket"
            opening = open_socket(address, compression=None, max_size=None, proxy=None)
            self._socket = self._exit.enter_context(opening)
        except (InvalidURI, InvalidHandshake, ValueError):
            raise InputError("url must be the whole address that `mattock play` printed this time") from None
        except OSError as error:
            raise InputError(f"no game answers at {parts.netloc}: {error}") from None
        welcome = self._ask("hello", identity=secrets.token_hex(16), role="program", name=name, seat=seat)
        self.seat, self.env_name, self.action_names = welcome.seat, welcome.env, welcome.action_names
        self.observation_space = build_space(welcome.observation_space)
        self.action_space = build_space(welcome.action_space)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """With one seat, this starts a new episode. In a shared world, it joins this one or the next."""
        if options:
            raise InputError("a hosted game takes no reset options")
        seed = None if seed is None else checks.env_seed(seed)
        super().reset(seed=seed)
        outcome = self._ask("reset", seed=seed)
        return wire.from_columns(self.observation_space, outcome.columns), outcome.info

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """The reward is of all the ticks since the last step, and `info["tick"]` counts the episode's."""
        outcome = self._ask("act", action=action)
        observation = wire.from_columns(self.observation_space, outcome.columns)
        return observation, outcome.reward, outcome.terminated, outcome.truncated, outcome.info

    def close(self) -> None:
        self._exit.close()

    def _ask(self, kind: str, **fields: Any) -> Any:
        request = msgspec.json.encode({"type": kind, **fields}, enc_hook=plain)
        try:
            if self._is_owed_reply:  # to a call that was interrupted, as by Ctrl-C in a notebook
                self._receive()
            self._socket.send(request)
            self._is_owed_reply = True
            reply = wire.decode(self._receive())
        except ConnectionClosed as closed:
            reason = closed.rcvd.reason if closed.rcvd else ""
            raise StateError(f"not connected to the game: {reason or 'the connection has closed'}") from None
        if isinstance(reply, wire.Mistake):
            raise InputError(reply.text)
        return reply

    def _receive(self) -> bytes:
        packet = self._socket.recv(decode=False)
        self._is_owed_reply = False
        return packet
