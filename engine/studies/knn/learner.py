"""A model in a scene, and its votes over the plane of the picture."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.core.i18n import _
from learnscope.engine.data.simulated.population import Grid
from learnscope.engine.models.base import FittedModel, Model, Steps
from learnscope.engine.models.predicting import cost_along, each_step_fitted, in_blocks
from learnscope.engine.models.predictions import Predictions
from learnscope.engine.runtime.cache import cached_task
from learnscope.engine.runtime.progress import Task, run_to_end
from learnscope.engine.studies.scenes.base import Scene, Unseen

T = TypeVar("T")


@dataclass(frozen=True)
class Learner:
    """The model stands at the start of its path, so that one learner serves every K."""

    scene: Scene
    model: Model

    def unsliced(self) -> "Learner":
        return replace(self, scene=self.scene.unsliced())

    def fitting(self, steps: Steps) -> Task[FittedModel]:
        return _fitting(self.unsliced(), steps[-1])

    def fit(self, steps: Steps) -> FittedModel:
        """For a fit that `fitting` has made already."""
        return run_to_end(self.fitting(steps))

    def cost(self, steps: Steps) -> float:
        """The work of one prediction along these steps, in distances between points of a plane."""
        work = cost_along(self.model, self.fit(steps), steps)
        return work + len(steps) * len(self.scene.classes) / 4

    def in_blocks(
        self, fit: FittedModel, steps: Steps, work: Callable[[slice], T], count: int
    ) -> Task[list[T]]:
        """Work that classifies `count` points along these steps, a block at a time."""
        rows = self.scene.training
        yield from each_step_fitted(self.model, fit, rows, steps)
        cells = rows.x.shape[1] + len(steps) * len(rows.classes)
        return (yield from in_blocks(work, count, cost_along(self.model, fit, steps), cells))


@cached_task
def _fitting(learner: Learner, step: float) -> Task[FittedModel]:
    return learner.model.at(step).fitting(learner.scene.training)


@dataclass(frozen=True, eq=False)
class VoteMap:
    """The winning class and its share of the vote, shaped (steps, grid rows, grid columns)."""

    grid: Grid
    steps: Steps
    winner: Ints
    share: Floats | None


@cached_task
def vote_map(learner: Learner, steps: Steps, nodes: int, with_shares: bool) -> Task[VoteMap]:
    scene, fit = learner.scene, (yield from learner.fitting(steps))
    grid = scene.picture.frame.sized(nodes)
    points = grid.nodes()
    winner = np.empty((len(steps), len(points)), dtype=np.uint8)
    share = np.empty(winner.shape, dtype=np.float32) if with_shares else None

    def fill(block: slice) -> None:
        votes = fit.predict(scene.in_plane(points[block]), steps)
        winner[:, block] = votes.values
        if share is not None:
            share[:, block] = votes.by_class.max(axis=0)

    yield from learner.in_blocks(fit, steps, fill, len(points))
    shape = (len(steps), nodes, nodes)
    return VoteMap(
        grid, steps, winner.reshape(shape), None if share is None else share.reshape(shape)
    )


@cached_task
def predicted(learner: Learner, step: float) -> Task[tuple[Unseen, Predictions]]:
    """The votes on the unseen rows, or on the training rows if there are none."""
    scene, fit = learner.scene, (yield from learner.fitting([step]))
    training, picture = scene.training, scene.picture
    numbers = np.arange(1, scene.rows + 1) if picture.numbers is None else picture.numbers
    rows = scene.unseen() or Unseen(
        _("its training rows"), training.x, training.y, picture.points, numbers
    )
    winner = np.empty((1, len(rows.x)), dtype=np.uint8)
    shares = np.empty((len(scene.classes), *winner.shape))

    def fill(block: slice) -> None:
        votes = fit.predict(rows.x[block], [step])
        winner[:, block], shares[:, :, block] = votes.values, votes.by_class

    if len(rows.x):
        yield from learner.in_blocks(fit, [step], fill, len(rows.x))
    return rows, Predictions(winner, shares)
