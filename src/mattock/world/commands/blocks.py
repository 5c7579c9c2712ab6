"""setblock and fill."""

import math
from collections.abc import Iterator, Mapping

import numpy as np
from numpy.typing import NDArray

from mattock.content.rules import AIR, MAX_LOOT_ROWS, Fluid, Station
from mattock.engine.chunks import get_block
from mattock.engine.digging import report_broken
from mattock.engine.furnaces import FURNACE_SLOTS
from mattock.engine.state import CHEST_SLOTS, NOBODY, Cell, Stack
from mattock.world.commands.context import Change, Context
from mattock.world.commands.coordinates import Block, read_place
from mattock.world.commands.nbt import Data, read_contents, split_data
from mattock.world.commands.words import Word, Words
from mattock.world.events import Event, events_since
from mattock.world.world import MAX_BOX_SECTIONS

Box = tuple[Block, Block]  # the lowest and the highest corner

MAX_INSPECTED_BLOCKS = 32_768  # by a fill that goes one block at a time
_SET_MODES = ("replace", "keep", "destroy")
_SLOTS: dict[int, int] = {Station.CHEST: CHEST_SLOTS, Station.FURNACE: FURNACE_SLOTS}


def set_block(context: Context, words: Words) -> Change:
    place, (block, data) = read_place(words), _read_block(context, words)
    mode = words.choice("mode", _SET_MODES) if words else "replace"
    cells = [place.block(run) for run in context.runs]
    station = context.content.rules.blocks[context.content.block_state(block)].station
    contents = read_contents(context, data, _SLOTS.get(station, 0))
    return _one_by_one(context, place.word, cells, block, mode, contents=contents)


def fill(context: Context, words: Words) -> Change:
    corner, opposite = read_place(words), read_place(words)
    word, (block, _) = words.since(corner.word), _read_block(context, words)
    mode = words.choice("mode", (*_SET_MODES, "hollow", "outline")) if words else "replace"
    only = None
    if mode == "replace" and words:
        only = split_data(context, words.take("a block"))[0].look_up(context.content.state_mask)
    boxes = [_box(corner.block(run), opposite.block(run)) for run in context.runs]
    if only is not None or mode in ("keep", "destroy"):
        if (volume := sum(_size(box, 0) for box in boxes)) > MAX_INSPECTED_BLOCKS:
            raise word.error(
                f"this is {volume:,} blocks, and the limit with keep, destroy or a filter is "
                f"{MAX_INSPECTED_BLOCKS:,}"
            )
        return _one_by_one(context, word, [cell for box in boxes for cell in _cells(box)], block, mode, only)
    if (sections := sum(_size(box, 4) for box in boxes)) > MAX_BOX_SECTIONS:
        raise word.error(
            f"this touches {sections:,} sections of 16×16×16 blocks, and the limit is {MAX_BOX_SECTIONS:,}"
        )

    def change() -> None:
        for box in boxes:
            inside = None if mode == "replace" else _inside(box)
            for part in _walls(box) if inside else [box]:
                context.world.fill(*part, block)
            if inside and mode == "hollow":
                context.world.fill(*inside, "air")

    return change


def _read_block(context: Context, words: Words) -> tuple[str, Data]:
    word, data = split_data(context, words.take("a block"))
    block = context.content.state_names[word.look_up(context.content.block_state)]
    context.uses.append(("things", block.partition("[")[0]))
    return block, data


def _one_by_one(
    context: Context,
    word: Word,
    cells: list[Block],
    block: str,
    mode: str,
    only: NDArray[np.bool_] | None = None,
    contents: Mapping[int, Stack] = {},
) -> Change:
    states = {cell: get_block(context.state, *cell) for cell in cells}
    if mode == "keep":
        states = {cell: state for cell, state in states.items() if state == AIR}
    elif only is not None:
        states = {cell: state for cell, state in states.items() if only[state]}
    broken = _breakable(context, word, states) if mode == "destroy" else {}

    def change() -> list[Event]:
        for cell in states:
            context.world.set_block(cell, block)
            for slot, stack in contents.items():
                context.world.container(cell)._slots(True)[slot] = stack
        return [event for cell, state in broken.items() for event in _drop_loot(context, cell, state)]

    return change


def _breakable(context: Context, word: Word, states: dict[Block, int]) -> dict[Block, int]:
    rules = context.content.rules.blocks.array
    is_breakable, loot_rows = rules["fluid"] == Fluid.NONE, rules["loot"]["stop"] - rules["loot"]["start"]
    broken = {cell: state for cell, state in states.items() if state != AIR and is_breakable[state]}
    if context.world.game_rules["doTileDrops"]:
        context.require_entity_room(word, int(loot_rows[list(broken.values())].sum()))
    return broken


def _drop_loot(context: Context, cell: Block, state: int) -> list[Event]:
    world, first = context.state, context.state.event_count
    context.batch.make_room(world, entities=MAX_LOOT_ROWS)
    report_broken(world, Cell(*cell), state, NOBODY, True)
    events = events_since(context.content, world, first)
    world.event_count = first
    return events


def _box(corner: Block, opposite: Block) -> Box:
    (west, east), (bottom, top), (north, south) = map(sorted, zip(corner, opposite, strict=True))
    return (west, bottom, north), (east, top, south)


def _size(box: Box, shift: int) -> int:
    """How many cubes with a side of `2**shift` it touches."""
    return math.prod((end >> shift) - (start >> shift) + 1 for start, end in zip(*box, strict=True))


def _cells(box: Box) -> Iterator[Block]:
    (west, bottom, north), (east, top, south) = box
    for z in range(north, south + 1):
        for x in range(west, east + 1):
            yield from ((x, y, z) for y in range(bottom, top + 1))


def _inside(box: Box) -> Box | None:
    (west, bottom, north), (east, top, south) = box
    if min(east - west, top - bottom, south - north) < 2:
        return None
    return (west + 1, bottom + 1, north + 1), (east - 1, top - 1, south - 1)


def _walls(box: Box) -> list[Box]:
    (west, bottom, north), (east, top, south) = box
    return [
        *(((x, bottom, north), (x, top, south)) for x in (west, east)),
        *(((west, y, north), (east, y, south)) for y in (bottom, top)),
        *(((west, bottom, z), (east, top, z)) for z in (north, south)),
    ]
