"""Compiles block definitions to one row for each state."""

from collections.abc import Mapping
from typing import Any

import msgspec

from mattock.content import states
from mattock.content.atlas import Atlas
from mattock.content.loot import LootTable
from mattock.content.mistakes import blaming, named
from mattock.content.rules import (
    AIR,
    MAX_BOXES,
    MAX_ROWS,
    BlockRule,
    Box,
    Fluid,
    Layer,
    Station,
    Support,
    Tool,
)
from mattock.content.schema import Block, Boxes, Drop, Drops
from mattock.content.shapes import FULL, SHAPES, form_of, quarter_turns
from mattock.content.states import SIDES, BlockStates, State, parse_properties
from mattock.errors import InputError

_EXTRA_CHOICES = {
    choice.name: choice
    for choice in (states.AXIS, states.FACING, states.LIT, states.PLACED, states.TALL_HALF)
}
_SHAPE_LAYERS = {"empty": Layer.HIDDEN, "cross": Layer.CROSS}
_BLASTPROOF = 1e9


def number_states(blocks: Mapping[str, Block]) -> dict[str, BlockStates]:
    numbered, first = {}, 0
    for name, block in blocks.items():
        with blaming(f"blocks.{name}"):
            numbered[name] = BlockStates(name, first, _choices(block))
            first += len(numbered[name].states)
            if first > MAX_ROWS:
                raise InputError(f"there is room for {MAX_ROWS:,} block states in all")
    return numbered


def _choices(block: Block) -> list[states.Choice]:
    choices = list(named("shape", block.shape, SHAPES).choices)
    for key in block.properties:
        if any(choice.name == key for choice in choices):
            raise InputError(f"it has the property {key!r} already")
        choices.append(_EXTRA_CHOICES[key])
    return choices + [states.counted("age", 0, block.max_age)] * (block.max_age > 0)


