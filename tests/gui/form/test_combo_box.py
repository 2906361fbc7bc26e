import pytest
from PySide6.QtCore import QEvent, QPoint
from PySide6.QtGui import QHelpEvent
from PySide6.QtWidgets import QApplication, QToolTip

from learnscope.gui.form.choice_controls import ComboBox

LONG = "The Regression tab's <b>rows</b>, and many more words"


@pytest.fixture
def box(qtbot):
    box = ComboBox()
    qtbot.addWidget(box)
    box.setFixedWidth(160)
    box.addItems(["Short", LONG])
    box.show()
    yield box
    QToolTip.hideText()


def hover(box):
    """Whether the box answered with a tooltip of its own."""
    event = QHelpEvent(QEvent.Type.ToolTip, QPoint(5, 5), box.mapToGlobal(QPoint(5, 5)))
    QApplication.sendEvent(box, event)
    return event.isAccepted()


def test_text_that_fits_is_whole_and_has_no_tooltip(box):
    assert box.displayed_text() == "Short"
    assert not hover(box)


def test_long_text_is_elided_and_its_tooltip_has_all_of_it_before_the_help(box):
    box.setAccessibleDescription("Some help.")
    box.setCurrentIndex(1)
    shown = box.displayed_text()
    assert shown.endswith("…")
    assert LONG.startswith(shown[:-1])
    assert box.fontMetrics().horizontalAdvance(shown) < box.width()
    assert hover(box)
    assert "&lt;b&gt;rows&lt;/b&gt;, and many more words\n\nSome help." in QToolTip.text()


def test_a_long_placeholder_is_elided_too(box):
    box.setPlaceholderText(LONG)
    box.setCurrentIndex(-1)
    assert box.displayed_text().endswith("…")
