"""VPT's contractor data, an .mp4 and a .jsonl for each segment, as recordings."""

import itertools
import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import av
import msgspec
import numpy as np
from gymnasium import spaces
from msgspec import Meta, Struct
from PIL import Image

from mattock import checks
from mattock.errors import InputError
from mattock.recording.format import damaged, reading
from mattock.recording.pixels import Pixels
from mattock.recording.reader import Recording
from mattock.recording.recorder import Recorder

_KEYS = {
    **{"w": "forward", "s": "back", "a": "left", "d": "right", "space": "jump"},
    **{"left.shift": "sneak", "left.control": "sprint"},
    **{"e": "inventory", "q": "drop", "f": "swapHands", "escape": "ESC"},
    **{str(slot): f"hotbar.{slot}" for slot in range(1, 10)},
}
_BUTTONS = {0: "attack", 1: "use", 2: "pickItem"}
_EVENTS = {
    "mine_block": "break",
    "pickup": "pick_up",
    "drop": "drop",
    "break_item": "wear_out",
    "craft_item": "craft",
    "kill_entity": "kill",
    "entity_killed_by": "die",
}
_DEGREES_A_PIXEL, _MAX_TURN = 0.15, 180
_WINDOW_HEIGHT = 720  # of the game as it was played, in which the mouse is measured


class _Mouse(Struct, rename="camel"):
    x: float = 0
    y: float = 0
    dx: float = 0
    dy: float = 0
    buttons: list[int] = []
    new_buttons: list[int] = []


class _Keyboard(Struct):
    keys: list[str] = []


class _Line(Struct, rename="camel"):
    mouse: _Mouse
    keyboard: _Keyboard
    is_gui_open: bool = False
    hotbar: Annotated[int, Meta(ge=0, le=8)] | None = None
    tick: int = 0
    xpos: float = 0
    ypos: float = 0
    zpos: float = 0
    yaw: float = 0
    pitch: float = 0
    inventory: list[dict[str, Any]] | None = None
    stats: dict[str, float] | None = None


def import_vpt(
    source: str | os.PathLike[str],
    path: str | os.PathLike[str],
    *,
    size: tuple[int, int] | None = None,
    lossless: bool = False,
    trim: bool = False,
) -> Recording:
    """Turn the pair that `source` is one file of into the new recording `path`, with frames of `size`.

    If the two differ in length by more than one, `trim` keeps the beginning that they share.
    """
    video, log = _pair(Path(source))
    size = None if size is None else checks.image_size(size)
    lines = sum(1 for _ in _lines(log))
    with reading(video), av.open(str(video.absolute()), format="mp4") as container:
        if not container.streams.video:
            raise damaged(video, "it holds no video")
        stream = container.streams.video[0]
        frames = sum(packet.size > 0 for packet in container.demux(stream))
        width, height = size or (stream.width, stream.height)
    if not (lines and frames) or (abs(lines - frames) > 1 and not trim):
        raise InputError(
            f"{video} has {frames:,} frames and {log.name} has {lines:,} lines, but each frame needs one. "
            "One of them may be cut short; trim=True keeps the beginning that they share"
        )
    buttons: dict[str, spaces.Space[Any]] = {
        name: spaces.Discrete(2) for name in (*_KEYS.values(), *_BUTTONS.values())
    }
    recorder = Recorder(
        path,
        spaces.Box(0, 255, (height, width, 3), np.uint8),
        spaces.Dict(buttons | {"camera": spaces.Box(-_MAX_TURN, _MAX_TURN, (2,))}),
        env="VPT",
        lossless=lossless,
        metadata={"source": video.name},
    )
    try:
        with recorder:
            _convert(video, log, (width, height), recorder)
    except BaseException:
        shutil.rmtree(recorder.path, ignore_errors=True)
        raise
    return Recording(path)


def _pair(source: Path) -> tuple[Path, Path]:
    stem = source.stem if source.suffix.lower() in (".mp4", ".jsonl") else source.name
    found = {path.suffix.lower(): path for path in source.parent.glob("*") if path.stem == stem}
    for suffix in {".mp4", ".jsonl"} - found.keys():
        raise InputError(
            f"there is no {source.parent / stem}{suffix}; VPT's segments are an .mp4 and a .jsonl"
        )
    return found[".mp4"], found[".jsonl"]


