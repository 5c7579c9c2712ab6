"""Read-only views of a player, an NPC or an item. They follow the game until its episode ends."""

import functools
from collections.abc import Callable, Iterator
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, Self

from mattock.errors import StateError
from mattock.jit import as_numpy
from mattock.mmo.core.agent import Agent
from mattock.mmo.engine import state
from mattock.mmo.engine.kinds import ENTITY_COLUMNS, ITEM_COLUMNS, Skill, Slot, Temper
from mattock.mmo.systems import item as item_kinds
from mattock.mmo.tables import Table

if TYPE_CHECKING:
    from mattock.mmo.task.task_api import Task

__all__ = ["Entity", "EntityState", "Player"]

EntityState = Table("Entity", ENTITY_COLUMNS)
_STATS = [name for name in ITEM_COLUMNS if name.endswith(("attack", "defense"))]


class Reading(int):
    """A number, which is also its own `val`, as wrappers written for Neural MMO expect."""

    @property
    def val(self) -> int:
        return int(self)

    def update(self, *_: object) -> None:
        raise StateError("the realm is read-only; set the scene with a config, a map, a loader or a game")

    increment = decrement = update


def _readings(record: Any, columns: tuple[str, ...]) -> dict[str, Reading]:
    return dict(zip(columns, map(Reading, as_numpy(record).reshape(1).view("i2").tolist()), strict=True))


def item_view(label: state.Label) -> Any:
    """An instance of the item's class, with a reading for each column as it is now."""
    view = item_kinds.Item.item_class(label.type_id)()
    vars(view).update(_readings(label, ITEM_COLUMNS))
    return view


class Equipment:
    """Slots such as `held`, each with an `item` or None, and totals such as `melee_attack`."""

    def __init__(self, worn: list[Any]) -> None:
        self._worn = [item for item in worn if item is not None]
        vars(self).update({slot.name.lower(): SimpleNamespace(item=worn[slot]) for slot in Slot})
        vars(self).update({stat: sum(getattr(item, stat) for item in self._worn) for stat in _STATS})
        self.item_level = sum(item.level for item in self._worn)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._worn)

    def total(self, getter: Callable[[Any], int]) -> int:
        return sum(map(getter, self._worn))


class Inventory:
    def __init__(self, realm: state.Realm, being: state.Being) -> None:
        self.capacity = realm.rules.capacity if being.profile.id > 0 else 0
        first = being.profile.id * self.capacity
        by_id = {realm.carried[place]: None for place in range(first, first + being.item_count)}
        views = {item_id: item_view(realm.items[item_id].label) for item_id in by_id}
        self.items, self.space = list(views.values()), self.capacity - len(views)
        self.equipment = Equipment([views.get(item_id) for item_id in being.worn])

    def __iter__(self) -> Iterator[Any]:
        return iter(self.items)


class Entity:
    """Each column of the Entity observation is an attribute: `entity.gold`, or `entity.gold.val`."""

    State = EntityState.State

    def __init__(self, realm: state.Realm, slot: int) -> None:
        self._realm, self._record = realm, realm.beings[slot]
        self.ent_id = self._record.profile.id
        self.is_player, self.is_npc = self.ent_id > 0, self.ent_id < 0
        self.name = f"{Temper(self._record.profile.npc_type).name.title()}{self.ent_id}"

    def _kept(self) -> Self:
        """Stop following the game, whose record will go to another NPC."""
        self._record = state.Being.from_buffer_copy(bytes(self._record))
        return self

    @property
    def _being(self) -> state.Being:
        if self._record.profile.id != self.ent_id:
            raise StateError(f"NPC {self.ent_id} has died, and is no longer in the realm")
        return self._record

    def __getattr__(self, name: str) -> Reading:
        if name not in EntityState.State.attr_name_to_col:
            raise AttributeError(f"{type(self).__name__} has no {name!r}")
        skill, _, part = name.partition("_")
        is_ability = skill.upper() in Skill.__members__
        profile = self._being.profile
        return Reading(
            getattr(profile.skills[Skill[skill.upper()]], part) if is_ability else getattr(profile, name)
        )

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name}>"

    @property
    def alive(self) -> bool:
        return self._record.profile.id == self.ent_id and self._record.profile.health > 0

    @property
    def pos(self) -> tuple[int, int]:
        return self._being.profile.row, self._being.profile.col

    @property
    def spawn_pos(self) -> tuple[int, int]:
        return self._being.history.spawn_row, self._being.history.spawn_col

    @property
    def level(self) -> int:
        return max(ability.level for ability in self._being.profile.skills)

    @property
    def attack_level(self) -> int:
        return max(ability.level for ability in self._being.profile.skills[: Skill.MAGE + 1])

    @property
    def in_combat(self) -> bool:
        latest = self._being.profile.latest_combat_tick
        return latest != 0 and self._realm.tick - latest < self._realm.rules.combat_ticks

    @property
    def immortal(self) -> bool:
        return self.is_player and self._realm.rules.immortal

    @property
    def status(self) -> SimpleNamespace:
        return SimpleNamespace(freeze=self.freeze, frozen=self.freeze > 0)

    @property
    def skills(self) -> SimpleNamespace:
        abilities = zip(Skill, self._being.profile.skills, strict=True)
        return SimpleNamespace(
            **{
                skill.name.lower(): SimpleNamespace(**_readings(each, ("level", "exp")))
                for skill, each in abilities
            }
        )

    @property
    def resources(self) -> SimpleNamespace:
        being = self._being
        vitals = {name: Reading(getattr(being.profile, name)) for name in ("health", "food", "water")}
        for name, reading in vitals.items():
            vars(reading)["max"] = (
                self._realm.rules.full_health if name == "health" else self._realm.rules.full_food
            )
        return SimpleNamespace(
            **vitals, health_restore=being.history.health_restore, resilient=being.resilient
        )

    @property
    def history(self) -> SimpleNamespace:
        past = self._being.history
        return SimpleNamespace(
            attack={"target": past.struck, "style": Skill(past.struck_with).name.title()}
            if past.struck
            else None,
            starting_position=self.spawn_pos,
            exploration=past.exploration,
            player_kills=past.kills,
            damage_received=past.damage_received,
            damage_inflicted=past.damage_inflicted,
            damage=self.damage,
            time_alive=self.time_alive,
        )

    @property
    def inventory(self) -> Inventory:
        return Inventory(self._realm, self._being)

    @property
    def equipment(self) -> Equipment:
        return self.inventory.equipment


class Player(Entity):
    """A game may set its `name`."""

    my_task: "Task | None" = None

    def __init__(self, realm: state.Realm, agent: Agent) -> None:
        self._realm, self.agent, self.ent_id = realm, agent, agent.iden
        self.is_player, self.is_npc, self.policy = True, False, agent.policy
        self.name = f"{self.policy}{self.ent_id}"

    @functools.cached_property
    def _record(self) -> state.Being:  # type: ignore[override]
        return self._realm.beings[self.ent_id]
