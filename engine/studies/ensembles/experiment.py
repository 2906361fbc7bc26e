"""The experiment: fit the members one by one, and measure the ensemble after each."""

from collections.abc import Callable, Generator
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.i18n import _
from learnscope.engine.data.rows import Rows
from learnscope.engine.models.base import Model
from learnscope.engine.models.capabilities import Capability, prediction_cost
from learnscope.engine.models.ensembles.base import Ensemble, MemberStream, NewMember
from learnscope.engine.models.ensembles.fitted import (
    FittedEnsemble,
    Member,
    RunningPrediction,
    mean_loss,
)
from learnscope.engine.models.predicting import fit_function, in_blocks, outputs
from learnscope.engine.models.predictions import Predictions
from learnscope.engine.runtime.cache import cached, cached_task
from learnscope.engine.runtime.progress import Progress, Task, as_subtask, shown_by
from learnscope.engine.studies.scenes.base import NumericTestSet, Scene, TestSet

if TYPE_CHECKING:
    from learnscope.engine.data.term_inputs import TermInputs

# A population is integrated on this many nodes a side, which is good to about three decimals.
_NODES = 100


@dataclass(frozen=True)
class EnsembleExperiment:
    """An ensemble and its data. `label_noise` is the share of training labels that are changed."""

    scene: Scene
    model: Ensemble
    label_noise: float

    @property
    def rows(self) -> Rows:
        """The training rows, with the noise in their labels."""
        return _with_label_noise(self.scene, self.label_noise)

    @property
    def test_set(self) -> TestSet | NumericTestSet | None:
        return _test_set(self.scene)

    @property
    def is_additive(self) -> bool:
        """Whether a member only corrects those before it, and predicts nothing by itself."""
        return self.model.rule(self.rows).start is not None

    @property
    def withholds_out_of_bag(self) -> bool:
        """A member that left a row out may have drawn others of its group, or later ones."""
        return self.model.has(Capability.OUT_OF_BAG) and not self.rows.are_independent

    @property
    def error_names(self) -> tuple[str, str]:
        """What the training and the test error are called."""
        if self.scene.classes:
            return _("Training error"), _("Test error")
        return _("Training MSE"), _("Test MSE")


@dataclass(frozen=True, eq=False)
class TrainingHistory:
    """An ensemble, and its errors after each member.

    `errors` is shaped (members, 3): training, test and out of bag, with NaN where undefined.
    While fitting goes on, `growing_ensemble` may gain members beyond those that `errors` covers.
    """

    growing_ensemble: FittedEnsemble
    errors: Floats
    model: Ensemble
    never_out_of_bag: int = 0

    @property
    def count(self) -> int:
        """The number of members."""
        return len(self.errors)

    @property
    def ensemble(self) -> FittedEnsemble:
        """The members that `errors` covers."""
        return replace(self.growing_ensemble, members=self.growing_ensemble.members[: self.count])

    @property
    def train_errors(self) -> Floats:
        return self.errors[:, 0]

    @property
    def test_errors(self) -> Floats:
        return self.errors[:, 1]


@cached_task
def fit_and_measure(
    experiment: EnsembleExperiment,
) -> Generator[Progress | Callable[[], TrainingHistory], None, TrainingHistory]:
    """Yields progress, and after each member a function that gives the history so far.

    Each history shares its arrays and its list of members with the next, so it costs nothing.
    """
    model, rows, test_set = experiment.model, experiment.rows, experiment.test_set
    rule, members, terms = model.rule(rows), list[Member](), model.term_inputs(rows)
    ensemble = FittedEnsemble(rule, members, terms=terms)
    errors = np.full((model.member_count, 3), np.nan)
    on_train, on_out_of_bag = RunningPrediction(rule, len(rows)), RunningPrediction(rule, len(rows))
    on_test = RunningPrediction(rule, len(test_set.points) if test_set else 0)
    test_error, out_of_bag_error, never_out_of_bag = np.nan, np.nan, 0
    fitting, positive = _members(experiment, terms), experiment.scene.positive
    while True:
        progress = Progress(len(members), model.member_count)
        try:
            added = next(fitting)
        except StopIteration as end:
            ensemble = replace(ensemble, notes=end.value or ())
            return TrainingHistory(ensemble, errors[: len(members)], model, never_out_of_bag)
        if isinstance(added, Progress):
            yield added if model.threshold is not None and not members else progress
            continue

        member = added.member
        assert added.output is not None
        on_train.add(added.output, member.weight)
        train_error = mean_loss(on_train.decided_by(model, positive), rows.y)
        if test_set:
            if not members:
                points = replace(ensemble, members=[member]).inputs(test_set.points)
            output = yield from as_subtask(outputs(member.function, points, rows), progress)
            on_test.add(output, member.weight)
            test_error = test_set.error(on_test.decided_by(model, positive))
        if added.draws is not None and not experiment.withholds_out_of_bag:
            on_out_of_bag.add(added.output, 1.0 * (added.draws == 0))
            was_out = on_out_of_bag.weights > 0
            predicted = on_out_of_bag.decided_by(model, positive)
            out_of_bag_error = mean_loss(predicted[was_out], rows.y[was_out])
            never_out_of_bag = len(rows) - int(np.count_nonzero(was_out))

        errors[len(members)] = train_error, test_error, out_of_bag_error
        members.append(member)
        yield partial(TrainingHistory, ensemble, errors[: len(members)], model, never_out_of_bag)
        yield Progress(len(members), model.member_count)


