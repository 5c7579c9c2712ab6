"""Draws from a world's seed how it is lit, where its light is randomised."""

from typing import Annotated

from mattock.engine.hash_layers import LIGHT_LAYER
from mattock.jit import Array, Struct, f32, kernel
from mattock.jit.random import Generator, hash_position, uniform
from mattock.jit.simd import LANES
from mattock.render.canvas import FULL_SHADE, Triple
from mattock.render.hues import factor, stray, to_rgb, within

_SKY_HUE = 0.6


class Lighting(Struct):
    horizon: Triple  # these three are colours at noon
    zenith: Triple
    cloud: Triple
    tint: Triple  # multiplies the light of the sky
    face_shades: Annotated[Array[f32], LANES]  # by half of the usual shade
    corner_shadows: f32  # multiplies their darkness
    gloom: f32  # the power to which the share of sky light is raised
    fog_start: f32  # as a share of the view distance
    lift: f32  # of the middle tones
    softness: f32  # the weight of each of a pixel's four neighbours; below 0 it sharpens


@kernel
def _draw_sky(random: Generator, lighting: Lighting) -> None:
    hue = uniform(random) if uniform(random) < 0.25 else _SKY_HUE + stray(random, 0.1)
    saturation, value = within(random, 0.0, 0.5), 1 - 0.7 * uniform(random) * uniform(random)
    horizon = to_rgb(hue, saturation, value)
    zenith = to_rgb(hue + stray(random, 0.08), saturation + within(random, 0.0, 0.5), value)
    cloud, cover = to_rgb(hue, 0.1, within(random, 0.6, 1.0)), uniform(random)
    for channel in range(3):
        lighting.horizon[channel], lighting.zenith[channel] = horizon[channel], zenith[channel]
        lighting.cloud[channel] = horizon[channel] + cover * (cloud[channel] - horizon[channel])
    lighting.fog_start = within(random, 0.2, 0.9)


@kernel
def draw_lighting(seed: int, lighting: Lighting) -> None:
    random = Generator()
    random.state = hash_position(seed, 0, LIGHT_LAYER, 0)
    _draw_sky(random, lighting)
    brightness, depth = 0.9 * factor(random, 1.6), within(random, 0.1, 1.5)
    for channel in range(3):
        lighting.tint[channel] = brightness * (1 + stray(random, 0.18))
    for half in range(LANES):
        darkness = 1 - (2 * half + 1) / FULL_SHADE
        lighting.face_shades[half] = max(1 - depth * darkness, 0.2) * (1 + stray(random, 0.12))
    lighting.corner_shadows, lighting.gloom = within(random, 0.0, 1.6), 1.3 * factor(random, 3.0)
    lighting.lift, lighting.softness = stray(random, 0.6), within(random, -0.06, 0.16)
