"""Feature visualisation: the images that most excite a unit or an output, found by gradient ascent."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from mattock import checks
from mattock.interpret.specimen import Specimen
from mattock.interpret.units import footprints

_RATE, _SMOOTHNESS, _COLOUR, _COARSE = 0.04, 0.35, 0.3, 4


def _ascend(
    specimen: Specimen, count: int, objective: Callable[[Tensor], Tensor], steps: int
) -> NDArray[np.uint8]:
    """Images are mostly coarse, and are shaken a little, or ascent would find only noise."""
    (width, height), options = specimen.options.size, specimen.options
    generator, channels = torch.Generator().manual_seed(0), 1 if options.gray else 3
    sides = [(height, width), (-(-height // _COARSE), -(-width // _COARSE))]
    fine, coarse = (0.05 * torch.randn(count, channels, *side, generator=generator) for side in sides)
    optimizer = torch.optim.Adam([fine.requires_grad_(), coarse.requires_grad_()], _RATE, maximize=True)

    def paint() -> Tensor:
        smooth = functional.interpolate(coarse, (height, width), mode="bilinear")
        levels = smooth + _SMOOTHNESS * fine
        levels = levels.mean(1, keepdim=True).lerp(
            levels, _COLOUR
        )  # real scenes vary less in hue than in light
        return 255 * torch.sigmoid(levels).permute(0, 2, 3, 1)

    with torch.enable_grad():
        for _ in range(checks.integer("steps", steps, 1, 10_000)):
            shaken = paint().roll(torch.randint(-1, 2, (2,), generator=generator).tolist(), (1, 2))
            score = objective(shaken.repeat(1, 1, 1, options.frame_stack)).sum()
            fine.grad, coarse.grad = torch.autograd.grad(score, (fine, coarse), materialize_grads=True)
            optimizer.step()
    return np.asarray(paint().detach().round().expand(-1, -1, -1, 3), np.uint8)


def visualize_units(
    specimen: Specimen, layer: str, units: int | Sequence[int] | None = None, *, steps: int = 64
) -> NDArray[np.uint8]:
    """An RGB image for each. For a map, it is of the middle place, cropped to what that place can see."""
    specimen._require_gradients()
    found, chosen = specimen._layer(layer), specimen._units(layer, units)
    row, column = (side // 2 for side in found.shape[1:]) if found.is_map else (0, 0)

    def objective(images: Tensor) -> Tensor:
        """Before the activation function, which would give a quiet unit no gradient."""
        seen: list[Tensor] = []
        with found.source.register_forward_hook(lambda _, __, output: seen.append(output.clone())):
            specimen.run(specimen._with_images(images))
        values = (
            seen[0][:, :, row, column]
            if found.is_map
            else seen[0].reshape(len(images), -1, found.units).mean(1)
        )
        return values[range(len(chosen)), chosen]

    images = _ascend(specimen, len(chosen), objective, steps)
    rows, columns = footprints(specimen, layer)
    return images[:, rows[row].numpy() > 1e-9][:, :, columns[column].numpy() > 1e-9]


def visualize_outputs(specimen: Specimen, outputs: Sequence[str], *, steps: int = 64) -> NDArray[np.uint8]:
    """An RGB image for each of "value", "left" and "right" (the turning preference), or an action's name."""
    specimen._require_gradients()
    objectives = [specimen._objective(name) for name in ([outputs] if isinstance(outputs, str) else outputs)]

    def objective(images: Tensor) -> Tensor:
        results = specimen.run(specimen._with_images(images))
        return torch.stack([each(results)[index] for index, each in enumerate(objectives)])

    return _ascend(specimen, len(objectives), objective, steps)
