"""The measurements that several findings share, each made once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from mattock.interpret.samples import TREES, Sample, collect_sample, telling_frames
from mattock.interpret.specimen import NotApplicable, Specimen
from mattock.interpret.staging import TargetSweep, sweep_target
from mattock.interpret.units import UnitScores, score_units

SHOWN_FRAMES = 6


@dataclass
class Study:
    specimen: Specimen
    target: str
    episodes: int
    seed: int

    @property
    def thing(self) -> str:
        name = self.target.partition("[")[0].replace("_", " ")
        return "tree" if self.target == TREES else name[1:].removesuffix("s") if name[0] == "#" else name

    @property
    def a_thing(self) -> str:
        return f"{'an' if self.thing[0] in 'aeiou' else 'a'} {self.thing}"

    @cached_property
    def sample(self) -> Sample:
        return collect_sample(self.specimen, self.target, seed=self.seed)

    @cached_property
    def shown(self) -> NDArray[np.intp]:
        return telling_frames(self.sample, SHOWN_FRAMES)

    @cached_property
    def sweep(self) -> TargetSweep:
        return sweep_target(self.specimen, self.target)

    @cached_property
    def scores(self) -> dict[str, UnitScores]:
        self.specimen._require_ground_truth()
        if not self.specimen.layers:
            raise NotApplicable("the network has no hidden convolution or dense layer")
        return score_units(self.specimen, self.sample)

    @cached_property
    def best_map(self) -> UnitScores:
        """The convolution whose first unit scores highest on the worlds that are not held out."""
        maps = [each for layer, each in self.scores.items() if self.specimen._layer(layer).is_map]
        if not maps:
            raise NotApplicable("the network has no convolution")
        return max(maps, key=lambda each: each.promise)
