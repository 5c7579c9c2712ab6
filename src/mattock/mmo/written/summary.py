"""The bots' interface and the game's rules as a model reads them, generated from the types and a config."""

import re
from typing import Annotated, Any, get_args, get_origin, get_type_hints

from mattock.mmo.core.config import Config
from mattock.mmo.written.interface import Action, Item, Observation, Other

EXAMPLE = """\
import random

def act(obs, memory):
    if obs["water"] < 50:
        return {"move": obs["toward"]["water"]}
    return {"move": random.choice(obs["open_moves"])}
"""


def summarize(config: Config) -> str:
    return "\n".join(
        [
            f"Health, food and water start at {config.RESOURCE_BASE}. Food and water fall by "
            f"{config.RESOURCE_DEPLETION_RATE} a tick, and at 0 each costs {config.RESOURCE_STARVATION_RATE} "
            "health a tick. You eat, drink and harvest by walking to a place. An attack reaches "
            f"{config.COMBAT_MELEE_REACH} tiles. Kills give gold and items. "
            f"The game lasts {config.HORIZON} ticks.",
            "",
            "act(obs, memory) is called at each tick. memory is a dict of your own that lasts.",
            "obs is a dict with these keys:",
            *_fields(Observation),
            "An Other is a dict with:",
            *_fields(Other),
            "An Item is a dict with:",
            *_fields(Item),
            "act returns a dict with any of:",
            *_fields(Action),
        ]
    )


def _fields(kind: Any) -> list[str]:
    """Fields of one type and note share a line, to save tokens."""
    lines: dict[str, list[str]] = {}
    for name, hint in get_type_hints(kind, include_extras=True).items():
        bare, *notes = get_args(hint) if get_origin(hint) is Annotated else (hint,)
        text = bare.__name__ if type(bare) is type else re.sub(r"\w+\.", "", str(bare))
        text = re.sub(r"^Optional\[Literal\[(.*)\]\]$", r"one of \1", text)
        lines.setdefault(", ".join([text, *notes]), []).append(name)
    return [f"- {', '.join(names)}: {text}" for text, names in lines.items()]
