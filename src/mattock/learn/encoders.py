"""Turns each array of an observation into features. The array's space decides how."""

import math

import numpy as np
import torch
from gymnasium import spaces
from torch import Tensor, nn

from mattock.learn.config import NetworkConfig
from mattock.learn.spaces import Leaf, bounds

_NATURE_LAYERS = ((8, 4), (4, 2), (3, 1))  # (kernel, stride)
_NATURE_MIN_SIDE = 36
_SMALL_LAYERS = ((3, 1), (3, 2), (3, 1))
_VECTOR_CHANNELS = 16  # A CPU convolves this many channels at once.
_MAX_FEATURE_SIDE = 12  # Larger maps are pooled, or one dense layer would hold nearly all the weights.
_MIN_MAP_SIDE = 16  # A narrower array is a table, whose neighbouring cells are unrelated.
_MAX_IDS = 1 << 16  # Integers with a wider range are quantities, not names.


def is_image(space: Leaf) -> bool:
    return isinstance(space, spaces.Box) and space.dtype == np.uint8 and len(space.shape) in (2, 3)


def ids_in(space: Leaf) -> range | None:
    """The values that it can hold, if they are names and not quantities."""
    low, high = bounds(space)
    if low.dtype.kind not in "iu" or (isinstance(space, spaces.Box) and len(space.shape) < 2):
        return None
    first, last = int(low.min()), int(high.max())
    return range(first, last + 1) if last - first < _MAX_IDS else None


def make_encoder(space: Leaf, config: NetworkConfig) -> nn.Sequential:
    """A module from a batch of `space` to `config.hidden` features, before their activation."""
    shape = space.shape or ()
    is_box = isinstance(space, spaces.Box)
    if is_image(space):
        depth = math.prod(shape[2:])
        return nn.Sequential(Pixels(config), *_convolutions(shape[0], shape[1], depth, config))

    first: nn.Module
    if ids := ids_in(space):
        first, depth = Ids(ids.start, len(ids), config.embedding), config.embedding
    else:
        first, depth = Quantities(), 1
    if is_box and len(shape) == 2 and min(shape) >= _MIN_MAP_SIDE:
        return nn.Sequential(first, *_convolutions(shape[0], shape[1], depth, config))
    return nn.Sequential(
        first,
        nn.Flatten(),
        nn.Linear(math.prod(shape) * depth, config.hidden),
        nn.ReLU(inplace=True),
        nn.Linear(config.hidden, config.hidden),
    )


def _convolutions(height: int, width: int, depth: int, config: NetworkConfig) -> list[nn.Module]:
    layers: list[nn.Module] = [ChannelsFirst()]
    plan = _NATURE_LAYERS if min(height, width) >= _NATURE_MIN_SIDE else _SMALL_LAYERS
    for channels, (kernel, stride) in zip(config.channels, plan, strict=True):
        rows, columns = min(kernel, height), min(kernel, width)
        convolution = FoldedConv2d if depth < _VECTOR_CHANNELS and columns % stride == 0 else nn.Conv2d
        layers += [convolution(depth, channels, (rows, columns), stride), nn.ReLU(inplace=True)]
        height, width, depth = (height - rows) // stride + 1, (width - columns) // stride + 1, channels
    if max(height, width) > _MAX_FEATURE_SIDE:
        height, width = min(height, _MAX_FEATURE_SIDE), min(width, _MAX_FEATURE_SIDE)
        layers.append(Pool((height, width)))
    return [*layers, nn.Flatten(), nn.Linear(height * width * depth, config.hidden)]


def _working_dtype(values: Tensor) -> torch.dtype:
    """The dtype that the next layer would cast to. Starting in it saves a pass over the largest tensor."""
    device = values.device.type
    return torch.get_autocast_dtype(device) if torch.is_autocast_enabled(device) else torch.float32


class Pixels(nn.Module):
    """Centres and scales bytes."""

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self.mean, self.scale = config.pixel_mean, config.pixel_scale

    def forward(self, pixels: Tensor) -> Tensor:
        return pixels.to(_working_dtype(pixels), copy=True).sub_(self.mean).mul_(1 / self.scale)


class Ids(nn.Module):
    """Gives each id a learned vector, since near ids need not be alike."""

    def __init__(self, first: int, count: int, width: int) -> None:
        super().__init__()
        self.first = first
        self.table = nn.Parameter(torch.randn(count, width))

    def forward(self, ids: Tensor) -> Tensor:
        rows = self.table.index_select(0, ids.flatten().long() - self.first)
        return rows.view(*ids.shape, -1)


class Quantities(nn.Module):
    """A signed logarithm: small values pass nearly unchanged, and counts and distances are tamed."""

    def forward(self, values: Tensor) -> Tensor:
        values = values.float().unsqueeze(-1)
        return values.sign() * values.abs().log1p()


class ChannelsFirst(nn.Module):
    """Relabels the axes for a convolution. Memory stays channels-last, which is faster."""

    def forward(self, maps: Tensor) -> Tensor:
        return maps.reshape(*maps.shape[:3], -1).permute(0, 3, 1, 2)


class Pool(nn.AdaptiveAvgPool2d):
    """MPS pools only by whole factors, so there the CPU does it."""

    def forward(self, maps: Tensor) -> Tensor:
        return super().forward(maps.cpu() if maps.is_mps else maps).to(maps.device)


class FoldedConv2d(nn.Conv2d):
    """An unpadded `Conv2d` that is up to twice as fast on few channels, with the same weights and result.

    It reads each stride of pixels along a row as one pixel with more channels, which fills the CPU's
    vectors. In channels-last memory that copies nothing.
    """

    def forward(self, maps: Tensor) -> Tensor:
        return nn.functional.conv2d(self._fold(maps), self._fold(self.weight), self.bias, (self.stride[0], 1))

    def _fold(self, maps: Tensor) -> Tensor:
        count, _, height, width = maps.shape
        groups = width // self.stride[1]
        pixels = maps.permute(0, 2, 3, 1)[:, :, : groups * self.stride[1]]
        return pixels.reshape(count, height, groups, -1).permute(0, 3, 1, 2)
