"""A digest of everything in the content that bears on how the game runs."""

import hashlib

import numpy as np

from mattock.content.landscape import Landscape
from mattock.content.rules import Rules
from mattock.jit import as_numpy

_RULES = ("blocks", "items", "boxes", "loot", "recipes", "ingredients", "item_lists", "selections", "mobs")
_LANDSCAPE = ("biomes", "soils", "species", "plants", "ores")
_ART = ("textures", "icon", "model")


def fingerprint(rules: Rules, landscape: Landscape, names: object) -> str:
    digest = hashlib.sha256(repr(names).encode() + bytes(rules.physics))
    tables = [getattr(rules, name) for name in (*_RULES, "fluids")]
    for table in tables + [getattr(landscape, name) for name in _LANDSCAPE]:
        rows = as_numpy(table)
        # Byte for byte: NumPy's own copy leaves the padding uninitialised.
        rows = np.frombuffer(bytearray(rows.view(np.uint8).data), rows.dtype)
        for field in set(_ART).intersection(rows.dtype.names or ()):
            rows[field] = 0
        digest.update(len(rows).to_bytes(8) + rows.view(np.uint8).tobytes())
    return digest.hexdigest()
