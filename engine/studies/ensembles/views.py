"""The run of the Ensembles study, and what each view shows."""

from collections.abc import Generator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from learnscope.engine.core.formatting import Cell
from learnscope.engine.core.i18n import N_, _
from learnscope.engine.models.capabilities import Capability
from learnscope.engine.models.ensembles.bagging import Bagging
from learnscope.engine.models.ensembles.base import Ensemble
from learnscope.engine.models.ensembles.boosting import AdaBoost, GradientBoosting
from learnscope.engine.models.trees.model import Tree
from learnscope.engine.results.result import Column, Layout, Note, Plot, Result, Table, Value
from learnscope.engine.runtime.cache import cached, is_cached
from learnscope.engine.runtime.progress import LazyResult, Progress, Run, run_to_end, shown_by
from learnscope.engine.studies.ensembles import importance, plots
from learnscope.engine.studies.ensembles.growth import Growth, Trial, growing, grown, single_error
from learnscope.engine.studies.ensembles.pictures import Step
from learnscope.engine.studies.ensembles.staged import (
    Ballot,
    StagedPredictions,
    assignments,
    ballot,
    film,
)
from learnscope.engine.studies.scenes.base import Scene
from learnscope.engine.studies.scenes.probe import scores_table

if TYPE_CHECKING:
    from learnscope.engine.studies.ensembles.study import Ensembles

VIEWS = {
    "members": N_("Members"),
    "contest": N_("Bagging or boosting"),
    "importance": N_("Importance"),
}
_COARSE, _FINE = 48, 200
# Trees on this many cells take a moment, so a first look at fewer members would only flicker.
_CELLS_BEFORE_A_LOOK = 60_000


