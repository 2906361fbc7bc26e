"""From a tab's settings and data to the plan of its script."""

from dataclasses import replace
from itertools import islice
from typing import Any

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.data.formulas.parsing import right_side
from learnscope.engine.data.guards import is_table
from learnscope.engine.data.rows import Predictor
from learnscope.engine.data.simulated.curve import NoisyCurve
from learnscope.engine.data.simulated.plane import Plane
from learnscope.engine.data.source import Source
from learnscope.engine.evaluation.measures import measures_for
from learnscope.engine.evaluation.statistic import statistic_of, usual_statistic
from learnscope.engine.evaluation.tuning import grid_for
from learnscope.engine.export.code import plan
from learnscope.engine.export.code.samples import (
    holdout_of,
    simulated_sample,
    table_sample,
    with_unseen_levels,
)
from learnscope.engine.export.code.tables import DataFiles
from learnscope.engine.models.base import Model
from learnscope.engine.models.capabilities import Capability
from learnscope.engine.models.code import Use
from learnscope.engine.models.grid import Grid
from learnscope.engine.project.project import Project
from learnscope.engine.studies.base import UpstreamStudy
from learnscope.engine.studies.bias_variance.study import BiasVariance
from learnscope.engine.studies.common.refitting import scheme_for, within_rows
from learnscope.engine.studies.data.study import DataStudy
from learnscope.engine.studies.ensembles.study import Ensembles
from learnscope.engine.studies.formula import own_predictors, shared_rows
from learnscope.engine.studies.knn.study import KnnStudy
from learnscope.engine.studies.metrics.binary import BinaryAnalysis
from learnscope.engine.studies.metrics.cases import MulticlassCases, NumericCases
from learnscope.engine.studies.metrics.columns import find_columns, from_columns
from learnscope.engine.studies.metrics.study import Metrics
from learnscope.engine.studies.metrics.upstream import shows_test_rows
from learnscope.engine.studies.regression.analysis import gives_odds, problem_for
from learnscope.engine.studies.regression.study import Regression
from learnscope.engine.studies.resampling.rivals import entries_of
from learnscope.engine.studies.resampling.runs import ResamplingRuns
from learnscope.engine.studies.resampling.study import Resampling
from learnscope.engine.studies.resampling.tuning_runs import path_grid
from learnscope.engine.studies.scenes.factory import scene_of
from learnscope.engine.studies.scenes.table import choose_axes

_SPLITS_CHECKED = 1_000


def plan_for(project: Project, files: DataFiles) -> plan.Plan:
    """The plan of the current tab."""
    study, data = project.study, project.tab.input
    study.check_view(data)
    match study:
        case Regression() | KnnStudy() | Ensembles():
            return _fit(study, data, files)
        case Resampling() if study.view == "statistic" and is_table(data):
            expression = statistic_of(study.statistic or usual_statistic(data), data).expression
            table = files.table(data, [*expression.columns.values(), *filter(None, [data.group])])
            return plan.Statistic(table, expression, study.samples, study.level, study.seed)
        case Resampling():
            return _resample(study, data, files)
        case BiasVariance():
            return _decompose(study)
        case Metrics():
            return plan.Judge(study, _cases(study, data, files))
        case DataStudy() if is_table(data):
            table = files.table(data, data.typed.by_name)
            return plan.Describe(
                study.view, table, *study.plotted(data), study.matrix_columns(data)
            )
    raise InputError(_("This tab has no script."))


def _sample(study: Any, data: Source, files: DataFiles, with_test: bool = False) -> plan.Sample:
    if is_table(data):
        sample = table_sample(data, study.predicts_classes(data), files, with_test)
        return sample if study.model.has(Capability.EXPOSURE) else replace(sample, exposure="")
    assert isinstance(data, Plane | NoisyCurve)
    scene = scene_of(data, study.seed, irrelevant=getattr(study, "irrelevant", 0))
    return simulated_sample(data, scene.training, study.seed, files)


def _learner(model: Model, sample: plan.Sample, rows: int, seed: int) -> plan.Learner:
    predictors, formula = sample.predictors, None
    if model.formula:
        formula = right_side(model.formula, [each.name for each in predictors])
    classes = 2 if sample.is_one_against_rest else len(sample.classes)
    use = Use(predictors, classes, rows, seed, needs_scores=model.threshold is not None)
    return plan.Learner(model, use, formula, model.full_name)


def _fit(study: Regression | KnnStudy | Ensembles, data: Source, files: DataFiles) -> plan.Fit:
    model, holdout = study.model, None
    is_complete = model.has(Capability.CONTINGENCY_TABLE)
    if isinstance(study, Ensembles):
        if study.label_noise and data.has_classes:
            raise InputError(_("A script has no label noise. Set it to 0."), "label_noise")
        if (used := study.members_used(model.member_count)) < model.member_count:
            if not model.path.field:
                raise InputError(_("A script has all the voters. Show them all."), "shown")
            model = model.at(used)
    if isinstance(study, Regression) and is_table(data):
        problem_for(data, model, study.holdout, study.seed)  # refuses what the tab refuses
    sample = _sample(study, data, files, with_test=not is_complete)
    if is_table(data) and not is_complete:
        holdout = holdout_of(data, bool(sample.classes), study.holdout, study.seed)
        sample = with_unseen_levels(sample, [holdout.train] if holdout else [])
    if isinstance(study, Regression) and gives_odds(model) and sample.positive:
        sample = replace(sample, is_one_against_rest=len(sample.classes) > 2)
    rows = len(holdout.train if holdout else sample.rows)
    model.check(rows)
    places = choose_axes(data, getattr(study, "x", ""), getattr(study, "y", ""))
    return plan.Fit(
        {Regression: "regression", KnnStudy: "knn", Ensembles: "ensembles"}[type(study)],
        study.view,
        sample,
        _learner(model, sample, rows, study.seed),
        holdout,
        not is_complete and data.has_test_rows(study.holdout),
        tuple(sample.predictors[place].name for place in places[: 2 if sample.classes else 1]),
    )


