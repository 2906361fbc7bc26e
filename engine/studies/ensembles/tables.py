"""The headline and the tables of the Ensembles study."""

from collections.abc import Mapping

import numpy as np

from learnscope.engine.core.formatting import Cell
from learnscope.engine.core.i18n import _
from learnscope.engine.models.capabilities import Capability
from learnscope.engine.results.result import Column, Table, Value
from learnscope.engine.runtime.cache import cached
from learnscope.engine.studies.ensembles.experiment import EnsembleExperiment, TrainingHistory
from learnscope.engine.studies.ensembles.plots import base_model_name
from learnscope.engine.studies.ensembles.staged import ProbePredictions


def headline(
    experiment: EnsembleExperiment, history: TrainingHistory, number: int, base_error: float
) -> list[Value]:
    """The errors of the first `number` members, and those to compare them with."""
    train, test, out_of_bag = history.errors[number - 1]
    test_set, (train_name, test_name) = experiment.test_set, experiment.error_names
    untested = "" if test_set else _("There are no labelled points to test on.")
    bayes = test_set.bayes_error if test_set else None
    bayes_name = _("Bayes error") if experiment.scene.classes else "σ²"
    return [
        Value("members_used", _("Members"), number),
        Value("test_error", test_name, test, help=untested),
        Value("train_error", train_name, train),
        Value(
            "oob_error",
            _("Out of bag"),
            out_of_bag,
            headline=experiment.model.has(Capability.OUT_OF_BAG)
            and not experiment.withholds_out_of_bag,
            help=_("Each row is judged by the members that did not draw it."),
        ),
        Value(
            "single_error",
            base_model_name(experiment),
            base_error,
            headline=not np.isnan(base_error),
            help=_(
                "The test error of the base model fitted once, to all the training rows and all "
                "the columns. A member may use only some of them."
            ),
        ),
        Value("bayes_error", bayes_name, bayes, headline=bayes is not None),
    ]


def contest(experiment: EnsembleExperiment, histories: Mapping[str, TrainingHistory]) -> Table:
    """The final errors of several methods, given by name."""
    train, test = experiment.error_names
    methods = histories.values()
    columns = [
        Column("model", _("Method"), list(histories)),
        Column("members", _("Members"), [each.count for each in methods]),
        Column("train_error", train, [each.train_errors[-1] for each in methods]),
        Column("test_error", test, [each.test_errors[-1] for each in methods]),
        Column(
            "least_test_error",
            _("Minimum test error"),
            [each.test_errors.min() for each in methods],
        ),
    ]
    return Table("contest", _("With all members"), columns)


@cached
def members(
    experiment: EnsembleExperiment, history: TrainingHistory, at_probe: ProbePredictions
) -> Table:
    """Each member's error, weight and prediction at the probe."""
    fitted, classes = history.ensemble.members, experiment.scene.classes
    names: list[Cell] = [member.name or number for number, member in enumerate(fitted, 1)]
    weight = _("Vote weight") if classes and experiment.model.counts_votes else _("Weight")
    own = _("At the probe")
    if experiment.is_additive:
        weight = _("Learning rate")
        own = _("Favours at the probe") if classes else _("Correction at the probe")
    columns = [
        Column("member", _("Member"), names),
        Column(
            "error", _(experiment.model.error_label), np.array([member.error for member in fitted])
        ),
        Column("weight", weight, np.array([member.weight for member in fitted])),
        Column(
            "vote", own, [classes[k] for k in at_probe.of_member] if classes else at_probe.of_member
        ),
        Column("test_error", _("Test error so far"), history.test_errors),
    ]
    if experiment.withholds_out_of_bag:
        columns = [column for column in columns if column.key != "error"]
    return Table(
        "members", _("Members"), columns if experiment.test_set else columns[:-1], _("Members")
    )
