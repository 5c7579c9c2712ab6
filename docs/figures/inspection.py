"""Photographs a report for the docs: python docs/figures/inspection.py runs/demo-1/inspection.html"""

import io
import sys
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

sys.path.append(str(Path(__file__).parents[2] / "tests"))
from browsing import launch

IMAGES = Path(__file__).parents[1] / "images"
SECTIONS = "steering", "looks", "mirror", "detectors", "gradient", "ablation", "heads", "filters"


def save(picture, name):
    Image.open(io.BytesIO(picture)).save(IMAGES / f"{name}.webp", quality=72, method=6)


if __name__ == "__main__":
    with sync_playwright() as playwright:
        page = launch(playwright).new_page(viewport={"width": 920, "height": 640})
        page.goto(Path(sys.argv[1]).absolute().as_uri())
        save(page.screenshot(), "inspection")
        for section in SECTIONS:
            save(page.locator(f"#{section}").screenshot(), f"inspection_{section}")
        save(page.locator("#ascent figure").first.screenshot(), "inspection_ascent")