def _resample(study: Resampling, data: Source, files: DataFiles) -> plan.Resample:
    own = data = data.without_test_table()
    others = study.rivals_on(data) if study.view == "compare" else ()
    if is_table(data):
        data = shared_rows(data, [each.model for each in others])
    setup = ResamplingRuns(study, data).setup
    scheme, sample = setup.scheme, _sample(study, data, files)
    splits = islice(scheme.splits(sample.rows), _SPLITS_CHECKED)
    sample = with_unseen_levels(sample, (split.train for split in splits))
    size = scheme.min_training_size(len(sample.rows))

    def learner(model: Model) -> plan.Learner:
        names = own_predictors(model, own)
        read = tuple(each for each in sample.predictors if each.name in names or data is own)
        return _learner(model, replace(sample, predictors=read), size, study.seed)

    def cells(grid: Grid) -> tuple[plan.Learner, ...]:
        return tuple(replace(learner(grid.model_at(n)), cell=c) for n, c in enumerate(grid.cells))

    grid: tuple[plan.Learner, ...] = ()
    if study.view == "tune" or (study.view == "nested" and study.grid):
        grid = cells(grid_for(setup.data, study.model, study.grid, scheme))
    elif study.view in ("choose", "nested"):
        grid = cells(path_grid(study.model, setup))
    rivals = tuple(
        replace(
            learner(each.model),
            name=each.title,
            tuning=each.tuning,
            grid=cells(grid_for(setup.data, each.model, each.grid, scheme)) if each.tuning else (),
        )
        for each in (entries_of(study.model, others, own, setup) if study.view == "compare" else ())
    )
    return plan.Resample(
        study.view, sample, learner(study.model), scheme, setup.measure.name, grid, rivals
    )


def _decompose(study: BiasVariance) -> plan.Decompose:
    steps = study.model.checked([*study.complexities, study.model.complexity], study.n, "model")
    use = Use((Predictor("x"),), 0, study.n, study.seed)
    learners = (
        plan.Learner(study.model.at(step), use, None, study.model.name_at(step), {field: step})
        for step in sorted(steps)
        for field in [study.model.path.field or "step"]
    )
    repeats = min(study.shown or study.repeats, study.repeats)
    return plan.Decompose(replace(study, repeats=repeats), tuple(learners))


def _cases(
    study: Metrics, data: Source, files: DataFiles
) -> plan.Fit | plan.Resample | plan.Columns | None:
    if study.moved:
        raise InputError(_("A script has no moved points. Put them back first."), "moved")
    if isinstance(data, UpstreamStudy):
        return _upstream(data, study.rows == "training", files)
    if study.source != "columns" or not is_table(data):
        return None
    if not (columns := find_columns(data, study.actual, study.predicted, study.score)):
        return None
    cases = from_columns(data, columns)
    names = [
        each.name if each else "" for each in (columns.actual, columns.predicted, columns.score)
    ]
    table = files.table(data, [*filter(None, names)])
    if isinstance(cases, NumericCases):
        return plan.Columns(table, names[0], names[1], names[2], (), None)
    if isinstance(cases, MulticlassCases):
        return plan.Columns(table, names[0], names[1], names[2], cases.classes, None)
    analysis = BinaryAnalysis(study, cases, study.prevalence)
    threshold = float(analysis.threshold) if analysis.by_threshold else None
    positive = cases.classes[cases.positive]
    return plan.Columns(table, names[0], names[1], names[2], cases.classes, positive, threshold)


def _upstream(
    upstream: UpstreamStudy, on_training_rows: bool, files: DataFiles
) -> plan.Fit | plan.Resample:
    """A fit with its test rows, or else out-of-fold predictions."""
    study, data = upstream.study, upstream.data
    if isinstance(study, Resampling):
        return _resample(replace(study, view="estimate"), data, files)
    assert isinstance(study, Regression | KnnStudy | Ensembles)
    fit = _fit(study, data, files)
    is_tested = shows_test_rows(upstream) and not (on_training_rows and fit.sample.classes)
    if is_tested or not (recipe := upstream.study.refit_recipe(data)):
        return fit
    scheme = scheme_for(recipe.data, recipe.seed)
    model = within_rows(fit.learner.model, scheme.min_training_size(len(recipe.data)))
    sample = (
        replace(fit.sample, rows=fit.sample.rows.take(fit.holdout.train))
        if fit.holdout
        else fit.sample
    )
    sample = with_unseen_levels(sample, (split.train for split in scheme.splits(sample.rows)))
    measure = next(iter(measures_for(bool(sample.classes))))
    learner = replace(fit.learner, model=model)
    return plan.Resample("estimate", sample, learner, scheme, measure, holdout=fit.holdout)
