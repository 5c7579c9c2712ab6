"""Reads one episode."""

import operator
import os
import zlib
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate, pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import msgspec
import numpy as np
from numpy.typing import NDArray

from mattock import checks
from mattock.errors import InputError, unknown_name
from mattock.recording import layout, pixels
from mattock.recording.format import (
    HEADER,
    LOG,
    Block,
    Column,
    StoredEvent,
    Stream,
    damaged,
    player_folder,
    read_header,
    read_log,
    reading,
    stream_file,
)
from mattock.recording.pixels import Pixels
from mattock.recording.video import VideoWriter
from mattock.stored_spaces import build_space

if TYPE_CHECKING:
    from mattock.world import Event


class Recording:
    """One player's part of an episode, by name or index. Its length is its number of steps.

    Observation and frame k are what was seen before action k, and there is one more of each after the last.
    No file stays open, so it can be pickled, forked and shared by threads.
    """

    def __init__(self, path: str | os.PathLike[str], player: str | int = 0) -> None:
        self.path = Path(path).absolute()
        header = read_header(self.path)
        self.env, self.options, self.seed, self.fps = header.env, header.options, header.seed, header.fps
        self.lossless, self.action_names = header.lossless, header.action_names
        self.created, self.metadata = header.created, header.metadata
        self.players = tuple(each.name for each in header.players)
        if isinstance(player, str) and player not in self.players:
            raise unknown_name("player", player, self.players)
        index = self.players.index(player) if isinstance(player, str) else player
        index = checks.integer("player", index, 0, len(self.players) - 1)
        self._folder, self._player = player_folder(self.path, index), header.players[index]
        self.player, self.first_step = self._player.name, self._player.first_step
        with reading(self.path / HEADER):
            self.observation_space = build_space(self._player.observation_space)
            self.action_space = build_space(self._player.action_space)
            self._arrays = layout.leaves(self.observation_space)
            if "image" in self._player.videos:
                del self._arrays[self._player.image or ()]
        blocks, self.complete = read_log(self._folder / LOG)
        self._blocks = blocks = self._whole(blocks)
        self._starts = [0, *accumulate(block.rows for block in blocks)]
        self.rewards = np.array([each for block in blocks for each in block.rewards], np.float64)
        self.terminated = np.array([each for block in blocks for each in block.terminated], np.bool_)
        self.truncated = np.array([each for block in blocks for each in block.truncated], np.bool_)
        self.controllers = np.array([each for block in blocks for each in block.controllers], np.str_)
        with reading(self._folder / LOG):
            if len(self.rewards) != len(self):
                raise ValueError(f"it has {len(self) + 1} observations for {len(self.rewards)} steps")
            columns = (
                layout.from_columns(leaf, [block.actions[column] for block in blocks[1:]], len(self))
                for column, leaf in enumerate(layout.leaves(self.action_space).values())
            )
            self.actions = layout.nest(self.action_space, iter(list(columns)))
        self._decoded: dict[Stream, tuple[int, Pixels | None]] = {}

    def _whole(self, blocks: list[Block]) -> list[Block]:
        """The blocks that every file holds all of."""
        for stream in blocks[0].spans if blocks else ():
            with reading(path := stream_file(self._folder, stream)):
                size = path.stat().st_size
                ends = [block.spans[stream].offset + sum(block.spans[stream].sizes) for block in blocks]
            if self.complete and size < ends[-1]:
                raise damaged(path, f"it has {size:,} of its {ends[-1]:,} bytes")
            blocks = blocks[: bisect_right(ends, size)]
        if not blocks:
            raise damaged(self._folder, "it ends before the first observation")
        return blocks

    def __len__(self) -> int:
        return self._starts[-1] - 1

    def __repr__(self) -> str:
        return f"<Recording of {self.player} in {self.path}: {len(self):,} steps>"

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_blocks": msgspec.msgpack.encode(self._blocks), "_decoded": {}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _blocks=msgspec.msgpack.decode(state["_blocks"], type=list[Block]))

    @cached_property
    def events(self) -> "list[list[Event]]":
        """What happened during each step."""
        from mattock.world import Event  # only here, as it brings in the engine

        with reading(self._folder / LOG):
            decode = msgspec.msgpack.Decoder(list[StoredEvent]).decode
            steps = [decode(step) for block in self._blocks for step in block.events]
        return [[Event(**msgspec.structs.asdict(event)) for event in step] for step in steps]

    @cached_property
    def infos(self) -> list[dict[str, Any]]:
        """One for each observation."""
        with reading(self._folder / LOG):
            return [msgspec.msgpack.decode(info) for block in self._blocks for info in block.infos]

    @property
    def has_frames(self) -> bool:
        return self._player.image is not None or "view" in self._player.videos

    def observation(self, index: int) -> Any:
        index = self._index(index)
        return layout.rows_of(self.observations(index, index + 1), 0)

    def observations(self, start: int = 0, stop: int | None = None) -> Any:
        """Those of the slice `start:stop`, with time as the first axis of each array."""
        start, stop = self._slice(start, stop)
        values = self._read_arrays(start, stop)
        if "image" in self._player.videos:
            values[self._player.image] = self._read_video("image", start, stop)
        space = self.observation_space
        return layout.nest(space, (values[key] for key in layout.leaves(space)))

    def frame(self, index: int) -> Pixels:
        """The view, if one was recorded, or else the observation's pixels in the shape that they had."""
        index = self._index(index)
        return np.asarray(self.frames(index, index + 1)[0])

    def frames(self, start: int = 0, stop: int | None = None) -> Pixels:
        start, stop = self._slice(start, stop)
        if not self.has_frames:
            raise InputError(f"{self.path} was recorded without pixels; observations() gives what it has")
        if videos := self._player.videos:
            return self._read_video("view" if "view" in videos else "image", start, stop)
        return np.asarray(self._read_arrays(start, stop)[self._player.image])

    def picture(self, index: int) -> Pixels:
        """A frame to look at: always (height, width, 3), and the newest of a stack."""
        frame, videos = self.frame(index), self._player.videos
        video = videos.get("view") or videos.get("image")
        video = video or pixels.video_for(frame.shape, bool(self.options.get("gray")))
        return np.repeat(pixels.unstacked(video, frame)[-1], 3 // video.channels, axis=2)

    def save_video(self, path: str | os.PathLike[str]) -> None:
        """Write the pictures to a new MP4 file."""
        with VideoWriter(path, self.fps, live=False) as video:
            for index in range(len(self) + 1):
                video.write(self.picture(index))

    def verify(self) -> None:
        """Check every byte now. Otherwise a damaged frame or array is refused when it is read."""
        for block in self._blocks:
            for stream in block.spans:
                self._pieces(block, stream)

    def _index(self, index: int) -> int:
        if not -len(self) - 1 <= operator.index(index) <= len(self):
            raise IndexError(f"{self.path} has frames 0 to {len(self):,}, not {index:,}")
        return operator.index(index) % (len(self) + 1)

    def _slice(self, start: int, stop: int | None) -> tuple[int, int]:
        start, stop, _ = slice(start, stop).indices(len(self) + 1)
        return start, max(start, stop)

    def _parts(self, start: int, stop: int) -> Iterator[tuple[int, slice, slice]]:
        """Each block that the rows touch, their place in it, and the place of that part among them."""
        row = start
        while row < stop:
            index = bisect_right(self._starts, row) - 1
            first, end = self._starts[index], min(self._starts[index + 1], stop)
            yield index, slice(row - first, end - first), slice(row - start, end - start)
            row = end

    def _pieces(self, block: Block, stream: Stream) -> list[bytes]:
        with reading(path := stream_file(self._folder, stream)), path.open("rb") as file:
            span = block.spans[stream]
            file.seek(span.offset)
            data = file.read(sum(span.sizes))
        if zlib.crc32(data) != span.crc:
            raise damaged(path, f"the checksum of the block at byte {span.offset:,} is wrong")
        return [data[first:end] for first, end in pairwise([0, *accumulate(span.sizes)])]

    def _read_arrays(self, start: int, stop: int) -> dict[Any, NDArray[Any]]:
        arrays = {}
        for key, leaf in self._arrays.items():
            empty = layout.from_columns(leaf, [], 0)
            arrays[key] = np.empty((stop - start, *empty.shape[1:]), empty.dtype)
        for index, inside, among in self._parts(start, stop) if arrays else ():
            block = self._blocks[index]
            with reading(stream_file(self._folder, "arrays")):
                (packed,) = self._pieces(block, "arrays")
                columns = msgspec.msgpack.decode(zlib.decompress(packed), type=list[Column])
                for (key, leaf), column in zip(self._arrays.items(), columns, strict=True):
                    arrays[key][among] = layout.from_columns(leaf, [column], block.rows)[inside]
        return arrays

    def _read_video(self, stream: Literal["image", "view"], start: int, stop: int) -> Pixels:
        video = self._player.videos[stream]
        frames = np.empty((stop - start, *video.shape), np.uint8)
        for index, inside, among in self._parts(start, stop):
            block, (latest, whole) = self._blocks[index], self._decoded.get(stream, (None, None))
            with reading(stream_file(self._folder, stream)):
                if latest != index or len(frames) > 1:
                    whole = None
                    pixels.decode(video, self._pieces(block, stream)[: inside.stop], frames[among])
                else:  # a second frame of one block: it is being played, so the rest will be wanted too
                    if whole is None:
                        whole = np.empty((block.rows, *video.shape), np.uint8)
                        pixels.decode(video, self._pieces(block, stream), whole)
                    frames[among] = whole[inside]
            self._decoded[stream] = index, whole
        return frames
