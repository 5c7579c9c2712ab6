"""Tells of the episode in the first world, for a recording."""

from typing import Any

import msgspec

from mattock.envs.controls import FullActions
from mattock.envs.episodes import Episodes
from mattock.world.events import Event


def describe_episode(episodes: Episodes) -> dict[str, Any]:
    episodes.require_ready("describe the episode")
    source, options, scenario, world = (
        episodes.source,
        episodes.options,
        episodes.scenario,
        episodes.worlds[0],
    )
    labels = scenario.variants[world.seed % len(scenario.variants)] if scenario.variants else {}
    # The indices of item keys depend on the content, so a recording keeps their names.
    items = {"item_names": episodes.actions.item_names} if isinstance(episodes.actions, FullActions) else {}
    return {
        "env": source if isinstance(source, str) else f"{source.__module__}:{source.__qualname__}",
        "options": msgspec.structs.asdict(options),
        "fps": 20 / options.frame_skip,
        "action_names": list(scenario.actions) if options.actions == "discrete" else None,
        "metadata": {**labels, "world_seed": world.seed, "goal": scenario.describe_goal(world)} | items,
    }


def last_events(episodes: Episodes) -> list[Event]:
    episodes.require_ready("read the events")
    return episodes.last_events()
