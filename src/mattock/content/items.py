"""Compiles item definitions, and gathers the items under their tags."""

from collections.abc import Mapping

import msgspec

from mattock.content.atlas import Atlas
from mattock.content.blocks import BlockTables
from mattock.content.icons import block_icon
from mattock.content.loot import LootTable
from mattock.content.mistakes import named
from mattock.content.mobs import number_mobs
from mattock.content.rules import MAX_ROWS, NO_ITEM, Effect, Fluid, FoodEffect, ItemRule, Layer, Tool
from mattock.content.schema import Block, Definitions, Item, Texture
from mattock.content.shapes import form_of
from mattock.errors import InputError

_WORN_ON = ("none", "feet", "legs", "chest", "head")
_EFFECTS = {effect.name.lower(): effect for effect in Effect}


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


def item_selections(items: Mapping[str, Item]) -> dict[str, list[int]]:
    """The items that each name and then each "#tag" stands for, in the order of `Rules.selections`."""
    tagged: dict[str, list[int]] = {}
    for at, item in enumerate(items.values()):
        implied = {"foods": item.food, "fuels": item.fuel, "armor": item.worn_on != "none"}
        for tag in {*item.tags, *filter(implied.get, implied)}:
            tagged.setdefault(f"#{tag}", []).append(at)
    if len(items) + len(tagged) > MAX_ROWS:
        raise InputError(f"there is room for {MAX_ROWS:,} items and tags of items in all")
    return {name: [at] for at, name in enumerate(items)} | dict(sorted(tagged.items()))


def item_rule(
    name: str,
    item: Item,
    loot: LootTable,
    definitions: Definitions,
    blocks: BlockTables,
    atlas: Atlas,
) -> ItemRule:
    """All but its `recipes`."""

    def item_id(other: str) -> int:
        return loot.item_id(other) if other else NO_ITEM

    places, pours = blocks.default_state(item.places), blocks.default_state(item.pours)
    if pours and not blocks.rows[pours].fluid:
        raise InputError(f"it can only pour a fluid, and {item.pours} is none")
    if (item.armor or item.toughness) and item.worn_on == "none":
        raise InputError(f"armor needs worn_on, one of {', '.join(_WORN_ON[1:])}")
    if item.uses and item.stack > 1:
        raise InputError("an item with uses wears out singly, so it needs stack = 1")
    if (item.effects or item.cures) and not (item.food or item.always_edible):
        raise InputError("effects and cures come from eating, so it needs food or always_edible")
    if item.palette:
        icon = atlas.add(atlas.paint(name, Texture(item.palette, sprite=item.sprite, fit="icon")))
    elif item.texture:
        icon = atlas.index(item.texture)
    else:
        placed = item.places or "air"
        icon = _block_icon(placed, definitions.blocks[placed], blocks, atlas)

    rule = ItemRule(
        stack=item.stack,
        places=places,
        icon=icon,
        cube=blocks.rows[places].cube,
        tool=Tool[item.tool.upper()],
        tier=item.tier,
        speed=item.speed,
        uses=item.uses,
        damage=item.damage,
        attacks_per_second=item.attacks_per_second,
        worn_on=_WORN_ON.index(item.worn_on),
        armor=item.armor,
        toughness=item.toughness,
        food=item.food,
        saturation=item.saturation,
        fuel=item.fuel,
        leftover=item_id(item.leftover),
        smelts_to=item_id(item.smelts_to),
        pours=pours,
        always_edible=item.always_edible,
        cures=item.cures,
        shoots=item_id(item.shoots),
        shields=item.shields,
        fertilizes=item.fertilizes,
        spawns=named("mob", item.spawns, number_mobs(definitions.mobs)) + 1 if item.spawns else 0,
    )
    for at, entry in enumerate(item.effects):
        effect = named("effect", entry.effect, _EFFECTS)
        rule.effects[at] = FoodEffect(effect, entry.level, entry.ticks, entry.chance)
    for fluid, filled in item.scoops.items():
        rule.scoops[Fluid[fluid.upper()]] = item_id(filled)
    return rule


def _block_icon(name: str, block: Block, blocks: BlockTables, atlas: Atlas) -> int:
    numbered = blocks.numbered[name]
    rule = blocks.rows[numbered.first]
    if rule.layer == Layer.CROSS:
        return rule.textures[0]
    boxes = form_of(block, numbered.states[0]).boxes
    if not boxes:
        raise InputError("it needs a palette or a texture for its icon, or a picture in textures/")
    return atlas.add(block_icon(boxes, [atlas.pictures[face] for face in rule.textures]))
