"""Draws an open screen."""

import functools
import math

from PIL import Image, ImageDraw

from mattock.engine.state import BAG_SLOTS
from mattock.screens.art import Art
from mattock.screens.font import lettering
from mattock.screens.layouts import FURNACE, INVENTORY, PANEL_WIDTH, TABLE, Layout, Role, Slot
from mattock.screens.screen import Screen
from mattock.screens.solids import box, moved, paint, turned
from mattock.screens.sprites import Sprite, Surface, darken
from mattock.screens.symbols import (
    BRASS,
    CREAM,
    DEEP_SLATE,
    DULL_BRASS,
    INK,
    MIST,
    SLATE,
    WELL,
    WELL_SHADE,
    silhouette,
    symbol,
)

# Top left corners, from the centre of the frame.
_FLAME, _FURNACE_ARROW, _TABLE_ARROW, _SMALL_ARROW = (-31, -47), (-7, -45), (1, -45), (46, -52)
_PORTRAIT = (-62, -75, 49, 70)
_WORN = ("iron_boots", "iron_leggings", "iron_chestplate", "iron_helmet", "shield")  # hints in empty slots


class Panels:
    def __init__(self, art: Art, centre: tuple[int, int]) -> None:
        self._art, self._centre = art, centre
        self._composed: tuple[object, Sprite] | None = None  # and what it shows
        highlight = Image.new("RGBA", (18, 18))
        ImageDraw.Draw(highlight).rounded_rectangle((0, 0, 17, 17), 2, (*CREAM[:3], 45), BRASS)
        self._highlight = art.sprite(highlight, -9, -9)

    def draw(
        self, frame: Surface, screen: Screen, cursor: tuple[float, float], pointed: tuple[float, float]
    ) -> None:
        art, (x, y), slots = self._art, self._centre, screen.slots
        screen.look()
        darken(frame)
        self._panel(screen).draw(frame, x, y)
        if screen.layout is FURNACE:
            _flame(art, math.ceil(14 * screen.flame)).draw(frame, x, y)
            _progress(art, math.ceil(22 * screen.progress)).draw(frame, x, y)
        if hovered := screen.layout.slot_at(*pointed):
            self._highlight.draw(frame, x + hovered.x * art.scale, y + hovered.y * art.scale)
        x, y = int(cursor[0]), int(cursor[1])
        art.cursor.draw(frame, x, y)
        if slots.carried.count:
            art.stack(slots.carried).draw(frame, x, y)  # over the cursor, which would hide the count
        elif hovered and slots[hovered].count:
            label = art.label(slots[hovered].item)
            label.draw(
                frame, min(x + 10 * art.scale, frame.width - label.layer.colours.width), y - 15 * art.scale
            )

    def _panel(self, screen: Screen) -> Sprite:
        art, slots = self._art, screen.slots
        held = (slots.inventory, *slots.grid, *([slots.contents] if slots.contents else []))
        showing = screen.title, *map(bytes, held)  # type: ignore[arg-type]
        if self._composed is None or self._composed[0] != showing:
            panel = _empty_panel(art, screen.layout, screen.title).copy()
            for slot in screen.layout.slots:
                if (stack := slots[slot]).count:
                    panel.add(art.stack(stack), slot.x * art.scale, slot.y * art.scale)
                elif slot.role in (Role.ARMOR, Role.OFFHAND):
                    panel.add(_hint(art, slot.place), slot.x * art.scale, slot.y * art.scale)
            self._composed = showing, panel
        return self._composed[1]


