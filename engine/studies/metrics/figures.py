"""The confusion matrix and the worked formulas, as figures and as tables."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from learnscope.engine.core.arrays import Bools
from learnscope.engine.core.formatting import format_number, shortened, with_minus
from learnscope.engine.core.i18n import _
from learnscope.engine.evaluation.confusion import ConfusionMatrix
from learnscope.engine.results.marks import Bars, ColourRole, Equation, Label, Mark, Term
from learnscope.engine.results.result import Axis, Column, EditableCell, Plot, Press, Table
from learnscope.engine.settings.base import Changes
from learnscope.engine.studies.metrics.formulas import WorkedMeasure, count_text

MOST_WRITTEN = 12
"""With more classes the cells are too small for numbers, and only shaded."""
_OUTCOMES = (("TP", "FN"), ("FP", "TN"))


def matrix(
    title: str,
    classes: Sequence[str],
    confusion: ConfusionMatrix,
    highlighted: WorkedMeasure | None = None,
    typed: Sequence[Sequence[int]] = (),
    *,
    caption: str,
) -> Plot:
    """The matrix, with the `highlighted` measure's cells outlined. `typed` counts are editable."""
    size, recall = len(classes), confusion.per_class("sensitivity")
    shares = confusion.counts / np.maximum(confusion.actual, 1e-300)[:, None]
    shaded, diagonal = (shares > 0) | (size <= MOST_WRITTEN), np.eye(size, dtype=bool)
    marks: list[Mark] = [
        _squares(key, cells, 0.48, colour=ink, strengths=0.06 + 0.4 * shares[cells])
        for key, cells, ink in [
            ("right", diagonal, ColourRole.FIT),
            ("wrong", shaded & ~diagonal, ColourRole.TEST),
        ]
    ]
    marks += _matrix_labels(classes, confusion, recall.tolist()) if size <= MOST_WRITTEN else []
    if (
        highlighted
        and highlighted.numerator_cells is not None
        and highlighted.denominator_cells is not None
        and size <= MOST_WRITTEN
    ):
        used, counted = (_("The cells of {measure}"), _("those in its numerator"))
        marks += [
            _squares(
                "below",
                highlighted.denominator_cells,
                0.48,
                hollow=True,
                label=used.format(measure=highlighted.label),
            ),
            _squares(
                "above",
                highlighted.numerator_cells,
                0.42,
                hollow=True,
                colour=ColourRole.ACCENT,
                label=counted,
            ),
        ]
    editable_cells = [
        EditableCell(
            column,
            row,
            f"{classes[row]} → {classes[column]}",
            str(count),
            partial(_typed_in, typed, row, column),
        )
        for row, counts in enumerate(typed)
        for column, count in enumerate(counts)
    ]
    margin = max(1, size / 5) if size <= MOST_WRITTEN else 0
    x = Axis(_("Predicted"), -0.5 - margin, size - 0.5 + 1.7 * margin)
    y = Axis(
        _("Actual"), -0.5 - 0.3 * margin - 0.06 * size, size - 0.5 + 0.5 * margin, flipped=True
    )
    numbers = matrix_table(classes, confusion)
    return Plot(
        "matrix",
        title,
        x,
        y,
        marks,
        caption=caption,
        hint=_("Click a cell to type its count.") if typed else "",
        has_axes=False,
        editable_cells=editable_cells,
        numbers=numbers,
    )


def matrix_table(classes: Sequence[str], confusion: ConfusionMatrix) -> Table:
    counts = confusion.counts if (confusion.counts % 1).any() else confusion.counts.astype(np.int64)
    columns = [
        Column("actual", _("Actual"), classes),
        *(
            Column(f"predicted_{name}", _("Predicted {name}").format(name=name), column)
            for name, column in zip(classes, counts.T, strict=True)
        ),
        Column("total", _("Total"), counts.sum(axis=1)),
        Column("recognition", _("Recognition"), confusion.per_class("sensitivity")),
    ]
    return Table("matrix", _("Confusion matrix"), columns, name=_("Counts"))


