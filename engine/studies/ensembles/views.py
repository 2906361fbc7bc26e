"""What each view of the Ensembles study shows."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from learnscope.engine.core.i18n import _
from learnscope.engine.data.split_notes import with_split_notes
from learnscope.engine.models.capabilities import Capability
from learnscope.engine.results.result import Layout, Note, Plot, Result, Table, Value
from learnscope.engine.studies.common.importance import PermutationImportance
from learnscope.engine.studies.common.importance_plot import plot_and_table
from learnscope.engine.studies.ensembles import plots, tables
from learnscope.engine.studies.ensembles.experiment import EnsembleExperiment, TrainingHistory
from learnscope.engine.studies.ensembles.member_figure import MemberFigure
from learnscope.engine.studies.ensembles.row_weights import BoostingRound
from learnscope.engine.studies.ensembles.settings import EnsemblesSettings
from learnscope.engine.studies.ensembles.staged import (
    StagedPredictions,
    member_inputs,
    probe_predictions,
)
from learnscope.engine.studies.scenes.base import Scene
from learnscope.engine.studies.scenes.probe import scores_table


@dataclass(frozen=True, eq=False)
class EnsembleViews:
    """The results of one training history. `base_error` is NaN until it is measured."""

    settings: EnsemblesSettings
    scene: Scene
    experiment: EnsembleExperiment
    history: TrainingHistory
    base_error: float = np.nan

    @property
    def members_used(self) -> int:
        return self.settings.members_used(self.history.count)

    def members(self, staged: StagedPredictions) -> Result:
        """The last member in use beside the ensemble so far, with the errors and the probe."""
        experiment, scene, history = self.experiment, self.scene, self.history
        number, place = self.members_used, self.members_used - 1
        probe = scene.locate(self.settings.query)
        at_probe = probe_predictions(scene, history, *probe.tolist())
        assignment = member_inputs(experiment, scene, history)(place)
        figure = MemberFigure(experiment, scene, staged, place, history.ensemble, assignment)
        shown = [
            figure.plot(probe, scene.grab("probe", self.settings.query)),
            plots.at_step(plots.errors(experiment, history, self.base_error), number),
            plots.at_step(plots.probe_path(experiment, at_probe), number),
        ]
        listed = [tables.members(experiment, history, at_probe)]
        prediction = at_probe.of_ensemble[place]
        if scene.classes:
            prediction, scores = scene.classes[prediction], at_probe.scores[place]
            listed.append(scores_table(experiment.model, scene.classes, scores, _("the probe")))
        return self._result(shown, listed, Value("prediction", _("At the probe"), prediction))

    def weights(self, worked: BoostingRound) -> Result:
        """How the last member in use changes the weight of each row."""
        result = self._result([worked.working(), worked.plot()], [worked.table()], *worked.values())
        return replace(result, layout=Layout.TABLES_TALL)

    def contest(self, histories: Mapping[str, TrainingHistory]) -> Result:
        """The errors of several methods, given by name."""
        plot = plots.contest(self.experiment, histories)
        return self._result([plot], [tables.contest(self.experiment, histories)])

    def importance(self, importance: PermutationImportance) -> Result:
        """The predictors, ranked by how much shuffling each raises the test error."""
        plot, table = plot_and_table(importance)
        # At its full height the plot has room for the name of every bar.
        return replace(self._result([plot], [table]), layout=Layout.TABLES_BESIDE)

    def _result(self, shown: list[Plot], listed: list[Table], *more: Value) -> Result:
        history = self.history
        values = tables.headline(self.experiment, history, self.members_used, self.base_error)
        notes = [*self.scene.notes(), *map(Note, history.ensemble.notes)]
        if self.experiment.withholds_out_of_bag:
            text = _(
                "There is no out-of-bag error: members draw single rows, whatever their group or "
                "time, so it would understate the test error."
            )
            notes.append(Note(text))
        elif self.experiment.model.has(Capability.OUT_OF_BAG):
            notes = with_split_notes(notes, self.scene.data)
        if history.never_out_of_bag and history.count == self.experiment.model.member_count:
            text = _("Never out of bag, and so no part of that error: {count:,} of {rows:,} rows.")
            notes.append(Note(text.format(count=history.never_out_of_bag, rows=self.scene.rows)))
        return Result([*values, *more], shown, listed, notes)
