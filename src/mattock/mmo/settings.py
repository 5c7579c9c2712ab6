"""How a config's keys are read, checked by name, and changed for one episode."""

import functools
from collections.abc import ItemsView, Iterable, Iterator, KeysView, ValuesView
from difflib import get_close_matches
from typing import Any, ClassVar

from mattock.errors import InputError, StateError, unknown_name

GAME_SYSTEMS = [
    *("TERRAIN", "RESOURCE", "COMBAT", "NPC", "PROGRESSION"),
    *("ITEM", "EQUIPMENT", "PROFESSION", "EXCHANGE", "COMMUNICATION"),
]
_ENABLED = "_SYSTEM_ENABLED"
_NEEDS = {
    **{"RESOURCE": ["TERRAIN"], "NPC": ["COMBAT"], "EQUIPMENT": ["ITEM"]},
    **{"PROFESSION": ["TERRAIN", "ITEM"], "EXCHANGE": ["ITEM"]},
}
_NAMES_IN_2_0 = {
    "PLAYER_DEATH_FOG": "DEATH_FOG_ONSET",
    "PLAYER_DEATH_FOG_SPEED": "DEATH_FOG_SPEED",
    "PLAYER_DEATH_FOG_FINAL_SIZE": "DEATH_FOG_FINAL_SIZE",
    "EXCHANGE_N_OBS": "MARKET_N_OBS",
}
SHAPING = {
    *("MAX_HORIZON", "PLAYER_N", "PLAYER_N_OBS", "PLAYER_VISION_RADIUS", "TASK_EMBED_DIM", "MAP_SIZE"),
    *("ITEM_INVENTORY_CAPACITY", "MARKET_N_OBS", "PRICE_N_OBS", "COMMUNICATION_NUM_TOKENS"),
    *("COMMUNICATION_N_OBS", "PROVIDE_ACTION_TARGETS", "PROVIDE_DEATH_FOG_OBS", "PROVIDE_NOOP_ACTION_TARGET"),
}


@functools.cache
def _keys_of(kind: Any) -> tuple[str, ...]:
    return tuple(name for name in dir(kind) if name.isupper() and not name.startswith("_"))


