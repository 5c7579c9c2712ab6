"""Textures, lights and fogs each pixel once, writes the frame, and clears the canvas for the next."""

from mattock.content.rules import MIP_LEVELS
from mattock.engine.state import WorldState
from mattock.jit import Array, f32, i32, inline, kernel, u8, u16
from mattock.jit.simd import (
    LANES,
    Floats,
    Ints,
    bits,
    float_bits,
    floats,
    from_float_bits,
    gather,
    ints,
    load_floats,
    load_ints,
    maximum,
    minimum,
    permute,
    round_down,
    select,
    square_root,
    store,
    store_rgb,
    store_tile,
)
from mattock.render.canvas import ANY_AXIS, FLUSHED, FULL_SHADE, Canvas
from mattock.render.dyes import dyed_texels, mix_dyes
from mattock.render.projection import tile_rays
from mattock.render.retouching import retouch
from mattock.render.sky import (
    Atmosphere,
    Colours,
    blend,
    clamp,
    plain,
    set_atmosphere,
    sky_colours,
    with_rain,
)

_TORCH_TINT = (1.0, 0.88, 0.68)
_SHADOW_STEP = 0.17  # darkening at a corner for each block that hems it in
_MIP_BIAS = 1.3

_Art = tuple[Array[i32], Array[i32]]  # texels, and dyes unless they are empty


@inline
def _fraction(value: Floats) -> Floats:
    return value - round_down(value)


@inline
def _sixteenth(fraction: Floats) -> Ints:
    return ints(fraction * 16) & 15


@inline
def _texels(art: _Art, texture: Ints, place: Ints, texels_per_pixel: Floats) -> Colours:
    level = minimum((float_bits(maximum(texels_per_pixel, 1.0)) >> 23) - 127, MIP_LEVELS - 1)
    texels, dyes = art
    if len(dyes) > 0:
        return dyed_texels(texels, dyes, texture, place, level)
    packed = gather(texels, (texture * MIP_LEVELS + level) << 8 | place)
    return floats(packed & 255), floats(packed >> 8 & 255), floats(packed >> 16 & 255)


@inline
def _lit(air: Atmosphere, colours: Colours, levels: Ints, shade: Floats) -> Colours:
    sky = permute(load_floats(air.sky_brightness, 0), levels) * shade
    torch = permute(load_floats(air.block_brightness, 0), levels >> 4) * shade
    red, green, blue = (
        colours[0] * maximum(sky * air.sky_tint[0], torch * _TORCH_TINT[0]),
        colours[1] * maximum(sky * air.sky_tint[1], torch * _TORCH_TINT[1]),
        colours[2] * maximum(sky * air.sky_tint[2], torch * _TORCH_TINT[2]),
    )
    if air.is_relit:  # only then can light be brighter than white
        return minimum(red, 255.0), minimum(green, 255.0), minimum(blue, 255.0)
    return red, green, blue


@inline
def _surface_colours(
    art: _Art,
    air: Atmosphere,
    surface: Ints,
    paint: Ints,
    position: Colours,
    texels_per_pixel: Floats,
) -> Colours:
    axis = paint >> 8 & 3
    u = _fraction(select(axis == 0, position[2], position[0]))
    v = _fraction(select(axis == 1, position[2], position[1]))
    place = select(axis == 1, _sixteenth(v), _sixteenth(v) ^ 15) << 4 | _sixteenth(u)
    colours = _texels(art, paint >> 16, select(axis == ANY_AXIS, paint & 255, place), texels_per_pixel)
    shade, shadow_step = floats(paint >> 10 & FULL_SHADE) * (1 / FULL_SHADE), floats(_SHADOW_STEP)
    if air.is_relit:
        shade = permute(load_floats(air.lighting.face_shades, 0), paint >> 11)
        shadow_step *= air.lighting.corner_shadows
    if bits((surface & 0xFF00) > 0):
        low, high = floats(surface >> 8 & 3), floats(surface >> 12 & 3)
        low, high = low + (floats(surface >> 10 & 3) - low) * u, high + (floats(surface >> 14 & 3) - high) * u
        shade *= 1 - (low + (high - low) * v) * shadow_step
    flushed = (paint & FLUSHED) > 0
    if bits(flushed):
        colours = blend(
            colours, (floats(255.0), floats(30.0), floats(20.0)), select(flushed, floats(0.5), 0.0)
        )
    return _lit(air, colours, surface, shade)


@inline
def _packed(colours: Colours) -> Ints:
    return ints(colours[0] + 0.5) | ints(colours[1] + 0.5) << 8 | ints(colours[2] + 0.5) << 16


