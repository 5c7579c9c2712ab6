"""The hotbar, the gauges and the crosshair, where Minecraft Java 1.16 has them."""

import functools
import math
from typing import NamedTuple

from PIL import Image, ImageDraw

from mattock.engine.hazards import BREATH
from mattock.engine.state import HOTBAR_SLOTS, OFFHAND_SLOT
from mattock.jit import as_numpy
from mattock.screens.art import Art
from mattock.screens.sprites import Sprite, Surface
from mattock.screens.symbols import BRASS, CREAM, DEEP_SLATE, INK, WELL, silhouette, symbol
from mattock.world import Player

# From the middle of the frame's lower edge.
_FIRST_SLOT, _OFFHAND, _SLOT_Y, _PITCH = -80, -109, -11, 20
_GAUGES = {"health": (-91, -39), "armour": (-91, -49), "food": (10, -39), "air": (10, -49)}


class _Fittings(NamedTuple):
    bar: Sprite
    offhand: Sprite
    selection: Sprite
    crosshair: Sprite


class Hud:
    def __init__(self, art: Art, player: Player, size: tuple[int, int]) -> None:
        self._art, self._player, self._fittings = art, player, _fittings(art)
        self._middle, self._bottom = size[0] // 2, size[1]
        self._bytes = memoryview(as_numpy(player._state.inventory).view("u1"))  # type: ignore[arg-type]
        self._bar, self._seen = self._fittings.bar, b""
        self._armour = 0

    def draw(self, frame: Surface, aiming: bool) -> None:
        art, player, x, y = self._art, self._player, self._middle, self._bottom
        if bytes(self._bytes) != self._seen:
            self._compose()
        self._bar.draw(frame, x, y)
        self._fittings.selection.draw(frame, x + _PITCH * art.scale * player.selected_slot, y)
        _gauge(art, "health", math.ceil(player.health)).draw(frame, x, y)
        _gauge(art, "food", player.food).draw(frame, x, y)
        if self._armour:
            _gauge(art, "armour", min(self._armour, 20)).draw(frame, x, y)
        if (air := player.air) < BREATH:
            _gauge(art, "air", 2 * math.ceil(10 * air / BREATH)).draw(frame, x, y)
        if aiming:
            self._fittings.crosshair.draw(frame, x, y // 2)

    def _compose(self) -> None:
        art, inventory, scale = self._art, self._player._state.inventory, self._art.scale
        self._seen, self._armour = bytes(self._bytes), self._player.armour
        places = {slot: _FIRST_SLOT + _PITCH * slot for slot in range(HOTBAR_SLOTS)}
        self._bar = (self._fittings.offhand if inventory[OFFHAND_SLOT].count else self._fittings.bar).copy()
        for slot, x in (places | {OFFHAND_SLOT: _OFFHAND}).items():
            if inventory[slot].count:
                self._bar.add(art.stack(inventory[slot]), x * scale, _SLOT_Y * scale)


@functools.lru_cache(maxsize=4)
def _fittings(art: Art) -> _Fittings:
    both = Image.new("RGBA", (211, 22))
    both.paste(_tray(1))
    both.paste(_tray(HOTBAR_SLOTS), (29, 0))
    selection = Image.new("RGBA", (24, 24))
    pen = ImageDraw.Draw(selection)
    pen.rounded_rectangle((0, 0, 23, 23), 4, outline=INK)
    pen.rounded_rectangle((1, 1, 22, 22), 3, outline=BRASS, width=2)
    pen.line((5, 1, 18, 1), CREAM)
    return _Fittings(
        art.sprite(_tray(HOTBAR_SLOTS), _FIRST_SLOT - 11, -22),
        art.sprite(both, _OFFHAND - 11, -22),
        art.sprite(selection, _FIRST_SLOT - 12, -23),
        art.sprite(symbol("crosshair"), -6, -6),
    )


def _tray(slots: int) -> Image.Image:
    tray = Image.new("RGBA", (_PITCH * slots + 2, 22))
    pen = ImageDraw.Draw(tray)
    pen.rounded_rectangle((0, 0, tray.width - 1, 21), 3, (*DEEP_SLATE[:3], 230), INK)
    for left in range(2, tray.width - 2, _PITCH):
        pen.rounded_rectangle((left, 2, left + 17, 19), 2, (*WELL[:3], 235))
    return tray


@functools.lru_cache(maxsize=256)
def _gauge(art: Art, name: str, halves: int) -> Sprite:
    """Ten symbols, which run out towards the middle of the frame."""
    (x, y), full = _GAUGES[name], symbol(name)
    empty, row = silhouette(full, (*INK[:3], 0 if name == "air" else 130)), Image.new("RGBA", (81, 9))
    for at in range(10):
        row.paste(empty, (8 * at, 0), full)
    for at in range(10):
        width = min(max(halves - 2 * at, 0) * 5, 9)
        part = (0, 0, width, 9) if x < 0 else (9 - width, 0, 9, 9)
        if width:
            row.alpha_composite(full, ((8 * at if x < 0 else 72 - 8 * at) + part[0], 0), part)
    return art.sprite(row, x, y)