@dataclass(frozen=True)
class Views:
    settings: "Ensembles"
    scene: Scene
    trial: Trial

    def run(self) -> Run:
        trial, view = self.trial, self.settings.view
        self.scene.locate(self.settings.query)
        growth, single = (yield from self._stream()), np.nan
        if trial.model.single:
            single = yield from single_error(trial.scene, trial.noise, trial.model.single)
        if view == "importance":
            rises = yield from importance.rises(trial.scene, growth, self._number(growth))
            plot, table = importance.shown(trial.scene, rises)
            # At its full height the plot has room for the name of every bar.
            yield lambda: replace(
                self._result(growth, single, [plot], [table]), layout=Layout.TABLES_BESIDE
            )
        elif view == "contest":
            rivals = {}
            for model in self._rivals():
                rivals[_(model.title)] = yield from grown(replace(trial, model=model))
                yield partial(self._show_contest, growth, single, dict(rivals))
        else:
            if not is_cached(film, self.scene, growth, _FINE):
                yield partial(self._show_roughly, single, growth)
            yield partial(
                self._show_members, growth, single, (yield from film(self.scene, growth, _FINE))
            )

    def _stream(self) -> Generator[Progress | LazyResult, None, Growth]:
        trial = self.trial
        if self.settings.view != "members":
            return grown(trial)
        unseen = _CELLS_BEFORE_A_LOOK // trial.rows.x.size * isinstance(trial.model.single, Tree)
        return shown_by(growing(trial), partial(self._show_roughly, np.nan), after=unseen)

    def _rivals(self) -> list[Ensemble]:
        base, members = self.trial.model.single, self.trial.model.size
        assert base is not None
        rivals: list[Ensemble] = [Bagging(base=base, members=members)]
        rivals += [AdaBoost(base=base, members=members)] if self.scene.classes else []
        rivals += [GradientBoosting(base=base, members=members)] if isinstance(base, Tree) else []
        # A forest takes bagging's place, so that the headline is of a curve that is drawn.
        return [self.trial.model if isinstance(self.trial.model, type(r)) else r for r in rivals]

    def _number(self, growth: Growth) -> int:
        return min(self.settings.shown or growth.count, growth.count)

    def _show_roughly(self, single: float, growth: Growth) -> Result:
        return self._show_members(growth, single, run_to_end(film(self.scene, growth, _COARSE)))

    def _show_members(self, growth: Growth, single: float, frames: StagedPredictions) -> Result:
        trial, scene, number = self.trial, self.scene, self._number(growth)
        probe = scene.locate(self.settings.query)
        votes = ballot(scene, growth, *probe.tolist())
        assignment = assignments(trial, scene, growth)(number - 1)
        step = Step(
            trial, scene, frames, number - 1, growth.committee.members[number - 1], assignment
        )
        shown = [
            step.plot(probe, scene.grab("probe", self.settings.query)),
            plots.at_step(plots.errors(trial, growth, single), number),
            plots.at_step(plots.votes(trial, votes), number),
        ]
        listed, prediction = [_members_table(trial, growth, votes)], votes.so_far[number - 1]
        if scene.classes:
            shares = votes.shares[number - 1]
            listed.append(scores_table(trial.model, scene.classes, shares, _("the probe")))
        at_probe = Value(
            "prediction",
            _("At the probe"),
            scene.classes[prediction] if scene.classes else prediction,
        )
        return self._result(growth, single, shown, listed, at_probe)

    def _show_contest(self, growth: Growth, single: float, rivals: Mapping[str, Growth]) -> Result:
        errors = [rival.errors for rival in rivals.values()]
        train, test = self.trial.error_names
        columns = [
            Column("model", _("Method"), list(rivals)),
            Column("members", _("Members"), [len(each) for each in errors]),
            Column("train_error", train, [each[-1, 0] for each in errors]),
            Column("test_error", test, [each[-1, 1] for each in errors]),
            Column(
                "least_test_error", _("Least on the way"), [each[:, 1].min() for each in errors]
            ),
        ]
        return self._result(
            growth,
            single,
            [plots.contest(self.trial, rivals)],
            [Table("contest", _("With all members"), columns)],
        )

    def _result(
        self, growth: Growth, single: float, shown: list[Plot], listed: list[Table], *more: Value
    ) -> Result:
        number, test_set = self._number(growth), self.trial.test_set
        train, test, out_of_bag = growth.errors[number - 1]
        bayes = test_set.bayes_error if test_set else None
        is_bagged = self.trial.model.has(Capability.OUT_OF_BAG)
        train_name, test_name = self.trial.error_names
        floor_name = _("Bayes error") if self.scene.classes else "σ²"
        values = [
            Value("members_used", _("Members"), number),
            Value(
                "test_error",
                test_name,
                test,
                help="" if test_set else _("There are no labelled points to test on."),
            ),
            Value("train_error", train_name, train),
            Value(
                "oob_error",
                _("Out of bag"),
                out_of_bag,
                headline=is_bagged,
                help=_("Each row is judged by the members that did not draw it."),
            ),
            Value(
                "single_error",
                _("One alone"),
                single,
                headline=not np.isnan(single),
                help=_("The test error of one base model fitted to all the training rows."),
            ),
            Value("bayes_error", floor_name, bayes, headline=bayes is not None),
            *more,
        ]
        notes = [*map(Note, growth.committee.notes), *self.scene.notes()]
        if growth.never_out and growth.count == self.trial.model.size:
            text = _("{count:,} rows were never out of bag, and have no part in that error.")
            notes.append(Note(text.format(count=growth.never_out)))
        return Result(values, shown, listed, notes)


@cached
def _members_table(trial: Trial, growth: Growth, votes: Ballot) -> Table:
    members, classes = growth.committee.members[: growth.count], trial.scene.classes
    names: list[Cell] = [member.name or number for number, member in enumerate(members, 1)]
    weight = _("Vote weight") if classes and trial.model.counts_votes else _("Weight")
    own = _("At the probe")
    if trial.corrects:
        weight = _("Learning rate")
        own = _("Favours at the probe") if classes else _("Correction at the probe")
    columns = [
        Column("member", _("Member"), names),
        Column("error", _(trial.model.error_label), np.array([member.error for member in members])),
        Column("weight", weight, np.array([member.weight for member in members])),
        Column("vote", own, [classes[k] for k in votes.own] if classes else votes.own),
        Column("test_error", _("Test error so far"), growth.errors[:, 1]),
    ]
    return Table("members", _("Members"), columns if trial.test_set else columns[:-1], _("Members"))