def _lines(log: Path) -> Iterator[_Line | None]:
    """`null` is a frame with no input. A blank line is no frame at all."""
    decoder: msgspec.json.Decoder[_Line | None] = msgspec.json.Decoder(_Line | None)
    # Typed characters, which are not used, are in whatever encoding the player's computer had.
    with reading(log), log.open(encoding="utf-8-sig", errors="replace") as file:
        for number, text in enumerate(file, 1):
            try:
                if text.strip():
                    yield decoder.decode(text)
            except msgspec.DecodeError as error:
                raise damaged(log, f"line {number:,}: {error}") from None


def _frames(video: Path) -> Iterator[Image.Image]:
    with reading(video), av.open(str(video.absolute()), format="mp4") as container:
        for frame in container.decode(video=0):
            yield Image.fromarray(frame.to_ndarray(format="rgb24"))


def _convert(video: Path, log: Path, size: tuple[int, int], recorder: Recorder) -> None:
    """The last line has no frame after it, unless the video is longer, so then its action is left out."""
    contractor, step = _Contractor(), None
    for frame, line in zip(_frames(video), itertools.chain(_lines(log), [None]), strict=False):
        following = contractor.read(line)
        observation, info = _as_seen(frame, contractor.latest, size), _info(contractor.latest)
        if step is None:
            recorder.start(observation, info=info)
        else:
            recorder.step(step[0], observation, events=step[1], controller="human", info=info)
        step = following


class _Contractor:
    """What carries over from one line to the next."""

    def __init__(self) -> None:
        self.latest: _Line | None = None
        self._stats: dict[str, float] | None = None
        self._attack_is_stuck = False

    def read(self, line: _Line | None) -> tuple[dict[str, Any], list[dict[str, Any]]]:
        """The line's action and events."""
        if line is None:
            return {}, []
        step = self._action(line), list(self._events(line))
        self.latest = line
        return step

    def _action(self, line: _Line) -> dict[str, Any]:
        mouse, before = line.mouse, self.latest
        keys = [_KEYS.get(key.lower().removeprefix("key.keyboard.")) for key in line.keyboard.keys]
        action: dict[str, Any] = {key: 1 for key in (*keys, *map(_BUTTONS.get, mouse.buttons)) if key}
        # The click that began a segment can stay down in the data until the next one.
        if before is None or 0 in mouse.new_buttons:
            self._attack_is_stuck = before is None and mouse.new_buttons == [0]
        if self._attack_is_stuck:
            action.pop("attack", None)
        if before and line.hotbar is not None and before.hotbar not in (None, line.hotbar):  # by the wheel
            action[f"hotbar.{line.hotbar + 1}"] = 1
        action["camera"] = np.clip(np.array([mouse.dy, mouse.dx]) * _DEGREES_A_PIXEL, -_MAX_TURN, _MAX_TURN)
        return action

    def _events(self, line: _Line) -> Iterator[dict[str, Any]]:
        if line.stats is None:
            return
        if self._stats is None:  # the totals include earlier segments
            self._stats = dict(line.stats)
        for key, total in line.stats.items():
            if (count := total - self._stats.get(key, 0)) > 0:
                statistic, _, thing = key.replace("minecraft.", "").partition(":")
                if statistic in _EVENTS:
                    where = {"position": (line.xpos, line.ypos, line.zpos), "tick": line.tick}
                    yield {
                        "kind": _EVENTS[statistic],
                        "actor": 0,
                        "object": thing,
                        "count": int(count),
                        **where,
                    }
        self._stats |= line.stats


def _as_seen(frame: Image.Image, line: _Line | None, size: tuple[int, int]) -> Pixels:
    if line and line.is_gui_open:
        from mattock.screens.symbols import symbol  # only here, as it brings in the engine

        cursor = symbol("cursor")  # the simulator's, so that a cloned policy knows it there
        x, y = (
            int(np.clip(place * frame.height / _WINDOW_HEIGHT, -max(cursor.size), max(frame.size)))
            for place in (line.mouse.x, line.mouse.y)
        )
        frame.paste(cursor, (x, y), cursor)
    return np.asarray(frame.resize(size, Image.Resampling.BILINEAR))


def _info(line: _Line | None) -> dict[str, Any]:
    names = "is_gui_open", "hotbar", "xpos", "ypos", "zpos", "yaw", "pitch", "inventory"
    return {name: getattr(line, name) for name in names} if line else {}
