"""Writes one episode."""

import contextlib
import os
import time
import zlib
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple, Self

import msgspec
import numpy as np
from gymnasium import Space
from numpy.typing import ArrayLike

from mattock import checks
from mattock.errors import InputError, StateError, unknown_name
from mattock.files import write_atomically
from mattock.recording import layout, pixels
from mattock.recording.format import (
    HEADER,
    LOG,
    MOST_ROWS,
    Block,
    Header,
    Player,
    Span,
    StoredEvent,
    Stream,
    log_record,
    plain,
    player_folder,
    stream_file,
    writing,
)
from mattock.stored_spaces import describe_space

_MOST_SECONDS = 1.0  # between writes, while steps keep coming


class Recorder:
    """Streams one episode to the new folder `path`: `start` once for each player, then `step`.

    `env`, `options`, `seed`, `action_names` and `metadata` are kept for readers. No file stays open.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        observation_space: Space[Any],
        action_space: Space[Any],
        *,
        fps: float = 20,
        lossless: bool = False,
        env: str | None = None,
        options: Mapping[str, Any] | None = None,
        seed: int | None = None,
        action_names: Sequence[str] | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> None:
        self.path, self._spaces = Path(path).absolute(), (observation_space, action_space)
        for space in self._spaces:
            describe_space(space)
        fields = {
            "created": datetime.now(UTC).isoformat(timespec="seconds"),
            "env": env,
            "options": dict(options or {}),
            "seed": seed,
            "fps": checks.number("fps", fps, 0.01, 1000),
            "lossless": checks.flag("lossless", lossless),
            "action_names": None if action_names is None else list(action_names),
            "metadata": dict(metadata or {}),
            "players": [],
        }
        try:  # through JSON, so that nothing is written which cannot be read
            self._header = msgspec.json.decode(msgspec.json.encode(fields, enc_hook=plain), type=Header)
        except (TypeError, ValueError) as error:
            raise InputError(f"cannot describe the recording: {error}") from None
        self._tracks: dict[str, _Track] = {}
        self._closed = False
        with writing(self.path):
            self.path.mkdir(parents=True)

    def start(
        self,
        observation: Any,
        *,
        player: str = "player_0",
        view: ArrayLike | None = None,
        info: Mapping[str, Any] | None = None,
        spaces: tuple[Space[Any], Space[Any]] | None = None,
    ) -> None:
        """A player's first observation. One who starts late begins at the step that the others have reached.

        `view` is a picture to keep beside the observation, such as a larger frame; then every step needs one.
        `spaces` are this player's observation and action spaces, if they are not the recorder's.
        """
        self._require_open()
        if not isinstance(player, str):
            raise InputError(f"a player's name must be text, not {player!r}")
        if player in self._tracks:
            raise StateError(f"{player} has started already; each episode needs a new Recorder")
        now = max((track.player.first_step + track.steps for track in self._tracks.values()), default=0)
        folder = player_folder(self.path, len(self._tracks))
        track = _Track(folder, self._header, player, now, *(spaces or self._spaces), view)
        track.add(None, observation, view, info)
        # The header comes last, so that every player whom it names has a first observation.
        header = msgspec.structs.replace(self._header, players=(*self._header.players, track.player))
        with writing(self.path / HEADER):
            write_atomically(self.path / HEADER, msgspec.json.format(msgspec.json.encode(header)) + b"\n")
        self._header, self._tracks[player] = header, track

    def step(
        self,
        action: Any,
        observation: Any,
        reward: float = 0.0,
        terminated: bool = False,
        truncated: bool = False,
        *,
        events: Iterable[Any] = (),
        controller: str = "agent",
        player: str = "player_0",
        view: ArrayLike | None = None,
        info: Mapping[str, Any] | None = None,
    ) -> None:
        """An action, and what followed from it. A step that is refused leaves the recording as it was.

        `events` are `mattock.Event`s, or dicts with a "kind" and any of their other fields. `controller` says
        who chose the action: "agent", "human", or any other name.
        """
        self._require_open()
        if not self._tracks:
            raise StateError("cannot record a step before start() has been given the first observation")
        if player not in self._tracks:
            raise unknown_name("player", player, self._tracks)
        if not isinstance(controller, str):
            raise InputError(f"controller must be a name such as 'human', not {controller!r}")
        track = self._tracks[player]
        step = _Step(
            list(layout.flatten(track.action_space, action, "the action", optional=True)),
            float(layout.checked_array("reward", reward, (), np.dtype(np.float64))),
            checks.flag("terminated", terminated),
            checks.flag("truncated", truncated),
            str(controller),
            _packed("events", _stored_events(events)),
        )
        track.add(step, observation, view, info)

    def flush(self) -> None:
        """Write the latest steps now, as before a pause."""
        for track in self._tracks.values():
            track.flush()

    def close(self) -> None:
        """A recording that never started is removed."""
        if self._closed:
            return
        tracks, self._tracks, self._closed = self._tracks, {}, True
        if not tracks:
            with contextlib.suppress(OSError):
                self.path.rmdir()
        with contextlib.ExitStack() as all_of_them:  # even if one fails
            for track in tracks.values():
                all_of_them.callback(track.close)

    def _require_open(self) -> None:
        if self._closed:
            raise StateError(f"cannot record to {self.path}: it has been closed")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


class _Step(NamedTuple):
    action: list[Any]
    reward: float
    terminated: bool
    truncated: bool
    controller: str
    events: msgspec.Raw


class _Row(NamedTuple):
    step: _Step | None
    arrays: list[Any]
    packets: dict[Stream, bytes]
    info: msgspec.Raw


def _stored_events(events: Iterable[Any]) -> list[StoredEvent]:
    try:
        fields = [event._asdict() if hasattr(event, "_asdict") else event for event in events]
        return msgspec.convert(msgspec.to_builtins(fields, enc_hook=plain), list[StoredEvent])
    except (TypeError, msgspec.ValidationError) as error:
        raise InputError(f"events must be mattock.Events or dicts of their fields: {error}") from None


def _packed(name: str, value: Any) -> msgspec.Raw:
    try:
        return msgspec.Raw(msgspec.msgpack.encode(value, enc_hook=plain))
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"cannot record the {name}: {error}") from None


class _Track:
    """One player's files, and the rows that are not in them yet."""

    def __init__(
        self,
        folder: Path,
        header: Header,
        name: str,
        first_step: int,
        observation_space: Space[Any],
        action_space: Space[Any],
        view: ArrayLike | None,
    ) -> None:
        self._folder, self._observation_space, self.action_space = folder, observation_space, action_space
        self._leaves = layout.leaves(observation_space)
        described = describe_space(observation_space), describe_space(action_space)
        self.player = Player(name, first_step, *described, pixels.image_key(self._leaves), {})
        videos = self.player.videos
        if self.player.image is not None:
            shape = self._leaves[self.player.image].shape or ()
            if pixels.suits_video(video := pixels.video_for(shape, bool(header.options.get("gray")))):
                videos["image"] = video
        if view is not None:
            if len(shape := np.shape(view)) != 3 or shape[2] != 3 or 0 in shape:
                raise InputError(f"view must have shape (height, width, 3), not {shape}")
            videos["view"] = pixels.video_for(shape)
        self._encoders = {
            stream: pixels.Encoder(video, header.fps, header.lossless) for stream, video in videos.items()
        }
        self._rows: list[_Row] = []
        self.steps, self._written_at, self._failed = 0, 0.0, False

    def add(self, step: _Step | None, observation: Any, view: Any, info: Mapping[str, Any] | None) -> None:
        if self._failed:
            raise StateError(f"cannot record to {self._folder}: an earlier write failed")
        values = layout.flatten(self._observation_space, observation, "the observation")
        arrays, videos = dict(zip(self._leaves, values, strict=True)), self.player.videos
        if (view is None) == ("view" in videos):
            raise InputError("give a view with the first observation and with every step, or with none")
        pictures = {"image": arrays.pop(self.player.image or ())} if "image" in videos else {}
        if view is not None:
            pictures["view"] = layout.checked_array("view", view, videos["view"].shape, np.dtype(np.uint8))
        if not isinstance(info, Mapping | None):
            raise InputError(f"info must be a dict, not {info!r:.80}")
        packed = _packed("info", dict(info or {}))
        try:
            packets: dict[Stream, bytes] = {
                stream: encoder.encode(pictures[stream], key_frame=not self._rows)
                for stream, encoder in self._encoders.items()
            }
            self._rows.append(_Row(step, list(arrays.values()), packets, packed))
        except BaseException:  # such as Ctrl-C: the next frame must not build on one that was dropped
            self.flush()
            raise
        self.steps += step is not None
        if (
            step is None
            or len(self._rows) == MOST_ROWS
            or time.monotonic() > self._written_at + _MOST_SECONDS
        ):
            self.flush()

    def flush(self) -> None:
        if self._failed or not self._rows:
            return
        self._failed = True  # stays so unless the whole block is written
        rows, self._rows = self._rows, []
        steps = [row.step for row in rows if row.step is not None]
        pieces: dict[Stream, list[bytes]] = {
            stream: [row.packets[stream] for row in rows] for stream in self._encoders
        }
        if columns := [
            layout.to_column(values) for values in zip(*(row.arrays for row in rows), strict=True)
        ]:
            pieces["arrays"] = [zlib.compress(msgspec.msgpack.encode(columns), 1)]
        with writing(self._folder):
            self._folder.mkdir(exist_ok=bool(steps))  # only the first block has none
            block = Block(
                rows=len(rows),
                spans={stream: self._append(stream, each) for stream, each in pieces.items()},
                actions=[
                    layout.to_column(each) for each in zip(*(step.action for step in steps), strict=True)
                ],
                rewards=[step.reward for step in steps],
                terminated=[step.terminated for step in steps],
                truncated=[step.truncated for step in steps],
                controllers=[step.controller for step in steps],
                events=[step.events for step in steps],
                infos=[row.info for row in rows],
            )
            self._log(block)  # last, so that the log never points at what is not there
        self._written_at, self._failed = time.monotonic(), False

    def _append(self, stream: Stream, pieces: list[bytes]) -> Span:
        data = b"".join(pieces)
        with stream_file(self._folder, stream).open("ab") as file:
            span = Span(file.tell(), tuple(map(len, pieces)), zlib.crc32(data))
            file.write(data)
        return span

    def _log(self, block: Block | None) -> None:
        with (self._folder / LOG).open("ab") as file:
            file.write(log_record(block))

    def close(self) -> None:
        self.flush()
        if not self._failed:
            with writing(self._folder):
                self._log(None)
