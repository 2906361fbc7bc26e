"""Frames as small files."""

import io
from collections.abc import Sequence

import numpy as np
from PIL import Image
from PySide6.QtGui import QImage

from learnscope.engine.core.arrays import Ints

_COLOURS = 255  # a GIF keeps one more for the pixels that stay as they were
# Pillow looks colours up in cells that are 4 levels wide, so it cannot tell closer ones apart.
_SAME_COLOUR = 7
_FLAT_SHARE = 0.02
_VISIBLY_OFF, _FEW_PIXELS = 20, 40
_WEBP_STEPS = ((1.0, 70), (0.75, 60), (0.5, 55), (0.4, 35))
"""Ever smaller pictures: the share of the width, and the quality."""


def as_pillow(image: QImage) -> Image.Image:
    rgb = image.convertToFormat(QImage.Format.Format_RGB888)
    size = rgb.width(), rgb.height()
    return Image.frombytes("RGB", size, rgb.constBits(), "raw", "RGB", rgb.bytesPerLine())


class Palette:
    """Reduces frames to 255 colours. It keeps the same ones while they fit, so nothing flickers."""

    def __init__(self) -> None:
        self._colours: Ints | None = None

    def indexed(self, image: Image.Image) -> Image.Image:
        found = image.getcolors(image.width * image.height) or []
        counts, colours = (np.array(column) for column in zip(*found, strict=True))
        if self._colours is None or not _covers(self._colours, colours, counts):
            self._colours = _palette(colours, counts)
        palette = Image.new("P", (1, 1))
        palette.putpalette(self._colours.astype(np.uint8).tobytes())
        return image.quantize(palette=palette, dither=Image.Dither.NONE)


def _covers(palette: Ints, colours: Ints, counts: Ints) -> bool:
    """Whether each colour that is more than a speck has a close one. Colours are shaped (n, 3)."""
    gaps = np.linalg.norm(colours[counts > _FEW_PIXELS, None] - palette, axis=2)
    return bool((gaps.min(axis=1) < _VISIBLY_OFF).all())


def _palette(colours: Ints, counts: Ints) -> Ints:
    """The colours of large areas exactly, and the rest by median cut.

    Its weights are the roots of the counts, or thin lines would get no colour.
    """
    sample = np.repeat(colours, np.sqrt(counts).astype(int), axis=0).astype(np.uint8)
    flat = colours[counts >= min(_FLAT_SHARE * counts.sum(), counts.max())]
    cut = Image.fromarray(sample[None]).quantize(_COLOURS - len(flat))
    others = np.reshape(cut.getpalette() or [], (-1, 3))
    gaps = np.abs(others[:, None] - flat).max(axis=2).min(axis=1)
    return np.vstack([flat, others[gaps >= _SAME_COLOUR]])


def gif_bytes(frames: Sequence[Image.Image], milliseconds: int) -> bytes:
    """A GIF that loops for ever, and rests for a second longer on its last frame."""
    durations = [milliseconds] * (len(frames) - 1) + [milliseconds + 1000]
    return _saved(
        frames[0], "GIF", save_all=True, append_images=frames[1:], duration=durations, loop=0
    )


class PictureEncoder:
    """Encodes `count` pictures for a web page, in about `budget` bytes altogether.

    They are PNG while there is room, and otherwise WebP of falling quality and size.
    """

    def __init__(self, count: int, budget: int) -> None:
        self._count, self._budget = count, budget
        self._steps: dict[str, int] = {}

    def encoded(self, key: str, image: Image.Image, palette: Palette) -> tuple[str, bytes]:
        """The media type and the file. A plot's frames never step up again, which would flicker."""
        for step in range(self._steps.get(key, 0), len(_WEBP_STEPS) + 1):
            if step:
                share, quality = _WEBP_STEPS[step - 1]
                smaller = image.resize((round(image.width * share), round(image.height * share)))
                content = _saved(smaller, "WEBP", quality=quality, method=1)
            else:
                content = _saved(palette.indexed(image), "PNG")
            if len(content) <= self._budget / self._count:
                break
        self._steps[key] = step
        self._count, self._budget = self._count - 1, self._budget - len(content)
        return "image/webp" if step else "image/png", content


def _saved(image: Image.Image, file_format: str, **options: object) -> bytes:
    image.save(file := io.BytesIO(), file_format, **options)
    return file.getvalue()
