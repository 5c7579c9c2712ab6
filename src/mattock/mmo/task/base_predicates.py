"""The built-in predicates. Each gives its subject's progress, from 0 to 1.

Sums run over the subject's members, and events count from the start of the episode.
"""

from collections.abc import Iterable
from typing import Any

from mattock import checks
from mattock.errors import InputError, unknown_name
from mattock.mmo.engine.goals import Op
from mattock.mmo.formulas import at_least, choose, least, most, ratio, traceable
from mattock.mmo.landscape import landmark
from mattock.mmo.lib.event_code import EventCode
from mattock.mmo.lib.material import Material
from mattock.mmo.systems.item import Item
from mattock.mmo.systems.skill import COMBAT_SKILL, Skill
from mattock.mmo.task.game_state import GameState
from mattock.mmo.task.group import Group, as_ids

__all__ = [
    "AllDead",
    "AllMembersWithinRange",
    "AttainSkill",
    "BuyItem",
    "CanSeeAgent",
    "CanSeeGroup",
    "CanSeeTile",
    "CheckAgentStatus",
    "ConsumeItem",
    "CountEvent",
    "DefeatEntity",
    "DistanceTraveled",
    "EarnGold",
    "EquipItem",
    "FireAmmo",
    "FullyArmed",
    "GainExperience",
    "HarvestItem",
    "HoardGold",
    "InventorySpaceGE",
    "ListItem",
    "MakeProfit",
    "OccupyTile",
    "OwnItem",
    "ProgressTowardCenter",
    "ProtectLeader",
    "ScoreHit",
    "SeizeCenter",
    "SeizeQuadCenter",
    "SeizeTile",
    "SpendGold",
    "StayAlive",
    "Success",
    "TickGE",
    "norm",
]

Progress = Any  # a number, or a formula while a task is being compiled


def _whole(name: str, value: Any) -> int:
    return checks.integer(name, value, -(2**31), 2**31 - 1)


def _number_of(name: str, kind: Any, attribute: str, example: str, valid: range) -> int:
    number = getattr(kind, attribute, None)
    if not isinstance(number, int) or number not in valid:
        raise InputError(f"{name} must be a class such as {example}, not {kind!r}")
    return number


def _skill_index(skill: type[Skill]) -> int:
    return _number_of("skill", skill, "SKILL_ID", "systems.skill.Fishing", range(1, 9)) - 1


def _style_index(style: type[Skill]) -> int:
    ids = range(1, len(COMBAT_SKILL) + 1)
    return _number_of("combat_style", style, "SKILL_ID", "systems.skill.Melee", ids) - 1


def _item_at(item: type[Item], level: int) -> tuple[int, int]:
    type_id = _number_of("item", item, "ITEM_TYPE_ID", "systems.item.Ration", range(2, 18))
    return type_id, _whole("level", level)


def _gold_in(gs: GameState, subject: Group, *events: EventCode) -> Progress:
    return sum(gs.quantity(Op.EVENT_GOLD, subject.agents, event) for event in events)


def _items_in(gs: GameState, subject: Group, event: EventCode, item: type[Item], level: int) -> Progress:
    return gs.quantity(Op.EVENT_COUNTS, subject.agents, event, *_item_at(item, level))


def _distance(gs: GameState, subject: Group, row: int, col: int) -> Progress:
    return gs.quantity(Op.DISTANCE, subject.agents, _whole("row", row), _whole("col", col))


def _share(count: Progress, needed: int) -> Progress:
    return norm(count / needed) if needed > 0 else 1.0


@traceable
def norm(progress: Progress) -> Progress:
    """Clip to the range from 0 to 1."""
    return most(least(progress, 1.0), 0.0)


@traceable
def Success(gs: GameState, subject: Group) -> Progress:
    """Always true."""
    return True


@traceable
def TickGE(gs: GameState, subject: Group, num_tick: int | None = None) -> Progress:
    """Last until a tick, which is the horizon unless given."""
    return norm(gs.current_tick / (gs.config.HORIZON if num_tick is None else num_tick))


@traceable
def StayAlive(gs: GameState, subject: Group) -> Progress:
    """Every member is alive."""
    return at_least(gs.quantity(Op.LIVING, subject.agents), len(subject))


@traceable
def AllDead(gs: GameState, subject: Group) -> Progress:
    """The share of the members who are dead."""
    return 1.0 - gs.quantity(Op.LIVING, subject.agents) / len(subject)


@traceable
def CheckAgentStatus(gs: GameState, subject: Group, target: Iterable[int] | int, status: str) -> Progress:
    """The share of the target agents who are "alive", or "dead"."""
    agents = as_ids(target, "target")
    living = gs.quantity(Op.LIVING, agents)
    return (
        living if checks.choice("status", status, ("alive", "dead")) == "alive" else len(agents) - living
    ) / len(agents)


