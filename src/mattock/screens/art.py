"""The sprites that the HUD and the screens share, made when first needed."""

import colorsys
import functools

import numpy as np
from PIL import Image, ImageDraw

from mattock.content import Content
from mattock.content.rules import MIP_LEVELS
from mattock.engine.state import Stack
from mattock.screens.font import lettering
from mattock.screens.sprites import Sprite
from mattock.screens.symbols import CREAM, DULL_BRASS, INK, symbol

_WEAR_BAR = 12  # pixels


class Art:
    def __init__(self, content: Content, scale: int) -> None:
        self.content, self.scale = content, scale
        self.texture = functools.cache(self._texture)
        self.label = functools.lru_cache(maxsize=64)(self._label)
        self._stack = functools.lru_cache(maxsize=512)(self._draw_stack)
        self.cursor = self.sprite(symbol("cursor"))

    def sprite(self, picture: Image.Image, x: int = 0, y: int = 0) -> Sprite:
        return Sprite.of(picture, self.scale, x, y)

    def icon(self, item: int) -> Image.Image:
        return self.texture(self.content.rules.items[item].icon)

    def stack(self, stack: Stack) -> Sprite:
        """Around its centre, with the count and the wear."""
        bar = 0
        if stack.wear and (uses := self.content.rules.items[stack.item].uses):
            bar = max(round(_WEAR_BAR * (1 - stack.wear / uses)), 1)
        return self._stack(stack.item, stack.count, bar)

    def _draw_stack(self, item: int, count: int, bar: int) -> Sprite:
        picture = Image.new("RGBA", (17, 17))
        picture.paste(self.icon(item))
        if bar:
            red, green, blue = (
                int(255 * part) for part in colorsys.hsv_to_rgb(0.42 * bar / _WEAR_BAR, 0.7, 1)
            )
            pen = ImageDraw.Draw(picture)
            pen.rectangle((1, 13, 2 + _WEAR_BAR, 15), INK)
            pen.line((2, 14, 1 + bar, 14), (red, green, blue))
        if count > 1:
            digits = lettering(str(count), CREAM, INK)
            picture.alpha_composite(digits, (17 - digits.width, 9))
        return self.sprite(picture, -8, -8)

    def _label(self, item: int) -> Sprite:
        words = lettering(self.content.item_names[item], CREAM)
        picture = Image.new("RGBA", (words.width + 6, 13))
        ImageDraw.Draw(picture).rounded_rectangle(
            (0, 0, picture.width - 1, 12), 2, (*INK[:3], 235), DULL_BRASS
        )
        picture.alpha_composite(words, (3, 2))
        return self.sprite(picture)

    def _texture(self, index: int) -> Image.Image:
        rules = self.content.rules
        texels = rules.texels.array.reshape(-1, MIP_LEVELS, 16, 16, 1)[index, 0] >> np.array([0, 8, 16])
        solid = rules.cutouts.array.reshape(-1, 16, 1, 1)[index] >> np.arange(16)[:, None] & 1
        return Image.fromarray(
            (np.concatenate([texels & 255, 255 * solid], axis=-1) * solid).astype(np.uint8)
        )


@functools.lru_cache(maxsize=4)
def art_for(content: Content, scale: int) -> Art:
    return Art(content, scale)
