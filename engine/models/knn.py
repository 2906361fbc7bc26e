"""K nearest neighbours, for classes and for numbers."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from engine.arrays import Floats, Ints
from engine.data.rows import Rows
from engine.fields import Choice, Flag, Number, Place
from engine.i18n import N_, _
from engine.models import tally
from engine.models.base import (
    ClassificationModel,
    Curves,
    Neighbourhood,
    Path,
    RegressionModel,
    Steps,
    Votes,
)
from engine.models.nearest import METRICS, NORMS, nearest
from engine.progress import blocks

# Distances handled at a time: few enough to stay in the processor's cache.
_BLOCK = 16_000


class Knn(RegressionModel, ClassificationModel):
    id = "knn"
    title = N_("K nearest neighbours")
    path = Path(
        field="k",
        label=N_("K"),
        naming=N_("K = {}"),
        least=1,
        examples=(1, 10, 50, 100),
        larger_is_flexible=False,
        log=True,
    )

    k: Annotated[
        int,
        Number(
            N_("K"),
            1,
            1_000_000,
            whole=True,
            slider=(1, 10_000),
            log=True,
            help=N_("How many neighbours have a say. A smaller K follows the data more closely."),
            place=Place.MODEL,
        ),
    ] = 5
    weights: Annotated[
        str,
        Choice(
            N_("Votes"),
            {"uniform": N_("Equal"), "distance": N_("Weighted by 1/d")},
            help=N_("Whether nearer neighbours count for more."),
            place=Place.MODEL,
        ),
    ] = "uniform"
    metric: Annotated[
        str,
        Choice(N_("Distance"), METRICS, help=N_("How nearness is measured."), place=Place.MODEL),
    ] = "euclidean"
    standardize: Annotated[
        bool,
        Flag(
            N_("Standardise"),
            help=N_("Divide each attribute by its standard deviation in the training rows."),
        ),
    ] = True

    def most(self, rows: int) -> int:
        return rows

    def too_few_rows(self, complexity: int, rows: int) -> str:
        message = _("K = {k} is more than the training rows. The largest K allowed is {rows}.")
        return message.format(k=complexity, rows=rows)

    def ladder(self, rows: int) -> list[int]:
        return sorted(set(np.rint(np.geomspace(1, rows, 24)).astype(int).tolist()))

    def fit(self, rows: Rows) -> "_Means":
        return _Means(self, rows.x, self._units(rows.x), rows.y)

    def fit_classes(self, rows: Rows) -> "_Voters":
        return _Voters(
            self, rows.x, self._units(rows.x), rows.y.astype(np.uint8), len(rows.classes)
        )

    def fit_sets(self, x: Floats, y: Floats, steps: Steps) -> Curves:
        if self.weights == "distance":
            return super().fit_sets(x, y, steps)
        order = np.argsort(x, axis=1)
        return _Windows(np.take_along_axis(x, order, 1), np.take_along_axis(y, order, 1), steps)

    def _units(self, x: Floats) -> Floats:
        if not self.standardize or len(x) < 2:
            return np.ones(x.shape[1])
        return np.where(np.ptp(x, axis=0) > 0, x.std(axis=0, ddof=1), 1.0)


@dataclass(frozen=True, eq=False)
class _Stored:
    """Fitting only stores the rows. All the work is in predicting."""

    model: Knn
    x: Floats
    units: Floats

    @property
    def standardized(self) -> bool:
        return self.model.standardize

    def _search(self, queries: Floats, k: int) -> Iterator[tuple[slice, Floats, Ints]]:
        """The K nearest and all that tie with the K-th, for one block of queries at a time."""
        # Centring first keeps the differences of large values exact.
        training = (self.x - self.x[0]) / self.units
        queries = (queries - self.x[0]) / self.units
        for block in blocks(len(queries), _BLOCK // len(training)):
            depth = min(k + 1, len(training))
            while True:
                distances, rows = nearest(training, queries[block], self.model.metric, depth)
                cut_a_tie = tally.tied(distances[:, k - 1], distances[:, -1]).any()
                if depth == len(training) or not cut_a_tie:
                    break
                depth = min(4 * depth, len(training))
            yield block, distances, rows

    def _means(self, distances: Floats, values: Floats, steps: Steps) -> Floats:
        means = tally.running_means(distances, values, self.model.weights == "distance")
        unbroken = steps[-1] - steps[0] == len(steps) - 1
        return means[:, :, slice(steps[0] - 1, steps[-1]) if unbroken else np.subtract(steps, 1)]

    def neighbours(self, point: Floats, k: int) -> Neighbourhood:
        _block, distances, rows = next(self._search(point[None], k))
        start, stop = (int(edges[0, k - 1]) for edges in tally.tie_groups(distances))
        places = np.where(np.arange(stop) < start, 1.0, (k - start) / (stop - start))
        weights = places * tally.inverse(distances)[0, :stop]
        angles = np.linspace(0, 2 * np.pi, 121)
        ring = np.column_stack([np.cos(angles), np.sin(angles)])
        ring /= np.linalg.norm(ring, NORMS[self.model.metric], axis=1, keepdims=True)
        outline = point[:2] + distances[0, k - 1] * ring * self.units[:2]
        return Neighbourhood(rows[0, :stop], distances[0, :stop], places, weights, outline)


@dataclass(frozen=True, eq=False)
class _Means(_Stored):
    y: Floats

    def predict(self, x: Floats, steps: Steps) -> Floats:
        means = np.empty((len(x), len(steps)))
        for block, distances, rows in self._search(x, steps[-1]):
            means[block] = self._means(distances, self.y.take(rows)[None], steps)[0]
        return means.T


@dataclass(frozen=True, eq=False)
class _Voters(_Stored):
    labels: Ints
    classes: int

    def classify(self, x: Floats, steps: Steps) -> Votes:
        winner = np.empty((len(x), len(steps)), dtype=np.uint8)
        shares = np.empty((self.classes, len(x), len(steps)))
        each_class = np.arange(self.classes, dtype=np.uint8)[:, None, None]
        for block, distances, rows in self._search(x, steps[-1]):
            members = self.labels.take(rows) == each_class
            shares[:, block] = self._means(distances, members, steps)
            winner[block] = tally.winners(shares[:, block], members, distances)
        return Votes(winner.T, shares.transpose(0, 2, 1))


@dataclass(frozen=True, eq=False)
class _Windows:
    """On one continuous predictor the K nearest are a run of the sorted points, with no ties.

    So a prediction with equal votes is the difference of two running totals.
    """

    x: Floats
    y: Floats
    steps: Steps

    def predict(self, x: Floats) -> Floats:
        return self._at(np.broadcast_to(x, (len(self.x), len(x))))

    def training_mse(self) -> Floats:
        return np.mean((self._at(self.x) - self.y) ** 2, axis=2)

    def _at(self, queries: Floats) -> Floats:
        level = self.y.mean(axis=1, keepdims=True)
        totals = np.pad(np.cumsum(self.y - level, axis=1), ((0, 0), (1, 0)))
        means = np.empty((len(self.steps), *queries.shape))
        for step, k in enumerate(self.steps):
            handovers = (self.x[:, :-k] + self.x[:, k:]) / 2
            runs = (totals[:, k:] - totals[:, :-k]) / k + level
            for index, points in enumerate(queries):
                means[step, index] = runs[index][handovers[index].searchsorted(points)]
        return means
