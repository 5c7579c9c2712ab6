"""Writes frames to a video or an animated picture, as the file's suffix says."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import av
from PIL import Image

from mattock.errors import unknown_name
from mattock.files import replacing

_SUFFIXES = (".mp4", ".gif", ".webp")


def require_movie_suffix(path: Path) -> None:
    if path.suffix not in _SUFFIXES:
        raise unknown_name("kind of video file", path.suffix, _SUFFIXES)


def write_movie(frames: Iterable[Image.Image], path: Path, fps: int) -> None:
    """Write one or more RGB frames of one size, whose sides are even."""
    require_movie_suffix(path)
    rest = iter(frames)
    first = next(rest)
    with replacing(path) as scratch:
        if path.suffix == ".mp4":
            _write_h264(first, rest, scratch, fps)
        else:
            first.save(scratch, save_all=True, append_images=rest, duration=1000 // fps, loop=0, quality=70)


def _write_h264(first: Image.Image, rest: Iterator[Image.Image], path: Path, fps: int) -> None:
    # With yuv420p and the index at the front, every browser can play it while it loads.
    with av.open(str(path), "w", options={"movflags": "faststart"}) as container:
        stream = container.add_stream("h264", rate=fps, options={"crf": "25", "preset": "veryfast"})
        stream.width, stream.height = first.size
        stream.pix_fmt = "yuv420p"
        for frame in chain([first], rest):
            container.mux(stream.encode(av.VideoFrame.from_image(frame)))  # type: ignore[no-untyped-call]
        container.mux(stream.encode())
