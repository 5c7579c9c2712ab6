"""What the inspector shows of one player or NPC."""

import itertools
from typing import Any

import numpy as np

from mattock.mmo.engine.kinds import ENTITY_COLUMNS, EVENT_COLUMNS, ITEM_COLUMNS, EventKind
from mattock.mmo.replay_file import NAMES
from mattock.mmo.scene import Scene, Setting
from mattock.mmo.scene_checks import COLUMN, ID, ROW
from mattock.mmo.scene_fog import fog_by_line
from mattock.mmo.viewer.episode import ACTOR, KIND, ROUTINE, TARGET, Episode, joined, until

_TRAIL, _LINES, _ROWS_READ = 48, 14, 200  # scenes, lines of the story, and rows of each table behind them
_OWNER = ITEM_COLUMNS.index("owner_id")
_ITEMS, _SKILLS = ({number: name for name, number in NAMES[kind].items()} for kind in ("items", "skills"))
_PHRASES: dict[int, str] = {
    EventKind.EAT_FOOD: "Ate",
    EventKind.DRINK_WATER: "Drank",
    EventKind.GO_FARTHEST: "Got {number} tiles inland",
    EventKind.SEIZE_TILE: "Seized tile {number}, {gold}",
    EventKind.PLAYER_KILL: "Killed {target}",
    EventKind.FIRE_AMMO: "Fired {item}",
    EventKind.CONSUME_ITEM: "Consumed {item}",
    EventKind.GIVE_ITEM: "Gave an item",
    EventKind.DESTROY_ITEM: "Destroyed an item",
    EventKind.HARVEST_ITEM: "Harvested {item}",
    EventKind.EQUIP_ITEM: "Equipped {item}",
    EventKind.LOOT_ITEM: "Looted {item}",
    EventKind.GIVE_GOLD: "Gave gold",
    EventKind.LIST_ITEM: "Listed {item} at {gold}",
    EventKind.EARN_GOLD: "Earned {gold} gold",
    EventKind.BUY_ITEM: "Bought {item} for {gold}",
    EventKind.LOOT_GOLD: "Looted {gold} gold",
    EventKind.LEVEL_UP: "Reached {skill} {level}",
    EventKind.AGENT_CULLED: "Died",
}


def describe_entity(episode: Episode, index: int, scene: Scene, subject: int) -> dict[str, Any]:
    """A dead player is shown as they last were. Of an NPC that is gone, only the story is left."""
    setting, last_index, last = episode.replay.setting, index, scene
    if subject > 0 and len(lived := np.flatnonzero(episode.alive[: index + 1, subject - 1])):
        last_index = int(lived[-1])
        last = scene if last_index == index else episode.replay[last_index]
    rows = last.entities[last.entities[:, ID] == subject].tolist()
    state = dict(zip(ENTITY_COLUMNS, rows[0], strict=True)) if rows else None
    recent = episode.replay.tables("entities", last_index - _TRAIL, last_index + 1)
    events = until(episode.events, index)
    kills = events[events[:, KIND] == EventKind.PLAYER_KILL]
    fate = ""
    if subject not in scene.entities[:, ID]:
        death = kills[(kills[:, TARGET] == subject) & (kills[:, -1] > (last_index if state else -1))]
        if len(death):
            fate = f"Killed by {_name(setting, death[0, ACTOR])} at tick {episode.ticks[death[0, -1]]:,}"
        elif state:
            fate = f"Died{_cause(setting, last, state)} at tick {episode.ticks[last_index + 1]:,}"
        else:
            fate = "Not in the world at this tick"
    return {
        "id": subject,
        "name": _name(setting, subject),
        "fate": fate,
        "state": state,
        "kills": int((kills[:, ACTOR] == subject).sum()),
        "items": [
            dict(zip(ITEM_COLUMNS, item, strict=True))
            for item in last.items[last.items[:, _OWNER] == subject].tolist()
        ],
        "trail": joined(part[part[:, ID] == subject] for part in recent)[:, [ROW, COLUMN]].tolist(),
        "doing": [
            _phrase(setting, event)
            for event in scene.events[scene.events[:, ACTOR] == subject].tolist()
            if event[KIND] in ROUTINE
        ],
        "story": _story(episode, index, subject),
    }


def _name(setting: Setting, entity: int) -> str:
    return setting.names[entity - 1] if 0 < entity <= len(setting.names) else f"NPC {-entity}"


def _cause(setting: Setting, last: Scene, state: dict[str, int]) -> str:
    """The log names none, so these are the hardships of the last tick alive."""
    hardships = {
        "in the fog": fog_by_line(setting, last)[[state["row"], state["col"]]].any(),
        "without food": setting.full_food and not state["food"],
        "without water": setting.full_food and not state["water"],
    }
    return ",".join(f" {words}" for words, applies in hardships.items() if applies)


def _phrase(setting: Setting, row: list[int]) -> str:
    event = dict(zip(EVENT_COLUMNS, row, strict=False))
    item = f"{_ITEMS.get(event['type'], 'item')} L{event['level']}"
    words = {"item": item, "skill": _SKILLS.get(event["type"]), "target": _name(setting, event["target_ent"])}
    return _PHRASES.get(event["event"], f"Event {event['event']}").format(**event, **words)


def _story(episode: Episode, index: int, subject: int) -> list[tuple[int, str, int]]:
    """The newest first: a scene, what happened, and how often in a row."""
    setting = episode.replay.setting
    attacks = until(episode.attacks, index)
    events = until(episode.events, index)
    lines = []
    for attacker, target, style, when in attacks[(attacks[:, :2] == subject).any(axis=1)][
        -_ROWS_READ:
    ].tolist():
        verb, other = ("Hit", target) if attacker == subject else ("Hit by", attacker)
        lines.append((when, f"{verb} {_name(setting, other)} ({_SKILLS.get(style)})", True))
    own = events[(events[:, ACTOR] == subject) & (events[:, KIND] != EventKind.SCORE_HIT)]
    lines += [(row[-1], _phrase(setting, row), False) for row in own[-_ROWS_READ:].tolist()]
    lines = sorted(lines, key=lambda line: line[0])[::-1]
    story = []
    for _, run in itertools.groupby(lines, key=lambda line: line[2] or line[1]):  # a fight is one run
        scenes: dict[str, list[int]] = {}
        for when, text, _ in run:
            scenes.setdefault(text, []).append(when)
        story += [(whens[0], text, len(whens)) for text, whens in scenes.items()]
    return story[:_LINES]