@kernel
def _shade_strip(world: WorldState, canvas: Canvas, air: Atmosphere, tile_y: int, with_extras: bool) -> None:
    lens, pitch, is_dyed = canvas.lens, 4 * canvas.tiles_across, world.core.randomized.textures
    art = world.rules.texels[0:], world.cache.dyes[: len(world.cache.dyes) * is_dyed]
    mip_bias = _MIP_BIAS * world.cache.mip_bias if is_dyed else _MIP_BIAS
    water_rule = world.rules.blocks[world.landscape.water]
    eye_x, eye_y, eye_z = floats(lens.eye[0] % 1), floats(lens.eye[1] % 1), floats(lens.eye[2] % 1)
    far, detail = floats(lens.far), floats(16 * mip_bias / lens.focal_length)
    is_plain, clear_squared = not (with_extras or air.raining), floats(0.99 * max(air.fog_start, 0.0) ** 2)
    for tile_x in range(canvas.tiles_across):
        at = (tile_y * canvas.tiles_across + tile_x) * LANES
        x = tile_rays(canvas, 0, tile_x, tile_y)
        y = tile_rays(canvas, 1, tile_x, tile_y)
        z = tile_rays(canvas, 2, tile_x, tile_y)
        nearness, length_squared = load_floats(canvas.nearness, at), x * x + y * y + z * z
        water = load_ints(canvas.water, at) if canvas.has_water else ints(0)
        store(canvas.nearness, at, floats(0.0))
        # Most tiles are all sky, or all nearer than the fog.
        if is_plain and not bits(water > 0):
            if not bits(nearness * nearness * clear_squared <= length_squared):
                depth = 1 / nearness
                position = eye_x + x * depth, eye_y + y * depth, eye_z + z * depth
                surface, paint = load_ints(canvas.surface, at), load_ints(canvas.paint, at)
                colours = _surface_colours(art, air, surface, paint, position, depth * detail)
                store_tile(canvas.strip_colours, 4 * tile_x, pitch, _packed(colours))
                continue
            if not bits(nearness > 0.0):
                scale = 1 / square_root(length_squared)
                colours = sky_colours(air, x * scale, y * scale, z * scale)
                store_tile(canvas.strip_colours, 4 * tile_x, pitch, _packed(colours))
                continue
        length, depth = square_root(length_squared), 1 / maximum(nearness, 1e-3)
        surface = load_ints(canvas.surface, at)
        seen, fog = depth * length < far, clamp((depth * length - air.fog_start) * air.fog_rate)
        colours = plain(air.horizon)
        if bits(seen):
            position = eye_x + x * depth, eye_y + y * depth, eye_z + z * depth
            paint = select(seen, load_ints(canvas.paint, at), 0)
            colours = _surface_colours(art, air, surface, paint, position, depth * detail)
        is_wet = bits(water > 0)
        if is_wet or bits(fog > 0.0):
            scale = 1 / length
            sky = sky_colours(air, x * scale, y * scale, z * scale)
            colours = blend(colours, sky, select(seen, fog, 1.0))
            if is_wet:
                water_depth = 1 / maximum(from_float_bits(water & ~255), 1e-3)
                wet = (water_depth < depth) & (water_depth * length < far)
                place = _sixteenth(
                    _fraction(eye_z + z * water_depth + y * water_depth + eye_y)
                ) << 4 | _sixteenth(_fraction(eye_x + x * water_depth))
                tint = _texels(art, ints(water_rule.textures[3]), place, water_depth * detail)
                tint = blend(
                    _lit(air, tint, water, floats(1.0)),
                    sky,
                    clamp((water_depth * length - air.fog_start) * air.fog_rate),
                )
                opacity = select(seen, minimum(0.5 + 0.08 * (depth - water_depth) * length, 1.0), 1.0)
                colours = blend(colours, tint, select(wet, opacity, 0.0))
                seen, depth = seen | wet, select(wet, water_depth, depth)
                surface = select(wet, water_rule.block << 16, surface)
                store(canvas.water, at, ints(0))
        if air.raining:
            colours = with_rain(air, colours, (x, y, z), depth * length)
        store_tile(canvas.strip_colours, 4 * tile_x, pitch, _packed(colours))
        if with_extras:
            store_tile(canvas.strip_depths, 4 * tile_x, pitch, select(seen, depth, far))
            store_tile(canvas.strip_labels, 4 * tile_x, pitch, select(seen, surface >> 16, 0))


@inline
def _write_colours(packed: Array[i32], colours: Array[u8], width: int) -> None:
    for x in range(0, width - LANES + 1, LANES):
        store_rgb(colours, 3 * x, load_ints(packed, x))
    for x in range(width - width % LANES, width):
        colours[3 * x], colours[3 * x + 1], colours[3 * x + 2] = packed[x], packed[x] >> 8, packed[x] >> 16


@kernel
def shade(
    world: WorldState, canvas: Canvas, viewer: int, colours: Array[u8], depths: Array[f32], labels: Array[u16]
) -> None:
    """`depths` and `labels` may be empty."""
    air, width = Atmosphere(), canvas.width
    set_atmosphere(world, canvas.lens, viewer, air)
    if world.core.randomized.textures and not world.cache.has_dyes:
        mix_dyes(world)
    for y in range(canvas.height):
        if y & 3 == 0:
            _shade_strip(world, canvas, air, y >> 2, len(depths) + len(labels) > 0)
        row = (y & 3) * 4 * canvas.tiles_across
        _write_colours(canvas.strip_colours[row:], colours[3 * y * width :], width)
        for x in range(width * (len(depths) > 0)):
            depths[y * width + x] = canvas.strip_depths[row + x]
        for x in range(width * (len(labels) > 0)):
            labels[y * width + x] = canvas.strip_labels[row + x]
    if air.is_relit:
        retouch(canvas, air.lighting, colours)
