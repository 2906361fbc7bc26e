"""One point's neighbours, their vote, and the work that it took."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Ints
from engine.i18n import _
from engine.marks import Ink, Line, Mark, Points, strands
from engine.models.base import HasNeighbours, Neighbourhood
from engine.results import Column, Table, Value
from engine.studies.knn.scene import Scene

_MOST_LINKS = 30


@dataclass(frozen=True, eq=False)
class Probe:
    scene: Scene
    point: Floats
    winner: int
    shares: Floats
    near: Neighbourhood | None
    standardized: bool

    @classmethod
    def at(cls, scene: Scene, point: Floats, step: int) -> "Probe":
        fit, query = scene.fit([step]), scene.in_plane(point[None])
        votes = fit.classify(query, [step])
        near, standardized = None, False
        if isinstance(fit, HasNeighbours):
            near, standardized = fit.neighbours(query[0], step), fit.standardized
        return cls(scene, point, int(votes.winner[0, 0]), votes.shares[:, 0, 0], near, standardized)

    def value(self) -> Value:
        return Value("prediction", _("Probe’s class"), self.scene.sample.classes[self.winner])

    def marks(self) -> list[Mark]:
        x, y = self.point[:, None]
        cross = Points("probe", x, y, size=15, shape="cross", colour=Ink.ACCENT, label=_("Probe"))
        if self.near is None:
            return [cross]
        linked = self.scene.sample.x[self.near.rows[:_MOST_LINKS]]
        ends = np.stack([np.broadcast_to(self.point, linked.shape), linked], axis=1)
        marks: list[Mark] = []
        if len(linked) == len(self.near.rows):
            marks.append(
                Line("links", *strands(ends[..., 0], ends[..., 1]), colour=Ink.ACCENT, width=1)
            )
        if not self.scene.irrelevant:
            outline = self.near.outline
            marks.append(Line("reach", outline[:, 0], outline[:, 1], colour=Ink.ACCENT, width=1.5))
        return [*marks, cross]

    def tables(self) -> list[Table]:
        if self.near is None:
            return [self._vote([])]
        labels, classes = self.scene.sample.labels[self.near.rows], self.scene.classes
        counts = np.bincount(labels, self.near.places, classes)
        tallies = [
            Column("count", _("Count"), _whole_if_possible(counts)),
            Column("weight", _("Sum of 1/d"), np.bincount(labels, self.near.weights, classes)),
        ]
        return [self._vote(tallies), self._neighbours(self.near), self._work()]

    def _vote(self, tallies: list[Column]) -> Table:
        sample = self.scene.sample
        columns = [
            Column("class", _("Class"), sample.classes),
            *tallies,
            Column("share", _("Share"), self.shares, 3),
        ]
        if sample.population:
            truth = sample.population.posterior(self.point[None])[0][:, 0]
            columns.append(Column("true_probability", _("True Pr"), truth, 3))
        title = _("The vote at ({x:.4g}, {y:.4g})").format(x=self.point[0], y=self.point[1])
        return Table("vote", title, columns, name=_("Vote"))

    def _neighbours(self, near: Neighbourhood) -> Table:
        sample = self.scene.sample
        title = _("Standardised distances") if self.standardized else _("Raw distances")
        return Table(
            "neighbours",
            title,
            [
                Column("class", _("Class"), [sample.classes[k] for k in sample.labels[near.rows]]),
                Column("x1", "x₁", sample.x[near.rows, 0], 3),
                Column("x2", "x₂", sample.x[near.rows, 1], 3),
                Column("distance", _("Distance"), near.distances),
                Column("count", _("Count"), _whole_if_possible(near.places)),
                Column("weight", "1/d", near.weights),
            ],
            name=_("Neighbours"),
        )

    def _work(self) -> Table:
        rows = self.scene.rows
        tasks = [_("Fit"), _("Predict the probe"), _("Predict the training set")]
        return Table(
            "work",
            _("Lazy learning: fitting only stores the rows"),
            [
                Column("task", _("Task"), tasks),
                Column("rows_stored", _("Rows stored"), [rows, 0, 0]),
                Column("distances", _("Distances"), [0, rows, rows * rows]),
            ],
            name=_("Work"),
        )


def _whole_if_possible(counts: Floats | Ints) -> list[float]:
    return [int(count) if count.is_integer() else count for count in counts.round(12).tolist()]
