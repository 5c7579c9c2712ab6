"""Attributions, from Captum: which pixels, and which places in a unit's map, move an output."""

from typing import Any

import numpy as np
import torch
from captum.attr import IntegratedGradients, LayerGradientXActivation
from torch import Tensor

from mattock.interpret.resampling import Floats
from mattock.interpret.specimen import Specimen, rows_of

_PATH_STEPS = 24


def attribute(specimen: Specimen, observations: Any, output: str = "right") -> Floats:
    """Integrated gradients for each pixel, from a blank image in the batch's mean colour.

    `output` is as in `visualize_outputs`. A frame's attributions add up to its change from the blank's.
    """
    specimen._require_gradients()
    objective, tensors = specimen._objective(output), specimen._tensors(observations)
    images: Tensor = specimen._images_in(tensors)

    def forward(pixels: Tensor, rows: Tensor) -> Tensor:
        others = rows_of(tensors, rows) if isinstance(tensors, dict) else None
        return objective(specimen.run(specimen._with_images(pixels, others)))

    blank, rows = images.mean((0, 1, 2)).expand_as(images), torch.arange(len(images))
    attributions = IntegratedGradients(forward).attribute(
        images,
        blank,
        additional_forward_args=(rows,),
        n_steps=_PATH_STEPS,
        internal_batch_size=max(len(images), 256),
    )
    return np.asarray(attributions.detach().sum(-1), np.float64)


def turning_gradient(specimen: Specimen, observations: Any, layer: str) -> Floats:
    """Of the turning preference with respect to each of the layer's activations, for each frame."""
    specimen._require("turning")
    specimen._require_gradients()
    tensors = specimen._tensors(observations)

    def forward(pixels: Tensor) -> Any:
        return specimen.run(
            specimen._with_images(pixels, tensors if isinstance(tensors, dict) else None)
        ).turning

    method = LayerGradientXActivation(forward, specimen._layer(layer).module, multiply_by_inputs=False)
    return np.asarray(
        method.attribute(specimen._images_in(tensors).clone().requires_grad_()).detach(), np.float64
    )
