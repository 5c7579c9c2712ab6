"""Draws docs/images/luanti_views.webp: python docs/figures/luanti.py

Each row is an env: a start as a person would see it, and six as an agent does.
"""

from contextlib import closing
from pathlib import Path

from PIL import Image

import mattock
from mattock.experiments.panels import GAP, SHADE, WHITE, badge

ROWS = {
    "mattock": ("Treechop-v0", {}),
    "mattock, randomised": ("Treechop-v0", {"randomize": True}),
    "Luanti": ("LuantiTreechop-v0", {}),
}
SIDE = 128
LARGE = 460, 2 * SIDE + GAP


def draw():
    sheet = Image.new("RGB", (LARGE[0] + 3 * (SIDE + GAP), len(ROWS) * (LARGE[1] + GAP) - GAP), SHADE)
    for row, (title, (name, options)) in enumerate(ROWS.items()):
        top = row * (LARGE[1] + GAP)
        with closing(mattock.make(name, split="eval", **options)) as env:
            for seed in reversed(range(6)):
                seen = Image.fromarray(env.reset(seed=seed)[0]).resize((SIDE, SIDE), Image.Resampling.NEAREST)
                sheet.paste(seen, (LARGE[0] + GAP + seed % 3 * (SIDE + GAP), top + seed // 3 * (SIDE + GAP)))
            sheet.paste(Image.fromarray(env.world.render(LARGE)), (0, top))
        sheet.paste(label := badge(title, 14, WHITE), (8, top + 8), label)
    return sheet


if __name__ == "__main__":
    draw().save(Path(__file__).parents[1] / "images/luanti_views.webp", quality=72, method=6)
