"""Turns screenshots and recordings into the images that a policy's env would have given it."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from mattock.envs.frames import Pixels, in_gray, push_frame
from mattock.envs.options import EnvOptions
from mattock.errors import InputError
from mattock.recording import Recording
from mattock.recording.pixels import unstacked, video_for

MAX_BYTES = 2**32


def images_of(source: Any, options: EnvOptions) -> Pixels:
    """A batch. Each picture is the first frame of an episode, and a recording is a whole one."""
    if isinstance(source, str | os.PathLike) and Path(source).is_dir():
        source = Recording(source)
    if isinstance(source, Recording):
        return _of_recording(source, options)
    is_several = isinstance(source, list | tuple) or (isinstance(source, np.ndarray) and source.ndim == 4)
    if is_several and not len(source):
        raise InputError("there are no pictures to see")
    if is_several:
        return np.concatenate([images_of(each, options) for each in source])
    return np.tile(_fitted(_picture_of(source), options), options.frame_stack)[None]


def _picture_of(source: Any) -> Image.Image:
    if isinstance(source, str | os.PathLike):
        try:
            with Image.open(source) as image:
                return ImageOps.exif_transpose(image)
        except (UnidentifiedImageError, OSError, Image.DecompressionBombError) as error:
            raise InputError(
                f"cannot read {source} as a picture: {getattr(error, 'strerror', None) or error}"
            ) from None
    if isinstance(source, Image.Image):
        return source
    pixels = np.asarray(source)
    channels = pixels.shape[2] if pixels.ndim == 3 else 1
    if pixels.dtype != np.uint8 or pixels.ndim not in (2, 3) or channels > 4 or not pixels.size:
        raise InputError(
            "a picture must be a file, a PIL image, or uint8 of shape (height, width) or (height, width, 1 "
            "to 4), "
            f"not {pixels.dtype} of shape {pixels.shape}"
        )
    return Image.fromarray(pixels.reshape(pixels.shape[:2]) if channels == 1 else pixels)


def _fitted(image: Image.Image, options: EnvOptions) -> Pixels:
    """The env's field of view is vertical, so a wider picture loses its sides and is not squeezed."""
    if image.mode.startswith("I;16") or (
        image.mode == "I" and np.asarray(image).max() > 255
    ):  # 16 bits, which `convert` would clip
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    frame = np.asarray(ImageOps.fit(image.convert("RGBA").convert("RGB"), options.size, Image.Resampling.BOX))
    return in_gray(frame) if options.gray else frame


def _of_recording(recording: Recording, options: EnvOptions) -> Pixels:
    """A person's recording has a frame for each tick, of which the policy would have seen only some."""
    stride = max(round(options.frame_skip * recording.fps / 20), 1)
    shape = options.size[1], options.size[0], (1 if options.gray else 3) * options.frame_stack
    count = len(recording) // stride + 1
    if count * np.prod(shape) > MAX_BYTES:
        raise InputError(
            f"{recording.path} would take over {MAX_BYTES // 2**30} GB; pass some of its frames instead"
        )
    images = np.zeros((count, *shape), np.uint8)
    for index, frame in enumerate(_newest_frames(recording, options, stride)):
        images[index] = images[index - 1]
        push_frame(images[index], _fitted(_picture_of(frame), options), is_first=index == 0)
    return images


def _newest_frames(recording: Recording, options: EnvOptions, stride: int) -> Iterator[Pixels]:
    """From the observations if they are as the policy's, since a view has a HUD and is drawn differently."""
    space: Any = recording.observation_space
    shape = getattr(space.get("image") if hasattr(space, "get") else space, "shape", None) or ()
    was_gray = bool(recording.options.get("gray"))
    is_alike = len(shape) == 3 and shape[1::-1] == options.size and (options.gray or not was_gray)
    if not (is_alike or recording.has_frames):
        raise InputError(f"{recording.path} has no frames")
    if not is_alike:
        yield from map(recording.picture, range(0, len(recording) + 1, stride))
        return
    for start in range(0, len(recording) + 1, 64 * stride):
        observed = recording.observations(start, min(start + 64 * stride, len(recording) + 1))
        for stack in (observed["image"] if isinstance(observed, dict) else observed)[::stride]:
            yield list(unstacked(video_for(stack.shape, was_gray), stack))[-1]
