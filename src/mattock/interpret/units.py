"""Scores every unit against what the renderer says is in its part of the picture."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from mattock import checks
from mattock.experiments.intervals import Estimate
from mattock.interpret.resampling import Floats, correlation, resampled, sums_by_world
from mattock.interpret.samples import Sample, pictures_of
from mattock.interpret.specimen import Specimen

LEAST_CORRELATION = 0.5  # of a unit that is called a detector
_OTHER_LABELS = 4


@dataclass(frozen=True, eq=False)
class UnitScores:
    """For each unit of a layer and each concept, the correlation on held-out worlds.

    The target comes first.
    """

    layer: str
    concepts: tuple[str, ...]
    correlations: Floats  # (units, concepts)
    intervals: Floats  # (units, 2), for the target
    ranking: tuple[int, ...]  # by the target, on the other worlds
    promise: float  # the score there of the first in that ranking
    controls: tuple[float, ...]  # the held-out score of each untrained network's first in that ranking

    def score(self, unit: int) -> Estimate:
        return Estimate(float(self.correlations[unit, 0]), *self.intervals[unit].tolist())

    @property
    def detectors(self) -> list[int]:
        """Those that score at least 0.5, with their whole interval above every control."""
        return [
            unit
            for unit in self.ranking
            if self.correlations[unit, 0] >= LEAST_CORRELATION
            and self.intervals[unit, 0] > max(self.controls)
        ]


def footprints(specimen: Specimen, layer: str) -> tuple[Tensor, Tensor]:
    """How much each row of a layer draws on each row of the image, and the same for columns.

    It is found by disturbing each line for an untrained copy, so it depends on the architecture alone.
    """
    blank, shape = specimen.untrained(), specimen._layer(layer).shape
    width, height = specimen.options.size
    if len(shape) != 3:
        return torch.full((1, height), 1 / height), torch.full((1, width), 1 / width)
    images_shape = specimen._images_in(specimen._setting.example).shape[1:]
    first, second = 255 * torch.rand(2, 2, *images_shape, generator=torch.Generator().manual_seed(0))

    def respond(images: Tensor) -> Tensor:
        maps: list[Tensor] = []
        with blank._layer(layer).source.register_forward_hook(lambda _, __, out: maps.append(out.clone())):
            blank.run_with_cache(blank._with_images(images), ())
        return maps[0]

    usual, sides = respond(first), []
    for axis, across in (1, 3), (2, 2):
        changes = []
        for line in torch.arange(first.shape[axis])[:, None]:
            disturbed = first.index_copy(axis, line, second.index_select(axis, line))
            changes.append((respond(disturbed) - usual).abs().sum((0, 1, across)))
        weights = torch.stack(changes, dim=1) + 1e-20
        sides.append(weights / weights.sum(1, keepdim=True))
    return sides[0], sides[1]


def _concepts(specimen: Specimen, sample: Sample) -> dict[str, Tensor]:
    """Maps over each frame: the target, the commonest other labels, nearness and brightness."""
    maps = {sample.target: sample.target_pixels}
    assert sample.labels is not None and sample.depth is not None
    counts = np.bincount(sample.labels[~sample.target_pixels])
    for label in np.argsort(-counts)[: min(_OTHER_LABELS, np.count_nonzero(counts))]:
        maps["sky" if label == 0 else sample.label_names[label]] = sample.labels == label
    brightness = pictures_of(specimen, sample.observations).mean(axis=-1, dtype=np.float32)
    amounts = {"nearness": -np.log(np.maximum(sample.depth, 0.1)), "brightness": brightness}
    return {name: torch.from_numpy(values) for name, values in (maps | amounts).items()}


def _sums(activations: Tensor, truth: Tensor, sample: Sample) -> list[Floats]:
    """For `correlation`, by world.

    Each place is centred, or "trees are in the middle" would count as seeing one.
    """
    units = activations.reshape(len(truth), activations.shape[1], -1)
    units = units - units.mean(0)
    parts = units @ truth.transpose(1, 2), units.square().sum(2)[:, :, None], truth.square().sum(2)[:, None]
    return [sums_by_world(sample.worlds, part.numpy()) for part in parts]


def score_units(specimen: Specimen, sample: Sample, *, controls: int = 8) -> dict[str, UnitScores]:
    """A unit of a map is compared with its own patch of each frame, and a dense one with the whole frame."""
    specimen._require_ground_truth()
    concepts, truths = _concepts(specimen, sample), {}
    for layer in specimen.layers:
        rows, columns = footprints(specimen, layer)
        truth = torch.stack(
            [(rows @ maps.float() @ columns.T).flatten(1) for maps in concepts.values()], dim=1
        )
        truths[layer] = truth - truth.mean(0)
    is_held_out = sums_by_world(sample.worlds, sample.held_out) > 0

    def measure(subject: Specimen, concept_count: int) -> dict[str, tuple[list[Floats], Floats]]:
        _, cache = subject._activations(sample.observations)
        measured = {}
        for layer, truth in truths.items():
            sums = _sums(cache[layer], truth[:, :concept_count], sample)
            chosen_by = correlation(*(part[~is_held_out].sum(0) for part in sums))[:, 0]
            measured[layer] = [part[is_held_out] for part in sums], chosen_by
        return measured

    blanks = [
        measure(specimen.untrained(seed), 1) for seed in range(checks.integer("controls", controls, 1, 100))
    ]
    scores = {}
    for layer, (sums, chosen_by) in measure(specimen, len(concepts)).items():
        values, lows, highs = resampled(correlation, *sums)
        best = [
            correlation(*(part.sum(0) for part in held))[others.argmax(), 0]
            for held, others in (each[layer] for each in blanks)
        ]
        ranking = np.argsort(-chosen_by, kind="stable").tolist()
        intervals = np.stack([lows[:, 0], highs[:, 0]], axis=1)
        scores[layer] = UnitScores(
            layer,
            tuple(concepts),
            values,
            intervals,
            tuple(ranking),
            float(chosen_by.max()),
            tuple(map(float, best)),
        )
    return scores
