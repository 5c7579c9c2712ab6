"""Counterfactuals: one tree on an empty plain, swept across the view, and which units steer towards it."""

import itertools
import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from mattock import checks
from mattock.content.mod_folders import find_mods
from mattock.envs.frames import Pixels
from mattock.experiments.intervals import Estimate
from mattock.interpret.resampling import Floats, estimate_mean
from mattock.interpret.samples import TREES, target_names
from mattock.interpret.specimen import Specimen
from mattock.world import Camera, World

LEAST_STEERING = 0.1  # of a policy that is said to steer
LEAST_SHARE = 0.2  # of the steering, that a unit of the circuit carries

_GROUND, _EYES, _TRUNK = 3, 5.62, 5
_DISTANCES = (4, 6, 9)
_HEADINGS = {0: (0, 1), 90: (-1, 0), 180: (0, -1), 270: (1, 0)}
_BEARINGS = 15
_MARGIN = 1.5
_CANDIDATES = 16  # in each layer


class Look(NamedTuple):
    """Where a block is None, it is the usual one."""

    body: str | None = None
    crown: str | None = None
    ground: str | None = None
    time: int = 6000


LOOKS = {
    "usual": Look(),
    "night": Look(time=18_000),
    "pale bark": Look(body="birch_log", crown="birch_leaves"),
    "stone trunk": Look(body="stone"),
    "swapped": Look(body="oak_leaves", crown="oak_log"),
    "white on black": Look(body="snow_block", crown="snow_block", ground="coal_block"),
}
LOOKS_OF_ANY_TARGET = ("usual", "night")


@dataclass(frozen=True, eq=False)
class TargetSweep:
    look: str
    bearings: Floats  # of the target, in degrees to the right
    turning: Floats  # (scenes, bearings)
    observations: Any  # of every scene and bearing, in that order
    empty: Any  # the same views with no target
    controls: tuple[float, ...]  # the steering of untrained networks

    @property
    def steering(self) -> Estimate:
        """The probability of turning towards the target, less that of turning away: from -1 to 1."""
        return estimate_mean(self.turning @ _towards(self.bearings))

    @property
    def chance(self) -> float:
        """Scenes are so alike that their interval cannot rule out weights that steer by luck."""
        return _MARGIN * max(map(abs, self.controls))

    @property
    def steers(self) -> bool:
        return self.steering.low >= max(LEAST_STEERING, self.chance)


def _towards(bearings: Floats) -> Floats:
    sides = np.sign(bearings.round(6))
    return np.asarray(sides / np.abs(sides).sum())


def _stand(world: World, target: str, name: str, look: Look, x: int, z: int) -> None:
    if name in world.mob_names:
        world.summon(name, (x + 0.5, _GROUND + 1, z + 0.5), yaw=60)
        return
    top = _GROUND + _TRUNK
    if target == TREES:
        world.fill((x - 2, top - 1, z - 2), (x + 2, top, z + 2), look.crown or "oak_leaves")
        world.fill((x - 1, top + 1, z - 1), (x + 1, top + 2, z + 1), look.crown or "oak_leaves")
    world.fill((x, _GROUND + 1, z), (x, top if target == TREES else _GROUND + 2, z), look.body or name)


def sweep_target(
    specimen: Specimen, target: str = TREES, look: str = "usual", *, controls: int = 32
) -> TargetSweep:
    """Twelve scenes: three distances, and four headings for four skies.

    In each, only the camera's yaw changes.
    """
    specimen._require_ground_truth()
    specimen._require("turning")
    options, name = specimen.options, target_names(specimen, target)[0]
    chosen = LOOKS[checks.choice("look", look, LOOKS if target == TREES else LOOKS_OF_ANY_TARGET)]
    widest = math.degrees(
        math.atan(math.tan(math.radians(options.fov) / 2) * options.size[0] / options.size[1])
    )
    bearings = np.linspace(-0.9 * widest, 0.9 * widest, _BEARINGS)

    mods = dict.fromkeys(
        [*(str(mod.path) for mod in find_mods(specimen._setting.scenario.mods)), *options.mods]
    )
    world = World(terrain="flat", mods=list(mods), texture_pack=options.texture_pack)
    world.players[0].teleport((0.5, 200, 0.5))  # out of the picture
    world.time, far = chosen.time, math.ceil(options.view_distance)
    if chosen.ground:
        world.fill((-far, _GROUND, -far), (far, _GROUND, far), chosen.ground)
    plain, frames = world.snapshot(), {False: list[Pixels](), True: list[Pixels]()}
    for distance, (yaw, (east, south)), has_target in itertools.product(
        _DISTANCES, _HEADINGS.items(), frames
    ):
        world.restore(plain)
        if has_target:
            _stand(world, target, name, chosen, east * distance, south * distance)
        for bearing in bearings:
            camera = Camera((0.5, _EYES, 0.5), yaw - bearing, 0, options.fov)
            frames[has_target].append(
                world.render(options.size, camera=camera, view_distance=options.view_distance)
            )
    empty, observations = map(specimen.see, frames.values())
    subjects = specimen, *map(specimen.untrained, range(checks.integer("controls", controls, 1, 1000)))
    turning, *blanks = (_turning(each, observations).reshape(-1, _BEARINGS) for each in subjects)
    by_luck = tuple(float(np.mean(blank @ _towards(bearings))) for blank in blanks)
    return TargetSweep(look, bearings, turning, observations, empty, by_luck)


def _turning(specimen: Specimen, observations: Any) -> Floats:
    return np.asarray(specimen.run_with_cache(observations, ())[0].turning, np.float64)


def steering_shares(specimen: Specimen, sweep: TargetSweep) -> dict[str, dict[int, float]]:
    """For each layer's likeliest units, the share of the steering that goes if one sees no target.

    The unit is patched with its activations in the empty scenes. The result is empty unless
    the policy steers towards the target.
    """
    steering = sweep.steering
    if not sweep.steers:
        return {}
    specimen._require_gradients()
    towards = np.tile(_towards(sweep.bearings), len(sweep.turning)) / len(sweep.turning)
    cache, without = (specimen.run_with_cache(each)[1] for each in (sweep.observations, sweep.empty))
    shares: dict[str, dict[int, float]] = {}
    for layer, activations in cache.items():
        shares[layer] = {}
        for unit in _likeliest(specimen, layer, activations, without[layer], sweep, towards):
            with specimen.patch(layer, without[layer], unit):
                shares[layer][unit] = float(
                    1 - _turning(specimen, sweep.observations) @ towards / steering.value
                )
        shares[layer] = dict(sorted(shares[layer].items(), key=lambda pair: -pair[1]))
    return shares


def _likeliest(
    specimen: Specimen, layer: str, activations: Tensor, without: Tensor, sweep: TargetSweep, towards: Floats
) -> list[int]:
    """By a first-order estimate on the log odds, so that a wide layer does not need a run for each unit."""
    free, odds = activations.clone().requires_grad_(), specimen._objective("right")
    with torch.enable_grad(), specimen.hook(layer, lambda _: free.clone()):
        pull = torch.autograd.grad(
            odds(specimen.run(sweep.observations)) @ torch.from_numpy(towards).float(),
            free,
            materialize_grads=True,
        )[0]
    effects = (pull * (activations - without)).transpose(0, 1).flatten(1).sum(1)
    return effects.argsort(descending=True, stable=True)[:_CANDIDATES].tolist()
