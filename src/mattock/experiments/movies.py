"""Writes frames to a video or an animated picture, as the file's suffix says."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageChops, ImageStat

from mattock.errors import unknown_name
from mattock.files import replacing
from mattock.recording.video import VideoWriter

_SUFFIXES = (".mp4", ".gif", ".webp")
_NEW_SCENE = 10  # The mean change in a channel, out of 255.


def require_movie_suffix(path: Path) -> None:
    if path.suffix not in _SUFFIXES:
        raise unknown_name("kind of video file", path.suffix, _SUFFIXES)


def write_movie(frames: Iterable[Image.Image], path: Path, fps: int) -> None:
    """Write one or more RGB frames of one size."""
    require_movie_suffix(path)
    rest = iter(frames)
    first = next(rest)
    animation: dict[str, Any] = {"save_all": True, "duration": 1000 // fps, "loop": 0}
    with replacing(path) as scratch:
        if path.suffix == ".mp4":
            with VideoWriter(scratch, fps, live=False) as video:
                for frame in chain([first], rest):
                    video.write(np.asarray(frame))
        elif path.suffix == ".gif":
            images = _in_lasting_palettes(chain([first], rest))
            next(images).save(scratch, append_images=images, **animation)
        else:
            # Without key frames (kmax=0), each frame holds only what has changed.
            first.save(scratch, append_images=rest, quality=72, method=4, kmin=0, kmax=0, **animation)


def _in_lasting_palettes(frames: Iterable[Image.Image]) -> Iterator[Image.Image]:
    """Keep a palette until the scene changes, since a GIF can skip only pixels that stay exactly alike."""
    scene = palette = None
    for frame in frames:
        if scene is None or max(ImageStat.Stat(ImageChops.difference(frame, scene)).mean) > _NEW_SCENE:
            # The spare entry marks the pixels to skip.
            scene, palette = frame, frame.quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=2)
        yield frame.quantize(palette=palette, dither=Image.Dither.NONE)
