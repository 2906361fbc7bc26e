"""A model, the rows it learns from, and its votes over the visible part of the plane."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine import boundaries
from engine.arrays import Floats, Ints
from engine.cache import cached, cached_stage
from engine.data.plane import Plane, Sample
from engine.data.population import Grid, Population
from engine.data.rows import Rows
from engine.models.base import ClassificationModel, Classifier, Steps
from engine.progress import Progress, Stage, blocks

_SHAPE = 1.25
_BLANK = Grid(0, 10, 0, 8)
# Distances between two reports of progress: a few milliseconds of work.
_PER_REPORT = 200_000


@dataclass(frozen=True)
class Scene:
    """The model stands at the start of its path, so that one scene serves every K."""

    data: Plane
    seed: int
    irrelevant: int
    model: ClassificationModel

    @cached_property
    def sample(self) -> Sample:
        return self.data.sample(self.seed)

    @property
    def rows(self) -> int:
        return len(self.sample.x)

    @property
    def classes(self) -> int:
        return len(self.sample.classes)

    @cached_property
    def frame(self) -> Grid:
        """The visible rectangle. It holds still while points are edited inside it."""
        drawn = self.sample.drawn
        box = Grid.around(drawn, 0.03 * float(np.ptp(drawn)) + 0.05) if len(drawn) else _BLANK
        box = Grid.around(np.vstack([box.nodes(), self.sample.x]))
        height = max(box.top - box.bottom, (box.right - box.left) / _SHAPE)
        corners = np.array([[-1], [1]]) * (height * _SHAPE / 2, height / 2)
        return Grid.around(box.nodes().mean(axis=0) + corners)

    @cached_property
    def x(self) -> Floats:
        sample = self.sample
        all_ids = len(sample.drawn) + len(self.data.added)
        return np.hstack([sample.x, self._noise(all_ids, 0)[sample.ids]])

    def with_noise(self, points: Floats, stream: int) -> Floats:
        """New points with irrelevant attributes of their own, from a numbered random stream."""
        return np.hstack([points, self._noise(len(points), stream)])

    def in_plane(self, points: Floats) -> Floats:
        """Points of the picture, where the irrelevant attributes are held at their mean of 0."""
        return np.hstack([points, np.zeros((len(points), self.irrelevant))])

    def fit(self, steps: Steps) -> Classifier:
        return self.model.at(steps[-1]).fit_classes(
            Rows(self.x, self.sample.labels, self.sample.classes)
        )

    def blocks(self, queries: int) -> list[slice]:
        return list(blocks(queries, int(_PER_REPORT / (self.rows * (1 + self.irrelevant / 8)))))

    def _noise(self, count: int, stream: int) -> Floats:
        drawn = self.sample.drawn
        sd = np.sqrt(drawn.var(axis=0).mean()) if len(drawn) else 2.0
        random = np.random.default_rng([self.seed, 2, stream])
        return sd * random.standard_normal((self.irrelevant, count)).T


@dataclass(frozen=True, eq=False)
class VoteMap:
    """The winning class and its share of the vote, shaped (steps, grid rows, grid columns)."""

    grid: Grid
    steps: Steps
    winner: Ints
    share: Floats | None


@cached_stage
def vote_map(scene: Scene, steps: Steps, nodes: int, with_shares: bool) -> Stage[VoteMap]:
    grid = scene.frame.sized(nodes)
    fit, points = scene.fit(steps), grid.nodes()
    winner = np.empty((len(steps), len(points)), dtype=np.uint8)
    share = np.empty(winner.shape, dtype=np.float32) if with_shares else None
    for block in scene.blocks(len(points)):
        yield Progress(block.start, len(points))
        votes = fit.classify(scene.in_plane(points[block]), steps)
        winner[:, block] = votes.winner
        if share is not None:
            share[:, block] = votes.shares.max(axis=0)
    shape = (len(steps), nodes, nodes)
    return VoteMap(
        grid, steps, winner.reshape(shape), None if share is None else share.reshape(shape)
    )


@cached
def bayes_boundary(population: Population, frame: Grid, nodes: int) -> Floats:
    grid = frame.sized(nodes)
    scores = population.log_density(grid.nodes()).reshape(-1, nodes, nodes)
    return boundaries.between_scores(grid, scores)
