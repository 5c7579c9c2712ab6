"""What the tests of the real engine share."""

import os

import pytest

from mattock.luanti import EngineError, installation

# Bare stone, with its top node at y = 8.
PLAIN = {
    "server_settings": {
        "mg_name": "flat",
        "mg_flags": "nocaves, nodungeons, nodecorations, nobiomes, noores",
    },
    "spawn": (0, 8.5, 0),
    "radius": 15,
}
BLIND = {**PLAIN, "observe": ("state", "blocks", "inventory")}

# Minetester's example, as its authors printed it.
CHOPPING_MOD = """\
-- reward chopping tree nodes
minetest.register_on_dignode(function(pos, node)
  if string.find(node["name"], "tree") then
    REWARD = 1.0
  end
end)
"""


def require_luanti():
    try:
        installation.server_command(), installation.CLIENT.require(), installation.XVFB.require()
        installation.find_game("minetest_game")
    except EngineError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))


def hold(env, steps, **keys):
    """Returns the rewards."""
    return [env.step(dict(keys))[1] for _ in range(steps)]