class BlockTables:
    """The rows of `Rules.blocks`, and the boxes that they point into."""

    def __init__(self, numbered: Mapping[str, BlockStates], loot: LootTable, atlas: Atlas) -> None:
        self.rows: list[BlockRule] = []
        self.boxes: list[Box] = []
        self.numbered, self._loot, self._atlas = numbered, loot, atlas
        self._box_ranges: dict[Boxes, tuple[int, int]] = {}

    def default_state(self, name: str) -> int:
        """Air for an empty name."""
        return named("block", name, self.numbered).first if name else AIR

    def add(self, label: int, name: str, block: Block) -> None:
        numbered = self.numbered[name]
        if block.opens_by_hand and "open" not in numbered.choices:
            raise InputError(f"opens_by_hand needs a shape that opens, and {block.shape} does not")
        if block.shape == "fluid" and block.fluid == "none":
            raise InputError('the shape "fluid" needs fluid = "water" or "lava"')
        if block.growth and not block.max_age:
            raise InputError("growth needs a max_age to grow to")
        for state, variant in zip(numbered.states, _variants(block, numbered), strict=True):
            row = self._row(name, variant, state)
            row.block = label
            for key, choice in numbered.choices.items():
                target = (
                    row.links[SIDES.index(key)] if key in SIDES else getattr(row, choice.field or key, None)
                )
                if target is not None:
                    target.value, target.stride = choice.values.index(state[key]), numbered.strides[key]
            self.rows.append(row)

    def _row(self, name: str, block: Block, state: State) -> BlockRule:
        form = form_of(block, state)
        if block.fluid != "none" and len(form.boxes) == MAX_BOXES:
            raise InputError(f"its fluid is drawn as one of its boxes, which leaves {MAX_BOXES - 1}")
        layer = _SHAPE_LAYERS.get(block.shape, Layer[block.layer.upper()])
        cube = form.boxes == (FULL,)
        opaque = cube and layer == Layer.OPAQUE
        return BlockRule(
            layer=layer,
            cube=cube,
            opaque=opaque,
            shades=opaque or block.shades or block.fluid != "none",
            emission=block.light or 0,
            fluid=Fluid[block.fluid.upper()],
            textures=() if layer == Layer.HIDDEN else self._textures(name, block, state),
            boxes=self._box_range(form.boxes),
            collision=self._box_range(form.collision),
            outline=(form.outline[:3], form.outline[3:]),
            slipperiness=block.slipperiness,
            hardness=block.hardness,
            tool=Tool[block.tool.upper()],
            tier=block.tier,
            loot=self._loot.range_of(_drops(name, block, state)),
            replaceable=bool(block.replaceable),
            support=Support[(block.support or "none").upper()],
            soil=block.soil,
            sand=block.sand,
            falls=block.falls,
            climbable=block.climbable,
            sustains_leaves=block.sustains_leaves,
            opens_by_hand=block.opens_by_hand,
            ignites=block.ignites,
            contact_damage=block.contact_damage,
            station=Station[block.station.upper()],
            blast_resistance=_blast_resistance(block),
            wall_state=self.default_state(block.on_wall),
            tills_to=self.default_state(block.tills_to),
            carves_to=self.default_state(block.carves_to),
            carving_loot=self._loot.range_of(block.carving_drops),
            shearing_loot=self._loot.range_of(block.shearing_drops),
            shearing_speed=block.shearing_speed,
            growth=block.growth,
            max_age=block.max_age,
            tilled=block.tilled,
            bed=block.bed,
            blast=block.blast,
        )

    def _textures(self, name: str, block: Block, state: State) -> tuple[int, ...]:
        texture = self._atlas.index
        side = block.texture or name
        top = block.top or side
        if (axis := state.get("axis", "y")) != "y":
            end, along, across = texture(top), texture(side), texture(side, turns=1)
            return (end, end, *[across] * 4) if axis == "x" else (across, across, along, along, end, end)

        turns, follows = quarter_turns(state), SHAPES[block.shape].turns_textures
        # An open door has its hinge at the first column, and a shut one at the last.
        hinged = block.shape == "door"
        ring = [(block.front or side, False), (side, hinged), (side, False), (side, hinged)]  # by `Facing`
        for _ in range(turns):
            ring = [(face, mirrored ^ (follows and at % 2 == 1)) for at, (face, mirrored) in enumerate(ring)]
            ring.insert(0, ring.pop())
        for at in 2, 3:  # The renderer's columns run from right to left on the north and east sides.
            ring[at] = ring[at][0], ring[at][1] ^ (self._atlas.is_given(ring[at][0]) and not follows)
        south, west, north, east = (texture(face, mirrored=mirrored) for face, mirrored in ring)
        down, up = (texture(face, turns=turns * follows) for face in (block.bottom or top, top))
        return west, east, down, up, north, south

    def _box_range(self, boxes: Boxes) -> tuple[int, int]:
        if boxes not in self._box_ranges:
            if any(box[axis] >= box[axis + 3] for box in boxes for axis in range(3)):
                raise InputError(f"a box must give its low corner and then its high one, but got {boxes}")
            self._box_ranges[boxes] = len(self.boxes), len(self.boxes) + len(boxes)
            self.boxes += [Box(box[:3], box[3:]) for box in boxes]
        return self._box_ranges[boxes]


def _variants(block: Block, numbered: BlockStates) -> list[Block]:
    """The definition for each state, with its `when` entries applied. "age=0|1" names two values."""
    variants = [block] * len(numbered.states)
    for condition, variant in block.when.items():
        changes: dict[str, Any] = {
            key: value for key, value in msgspec.structs.asdict(variant).items() if value is not None
        }
        matches = set(numbered.matching({}))
        for key, values in parse_properties(condition).items():
            matches &= {state for value in values.split("|") for state in numbered.matching({key: value})}
        for at in (state - numbered.first for state in matches):
            variants[at] = msgspec.structs.replace(variants[at], **changes)
    return variants


def _blast_resistance(block: Block) -> float:
    if block.blast_resistance is not None:
        return block.blast_resistance
    return block.hardness if block.hardness >= 0 else _BLASTPROOF


def _drops(name: str, block: Block, state: State) -> Drops:
    if state.get("half") == "upper":
        return ()
    if block.drops is not None:
        return block.drops
    return (Drop(name, 2 if state.get("type") == "double" else 1),) if block.item else ()
