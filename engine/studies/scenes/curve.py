"""A scene of noisy points around a known function."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.i18n import _
from learnscope.engine.data.matching import typed_row
from learnscope.engine.data.rows import Predictor, Rows
from learnscope.engine.data.simulated.curve import NoisyCurve
from learnscope.engine.results.marks import Line, Mark
from learnscope.engine.results.result import Axis, Grab, padded
from learnscope.engine.studies.scenes.base import NumericTestSet, Projection, QueryRows, Scene

_PREDICTORS = (Predictor("x"),)
_TEST_ROWS = 2_000


@dataclass(frozen=True)
class CurveScene(Scene):
    """One predictor across, and the response up."""

    data: NoisyCurve

    @property
    def rows(self) -> int:
        return self.data.size

    @property
    def tested_on(self) -> str:
        return _("the population")

    @cached_property
    def training(self) -> Rows:
        self.data.truth(np.linspace(*self.data.span, 2001))  # refuses a function with gaps
        x, y = self.data.draw(self.data.size, np.random.default_rng([self.seed, 1]))
        return Rows(x[:, None], y, (), _PREDICTORS, seed=self.seed)

    @cached_property
    def projection(self) -> Projection:
        rows = self.training
        x, y = Axis("x", *padded(self.data.span, 0.01)), Axis("y", *padded(rows.y))
        return Projection(
            _(self.data.title), x, y, np.column_stack([rows.x, rows.y]), None, "", False
        )

    def to_model_input(self, points: Floats) -> Floats:
        return points[:, :1]

    def locate(self, query: Sequence[str]) -> Floats:
        return np.append(typed_row(_PREDICTORS, query, np.array([np.mean(self.data.span)])), 0)

    def test_set(self, nodes: int | None) -> NumericTestSet:
        x = np.linspace(*self.data.span, 2001)[1::2]
        return NumericTestSet(x[:, None], self.data.truth(x), self.data.noise**2)

    def draw_training_set(self, number: int) -> Rows:
        x, y = self.data.draw(self.rows, np.random.default_rng([self.seed, 3, number]))
        return self.training.with_x(x[:, None], y=y)

    def test_rows(self) -> QueryRows:
        x, y = self.data.draw(_TEST_ROWS, np.random.default_rng([self.seed, 4]))
        about = _("{count:,} fresh points").format(count=_TEST_ROWS)
        return QueryRows(
            about, x[:, None], y, np.column_stack([x, y]), np.arange(1, _TEST_ROWS + 1)
        )

    def grab(self, tool: str, query: Sequence[str]) -> Grab:
        return lambda press: lambda to: {"query": [round(to.x, 2)]}

    def truth_marks(self, nodes: int) -> list[Mark]:
        x = np.linspace(*self.data.span, 301)
        return [Line("truth", x, self.data.truth(x), stroke="dashed", label=_("True f(x)"))]
