"""The hands, the hotbar, the gauges and the crosshair, where Minecraft Java 1.16 has them.

One kernel chooses among ready layers and blends them. Python steps in only when the inventory has changed.
"""

import functools
import math
from typing import Annotated, NamedTuple

from PIL import Image, ImageDraw

from mattock.engine import state
from mattock.engine.hazards import BREATH
from mattock.engine.state import HOTBAR_SLOTS, OFFHAND_SLOT, PLAYER_SLOTS, Stack, WorldState
from mattock.jit import Array, Struct, inline, kernel
from mattock.screens.art import Art
from mattock.screens.hand import SWING_TICKS, Hands, draw_hands, find_hands, paint_lacking
from mattock.screens.sprites import FULL, Layer, Sprite, Surface, blend
from mattock.screens.symbols import BRASS, CREAM, DEEP_SLATE, INK, WELL, silhouette, symbol
from mattock.world import Player

# From the middle of the frame's lower edge.
_FIRST_SLOT, _OFFHAND, _SLOT_Y, _PITCH = -80, -109, -11, 20
_GAUGES = {"health": (-91, -39), "armor": (-91, -49), "food": (10, -39), "air": (10, -49)}
_HEALTH, _ARMOR, _FOOD, _AIR = range(len(_GAUGES))
_FULL_GAUGE = 20
_READINGS = _FULL_GAUGE + 1
_STALE_BAR, _STALE_HAND = 1, 2


class _Fittings(NamedTuple):
    bar: Sprite
    offhand: Sprite
    selection: Sprite
    crosshair: Sprite
    gauges: list[Sprite]


class _Layers(Struct):
    hands: Hands
    bar: Layer
    shown: Annotated[Array[Stack], PLAYER_SLOTS]  # when `bar` and `armor` were made
    armor: int
    selection: Layer
    pitch: int
    crosshair: Layer
    gauges: Annotated[Array[Layer], len(_GAUGES) * _READINGS]


@inline
def _draw_gauge(frame: Surface, layers: _Layers, gauge: int, halves: int) -> None:
    layer = layers.gauges[gauge * _READINGS + min(max(halves, 0), _FULL_GAUGE)]
    blend(frame, layer, frame.width // 2, frame.height, FULL)


@kernel
def _draw(frame: Surface, world: WorldState, player: state.Player, layers: _Layers, aiming: bool) -> int:
    """Draws nothing if a layer is out of date, and says which."""
    for slot in range(PLAYER_SLOTS):
        now, then = player.inventory[slot], layers.shown[slot]
        if now.item != then.item or now.count != then.count or now.wear != then.wear:
            return _STALE_BAR
    if not find_hands(world, player, layers.hands):
        return _STALE_HAND
    draw_hands(frame, world, player, layers.hands)
    x, y = frame.width // 2, frame.height
    blend(frame, layers.bar, x, y, FULL)
    blend(frame, layers.selection, x + layers.pitch * player.selected, y, FULL)
    _draw_gauge(frame, layers, _HEALTH, math.ceil(player.vitals.health))
    _draw_gauge(frame, layers, _FOOD, player.hunger.food)
    if layers.armor:
        _draw_gauge(frame, layers, _ARMOR, layers.armor)
    if player.vitals.breath_held > 0:
        _draw_gauge(frame, layers, _AIR, 2 * math.ceil(10 - 10 * player.vitals.breath_held / BREATH))
    if aiming:
        blend(frame, layers.crosshair, x, y // 2, FULL)
    return 0


KERNELS = (_draw,)


class Hud:
    def __init__(self, art: Art, player: Player) -> None:
        self._art, self._player, self._fittings = art, player, _fittings(art)
        self._layers = layers = _Layers(pitch=_PITCH * art.scale, bar=self._fittings.bar.layer)
        layers.selection, layers.crosshair = self._fittings.selection.layer, self._fittings.crosshair.layer
        for at, gauge in enumerate(self._fittings.gauges):
            layers.gauges[at] = gauge.layer
        self._world, self._core, self._own = player._world, player._world.core, player._state
        self._hands = layers.hands
        self._hands.swung = -SWING_TICKS

    def swing(self) -> None:
        """From the coming tick, unless the last swing is still under way."""
        if not 0 <= (coming := self._core.tick + 1) - self._hands.swung < SWING_TICKS:
            self._hands.swung = coming

    def draw(self, frame: Surface, aiming: bool) -> None:
        while stale := _draw(frame, self._world, self._own, self._layers, aiming):
            if stale == _STALE_BAR:
                self._compose_bar()
            else:
                paint_lacking(self._art, self._own, self._hands, frame.height)

    def _compose_bar(self) -> None:
        art, inventory, scale = self._art, self._own.inventory, self._art.scale
        places = {slot: _FIRST_SLOT + _PITCH * slot for slot in range(HOTBAR_SLOTS)}
        bar = (self._fittings.offhand if inventory[OFFHAND_SLOT].count else self._fittings.bar).copy()
        for slot, x in (places | {OFFHAND_SLOT: _OFFHAND}).items():
            if inventory[slot].count:
                bar.add(art.stack(inventory[slot]), x * scale, _SLOT_Y * scale)
        self._layers.bar, self._layers.shown, self._layers.armor = bar.layer, inventory, self._player.armor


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
        [_gauge(art, name, halves) for name in _GAUGES for halves in range(_READINGS)],
    )


def _tray(slots: int) -> Image.Image:
    tray = Image.new("RGBA", (_PITCH * slots + 2, 22))
    pen = ImageDraw.Draw(tray)
    pen.rounded_rectangle((0, 0, tray.width - 1, 21), 3, (*DEEP_SLATE[:3], 230), INK)
    for left in range(2, tray.width - 2, _PITCH):
        pen.rounded_rectangle((left, 2, left + 17, 19), 2, (*WELL[:3], 235))
    return tray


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
