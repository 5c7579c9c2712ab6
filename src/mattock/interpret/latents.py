"""Linear probes of a world model's state, along real episodes, against what the engine knows."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from mattock import checks
from mattock.interpret.probes import Probe, fit_probes
from mattock.interpret.resampling import Floats
from mattock.interpret.samples import TREES, Moment, Sample, collect_sample, target_names
from mattock.interpret.specimen import NotApplicable, Specimen
from mattock.learn.dreamer.imagination import Imagination
from mattock.world import World

PARTS = "memory", "latents"
_OF_THE_PLAYER = "pitch", "aiming", "speed", "digging"
_LEAST_EXCEPTIONS = 10  # frames that differ from the usual value, in each half of the worlds


def probe_state(
    specimen: Specimen, target: str = TREES, *, worlds: int = 64, controls: int = 5, seed: int = 0
) -> dict[str, dict[str, Probe]]:
    """By quantity, for the recurrent "memory" and for the discrete "latents".

    The quantities are the "bearing" and the log "distance" of the nearest target in view, the "pitch",
    "aiming" at a target within reach, the "speed" over the ground, and how far "digging" has got.
    One that hardly varies in these episodes is left out.
    """
    networks = [specimen._require_world_model()]
    specimen._require_ground_truth()
    for blank in range(checks.integer("controls", controls, 1, 100)):
        networks.append(specimen.untrained(blank)._require_world_model())
    names, imaginations = target_names(specimen, target), list[Imagination]()
    states: list[list[tuple[Tensor, Tensor]]] = []
    truths: list[tuple[float, ...]] = []

    def follow(moment: Moment) -> None:
        for imagination in imaginations:
            imagination.watch(moment.actions, moment.observations, moment.starts)
        if not imaginations:
            imaginations.extend(Imagination(network, moment.observations) for network in networks)
        if moment.is_kept:
            states.append([each.state for each in imaginations])
            truths.extend(truth for world in moment.worlds for truth in _truths_in(world, names))

    sample = collect_sample(specimen, target, worlds=worlds, seed=seed, _on_step=follow)
    features = [[torch.cat(part) for part in zip(*each, strict=True)] for each in zip(*states, strict=True)]
    of_the_player = dict(zip(_OF_THE_PLAYER, np.array(truths).T, strict=True))
    probes = _probe(features, _places_of_target(sample), sample) | _probe(features, of_the_player, sample)
    if not probes:
        raise NotApplicable("nothing that could be probed for varies in its episodes")
    return probes


def _truths_in(world: World, targets: Sequence[str]) -> list[tuple[float, ...]]:
    truths: list[tuple[float, ...]] = []
    for player in world.players:
        (east, _, south), aimed_at = player.velocity, player.target
        is_aiming = aimed_at is not None and world.block(aimed_at) in targets
        truths.append((player.pitch, is_aiming, math.hypot(east, south), player._state.digging.progress))
    return truths


def _places_of_target(sample: Sample) -> dict[str, Floats]:
    try:
        bearings, distances = sample.nearest
    except NotApplicable:
        return {}
    return {"bearing": bearings, "distance": np.log(distances)}


def _probe(
    features: list[list[Tensor]], truths: dict[str, Floats], sample: Sample
) -> dict[str, dict[str, Probe]]:
    """`features` has each part for each model, the trained one first. The truths are NaN in the same rows."""

    def varies(values: Floats) -> bool:
        halves = (values[half & np.isfinite(values)] for half in (sample.held_out, ~sample.held_out))
        return all((np.abs(half - np.median(half)) > 1e-6).sum() >= _LEAST_EXCEPTIONS for half in halves)

    if not (names := [name for name, values in truths.items() if varies(values)]):
        return {}
    targets = np.stack([truths[name] for name in names], axis=1)
    known: Any = np.isfinite(targets[:, 0])
    split = targets[known], sample.worlds[known], sample.held_out[known]
    trained, *blanks = ([fit_probes(part[known], *split) for part in model] for model in features)
    return {
        name: {
            part: Probe(trained[at][column], tuple(blank[at][column].value for blank in blanks))
            for at, part in enumerate(PARTS)
        }
        for column, name in enumerate(names)
    }
