"""The heights of a map. The recipe is Neural MMO's, so a map's number means the same landscape."""

import functools
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mattock.jit import Pool, i32, u8
from mattock.mmo.engine.noise import PERMUTATION, Lattice, add_layer, fill_lattice, fill_noise


class Recipe(NamedTuple):
    seed: int
    size: int
    center: int
    layers: int
    log_frequency: float
    log_frequency_offset: float
    spread: float  # how many neighbouring layers a tile blends


@functools.cache
def _lattice() -> Lattice:
    lattice = Lattice()
    lattice.slopes.resize(2 * 256 * 256)
    fill_lattice(lattice, Pool.over(np.frombuffer(PERMUTATION, np.uint8), u8))
    return lattice


def _noise(recipe: Recipe, layer: int, frequency: float) -> NDArray[np.float64]:
    values, size = np.empty(recipe.size**2), recipe.size
    fill_noise(_lattice(), Pool.over(values, float), size, recipe.seed * size, layer * size, frequency)
    return values


def _patches(recipe: Recipe) -> NDArray[np.int32]:
    """Broad noise, which picks the layers for the middle of the map."""
    octaves = range(int(math.log2(recipe.center)) - 2, 1, -1)
    broad = np.sum(
        [_noise(recipe, layer, 2.0**-octave) / 2**layer for layer, octave in enumerate(octaves)], axis=0
    )
    broad -= broad.min()
    return (recipe.layers * broad / broad.max() - 1e-12).astype(np.int32) - 1  # type: ignore[no-any-return]


def _rings(recipe: Recipe, distances: NDArray[np.int64]) -> NDArray[np.int32]:
    """Which layers the rim takes: counted up from the centre, and -1 outside the map."""
    rings, reach = np.full(recipe.size, -1, np.int32), recipe.center / 2
    for ring in reversed(range(recipe.layers)):
        rings[: math.floor(reach) + 1] = ring
        reach -= recipe.center / 2 / recipe.layers
    return rings[distances]


@functools.lru_cache(maxsize=1024)
def make_heights(recipe: Recipe) -> NDArray[np.float32]:
    """From 0 to 1, and read-only. They are rounded to 16 bits, as Neural MMO stores them."""
    size, layers = recipe.size, recipe.layers
    offsets = np.abs(np.arange(size) - size // 2)
    distances = np.maximum.outer(offsets, offsets).reshape(-1)
    rim = np.minimum(distances, size // 2 - (size - recipe.center) // 2 - 2)
    choice = (
        Pool.over(rim / rim.max(), float),
        Pool.over(_rings(recipe, distances), i32),
        Pool.over(_patches(recipe), i32),
    )
    bell = np.linspace(-1, 1, 2 * layers - 1) ** 2
    weights = Pool.over(np.exp((bell.min() - bell) / recipe.spread**2), float)  # a Gaussian, squared
    last = min(
        recipe.log_frequency, recipe.log_frequency - math.log2(recipe.center) + recipe.log_frequency_offset
    )
    blend, mean, square = np.zeros(size * size), 0.0, 0.0
    for layer, frequency in enumerate(np.logspace(recipe.log_frequency, last, layers, base=2)):
        noise = _noise(recipe, layer, frequency)
        add_layer(Pool.over(blend, float), Pool.over(noise, float), weights, layer, *choice)
        mean, square = mean + noise.mean() / layers, square + np.square(noise).mean() / layers
    blend *= math.sqrt(square - mean**2) / blend.std()
    heights: NDArray[np.float32] = (
        (0.5 + blend.clip(-1, 1) / 2).astype(np.float16).astype(np.float32).reshape(size, size)
    )
    heights.flags.writeable = False
    return heights
