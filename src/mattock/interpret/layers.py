"""Finds the layers of a network by watching one call of it, and names them."""

from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

_ACTIVATIONS = nn.ReLU, nn.LeakyReLU, nn.ELU, nn.GELU, nn.SiLU, nn.Tanh, nn.Sigmoid, nn.Mish
_BETWEEN = nn.BatchNorm1d, nn.BatchNorm2d, nn.LayerNorm, nn.GroupNorm, nn.Dropout


@dataclass(frozen=True)
class Layer:
    """`module` gives its activations. Those of a convolution are (units, height, width)."""

    name: str
    module: nn.Module
    shape: tuple[int, ...]
    source: nn.Module  # the convolution or the dense layer before the activation function

    @property
    def is_map(self) -> bool:
        return len(self.shape) == 3

    @property
    def units(self) -> int:
        return self.shape[0 if self.is_map else -1]


class Anatomy(NamedTuple):
    layers: dict[str, Layer]  # conv1, conv2, ..., dense1, ...
    modules: dict[str, Layer]  # everything else that gave a batch, by its path
    actor: nn.Linear | None
    critic: nn.Linear | None
    heads_share_features: bool


class _Call(NamedTuple):
    path: str
    module: nn.Module
    input: Any
    output: Tensor


def dissect(
    network: nn.Module, run: Callable[[], object], batch: int, actions: int | None, examined: tuple[str, ...]
) -> Anatomy:
    """Only a module whose path begins with one of `examined` can be a layer."""
    calls: list[_Call] = []
    with ExitStack() as hooks, torch.no_grad():
        for path, module in network.named_modules():

            def note(module: nn.Module, inputs: Any, output: Any, path: str = path) -> None:
                if path and isinstance(output, Tensor) and output.ndim > 1 and len(output) == batch:
                    calls.append(_Call(path, module, inputs[0] if inputs else None, output))

            hooks.enter_context(module.register_forward_hook(note))
        run()
    # A module that is called twice has no one activation.
    times = Counter(call.module for call in calls)
    calls = [call for call in calls if times[call.module] == 1 and call.output.is_floating_point()]
    weighted = [
        call
        for call in calls
        if isinstance(call.module, nn.Conv2d | nn.Linear) and call.path.startswith(examined)
    ]
    ends = [
        call.module
        for call in weighted
        if isinstance(call.module, nn.Linear) and _activated(call, calls) is call
    ]
    actor, critic = (
        next((end for end in reversed(ends) if end.out_features == width), None) for width in (actions, 1)
    )

    layers, counts = {}, Counter[str]()
    for call in weighted:
        if (
            call.module not in (actor, critic)
            and call.output.ndim == (4 if isinstance(call.module, nn.Conv2d) else 2)
            and call.path != "actor.linear"
        ):
            kind, last = "conv" if call.output.ndim == 4 else "dense", _activated(call, calls)
            counts[kind] += 1
            name = f"{kind}{counts[kind]}"
            layers[name] = Layer(name, last.module, tuple(last.output.shape[1:]), call.module)
    modules = {
        call.path: Layer(call.path, call.module, tuple(call.output.shape[1:]), call.module) for call in calls
    }
    read = [call.input for call in weighted if call.module in (actor, critic)]
    return Anatomy(layers, modules, actor, critic, len(read) == 2 and torch.equal(*read))


def _activated(call: _Call, calls: list[_Call]) -> _Call:
    """The activation function that this call's output goes through, if it is a module; or the last before."""
    current = call
    for later in calls:
        if later.input is current.output and isinstance(later.module, _ACTIVATIONS):
            return later
        if later.input is current.output and isinstance(later.module, _BETWEEN):
            current = later
    return current
