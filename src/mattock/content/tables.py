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
from mattock.content.mistakes import blaming
from mattock.content.mobs import mob_rule
from mattock.content.models import compile_models
from mattock.content.recipes import NamedRecipe, RecipeTables
from mattock.content.rules import CRACK_STAGES, Fluid, FluidRule, Physics, Rules
from mattock.content.schema import Definitions, Flow, FluidName, Item
from mattock.content.states import BlockStates
from mattock.errors import unknown_name
from mattock.jit import Pool, Struct


def compile_rules(
    definitions: Definitions,
    numbered: Mapping[str, BlockStates],
    labels: Mapping[str, int],
    items: Mapping[str, Item],
    selections: Mapping[str, list[int]],
    recipes: Mapping[str, list[NamedRecipe]],
) -> Rules:
    atlas, loot, crafting = Atlas(definitions), LootTable(items), RecipeTables(selections)
    blocks = BlockTables(numbered, loot, atlas)
    for name, block in definitions.blocks.items():
        with blaming(f"blocks.{name}"):
            blocks.add(labels[name], name, block)

    item_rows = []
    for name, item in items.items():
        with blaming(f"items.{name}"):
            item_rows.append(item_rule(name, item, loot, definitions, blocks, atlas))
        item_rows[-1].recipes = crafting.add(loot.item_id(name), recipes[name])

    parts, models = compile_models(definitions.models, atlas)
    mob_rows = []
    for name, mob in definitions.mobs.items():
        with blaming(f"mobs.{name}"):
            mob_rows.append(mob_rule(name, mob, models, loot))

    with blaming("textures.crack"):
        crack = definitions.textures["crack"]
        cracks = [
            atlas.add(atlas.paint("crack", msgspec.structs.replace(crack, amount=(stage + 1) / CRACK_STAGES)))
            for stage in range(CRACK_STAGES)
        ]

    rules = Rules(player_model=models["player"], arrow_model=models["arrow"], first_crack=cracks[0])
    rules.physics = Physics(**msgspec.structs.asdict(definitions.physics))
    for name, flow in definitions.fluids.items():
        with blaming(f"fluids.{name}"):
            if name not in get_args(FluidName):
                raise unknown_name("fluid", name, get_args(FluidName))
            rules.fluids[Fluid[name.upper()]] = _fluid_rule(name, flow, blocks)
    store_rows(rules.blocks, blocks.rows)
    store_rows(rules.items, item_rows)
    store_rows(rules.boxes, blocks.boxes)
    store_rows(rules.loot, loot.rows)
    store_rows(rules.parts, parts)
    store_rows(rules.recipes, crafting.rows)
    store_rows(rules.ingredients, crafting.ingredients)
    store_rows(rules.item_lists, np.array(crafting.item_lists, np.uint16))
    store_rows(rules.selections, list(crafting.selections.values()))
    store_rows(rules.mobs, mob_rows)
    for pool, values in zip((rules.texels, rules.cutouts), atlas.packed(), strict=True):
        store_rows(pool, values)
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


def store_rows(pool: Pool[Any], rows: Sequence[Struct] | NDArray[Any]) -> None:
    data = rows.tobytes() if isinstance(rows, np.ndarray) else b"".join(map(bytes, rows))
    pool.resize(rows.size if isinstance(rows, np.ndarray) else len(rows))
    pool.array.view(np.uint8)[:] = np.frombuffer(data, np.uint8)
