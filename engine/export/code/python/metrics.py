"""The script of the Metrics tab: where the predictions come from, and their measures."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from learnscope.engine.core.i18n import _
from learnscope.engine.export.code.plan import Columns, Fit, Judge, Learner, Resample
from learnscope.engine.export.code.python import plots
from learnscope.engine.export.code.python.data import prepare
from learnscope.engine.export.code.python.expressions import TEXT
from learnscope.engine.export.code.python.fitting import prepared_rows
from learnscope.engine.export.code.python.models import Estimators
from learnscope.engine.export.code.python.resampling import resampled_rows
from learnscope.engine.export.code.python.rows import define_splits
from learnscope.engine.export.code.python.source import Source, no_equivalent, number
from learnscope.engine.studies.metrics.settings import OF_SCORES, MetricsSettings
from learnscope.engine.studies.metrics.simulated import simulated_numbers


class _Cases(NamedTuple):
    """What the script has: `actual`, and `predicted` or `scores` or both, or else a `matrix`."""

    classes: Sequence[Any] = ()
    positive: Any = None
    has_scores: bool = False
    threshold: float | None = None
    is_typed: bool = False


def write_metrics(out: Source, plan: Judge) -> None:
    settings = plan.settings
    match plan.cases:
        case Columns() as columns:
            cases = _columns(out, columns)
        case Fit() | Resample() as upstream:
            cases = _upstream(out, settings, upstream)
        case _:
            cases = _typed_or_simulated(out, settings)
    out.section("Measure the predictions")
    if cases.classes:
        _of_classes(out, settings, cases)
        return
    out.report("mae", "MAE", "metrics.mean_absolute_error(actual, predicted)")
    out.report("mse", "MSE", "metrics.mean_squared_error(actual, predicted)")
    out.report("rmse", "RMSE", "np.sqrt(mse)")
    out.report("r2", "R²", "metrics.r2_score(actual, predicted)")
    out.section("Draw them")
    plots.against_fitted(out, "actual", "predicted", "Actual")


def _typed_or_simulated(out: Source, settings: MetricsSettings) -> _Cases:
    out.section("The cases")
    if settings.source == "numbers":
        cases = simulated_numbers(settings.seed)
        out.add(f"actual = np.array({cases.actual.tolist()})")
        out.add(f"predicted = np.array({cases.predicted.tolist()})")
        return _Cases()
    if settings.source != "scores":
        rows = ", ".join(f"[{', '.join(map(number, row))}]" for row in settings.matrix)
        out.add(f"classes = {[*settings.classes]!r}", f"matrix = np.array([{rows}])")
        return _Cases(settings.classes, settings.classes[0], is_typed=True)
    positive, other = settings.classes[:2]
    out.add(
        f"is_positive = np.arange(10_000) < {round((settings.prevalence or 0.3) * 10_000)}",
        f"noise = np.random.default_rng({settings.seed}).standard_normal(10_000)",
        f"scores = expit(noise + {number(settings.separation)} * (is_positive - 0.5))",
        f"actual = np.where(is_positive, {positive!r}, {other!r})",
    )
    threshold = 0.5 if settings.threshold is None else settings.threshold
    return _Cases([positive, other], positive, True, threshold)


def _columns(out: Source, plan: Columns) -> _Cases:
    frame = prepare(out, plan.table)
    named = {"actual": plan.actual, "predicted": plan.predicted, "scores": plan.score}
    out.add(f"data = data.dropna(subset={[*filter(None, named.values())]!r})")
    out.add(*(f"{role} = data[{name!r}]" for role, name in named.items() if name))
    if not plan.classes:
        return _Cases()
    if plan.predicted:
        own, other = frame.columns[plan.actual], frame.columns[plan.predicted]
        if own.type is not other.type:
            raise no_equivalent(_("a text that stands for a number"))
        spellings = {name.casefold(): name for name in own.levels} if own.type is TEXT else {}
        unlike = (each for each in other.levels if each not in own.levels)
        if respelt := {k: spellings[k.casefold()] for k in unlike if k.casefold() in spellings}:
            out.add(f"predicted = predicted.replace({respelt!r})")
    positive = None if plan.positive is None else frame.value(plan.actual, plan.positive)
    classes = frame.values(plan.actual, plan.classes)
    return _Cases(classes, positive, bool(plan.score), plan.threshold)


def _upstream(out: Source, settings: MetricsSettings, plan: Fit | Resample) -> _Cases:
    sample, model = plan.sample, plan.learner.model
    has_scores = sample.positive is not None
    learner = replace(plan.learner, use=replace(plan.learner.use, needs_scores=has_scores))
    if isinstance(plan, Fit):
        estimators = _on_test_rows(out, plan, learner)
    else:
        estimators = _out_of_fold(out, plan, learner)
    roles, threshold = estimators.roles, settings.threshold
    threshold = model.threshold if threshold is None else threshold
    if has_scores and len(roles.classes) > 2 and model.threshold is not None:
        raise no_equivalent(_("a threshold among more than two classes"))
    if has_scores and settings.view in OF_SCORES:
        threshold = 0.5 if threshold is None else threshold
    elif len(roles.classes) != 2:
        threshold = None
    return _Cases(roles.classes, roles.positive, has_scores, threshold)


def _on_test_rows(out: Source, plan: Fit, learner: Learner) -> Estimators:
    estimators = Estimators(out, roles := prepared_rows(out, plan))
    out.section("Fit the model, and predict the test rows")
    estimators.define(learner, with_threshold=False)
    out.add(f"model.fit({roles.train}[predictors], {roles.y(roles.train)})")
    out.add(f"actual, predicted = {roles.y('test')}, model.predict(test[predictors])")
    if learner.use.needs_scores:
        out.add(f"scores = {estimators.scores(learner, 'model', 'test[predictors]')}")
    return estimators


def _out_of_fold(out: Source, plan: Resample, learner: Learner) -> Estimators:
    if plan.scheme.is_bootstrap:
        raise no_equivalent(_("the measures of out-of-bag predictions"))
    estimators = resampled_rows(out, plan)
    out.section("Predict each row by a fit that left it out")
    define_splits(out, estimators.roles, plan.scheme)
    estimators.define(learner, with_threshold=False)
    out.add(
        "fits = [(clone(model).fit(X.iloc[kept], y.iloc[kept]), held) for kept, held in splits]",
        "actual = np.concatenate([y.iloc[held] for fit, held in fits])",
        "predicted = np.concatenate([fit.predict(X.iloc[held]) for fit, held in fits])",
    )
    if learner.use.needs_scores:
        scores = estimators.scores(learner, "fit", "X.iloc[held]")
        out.add(f"scores = np.concatenate([{scores} for fit, held in fits])")
    return estimators


def _of_classes(out: Source, settings: MetricsSettings, cases: _Cases) -> None:
    positive = cases.positive
    classes = sorted(cases.classes, key=lambda each: each != positive)
    if cases.threshold is not None:
        rest = classes[1] if len(classes) == 2 else f"not {positive}"
        out.add(f"classes = {[positive, rest]!r}")
        pair = f"actual != {positive!r}, scores < {number(cases.threshold)}"
        out.add(f"matrix = metrics.confusion_matrix({pair}, labels=[False, True])")
    elif not cases.is_typed:
        out.add(f"classes = {classes!r}")
        out.add("matrix = metrics.confusion_matrix(actual, predicted, labels=classes)")
    if positive is not None and settings.prevalence is not None and settings.source != "scores":
        out.comment("Weigh the actual classes to the chosen prevalence.")
        out.add(
            f"prevalence = {number(settings.prevalence)}",
            "total, positives = matrix.sum(), matrix[0].sum()",
        )
        out.add("matrix = matrix * total * (1 - prevalence) / (total - positives)")
        out.add("matrix[0] *= prevalence * total / matrix[0].sum()")
    out.add("print(pd.DataFrame(matrix, classes, classes))")
    out.report("accuracy", "Accuracy", "matrix.trace() / matrix.sum()")
    out.add("hits, actuals, calls = matrix.diagonal(), matrix.sum(axis=1), matrix.sum(axis=0)")
    if positive is None:
        out.report("macro_sensitivity", "Macro sensitivity", "np.nanmean(hits / actuals)")
        out.report("macro_precision", "Macro precision", "np.nanmean(hits / calls)")
        out.report("macro_f1", "Macro F1", "np.nanmean(2 * hits / (actuals + calls))")
    else:
        out.report("sensitivity", "Sensitivity", "hits[0] / actuals[0]")
        out.report("specificity", "Specificity", "matrix[1:, 1:].sum() / actuals[1:].sum()")
        out.report("precision", "Precision", "hits[0] / calls[0]")
        out.report("f1", "F1", "2 * hits[0] / (actuals[0] + calls[0])")
    if cases.has_scores:
        out.report("auc", "AUC", f"metrics.roc_auc_score(actual == {positive!r}, scores)")
    out.section("Draw them")
    if cases.has_scores and settings.view in OF_SCORES:
        out.add(f"metrics.RocCurveDisplay.from_predictions(actual == {positive!r}, scores)")
    else:
        out.add(
            'metrics.ConfusionMatrixDisplay(matrix, display_labels=classes).plot(values_format="g")'
        )
    out.show()
