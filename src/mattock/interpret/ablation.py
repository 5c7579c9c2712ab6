"""Does the policy need these units? Whole episodes without them, against as many others."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mattock import checks
from mattock.errors import InputError
from mattock.experiments.evaluation import evaluate
from mattock.experiments.intervals import Estimate, estimate_score
from mattock.interpret.resampling import Floats, estimate_mean
from mattock.interpret.samples import Sample
from mattock.interpret.specimen import Specimen
from mattock.progress import Report, silent

MOST_TICKS = 1000


@dataclass(frozen=True)
class Ablation:
    """Scores on the same worlds, with the same dice."""

    layer: str
    units: tuple[int, ...]
    episodes: int
    ticks: int  # at which each was cut off
    intact: Estimate
    ablated: Estimate
    random: Estimate  # over the draws of as many other units, and the worlds
    extra_loss: Estimate  # `random` less `ablated`, world by world
    draws: tuple[float, ...]  # the mean score of each


def ablate_in_episodes(
    specimen: Specimen,
    sample: Sample,
    layer: str,
    units: int | Sequence[int],
    *,
    episodes: int = 48,
    draws: int = 5,
    report: Report = silent,
) -> Ablation:
    """Each unit is held at its mean over the sample, since zero would be a signal of its own."""
    chosen, entrant = sorted(set(specimen._units(layer, units))), specimen._setting.entrant
    others = [unit for unit in specimen._units(layer, None) if unit not in chosen]
    if not 0 < len(chosen) <= len(others):
        raise InputError(f"choose from one to half of the units of {layer}, so that as many others are left")
    mean = specimen._activations(sample.observations, [layer])[1][layer].mean(0)
    ticks, rng = min(specimen.options.max_ticks, MOST_TICKS), np.random.default_rng(0)
    groups = [
        [],
        chosen,
        *(
            rng.choice(others, len(chosen), replace=False).tolist()
            for _ in range(checks.integer("draws", draws, 1, 100))
        ),
    ]

    def play(index: int) -> Floats:
        report("Ablating in episodes", index / len(groups), "")
        with specimen.ablate(layer, groups[index], to=mean):
            options = entrant.env_options | {"max_ticks": ticks}
            played = evaluate(
                lambda _: specimen.policy,
                entrant.scenario,
                episodes=episodes,
                seed=10_000,
                env_options=options,
            )
        return np.array([episode.score for episode in played.episodes])

    intact, ablated, *random = map(play, range(len(groups)))
    report("Ablating in episodes", 1, "")
    return Ablation(
        layer,
        tuple(chosen),
        episodes,
        ticks,
        estimate_mean(intact),
        estimate_mean(ablated),
        estimate_score(random),
        estimate_score(np.array(random) - ablated),
        tuple(float(each.mean()) for each in random),
    )
