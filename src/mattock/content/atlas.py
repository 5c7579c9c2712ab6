"""Paints the textures that are asked for, numbers them, and packs them with their mip levels."""

import functools

import msgspec
import numpy as np
from numpy.typing import NDArray

from mattock.content.mistakes import blaming
from mattock.content.patterns import PATTERNS
from mattock.content.rules import MAX_TEXTURES, MIP_LEVELS
from mattock.content.schema import Definitions, Picture, Texture
from mattock.content.sprites import sprite_shades
from mattock.errors import InputError, unknown_name

_MAX_LAYERS = 32


class Atlas:
    def __init__(self, definitions: Definitions) -> None:
        self.pictures: list[Picture] = []
        self._definitions = definitions
        self._indices: dict[tuple[str, int, bool], int] = {}
        self._painted: dict[str, Picture] = dict(definitions.pictures)
        self._unfinished: list[str] = []

    def index(self, name: str, turns: int = 0, mirrored: bool = False) -> int:
        """The number of a named texture, after some clockwise quarter turns or mirrored left to right."""
        key = name, turns, mirrored
        if key not in self._indices:
            picture = np.rot90(self._named(name), -turns) if turns else self._named(name)
            self._indices[key] = self.add(picture[:, ::-1] if mirrored else picture)
        return self._indices[key]

    def is_given(self, name: str) -> bool:
        """Whether a texture comes from an image file, and so may hold writing that must not be mirrored."""
        return name in self._definitions.pictures

    def add(self, picture: Picture) -> int:
        if len(self.pictures) == MAX_TEXTURES:
            raise InputError(f"there is room for {MAX_TEXTURES:,} textures and icons in all")
        self.pictures.append(picture)
        return len(self.pictures) - 1

    def paint(self, name: str, texture: Texture) -> Picture:
        sprites, palettes = self._definitions.sprites, self._definitions.palettes
        if texture.pattern:
            if texture.pattern not in PATTERNS:
                raise unknown_name("pattern", texture.pattern, PATTERNS)
            shades = PATTERNS[texture.pattern](msgspec.structs.replace(texture, seed=texture.seed or name))
        elif (sprite := texture.sprite or name) in sprites:
            with blaming(f"sprites.{sprite}"):
                shades = sprite_shades(sprites[sprite], texture.fit)
        else:
            raise unknown_name("sprite", sprite, sprites)

        for palette in (names := texture.palette.split() or [""]):
            if palette not in palettes:
                raise unknown_name("palette", palette, palettes)
        colours = _colours(*(palettes[palette] for palette in (names * 3)[:3]))
        picture: Picture = colours.take((2 * shades + 0.5).astype(np.intp), axis=0)
        return np.where(picture[..., 3:], picture, self._named(texture.over)) if texture.over else picture

    def _named(self, name: str) -> Picture:
        if name in self._painted:
            return self._painted[name]
        textures = self._definitions.textures
        if name not in textures:
            raise unknown_name("texture", name, [*textures, *self._definitions.pictures])
        if name in self._unfinished or len(self._unfinished) == _MAX_LAYERS:
            raise InputError(f"the texture {name!r} is painted over itself, or under {_MAX_LAYERS} others")
        self._unfinished.append(name)
        with blaming(f"textures.{name}"):
            self._painted[name] = self.paint(name, textures[name])
        return self._painted[self._unfinished.pop()]

    def packed(self) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """`Rules.texels` and `Rules.cutouts`."""
        planes = np.stack(self.pictures).transpose(3, 1, 2, 0).astype(np.int32, order="C")  # textures last
        solid = planes[3].copy()
        cutouts = (solid << np.arange(16, dtype=np.int32)[:, None]).sum(axis=1, dtype=np.int32).T
        texels = np.empty((len(self.pictures), MIP_LEVELS, 16, 16), np.int32)
        red, green, blue = planes[:3].copy()
        # A hole weighs next to nothing, so its colour counts only in a square that has nothing else.
        planes[3] = 1 + solid * 0xFFFF
        planes[:3] *= planes[3]
        for level in range(MIP_LEVELS):
            if level:
                planes = planes[:, ::2] + planes[:, 1::2]
                planes = planes[:, :, ::2] + planes[:, :, 1::2]
                red, green, blue = (planes[:3] / planes[3] + 0.5).astype(np.int32)
            colours = (red | green << 8 | blue << 16).transpose(2, 0, 1)
            texels[:, level] = colours.repeat(1 << level, axis=2).repeat(1 << level, axis=1)
        return texels, cutouts


@functools.cache
def _colours(*palettes: str) -> NDArray[np.uint8]:
    """A colour for each half shade. A hole has the darkest of the first palette."""
    ramps = [_ramp(palette) for palette in palettes]
    hole = ramps[0][:3] + b"\0"
    return np.frombuffer(2 * hole + b"".join(ramps), np.uint8).reshape(-1, 4)


@functools.cache
def _ramp(palette: str) -> bytes:
    """Shades 1 to 5.5 in half steps, blended between evenly spaced colours."""
    stops = [bytes.fromhex(colour[1:]) for colour in palette.split()]
    ramp = bytearray()
    for step in (*range(9), 8):
        at, part = divmod(step * (len(stops) - 1), 8)
        pairs = zip(stops[at], stops[min(at + 1, len(stops) - 1)], strict=True)
        ramp += bytes([*((dark * (8 - part) + light * part + 4) // 8 for dark, light in pairs), 1])
    return bytes(ramp)
