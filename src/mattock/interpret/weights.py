"""What the weights alone say: the first filters, and whether actor and critic read the same features."""

from dataclasses import dataclass

import numpy as np
from torch import nn

from mattock.interpret.resampling import Floats
from mattock.interpret.specimen import NotApplicable, Specimen

_SHUFFLES = 2000


@dataclass(frozen=True, eq=False)
class HeadAlignment:
    cosines: dict[str, float]  # of each action's weights, less the mean action's, with the critic's
    strength: float  # their root mean square
    baseline: Floats  # the same for each shuffle of the critic's weights

    @property
    def p_value(self) -> float:
        return float((1 + np.sum(self.baseline >= self.strength)) / (1 + len(self.baseline)))


def first_filters(specimen: Specimen) -> Floats:
    """As (units, height, width, 1 or 3), summed over a stack of frames: the response to a still scene."""
    specimen._require_image()
    channels = 1 if specimen.options.gray else 3
    depth = channels * specimen.options.frame_stack
    sources = [specimen._layer(name).source for name in specimen.layers]
    first = next(
        (each for each in sources if isinstance(each, nn.Conv2d) and each.in_channels == depth), None
    )
    if first is None:
        raise NotApplicable("no convolution reads the image directly")
    weights = first.weight.detach().double().numpy()
    return np.asarray(
        weights.reshape(len(weights), -1, channels, *weights.shape[2:]).sum(1).transpose(0, 2, 3, 1)
    )


def filter_makeup(filters: Floats) -> Floats:
    """For each, the share of its energy in a flat colour, and in a single edge across it.

    The rest is texture.
    """
    _, height, width, _ = filters.shape
    rows, columns = np.mgrid[:height, :width]
    waves = [
        np.ones((height, width)),
        np.cos(np.pi * (rows + 0.5) / height),
        np.cos(np.pi * (columns + 0.5) / width),
    ]
    flat, down, across = (
        np.square(np.einsum("uhwc,hw->uc", filters, wave)).sum(1) / max(np.square(wave).sum(), 1e-9)
        for wave in waves
    )
    energy = np.maximum(np.square(filters).sum((1, 2, 3)), 1e-30)
    return np.asarray(np.stack([flat, down + across], axis=1) / energy[:, None])


def head_alignment(specimen: Specimen) -> HeadAlignment:
    specimen._require("logits")
    specimen._require("values")
    actor, critic = specimen._anatomy.actor, specimen._anatomy.critic
    if actor is None or critic is None or not specimen._anatomy.heads_share_features:
        raise NotApplicable("the actor and the critic are not two dense layers over the same features")
    actions, value = actor.weight.detach().double().numpy(), critic.weight.detach().double().numpy()[0]
    actions = actions - actions.mean(0)  # adding to every logit changes nothing
    actions = actions / np.maximum(np.linalg.norm(actions, axis=1, keepdims=True), 1e-30)
    value = value / max(np.linalg.norm(value), 1e-30)
    shuffled = np.random.default_rng(0).permuted(np.tile(value, (_SHUFFLES, 1)), axis=1)
    cosines = np.vstack([value, shuffled]) @ actions.T
    strengths = np.sqrt(np.square(cosines).mean(1))
    return HeadAlignment(
        dict(zip(specimen.action_names, cosines[0].tolist(), strict=True)), float(strengths[0]), strengths[1:]
    )