@traceable
def CanSeeTile(gs: GameState, subject: Group, tile_type: type[Material]) -> Progress:
    """Some member sees a tile of this material."""
    material = _number_of("tile_type", tile_type, "index", "lib.material.Water", range(16))
    return at_least(gs.quantity(Op.SEEING_TILE, subject.agents, material), 1)


@traceable
def CanSeeAgent(gs: GameState, subject: Group, target: int) -> Progress:
    """Some member sees the target agent."""
    return CanSeeGroup(gs, subject, target)


@traceable
def CanSeeGroup(gs: GameState, subject: Group, target: Iterable[int] | int | None) -> Progress:
    """Some member sees any of the target agents."""
    if target is None:
        return False
    return at_least(gs.quantity(Op.SEEING_BEING, subject.agents, others=as_ids(target, "target")), 1)


@traceable
def OccupyTile(gs: GameState, subject: Group, row: int, col: int) -> Progress:
    """Some member stands on this tile."""
    return at_least(0, _distance(gs, subject, row, col))


@traceable
def DistanceTraveled(gs: GameState, subject: Group, dist: int) -> Progress:
    """Get this far from the spawn, in all."""
    return norm(gs.quantity(Op.TRAVEL, subject.agents) / dist)


@traceable
def AttainSkill(gs: GameState, subject: Group, skill: type[Skill], level: int, num_agent: int) -> Progress:
    """Gain as many levels in a skill as bring this many agents to this level."""
    gained = gs.quantity(Op.LEVELS, subject.agents, _skill_index(skill)) - gs.quantity(
        Op.LIVING, subject.agents
    )
    return norm(gained / (num_agent * (level - 1))) if level > 1 else 1.0


@traceable
def GainExperience(
    gs: GameState, subject: Group, skill: type[Skill], experience: int, num_agent: int
) -> Progress:
    """Gain this much experience in a skill for each of this many agents."""
    return norm(gs.quantity(Op.EXPERIENCE, subject.agents, _skill_index(skill)) / (experience * num_agent))


@traceable
def CountEvent(gs: GameState, subject: Group, event: str, N: int) -> Progress:
    """Cause an event N times."""
    name = getattr(event, "name", event)
    if name not in EventCode.__members__:
        raise unknown_name("event", event, EventCode.__members__)
    return norm(gs.quantity(Op.EVENTS, subject.agents, EventCode[name]) / N)


@traceable
def ScoreHit(gs: GameState, subject: Group, combat_style: type[Skill], N: int) -> Progress:
    """Land N hits in a combat style."""
    return norm(
        gs.quantity(Op.EVENTS, subject.agents, EventCode.SCORE_HIT, _style_index(combat_style) + 1) / N
    )


@traceable
def DefeatEntity(gs: GameState, subject: Group, agent_type: str, level: int, num_agent: int) -> Progress:
    """Kill this many of type "player" or "npc", of at least this combat level."""
    side = 1 if checks.choice("agent_type", agent_type, ("player", "npc")) == "player" else -1
    return _share(
        gs.quantity(Op.KILLS, subject.agents, EventCode.PLAYER_KILL, side, _whole("level", level)), num_agent
    )


@traceable
def HoardGold(gs: GameState, subject: Group, amount: int) -> Progress:
    """Hold this much gold at once."""
    return norm(gs.quantity(Op.GOLD, subject.agents) / amount)


@traceable
def EarnGold(gs: GameState, subject: Group, amount: int) -> Progress:
    """Get this much gold by selling and looting."""
    return norm(_gold_in(gs, subject, EventCode.EARN_GOLD, EventCode.LOOT_GOLD) / amount)


@traceable
def SpendGold(gs: GameState, subject: Group, amount: int) -> Progress:
    """Spend this much gold on the market."""
    return norm(_gold_in(gs, subject, EventCode.BUY_ITEM) / amount)


@traceable
def MakeProfit(gs: GameState, subject: Group, amount: int) -> Progress:
    """Earn this much more gold than is spent."""
    earned = _gold_in(gs, subject, EventCode.EARN_GOLD, EventCode.LOOT_GOLD)
    return norm((earned - _gold_in(gs, subject, EventCode.BUY_ITEM)) / amount)


@traceable
def InventorySpaceGE(gs: GameState, subject: Group, space: int) -> Progress:
    """Every member has this many free inventory slots."""
    return at_least(gs.quantity(Op.WITH_SPACE, subject.agents, _whole("space", space)), len(subject))


@traceable
def OwnItem(gs: GameState, subject: Group, item: type[Item], level: int, quantity: int) -> Progress:
    """Hold this many of an item, of at least this level."""
    return norm(gs.quantity(Op.OWNED, subject.agents, *_item_at(item, level)) / quantity)


