"""The Tune view: the estimate in every cell of a grid, and the cells worth keeping."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from learnscope.engine.core.formatting import Cell
from learnscope.engine.core.i18n import _
from learnscope.engine.evaluation.selection import GridScores
from learnscope.engine.models.base import Model
from learnscope.engine.models.entries import ModelEntry
from learnscope.engine.models.grid import Grid, usual_grid_text, widened
from learnscope.engine.results.result import Column, Note, Result, Table, Value
from learnscope.engine.settings.base import Changes
from learnscope.engine.studies.resampling.setup import ResamplingSetup
from learnscope.engine.studies.resampling.tune_plots import (
    GridPlot,
    cell_changes,
    describe,
    value_title,
)


def show(setup: ResamplingSetup, model: Model, text: str, scores: GridScores) -> Result:
    """The search so far. `text` is the grid as typed, and `model` has the settings being tried."""
    grid, current = scores.grid, scores.grid.cell_of(model)
    is_known = not np.isnan(scores.value[scores.best])
    columns = [
        *setting_columns(grid, grid.cells, in_words=True),
        Column("estimate", setup.label, scores.value, best=[scores.best] * is_known),
        Column("standard_error", _("Standard error"), scores.errors),
        Column("training", _("Training"), scores.training),
    ]
    table = Table(
        "grid",
        _("Every combination"),
        columns,
        sorted_by=("estimate", setup.measure.sign < 0),
        json_columns=setting_columns(grid, grid.cells),
    )
    plot = replace(GridPlot(scores, setup.label, current).plot(), numbers=table)
    notes = _advice(setup, text, scores) if scores.is_complete else []
    values = _values(setup, scores, current)
    notes += setup.notes(*scores.estimates)
    return Result(values, [plot], [table], notes)


def setting_columns(
    grid: Grid, cells: Sequence[Mapping[str, object]], in_words: bool = False
) -> list[Column]:
    """A table's column for each of the grid's settings, with its value in each of these cells.

    Options are as they are typed, or else `in_words`, as their controls show them.
    """

    def shown(key: str, value: object) -> Cell:
        if isinstance(value, int | float) and not isinstance(value, bool):
            return value
        return value_title(grid, key, value) if in_words else grid.value_text(key, value)

    return [
        Column(key, _(grid.kinds[key].label), [shown(key, cell[key]) for cell in cells])
        for key in (axis.key for axis in grid.axes)
    ]


def _values(setup: ResamplingSetup, scores: GridScores, current: int | None) -> list[Value]:
    grid, simplest = scores.grid, scores.simplest
    best = None if np.isnan(scores.value[scores.best]) else scores.best

    def estimate(cell: int | None) -> float:
        return np.nan if cell is None else scores.value[cell]

    def settings(cell: int | None) -> str | None:
        return None if cell is None else grid.cell_text(cell)

    flattered = _("Optimistic: it was picked for being the best. See Nested.")
    outside = _("The model’s settings are not in the grid.") if current is None else ""
    return [
        setup.measure_value,
        Value("best_estimate", _("At the best"), estimate(best), help=flattered),
        Value("standard_error", _("Standard error"), scores.errors[scores.best]),
        Value("one_se_estimate", _("Simplest within 1 SE"), estimate(simplest)),
        Value(
            "estimate",
            _("As set now"),
            estimate(current),
            help=outside,
            headline=current is not None,
        ),
        Value("best", _("Best"), settings(best), headline=False),
        Value("one_se", _("Simplest"), settings(simplest), headline=False),
        Value("cells", _("Combinations"), len(grid), headline=False),
    ]


def _advice(setup: ResamplingSetup, text: str, scores: GridScores) -> list[Note]:
    grid = scores.grid
    if not grid.axes:
        return [Note(_("This model has no usual grid. Tick a setting to search it."))]
    if np.isnan(scores.value[scores.best]):
        return []
    size = setup.scheme.min_training_size(len(setup.data)), grid.model.column_count(setup.data.rows)
    in_full = text or usual_grid_text(grid.model, *size)
    notes = [_choice_note(text, scores), *_edge_notes(in_full, scores, *size)]
    if len(grid) > 1:
        warning = _("The best estimate is optimistic: it was picked for being the best.")
        nested = {_("Nested estimate"): {"view": "nested", "grid": in_full}}
        notes.insert(1, Note(warning, {} if setup.scheme.is_bootstrap else nested))
    return notes


def _choice_note(text: str, scores: GridScores) -> Note:
    grid, best, simplest = scores.grid, scores.best, scores.simplest

    def keep(rule: str) -> Changes:
        cell = scores.chosen(rule)
        entry = ModelEntry(grid.model_at(cell), tuning=rule, grid=text)
        return {**cell_changes(grid, cell), "keep": entry}

    actions = {_("Keep the best"): keep("best")}
    said = _("Best: {settings}.").format(settings=describe(grid, best))
    if simplest is not None:
        actions[_("Keep the simplest")] = keep("simplest")
        also = _("It is also the simplest within 1 SE.")
        other = _("Simplest within 1 SE: {settings}.").format(settings=describe(grid, simplest))
        said += " " + (also if simplest == best else other)
    return Note(said, actions)


def _edge_notes(text: str, scores: GridScores, rows: int, columns: int) -> list[Note]:
    if not (edges := scores.edges(rows, columns)):
        return []
    grid = scores.grid
    where = describe(grid, scores.best, [axis for axis in grid.axes if axis.key in edges])
    said = _("The best is at the grid’s edge ({settings}), so a better one may lie beyond.")
    wider = widened(grid, text, edges, rows, columns)
    actions = {_("Widen the grid"): {"grid": wider}} if wider else {}
    return [Note(said.format(settings=where), actions)]
