"""Minecraft's names for our content, which are what MineStudio's scripts speak."""

import functools
from typing import Any

from mattock.content import Content, load_content


@functools.cache
def mob_aliases(content: Content) -> dict[str, str]:
    """For each mob, in the order of their ids: its first alias if it has one, else its name."""
    aliases: dict[str, str] = {}
    for word, mob in content._mobs.items():
        if word != content.mob_names[mob]:
            aliases.setdefault(content.mob_names[mob], word)
    return {name: aliases.get(name, name) for name in content.mob_names}


def mob_name(text: Any) -> str:
    content = load_content()
    return mob_aliases(content)[content.mob_names[content.mob_id(text)]]


def item_name(text: Any) -> str:
    content = load_content()
    return content.item_names[content.item_id(text)]


def block_name(text: Any) -> str:
    content = load_content()
    return content.state_names[content.block_state(text)].partition("[")[0]


def biome_name(text: Any) -> str:
    content = load_content()
    return content.biome_names[content.biome_id(text)]
