"""A scene of points in the plane, whose population may be known."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.i18n import _
from learnscope.engine.data.matching import typed_row
from learnscope.engine.data.rows import Predictor, Rows
from learnscope.engine.data.simulated.plane import COORDINATE_NAMES, Plane, Sample
from learnscope.engine.data.simulated.population import Grid, Population
from learnscope.engine.results.marks import ColourRole, Line, Mark
from learnscope.engine.results.result import Axis, Grab, Note
from learnscope.engine.runtime.cache import cached
from learnscope.engine.studies.common import boundaries
from learnscope.engine.studies.scenes import editing
from learnscope.engine.studies.scenes.base import Projection, QueryRows, Scene, TestSet
from learnscope.engine.studies.scenes.lattice import TEST_POINTS, by_density, drawn_uniformly

_PREDICTORS = tuple(map(Predictor, COORDINATE_NAMES))
_ASPECT_RATIO = 1.25
_BLANK = Grid(0, 10, 0, 8)
_INTEGRATION_NODES = 200
_TEST_ROWS_PER_CLASS = 1_000


@dataclass(frozen=True)
class PlaneScene(Scene):
    """Two predictors, and any `irrelevant` ones of pure noise. `test_points` is of TEST_POINTS."""

    data: Plane
    irrelevant: int = 0
    test_points: str = "population"

    @cached_property
    def sample(self) -> Sample:
        return self.data.sample(self.seed)

    @property
    def population(self) -> Population | None:
        return self.sample.population

    @property
    def class_labels(self) -> tuple[str, ...]:
        return tuple(_("Class {name}").format(name=name) for name in self.classes)

    @property
    def tested_on(self) -> str:
        return _(TEST_POINTS[self.test_points]).lower()

    @cached_property
    def training(self) -> Rows:
        sample = self.sample
        noise = self._noise(len(sample.drawn) + len(self.data.added), 0)[sample.ids]
        return Rows(
            np.hstack([sample.x, noise]),
            sample.labels,
            sample.classes,
            self._columns,
            seed=self.seed,
        )

    @cached_property
    def projection(self) -> Projection:
        # The frame holds still while points are edited inside it.
        drawn = self.sample.drawn
        box = Grid.around(drawn, 0.03 * float(np.ptp(drawn)) + 0.05) if len(drawn) else _BLANK
        box = Grid.around(np.vstack([box.nodes(), self.sample.x]))
        height = max(box.top - box.bottom, (box.right - box.left) / _ASPECT_RATIO)
        corners = np.array([[-1], [1]]) * (height * _ASPECT_RATIO / 2, height / 2)
        frame = Grid.around(box.nodes().mean(axis=0) + corners)
        held = _("The {count} irrelevant attributes are held at 0.").format(count=self.irrelevant)
        return Projection(
            _(self.data.title),
            Axis(_PREDICTORS[0].name, frame.left, frame.right),
            Axis(_PREDICTORS[1].name, frame.bottom, frame.top),
            self.sample.x,
            numbers=None,
            caption=held if self.irrelevant else "",
            equal_scales=True,
        )

    def to_model_input(self, points: Floats) -> Floats:
        return np.hstack([points, np.zeros((len(points), self.irrelevant))])

    def as_population_points(self, points: Floats) -> Floats:
        return self._with_irrelevant(points, stream=1)

    def _with_irrelevant(self, points: Floats, stream: int) -> Floats:
        """New points with irrelevant attributes of their own, from a numbered random stream."""
        return np.hstack([points, self._noise(len(points), stream)])

    def locate(self, query: Sequence[str]) -> Floats:
        x, y = self.projection.x, self.projection.y
        return typed_row(
            _PREDICTORS, query, np.round([(x.low + x.high) / 2, (y.low + y.high) / 2], 2)
        )

    def test_set(self, nodes: int | None) -> TestSet | None:
        population, lattice = self.population, self.sample.lattice
        if population is None or lattice is None:
            return None
        if self.test_points == "uniform":
            in_two_columns = drawn_uniformly(population, lattice, self.seed)
        elif self.test_points == "lattice":
            in_two_columns = by_density(population, lattice, 0)
        else:
            in_two_columns = by_density(
                population, population.extent.sized(nodes or _INTEGRATION_NODES), 1e-5
            )
        return replace(
            in_two_columns, points=self._with_irrelevant(in_two_columns.points, stream=1)
        )

    def draw_training_set(self, number: int) -> Rows:
        assert self.population is not None
        per_class = -(-self.rows // len(self.classes))
        x, labels = self.population.draw(per_class, np.random.default_rng([self.seed, 3, number]))
        x = self._with_irrelevant(x[: self.rows], stream=2 + number)
        return self.training.with_x(x, y=labels[: self.rows])

    def test_rows(self) -> QueryRows | None:
        if self.population is None:
            return None
        points, labels = self.population.draw(
            _TEST_ROWS_PER_CLASS, np.random.default_rng([self.seed, 4])
        )
        about = _("{count:,} fresh points").format(count=len(points))
        numbers = np.arange(1, len(points) + 1)
        return QueryRows(
            about, self._with_irrelevant(points, stream=1), labels.astype(float), points, numbers
        )

    def grab(self, tool: str, query: Sequence[str]) -> Grab:
        return partial(editing.grab, self.data, self.sample, tool)

    def truth_marks(self, nodes: int) -> list[Mark]:
        return _bayes_boundary(self.population, self.projection.frame, nodes)

    def notes(self) -> list[Note]:
        if self.population is None:
            return [Note(_("Hand-placed points have no population, so there is no test error."))]
        notes = []
        if self.test_points == "uniform":
            text = _(
                "These errors are low because test points drawn uniformly from the lattice "
                "include its empty, easy corners."
            )
            notes.append(Note(text))
        if self.test_points != "population" and not self.data.is_books_sample:
            text = _(
                "This is not the book’s sample, so the numbers will differ from the printed ones."
            )
            notes.append(Note(text, {_("Download"): "download", _("Open…"): "open"}))
        return notes

    @property
    def _columns(self) -> tuple[Predictor, ...]:
        return (*_PREDICTORS, *(Predictor(f"z{k + 1}") for k in range(self.irrelevant)))

    def _noise(self, count: int, stream: int) -> Floats:
        drawn = self.sample.drawn
        sd = np.sqrt(drawn.var(axis=0).mean()) if len(drawn) else 2.0
        random = np.random.default_rng([self.seed, 2, stream])
        return sd * random.standard_normal((self.irrelevant, count)).T


@cached
def _bayes_boundary(population: Population | None, frame: Grid, nodes: int) -> list[Mark]:
    if population is None:
        return []
    grid = frame.sized(nodes)
    x, y = boundaries.between_scores(
        grid, population.log_density(grid.nodes()).reshape(-1, nodes, nodes)
    )
    return [
        Line("bayes", x, y, colour=ColourRole.BAYES, stroke="dashed", label=_("Bayes boundary"))
    ]
