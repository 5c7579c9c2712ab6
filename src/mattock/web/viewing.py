"""Sends each page of a session the latest frame and status, as soon as it is ready for one."""

import time
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from mattock.web.game import AGENT, HUMAN, NOBODY
from mattock.web.pictures import encode, show_action
from mattock.web.room import Visitor

if TYPE_CHECKING:
    from mattock.web.session import Session

_LEAST_GAP = 0.03  # between two frames, in a game that is sped up
_ENDLESS = 2**40
_NOTICEABLE_WAIT = 1.0


class Viewing:
    def __init__(self, session: "Session") -> None:
        self._session, self._game, self._room = session, session.game, session.room
        self._pictures: dict[tuple[int, int, bool], bytes] = {}
        self._last_sent: WeakKeyDictionary[Visitor, tuple[float, object]] = WeakKeyDictionary()

    def update(self) -> None:
        session, now = self._session, time.monotonic()
        for visitor in self._room.present:
            if not visitor.wants_frame:
                continue
            sent_at, told = self._last_sent.get(visitor, (0.0, None))
            news, is_behind = (self._room.changes, self._banner()), visitor.shown != session.moment
            is_urgent = is_behind and (session.clock.speed <= 1 or visitor in session.awaited())
            if is_urgent or ((is_behind or told != news) and now - sent_at >= _LEAST_GAP):
                visitor.show(self._status(visitor), self._picture(visitor), session.moment)
                self._last_sent[visitor] = now, news

    def _picture(self, visitor: Visitor) -> bytes:
        key = self._session.moment, visitor.following, visitor.from_behind
        if key not in self._pictures:
            self._pictures = {each: data for each, data in self._pictures.items() if each[0] == key[0]}
            self._pictures[key] = encode(self._game.view(*key[1:]))
        return self._pictures[key]

    def _banner(self) -> str:
        session = self._session
        if missing := session.seats_to_fill:
            return f"Waiting for {missing} more player{'s' * (missing > 1)}"
        if session.waited_seconds > _NOTICEABLE_WAIT:
            return "Waiting for " + ", ".join(visitor.name for visitor in session.awaited())
        return "The episode is over" if all(self._game.finished) else ""

    def _status(self, visitor: Visitor) -> dict[str, Any]:
        session, game, seat = self._session, self._game, visitor.following
        pilot, limit = session.pilot_of(seat), game.options.max_ticks or _ENDLESS
        controls = ["record", "pause", "step", "slower", "faster", "restart", "follow"]
        controls += ["save", "rewind"] * game.is_native
        controls += ["return"] * bool(session.history.saved) + ["sit" if visitor.seat is None else "stand"]
        controls += ["hand_over"] * bool(pilot and visitor.seat is not None)
        return self._room.status(visitor) | {
            "title": game.name,
            "goal": game.goal,
            "controls": controls,
            "driving": visitor.seat is not None and session.driver_of(visitor.seat) is visitor,
            "seats": [self._seat(index) for index in range(game.seats)],
            "clock": "Lockstep" if session.lockstep else "Real time",
            "paused": session.clock.is_paused,
            "speed": session.clock.speed,
            "tick": game.elapsed,
            "limit": limit if limit < _ENDLESS else None,
            "recording": session.tape.ticks if session.tape.is_on else None,
            "banner": self._banner() or "Out until the next episode" * bool(game.finished[seat]),
            "screen": game.interfaces[seat].screen,
            "slot": game.world.players[seat].selected_slot,
            "action": show_action(game.moves[seat].keys),
            "score": game.scores[seat],
            **session.ticker.status(seat),
            "facts": game.facts(seat),
            "policy": pilot and pilot.panel(seat),
        }

    def _seat(self, seat: int) -> dict[str, Any]:
        driver, sitter = self._session.driver_of(seat), self._room.seats[seat]
        is_human = isinstance(driver, Visitor) and not driver.is_program
        return {
            "name": driver.name if driver else f"{sitter.name} (away)" if sitter else "Empty",
            "controller": HUMAN if is_human else AGENT if driver else NOBODY,
            "score": self._game.scores[seat],
        }
