"""From a model's state back to each array of an observation. The array's space decides how."""

import math

import torch
from torch import Tensor, nn

from mattock.errors import InputError
from mattock.learn.dreamer.config import ModelSize
from mattock.learn.dreamer.layers import dense, symexp, symlog
from mattock.learn.encoders import ids_in, is_image
from mattock.learn.spaces import Leaf

_PATCH = 4  # The last layer draws squares of this side: a CPU is slow at convolutions onto three channels.
_CELL = 4 * _PATCH  # pixels along a cell of the first map, which is doubled twice
_MOST_LOGITS = 1 << 17
_COLOUR_SAMPLES = 10_000
_MOST_COLOUR_WEIGHT = 20.0


class Decoder(nn.Module):
    """Takes (batch, features)."""

    def loss(self, features: Tensor, observed: Tensor) -> Tensor:
        """Summed over an observation, and averaged over the batch."""
        raise NotImplementedError

    def predict(self, features: Tensor) -> Tensor:
        """In the observation's own shape and units, but neither rounded nor clipped."""
        raise NotImplementedError


def make_decoder(space: Leaf, features: int, size: ModelSize) -> Decoder:
    shape = space.shape or ()
    if is_image(space):
        return ImageDecoder(shape, features, size)
    if (ids := ids_in(space)) is None:
        return QuantityDecoder(shape, features, size)
    if math.prod(shape) * len(ids) > _MOST_LOGITS:
        raise InputError(
            f"a world model cannot predict {math.prod(shape):,} ids of {len(ids):,} kinds each; "
            "observe less, such as with --set observe=image,state"
        )
    return IdDecoder(shape, ids, features, size)


class ImageDecoder(Decoder):
    def __init__(self, shape: tuple[int, ...], features: int, size: ModelSize) -> None:
        super().__init__()
        self._shape, self._depth = shape, math.prod(shape[2:])
        self._cells = math.ceil(shape[0] / _CELL), math.ceil(shape[1] / _CELL)
        width = size.channels[0]
        self.hidden = dense(features, size.hidden)
        self.spread = nn.Linear(size.hidden, math.prod(self._cells) * 4 * width)
        self.enlarge = nn.Sequential(
            nn.ReLU(),
            nn.ConvTranspose2d(4 * width, 2 * width, 4, 2, 1),
            nn.ReLU(inplace=True),
            nn.ConvTranspose2d(2 * width, width, 4, 2, 1),
            nn.LeakyReLU(0.2, inplace=True),
        ).to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.patches = nn.Linear(width, _PATCH * _PATCH * self._depth)
        nn.init.constant_(self.patches.bias, 0.4)

    def loss(self, features: Tensor, observed: Tensor) -> Tensor:
        """The squared error of colours from 0 to 1, once they are stretched by `colour_contrast`."""
        maps, stretch = self._maps(features), colour_contrast(observed.reshape(-1, self._depth))
        count, rows, columns, _ = maps.shape
        if (rows * _PATCH, columns * _PATCH) != self._shape[:2]:
            errors = (self._as_image(self.patches(maps)) - observed / 255).reshape(-1, self._depth)
            return (errors @ stretch).square().sum() / count
        # The same, but it rearranges bytes and stretches weights, to spare passes over the largest tensors.
        stretch = torch.block_diag(*[stretch] * _PATCH**2)  # type: ignore[no-untyped-call]
        drawn = nn.functional.linear(maps, stretch.T @ self.patches.weight, self.patches.bias @ stretch)
        wanted = observed.reshape(count, rows, _PATCH, columns, -1).transpose(2, 3).reshape_as(drawn)
        return nn.functional.mse_loss(drawn, wanted.float() @ (stretch / 255), reduction="sum") / count

    def predict(self, features: Tensor) -> Tensor:
        return self._as_image(self.patches(self._maps(features))) * 255

    def _maps(self, features: Tensor) -> Tensor:
        """As (batch, rows, columns, channels), with a place for each patch."""
        maps = self.spread(self.hidden(features)).view(len(features), *self._cells, -1)
        enlarged: Tensor = self.enlarge(maps.permute(0, 3, 1, 2))
        return enlarged.permute(0, 2, 3, 1)

    def _as_image(self, patches: Tensor) -> Tensor:
        count, rows, columns, _ = patches.shape
        pixels = patches.reshape(count, rows, columns, _PATCH, -1).transpose(2, 3)
        whole = pixels.reshape(count, rows * _PATCH, columns * _PATCH, self._depth)
        return whole[:, : self._shape[0], : self._shape[1]].reshape(count, *self._shape)


def colour_contrast(pixels: Tensor) -> Tensor:
    """A matrix that stretches the directions in which these (pixels, channels) vary little.

    Plain squared error is nearly all brightness, and a small model would not tell a trunk from its leaves.
    """
    some = pixels[:: 1 + len(pixels) // _COLOUR_SAMPLES].cpu().double()
    centred = some - some.mean(0)
    variances, directions = torch.linalg.eigh(centred.T @ centred / len(some) + torch.eye(some.shape[1]))
    gains = (variances[-1] / variances).clamp_max(_MOST_COLOUR_WEIGHT).sqrt()
    stretch: Tensor = (directions * gains).float().to(pixels.device)
    return stretch


class QuantityDecoder(Decoder):
    def __init__(self, shape: tuple[int, ...], features: int, size: ModelSize) -> None:
        super().__init__()
        self._shape = shape
        self.layers = nn.Sequential(
            dense(features, size.hidden, size.layers), nn.Linear(size.hidden, math.prod(shape))
        )

    def loss(self, features: Tensor, observed: Tensor) -> Tensor:
        errors: Tensor = self.layers(features) - symlog(observed.float()).reshape(len(features), -1)
        return errors.square().sum(-1).mean()

    def predict(self, features: Tensor) -> Tensor:
        return symexp(self.layers(features)).view(len(features), *self._shape)


class IdDecoder(Decoder):
    def __init__(self, shape: tuple[int, ...], ids: range, features: int, size: ModelSize) -> None:
        super().__init__()
        self._shape, self._ids = shape, ids
        self.layers = nn.Sequential(
            dense(features, size.hidden, size.layers), nn.Linear(size.hidden, math.prod(shape) * len(ids))
        )

    def loss(self, features: Tensor, observed: Tensor) -> Tensor:
        logits = self.layers(features).view(-1, len(self._ids))
        chosen = observed.flatten().long() - self._ids.start
        return nn.functional.cross_entropy(logits, chosen, reduction="sum") / len(features)

    def predict(self, features: Tensor) -> Tensor:
        logits: Tensor = self.layers(features).view(len(features), *self._shape, len(self._ids))
        return logits.argmax(-1) + self._ids.start
