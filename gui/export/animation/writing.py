"""Drawing an animation's frames, and making a GIF or a web page of them."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import reduce
from operator import attrgetter
from pathlib import Path
from typing import ClassVar

from PIL import Image
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.export.edits import on_page, page_for, series_of, shared_part
from learnscope.engine.export.page import Page
from learnscope.engine.project.page import SCREEN_POINTS
from learnscope.engine.results.result import Plot
from learnscope.engine.runtime.progress import Progress, Task, as_subtask, as_task
from learnscope.engine.settings.base import Changes
from learnscope.engine.teaching.animation.frames import Animation, Frame
from learnscope.engine.teaching.animation.playback import Playback
from learnscope.engine.teaching.animation.web_page import Picture, web_page
from learnscope.gui.export.animation.encoding import Palette, PictureEncoder, as_pillow, gif_bytes
from learnscope.gui.export.figures import figure_image, page_theme, panel_room
from learnscope.gui.export.files import save_task
from learnscope.gui.style.static_text import elided_text
from learnscope.gui.style.theme import Theme

_MOST_PIXELS = 450_000_000
_LONGEST_SIDE = 4096
_PAGE_BYTES = 4_800_000
_WORDS = {"title": "title", "caption": "caption", "x_label": "x.label", "y_label": "y.label"}
"""The words that a page can replace, and where a plot has its own."""
_STRIP_LINES = 2.8
"""The height of a GIF's caption, in units of the font size."""


class AnimationWriter(ABC):
    """Run `draw` on the GUI thread, and then `save` on any. `changes` are to the `paper`."""

    paper: ClassVar[Page]

    def __init__(
        self, animation: Animation, keys: Sequence[str], changes: Changes, playback: Playback
    ) -> None:
        self._animation, self._keys = animation, keys
        self._changes, self._playback = changes, playback

    @classmethod
    def check_size(cls, changes: Changes, frames: int) -> None:
        """Refuse pictures that would not fit in memory, before anything is computed."""
        width, height = cls.paper.changed(changes).pixels()
        if max(width, height) > _LONGEST_SIDE or width * height * frames > _MOST_PIXELS:
            message = _(
                "{frames} frames of {width:,} × {height:,} pixels are too large. "
                "Lower the resolution."
            )
            raise InputError(message.format(frames=frames, width=width, height=height), "dpi")

    def draw(self) -> Task[None]:
        done, total = 0, self._count
        for key in self._keys:
            frames, palette = self._animation.showing(key), Palette()
            page = self._page(key, frames)
            drawn_on = self._figure_page(page)
            room = yield from as_subtask(
                _common_room([frame.plots[key] for frame in frames], drawn_on),
                Progress(done, total, _("Laying out")),
            )
            for frame in frames:
                about = _("Drawing {done} / {total}").format(done=done + 1, total=total)
                yield Progress(done, total, about)
                figure = figure_image(frame.plots[key], drawn_on, room)
                self._add(key, frame, page, figure, palette)
                done += 1

    def save(self, path: Path) -> Task[None]:
        content = yield from as_task(self._content)
        yield from save_task(path, content)

    @property
    def _count(self) -> int:
        return sum(len(self._animation.showing(key)) for key in self._keys)

    def _page(self, key: str, frames: Sequence[Frame]) -> Page:
        """With the figure's kept edits, but for words in place of some that vary with the frame."""
        plots = [frame.plots[key] for frame in frames]
        is_meant = key == (self.paper.changed(self._changes).figure or self._animation.plot_keys[0])
        changes = self._changes if is_meant else shared_part(self._changes)
        if not (kept := page_for(self._animation.sweep.project, plots[0])):
            return self.paper.changed(changes)
        varying = {
            name: None
            for name, own_words in _WORDS.items()
            if getattr(kept, name) and len(set(map(attrgetter(own_words), plots))) > 1
        }
        return kept.at_size_of(self.paper).changed(varying).changed(changes)

    def _figure_page(self, page: Page) -> Page:
        return page

    @abstractmethod
    def _add(self, key: str, frame: Frame, page: Page, figure: QImage, palette: Palette) -> None:
        """Keep a drawn figure, in as little memory as will do."""

    @abstractmethod
    def _content(self) -> bytes:
        """The file."""