def formulas(
    key: str, measures: Sequence[WorkedMeasure], chosen: str = "", positive: str = ""
) -> Plot:
    """The measures worked out, one to a line. Where one is `chosen`, a click chooses another."""
    marks: list[Mark] = []
    for row, measure in enumerate(measures):
        if measure.key == chosen:
            edges = np.array([[0], [1], [row - 0.48], [row + 0.48]])
            marks.append(
                Bars("chosen", *edges, colour=ColourRole.ACCENT, opacity=0.1, screen_only=True)
            )
        low, high = measure.interval
        interval = (
            "" if math.isnan(low) else _("95 %: {low:.3f} – {high:.3f}").format(low=low, high=high)
        )
        remark = measure.reason or interval
        result = with_minus(format_number(measure.value))
        terms: list[Term] = [part for term in measure.working for part in (term, " = ")]
        marks += [
            Label(
                measure.key,
                0.01,
                row,
                measure.label,
                (0, 0.9 if remark else 0.5),
                size=13,
                bold=True,
            ),
            Equation(measure.key, 0.31, row - 0.12 * bool(measure.reason), 0.99, [*terms, result]),
            Label(
                f"{measure.key} remark",
                0.01,
                row + 0.2 * bool(measure.reason),
                remark,
                (0, 0.1),
                opacity=0.7,
            ),
        ]

    def choose(press: Press) -> Changes:
        return {"measure": measures[min(max(round(press.y), 0), len(measures) - 1)].key}

    y = Axis("", -0.5, max(len(measures), 6) - 0.5, flipped=True)
    grab = (lambda press: choose) if chosen else None
    table, title = measures_table(measures, positive), _("The measures, worked out")
    if positive:
        title = _("The measures, with “{name}” as positive").format(name=positive)
    return Plot(
        key,
        title,
        Axis("", 0, 1),
        y,
        marks,
        has_axes=False,
        grab=grab,
        numbers=table,
    )


def measures_table(measures: Sequence[WorkedMeasure], positive: str = "") -> Table:
    columns = [
        Column("measure", _("Measure"), [measure.label for measure in measures]),
        Column("value", _("Value"), [measure.value for measure in measures]),
    ]
    ends = [["" if math.isnan(end) else end for end in measure.interval] for measure in measures]
    if any(low != "" for low, _high in ends):
        columns.append(Column("low", _("95 % from"), [low for low, _high in ends]))
        columns.append(Column("high", _("to"), [high for _low, high in ends]))
    title = _("The measures, with “{name}” as positive") if positive else _("Measures")
    return Table("measures", title.format(name=positive), columns, name=_("Measures"))


def classes_table(classes: Sequence[str], confusion: ConfusionMatrix, *more: Column) -> Table:
    """Each class's measures against the rest, followed by any `more` columns."""
    names = {
        "precision": _("Precision"),
        "sensitivity": _("Recall"),
        "specificity": _("Specificity"),
        "f1": "F₁",
    }
    columns = [
        Column("class", _("Class"), classes),
        *(Column(key, label, confusion.per_class(key)) for key, label in names.items()),
        *more,
    ]
    return Table("classes", _("Each class against the rest"), columns, _("Per class"))


def _squares(key: str, cells: Bools, half: float, **style: Any) -> Bars:
    rows, columns = np.nonzero(cells)
    return Bars(key, columns - half, columns + half, rows - half, rows + half, **style)


def _matrix_labels(
    classes: Sequence[str], confusion: ConfusionMatrix, recall: Sequence[float]
) -> list[Mark]:
    size, margin = len(classes), max(1, len(classes) / 5)
    large = 20 if size == 2 else 15 if size < 6 else 11
    total_x = size - 0.5 + 0.4 * margin
    rate_x = size - 0.5 + 1.2 * margin
    total_y = size - 0.5 + 0.25 * margin
    texts = [
        (total_x, -0.5, _("Total"), (0.5, 1)),
        (rate_x, -0.5, _("Recognition"), (0.5, 1)),
        (-0.52, total_y, _("Total"), (1, 0.5)),
        (total_x, total_y, count_text(confusion.total), (0.5, 0.5)),
        (rate_x, total_y, _percent(confusion.ratio("accuracy").value), (0.5, 0.5)),
    ]
    marks: list[Mark] = []
    for k, name in enumerate(classes):
        marks.append(Label(f"row {k}", -0.52, k, shortened(name, 12), (1, 0.5), size=12, bold=True))
        marks.append(
            Label(f"column {k}", k, -0.5, shortened(name, 36 // size), (0.5, 1), size=12, bold=True)
        )
        texts += [
            (total_x, k, count_text(confusion.actual[k]), (0.5, 0.5)),
            (rate_x, k, _percent(recall[k]), (0.5, 0.5)),
            (k, total_y, count_text(confusion.predicted[k]), (0.5, 0.5)),
        ]
        for column, count in enumerate(confusion.counts[k]):
            marks.append(Label(f"{k} {column}", column, k, count_text(count), size=large))
            if size == 2:
                texts.append((column - 0.41, k - 0.42, _OUTCOMES[k][column], (0, 0)))
    return marks + [
        Label(f"text {n}", *text, size=12, opacity=0.75) for n, text in enumerate(texts)
    ]


def _percent(share: float) -> str:
    return "–" if math.isnan(share) else f"{100 * share:.2f} %"


def _typed_in(counts: Sequence[Sequence[int]], row: int, column: int, text: str) -> Changes:
    cells: list[list[object]] = [list(each) for each in counts]
    cells[row][column] = text.strip() or 0
    return {"matrix": cells}
