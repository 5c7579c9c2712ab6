"""The engine's settings, and its `key = value` files."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mattock.errors import InputError

Settings = Mapping[str, str | float | bool]

LOOPBACK = "127.0.0.1"
_NEVER = 10**9  # seconds

_OFFLINE: Settings = {
    "bind_address": LOOPBACK,
    "prometheus_listener_address": f"{LOOPBACK}:0",  # some builds always listen, and would clash on one port
    "enable_ipv6": False,
    "ipv6_server": False,
    "server_announce": False,
    "serverlist_url": "",
    "update_information_url": "",
    "contentdb_url": "",
    "enable_remote_media_server": False,
    "secure.enable_security": True,
    "secure.trusted_mods": "",
    "secure.http_mods": "",
}
SERVER: Settings = {
    "mg_name": "v7",
    "dedicated_server_step": 0.002,
    "num_emerge_threads": 1,  # so that the map is made in one order
    "active_block_mgmt_interval": 0.1,
    "max_forceloaded_blocks": 10**6,
    "max_packets_per_iteration": 65535,
    "max_users": 256,
    "disable_anticheat": True,
    "enable_damage": True,
    "random_mod_load_order": False,
    "time_speed": 0,
    **dict.fromkeys(("abm_interval", "nodetimer_interval", "liquid_update"), _NEVER),
    **dict.fromkeys(("server_map_save_interval", "server_unload_unused_data_timeout"), _NEVER),
    "map_compression_level_net": 0,
    "sqlite_synchronous": 0,
    "enable_weather": False,  # Minetest Game's follows the date
    "engine_spawn": True,  # or Minetest Game would move each new player
}
CLIENT: Settings = {
    "fps_max": 1000,
    "fps_max_unfocused": 1000,
    "client_mapblock_limit": -1,
    "client_unload_unused_data_timeout": _NEVER,
    "leaves_style": "simple",  # nearly twice as quick as either other style
    "view_bobbing_amount": 0,
    "fall_bobbing_amount": 0,
    "chat_log_level": "none",
    "screen_dpi": 96,
    # Otherwise the sky dims under a roof, by a chance and a clock that are not ours.
    **dict.fromkeys(("free_move", "noclip"), True),
    **dict.fromkeys(("vsync", "enable_sound", "enable_clouds", "enable_particles", "enable_minimap"), False),
    **dict.fromkeys(("enable_shaders", "smooth_lighting", "arm_inertia", "autosave_screensize"), False),
}


def checked(name: str, settings: Any) -> dict[str, Any]:
    """A user's settings. None may reach beyond its own line, or beyond this computer."""
    if not isinstance(settings, Mapping):
        raise InputError(f"{name} must be a dict such as {{'mg_name': 'flat'}}, not {settings!r}")
    for key, value in settings.items():
        if not isinstance(key, str) or not re.fullmatch(r"[\w.:-]+", key):
            raise InputError(f"{key!r} in {name} is not the name of a setting")
        if key in _OFFLINE:
            raise InputError(f"{name} cannot change {key}: the engine stays sandboxed and on this computer")
        if key == "port":
            raise InputError(f"{name} cannot change the port; use the env's `port` option")
        if not isinstance(value, str | int | float) or re.search(r'[\r\n\0]|^\s*("""|\{\s*$)', str(value)):
            raise InputError(f"{key} in {name} must be a number, a flag or one line of text, not {value!r}")
    return dict(settings)


def write_conf(path: Path, settings: Settings) -> Path:
    lines = (
        f"{key} = {str(value).lower() if isinstance(value, bool) else value}\n"
        for key, value in settings.items()
    )
    path.write_text("".join(lines), encoding="utf-8")
    return path


def write_offline_conf(path: Path, settings: Settings) -> Path:
    return write_conf(path, {**settings, **_OFFLINE})


def read_conf(path: Path) -> dict[str, str]:
    """The values that take one line."""
    text = re.sub(r'(?s)""".*?"""', "", path.read_text(encoding="utf-8-sig", errors="replace"))
    return dict(re.findall(r"(?m)^[ \t]*([^#\s=]+)[ \t]*=[ \t]*(.*?)[ \t]*$", text))
