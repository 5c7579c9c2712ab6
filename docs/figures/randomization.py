"""Draws docs/images/randomization.webp: python docs/figures/randomization.py

Each column is one world of Treechop, as its agent sees it, and each row one value of `randomize`.
"""

from pathlib import Path

from PIL import Image, ImageDraw

import mattock

ROWS = (False, "textures", "light", "fov", "trees", True)
WORLDS, SIDE, GAP, MARGIN = 8, 96, 2, 56


def draw():
    pitch = SIDE + GAP
    sheet = Image.new("RGB", (MARGIN + WORLDS * pitch, len(ROWS) * pitch), "white")
    for row, randomize in enumerate(ROWS):
        images, _ = mattock.make_vec("treechop", WORLDS, size=(SIDE, SIDE), randomize=randomize).reset(seed=0)
        ImageDraw.Draw(sheet).text((4, row * pitch + SIDE // 2), str(randomize), "black", anchor="lm")
        for column, image in enumerate(images):
            sheet.paste(Image.fromarray(image), (MARGIN + column * pitch, row * pitch))
    return sheet


if __name__ == "__main__":
    draw().save(Path(__file__).parents[1] / "images/randomization.webp", quality=55, method=6)