@functools.lru_cache(maxsize=16)
def _empty_panel(art: Art, layout: Layout, title: str) -> Sprite:
    picture = Image.new("RGBA", (PANEL_WIDTH, layout.height))
    pen, middle_x, middle_y = ImageDraw.Draw(picture), PANEL_WIDTH // 2, layout.height // 2
    right, bottom = PANEL_WIDTH - 1, layout.height - 1

    def put(part: Image.Image, x: int, y: int) -> None:
        picture.alpha_composite(part, (middle_x + x, middle_y + y))

    pen.rounded_rectangle((0, 0, right, bottom), 6, SLATE, INK)
    pen.rounded_rectangle((1, 1, right - 1, bottom - 1), 5, outline=DULL_BRASS)
    pen.line((7, 1, right - 7, 1), BRASS)
    pen.rounded_rectangle((4, middle_y - 3, right - 4, middle_y + 78), 3, DEEP_SLATE)
    pen.line((8, middle_y + 55, right - 8, middle_y + 55), DULL_BRASS)
    for slot in layout.slots:
        well = _well(slot, large=slot.role in (Role.CRAFTED, Role.COOKED) and layout is not INVENTORY)
        put(well, slot.x - well.width // 2, slot.y - well.height // 2)
    if layout is INVENTORY:
        put(_portrait(art), *_PORTRAIT[:2])
        put(lettering("crafting", BRASS), 9, -77)
        put(silhouette(symbol("arrow"), MIST).crop((0, 0, 15, 11)), *_SMALL_ARROW)
    else:
        words = lettering(title, BRASS)
        words = words.crop((0, 0, min(words.width, PANEL_WIDTH - 16), words.height))
        put(words, -words.width // 2, -78)
    if layout is TABLE:
        put(silhouette(symbol("arrow"), MIST), *_TABLE_ARROW)
    if layout is FURNACE:
        put(silhouette(symbol("arrow"), WELL_SHADE), *_FURNACE_ARROW)
        put(silhouette(symbol("flame"), WELL_SHADE), *_FLAME)
    return art.sprite(picture, -middle_x, -middle_y)


def _well(slot: Slot, large: bool) -> Image.Image:
    side = 26 if large else 18
    well = Image.new("RGBA", (side, side))
    pen = ImageDraw.Draw(well)
    if slot.role in (Role.CRAFTED, Role.COOKED):
        pen.rounded_rectangle((0, 0, side - 1, side - 1), 3, WELL, BRASS)
    else:
        pen.rounded_rectangle((1, 1, 16, 16), 1, WELL)
        pen.line((2, 1, 15, 1), WELL_SHADE)
    return well


def _portrait(art: Art) -> Image.Image:
    """The player's model, drawn large and shrunk."""
    rules, (_, _, width, height) = art.content.rules, _PORTRAIT
    parts = [rules.parts[row] for row in range(rules.player_model.start, rules.player_model.stop)]
    pose, faces = moved(0, -0.9, -6) @ turned(x=6) @ turned(y=24), []
    # From the far side to the near, and from the feet up.
    for part in sorted(parts, key=lambda part: part.low[1] - part.low[0] - part.high[0]):
        faces += box(pose, list(part.low), list(part.high), [art.texture(face) for face in part.textures])
    figure = Image.new("RGBA", (3 * width, 3 * height))
    paint(figure, faces, 8.6 * height, (figure.width / 2, figure.height / 2))
    picture = Image.new("RGBA", (width, height))
    pen = ImageDraw.Draw(picture)
    pen.rounded_rectangle((0, 0, width - 1, height - 1), 3, DEEP_SLATE)
    pen.ellipse((9, height - 9, width - 10, height - 2), WELL_SHADE)
    picture.alpha_composite(figure.reduce(3))
    return picture


@functools.lru_cache(maxsize=32)
def _hint(art: Art, place: int) -> Sprite:
    return art.sprite(silhouette(art.icon(art.content.item_id(_WORN[place - BAG_SLOTS])), WELL_SHADE), -8, -8)


@functools.lru_cache(maxsize=64)
def _flame(art: Art, rows: int) -> Sprite:
    flame = symbol("flame")
    flame.paste(0, (0, 0, flame.width, flame.height - rows))
    return art.sprite(flame, *_FLAME)


@functools.lru_cache(maxsize=64)
def _progress(art: Art, columns: int) -> Sprite:
    arrow = symbol("arrow")
    arrow.paste(0, (columns, 0, arrow.width, arrow.height))
    return art.sprite(arrow, *_FURNACE_ARROW)
