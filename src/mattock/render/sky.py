"""The colour of the sky in each direction, and the light and fog that go with the time and the weather."""

import math
from typing import Annotated

from mattock.content.rules import Fluid
from mattock.engine.chunks import column_at, rule_at
from mattock.engine.climate import mix, smooth_step
from mattock.engine.daylight import daylight, is_rained_on, sun_angle
from mattock.engine.light import is_under_sky
from mattock.engine.state import NOBODY, WORLD_HEIGHT, Effect, WorldState
from mattock.engine.vitals import effect_level
from mattock.jit import Array, Struct, f32, inline, kernel
from mattock.jit.simd import (
    LANES,
    Floats,
    Ints,
    absolute,
    bits,
    floats,
    ints,
    maximum,
    minimum,
    round_down,
    select,
    square_root,
)
from mattock.render.canvas import Lens, Triple
from mattock.render.lighting import Lighting, draw_lighting

Colours = tuple[Floats, Floats, Floats]

_DAY_HORIZON, _DAY_ZENITH = (196.0, 220.0, 248.0), (88.0, 148.0, 244.0)
_NIGHT_HORIZON, _NIGHT_ZENITH = (18.0, 24.0, 48.0), (5.0, 8.0, 24.0)
_DUSK_HORIZON = (250.0, 150.0, 84.0)
_MOONLIGHT = (0.72, 0.8, 1.0)
_UNDER_WATER, _UNDER_LAVA = (30.0, 84.0, 150.0), (210.0, 80.0, 16.0)
_CLOUD_HEIGHT, _CLOUD_SIZE, _CLOUD_PERIOD = 150.0, 14.0, 1024
_SHELTER = 6.0  # from under a roof, rain shows only against what is further than this
_BLIND_SIGHT, _BURIED_SIGHT = 5.0, 0.01
_SUN_SIZE, _MOON_SIZE = 0.085, 0.06


class Atmosphere(Struct):
    horizon: Triple
    zenith: Triple
    cloud: Triple
    sky_tint: Triple
    sky_brightness: Annotated[Array[f32], LANES]  # by light level
    block_brightness: Annotated[Array[f32], LANES]
    fog_start: f32
    fog_rate: f32
    sun_x: f32
    sun_y: f32
    stars: f32
    cloud_x: f32  # the eye, in clouds
    cloud_z: f32
    cloud_rise: f32
    submerged: bool
    raining: bool
    rain: Triple
    rain_start: f32  # the distance at which the eye's shelter ends
    rain_fallen: f32
    rain_fineness: f32  # streaks in a radian
    is_relit: bool
    lighting: Lighting  # only if it is


@inline
def _brightness(level: float) -> float:
    share = max(level, 0.0) / 15
    return 0.05 + 0.95 * share / (1.7 - 0.7 * share)


@kernel
def _relight(seed: int, lens: Lens, air: Atmosphere) -> None:
    """Colours are scaled, not replaced, so that nights and caves stay dark."""
    lighting, air.is_relit = air.lighting, True
    draw_lighting(seed, lighting)
    full = air.sky_brightness[LANES - 1]
    for level in range(LANES):
        dimmest = min(air.sky_brightness[level], _brightness(0.0))
        air.sky_brightness[level] = max(full * (air.sky_brightness[level] / full) ** lighting.gloom, dimmest)
    for channel in range(3):
        air.sky_tint[channel] *= lighting.tint[channel]
    if air.submerged:
        return
    for channel in range(3):
        horizon = air.horizon[channel] * lighting.horizon[channel] / _DAY_HORIZON[channel]
        zenith = air.zenith[channel] * lighting.zenith[channel] / _DAY_ZENITH[channel]
        air.horizon[channel], air.zenith[channel] = min(horizon, 255.0), min(zenith, 255.0)
        air.cloud[channel] *= lighting.cloud[channel] / 255
    air.fog_start = lighting.fog_start * lens.far
    air.fog_rate = 1 / (lens.far - air.fog_start)


