"""Linear probes: can where the nearest target is be read off a layer?"""

from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from mattock import checks
from mattock.experiments.intervals import Estimate
from mattock.interpret.resampling import Floats, estimate, sums_by_world
from mattock.interpret.samples import Sample
from mattock.interpret.specimen import Specimen, rows_of

_PENALTIES = 10.0 ** np.arange(-3, 2.1, 0.5)  # as shares of the features' total variance
_FOLDS = 4
_MARGIN = 0.05


@dataclass(frozen=True)
class Probe:
    """R² on held-out worlds: 1 is exact, and 0 is no better than the mean."""

    score: Estimate
    controls: tuple[float, ...]  # of untrained networks

    @property
    def is_learned(self) -> bool:
        return self.score.low > max(*self.controls, 0) + float(np.ptp(self.controls)) + _MARGIN


def fit_probes(
    features: Tensor, targets: Floats, worlds: NDArray[np.intp], held_out: NDArray[np.bool_]
) -> list[Estimate]:
    """Ridge regression to each column of `targets`. The penalty is chosen by leaving out whole worlds."""
    features, tested = features.flatten(1).float(), torch.from_numpy(held_out)
    features = features - features[~tested].mean(0)
    kernel = (features @ features[~tested].T).double()
    kernel /= (scale := kernel[~tested].diagonal().mean().clamp_min(1e-20))
    wanted = torch.from_numpy(targets - targets[~held_out].mean(0))
    if features.shape[1] < (~held_out).sum():  # The same basis, from the smaller matrix.
        known = features[~tested].double() / scale.sqrt()
        strengths, directions = torch.linalg.eigh(known.T @ known)
        basis = known @ directions
    else:
        strengths, directions = torch.linalg.eigh(kernel[~tested])
        basis = directions * strengths.clamp_min(0).sqrt()
    folds = np.unique(worlds[~held_out], return_inverse=True)[1] % _FOLDS

    parts = [torch.from_numpy(folds == fold) for fold in np.unique(folds)]
    errors, weights, projected = [], [], basis.T @ wanted[~tested]
    for penalty in _PENALTIES:
        scaled = basis / (strengths + penalty)
        residuals = wanted[~tested] - scaled @ projected
        weights.append(residuals / penalty)
        # What a fit without a fold would miss it by, found without making that fit.
        missed = [
            torch.linalg.solve(torch.eye(int(part.sum())) - scaled[part] @ basis[part].T, residuals[part])
            for part in parts
        ]
        errors.append(torch.cat(missed).square().sum(0))
    scores = []
    for column, best in enumerate(torch.stack(errors).argmin(0).tolist()):
        truth = wanted[tested, column].numpy()
        wrong = (kernel[tested] @ weights[best][:, column]).numpy() - truth
        sums = (sums_by_world(worlds[held_out], each**2) for each in (wrong, truth - truth.mean()))
        scores.append(estimate(lambda missed, total: 1 - missed / np.maximum(total, 1e-20), *sums))
    return scores


def probe_layers(specimen: Specimen, sample: Sample, *, controls: int = 5) -> dict[str, dict[str, Probe]]:
    """By layer, for the "bearing" and the logarithm of the "distance", on the frames that show the target."""
    specimen._require_ground_truth()
    bearings, distances = sample.nearest
    seen = np.isfinite(distances)
    observations, targets = (
        rows_of(sample.observations, seen),
        np.stack([bearings, np.log(distances)], 1)[seen],
    )

    def measure(subject: Specimen) -> dict[str, list[Estimate]]:
        _, cache = subject._activations(observations)
        return {
            layer: fit_probes(each, targets, sample.worlds[seen], sample.held_out[seen])
            for layer, each in cache.items()
        }

    blanks = [
        measure(specimen.untrained(seed)) for seed in range(checks.integer("controls", controls, 1, 100))
    ]
    return {
        layer: {
            name: Probe(scores[column], tuple(blank[layer][column].value for blank in blanks))
            for column, name in enumerate(("bearing", "distance"))
        }
        for layer, scores in measure(specimen).items()
    }