@traceable
def EquipItem(gs: GameState, subject: Group, item: type[Item], level: int, num_agent: int) -> Progress:
    """This many agents have an item of at least this level equipped."""
    return _share(gs.quantity(Op.EQUIPPED, subject.agents, *_item_at(item, level)), num_agent)


@traceable
def FullyArmed(
    gs: GameState, subject: Group, combat_style: type[Skill], level: int, num_agent: int
) -> Progress:
    """This many agents wear all the armor, and a style's weapon and ammunition, of at least this level."""
    return _share(
        gs.quantity(Op.ARMED, subject.agents, _style_index(combat_style), _whole("level", level)), num_agent
    )


@traceable
def ConsumeItem(gs: GameState, subject: Group, item: type[Item], level: int, quantity: int) -> Progress:
    """Consume this many of an item, of at least this level."""
    return norm(_items_in(gs, subject, EventCode.CONSUME_ITEM, item, level) / quantity)


@traceable
def HarvestItem(gs: GameState, subject: Group, item: type[Item], level: int, quantity: int) -> Progress:
    """Harvest this many of an item, of at least this level."""
    return norm(_items_in(gs, subject, EventCode.HARVEST_ITEM, item, level) / quantity)


@traceable
def FireAmmo(gs: GameState, subject: Group, item: type[Item], level: int, quantity: int) -> Progress:
    """Fire ammunition of at least this level. Each shot counts for what is left of its stack."""
    return norm(_items_in(gs, subject, EventCode.FIRE_AMMO, item, level) / quantity)


@traceable
def ListItem(gs: GameState, subject: Group, item: type[Item], level: int, quantity: int) -> Progress:
    """Offer this many of an item on the market, of at least this level."""
    return norm(_items_in(gs, subject, EventCode.LIST_ITEM, item, level) / quantity)


@traceable
def BuyItem(gs: GameState, subject: Group, item: type[Item], level: int, quantity: int) -> Progress:
    """Buy this many of an item, of at least this level."""
    return norm(_items_in(gs, subject, EventCode.BUY_ITEM, item, level) / quantity)


@traceable
def ProgressTowardCenter(gs: GameState, subject: Group) -> Progress:
    """Bring some member from the edge of the map to its centre."""
    middle = gs.config.MAP_SIZE // 2
    return norm(1.0 - _distance(gs, subject, middle, middle) / (middle - gs.config.MAP_BORDER))


@traceable
def AllMembersWithinRange(gs: GameState, subject: Group, dist: int) -> Progress:
    """Gather the living members within this distance of each other."""
    if dist < 0:
        return 0.0
    span = most(*(gs.quantity(Op.SPAN, subject.agents, axis) for axis in (0, 1)))
    closeness = (gs.config.MAP_CENTER - span) / max(gs.config.MAP_CENTER - dist, 1)
    for axis in (0, 1) if dist else ():
        closeness += ratio(dist, most(3 * gs.quantity(Op.DEVIATION, subject.agents, axis), dist))
    return choose(
        gs.quantity(Op.LIVING, subject.agents), choose(at_least(dist, span), 1.0, closeness / 3), 0.0
    )


@traceable
def SeizeTile(
    gs: GameState,
    subject: Group,
    row: int,
    col: int,
    num_ticks: int,
    progress_bonus: float = 0.4,
    seize_bonus: float = 0.3,
) -> Progress:
    """Reach a marked tile, seize it by standing on it alone, and keep it for this many ticks."""
    approach = progress_bonus * norm(1.0 - _distance(gs, subject, row, col) / (gs.config.MAP_CENTER // 2))
    held = gs.quantity(Op.TICKS_HELD, subject.agents, int(row), int(col))
    holding = progress_bonus + seize_bonus + (1.0 - progress_bonus - seize_bonus) * held / num_ticks
    return choose(
        gs.quantity(Op.LIVING, subject.agents), norm(choose(at_least(held, 0), holding, approach)), 0.0
    )


@traceable
def SeizeCenter(gs: GameState, subject: Group, num_ticks: int, progress_bonus: float = 0.3) -> Progress:
    """Seize the centre of the map, and keep it for this many ticks."""
    return SeizeTile(gs, subject, *landmark(gs.config, "center"), num_ticks, progress_bonus)


@traceable
def SeizeQuadCenter(
    gs: GameState, subject: Group, num_ticks: int, quadrant: str, progress_bonus: float = 0.3
) -> Progress:
    """Seize the centre of the "first", "second", "third" or "fourth" quadrant, and keep it."""
    return SeizeTile(gs, subject, *landmark(gs.config, quadrant), num_ticks, progress_bonus)


@traceable
def ProtectLeader(
    gs: GameState, subject: Group, target_protect: int, target_destroy: Iterable[int]
) -> Progress:
    """Keep the leader alive until the horizon. `target_destroy` is only for reward wrappers to read."""
    return choose(gs.quantity(Op.LIVING, as_ids(target_protect, "target_protect")), TickGE(gs, subject), 0.0)
