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
from mattock.render.canvas import ANY_AXIS, FLUSHED, FULL_SHADE, Canvas, Lens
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
_MIP_BITS = (MIP_LEVELS - 1).bit_length()

_Art = tuple[Array[i32], Array[i32]]  # texels, and dyes unless they are empty


@inline
def _fraction(value: Floats) -> Floats:
    return value - round_down(value)


@inline
def _sixteenth(fraction: Floats) -> Ints:
    return ints(fraction * 16) & 15


@inline
def _in_atlas(texture: Ints, place: Ints, texels_per_pixel: Floats) -> Ints:
    level = minimum((float_bits(maximum(texels_per_pixel, 1.0)) >> 23) - 127, MIP_LEVELS - 1)
    return (texture << _MIP_BITS | level) << 8 | place


@inline
def _unpacked(packed: Ints) -> Colours:
    return floats(packed & 255), floats(packed >> 8 & 255), floats(packed >> 16 & 255)


@inline
def _dyed(art: _Art, index: Ints) -> Colours:
    return dyed_texels(art[0], art[1], index >> 8 + _MIP_BITS, index & 255, index >> 8 & MIP_LEVELS - 1)


@inline
def _detail(world: WorldState, canvas: Canvas) -> Floats:
    """Texels for each pixel, at a depth of 1."""
    mip_bias = _MIP_BIAS * world.cache.mip_bias if world.core.randomized.textures else _MIP_BIAS
    return floats(16 * mip_bias / canvas.lens.focal_length)


@inline
def _eye_in_block(lens: Lens) -> Colours:
    return floats(lens.eye[0] % 1), floats(lens.eye[1] % 1), floats(lens.eye[2] % 1)


@kernel
def _find_texels(world: WorldState, canvas: Canvas, tile_y: int) -> None:
    """A pass of its own, so that the CPU works on several tiles at once. Dyed texels are only located."""
    (eye_x, eye_y, eye_z), detail = _eye_in_block(canvas.lens), _detail(world, canvas)
    found, atlas = canvas.strip_texels[0:], world.rules.texels[0:]
    for tile_x in range(canvas.tiles_across):
        at = (tile_y * canvas.tiles_across + tile_x) * LANES
        nearness = load_floats(canvas.nearness, at)
        if not bits(nearness > 0.0):
            store(found, tile_x * LANES, ints(0))
            continue
        depth, paint = 1 / maximum(nearness, 1e-3), select(nearness > 0.0, load_ints(canvas.paint, at), 0)
        x, y = tile_rays(canvas, 0, tile_x, tile_y), tile_rays(canvas, 1, tile_x, tile_y)
        z, axis = eye_z + tile_rays(canvas, 2, tile_x, tile_y) * depth, paint >> 8 & 3
        u = _fraction(select(axis == 0, z, eye_x + x * depth))
        v = _fraction(select(axis == 1, z, eye_y + y * depth))
        place = select(axis == 1, _sixteenth(v), _sixteenth(v) ^ 15) << 4 | _sixteenth(u)
        place = select(axis == ANY_AXIS, paint & 255, place)
        store(canvas.strip_us, tile_x * LANES, u)
        store(canvas.strip_vs, tile_x * LANES, v)
        store(found, tile_x * LANES, _in_atlas(paint >> 16, place, depth * detail))
    if not world.core.randomized.textures:
        for at in range(0, len(found), LANES):
            for lane in range(LANES):
                found[at + lane] = atlas[found[at + lane]]


@inline
def _lit(air: Atmosphere, colours: Colours, levels: Ints, shade: Floats) -> Colours:
    sky = permute(load_floats(air.sky_brightness, 0), levels) * shade
    red, green, blue = sky * air.sky_tint[0], sky * air.sky_tint[1], sky * air.sky_tint[2]
    if bits((levels & 0xF0) > 0) or air.block_brightness[0] > 0:
        torch = permute(load_floats(air.block_brightness, 0), levels >> 4) * shade
        red, green = maximum(red, torch * _TORCH_TINT[0]), maximum(green, torch * _TORCH_TINT[1])
        blue = maximum(blue, torch * _TORCH_TINT[2])
    red, green, blue = colours[0] * red, colours[1] * green, colours[2] * blue
    if air.is_relit:  # only then can light be brighter than white
        return minimum(red, 255.0), minimum(green, 255.0), minimum(blue, 255.0)
    return red, green, blue


@inline
def _surface_colours(
    art: _Art, air: Atmosphere, canvas: Canvas, tile_x: int, surface: Ints, paint: Ints
) -> Colours:
    found = load_ints(canvas.strip_texels, tile_x * LANES)
    colours = _dyed(art, found) if len(art[1]) > 0 else _unpacked(found)
    shade, shadow_step = floats(paint >> 10 & FULL_SHADE) * (1 / FULL_SHADE), floats(_SHADOW_STEP)
    if air.is_relit:
        shade = permute(load_floats(air.lighting.face_shades, 0), paint >> 11)
        shadow_step *= air.lighting.corner_shadows
    if bits((surface & 0xFF00) > 0):
        u, v = load_floats(canvas.strip_us, tile_x * LANES), load_floats(canvas.strip_vs, tile_x * LANES)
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
    water_rule = world.rules.blocks[world.landscape.water]
    (eye_x, eye_y, eye_z), far, detail = _eye_in_block(lens), floats(lens.far), _detail(world, canvas)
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
                surface, paint = load_ints(canvas.surface, at), load_ints(canvas.paint, at)
                colours = _surface_colours(art, air, canvas, tile_x, surface, paint)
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
            paint = select(seen, load_ints(canvas.paint, at), 0)  # which has no shade, so it is black
            colours = _surface_colours(art, air, canvas, tile_x, surface, paint)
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
                index = _in_atlas(ints(water_rule.textures[3]), place, water_depth * detail)
                tint = _dyed(art, index) if is_dyed else _unpacked(gather(art[0], index))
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
            _find_texels(world, canvas, y >> 2)
            _shade_strip(world, canvas, air, y >> 2, len(depths) + len(labels) > 0)
        row = (y & 3) * 4 * canvas.tiles_across
        _write_colours(canvas.strip_colours[row:], colours[3 * y * width :], width)
        for x in range(width * (len(depths) > 0)):
            depths[y * width + x] = canvas.strip_depths[row + x]
        for x in range(width * (len(labels) > 0)):
            labels[y * width + x] = canvas.strip_labels[row + x]
    if air.is_relit:
        retouch(canvas, air.lighting, colours)
