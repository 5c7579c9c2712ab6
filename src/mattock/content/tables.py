"""Puts definitions together as `Rules`."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from mattock.content.atlas import Atlas
from mattock.content.blocks import BlockTables
from mattock.content.icons import block_icon
from mattock.content.rules import CRACK_STAGES, BlockRule, ItemRule, Layer, Motion, Part, Range, Rules, Tool
from mattock.content.schema import Block, Definitions, Item, ModelPart, Texture
from mattock.content.shapes import form_of
from mattock.content.states import BlockStates
from mattock.errors import InputError, unknown_name
from mattock.jit import Pool, Struct


def all_items(definitions: Definitions) -> dict[str, Item]:
    """The empty hand, an item for each block that has one, and then the rest."""
    items = {"air": definitions.items["air"]}
    for name, block in definitions.blocks.items():
        if block.item:
            item = definitions.items.get(name, Item())
            items[name] = msgspec.structs.replace(
                item, places=item.places or name, tags=item.tags + block.tags
            )
    return items | {name: item for name, item in definitions.items.items() if name not in items}


def compile_rules(
    definitions: Definitions, numbered: Mapping[str, BlockStates], items: Mapping[str, Item]
) -> Rules:
    atlas = Atlas(definitions)
    blocks = BlockTables(numbered, {name: at for at, name in enumerate(items)}, atlas)
    for block_id, (name, block) in enumerate(definitions.blocks.items()):
        with _blaming(f"blocks.{name}"):
            blocks.add(block_id, name, block)

    item_rows = []
    for name, item in items.items():
        with _blaming(f"items.{name}"):
            if item.places and item.places not in numbered:
                raise unknown_name("block", item.places, numbered)
            placed = numbered[item.places or "air"]
            rule = blocks.rows[placed.first]
            icon = _icon(name, item, atlas)
            if icon is None:
                icon = _block_icon(definitions.blocks[placed.name], placed, rule, atlas)
            tool = Tool[item.tool.upper()]
            item_rows.append(
                ItemRule(item.stack, placed.first, icon, rule.cube, tool, item.tier, item.speed, item.uses)
            )

    with _blaming("models.player"):
        parts = [_part(part, atlas) for part in definitions.models["player"].values()]
    cracks = [
        atlas.add(atlas.paint("crack", msgspec.structs.replace(definitions.textures["crack"], amount=grown)))
        for grown in ((stage + 1) / CRACK_STAGES for stage in range(CRACK_STAGES))
    ]

    rules = Rules(player_model=Range(0, len(parts)), first_crack=cracks[0])
    _store(rules.blocks, blocks.rows)
    _store(rules.items, item_rows)
    _store(rules.boxes, blocks.boxes)
    _store(rules.loot, blocks.loot)
    _store(rules.parts, parts)
    for pool, values in zip((rules.texels, rules.cutouts), atlas.packed(), strict=True):
        _store(pool, values)
    return rules


@contextlib.contextmanager
def _blaming(key: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{key}: {error}") from None


def _icon(name: str, item: Item, atlas: Atlas) -> int | None:
    if item.palette:
        return atlas.add(atlas.paint(name, Texture(item.palette, sprite=item.sprite, fit="icon")))
    return atlas.index(item.texture) if item.texture else None


def _block_icon(block: Block, numbered: BlockStates, rule: BlockRule, atlas: Atlas) -> int:
    if rule.layer == Layer.CROSS:
        return rule.textures[0]
    boxes = form_of(block, numbered.states[0]).boxes
    if not boxes:
        raise InputError("it needs a palette or a texture for its icon")
    return atlas.add(block_icon(boxes, [atlas.pictures[face] for face in rule.textures]))


def _part(part: ModelPart, atlas: Atlas) -> Part:
    faces = ("", "", part.bottom, part.top, part.back, part.front)
    textures = tuple(atlas.index(face or part.texture) for face in faces)
    return Part(part.box[:3], part.box[3:], part.pivot, Motion[part.motion.upper()], textures)


def _store(pool: Pool[Any], rows: Sequence[Struct] | NDArray[np.int32]) -> None:
    data = rows.tobytes() if isinstance(rows, np.ndarray) else b"".join(map(bytes, rows))
    pool.resize(rows.size if isinstance(rows, np.ndarray) else len(rows))
    pool.array.view(np.uint8)[:] = np.frombuffer(data, np.uint8)
