"""Lays out one frame of a video: views side by side, each with a caption, a score and an inset."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

from PIL import Image, ImageDraw, ImageFont

GAP = 4
SHADE = (14, 17, 22)
WHITE, GREY, GOLD = (255, 255, 255), (205, 212, 220), (255, 214, 92)


@dataclass(frozen=True)
class Shot:
    """One moment of one policy's episode."""

    view: Image.Image
    observation: Image.Image | None
    score: float | None
    score_name: str = "Score"


def compose(captions: Sequence[str], shots: Sequence[Shot], elapsed: float) -> Image.Image:
    """The shots in a row, over a thin bar that shows the fraction of the video that has `elapsed`."""
    width, height = shots[0].view.size
    frame = Image.new("RGB", (len(shots) * (width + GAP) - GAP, height), SHADE)
    for index, (caption, shot) in enumerate(zip(captions, shots, strict=True)):
        frame.paste(_panel(caption, shot), (index * (width + GAP), 0))
    ImageDraw.Draw(frame).rectangle((0, height - max(2, height // 130), frame.width * elapsed, height), GOLD)
    return frame


def _panel(caption: str, shot: Shot) -> Image.Image:
    panel = shot.view.copy()
    text_size = max(11, min(panel.height, panel.width * 5 // 8) // 19)
    margin = text_size * 2 // 3

    title = badge(caption, text_size, WHITE)
    panel.paste(title, (margin, margin), title)
    if shot.score is not None:
        score = badge(f"{shot.score_name}  {round(shot.score, 1):zg}", text_size, GOLD)
        panel.paste(score, (panel.width - margin - score.width, margin), score)

    if shot.observation is not None:
        inset = _enlarge(shot.observation, min(panel.size) // 3)
        left, top = margin, panel.height - margin - inset.height
        outline = (left - 2, top - 2, left + inset.width + 1, top + inset.height + 1)
        ImageDraw.Draw(panel).rectangle(outline, WHITE)
        panel.paste(inset, (left, top))
        label = badge("What it sees", max(9, text_size * 5 // 8), GREY)
        panel.paste(label, (left - 2, top - label.height - 5), label)
    return panel


def _enlarge(image: Image.Image, side: int) -> Image.Image:
    """Fit a square of `side`, by a whole factor when growing, so that each pixel stays a crisp square."""
    scale = side / max(image.size)
    scale = int(scale) or scale
    size = (max(1, round(image.width * scale)), max(1, round(image.height * scale)))
    return image.resize(size, Image.Resampling.NEAREST if scale >= 1 else Image.Resampling.BOX)


@lru_cache(maxsize=64)
def badge(text: str, size: int, colour: tuple[int, int, int]) -> Image.Image:
    """Text on a rounded, translucent plate, drawn at twice the size for smooth corners."""
    face = font(2 * size)
    width, height = round(face.getlength(text)) + 2 * size + size // 2, round(3.3 * size)
    badge = Image.new("RGBA", (width, height), (*SHADE, 0))
    draw = ImageDraw.Draw(badge)
    draw.rounded_rectangle((0, 0, width - 1, height - 1), size * 3 // 4, (*SHADE, 190))
    draw.text((width / 2, height / 2), text, colour, face, anchor="mm", stroke_width=size / 40)
    return badge.reduce(2)


@cache
def font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)
