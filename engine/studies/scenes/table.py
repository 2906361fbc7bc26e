"""A scene of a user's table: a slice through the probe, along two of the predictors."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.dates import SECONDS_IN_A_DAY, date_text
from learnscope.engine.core.errors import InputError
from learnscope.engine.core.formatting import listing
from learnscope.engine.core.i18n import _
from learnscope.engine.data.matching import typed_row
from learnscope.engine.data.problem import Problem, RawRows, problem, unsplit_problem
from learnscope.engine.data.rows import Predictor, Rows
from learnscope.engine.data.source import Source
from learnscope.engine.data.table_notes import table_notes
from learnscope.engine.data.table_source import TableSource
from learnscope.engine.evaluation.folds import ResamplingData
from learnscope.engine.results.result import Axis, Grab, Note, Press
from learnscope.engine.settings.base import Changes
from learnscope.engine.studies.common.scatter import axis_for, dragged_to, jittered
from learnscope.engine.studies.scenes.base import (
    NumericTestSet,
    Projection,
    QueryRows,
    Scene,
    TestSet,
)


@dataclass(frozen=True)
class TableScene(Scene):
    """A table's rows, split by `holdout`.

    `axes` are the places of the one or two plotted predictors. `held` has the probe's typed values
    for the others, at which they are held fixed.
    """

    data: TableSource
    holdout: float
    as_classes: bool
    axes: tuple[int, ...] = ()
    held: tuple[str, ...] = ()

    def sliced(self, x: str, y: str, query: Sequence[str]) -> "TableScene":
        """The scene along the predictors named `x` and `y`, through the typed `query`."""
        x, y = self._predictor_name(x, "x"), self._predictor_name(y, "y")
        axes = choose_axes(self.data, x, y)[: 2 if self.as_classes else 1]
        held = tuple("" if place in axes else text for place, text in enumerate(query))
        return replace(self, axes=axes, held=held if any(held) else ())

    def unsliced(self) -> "TableScene":
        return replace(self, axes=(), held=())

    @cached_property
    def problem(self) -> Problem:
        return problem(self.data, self.as_classes, self.holdout, self.seed)

    @cached_property
    def training(self) -> Rows:
        return replace(self.problem.rows, seed=self.seed, exposure=None)

    @cached_property
    def positive(self) -> int | None:
        """A class that only the test table has does not take the threshold's class away."""
        if not self.classes or self.data.is_averaged:
            return None
        return self.data.class_of_interest(self.classes)

    @cached_property
    def resampling_data(self) -> ResamplingData:
        whole = unsplit_problem(self.data, self.as_classes).train
        unimputed = whole if np.isnan(whole.raw).any() else None
        rows = replace(self.training, exposure=whole.exposure)
        return ResamplingData(rows, 1 + whole.numbers, unimputed, self.positive)

    @property
    def predictors(self) -> Sequence[Predictor]:
        return self.problem.predictors

    @property
    def tested_on(self) -> str:
        if self.data.test_set:
            return self.data.test_set.title
        return _("{count:,} held-out rows").format(count=len(self.problem.test or ()))

    @property
    def is_whole_space(self) -> bool:
        return self.axes == (0, 1) and self.training.x.shape[1] == 2

    @cached_property
    def projection(self) -> Projection:
        train = self.problem.train
        axes = [_axis(self.predictors[a], train.raw[:, a]) for a in self.axes]
        x, y = axes if len(axes) == 2 else (axes[0], Axis("", -1, 1, ticks=((0, ""),)))
        if not self.classes:
            y = axis_for(self.problem.response, train.y, is_date=self.problem.response_is_date)
        held = [
            f"{predictor.name} = {_value_text(predictor, value)}"
            for place, (predictor, value) in enumerate(
                zip(self.predictors, self._held, strict=True)
            )
            if place not in self.axes
        ]
        caption = _("Held fixed: {values}.").format(values=listing(held, 3)) if held else ""
        points = self._project(train)
        return Projection(_(self.data.title), x, y, points, train.numbers + 1, caption, False)

    def to_model_input(self, points: Floats) -> Floats:
        raw = np.tile(self._held, (len(points), 1))
        raw[:, self.axes] = points[:, : len(self.axes)]
        return self.problem.encode(raw)

    def locate(self, query: Sequence[str]) -> Floats:
        raw = typed_row(self.predictors, query, self.problem.typical)
        return np.append(raw[list(self.axes)], 0)[:2]

    def test_set(self, nodes: int | None) -> TestSet | NumericTestSet | None:
        test = self.problem.test
        if test is None or not len(labelled := test.take(~np.isnan(test.y))):
            return None
        if nodes and len(labelled) > nodes**2:
            labelled = labelled.take(np.linspace(0, len(labelled) - 1, nodes**2).astype(int))
        x = self.problem.encode(labelled.raw)
        if not self.classes:
            return NumericTestSet(x, labelled.y)
        return TestSet.labelled(x, labelled.y.astype(int), len(self.classes))

    def test_rows(self) -> QueryRows | None:
        if (test := self.problem.test) is None:
            return None
        x = self.problem.encode(test.raw)
        return QueryRows(self.tested_on, x, test.y, self._project(test), test.numbers + 1)

    def grab(self, tool: str, query: Sequence[str]) -> Grab:
        def drag(to: Press) -> Changes:
            texts = list(query) or [""] * len(self.predictors)
            for place, at, reach in zip(
                self.axes, (to.x, to.y), (to.reach_x, to.reach_y), strict=False
            ):
                predictor = self.predictors[place]
                at = _dragged_date(at, reach) if predictor.is_date else dragged_to(at, reach)
                texts[place] = _value_text(predictor, at, 15)
            return {"query": texts}

        return lambda press: drag

    def data_notes(self) -> list[Note]:
        return table_notes(self.data, self.problem)

    def _predictor_name(self, typed: str, field: str) -> str:
        name = typed and self.data.typed.column(typed, field).name
        if name and name not in self.data.predictor_levels:
            raise InputError(_("“{name}” is not among the predictors.").format(name=name), field)
        return name

    @cached_property
    def _held(self) -> Floats:
        return typed_row(self.predictors, self.held, self.problem.typical)

    def _project(self, part: RawRows) -> Floats:
        columns = [
            jittered(part.raw[:, a], self.predictors[a].levels is not None, a) for a in self.axes
        ]
        return np.column_stack([*columns, np.zeros(len(part)) if self.classes else part.y][:2])


