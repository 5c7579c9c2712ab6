"""Arrays of pixels to H.264 packets and back."""

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import Any

import av
import numpy as np
from av.video.frame import PictureType
from av.video.reformatter import VideoReformatter
from gymnasium import Space, spaces
from numpy.typing import NDArray

from mattock.recording.format import Key, Video

Pixels = NDArray[np.uint8]

QUICK = {"preset": "ultrafast", "tune": "zerolatency", "threads": "1"}  # each frame's packet comes at once

_IMAGE_NAMES = ("image", "pov", "rgb", "pixels", "screen")
# Smaller arrays are often maps of ids, which must not be blurred, and they cost little to keep exactly.
_LEAST_SIDE = 32
_MOST_SIDE = 8192


def image_key(leaves: dict[Key, Space[Any]]) -> Key | None:
    """The part of an observation that is pixels: all of it, or the part with an image's usual name."""
    for key in (), *((name,) for name in _IMAGE_NAMES):
        box = leaves.get(key)
        if not isinstance(box, spaces.Box) or box.dtype != np.uint8:
            continue
        if (box.high == 255).all() and (len(box.shape) in (2, 3) or box.shape[3:] in ((1,), (3,))):
            return key
    return None


def video_for(shape: tuple[int, ...], gray: bool = False) -> Video:
    """`gray` tells a stack of three gray images from one in colour."""
    stack_first = len(shape) == 4 or (len(shape) == 3 and shape[0] < _LEAST_SIDE <= shape[2])
    coloured = len(shape) == 3 + stack_first and shape[-1] % 3 == 0 and not gray
    return Video(shape, 3 if coloured else 1, stack_first)


def suits_video(video: Video) -> bool:
    stack, height, width = _sides(video)
    return min(height, width) >= _LEAST_SIDE and max(stack * height, width) <= _MOST_SIDE


def _sides(video: Video) -> tuple[int, int, int]:
    height, width = video.shape[video.stack_first :][:2]
    return math.prod(video.shape) // max(height * width * video.channels, 1), height, width


def unstacked(video: Video, array: Pixels) -> Pixels:
    """A view with the axes (stack, height, width, colours)."""
    stack, height, width = _sides(video)
    if video.stack_first:
        return array.reshape(stack, height, width, video.channels)
    return array.reshape(height, width, stack, video.channels).transpose(2, 0, 1, 3)


def as_frame(picture: Pixels) -> av.VideoFrame:
    """From (height, width, 1 or 3). An odd side repeats its edge, as H.264's usual colours come in pairs."""
    height, width, colours = picture.shape
    if height % 2 or width % 2:
        picture = np.pad(picture, ((0, height % 2), (0, width % 2), (0, 0)), "edge")
    if colours == 1:
        return av.VideoFrame.from_ndarray(np.ascontiguousarray(picture[..., 0]), "gray")
    return av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), "rgb24")


def frame_rate(fps: float) -> Fraction:
    return Fraction(fps).limit_denominator(1001)


class Encoder:
    def __init__(self, video: Video, fps: float, lossless: bool) -> None:
        stack, height, width = _sides(video)
        exact_colours = lossless and video.channels == 3
        codec: Any = av.CodecContext.create("libx264rgb" if exact_colours else "libx264", "w")
        codec.width, codec.height = width + width % 2, stack * height + stack * height % 2
        codec.pix_fmt = "gray" if video.channels == 1 else "rgb24" if lossless else "yuv420p"
        codec.framerate, codec.time_base = frame_rate(fps), 1 / frame_rate(fps)
        codec.options = QUICK | {"forced-idr": "1"} | ({"qp": "0"} if lossless else {"crf": "18"})
        self._video, self._codec, self._converter, self._frames = video, codec, VideoReformatter(), 0

    def encode(self, array: Pixels, key_frame: bool) -> bytes:
        images = unstacked(self._video, array)
        frame = as_frame(images.reshape(-1, *images.shape[2:]))
        frame = self._converter.reformat(frame, format=self._codec.pix_fmt, threads=1)
        frame.pts, frame.pict_type = self._frames, PictureType.I if key_frame else PictureType.NONE
        self._frames += 1
        (packet,) = self._codec.encode(frame)
        return bytes(packet)


def decode(video: Video, packets: Iterable[bytes], out: Pixels) -> None:
    """Fill `out` with the last frames of the packets, the first of which is a key frame."""
    frames = list(_frames(packets))[-len(out) :]
    (stack, height, width), converter = _sides(video), VideoReformatter()
    for frame, array in zip(frames, out, strict=True):
        if video.channels == 3:
            picture = converter.reformat(frame, format="rgb24", threads=1).to_ndarray()
        else:  # the plane as it is, since a conversion would rescale its range
            plane: Any = frame.planes[0]
            picture = np.frombuffer(plane, np.uint8).reshape(-1, plane.line_size)
        images = unstacked(video, array)
        images[:] = picture[: stack * height, :width].reshape(images.shape)


def _frames(packets: Iterable[bytes]) -> Iterator[av.VideoFrame]:
    codec = av.CodecContext.create("h264", "r")
    codec.thread_count = 1
    for packet in packets:
        yield from codec.decode(av.Packet(packet))
    yield from codec.decode(None)
