"""The compiled rules, with the names that people use for their rows."""

import functools
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray

from mattock.content.biome_aliases import BIOME_ALIASES
from mattock.content.blocks import number_states
from mattock.content.disk_cache import cached_rules
from mattock.content.fingerprint import fingerprint
from mattock.content.foundations import check_foundations, in_order
from mattock.content.items import all_items, item_selections
from mattock.content.landscape import Landscape
from mattock.content.landscaping import compile_landscape
from mattock.content.mistakes import named
from mattock.content.mobs import mob_tags, number_mobs
from mattock.content.recipes import NamedRecipe, read_recipes
from mattock.content.rules import FIGURE_LABELS, Rules
from mattock.content.schema import Block, Definitions
from mattock.content.states import State, parse_properties
from mattock.content.tables import compile_rules
from mattock.errors import InputError, unknown_name

T = TypeVar("T")

_NAME = re.compile(r"(#?)(?:minecraft:)?([^\[\]]*)(?:\[([^\[\]]*)\])?")


class Content:
    """Names may have a "minecraft:" prefix, any letter case and spaces around them.

    `rules` and `landscape` are the engine's own tables, whose layout may change in any release.
    """

    rules: Rules
    landscape: Landscape
    block_names: tuple[str, ...]
    state_names: tuple[str, ...]
    item_names: tuple[str, ...]
    selection_names: tuple[str, ...]  # the items, and then their "#tags"
    mob_names: tuple[str, ...]
    biome_names: tuple[str, ...]
    label_names: tuple[str, ...]  # the built-in blocks, what is not a block, and then the blocks of mods
    texture_pack: Path | None = None

    def __init__(self, built_in: Definitions, modded: Definitions | None = None) -> None:
        """The entries of `built_in` keep the ids that they have without mods."""
        definitions = modded or built_in
        check_foundations(definitions, built_in)
        definitions = msgspec.structs.replace(
            definitions,
            blocks=in_order(definitions.blocks, built_in.blocks),
            mobs=in_order(definitions.mobs, built_in.mobs),
        )
        self._blocks, self._items = definitions.blocks, in_order(all_items(definitions), all_items(built_in))
        self._numbered = number_states(self._blocks)
        self._selections = item_selections(self._items)
        self._recipes = read_recipes(definitions.recipes, self._items, self._selections)
        self._mobs, self._mob_tags = number_mobs(definitions.mobs), mob_tags(definitions.mobs)
        self.block_names, self.item_names = tuple(self._blocks), tuple(self._items)
        self.selection_names, self.mob_names = tuple(self._selections), tuple(definitions.mobs)
        self.state_names = tuple(name for block in self._numbered.values() for name in block.names())
        self.biome_names = tuple(definitions.biomes)

        split, figures = len(built_in.blocks), (*FIGURE_LABELS, *self.mob_names)
        self.label_names = (*self.block_names[:split], *figures, *self.block_names[split:])
        labels = {name: at + len(figures) * (at >= split) for at, name in enumerate(self.block_names)}
        make_rules = functools.partial(
            compile_rules, definitions, self._numbered, labels, self._items, self._selections, self._recipes
        )
        self.rules = make_rules() if modded else cached_rules(make_rules)
        self.rules.first_figure_label = split

        self._block_states = _cached("block", self._find_state)
        self._item_ids = _cached("item", self._find_item)
        self._state_masks = _cached("block", self._find_state_mask)
        self._item_masks = _cached("item", self._find_item_mask)
        self._selection_ids = _cached("item", self._find_selection)
        self._mob_ids = _cached("mob", self._find_mob, "cow")
        self._mob_masks = _cached("mob", self._find_mob_mask, "cow")
        self._biome_ids = _cached("biome", self._find_biome, "plains")
        self.landscape = compile_landscape(definitions, self.rules, self.block_state)

    @functools.cached_property
    def fingerprint(self) -> str:
        """Equal for two contents that play alike, however they look."""
        names = self.state_names, self.selection_names, self.mob_names
        return fingerprint(self.rules, self.landscape, names)

    def block_state(self, text: str) -> int:
        """The state that "oak_log" or "oak_log[axis=x]" names. Omitted properties take their defaults."""
        return self._block_states(text)

    def item_id(self, text: str) -> int:
        return self._item_ids(text)

    def state_mask(self, pattern: str) -> NDArray[np.bool_]:
        """Which states match a block or a tag, such as "stone" or "#logs[placed=false]". Read-only."""
        return self._state_masks(pattern)

    def item_mask(self, pattern: str) -> NDArray[np.bool_]:
        """Which items match a name or a tag, such as "stick" or "#planks". Read-only."""
        return self._item_masks(pattern)

    def selection_id(self, text: str) -> int:
        """The row of `Rules.selections` for an item, which is its own id, or for a tag such as "#planks"."""
        return self._selection_ids(text)

    def recipes(self, item: str) -> tuple[NamedRecipe, ...]:
        """The ways to craft an item, in the order of `Rules.recipes`; none if it cannot be crafted."""
        recipes = self._recipes[self.item_names[self.item_id(item)]]
        return tuple(recipe._replace(ingredients=dict(recipe.ingredients)) for recipe in recipes)

    def mob_id(self, text: str) -> int:
        """The mob with this name or alias."""
        return self._mob_ids(text)

    def mob_mask(self, pattern: str) -> NDArray[np.bool_]:
        """Which mobs match a name, an alias, "#animals" or "#monsters". Read-only."""
        return self._mob_masks(pattern)

    def biome_id(self, text: str) -> int:
        """The biome with this name, or the one that is most like Minecraft's of this name."""
        return self._biome_ids(text)

    def _find_state(self, name: str, wanted: State) -> int:
        if name not in self._numbered:
            raise unknown_name("block", name, self.block_names)
        return self._numbered[name].matching(wanted)[0]

    def _find_item(self, name: str, wanted: State) -> int:
        if name not in self._items:
            raise unknown_name("item", name, self.item_names)
        _refuse_properties("an item", name, wanted)
        return self.item_names.index(name)

    def _find_state_mask(self, name: str, wanted: State) -> NDArray[np.bool_]:
        blocks = [self._numbered[member] for member in _members(name, self._blocks)]
        # In a mixed tag, a block without the property does not match. If none has it, that is an error.
        blocks = [block for block in blocks if wanted.keys() <= block.choices.keys()] or blocks
        return _mask(len(self.state_names), [state for block in blocks for state in block.matching(wanted)])

    def _find_item_mask(self, name: str, wanted: State) -> NDArray[np.bool_]:
        selection = self.selection_names[self._find_selection(name, wanted)]
        return _mask(len(self.item_names), self._selections[selection])

    def _find_selection(self, name: str, wanted: State) -> int:
        if not name.startswith("#"):
            return self._find_item(name, wanted)
        if name not in self._selections:
            raise unknown_name("item tag", name, self.selection_names[len(self.item_names) :])
        _refuse_properties("an item", name, wanted)
        return self.selection_names.index(name)

    def _find_mob(self, name: str, wanted: State) -> int:
        if name not in self._mobs:
            raise unknown_name("mob", name, self._mobs)
        _refuse_properties("a mob", name, wanted)
        return self._mobs[name]

    def _find_mob_mask(self, name: str, wanted: State) -> NDArray[np.bool_]:
        tagged = name.startswith("#")
        members = named("mob tag", name, self._mob_tags) if tagged else [self._find_mob(name, wanted)]
        _refuse_properties("a mob", name, wanted)
        return _mask(len(self.mob_names), members)

    def _find_biome(self, name: str, wanted: State) -> int:
        _refuse_properties("a biome", name, wanted)
        return self.biome_names.index(
            named("biome", name, {ours: ours for ours in self.biome_names} | BIOME_ALIASES)
        )


