"""Joins neighbouring faces that look alike. `mesher` describes a face's words."""

from typing import Annotated

from mattock.jit import Array, Struct, i32, kernel
from mattock.render.canvas import FACE_WORDS

ALONG_U, ALONG_V = 0, 16  # where each axis is in a span


class _Lines(Struct):
    """For each block of the plane and of the other axis, where the last face that began there is."""

    latest: Annotated[Array[i32], 256]


@kernel
def merge_faces(faces: Array[i32], count: int, along: int) -> int:
    """In place, for faces of one direction that come in order along that axis. Returns how many are left."""
    if count < 2:
        return count
    lines, across, end = _Lines(), 16 - along, 0
    for at in range(0, FACE_WORDS * count, FACE_WORDS):
        span, sheet, look = faces[at], faces[at + 1], faces[at + 2]
        line = sheet & 0xF0 | span >> across + 4 & 15
        before = lines.latest[line]
        other = faces[before]
        differences = (
            faces[before + 1] ^ sheet
            | faces[before + 2] ^ look
            | (other ^ span) >> across & 0xFFFF
            | (other >> along + 8 & 255) + 1 - (span >> along & 255)
        )
        if differences == 0:
            faces[before] = other & ~(255 << along + 8) | span & 255 << along + 8
        else:
            faces[end], faces[end + 1], faces[end + 2] = span, sheet, look
            lines.latest[line] = end
            end += FACE_WORDS
    return end // FACE_WORDS
