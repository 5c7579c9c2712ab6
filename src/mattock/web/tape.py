"""Records a game while it is switched on: every tick and every seat, in a new recording after each leap."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from mattock.errors import InputError
from mattock.recording import Recorder
from mattock.recording.shelf import Shelf
from mattock.web.game import Game


class Tape:
    """If it cannot write, it switches itself off and tells why. The game goes on."""

    def __init__(self, game: Game, folder: Path, lossless: bool, tell: Callable[[str, str], None]) -> None:
        self._game, self._folder, self._lossless, self._tell = game, folder, lossless, tell
        self._recorder: Recorder | None = None
        self._seats: list[int] = []  # of those who are still playing
        self._commands: list[str] = []
        self.is_on, self.ticks = False, 0

    def toggle(self) -> None:
        self.is_on = not self.is_on
        self.cut()

    def note_command(self, text: str) -> None:
        """So that a reader can tell a demonstration that had help."""
        if self._recorder:
            self._commands.append(text)

    def before_tick(self) -> None:
        if self.is_on and not self._recorder:
            self._guarded(self._start)

    def after_tick(self) -> None:
        if self._recorder:
            self._guarded(self._add)

    def flush(self) -> None:
        if self._recorder:
            self._guarded(self._recorder.flush)

    def cut(self) -> None:
        recorder, self._recorder = self._recorder, None
        if recorder and self._guarded(recorder.close) and self.ticks:
            self._tell(f"Recorded {self.ticks:,} ticks in {recorder.path}", "notice")
        self.ticks = 0

    def _guarded(self, work: Callable[[], None]) -> bool:
        try:
            work()
        except InputError as error:
            self.is_on, self._recorder = False, None
            self._tell(f"Recording has stopped: {error}", "error")
            return False
        return True

    def _start(self) -> None:
        game = self._game
        self._recorder = Shelf(self._folder).new_recorder(
            game.glance_space, game.keys_space, lossless=self._lossless, **game.describe()
        )
        self._seats, self._commands = [seat for seat in range(game.seats) if not game.finished[seat]], []
        glances = game.glances()
        for seat in self._seats:
            self._recorder.start(glances[seat], **self._beside(seat))

    def _add(self) -> None:
        game, glances = self._game, self._game.glances()
        assert self._recorder
        for seat in self._seats:
            move, results = (
                game.moves[seat],
                (game.rewards[seat], game.terminated[seat], game.truncated[seat]),
            )
            self._recorder.step(
                move.keys,
                glances[seat],
                *results,
                events=game.events,
                controller=move.controller,
                **self._beside(seat),
            )
        self._seats, self._commands = [seat for seat in self._seats if not game.finished[seat]], []
        self.ticks += 1

    def _beside(self, seat: int) -> dict[str, Any]:
        game = self._game
        info: dict[str, Any] = {"score": game.scores[seat], "screen": game.interfaces[seat].screen}
        info |= {"commands": self._commands} if self._commands else {}
        return {"player": f"player_{seat}", "view": game.view(seat), "info": info}
