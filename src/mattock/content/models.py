"""Compiles the box models of the player, arrows and mobs."""

from collections.abc import Mapping

from mattock.content.atlas import Atlas
from mattock.content.mistakes import blaming
from mattock.content.rules import Coat, Motion, Part, Range
from mattock.content.schema import ModelPart
from mattock.errors import InputError

# Scuttling legs are not here: the same turn already moves the two sides opposite ways.
_OUT_OF_STEP = {
    Motion.STRIDE: Motion.COUNTER_STRIDE,
    Motion.COUNTER_STRIDE: Motion.STRIDE,
    Motion.WORKING_ARM: Motion.COUNTER_STRIDE,
}


def compile_models(
    models: Mapping[str, Mapping[str, ModelPart]], atlas: Atlas
) -> tuple[list[Part], dict[str, Range]]:
    """`Rules.parts`, and the rows of each model."""
    parts: list[Part] = []
    ranges = {}
    for name, model in models.items():
        with blaming(f"models.{name}"):
            if not model:
                raise InputError("it needs at least one part")
        first = len(parts)
        for part_name, part in model.items():
            with blaming(f"models.{name}.{part_name}"):
                parts += _parts(part, atlas)
        ranges[name] = Range(first, len(parts))
    return parts, ranges


def _parts(part: ModelPart, atlas: Atlas) -> list[Part]:
    x0, y0, z0, x1, y1, z1 = part.box
    if not (x0 < x1 and y0 < y1 and z0 < z1):
        raise InputError(f"a box must give its low corner and then its high one, but got {list(part.box)}")
    faces = ("", "", part.bottom, part.top, part.back, part.front)
    textures = tuple(atlas.index(face or part.texture) for face in faces)
    motion, coat = Motion[part.motion.upper()], Coat[part.coat.upper()]
    parts = [Part((x0, y0, z0), (x1, y1, z1), part.pivot, motion, textures, coat)]
    if part.paired:
        pivot = -part.pivot[0], *part.pivot[1:]
        motion = _OUT_OF_STEP.get(motion, motion)
        parts.append(Part((-x1, y0, z0), (-x0, y1, z1), pivot, motion, textures, coat))
    return parts
