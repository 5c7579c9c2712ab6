"""Runs a game for whoever is in the room: who moves each seat, when the world ticks, and the controls."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from weakref import WeakSet

from mattock.errors import InputError
from mattock.web.callers import Caller
from mattock.web.clocks import Clock
from mattock.web.game import HUMAN, Game, Move
from mattock.web.history import History
from mattock.web.messages import Act, Control, Hello, Message, Reset, Say
from mattock.web.pilot import Pilot
from mattock.web.room import Room, Visitor
from mattock.web.tape import Tape
from mattock.web.ticker import Ticker
from mattock.web.viewing import Viewing

_LONGEST_WAIT = 0.02
_INTERVAL_SECONDS = 2.5  # between episodes, if someone is watching


class Session:
    """`pilots` are dealt to the seats in turn. Each plays its seats unless someone else does."""

    def __init__(
        self,
        game: Game,
        pilots: Sequence[Pilot],
        *,
        lockstep: bool,
        timeout: float,
        folder: Path,
        lossless: bool,
        announce: Callable[[str], None],
    ) -> None:
        self.game, self.room, self.clock = game, Room(game.seats), Clock()
        self.lockstep, self._timeout, self._pilots, self._announce = lockstep, timeout, pilots, announce
        self.tape, self.history = Tape(game, folder, lossless, self._tell), History(game, folder)
        self._viewing = Viewing(self)
        self._callers: dict[Visitor, Caller] = {}
        self._drivers: WeakSet[Visitor] = WeakSet()  # the people who have taken over from a policy
        self._dropped: WeakSet[Visitor] = WeakSet()
        self._late_since: dict[Visitor, float] = {}
        self._has_begun, self._is_running = not lockstep or bool(pilots), True
        self._policy_seed = game.seed or 0
        self.moment = 0  # counts the ticks and the leaps
        self._after_leap()

    def run(self) -> None:
        """Until `stop`. The recording is finished however it ends."""
        try:
            while self._is_running:
                for visitor, message in self.room.receive(self._patience()):
                    self._handle(visitor, message)
                self._callers = {each: caller for each, caller in self._callers.items() if each.link}
                if self._is_due():
                    self._advance()
                self._viewing.update()
        finally:
            self.tape.cut()
            self.room.close()

    def stop(self) -> None:
        """From any thread, or from a signal handler."""
        self._is_running = False

    def pilot_of(self, seat: int) -> Pilot | None:
        return self._pilots[seat % len(self._pilots)] if self._pilots else None

    def driver_of(self, seat: int) -> Visitor | Pilot | None:
        sitter, pilot = self.room.seats[seat], self.pilot_of(seat)
        if sitter and sitter.link and (sitter.is_program or not pilot or sitter in self._drivers):
            return sitter
        return pilot

    @property
    def seats_to_fill(self) -> int:
        """In lockstep, the first tick waits for a full table."""
        self._has_begun |= all(self.room.seats)
        return 0 if self._has_begun else self.room.seats.count(None)

    def awaited(self) -> list[Visitor]:
        """A program is awaited for its action, and a page until it has drawn this tick."""
        if not self.lockstep or self.seats_to_fill:
            return []
        return [
            sitter
            for sitter in self.room.seats
            if sitter
            and sitter not in self._dropped
            and (self._callers[sitter].is_awaited if sitter.is_program else sitter.seen != self.moment)
        ]

    @property
    def waited_seconds(self) -> float:
        now = time.monotonic()
        return now - min(self._late_since.values(), default=now)

    def _is_unhurried(self) -> bool:
        """Programs in lockstep go as fast as they can, unless someone plays or watches."""
        return not self.lockstep or any(not visitor.is_program for visitor in self.room.present)

    def _is_stopped(self) -> bool:
        return self.clock.is_stopped or bool(self.seats_to_fill) or not self.room.present

    def _patience(self) -> float:
        if self._is_stopped() or self.awaited():
            return _LONGEST_WAIT
        return min(self.clock.seconds_left, _LONGEST_WAIT) if self._is_unhurried() else 0

    def _is_due(self) -> bool:
        now, late = time.monotonic(), [] if self._is_stopped() else self.awaited()
        self._late_since = {visitor: self._late_since.get(visitor, now) for visitor in late}
        for visitor, since in self._late_since.items():
            if now - since > self._timeout:
                self._dropped.add(visitor)
                self.room.dismiss(visitor, f"Dropped after {self._timeout:g} seconds without an answer")
                self._tell(f"{visitor.name} was dropped after {self._timeout:g} seconds without an answer.")
        if late or self._is_stopped():
            return False
        return self.clock.seconds_left <= 0 or not self._is_unhurried()

    def _advance(self) -> None:
        game = self.game
        self.clock.count_tick()
        if all(game.finished):
            self._restart()
            return
        self.tape.before_tick()
        game.tick([self._move(seat) for seat in range(game.seats)])
        self.moment += 1
        for caller in self._callers.values():
            caller.after_tick()
        self.ticker.add(game.rewards, game.events)
        if all(game.finished):
            self.clock.hold(_INTERVAL_SECONDS / self.clock.speed)
        elif game.is_deciding:
            for pilot in self._pilots:
                pilot.decide()
        self._viewing.update()  # ahead of the recording, which can wait
        self.tape.after_tick()
        self.history.note()
        if self.clock.is_stopped:
            self.tape.flush()

    def _move(self, seat: int) -> Move:
        driver, sitter = self.driver_of(seat), self.room.seats[seat]
        if isinstance(driver, Visitor):
            if driver.is_program:
                return self._callers[driver].move()
            return Move(driver.keyboard.action(self.game.interfaces[seat]), HUMAN)
        if sitter:
            sitter.keyboard.skip()
        return self.game.agent_move(driver.keys[seat]) if driver else Move()

    def _handle(self, visitor: Visitor, message: Message) -> None:
        match message:
            case Hello():
                self._dropped.discard(visitor)
                self._late_since.pop(visitor, None)
                if visitor.is_program and visitor.link and visitor.seat is not None:
                    self._callers[visitor] = Caller(visitor.link, visitor.seat, self.game)
            case Act() | Reset() if self._callers[visitor].is_owed_reply:
                self.room.dismiss(visitor, "A request came before the reply to the last", refused=True)
            case Act(action):
                self._callers[visitor].act(action)
            case Reset(seed):
                self._late_since.pop(visitor, None)
                if self.game.seats == 1 and (seed is not None or self.game.elapsed):
                    self._restart(seed)
                self._callers[visitor].reset()
            case Say(text):
                with self._telling_mistakes():
                    self.ticker.events.extend(self.game.command(text, visitor.following))
                    self.tape.note_command(text)
                    self.room.say(text, "command", visitor.name)
                    self.moment += 1
            case Control(what):
                self._control(visitor, what)
                self.room.changes += 1

    @contextmanager
    def _telling_mistakes(self) -> Iterator[None]:
        """Only for what leaves the game whole. A scenario or a policy that fails must end it."""
        try:
            yield
        except InputError as error:
            self.room.say(str(error), "error")

    def _control(self, visitor: Visitor, what: str) -> None:
        match what:
            case "hand_over" if self._pilots and visitor.seat is not None:
                self._drivers ^= {visitor}
                visitor.following = visitor.seat
            case "record":
                self.tape.toggle()
            case "pause":
                self.clock.toggle()
                self.tape.flush()
                for each in self.room.present:
                    each.keyboard.skip()
            case "step":
                self.clock.allow_step()
            case "slower" | "faster":
                self.clock.shift(1 if what == "faster" else -1)
            case "save" if self.game.is_native:
                self.moment += 1
                with self._telling_mistakes():
                    self._tell(f"Saved the world as {self.history.save()}")
            case "rewind" if self.game.is_native:
                moment = self.history.earlier()
                self._leap(lambda: self.game.restore(moment))
            case "return" if self.history.saved:
                self.history.forget()
                self._leap(lambda: self.game.restore(self.history.saved))
            case "restart":
                self._restart()

    def _restart(self, seed: int | None = None) -> None:
        self.history.forget()
        self._policy_seed = self._policy_seed + 1 if seed is None else seed
        self._leap(lambda: self.game.reset(seed))

    def _leap(self, change: Callable[[], None]) -> None:
        self.tape.cut()
        for caller in self._callers.values():
            caller.before_leap()
        change()
        self._after_leap()

    def _after_leap(self) -> None:
        self.moment += 1
        self.clock.hold(0)
        self.history.note()
        self.ticker = Ticker()
        for pilot in self._pilots:
            pilot.begin(self._policy_seed)
        for caller in self._callers.values():
            caller.after_leap()

    def _tell(self, text: str, kind: str = "notice") -> None:
        self.room.say(text, kind)
        self._announce(text)