def choose_axes(data: Source, x: str, y: str) -> tuple[int, ...]:
    """The places of the named predictors, filled up with the first others, numbers first."""
    levels = list(data.predictor_levels.values())
    places = {name: place for place, name in enumerate(data.predictor_levels)}
    named = {"x": places.get(x), "y": places.get(y)}
    spare = sorted(places.values(), key=lambda place: levels[place] is not None)
    across = next(
        (p for p in (named["x"], *(p for p in spare if p != named["y"]), *spare) if p is not None),
        0,
    )
    up = [place for place in (named["y"], *spare) if place is not None and place != across]
    return (across, *up[:1])


def _axis(predictor: Predictor, values: Floats) -> Axis:
    return axis_for(predictor.name, values, predictor.levels, predictor.is_date)


def _dragged_date(days: float, reach: float) -> float:
    """In whole days, minutes or seconds, whichever a pointer of this reach can mean."""
    steps = next((n for n in (1, 24 * 60) if reach * n > 0.1), SECONDS_IN_A_DAY)
    return round(days * steps) / steps


def _value_text(predictor: Predictor, value: float, digits: int = 4) -> str:
    if predictor.is_date:
        return date_text(value)
    if predictor.levels is None:
        return f"{value:.{digits}g}"
    return predictor.levels[min(max(round(value), 0), len(predictor.levels) - 1)]
