"""Where the slots of each screen lie: as in Minecraft Java 1.16, whose positions agents have learnt."""

from enum import Enum, auto
from typing import NamedTuple

from mattock.content.rules import Station
from mattock.engine.furnaces import COOKED, FUEL, RAW
from mattock.engine.state import BAG_SLOTS, HOTBAR_SLOTS, OFFHAND_SLOT

PITCH = 18  # between slots, and the side of each one's hit box
PANEL_WIDTH = 176


class Role(Enum):
    HOTBAR = auto()
    BAG = auto()
    ARMOR = auto()
    OFFHAND = auto()
    GRID = auto()
    CRAFTED = auto()
    CHEST = auto()
    RAW = auto()
    FUEL = auto()
    COOKED = auto()


class Slot(NamedTuple):
    role: Role
    place: int  # among the slots of the player, the grid or the container
    x: int  # of its centre, from the centre of the frame
    y: int


class Layout(NamedTuple):
    name: str
    height: int
    slots: tuple[Slot, ...]
    grid_side: int = 0

    def slot_at(self, x: float, y: float) -> Slot | None:
        for slot in self.slots:
            if -PITCH / 2 <= x - slot.x < PITCH / 2 and -PITCH / 2 <= y - slot.y < PITCH / 2:
                return slot
        return None

    def covers(self, x: float, y: float) -> bool:
        return -PANEL_WIDTH / 2 <= x < PANEL_WIDTH / 2 and -self.height / 2 <= y < self.height / 2

    def having(self, *roles: Role) -> list[Slot]:
        return [slot for slot in self.slots if slot.role in roles]


def _block(role: Role, x: int, y: int, columns: int = 1, rows: int = 1, first: int = 0) -> tuple[Slot, ...]:
    return tuple(
        Slot(role, first + at, x + PITCH * (at % columns), y + PITCH * (at // columns))
        for at in range(columns * rows)
    )


_CARRIED = _block(Role.BAG, -72, 9, 9, 3, first=HOTBAR_SLOTS) + _block(Role.HOTBAR, -72, 67, 9)
_ARMOR = tuple(Slot(Role.ARMOR, BAG_SLOTS + up, -72, -13 - PITCH * up) for up in range(4))

INVENTORY = Layout(
    "inventory",
    166,
    (
        *_CARRIED,
        *_ARMOR,
        Slot(Role.OFFHAND, OFFHAND_SLOT, -3, -13),
        *_block(Role.GRID, 18, -57, 2, 2),
        Slot(Role.CRAFTED, 0, 74, -47),
    ),
    grid_side=2,
)
TABLE = Layout(
    "crafting_table",
    166,
    (*_CARRIED, *_block(Role.GRID, -50, -58, 3, 3), Slot(Role.CRAFTED, 0, 44, -40)),
    grid_side=3,
)
FURNACE = Layout(
    "furnace",
    166,
    (
        *_CARRIED,
        Slot(Role.RAW, RAW, -24, -58),
        Slot(Role.FUEL, FUEL, -24, -22),
        Slot(Role.COOKED, COOKED, 36, -40),
    ),
)
CHEST = Layout("chest", 168, (*_CARRIED, *_block(Role.CHEST, -72, -58, 9, 3)))
BY_STATION: dict[int, Layout] = {Station.TABLE: TABLE, Station.FURNACE: FURNACE, Station.CHEST: CHEST}
