"""`Realm`: one world of the game, to read, and for a game to set up."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from mattock.errors import InputError, StateError
from mattock.mmo.core.config import Config
from mattock.mmo.core.tile import Map
from mattock.mmo.engine import state as engine
from mattock.mmo.engine.kinds import ENTITY_COLUMNS, ITEM_COLUMNS
from mattock.mmo.entity.entity import Entity, item_view
from mattock.mmo.entity.entity_manager import NPCManager, PlayerManager
from mattock.mmo.landscape import landmark, lay_out
from mattock.mmo.lib.event_log import EventLogger
from mattock.mmo.memory import make_room
from mattock.mmo.rules import fill_rules
from mattock.mmo.scene import Scene, Setting
from mattock.mmo.spaces import Layout

if TYPE_CHECKING:
    from mattock.mmo.render.replay_helper import ReplayHelper

Helper = TypeVar("Helper", bound="ReplayHelper")
_MADE_BY_RESET = ("_state", "map", "event_log")


class Realm:
    _state: engine.Realm  # the engine's own
    players: PlayerManager
    npcs: NPCManager
    map: Map
    event_log: EventLogger

    def __init__(
        self, config: Config, layout: Layout, output: engine.Output, requests: NDArray[np.int32]
    ) -> None:
        self.config, self._layout, self._output, self._requests = config, layout, output, requests
        self._replay_helper: ReplayHelper | None = None
        self._game_name = ""
        vars(self).update(players={}, npcs={})  # until the first reset

    if not TYPE_CHECKING:

        def __getattr__(self, name):
            if name in _MADE_BY_RESET:
                raise StateError(f"the realm has no {name.lstrip('_')} before the first reset")
            raise AttributeError(f"Realm has no {name!r}")

    def reset(
        self,
        np_random: np.random.Generator,
        map_dict: Mapping[str, Any],
        custom_spawn: bool = False,
        seize_targets: Sequence[str] | None = None,
    ) -> None:
        """With `custom_spawn`, the game goes on to call `players.spawn` and `npcs.default_spawn`."""
        config, fresh = self.config, engine.Realm()
        fill_rules(fresh.rules, config)
        self._layout.require_fit(config)
        make_room(fresh, self._layout.format, self._output, self._requests)
        fresh.generator.state, fresh.regrowth_seed = np_random.integers(2**63, size=2).tolist()
        claimed = [landmark(config, name) for name in dict.fromkeys(seize_targets or ())]
        for claim, (row, col) in zip(fresh.claims, claimed, strict=False):
            claim.row, claim.col = row, col
        fresh.claim_count = len(claimed)
        lay_out(
            fresh,
            config,
            map_dict,
            claimed + [landmark(config, "center")] * bool(map_dict.get("mark_center")),
        )

        self._state, self.map, self.event_log = fresh, Map(fresh), EventLogger(fresh)
        self.players, self.npcs = PlayerManager(fresh, config, np_random), NPCManager(fresh)
        if not custom_spawn:
            self.npcs.default_spawn()
            self.players.spawn()

    @property
    def tick(self) -> int:
        return self._state.tick

    @property
    def is_at_horizon(self) -> bool:
        return self._state.tick >= self._state.rules.horizon

    @property
    def num_players(self) -> int:
        return self._state.survivors

    def entity_or_none(self, ent_id: int | None) -> Entity | None:
        return None if ent_id is None else self.npcs.get(ent_id) if ent_id < 0 else self.players.get(ent_id)

    def entity(self, ent_id: int) -> Entity:
        if (found := self.entity_or_none(ent_id)) is None:
            raise InputError(f"there is no living entity {ent_id}")
        return found

    @property
    def items(self) -> dict[int, Any]:
        return {
            item_id: item_view(self._state.items[item_id].label)
            for item_id in self.item_data()[:, 0].tolist()
        }

    @property
    def seize_status(self) -> dict[tuple[int, int], tuple[int, int]]:
        """For each marked tile that has been seized: by whom, and at which tick."""
        claims = self._state.claims[: self._state.claim_count]
        return {(claim.row, claim.col): (claim.holder, claim.since) for claim in claims if claim.holder}

    @property
    def fog_map(self) -> NDArray[np.float16]:
        """Above 0.5, it is the damage in a tick."""
        rules = self._state.rules
        places = np.arange(rules.size)
        depths = np.minimum(np.minimum(places, places[::-1]), rules.size // 2 - 1)
        fog: NDArray[np.float16] = self._state.fog.array.astype(np.float16)[np.minimum.outer(depths, depths)]
        is_safe = (np.abs(places - rules.size // 2) <= rules.safe_radius) & rules.has_fog
        fog[np.ix_(is_safe, is_safe)] = -rules.size
        return fog

    def _living(self) -> NDArray[Any]:
        slots = self._state.slot_in_row.array
        living: NDArray[Any] = self._state.beings.array[slots[slots != engine.NOBODY]]
        return living

    def entity_data(self) -> NDArray[np.int16]:
        """A row for each living player and NPC, as in the Entity observation."""
        return self._living()["profile"].copy().view(np.int16).reshape(-1, len(ENTITY_COLUMNS))

    def item_data(self) -> NDArray[np.int16]:
        """A row for each item, as in the Inventory observation."""
        labels = self._state.items.array["label"][: self._state.item_rows.size]
        return labels[labels["id"] != 0].view(np.int16).reshape(-1, len(ITEM_COLUMNS))  # type: ignore[no-any-return]

    def record_replay(self, replay_helper: Helper) -> Helper:
        self._replay_helper = replay_helper
        replay_helper.set_realm(self)
        return replay_helper

    def setting(self) -> Setting:
        rules, players = self._state.rules, self.players._everyone.values()
        teams = {
            member: team if isinstance(team, str) else f"Team {team}"
            for team, members in (self.config.TEAMS or {}).items()
            for member in members
        }
        return Setting(
            *(self._game_name, rules.size, rules.border, rules.horizon, rules.vision, rules.full_health),
            full_food=rules.full_food * rules.systems.resource,
            safe_radius=rules.safe_radius,
            names=tuple(str(player.name) for player in players),
            teams=tuple(teams.get(player.ent_id, str(player.policy)) for player in players),
            tasks=tuple(
                task.spec_name or task.name if (task := player.my_task) else "" for player in players
            ),
        )

    def scene(self) -> Scene:
        beings = self._state.beings.array
        fighters = beings[(beings["history"]["struck"] != 0) & (beings["present"] | beings["just_died"])]
        blows = (
            fighters["profile"]["id"],
            fighters["history"]["struck"],
            fighters["history"]["struck_with"] + 1,
        )
        goals = beings["first_goal"][1 : self._state.rules.players + 1]
        progress = np.append(self._state.goals.array["progress"], 0)[goals]  # no task gets the 0
        return Scene(
            tick=self.tick,
            tiles=self.map.materials.copy(),
            fog=self._state.fog.array.copy(),
            entities=self.entity_data(),
            items=self.item_data(),
            attacks=np.stack(blows, axis=1),
            events=self.event_log.get_data(tick=-1),
            progress=progress.astype(np.float32),
        )