class GifWriter(AnimationWriter):
    """One plot, at 1280 × 720, above a strip with the current value."""

    paper = Page().changed({"size": "slide", "dpi": 96})

    def draw(self) -> Task[None]:
        self._images: list[Image.Image] = []
        return super().draw()

    def _figure_page(self, page: Page) -> Page:
        height = page.height - _STRIP_LINES * page.points * 25.4 / 72
        return page.changed({"height": max(height, 40), "font_size": page.points})

    def _add(self, key: str, frame: Frame, page: Page, figure: QImage, palette: Palette) -> None:
        strip = round(_STRIP_LINES * page.points * page.dpi / 72)
        height = max(page.pixels()[1], figure.height() + strip - 1)
        image = QImage(figure.width(), height, QImage.Format.Format_RGB32)
        image.fill(QColor(page_theme(page).card))
        captions = [each.caption for each in self._animation.showing(key)]
        with QPainter(image) as painter:
            painter.drawImage(0, 0, figure)
            area = QRectF(0, height - strip, image.width(), strip)
            _paint_strip(painter, area, page_theme(page), captions, len(self._images))
        if page.colours == "grey":
            image.convertTo(QImage.Format.Format_Grayscale8)
        self._images.append(palette.indexed(as_pillow(image)))

    def _content(self) -> bytes:
        return gif_bytes(self._images, self._playback.milliseconds(len(self._images)))


class WebPageWriter(AnimationWriter):
    """Every plot, laid out narrow enough to read on a phone, with two pixels to each of its own."""

    paper = Page(width=112, height=100, dpi=192)

    def draw(self) -> Task[None]:
        # A plot that some frames lack goes last, so that the others keep their places.
        self._keys = sorted(self._keys, key=lambda key: -len(self._animation.showing(key)))
        self._pictures: dict[Frame, list[Picture]] = {each: [] for each in self._animation.frames}
        # The words and formulas come first, and base 64 takes four letters for three bytes.
        room = (_PAGE_BYTES - len(self._content())) * 3 // 4
        self._encoder = PictureEncoder(self._count, room)
        return super().draw()

    def _figure_page(self, page: Page) -> Page:
        """Type is as large as on screen, since a phone shrinks the picture."""
        is_usual = page.font_size is None and page.width == self.paper.width
        return page.changed({"font_size": SCREEN_POINTS}) if is_usual else page

    def _add(self, key: str, frame: Frame, page: Page, figure: QImage, palette: Palette) -> None:
        plot = on_page(frame.plots[key], page)
        description = ". ".join(filter(None, [plot.title, plot.caption])) or frame.caption
        file = self._encoder.encoded(key, as_pillow(figure), palette)
        self._pictures[frame].append(Picture(*file, description))

    def _content(self) -> bytes:
        page = self.paper.changed(self._changes)
        return web_page(
            self._animation,
            self._pictures,
            self._playback,
            theme=page_theme(page),
            size=page.pixels(),
        )


WRITERS: dict[str, type[AnimationWriter]] = {"gif": GifWriter, "html": WebPageWriter}


def _common_room(plots: Sequence[Plot], page: Page) -> Task[QRectF | None]:
    """Where the panels fit in every frame, so that a longer title or legend does not move them."""
    unlike = {(each.title, each.caption, each.y, *series_of(each)): each for each in plots}
    rooms: list[QRectF] = []
    for plot in unlike.values():
        yield Progress(len(rooms), len(unlike))
        rooms.append(panel_room(plot, page))
    room = reduce(QRectF.intersected, rooms)
    return None if room.isEmpty() else room


def _paint_strip(
    painter: QPainter, area: QRectF, theme: Theme, captions: Sequence[str], current: int
) -> None:
    """The caption, and beside it a slider that shows how far the animation has come."""
    unit = area.height() / _STRIP_LINES
    font, middle = theme.font(max(round(1.25 * unit), 1), bold=True), area.center().y()
    texts = [elided_text(caption, font, 0.6 * area.width()) for caption in captions]
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setFont(font)
    painter.setPen(QColor(theme.text))
    painter.drawStaticText(
        round(unit), round(middle - texts[current].height / 2), texts[current].text
    )
    left, radius = max(text.width for text in texts) + 2.5 * unit, 0.4 * unit
    track = QRectF(left, middle - unit / 8, area.width() - left - 1.5 * unit, unit / 4)
    reached = track.width() * current / max(len(captions) - 1, 1)
    painter.fillRect(track, QColor(theme.border))
    painter.fillRect(track.adjusted(0, 0, reached - track.width(), 0), QColor(theme.accent))
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(theme.accent))
    painter.drawEllipse(QRectF(left + reached - radius, middle - radius, 2 * radius, 2 * radius))
