"""Draws every block and item as docs/images/content.png: python docs/figures/content.py"""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from mattock.content import load_content
from mattock.content.icons import block_picture
from mattock.content.rules import MIP_LEVELS

COLUMNS, SIDE, CELL = 20, 64, (84, 94)
BACKGROUND, INK = (150, 180, 205), (20, 26, 38)
# States that show more than the default does, the first that a block has.
POSES = ("age=7", "age=3", "lit=true", "half=upper", "east=true,north=false,south=false,west=true")

content = load_content()
rules = content.rules
colours = rules.texels.array.reshape(-1, MIP_LEVELS, 16, 16, 1)[:, 0] >> np.array([0, 8, 16]) & 255
solid = rules.cutouts.array.reshape(-1, 16, 1, 1) >> np.arange(16)[:, None] & 1
textures = np.concatenate([colours, solid], axis=-1).astype(np.uint8)


def block(name):
    states = content.state_mask(name).nonzero()[0]
    posed = [state for pose in POSES for state in states if pose in content.state_names[state]]
    rule = rules.blocks[(posed or states)[0]]
    boxes = [rules.boxes[at] for at in range(rule.boxes.start, rule.boxes.stop)]
    faces = textures[list(rule.textures)]
    return block_picture(tuple((*box.low, *box.high) for box in boxes), faces, SIDE) if boxes else faces[0]


pictures = [(name, block(name)) for name in content.block_names[1:]]
for name, item in zip(content.item_names[1:], rules.items.array[1:], strict=True):
    if content.block_names[rules.blocks[int(item["places"])].block] != name:
        pictures.append((name, textures[item["icon"]]))

sheet = Image.new("RGB", (COLUMNS * CELL[0], -(-len(pictures) // COLUMNS) * CELL[1] + 4), BACKGROUND)
pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(10)
for at, (name, picture) in enumerate(pictures):
    centre, top = at % COLUMNS * CELL[0] + CELL[0] // 2, at // COLUMNS * CELL[1] + 4
    image = Image.fromarray(picture * np.uint8([1, 1, 1, 255])).resize((SIDE, SIDE), Image.Resampling.NEAREST)
    sheet.paste(image, (centre - SIDE // 2, top), image)
    label = name if font.getlength(name) < CELL[0] - 4 else name.replace("_", "_\n", 1)
    pen.multiline_text((centre, top + SIDE), label, INK, font, anchor="ma", spacing=0, align="center")
sheet.save(Path(__file__).parents[1] / "images" / "content.png", optimize=True)
