import re
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage

import learnscope
from learnscope.engine.export.page import Page
from learnscope.engine.results.marks import Bars, ColourRole, Line, Points
from learnscope.engine.results.result import Axis, Plot
from learnscope.gui.cli.main import main
from learnscope.gui.export.figures import figure_bytes, figure_image
from learnscope.gui.export.greyscale import in_greyscale
from learnscope.gui.plot.items import symbol
from learnscope.gui.style.theme import LIGHT

X = np.array([0.0, 1.0])
ROLES = (ColourRole.TRAIN, ColourRole.TEST, ColourRole.BIAS, ColourRole.VARIANCE)
LINES = [Line(role.name, X, X * k, label=role.name, colour=role) for k, role in enumerate(ROLES)]
DOTS = [Points(role.name, X, X, label=f"{role.name} rows", colour=role) for role in ROLES]
BARS = [Bars(str(k), X, X + 0.4, X + k, X + k + 1, label=str(k), colour=k) for k in range(3)]
PLOT = Plot(
    "p", "Heading", Axis("across", -2.4, 4.4), Axis("up", -0.4, 4.4), [*LINES, *DOTS, *BARS]
)


def texts(svg):
    """Each text's height on the page in points, and its place in pixels."""
    found = {}
    for group in ElementTree.fromstring(svg).iterfind(".//{*}g"):
        for text in group.iterfind("{*}text"):
            a, b, c, d, x, y = map(float, re.findall(r"[^(),]+", group.get("transform"))[1:])
            place = np.array([[a, c], [b, d]]) @ [float(text.get(k)) for k in "xy"] + (x, y)
            found[text.text] = 0.75 * np.hypot(a, b) * float(text.get("font-size")), *place
    return found


def drawn(**changes):
    return texts(figure_bytes(PLOT, "svg", Page().changed(changes)))


@pytest.mark.parametrize(("size", "points"), [("column", 7), ("page", 9), ("slide", 18)])
def test_a_ready_size_scales_type_and_lines_together(qapp, size, points):
    svg = figure_bytes(PLOT, "svg", Page().changed({"size": size}))
    assert texts(svg)["across"][0] == pytest.approx(points, rel=0.01)
    line = ElementTree.fromstring(svg).find(".//{*}g[@stroke='#d55e00']")
    magnified = float(re.findall(r"[\d.]+", line.get("transform"))[0])
    assert magnified * float(line.get("stroke-width")) == pytest.approx(2 * points / 9, rel=0.01)


def test_a_small_axis_still_has_three_ticks(qapp):
    plot = Plot("p", "", Axis("", 96, 164), Axis("", -0.9, 1.9), [])
    ticks = texts(figure_bytes(plot, "svg", Page(width=50, height=40, font_size=9)))
    assert sum(len(text) == 3 for text in ticks) >= 3
    assert {"0", "1"} <= {*ticks}


def test_the_legend_goes_where_it_is_put(qapp):
    top, bottom, right, corner = (
        drawn(legend=place) for place in ("top", "bottom", "right", "bottom-left")
    )
    assert top["TRAIN"][2] < top["up"][2] < bottom["across"][2] < bottom["TRAIN"][2]
    assert corner["up"][1] < corner["TRAIN"][1] < corner["across"][1] < right["TRAIN"][1]
    assert "TRAIN" not in drawn(legend="none")


def test_greyscale_has_no_colour_and_keeps_every_series_apart(qapp):
    image = figure_image(PLOT, Page(dpi=60, colours="grey"))
    assert image.allGray()
    plot, theme = in_greyscale(PLOT, LIGHT)
    assert len({mark.stroke for mark in plot.marks[:4]}) == 4
    assert len({symbol(mark, theme)[0] for mark in plot.marks[4:8]}) == 4
    assert theme.hatched == (0, 1, 2)


def test_a_grey_heat_map_shades_by_size_and_hatches_by_sign(qapp):
    inks = {"−1": 1, "+1": 0}
    cells = [Bars(k, X, X, X, X, strengths=X, label=k, colour=ink) for k, ink in inks.items()]
    theme = in_greyscale(Plot("p", "", PLOT.x, PLOT.y, cells), LIGHT)[1]
    assert theme.colour(0) == theme.colour(1)
    assert theme.hatched == (0, 1)


def test_a_commands_edits_are_drawn_saved_and_drawn_again(qapp, tmp_path, capsys):
    title = '<b>Mine</b> & "yours"'
    edits = ["view=tradeoff", "repeats=20", f"page.title={title}", "page.font=No such font"]
    arguments = ["--out", str(tmp_path), "--format", "svg", "--save", str(tmp_path / "p")]
    assert main(["run", "bias-variance", *(f"--set={each}" for each in edits), *arguments]) == 0
    assert "“No such font” is not installed" in capsys.readouterr().err
    assert sum(title in texts(file.read_bytes()) for file in tmp_path.glob("*.svg")) == 1
    figure = next(iter(learnscope.run(tmp_path / "p.learnscope").plots.values()))
    figure.save(tmp_path / "again.svg", size="slide", x_label="Across")
    again = texts((tmp_path / "again.svg").read_bytes())
    assert title in again
    assert again["Across"][0] == pytest.approx(18, rel=0.01)


def test_the_dialog_previews_edits_and_keeps_them_as_one_undo_step(user, qtbot, tmp_path):
    def edit(dialog):
        qtbot.waitUntil(lambda: not dialog.preview.image.isNull())
        before, title, top = (
            QImage(dialog.preview.image),
            *(dialog.controls[key].entry for key in ("title", "y_max")),
        )
        title.selectAll()
        qtbot.keyClicks(title, "Mine")
        qtbot.waitUntil(lambda: dialog.preview.image != before)
        dialog.controls["hide"].boxes["Mean fit"].click()
        top.setFocus()
        qtbot.keyClicks(top, "-999")
        qtbot.keyClick(top, Qt.Key.Key_Return)
        assert dialog.controls["y_max"].problem.text()
        assert not dialog.export_button.isEnabled()
        top.selectAll()
        qtbot.keyClicks(top, "100")
        qtbot.keyClick(top, Qt.Key.Key_Return)
        assert dialog.isVisible()
        dialog.keep_button.click()

    def export(dialog):
        dialog.format_buttons["svg"].click()
        dialog.export_button.click()

    user.answer(edit, export, tmp_path / "figure")
    for _each in range(2):
        user.shortcut("Ctrl+E")
        user.refocus()
    shown = texts((tmp_path / "figure.svg").read_bytes())
    assert {"Mine", "100", "True f(x)"} <= {*shown}
    assert "Mean fit" not in shown
    assert user.window.document.is_modified
    user.shortcut("Ctrl+Z")
    assert user.window.document.project.figures == ()
