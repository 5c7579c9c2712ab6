"""Puts definitions together as `Rules`."""

from collections.abc import Mapping, Sequence
from typing import Any, get_args

import msgspec
import numpy as np
from numpy.typing import NDArray

from mattock.content.atlas import Atlas
from mattock.content.blocks import BlockTables
from mattock.content.items import item_rule
from mattock.content.loot import LootTable
from mattock.content.mobs import mob_rule
from mattock.content.models import compile_models
from mattock.content.recipes import NamedRecipe, RecipeTables
from mattock.content.rules import CRACK_STAGES, Fluid, FluidRule, Rules
from mattock.content.schema import Definitions, Flow, FluidName, Item
from mattock.content.sources import blaming
from mattock.content.states import BlockStates
from mattock.errors import unknown_name
from mattock.jit import Pool, Struct


def compile_rules(
    definitions: Definitions,
    numbered: Mapping[str, BlockStates],
    items: Mapping[str, Item],
    selections: Mapping[str, list[int]],
    recipes: Mapping[str, list[NamedRecipe]],
) -> Rules:
    item_ids = {name: at for at, name in enumerate(items)}
    atlas, loot, crafting = Atlas(definitions), LootTable(item_ids), RecipeTables(selections)
    blocks = BlockTables(numbered, loot, atlas)
    for block_id, (name, block) in enumerate(definitions.blocks.items()):
        with blaming(f"blocks.{name}"):
            blocks.add(block_id, name, block)

    item_rows = []
    for name, item in items.items():
        with blaming(f"items.{name}"):
            item_rows.append(item_rule(name, item, item_ids, definitions, blocks, atlas))
        item_rows[-1].recipes = crafting.add(item_ids[name], recipes[name])

    parts, models = compile_models(definitions.models, atlas)
    mob_rows = []
    for name, mob in definitions.mobs.items():
        with blaming(f"mobs.{name}"):
            mob_rows.append(mob_rule(name, mob, models, loot))

    cracks = [
        atlas.add(atlas.paint("crack", msgspec.structs.replace(definitions.textures["crack"], amount=grown)))
        for grown in ((stage + 1) / CRACK_STAGES for stage in range(CRACK_STAGES))
    ]

    rules = Rules(player_model=models["player"], arrow_model=models["arrow"], first_crack=cracks[0])
    for name, flow in definitions.fluids.items():
        if name not in get_args(FluidName):
            raise unknown_name("fluid", name, get_args(FluidName))
        with blaming(f"fluids.{name}"):
            rules.fluids[Fluid[name.upper()]] = _fluid_rule(name, flow, blocks)
    _store(rules.blocks, blocks.rows)
    _store(rules.items, item_rows)
    _store(rules.boxes, blocks.boxes)
    _store(rules.loot, loot.rows)
    _store(rules.parts, parts)
    _store(rules.recipes, crafting.rows)
    _store(rules.ingredients, crafting.ingredients)
    _store(rules.item_lists, np.array(crafting.item_lists, np.uint16))
    _store(rules.selections, list(crafting.selections.values()))
    _store(rules.mobs, mob_rows)
    for pool, values in zip((rules.texels, rules.cutouts), atlas.packed(), strict=True):
        _store(pool, values)
    return rules


def _fluid_rule(name: str, flow: Flow, blocks: BlockTables) -> FluidRule:
    return FluidRule(
        source=blocks.default_state(name),
        delay=flow.delay,
        thinning=flow.thinning,
        lookahead=flow.lookahead,
        renews=flow.renews,
        source_sets_to=blocks.default_state(flow.source_sets_to),
        flow_sets_to=blocks.default_state(flow.flow_sets_to),
        crust=blocks.default_state(flow.crust),
    )


def _store(pool: Pool[Any], rows: Sequence[Struct] | NDArray[Any]) -> None:
    data = rows.tobytes() if isinstance(rows, np.ndarray) else b"".join(map(bytes, rows))
    pool.resize(rows.size if isinstance(rows, np.ndarray) else len(rows))
    pool.array.view(np.uint8)[:] = np.frombuffer(data, np.uint8)
