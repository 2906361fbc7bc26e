import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication

from learnscope.engine.results.marks import TextBoxes
from learnscope.gui.plot.view import PlotView
from learnscope.gui.style.theme import LIGHT
from tests.gui.plot.test_plots import floats, on_screen, plot_of
from tests.support import mark, project, result_of, table_of

pytestmark = pytest.mark.usefixtures("qapp")


def pixels(image):
    return np.array(image.constBits()).reshape(image.height(), image.width(), -1)


@pytest.mark.parametrize("text", ["Short", "many words " * 8, "many words " * 99, "unbroken" * 20])
def test_text_of_any_length_keeps_inside_its_box(text):
    def drawn(*paragraphs):
        boxes = TextBoxes("text", *floats(0, 4, 4, 6), text_of=lambda box: paragraphs)
        return pixels(on_screen(plot_of(boxes, has_axes=False)))

    down, across = np.nonzero((drawn(text, "n = 5") != drawn("")).any(axis=2))
    assert 0 < np.ptp(across) < 0.4 * 400
    assert 0 < np.ptp(down) < 0.2 * 300


def test_a_large_tree_zooms_and_a_click_brings_a_small_box_to_full_size(qtbot):
    data = table_of(x=range(64), y=np.arange(64) + 0.5)
    start = project("regression", None, data, model="tree", model__depth=6, view="tree")
    view, plot = PlotView(LIGHT, 0), result_of(start).plot("tree")
    qtbot.addWidget(view)
    view.resize(600, 500)
    view.show()
    view.figure.show_plot(plot)
    view.grab()
    panel, boxes = view.figure.panels[0], mark(plot, "text")
    at = panel.box.mapViewToScene(
        QPointF((boxes.left + boxes.right)[70] / 2, (boxes.bottom + boxes.top)[70] / 2)
    )
    plain = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase
    wheel = QWheelEvent(at, view.mapToGlobal(at), QPoint(), QPoint(0, 840), *plain, False)
    QApplication.sendEvent(view.viewport(), wheel)
    assert np.ptp(panel.range[1]) < 0.3
    view.grab()
    with qtbot.waitSignal(view.edited) as click:
        qtbot.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=at.toPoint())
    after = result_of(start.changed(*click.args)).plot("tree")
    view.figure.show_plot(after)
    assert panel.range[1] == (0, 1)
    assert np.ptp([mark(after, "chosen").left, mark(after, "chosen").right]) > 0.9
