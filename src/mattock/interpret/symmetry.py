"""The mirror test: does the policy turn the other way when it sees the mirror image?"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from mattock.envs.observations import DRAWN
from mattock.experiments.intervals import Estimate
from mattock.interpret.resampling import Floats, estimate_correlation, estimate_mean_of_frames
from mattock.interpret.samples import Sample
from mattock.interpret.specimen import NotApplicable, Specimen

_OTHER_HAND = {"left": "right", "right": "left"}


@dataclass(frozen=True, eq=False)
class MirrorTest:
    turning: Floats  # for each frame
    mirrored: Floats  # for its mirror image
    correlation: Estimate  # of those two: -1 for a symmetric policy
    asymmetry: Estimate  # the probability that would have to move to make it symmetric: from 0 to 1
    unrelated_distance: float  # the same between the actions for unrelated frames, for scale
    bias: Estimate  # the mean turning over frames and mirror images: 0 for a symmetric policy


def _plain(keys: Mapping[str, Any], mirrored: bool) -> dict[str, Any]:
    pitch, yaw = keys.get("camera", (0, 0))
    pressed = {
        _OTHER_HAND.get(key, key) if mirrored else key: value
        for key, value in keys.items()
        if key != "camera" and value
    }
    return pressed | {"camera": (pitch, -yaw if mirrored else yaw)}


def mirror_test(specimen: Specimen, sample: Sample) -> MirrorTest:
    specimen._require_image()
    specimen._require("turning")
    parts = sample.observations if isinstance(sample.observations, dict) else {"image": sample.observations}
    if handed := parts.keys() - {*DRAWN, "inventory"}:
        raise NotApplicable(f"the policy also sees {min(handed)!r}, which has no known mirror image")
    flipped: Any = {name: part[:, :, ::-1] if name in DRAWN else part for name, part in parts.items()}
    flipped = flipped if parts is sample.observations else flipped["image"]
    runs: list[Any] = [specimen._activations(each, ())[0] for each in (sample.observations, flipped)]
    turning, mirrored = (run.turning.double().numpy() for run in runs)
    chances, in_mirror = (run.logits.softmax(1).double().numpy() for run in runs)

    table = [_plain(keys, mirrored=False) for keys in specimen._keys.values()]
    opposites = [_plain(keys, mirrored=True) for keys in specimen._keys.values()]
    order = [
        table.index(each) if each in table and each != table[at] else at for at, each in enumerate(opposites)
    ]
    distances = np.abs(chances - in_mirror[:, order]).sum(1) / 2
    unrelated = np.abs(chances - np.random.default_rng(0).permutation(chances)).sum(1) / 2

    agreement = estimate_correlation(sample.worlds, turning, mirrored)
    asymmetry = estimate_mean_of_frames(sample.worlds, distances)
    bias = estimate_mean_of_frames(sample.worlds, (turning + mirrored) / 2)
    return MirrorTest(turning, mirrored, agreement, asymmetry, float(unrelated.mean()), bias)