def _members(experiment: EnsembleExperiment, terms: "TermInputs | None") -> MemberStream:
    """Newly fitted, or with a threshold, those of the same ensemble without it."""
    model, rows = experiment.model, experiment.rows
    if model.threshold is None:
        return (yield from model.fit_members(terms.rows(rows) if terms else rows, is_measured=True))
    plain = yield from training_history(replace(experiment, model=model.without_threshold()))
    is_bagged = model.has(Capability.OUT_OF_BAG)
    inputs = model.member_inputs(plain.ensemble, rows, np.arange(len(rows))) if is_bagged else None
    x = plain.ensemble.inputs_of(rows)
    for place, member in enumerate(plain.ensemble.members):
        output = yield from outputs(member.function, x, rows)
        yield NewMember(member, output, inputs(place).draws if inputs else None)
    return plain.ensemble.notes


def training_history(experiment: EnsembleExperiment) -> Task[TrainingHistory]:
    """`fit_and_measure` without the histories on the way."""
    return shown_by(fit_and_measure(experiment), None)


def base_model_error(experiment: EnsembleExperiment) -> Task[float]:
    """The test error of the base model fitted once, to all the training rows and columns.

    It is NaN without a base model or a test set.
    """
    base = experiment.model.base_model
    alone = base and base.succeeding(experiment.model)
    return _test_error(experiment.scene, experiment.label_noise, alone)


def predict_with_first(
    ensemble: FittedEnsemble, members: int, x: Floats, classes: int
) -> Task[Predictions]:
    """The predictions of the first so many members for the rows of `x`, shaped (rows,)."""
    if not len(x):
        return Predictions(np.empty(0))
    parts = yield from in_blocks(
        lambda block: ensemble.predict(x[block], [members]),
        len(x),
        prediction_cost(ensemble),
        x.shape[1] + classes,
    )
    return Predictions.concatenate(parts).at(0)


@cached_task
def _test_error(scene: Scene, label_noise: float, model: Model | None) -> Task[float]:
    if model is None or (test_set := _test_set(scene)) is None:
        return np.nan
    rows = _with_label_noise(scene, label_noise)
    fit = yield from fit_function(model, rows)
    return test_set.error((yield from outputs(fit, test_set.points, rows)))


@cached
def _with_label_noise(scene: Scene, share: float) -> Rows:
    """Each label changes with probability `share`, to any other class that occurs."""
    rows = scene.training
    present = np.unique(rows.y) if rows.classes and share else np.empty(0)
    if len(present) < 2:
        return rows
    chance, which = np.random.default_rng([scene.seed, 7]).random((len(rows), 2)).T
    others = np.searchsorted(present, rows.y) + 1 + (which * (len(present) - 1)).astype(int)
    return replace(rows, y=np.where(chance < share, np.take(present, others, mode="wrap"), rows.y))


@cached
def _test_set(scene: Scene) -> TestSet | NumericTestSet | None:
    test_set = scene.test_set(_NODES if scene.population else None)
    # Trees would copy any other layout once for each member.
    return test_set and replace(test_set, points=np.ascontiguousarray(test_set.points))
