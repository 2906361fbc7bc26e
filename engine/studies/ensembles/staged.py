"""Every member's picture and the ensemble's after it, so that the player only looks them up."""

from dataclasses import dataclass

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.data.simulated.population import Grid
from learnscope.engine.models.capabilities import prediction_cost
from learnscope.engine.models.ensembles.base import Assignments
from learnscope.engine.models.ensembles.committee import FittedEnsemble, Output, own_prediction
from learnscope.engine.runtime.cache import cached, cached_task
from learnscope.engine.runtime.progress import Progress, Task
from learnscope.engine.studies.ensembles.growth import Growth, Trial
from learnscope.engine.studies.scenes.base import Scene
from learnscope.engine.studies.scenes.canvas import drawn

_MOST_CELLS = 30_000_000
# A picture may take this much work for each node along its side: 3 s for the finest.
_WORK_FOR_A_SIDE = 1.5e6


@dataclass(frozen=True, eq=False)
class StagedPredictions:
    """Both are shaped (members, grid rows, grid columns). A curve's grid has one row."""

    grid: Grid
    own: Output
    so_far: Output


@dataclass(frozen=True, eq=False)
class Ballot:
    """At one point: each member's own prediction, and the ensemble's and its shares after it."""

    own: Output
    so_far: Output
    shares: Floats


@cached_task
def film(scene: Scene, growth: Growth, nodes: int) -> Task[StagedPredictions]:
    committee, frame = members_of(growth), scene.picture.frame
    # For each node: two pictures a member, and the row that the members see with its tally.
    cells = growth.count + 4 * (scene.training.x.shape[1] + len(scene.classes))
    affordable = min(_MOST_CELLS / cells, _WORK_FOR_A_SIDE * nodes / prediction_cost(committee))
    side = min(nodes, max(int(affordable**0.5), nodes // 6))
    grid = frame.sized(side) if scene.classes else frame.sized(min(side**2, 400), 1)
    own = np.empty(
        (growth.count, grid.rows, grid.columns), dtype=np.uint8 if scene.classes else float
    )
    so_far = np.empty_like(own)
    for place, (output, tally) in enumerate(committee.running(scene.in_plane(grid.nodes()))):
        own[place].flat, so_far[place].flat = own_prediction(output), tally.prediction()
        yield Progress(place + 1, growth.count)
    return StagedPredictions(grid, own, so_far)


@cached
def ballot(scene: Scene, growth: Growth, x: float, y: float) -> Ballot:
    steps = members_of(growth).running(scene.in_plane(np.array([[x, y]])))
    columns = zip(
        *((own_prediction(o)[0], t.prediction()[0], t.shares()[:, 0]) for o, t in steps),
        strict=True,
    )
    return Ballot(*map(np.array, columns))


@cached
def assignments(trial: Trial, scene: Scene, growth: Growth) -> Assignments:
    return trial.model.assignments(members_of(growth), trial.rows, drawn(scene))


def members_of(growth: Growth) -> FittedEnsemble:
    """Without any members that were fitted after this growth was seen."""
    return FittedEnsemble(growth.committee.rule, growth.committee.members[: growth.count])
