"""A model in a scene, and its votes over the plane of the picture."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.core.i18n import _
from learnscope.engine.data.simulated.population import Grid
from learnscope.engine.models.base import ClassificationModel, Classifier, Steps, Votes
from learnscope.engine.models.predicting import cost_along, each_step_fitted, in_blocks
from learnscope.engine.runtime.cache import cached_stage
from learnscope.engine.runtime.progress import Stage, finish
from learnscope.engine.studies.scenes.base import Scene, Unseen

T = TypeVar("T")


@dataclass(frozen=True)
class Learner:
    """The model stands at the start of its path, so that one learner serves every K."""

    scene: Scene
    model: ClassificationModel

    def unsliced(self) -> "Learner":
        return replace(self, scene=self.scene.unsliced())

    def fitting(self, steps: Steps) -> Stage[Classifier]:
        return _fitting(self.unsliced(), steps[-1])

    def fit(self, steps: Steps) -> Classifier:
        """For a fit that `fitting` has made already."""
        return finish(self.fitting(steps))

    def cost(self, steps: Steps) -> float:
        """The work of one prediction along these steps, in distances between points of a plane."""
        work = cost_along(self.model, self.fit(steps), steps)
        return work + len(steps) * len(self.scene.classes) / 4

    def in_blocks(
        self, fit: Classifier, steps: Steps, work: Callable[[slice], T], count: int
    ) -> Stage[list[T]]:
        """Work that classifies `count` points along these steps, a block at a time."""
        rows = self.scene.training
        yield from each_step_fitted(self.model, fit, rows, steps)
        cells = rows.x.shape[1] + len(steps) * len(rows.classes)
        return (yield from in_blocks(work, count, cost_along(self.model, fit, steps), cells))


@cached_stage
def _fitting(learner: Learner, step: float) -> Stage[Classifier]:
    return learner.model.at(step).fitting(learner.scene.training)


@dataclass(frozen=True, eq=False)
class VoteMap:
    """The winning class and its share of the vote, shaped (steps, grid rows, grid columns)."""

    grid: Grid
    steps: Steps
    winner: Ints
    share: Floats | None


@cached_stage
def vote_map(learner: Learner, steps: Steps, nodes: int, with_shares: bool) -> Stage[VoteMap]:
    scene, fit = learner.scene, (yield from learner.fitting(steps))
    grid = scene.picture.frame.sized(nodes)
    points = grid.nodes()
    winner = np.empty((len(steps), len(points)), dtype=np.uint8)
    share = np.empty(winner.shape, dtype=np.float32) if with_shares else None

    def fill(block: slice) -> None:
        votes = fit.classify(scene.in_plane(points[block]), steps)
        winner[:, block] = votes.winner
        if share is not None:
            share[:, block] = votes.shares.max(axis=0)

    yield from learner.in_blocks(fit, steps, fill, len(points))
    shape = (len(steps), nodes, nodes)
    return VoteMap(
        grid, steps, winner.reshape(shape), None if share is None else share.reshape(shape)
    )


@cached_stage
def predicted(learner: Learner, step: float) -> Stage[tuple[Unseen, Votes]]:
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
        votes = fit.classify(rows.x[block], [step])
        winner[:, block], shares[:, :, block] = votes.winner, votes.shares

    if len(rows.x):
        yield from learner.in_blocks(fit, [step], fill, len(rows.x))
    return rows, Votes(winner, shares)
