"""Randomised textures. A world keeps no texels of its own, only three words for each texture:

    pattern   grain << 25 | least mip level << 23 | transposed << 22 | shuffle << 14 | the texture to read
    gains     10 bits a channel, by which the texel is multiplied
    offsets   10 bits a channel, which are then added

The shuffle is XORed into a texel's place, which mirrors the texture or swaps its strips, at any mip level.
"""

from mattock.content.rules import MAX_TEXTURES, MIP_LEVELS, Layer, Rules
from mattock.engine.cache import DYE_WORDS
from mattock.engine.hash_layers import TEXTURE_DYE_LAYER, WORLD_DYE_LAYER
from mattock.engine.state import WorldState
from mattock.jit import Array, i32, inline, kernel
from mattock.jit.random import Generator, between, hash_position, uniform
from mattock.jit.simd import Floats, Ints, floats, gather, maximum, minimum, select
from mattock.render.hues import Colour, factor, stray, to_hsv, to_rgb, within
from mattock.render.sky import Colours, random_bytes

_GAIN_UNIT, _OFFSET_BIAS, _FIELD = 128, 768, 1023
_SHUFFLE, _TRANSPOSED, _LEAST_LEVEL, _GRAIN = 14, 22, 23, 25
_GRAIN_UNIT = 1 / (128 * 128)
_PALEST = 0.92
_DIMMEST = 12.0  # added to both sides of a ratio of colours, so that a channel near 0 does not blow it up


@kernel
def _mean_colour(rules: Rules, texture: int) -> Colour:
    coarsest, red, green, blue = (texture * MIP_LEVELS + MIP_LEVELS - 1) << 8, 0, 0, 0
    for quarter in range(4):
        texel = rules.texels[coarsest | (quarter >> 1) << 7 | (quarter & 1) << 3]
        red, green, blue = red + (texel & 255), green + (texel >> 8 & 255), blue + (texel >> 16 & 255)
    return red / 4, green / 4, blue / 4


@kernel
def _draw_colour(random: Generator, usual: Colour, wildness: float) -> Colour:
    hue, saturation, value = to_hsv(usual[0], usual[1], usual[2])
    if uniform(random) < wildness:
        return to_rgb(uniform(random), 0.9 * uniform(random) * uniform(random), within(random, 0.12, _PALEST))
    saturation = saturation * factor(random, 1.8) + 0.08 * uniform(random)
    value *= factor(random, 2.4)
    if value > _PALEST:  # folded back, or every light colour would often be at full glare
        value = _PALEST**2 / value
    return to_rgb(hue + stray(random, 0.1), saturation, value)


@kernel
def _draw_pattern(rules: Rules, random: Generator, texture: int) -> int:
    """For a texture that covers a whole face, and so has no outline to keep to."""
    other = rules.blocks[between(random, 0, len(rules.blocks) - 1)]
    if other.opaque and uniform(random) < 0.8:
        texture = other.textures[between(random, 0, 5)]
    shuffle = between(random, 0, 255) if uniform(random) < 0.5 else 0
    transposed, coarse = uniform(random) < 0.3, uniform(random) < 0.15
    return texture | shuffle << _SHUFFLE | int(transposed) << _TRANSPOSED | int(coarse) << _LEAST_LEVEL


@kernel
def _dye_texture(
    rules: Rules, random: Generator, texture: int, covers_face: bool, wildness: float, dye: Array[i32]
) -> None:
    colour = _draw_colour(random, _mean_colour(rules, texture), wildness)
    pattern = _draw_pattern(rules, random, texture) if covers_face else texture
    contrast, mean = 1.1 * factor(random, 2.5), _mean_colour(rules, pattern & MAX_TEXTURES - 1)
    dye[0], dye[1], dye[2] = pattern | max(between(random, -30, 50), 0) << _GRAIN, 0, 0
    for channel in range(3):
        ratio = (colour[channel] + _DIMMEST) / (mean[channel] + _DIMMEST)
        gain = min(int(_GAIN_UNIT * contrast * ratio), _FIELD)
        offset = int(colour[channel] - gain / _GAIN_UNIT * mean[channel] + _OFFSET_BIAS)
        dye[1] |= gain << 10 * channel
        dye[2] |= min(max(offset, 0), _FIELD) << 10 * channel


@kernel
def mix_dyes(world: WorldState) -> None:
    """Fill the world's cache of dyes from its seed."""
    rules, dyes, random = world.rules, world.cache.dyes, Generator()
    random.state = hash_position(world.core.seed, 0, WORLD_DYE_LAYER, 0)
    wildness, world.cache.mip_bias = within(random, 0.0, 0.5), 0.7 * factor(random, 4.0)
    for at in range(0, len(dyes), DYE_WORDS):
        dyes[at] = 0
    for rule in rules.blocks:  # until a texture is dyed, its first word says whether it covers a face
        if rule.opaque or rule.layer == Layer.FOLIAGE:
            for texture in rule.textures:
                dyes[texture * DYE_WORDS] = 1
    for texture in range(len(dyes) // DYE_WORDS):
        dye = dyes[texture * DYE_WORDS :]
        random.state = hash_position(world.core.seed, texture, TEXTURE_DYE_LAYER, 0)
        if texture < rules.first_crack:
            _dye_texture(rules, random, texture, dye[0] == 1, wildness, dye)
        else:  # cracks would flicker from stage to stage
            dye[0], dye[1], dye[2] = texture, _GAIN_UNIT * 0x100401, _OFFSET_BIAS * 0x100401
    world.cache.has_dyes = True


@inline
def _dyed_channel(texel: Ints, gains: Ints, offsets: Ints, grain: Floats) -> Floats:
    scaled = floats(texel & 255) * floats(gains & _FIELD) * (1 / _GAIN_UNIT)
    return minimum(maximum((scaled + floats((offsets & _FIELD) - _OFFSET_BIAS)) * grain, 0.0), 255.0)


@inline
def dyed_texels(texels: Array[i32], dyes: Array[i32], texture: Ints, place: Ints, level: Ints) -> Colours:
    at = texture * DYE_WORDS
    pattern, gains, offsets = gather(dyes, at), gather(dyes, at + 1), gather(dyes, at + 2)
    place = select((pattern & 1 << _TRANSPOSED) > 0, (place & 15) << 4 | place >> 4, place)
    place = place ^ pattern >> _SHUFFLE & 255
    level = maximum(level, pattern >> _LEAST_LEVEL & 3)
    texel = gather(texels, ((pattern & MAX_TEXTURES - 1) * MIP_LEVELS + level) << 8 | place)
    # The grain fades with distance, as it would in a mip level.
    grain = 1 + floats((random_bytes(place, gains) - 128) * (pattern >> _GRAIN >> level)) * _GRAIN_UNIT
    return (
        _dyed_channel(texel, gains, offsets, grain),
        _dyed_channel(texel >> 8, gains >> 10, offsets >> 10, grain),
        _dyed_channel(texel >> 16, gains >> 20, offsets >> 20, grain),
    )
