"""Small builders that keep every widget plain-text, named and evenly spaced."""

import html
import math
from collections.abc import Callable, Iterator
from functools import cmp_to_key
from itertools import pairwise
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from learnscope.gui.style.static_text import Lettering, fitted, lettered
from learnscope.gui.style.theme import GAP, icon

Box = TypeVar("Box", bound=QBoxLayout)
Part = QWidget | QLayout | None
"""Something to lay out. None is a stretch."""


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    """A label that never reads its text as markup. `role` names its rule in the style sheet."""
    result = QLabel()
    result.setTextFormat(Qt.TextFormat.PlainText)
    result.setText(text)
    result.setObjectName(role)
    result.setWordWrap(wrap)
    return result


class _PaintedLabel(QLabel):
    """Takes new text without having the whole window laid out again, as a QLabel would."""

    def __init__(self, text: str = "", role: str = "") -> None:
        super().__init__()
        self._text = text
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setAccessibleName(text)
        self.setObjectName(role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def text(self) -> str:
        return self._text

    def setText(self, text: str) -> None:
        if text != self._text:
            self._text = text
            self.setAccessibleName(text)
            self.update()


class ElidedLabel(_PaintedLabel):
    """A name from the user's data, cut short where it would widen its row."""

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            words = fitted(self._text, self.font(), self.width())
            painter.drawStaticText(0, round((self.height() - words.height) / 2), words.text)


class WrappedLabel(_PaintedLabel):
    """Words that may change at every move of a slider. It is as tall as they need."""

    def setText(self, text: str) -> None:
        super().setText(text)
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.drawStaticText(
                0, round((self.height() - self._words.height) / 2), self._words.text
            )

    @property
    def _words(self) -> Lettering:
        return lettered(self._text, self.font(), self.width())

    def _fit(self) -> None:
        if self.isVisible() or self.testAttribute(Qt.WidgetAttribute.WA_Resized):
            self.setMinimumHeight(math.ceil(self._words.height))


def elided(widget: QWidget, text: str, width: int) -> str:
    return widget.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, width)


def tip(text: str) -> str:
    """Text for a tooltip, which would otherwise guess that it is markup."""
    return f'<p style="white-space: pre-wrap">{html.escape(text)}</p>' if text else ""


def icon_button(name: str, title: str, action: Callable[[], object] | None = None) -> QToolButton:
    button = QToolButton()
    button.setIcon(icon(name))
    button.setToolTip(title)
    button.setAccessibleName(title)
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if action:
        button.clicked.connect(lambda: action())
    return button


def menu_button(name: str, title: str, menu: QMenu) -> QToolButton:
    button = icon_button(name, title)
    button.setMenu(menu)
    button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    return button


def row(*parts: Part, gap: int = GAP, margin: int = 0) -> QHBoxLayout:
    return _filled(QHBoxLayout(), parts, gap, margin)


def column(*parts: Part, gap: int = GAP, margin: int = 0) -> QVBoxLayout:
    return _filled(QVBoxLayout(), parts, gap, margin)


def _filled(box: Box, parts: tuple[Part, ...], gap: int, margin: int) -> Box:
    box.setSpacing(gap)
    box.setContentsMargins(margin, margin, margin, margin)
    for part in parts:
        if part is None:
            box.addStretch(1)
        elif isinstance(part, QLayout):
            box.addLayout(part)
        else:
            box.addWidget(part)
    return box


def chain_focus(parent: QWidget) -> None:
    """Make Tab follow the reading order, whatever the order in which the widgets were made."""
    stops = (w for w in _as_read(parent) if w.focusPolicy() & Qt.FocusPolicy.TabFocus)
    for first, second in pairwise(stops):
        QWidget.setTabOrder(first, second)


def _as_read(parent: QWidget) -> Iterator[QWidget]:
    children = [c for c in parent.children() if isinstance(c, QWidget) and c.isVisible()]
    for child in sorted(children, key=cmp_to_key(_precedence)):
        if not child.isWindow():
            yield child
            yield from _as_read(child)


def _precedence(first: QWidget, second: QWidget) -> int:
    a, b = first.geometry(), second.geometry()
    are_side_by_side = a.top() <= b.bottom() and b.top() <= a.bottom()
    return a.left() - b.left() if are_side_by_side else a.top() - b.top()


def discard(widget: QWidget) -> None:
    widget.hide()
    widget.setParent(None)
    widget.deleteLater()
