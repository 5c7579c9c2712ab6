"""`realm.players` and `realm.npcs`: the living, by id."""

from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from mattock import checks
from mattock.errors import InputError, StateError
from mattock.jit import Pool, i32
from mattock.mmo.core.agent import Agent
from mattock.mmo.engine import state
from mattock.mmo.engine.population import remove_dead_players, replace_dead_npcs, spawn_npcs, spawn_players
from mattock.mmo.entity.entity import Entity, Player

if TYPE_CHECKING:
    from mattock.mmo.core.config import Config


class PlayerManager(Mapping[int, Player]):
    def __init__(self, realm: state.Realm, config: "Config", np_random: np.random.Generator) -> None:
        self._realm, self._config, self._np_random = realm, config, np_random
        self._beings = realm.beings.array[: realm.rules.players + 1]
        self._present = self._beings["present"]
        self._everyone: dict[int, Player] = {}  # the dead too

    def __len__(self) -> int:
        return self._realm.survivors

    def __iter__(self) -> Iterator[int]:
        return iter(self._present.nonzero()[0].tolist())

    def __contains__(self, key: object) -> bool:
        return key in self._everyone and bool(self._present[self._everyone[key].ent_id])

    def __getitem__(self, key: int) -> Player:
        if key not in self:
            raise KeyError(key)
        return self._everyone[key]

    @property
    def entities(self) -> dict[int, Player]:
        return {key: self._everyone[key] for key in self}

    @property
    def dead_this_tick(self) -> dict[int, Player]:
        dead = self._beings["just_died"].nonzero()[0].tolist() if self._realm.deaths else []
        return {key: self._everyone[key] for key in dead}

    @property
    def corporeal(self) -> dict[int, Player]:
        return self.entities | self.dead_this_tick

    def spawn(self, agent_loader: Any = None) -> None:
        """Bring in everyone, where the loader says."""
        if self._everyone:
            raise StateError("the players are in the realm already; reset it with custom_spawn=True first")
        config, rules = self._config, self._realm.rules
        loader = agent_loader or config.PLAYER_LOADER(config, self._np_random)
        share = checks.number("RESOURCE_RESILIENT_POPULATION", config.RESOURCE_RESILIENT_POPULATION, 0, 1)
        arrivals = np.zeros((rules.players, 4), np.int32)
        arrivals[:, 0] = np.arange(1, rules.players + 1)
        if share and rules.systems.resource:
            arrivals[:, 3] = self._np_random.permutation(rules.players) < round(share * rules.players)
        places, agents = [], []
        for agent_id in range(1, rules.players + 1):
            places.append(loader.get_spawn_position(agent_id))
            agents.append(_make_agent(next(loader), config, agent_id))
        arrivals[:, 1:3] = _checked_places(places, rules)
        spawn_players(self._realm, Pool.over(arrivals, i32))
        self._everyone = {agent.iden: Player(self._realm, agent) for agent in agents}

    def eliminate(self, agent_ids: Iterable[int]) -> None:
        """For a game's `update`: they die in this tick."""
        for agent_id in agent_ids:
            if agent_id in self:
                self._realm.beings[agent_id].profile.health = 0
        remove_dead_players(self._realm)


def _make_agent(kind: Any, config: "Config", agent_id: int) -> Agent:
    agent = kind(config, agent_id) if isinstance(kind, type) and issubclass(kind, Agent) else None
    if agent is None or getattr(agent, "iden", None) != agent_id:
        raise InputError(f"PLAYERS must hold subclasses of Agent that call its __init__, not {kind!r}")
    return agent


def _checked_places(places: list[Any], rules: state.Rules) -> Any:
    first, last = rules.border, 2 * (rules.size // 2) - rules.border
    try:
        array = np.array(places)
        if (
            array.shape == (len(places), 2)
            and array.dtype.kind in "iu"
            and first <= array.min() <= array.max() <= last
        ):
            return array
    except ValueError:
        pass
    return [
        [checks.integer(f"the spawn position of agent {agent_id}", each, first, last) for each in pair]
        for agent_id, place in enumerate(places, start=1)
        for pair in [checks.parts(f"the spawn position of agent {agent_id}", place, "row, col")]
    ]


class NPCManager(Mapping[int, Entity]):
    def __init__(self, realm: state.Realm) -> None:
        self._realm = realm

    def _slots(self, first: int, count: int) -> dict[int, int]:
        slots = self._realm.npcs.array[first : first + count]
        return dict(
            zip(self._realm.beings.array["profile"]["id"][slots].tolist(), slots.tolist(), strict=True)
        )

    def __len__(self) -> int:
        return self._realm.npc_count

    def __iter__(self) -> Iterator[int]:
        return iter(self._slots(0, len(self)))

    def __getitem__(self, key: int) -> Entity:
        slots = self._realm.npcs.array[: len(self)]
        for slot in slots[self._realm.beings.array["profile"]["id"][slots] == key].tolist():
            return Entity(self._realm, slot)
        raise KeyError(key)

    @property
    def entities(self) -> dict[int, Entity]:
        return {key: Entity(self._realm, slot) for key, slot in self._slots(0, len(self)).items()}

    @property
    def dead_this_tick(self) -> dict[int, Entity]:
        """Until they are replaced."""
        dead = self._slots(len(self), self._realm.npc_deaths) if self._realm.npc_deaths else {}
        return {key: Entity(self._realm, slot)._kept() for key, slot in dead.items()}

    def default_spawn(self) -> None:
        """Make NPC_SPAWN_ATTEMPTS tries to bring them up to NPC_N."""
        self._realm.npc_deaths = 0
        spawn_npcs(self._realm)

    def replace_dead(self) -> None:
        """Like `default_spawn`, but as far from the edge as the dead were, and only if the config says so."""
        replace_dead_npcs(self._realm)
