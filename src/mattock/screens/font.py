"""A small pixel font: capitals five pixels high, and digits of six."""

import numpy as np
from PIL import Image

Colour = tuple[int, int, int, int]

_SHEETS = {
    "ABCDEFGHIJKLM": """
        .##. ###. .### ###. #### #### .### #..# ### ..## #..# #.. #...#
        #..# #..# #... #..# #... #... #... #..# .#. ...# #.#. #.. ##.##
        #### ###. #... #..# ###. ###. #.## #### .#. ...# ##.. #.. #.#.#
        #..# #..# #... #..# #... #... #..# #..# .#. #..# #.#. #.. #...#
        #..# ###. .### ###. #### #... .### #..# ### .##. #..# ### #...#
    """,
    "NOPQRSTUVWXYZ_": """
        #..# .##. ###. .##. ###. .### ##### #..# #...# #...# #...# #...# #### ..
        ##.# #..# #..# #..# #..# #... ..#.. #..# #...# #...# .#.#. .#.#. ...# ..
        #.## #..# ###. #..# ###. .##. ..#.. #..# .#.#. #.#.# ..#.. ..#.. .##. ..
        #..# #..# #... #.#. #.#. ...# ..#.. #..# .#.#. #.#.# .#.#. ..#.. #... ..
        #..# .##. #... .#.# #..# ###. ..#.. .##. ..#.. .#.#. #...# ..#.. #### ..
    """,
    "0123456789": """
        .##. .#. ###. ###. #..# #### .##. #### .##. .##.
        #..# ##. ...# ...# #..# #... #... ...# #..# #..#
        #..# .#. ..#. .##. #..# ###. ###. ..#. .##. #..#
        #..# .#. .#.. ...# #### ...# #..# ..#. #..# .###
        #..# .#. #... ...# ...# ...# #..# .#.. #..# ...#
        .##. ### #### ###. ...# ###. .##. .#.. .##. .##.
    """,
}
_GLYPHS = {
    letter: np.array([[cell == "#" for cell in row] for row in rows])
    for letters, sheet in _SHEETS.items()
    for letter, *rows in zip(letters, *map(str.split, sheet.strip().splitlines()), strict=True)
}


def lettering(name: str, ink: Colour, edge: Colour = (0, 0, 0, 0)) -> Image.Image:
    """A name or a number, with a pixel of `edge` around its strokes. An underscore is a space."""
    glyphs = [_GLYPHS[letter] for letter in name.upper()]
    strokes, x = np.zeros((8, 1 + sum(glyph.shape[1] + 1 for glyph in glyphs)), np.bool_), 1
    for glyph in glyphs:
        height, width = glyph.shape
        strokes[7 - height : 7, x : x + width] = glyph
        x += width + 1
    around = strokes | np.roll(strokes, 1, 0) | np.roll(strokes, -1, 0)
    around |= np.roll(around, 1, 1) | np.roll(around, -1, 1)
    picture = np.zeros((*strokes.shape, 4), np.uint8)
    picture[around], picture[strokes] = edge, ink
    return Image.fromarray(picture)