@kernel
def _make_overcast(world: WorldState, lens: Lens, air: Atmosphere) -> None:
    x, y, z = math.floor(lens.eye[0]), math.floor(lens.eye[1]), math.floor(lens.eye[2])
    gray = (air.horizon[0] + air.horizon[1] + air.horizon[2]) / 3
    for channel in range(3):
        air.horizon[channel] = 0.72 * mix(air.horizon[channel], gray, 0.7)
        air.zenith[channel] = 0.72 * air.horizon[channel]
        air.rain[channel] = min(30 + 1.25 * air.horizon[channel], 255.0)
    air.raining = is_rained_on(world, x, WORLD_HEIGHT, z)
    air.rain_start = 1.0 if is_under_sky(world, x, y, z) else _SHELTER
    air.rain_fallen, air.rain_fineness = world.core.tick % 1000 * 0.173, min(lens.focal_length, 220.0)
    air.submerged = True  # no sun, moon or stars


@kernel
def _blind(sight: float, air: Atmosphere) -> None:
    for channel in range(3):
        air.horizon[channel], air.zenith[channel], air.cloud[channel] = 0.0, 0.0, 0.0
    air.fog_start, air.fog_rate = 0.25 * sight, 1 / (0.75 * sight)
    air.submerged, air.raining = True, False


@kernel
def set_atmosphere(world: WorldState, lens: Lens, viewer: int, air: Atmosphere) -> None:
    x, y, z = math.floor(lens.eye[0]), math.floor(lens.eye[1]), math.floor(lens.eye[2])
    day, angle = daylight(world), sun_angle(world)
    air.sun_x, air.sun_y, air.stars = math.cos(angle), math.sin(angle), 1 - smooth_step(0.0, 0.4, day)
    dusk = 0.75 * (1 - smooth_step(0.0, 0.3, abs(air.sun_y + 0.05)))
    # Underground, what lies beyond the view distance is more rock, not sky.
    buried = smooth_step(
        4.0, 12.0, column_at(world, x >> 4, z >> 4).ground[(z & 15) << 4 | x & 15] - lens.eye[1]
    )
    sees_in_dark = viewer != NOBODY and effect_level(world.players[viewer].vitals, Effect.NIGHT_VISION) > 0
    for level in range(LANES):
        strength = mix(0.34, 0.85 if world.core.raining else 1.0, day)
        air.sky_brightness[level] = 1.0 if sees_in_dark else _brightness(level * strength)
        air.block_brightness[level] = min(_brightness(level + 1.0) - 0.05, 1.0) if level else 0.0
    fluid = rule_at(world, x, y, z).fluid
    if rule_at(world, x, math.floor(lens.eye[1] + 0.125), z).fluid != fluid:  # above the surface
        fluid = Fluid.NONE
    air.submerged = fluid != Fluid.NONE
    for channel in range(3):
        horizon = mix(mix(_NIGHT_HORIZON[channel], _DAY_HORIZON[channel], day), _DUSK_HORIZON[channel], dusk)
        zenith = mix(_NIGHT_ZENITH[channel], _DAY_ZENITH[channel], day)
        if fluid == Fluid.WATER:
            horizon = _UNDER_WATER[channel] * air.sky_brightness[15]
            zenith = 1.6 * horizon
        air.horizon[channel] = _UNDER_LAVA[channel] if fluid == Fluid.LAVA else horizon * (1 - buried)
        air.zenith[channel] = _UNDER_LAVA[channel] if fluid == Fluid.LAVA else zenith * (1 - buried)
        air.cloud[channel] = mix(horizon, 255.0, 0.04 + 0.86 * day * (1 - dusk)) * (1 - buried)
        air.sky_tint[channel] = mix(_MOONLIGHT[channel], 1.0, day)
    end = lens.far if fluid == Fluid.NONE else min(lens.far, 22.0 if fluid == Fluid.WATER else 1.5)
    air.fog_start = -0.35 * end if air.submerged else 0.55 * end
    air.fog_rate = 1 / (end - air.fog_start)
    air.cloud_x = (lens.eye[0] + 0.03 * world.core.tick) / _CLOUD_SIZE % _CLOUD_PERIOD
    air.cloud_z = lens.eye[2] / _CLOUD_SIZE % _CLOUD_PERIOD
    air.cloud_rise = max(_CLOUD_HEIGHT - lens.eye[1], 20.0) / _CLOUD_SIZE
    air.submerged |= buried == 1  # nothing in the sky can be seen either way
    if world.core.randomized.light:
        _relight(world.core.seed, lens, air)
    if world.core.raining and not air.submerged:
        _make_overcast(world, lens, air)
    if viewer != NOBODY and effect_level(world.players[viewer].vitals, Effect.BLINDNESS) > 0:
        _blind(min(end, _BLIND_SIGHT), air)
    if viewer != NOBODY and rule_at(world, x, y, z).opaque:  # or one would see through the ground
        _blind(_BURIED_SIGHT, air)


