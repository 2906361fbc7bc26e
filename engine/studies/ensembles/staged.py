"""Each member's predictions and the ensemble's after it, so that the player only looks them up."""

from dataclasses import dataclass

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.data.simulated.population import Grid
from learnscope.engine.models.capabilities import prediction_cost
from learnscope.engine.models.ensembles.base import MemberInputs
from learnscope.engine.models.ensembles.fitted import predicted_values
from learnscope.engine.models.predictions import Output
from learnscope.engine.runtime.cache import cached, cached_task
from learnscope.engine.runtime.progress import Progress, Task
from learnscope.engine.studies.ensembles.experiment import EnsembleExperiment, TrainingHistory
from learnscope.engine.studies.scenes.base import Scene
from learnscope.engine.studies.scenes.plots import plotted_rows

_MOST_CELLS = 30_000_000
# A grid may take this much work for each node along its side: 3 s for the finest.
_WORK_FOR_A_SIDE = 1.5e6


@dataclass(frozen=True, eq=False)
class StagedPredictions:
    """On a grid: each member's own prediction, and that of the ensemble up to that member.

    Both are shaped (members, grid rows, grid columns). A curve's grid has one row.
    """

    grid: Grid
    of_member: Output
    of_ensemble: Output


@dataclass(frozen=True, eq=False)
class ProbePredictions:
    """The same at one point, shaped (members,). The ensemble's `scores` are (members, classes)."""

    of_member: Output
    of_ensemble: Output
    scores: Floats


@cached_task
def staged_predictions(
    scene: Scene, history: TrainingHistory, nodes: int
) -> Task[StagedPredictions]:
    """On a grid of up to `nodes` a side, and fewer if time or memory would run short."""
    ensemble, frame = history.ensemble, scene.projection.frame
    # A node holds two predictions for each member, its model input and its running scores.
    cells = history.count + 4 * (scene.training.x.shape[1] + len(scene.classes))
    affordable = min(_MOST_CELLS / cells, _WORK_FOR_A_SIDE * nodes / prediction_cost(ensemble))
    side = min(nodes, max(int(affordable**0.5), nodes // 6))
    grid = frame.sized(side) if scene.classes else frame.sized(min(side**2, 400), 1)
    shape = history.count, grid.rows, grid.columns
    of_member = np.empty(shape, dtype=np.uint8 if scene.classes else float)
    of_ensemble = np.empty_like(of_member)
    for place, (output, total) in enumerate(ensemble.running(scene.to_model_input(grid.nodes()))):
        of_member[place].flat, of_ensemble[place].flat = (
            predicted_values(output),
            total.decided_by(history.model, scene.positive),
        )
        yield Progress(place + 1, history.count)
    return StagedPredictions(grid, of_member, of_ensemble)


@cached
def probe_predictions(
    scene: Scene, history: TrainingHistory, x: float, y: float
) -> ProbePredictions:
    """At the point (x, y) of the plot."""
    stages = [
        (
            predicted_values(output)[0],
            total.decided_by(history.model, scene.positive)[0],
            total.shares()[:, 0],
        )
        for output, total in history.ensemble.running(scene.to_model_input(np.array([[x, y]])))
    ]
    return ProbePredictions(*map(np.array, zip(*stages, strict=True)))


@cached
def member_inputs(
    experiment: EnsembleExperiment, scene: Scene, history: TrainingHistory
) -> MemberInputs:
    """Each member's bootstrap draws, row weights or residuals, for the rows that are plotted."""
    return experiment.model.member_inputs(history.ensemble, experiment.rows, plotted_rows(scene))