def _cached(kind: str, find: Callable[[str, State], T], example: str = "stone") -> Callable[[str], T]:
    @functools.lru_cache(maxsize=4096)
    def parse_and_find(text: str) -> T:
        if not (parts := _NAME.fullmatch(text.strip().lower())):
            raise InputError(f"cannot read the {kind} {text!r}; write a name, or name[property=value,...]")
        return find(parts[1] + parts[2].strip(), parse_properties(parts[3] or ""))

    def look_up(text: object) -> T:
        if not isinstance(text, str):
            raise InputError(f"expected the {kind}'s name, such as {example!r}, but got {text!r}")
        return parse_and_find(text)

    return look_up


def _refuse_properties(kind: str, name: str, wanted: State) -> None:
    if wanted:
        raise InputError(f"{kind} has no properties; write {name!r} alone")


def _members(name: str, blocks: Mapping[str, Block]) -> list[str]:
    if name in blocks:
        return [name]
    if not name.startswith("#"):
        raise unknown_name("block", name, blocks)
    if members := [key for key, block in blocks.items() if name[1:] in block.tags]:
        return members
    raise unknown_name(
        "block tag", name, sorted({f"#{tag}" for block in blocks.values() for tag in block.tags})
    )


def _mask(length: int, members: list[int]) -> NDArray[np.bool_]:
    mask = np.zeros(length, np.bool_)
    mask[members] = True
    mask.flags.writeable = False  # every caller gets the same array
    return mask