class Settings:
    """A system that is not mixed in is off, and its keys have their usual values."""

    _system_defaults: ClassVar[type]
    _derived: ClassVar[list[str]]
    env_initialized = False

    def __init_subclass__(cls) -> None:
        """A class may add keys of its own. One that is nearly a known key needs a type annotation."""
        if cls.__bases__ == (Settings,):
            cls._derived = [key for key, value in vars(cls).items() if isinstance(value, property)]
            return
        known = {*_keys_of(cls._system_defaults), *(key for base in cls.__bases__ for key in _keys_of(base))}
        for name in vars(cls).keys() - known - vars(cls).get("__annotations__", {}).keys():
            if name in _NAMES_IN_2_0:
                setattr(cls, _NAMES_IN_2_0[name], vars(cls)[name])
                delattr(cls, name)
            elif near := get_close_matches(name.upper(), known, n=1, cutoff=0.85 if name.isupper() else 1):
                raise InputError(
                    f"unknown config key {name!r}; did you mean {near[0]!r}? A new one needs a type"
                )
        for key in cls._derived:
            if getattr(cls, key) is not getattr(cls.__mro__[cls.__mro__.index(Settings) - 1], key):
                raise InputError(f"{key} follows from other keys, and cannot be set")

    def __init__(self, **values: Any) -> None:
        self.override(**values)
        self._check_systems()

    def __getattr__(self, name: str) -> Any:
        if name in _NAMES_IN_2_0:
            return getattr(self, _NAMES_IN_2_0[name])
        if name not in _keys_of(self._system_defaults):
            raise AttributeError(
                str(unknown_name("config key", name, self._keys())) if name.isupper() else name
            )
        value = False if name.endswith(_ENABLED) else getattr(self._system_defaults, name)
        return value.__get__(self) if callable(value) else value

    def __setattr__(self, name: str, value: Any) -> None:
        name = _NAMES_IN_2_0.get(name, name)
        if name.isupper() or name.upper() in self._keys():
            self._check_change(name, value)
            self._usual.pop(name, None)
        object.__setattr__(self, name, value)

    def __getstate__(self) -> dict[str, Any]:
        """A copy has the values that the episode began from, and no env holds it."""
        return vars(self) | self._usual | {"_usual": {}, "env_initialized": False}

    @functools.cached_property
    def _usual(self) -> dict[str, Any]:
        """What was replaced for this episode."""
        return {}

    @property
    def _class(self) -> Any:
        return type(self)

    def _keys(self) -> list[str]:
        return sorted({*_keys_of(self._class), *_keys_of(self._system_defaults)})

    def _check_change(self, key: str, value: Any) -> None:
        if key not in _keys_of(self._class) and key not in _keys_of(self._system_defaults):
            if key.isupper():
                raise unknown_name("config key", key, self._keys() + list(_NAMES_IN_2_0))
            raise InputError(f"unknown config key {key!r}; did you mean {key.upper()!r}?")
        if isinstance(getattr(type(self), key, None), property):
            raise InputError(f"{key} follows from other keys, and cannot be set")
        if self.env_initialized and key in SHAPING and value != getattr(self, key):
            raise StateError(f"{key} shapes the spaces, so it cannot change once an env holds the config")

    def set(self, k: str, v: Any) -> None:
        if self.env_initialized:
            raise StateError(f"cannot set {k} once an env holds the config; use set_for_episode")
        if not isinstance(k, str) or (not k.isupper() and k.upper() not in self._keys()):
            raise unknown_name("config key", k, self._keys())
        setattr(self, k, v)

    def override(self, **kwargs: Any) -> None:
        for key, value in kwargs.items():
            self.set(key, value)

    def set_for_episode(self, k: str, v: Any) -> None:
        """Until `reset`, which a game calls as an episode begins. So a game's `_set_config` is the place."""
        key = _NAMES_IN_2_0.get(k, k)
        self._check_change(key, v)
        if key.endswith(_ENABLED) and v and not self._usual.get(key, getattr(self, key)):
            raise InputError(
                f"cannot turn on {key} for an episode, since the config does not have that system"
            )
        self._usual.setdefault(key, getattr(self, key))
        vars(self)[key] = v
        for name, needs in _NEEDS.items():  # a system goes off with one that it needs
            if key.removesuffix(_ENABLED) in needs and not v:
                self.set_for_episode(name + _ENABLED, False)

    def reset(self) -> None:
        vars(self).update(self._usual)
        self._usual.clear()

    @property
    def original(self) -> dict[str, Any]:
        """Every key that can be set, with its value apart from this episode's changes."""
        keys = [key for key in self._keys() if not isinstance(getattr(type(self), key, None), property)]
        return {key: getattr(self, key) for key in keys} | self._usual

    def keys(self) -> KeysView[str]:
        return self.original.keys()

    def values(self) -> ValuesView[Any]:
        return self.original.values()

    def items(self) -> ItemsView[str, Any]:
        return self.original.items()

    def __iter__(self) -> Iterator[str]:
        return iter(self.original)

    @property
    def enabled_systems(self) -> list[str]:
        """Apart from this episode's changes."""
        return [
            name for name in GAME_SYSTEMS if self._usual.get(name + _ENABLED, getattr(self, name + _ENABLED))
        ]

    @property
    def system_states(self) -> list[int]:
        """1 for each of GAME_SYSTEMS that is on in this episode."""
        return [int(getattr(self, name + _ENABLED)) for name in GAME_SYSTEMS]

    def are_systems_enabled(self, systems: Iterable[str]) -> bool:
        return all(name.upper() in self.enabled_systems for name in systems)

    def toggle_systems(self, target_systems: Iterable[str]) -> None:
        """Leave only these on for the episode."""
        wanted = [name.upper() for name in target_systems]
        for name in wanted:
            if name not in GAME_SYSTEMS:
                raise unknown_name("system", name, GAME_SYSTEMS)
        for name in GAME_SYSTEMS:
            self.set_for_episode(name + _ENABLED, name in wanted)

    def _check_systems(self) -> None:
        is_on = dict(zip(GAME_SYSTEMS, self.system_states, strict=True))
        for name, needs in _NEEDS.items():
            for needed in needs:
                if is_on[name] and not is_on[needed]:
                    raise InputError(
                        f"the {name} system needs the {needed} system; add that, or leave both out"
                    )
