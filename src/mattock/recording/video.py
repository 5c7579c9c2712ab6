"""A plain MP4 file, written a frame at a time."""

import contextlib
import os
from pathlib import Path
from typing import Any, Self

import av
import numpy as np
from av.video.reformatter import VideoReformatter
from numpy.typing import ArrayLike

from mattock import checks
from mattock.errors import InputError, StateError
from mattock.recording.format import writing
from mattock.recording.pixels import QUICK, as_frame, frame_rate


class VideoWriter:
    """Streams frames to a new H.264 MP4 file. An odd side grows by one pixel.

    A `live` file is cheap to encode, and a kill leaves all but its last second playable. Any other is
    smaller and plays in a browser while it loads, but only once it has been closed.
    """

    def __init__(self, path: str | os.PathLike[str], fps: float = 20, *, live: bool = True) -> None:
        self.path, self.frames = Path(path).absolute(), 0
        self._fps, self._live = checks.number("fps", fps, 0.01, 1000), live
        self._converter, self._closed = VideoReformatter(), False
        self._container: Any = None
        with writing(self.path):
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self.path.touch(exist_ok=False)

    def write(self, frame: ArrayLike) -> None:
        """Takes uint8 (height, width, 3), or gray as (height, width) or (height, width, 1)."""
        if self._closed:
            raise StateError(f"cannot write to {self.path}: it has been closed")
        picture = np.asarray(frame)
        if picture.ndim == 2:
            picture = picture[..., None]
        if picture.dtype != np.uint8 or picture.shape[2:] not in ((1,), (3,)) or not picture.size:
            raise InputError(f"a frame must be uint8 (height, width, 3), not {picture.dtype} {picture.shape}")
        if self.frames and picture.shape != self._shape:
            raise InputError(f"a frame must have the first one's shape, {self._shape}, not {picture.shape}")
        self._shape: tuple[int, ...] = picture.shape
        converted = self._converter.reformat(as_frame(picture), format="yuv420p", threads=1)
        converted.pts = self.frames
        try:
            with writing(self.path):
                if self._container is None:
                    self._open(converted.width, converted.height)
                self._container.mux(self._container.streams.video[0].encode(converted))
        except InputError:
            with contextlib.suppress(InputError):
                self.close()
            raise
        self.frames += 1

    def _open(self, width: int, height: int) -> None:
        if self._live:  # in fragments, which become an ordinary file at the close
            layout = {"movflags": "frag_keyframe+hybrid_fragmented", "flush_packets": "1"}
            quality = QUICK | {"crf": "20", "g": str(max(round(self._fps), 1))}
        else:
            layout, quality = {"movflags": "faststart"}, {"crf": "25", "preset": "veryfast"}
        self._container = av.open(str(self.path), "w", "mp4", container_options=layout)
        stream = self._container.add_stream("libx264", rate=frame_rate(self._fps), options=quality)
        stream.width, stream.height, stream.pix_fmt = width, height, "yuv420p"

    def close(self) -> None:
        """A file with no frames is removed."""
        if self._closed:
            return
        container, self._container, self._closed = self._container, None, True
        with writing(self.path):
            if container is not None:
                with container:
                    container.mux(container.streams.video[0].encode())
            if not self.frames:
                self.path.unlink(missing_ok=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()
