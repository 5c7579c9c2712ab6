"""Builds the user's own module, and holds it to its contract: observations in, features out.

One whose constructor also takes the `action_space` returns scores too, which are added to the logits.
"""

import inspect
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import torch
from gymnasium import Space
from torch import Tensor, nn

from mattock.errors import InputError
from mattock.learn.actions import count_options
from mattock.learn.devices import upload
from mattock.learn.spaces import Leaf, bounds, join, leaf_spaces
from mattock.loading import load_object

_TRIAL_BATCH = 5  # An unlikely size for any other axis.


class OwnNetwork(nn.Module):
    """The module that `source` builds from the observation space. One trial batch finds its `width`."""

    def __init__(self, source: str, space: Space[Any], action_space: Space[Any]) -> None:
        super().__init__()
        self._source, self._space = source, space
        self._dtypes = [_dtype_of(leaf) for leaf in leaf_spaces(space)]
        self.module, gives_scores = _build(source, space, action_space)
        self._options = count_options(action_space) if gives_scores else None
        self.width = 0
        self.eval()  # The trial must not move BatchNorm's statistics.
        with torch.no_grad():
            self.width = self([_trial_batch(leaf) for leaf in leaf_spaces(space)])[0].shape[1]

    def forward(self, inputs: Sequence[Tensor]) -> tuple[Tensor, Tensor | None]:
        # Copies, so that `image /= 255` cannot spoil the stored rollout.
        tensors = [
            array.to(array.dtype if array.requires_grad else dtype, copy=True)  # bytes have no gradient
            for array, dtype in zip(inputs, self._dtypes, strict=True)
        ]
        observations = join(self._space, iter(tensors))
        try:
            features = self.module(observations)
        except Exception as error:
            error.add_note(f"{self._source} was given {_sketch(observations)}")
            raise
        batch, scores = len(inputs[0]), None
        if self._options is not None:
            is_pair = isinstance(features, tuple) and len(features) == 2
            if not is_pair or getattr(features[1], "shape", None) != (batch, self._options):
                raise InputError(
                    f"{self._source} takes the action_space, so it must return features and scores of shape "
                    f"({batch}, {self._options}), not {_sketch(features)}"
                )
            features, scores = features[0], features[1].float()
        if not (
            isinstance(features, Tensor)
            and features.is_floating_point()
            and features.ndim == 2
            and features.shape[1] > 0
            and features.shape == (batch, self.width or features.shape[1])
        ):
            raise InputError(
                f"{self._source} must return floats of shape ({batch}, {self.width or 'features'}) "
                f"for a batch of {batch}, not {_sketch(features)}"
            )
        return features, scores


def _build(source: str, space: Space[Any], action_space: Space[Any]) -> tuple[nn.Module, bool]:
    factory = load_object(source)
    usage = f"{source} must be a torch.nn.Module class with `__init__(self, observation_space)`"
    extra = {}
    try:
        with suppress(ValueError):  # Compiled callables may have no signature.
            signature = inspect.signature(factory)
            extra = {"action_space": action_space} if "action_space" in signature.parameters else {}
            signature.bind(space, **extra)
    except TypeError:
        raise InputError(usage) from None
    if isinstance(factory, nn.Module) or not isinstance(module := factory(space, **extra), nn.Module):
        raise InputError(usage)
    return module, bool(extra)


def _dtype_of(leaf: Leaf) -> torch.dtype:
    if leaf.dtype == np.uint8:
        return torch.uint8
    return torch.int64 if np.issubdtype(leaf.dtype, np.integer) else torch.float32


def _trial_batch(leaf: Leaf) -> Tensor:
    return upload(np.stack([np.clip(0, *bounds(leaf))] * _TRIAL_BATCH), torch.device("cpu"))


def _sketch(value: object) -> str:
    if isinstance(value, Tensor):
        return f"{str(value.dtype).removeprefix('torch.')} of shape {tuple(value.shape)}"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key!r}: {_sketch(part)}" for key, part in value.items()) + "}"
    if isinstance(value, tuple):
        return "(" + ", ".join(map(_sketch, value)) + ")"
    return type(value).__name__
