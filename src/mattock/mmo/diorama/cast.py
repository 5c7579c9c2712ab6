"""Stands the players and NPCs of a scene on the stage, with their health and their blows."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mattock.engine.state import Entity, EntityKind
from mattock.mmo import artwork
from mattock.mmo.diorama.stage import FLOOR, Shot, Stage
from mattock.mmo.engine.kinds import ENTITY_COLUMNS, Temper
from mattock.mmo.scene import Scene, Setting
from mattock.mmo.scene_checks import COLUMN, ID, ROW, TEMPER

# By temper, and then by style of attack.
_CREATURES = {
    Temper.PASSIVE: ("sheep", "chicken", "pig"),
    Temper.NEUTRAL: ("wolf", "skitter", "puffcap"),
    Temper.HOSTILE: ("shambler", "slinger", "croaker"),
}
_HEALTH = ENTITY_COLUMNS.index("health")
_COMBAT_LEVELS = [ENTITY_COLUMNS.index(f"{style}_level") for style in artwork.STYLES]
_SPARKS = np.linspace(0.15, 0.9, 7)  # along a blow
_IDS = 2**16  # a table of this length takes negative ids too


class Cast:
    def __init__(self, stage: Stage, setting: Setting) -> None:
        self._stage, self._full_health = stage, max(setting.full_health, 1)
        teams = list(artwork.colours("team"))
        dress = [teams[number % len(teams)] for number in [0, *artwork.team_numbers(setting)]]  # by id
        self._agents, self._pins = self._species("agent_", dress), self._species("pin_", dress)
        self._creatures = np.stack([self._species("", names) for names in _CREATURES.values()])
        self._bars = self._species("health_", [str(eighths) for eighths in range(1, 8)])
        self._blows, self._bursts = (self._species(kind, artwork.STYLES) for kind in ("blow_", "burst_"))
        self._tick = -1
        self._places, self._yaws = np.full((_IDS, 2), np.nan), np.zeros(_IDS)
        self._is_walking = np.zeros(_IDS, bool)

    def _species(self, prefix: str, names: list[str] | tuple[str, ...]) -> NDArray[np.intp]:
        return np.array([self._stage.content.mob_id(prefix + name) for name in names])

    def place(self, scene: Scene, shot: Shot) -> None:
        entities, ids = scene.entities, scene.entities[:, ID]
        self._note_moves(scene)
        places = self._places[ids] + _elbow_room(entities)
        where = self._places.copy()  # of those who have just died too
        where[ids] = places
        attackers, targets, styles = scene.attacks[~np.isnan(where[scene.attacks[:, :2], 0]).any(axis=1)].T
        start, way = where[attackers], where[targets] - where[attackers]
        self._yaws[attackers] = _yaws_of(way)

        is_player = ids > 0
        tempers = entities[:, TEMPER].clip(Temper.PASSIVE, Temper.HOSTILE) - Temper.PASSIVE
        creatures = self._creatures[tempers, entities[:, _COMBAT_LEVELS].argmax(axis=1)]
        species = np.where(is_player, self._agents[ids.clip(0)], creatures)
        figures = self._mobs(species, places, 0, self._yaws[ids])
        figures["body"]["velocity"]["x"] = 0.09 * self._is_walking[ids]  # only the legs show it
        figures["body"]["stride"] = 0.6 + 1.2 * (scene.tick + ids.astype(int))
        figures["mind"]["reload"] = 15 * np.isin(ids, attackers)
        figures["vitals"]["immunity"] = np.isin(ids, targets) & ~is_player  # red would hide a player's team

        if shot.is_distant:
            pins = self._mobs(self._pins[ids[is_player]], places[is_player], 1.6, 0)
            extras = [pins, self._mobs(self._bursts[styles - 1], start + way, 1.2, 45)]
        else:
            eighths = np.ceil(8.0 * entities[:, _HEALTH] / self._full_health).astype(int).clip(1)
            hurt, heights = eighths < 8, figures["body"]["height"] + 0.25
            facing = shot.camera.yaw + 180
            extras = [self._mobs(self._bars[eighths[hurt] - 1], places[hurt], heights[hurt], facing)]
            for share in _SPARKS:
                arc = 0.7 + 0.9 * share * (1 - share) * (styles - 1)
                extras.append(self._mobs(self._blows[styles - 1], start + share * way, arc, _yaws_of(way)))
        self._stand([figures, *extras])

    def _note_moves(self, scene: Scene) -> None:
        ids, places = scene.entities[:, ID], scene.entities[:, [COLUMN, ROW]] + 0.5
        steps = np.nan_to_num(places - self._places[ids])
        moved = steps.any(axis=1)
        self._is_walking[ids] = moved | (self._is_walking[ids] & (scene.tick == self._tick))
        self._yaws[ids[moved]] = _yaws_of(steps[moved])
        self._places[ids], self._tick = places, scene.tick

    def _mobs(
        self, species: NDArray[np.intp], places: NDArray[np.float64], height: ArrayLike, yaw: ArrayLike
    ) -> NDArray[np.void]:
        mobs, rules = np.zeros(len(species), Entity.dtype), self._stage.content.rules.mobs.array[species]
        mobs["kind"], mobs["species"], body = EntityKind.MOB, species, mobs["body"]
        body["position"]["x"], body["position"]["z"] = places.T
        body["position"]["y"] = np.add(FLOOR, height)
        body["yaw"], body["width"], body["height"] = yaw, rules["width"], rules["height"]
        return mobs

    def _stand(self, groups: list[NDArray[np.void]]) -> None:
        world = self._stage.world
        world.core.entity_count = 0
        self._stage.make_room(entities=sum(map(len, groups)))
        for mobs in groups:
            world.entities.array[world.core.entity_count :][: len(mobs)] = mobs
            world.core.entity_count += len(mobs)


def _yaws_of(directions: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.asarray(np.degrees(np.arctan2(-directions[:, 0], directions[:, 1])))


def _elbow_room(entities: NDArray[np.int16]) -> NDArray[np.float64]:
    """Offsets that part those who share a tile."""
    tiles = entities[:, ROW].astype(int) << 16 | entities[:, COLUMN]
    _, which, counts = np.unique(tiles, return_inverse=True, return_counts=True)
    angles = 2.4 * entities[:, ID]  # the golden angle
    return np.asarray(0.3 * (counts[which] > 1)[:, None] * np.column_stack([np.cos(angles), np.sin(angles)]))