@inline
def clamp(value: Floats) -> Floats:
    return minimum(maximum(value, 0.0), 1.0)


@inline
def blend(colours: Colours, other: Colours, share: Floats) -> Colours:
    red, green, blue = colours
    return (
        red + (other[0] - red) * share,
        green + (other[1] - green) * share,
        blue + (other[2] - blue) * share,
    )


@inline
def plain(colour: Array[f32]) -> Colours:
    return floats(colour[0]), floats(colour[1]), floats(colour[2])


@inline
def random_bytes(a: Ints, b: Ints) -> Ints:
    mixed = a * 0x2C1B3C6D + b * 0x297A2D39
    return (mixed ^ mixed >> 15) * 0x45D9F3B >> 24


@inline
def _square(toward: Floats, sideways: Floats, z: Floats, size: float) -> Floats:
    """1 inside a square sun or moon, fading to 0 in a halo around it."""
    extent = maximum(absolute(sideways), absolute(z)) / maximum(toward * size, 1e-6)
    halo = clamp(1.4 - 0.4 * extent)
    return select(extent < 1.0, 1.0, 0.3 * halo * halo)


@inline
def sky_colours(air: Atmosphere, x: Floats, y: Floats, z: Floats) -> Colours:
    """For directions of length 1."""
    height = maximum(y, 0.0)
    colours = blend(plain(air.horizon), plain(air.zenith), height * (2 - height))
    if air.submerged or not bits(y > 0.0):
        return colours
    toward, sideways, risen = x * air.sun_x + y * air.sun_y, y * air.sun_x - x * air.sun_y, clamp(y * 40)
    if air.stars > 0:
        star = random_bytes(
            ints(round_down(toward * 160)) + (ints(round_down(sideways * 160)) << 10),
            ints(round_down(z * 160)),
        )
        colours = blend(
            colours,
            (floats(235.0), floats(235.0), floats(255.0)),
            select(star == 0, clamp(y * 3) * air.stars, 0.0),
        )
    if bits(toward > 0.9):
        colours = blend(
            colours,
            (floats(255.0), floats(248.0), floats(206.0)),
            _square(toward, sideways, z, _SUN_SIZE) * risen,
        )
    if bits(toward < -0.9):
        colours = blend(
            colours,
            (floats(222.0), floats(228.0), floats(240.0)),
            _square(0 - toward, sideways, z, _MOON_SIZE) * risen,
        )
    reach = air.cloud_rise / maximum(y, 0.05)
    cell_x = ints(round_down(x * reach + air.cloud_x)) & _CLOUD_PERIOD - 1
    cell_z = ints(round_down(z * reach + air.cloud_z)) & _CLOUD_PERIOD - 1
    density = random_bytes(cell_x, cell_z) + 2 * random_bytes((cell_x >> 2) + _CLOUD_PERIOD, cell_z >> 1)
    return blend(colours, plain(air.cloud), select(density > 520, 0.85 * clamp(y * 5 - 0.5), 0.0))


@inline
def with_rain(air: Atmosphere, colours: Colours, ray: Colours, distance: Floats) -> Colours:
    """Streaks that fall on a cylinder around the eye."""
    x, y, z = ray
    level = 1 / maximum(square_root(x * x + z * z), 0.05)
    east = ints(round_down(x * level * air.rain_fineness))
    south = ints(round_down(z * level * air.rain_fineness))
    phase = 1.3 * y * level + air.rain_fallen + floats(random_bytes(south, east)) * (1 / 256)
    is_streak = (
        (random_bytes(east, south) < 110) & (phase - round_down(phase) < 0.14) & (distance > air.rain_start)
    )
    return blend(colours, plain(air.rain), select(is_streak, floats(0.45), 0.0))
