"""The tile game's art is a mod, which the diorama and the viewer share."""

import functools
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from mattock.content.atlas import Atlas
from mattock.content.mod_folders import find_mods, read_mod
from mattock.content.schema import Definitions
from mattock.content.sources import built_in_sources, read_definitions
from mattock.mmo.engine.kinds import ItemType, Material, Temper
from mattock.mmo.scene import Setting

FOLDER = Path(__file__).parent / "art"
STYLES = ("melee", "range", "mage")
FOG_COLOUR = (104, 28, 178)


@functools.cache
def _definitions() -> Definitions:
    return read_definitions([*built_in_sources(), *read_mod(*find_mods(FOLDER)).sources()])


def colours(family: str) -> dict[str, str]:
    """The middle shade of each "team" or "style", by name and in order."""
    palettes, prefix = _definitions().palettes, f"{family}_"
    return {
        name.removeprefix(prefix): palettes[name].split()[1] for name in palettes if name.startswith(prefix)
    }


def team_numbers(setting: Setting) -> list[int]:
    """For each player. Teams count from 0 in the order of their first members."""
    numbers: dict[str, int] = {}
    return [numbers.setdefault(team, len(numbers)) for team in setting.teams]


def sprite_sheet() -> NDArray[np.uint8]:
    """RGBA cells of 16×16, in rows of tiles, agents, NPCs and items. A cell's column is its thing's id."""
    rows = [
        {each.value: f"tile_{each.name.lower()}" for each in Material},
        {number: f"figure_{team}" for number, team in enumerate(colours("team"))},
        {each.value: f"figure_{each.name.lower()}" for each in Temper if each != Temper.PLAYER},
        {each.value: f"icon_{each.name.lower()}" for each in ItemType},
    ]
    atlas = Atlas(_definitions())
    sheet = np.zeros((len(rows), 16, max(map(max, rows)) + 1, 16, 4), np.uint8)
    for row, names in enumerate(rows):
        for column, name in names.items():
            sheet[row, :, column] = atlas.pictures[atlas.index(name)]
    sheet[..., 3] *= 255
    return sheet.reshape(16 * len(rows), -1, 4)
