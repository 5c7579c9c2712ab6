"""`Scripted`: a base for bots, whose helpers each fill in a part of the action."""

import functools
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mattock import checks
from mattock.errors import InputError, StateError
from mattock.mmo.core import action, agent
from mattock.mmo.core.config import Config
from mattock.mmo.core.observation import Observation
from mattock.mmo.engine.state import LARGEST, NOTHING
from mattock.mmo.entity.entity import EntityState
from mattock.mmo.lib import material
from mattock.mmo.rules import fill_rules
from mattock.mmo.scripted import belongings, fights, travel
from mattock.mmo.scripted.mind import SPAN, Mind
from mattock.mmo.scripted.senses import perceive
from mattock.mmo.systems.item import TOOL, Item

Actions = dict[str, dict[str, int]]
Materials = type[material.Material] | Iterable[type[material.Material]]
_BITS = {each: 1 << each.index for each in material.Harvestable}


def _rows_of(pool: Any, rows: int) -> NDArray[np.int16]:
    """Observations are copied in, which is quicker than pointing at them, and checks their shapes."""
    pool.resize(rows)
    return pool.array.view(np.int16).reshape(rows, -1)  # type: ignore[no-any-return]


class Scripted(agent.Scripted):
    """A subclass calls `super().__call__(obs)`, then helpers, and returns `self.actions`.

    A helper that moves says whether it found somewhere to go, and replaces any earlier move.
    """

    style: Sequence[type[action.Value]] = ()  # it trains the first, and keeps gear for it
    tool: type[Item] | None = None  # held in place of any weapon

    ob: Observation

    def __init__(self, config: Config, idx: int) -> None:
        super().__init__(config, idx)
        self.actions: Actions = {}
        self.target: Any = None
        self.closest: Any = None
        self.attacker: Any = None
        self._tick = LARGEST + 1  # an earlier one means a new episode

    def __init_subclass__(cls) -> None:
        if "policy" not in vars(cls):
            cls.policy = cls.__name__

    def __call__(self, obs: Observation) -> Actions:
        if not isinstance(obs, Observation) or obs.agent_id != self.iden:
            raise InputError(f"this bot takes agent {self.iden}'s Observation, as in env.obs[{self.iden}]")
        if obs.current_tick < self._tick:
            self._wake()
        self.ob, self._tick, self.actions = obs, obs.current_tick, {}
        self.target = self.closest = self.attacker = None
        beings, items = obs.entities, obs.inventory
        self._tiles[:], self._beings[: beings.len] = obs.tiles, beings.values
        if items is not None:
            self._items[: items.len] = items.values
        perceive(self._mind, obs.current_tick, beings.len, 0 if items is None else items.len)
        return self.actions

    def _wake(self) -> None:
        config, mind = self.config, Mind(id=self.iden)
        fill_rules(mind.rules, config)
        mind.generator.state, mind.quirk = self._np_random.integers(2**62, size=2).tolist()
        if not isinstance(self.style, Sequence) or any(each not in action.Style.edges for each in self.style):
            raise InputError(f"style must list some of action.Melee, Range and Mage, not {self.style!r}")
        mind.style = self.style[0].position if self.style else NOTHING
        if self.tool is not None and self.tool not in TOOL:
            raise InputError(f"tool must be one of systems.item.TOOL, such as item.Rod, not {self.tool!r}")
        mind.tool = self.tool.ITEM_TYPE_ID if self.tool else 0
        allies = [each for team in (config.TEAMS or {}).values() if self.iden in team for each in team]
        mind.allies.point_at(np.array(allies, np.int16))
        mind.places.resize(SPAN * SPAN)
        self._tiles = np.zeros((config.MAP_N_OBS, 3 + config.PROVIDE_DEATH_FOG_OBS), np.int16)
        mind.tiles.point_at(self._tiles)
        self._beings = _rows_of(mind.beings, config.PLAYER_N_OBS)
        self._items = _rows_of(mind.items, config.INVENTORY_N_OBS)
        self._market = _rows_of(mind.market, config.MARKET_N_OBS)
        self._mind = mind

    @functools.cached_property
    def _mind(self) -> Mind:
        """Until `_wake` sets it."""
        raise StateError("call super().__call__(obs) before any helper")

    @property
    def me(self) -> Any:
        """Its own row of the Entity observation, with the columns as attributes."""
        return self.ob.agent

    @property
    def forage_criterion(self) -> bool:
        """Whether it should set off for food or water now, given how far they are."""
        return self._mind.is_hungry

    @property
    def downtime(self) -> bool:
        """Whether it is free of hunger, thirst, threats and fog."""
        mind = self._mind
        return not (mind.is_hungry or mind.is_threatened or mind.is_retreating)

    def _move(self, direction: int) -> bool:
        if direction != NOTHING:
            self.actions["Move"] = {"Direction": direction}
        return direction != NOTHING

    def _row_of(self, entity: Any) -> int:
        if entity is None:
            return NOTHING
        ids = self.ob.entities.ids.tolist()
        return ids.index(entity.id) if entity.id in ids else NOTHING

    def forage(self) -> bool:
        """Step along the best round of food and water."""
        return self._move(self._mind.meal_step)

    def gather(self, resource: Materials, within: int = 20) -> bool:
        """Step towards the nearest of these materials that it knows of, at most so many steps away."""
        try:
            bits = sum({_BITS[each] for each in ([resource] if isinstance(resource, type) else resource)})
        except (KeyError, TypeError):
            raise InputError(
                f"gather takes harvestable materials, such as material.Ore, not {resource!r}"
            ) from None
        return self._move(travel.step_to_gather(self._mind, bits, within))

    def explore(self, depth: float | None = None) -> bool:
        """Roam: at a depth from 0 (the edge) to 1 (the centre), or else clear of hostile NPCs' land."""
        return self._roam(-1.0 if depth is None else checks.number("depth", depth, 0, 1))

    def _roam(self, depth: float) -> bool:
        return self.retreat() or self._move(travel.step_to_explore(self._mind, depth))

    def retreat(self) -> bool:
        """Step towards the centre, if the fog calls for it."""
        mind = self._mind
        return mind.is_retreating and self._move(travel.step_from_fog(mind))

    def evade(self) -> bool:
        """Step away from the nearest who would beat it, or else from `attacker`."""
        mind = self._mind
        row = self._row_of(self.attacker) if mind.threat == NOTHING else mind.threat
        return row != NOTHING and self._move(travel.step_to_evade(mind, row))

    def chase(self) -> bool:
        """Bring `target` within reach, and keep it there."""
        row = self._row_of(self.target)
        return row != NOTHING and self._move(travel.step_to_chase(self._mind, row))

    def survive(self) -> bool:
        """Evade, forage or retreat, whichever is the most pressing, if any is."""
        mind = self._mind
        if mind.is_threatened and not mind.is_starving and self.evade():
            return True
        return (mind.is_hungry and self.forage()) or self.retreat()

    def scan_agents(self) -> None:
        """Set `closest` and `attacker` to rows like `me`, or None."""
        me = self.me
        others = [EntityState.parse_array(row) for row in self.ob.entities.values if row[0] != me.id]
        self.closest = min(
            others, key=lambda it: max(abs(it.row - me.row), abs(it.col - me.col)), default=None
        )
        self.attacker = self.ob.entity(me.attacker_id)

    def target_weak(self, players: bool = True) -> bool:
        """Set `target` to the quickest kill that is safe, if there is one. It is never a teammate."""
        row = self._mind.prey if players else self._mind.npc_prey
        self.target = None if row == NOTHING else EntityState.parse_array(self._beings[row])
        return self.target is not None

    def attack(self) -> bool:
        """Hit back, or else hit `target`, if in reach and no teammate, in the style that hurts most."""
        if not self._mind.is_in_reach:
            return False
        row, style = fights.choose_blow(self._mind, self._row_of(self.target))
        if row != NOTHING:
            self.actions["Attack"] = {"Style": style, "Target": row}
        return row != NOTHING

    def adaptive_control_and_targeting(self, explore: bool = True) -> None:
        """Survive, or else chase the weak, or else explore (or forage); and attack on the way."""
        self.target_weak()
        if not (self.survive() or self.chase() or (explore and self.explore())):
            self.forage()
        self.attack()

    def use(self) -> bool:
        """Take a potion or a ration if it needs one, or else put on its best upgrade."""
        row = self._mind.to_use
        if row != NOTHING:
            self.actions["Use"] = {"InventoryItem": row}
        return row != NOTHING

    def exchange(self) -> None:
        """List a spare item, destroy one if room is short, and buy the best bargain that it can use."""
        mind = self._mind
        if mind.to_sell != NOTHING:
            self.actions["Sell"] = {"InventoryItem": mind.to_sell, "Price": mind.price - 1}
        if mind.to_destroy != NOTHING:
            self.actions["Destroy"] = {"InventoryItem": mind.to_destroy}
        if mind.may_buy and (market := self.ob.market) is not None:
            self._market[: market.len] = market.values
            if (row := belongings.choose_purchase(mind, market.len)) != NOTHING:
                self.actions["Buy"] = {"MarketItem": row}
