"""The scripts of the Resampling tab: estimates, tuning, comparisons and the bootstrap."""

from dataclasses import replace
from itertools import islice

import numpy as np

from learnscope.engine.core.i18n import _
from learnscope.engine.evaluation.measures import MEAN_LOSSES, measures_for
from learnscope.engine.export.code.plan import Learner, Resample
from learnscope.engine.export.code.python.bootstrap import bootstrap_error
from learnscope.engine.export.code.python.models import Estimators, define_candidates
from learnscope.engine.export.code.python.rows import Roles, define_splits, take_rows
from learnscope.engine.export.code.python.source import Source, no_equivalent
from learnscope.engine.models.code import Line

_FUNCTIONS = {
    "error_rate": "metrics.zero_one_loss",
    "accuracy": "metrics.accuracy_score",
    "balanced_accuracy": "metrics.balanced_accuracy_score",
    "kappa": "metrics.cohen_kappa_score",
    "mcc": "metrics.matthews_corrcoef",
    "mse": "metrics.mean_squared_error",
    "rmse": "metrics.root_mean_squared_error",
    "mae": "metrics.mean_absolute_error",
    "r2": "metrics.r2_score",
    "rae": "(lambda y, fit: np.mean(abs(y - fit)) / np.mean(abs(y - y.mean())))",
    "rse": "(lambda y, fit: 1 - metrics.r2_score(y, fit))",
    "rrse": "(lambda y, fit: np.sqrt(1 - metrics.r2_score(y, fit)))",
}
_OF_A_CLASS = {"sensitivity": "recall", "precision": "precision", "f1": "f1"}
_OF_THE_OTHER = {"specificity": "recall", "npv": "precision"}
_OF_SCORES = ("auc", "average_precision", "log_loss")
_LOSSES = ("error_rate", "log_loss", "mse", "rmse", "mae", "rae", "rse", "rrse")
_SPLITS_CHECKED = 1_000


def write_resampling(out: Source, plan: Resample) -> None:
    if plan.view == "judge":
        raise no_equivalent(_("Judge the methods"))
    estimators = resampled_rows(out, plan)
    if plan.scheme.is_bootstrap:
        if plan.view != "estimate":
            raise no_equivalent(_("choosing among models by the bootstrap"))
        bootstrap_error(out, plan, estimators)
        return
    out.section("Split the rows, and choose the measure")
    define_splits(out, estimators.roles, plan.scheme)
    out.add(f"scorer = {_scorer(plan, estimators.roles)}")
    if _is_pooled(plan):
        _pooled(out, plan, estimators)
        return
    views = {"estimate": _estimate, "learning": _learning, "compare": _compare, "nested": _nested}
    views.get(plan.view, _tune)(out, plan, estimators)


def resampled_rows(out: Source, plan: Resample) -> Estimators:
    """Leave the predictors in X and the response in y."""
    roles = take_rows(out, plan.sample, plan.scheme.seed, plan.holdout, with_test=False)
    if plan.holdout:
        out.add("train = train.sort_index()")
    out.add(f"X, y = {roles.train}[predictors], {roles.y(roles.train)}")
    return Estimators(out, roles, fills=True)


def _label(plan: Resample) -> str:
    return measures_for(bool(plan.sample.classes))[plan.measure]


def _sign(plan: Resample) -> str:
    """scikit-learn negates a loss, so that more is always better."""
    return "-" * (plan.measure in _LOSSES)


def _for_measure(plan: Resample, learner: Learner) -> Learner:
    needs_scores = learner.use.needs_scores or plan.measure in _OF_SCORES
    return replace(learner, use=replace(learner.use, needs_scores=needs_scores))


def _metric(plan: Resample, roles: Roles) -> tuple[str, str]:
    """The function of actual and predicted values, and any further arguments."""
    name, classes, positive = plan.measure, roles.classes, roles.positive
    if name in _FUNCTIONS:
        return _FUNCTIONS[name], ""
    if name == "log_loss" and plan.learner.model.has_probabilities:
        return "metrics.log_loss", f", labels={sorted(classes)!r}"
    if name in _OF_A_CLASS or (name in _OF_THE_OTHER and len(classes) == 2):
        labels = [each for each in classes if (each == positive) == (name in _OF_A_CLASS)]
        options = f", labels={labels or classes!r}, average='macro'"
        options += ", pos_label=None, zero_division=np.nan"
        return f"metrics.{(_OF_A_CLASS | _OF_THE_OTHER)[name]}_score", options
    if name == "auc" and len(classes) == 2:
        return "metrics.roc_auc_score", ""
    if name == "auc" and positive is None and plan.learner.model.has_probabilities:
        return "metrics.roc_auc_score", ", multi_class='ovr'"
    if name == "average_precision" and len(classes) == 2:
        return "metrics.average_precision_score", f", pos_label={positive!r}"
    raise no_equivalent(
        _("{measure} of this model and these classes").format(measure=_(_label(plan)))
    )


def _scorer(plan: Resample, roles: Roles) -> str:
    function, options = _metric(plan, roles)
    if plan.measure in _OF_SCORES:
        options += ", response_method=('predict_proba', 'decision_function')"
    return (
        f"metrics.make_scorer({function}{options}{', greater_is_better=False' * bool(_sign(plan))})"
    )


def _is_pooled(plan: Resample) -> bool:
    """Whether some split has too few different responses to have the measure."""
    rows = plan.sample.rows
    if plan.measure in MEAN_LOSSES:
        return plan.measure == "rmse" and plan.scheme.leaves_one_row_out(rows)
    splits = islice(plan.scheme.splits(rows), _SPLITS_CHECKED)
    return any(len(np.unique(rows.y[s.test])) < max(len(rows.classes), 2) for s in splits)


def _pooled(out: Source, plan: Resample, estimators: Estimators) -> None:
    is_partition = plan.scheme.method in ("loo", "kfold", "stratified")
    needs_scores, classes = plan.measure in _OF_SCORES, len(plan.sample.classes)
    has_single_rows = plan.scheme.leaves_one_row_out(plan.sample.rows)
    is_certain = has_single_rows or (plan.measure == "auc" and classes == 2)
    if plan.view != "estimate" or not (is_partition and is_certain):
        raise no_equivalent(_("a measure that some of the splits cannot have"))
    out.section("Some splits cannot have this measure, so pool their predictions")
    learner, roles = _for_measure(plan, plan.learner), estimators.roles
    estimators.define(learner)
    method = "predict_proba" if learner.model.has_probabilities else "decision_function"
    options = f", method={method!r}" * needs_scores
    predicted = f"cross_val_predict(model, X, y, cv=splits{options})"
    if needs_scores and classes == 2:
        place = sorted(roles.classes).index(roles.positive) if plan.measure != "auc" else 1
        predicted = (
            f"{predicted}[:, {place}]"
            if learner.model.has_probabilities
            else "-" * (not place) + predicted
        )
    function, options = _metric(plan, roles)
    out.add(f"predicted = {predicted}")
    out.report("estimate", _label(plan), f"{function}(y, predicted{options})")
    out.add(
        "pd.Series(np.ravel(predicted)).value_counts().plot.bar()"
        if classes and not needs_scores
        else "plt.hist(predicted)"
    )
    out.show("Out-of-fold prediction", "Rows")


def _scores(plan: Resample, model: str) -> str:
    return f"{_sign(plan)}cross_val_score({model}, X, y, cv=splits, scoring=scorer)"


def _report_scores(out: Source, plan: Resample, model: str) -> None:
    if plan.measure in (*_OF_A_CLASS, *_OF_THE_OTHER, "mcc", "kappa"):
        out.comment(
            "If a split's score is undefined, Learnscope pools all the predictions instead."
        )
    out.add(f"scores = {_scores(plan, model)}")
    out.report("estimate", _label(plan), "scores.mean()")
    if plan.scheme.count(len(plan.sample.rows)) > 1:
        out.report("sd", "SD over splits", "scores.std(ddof=1)")
    out.section("Draw each split's score")
    out.add('plt.plot(range(1, len(scores) + 1), scores, "o")', 'plt.axhline(estimate, color="C1")')
    out.show("Split", _label(plan))


def _estimate(out: Source, plan: Resample, estimators: Estimators) -> None:
    out.section("Fit to each split, and score the rows that it left out")
    estimators.define(_for_measure(plan, plan.learner))
    _report_scores(out, plan, "model")


def _candidates(
    plan: Resample, estimators: Estimators, grid: tuple[Learner, ...], name: str
) -> None:
    lines = [estimators.line(_for_measure(plan, each)) for each in grid]
    define_candidates(estimators.out, name, grid, lines)


def _tune(out: Source, plan: Resample, estimators: Estimators) -> None:
    out.section("Score every candidate on the same splits")
    _candidates(plan, estimators, plan.grid, "candidates")
    out.add(f"scores = [{_scores(plan, 'model')}.mean() for model in candidates.values()]")
    out.add("curve = pd.Series(scores, [*map(str, candidates)])")
    best = "min" if _sign(plan) else "max"
    out.comment("Of equally good candidates this names the first, and Learnscope the simplest.")
    out.add(f'print("Best:", curve.idx{best}())')
    out.comment("The best of many scores is optimistic. Nested cross-validation is not.")
    out.report("best_estimate", f"{_label(plan)} at the best", f"curve.{best}()")
    out.section("Draw the scores")
    out.add('curve.plot(marker="o")')
    out.show(", ".join(plan.grid[0].cell), _label(plan))


def _search(plan: Resample, name: str) -> str:
    """The estimator that tunes itself on folds of its own training rows."""
    rows = plan.sample.rows
    if not rows.are_independent:
        raise no_equivalent(_("nested tuning with groups or times"))
    inner = plan.scheme.inner(rows)
    kind = "Stratified" * inner.stratifies(rows)
    folds = f"{kind}KFold({inner.folds}, shuffle=True, random_state={inner.seed})"
    first = f'Pipeline([("model", next(iter({name}.values())))])'
    return f'GridSearchCV({first}, {{"model": list({name}.values())}}, scoring=scorer, cv={folds})'


_FIRST_OF_EQUALS = (
    "Of equally good candidates scikit-learn takes the first, and Learnscope the simplest."
)


def _nested(out: Source, plan: Resample, estimators: Estimators) -> None:
    out.section("Tune inside each split, and score the rows that the tuning never saw")
    _candidates(plan, estimators, plan.grid, "candidates")
    out.comment(_FIRST_OF_EQUALS)
    out.add(f"search = {_search(plan, 'candidates')}")
    _report_scores(out, plan, "search")


def _compare(out: Source, plan: Resample, estimators: Estimators) -> None:
    out.section("Score every model on the same splits")
    out.add("models = {}")
    for place, rival in enumerate(plan.rivals):
        if rival.tuning == "simplest":
            raise no_equivalent(_("tuning by the one-standard-error rule"))
        if rival.grid:
            _candidates(plan, estimators, rival.grid, "candidates")
            out.comment(_FIRST_OF_EQUALS)
            line = Line(_search(plan, "candidates"))
        else:
            out.take(line := estimators.line(_for_measure(plan, rival)))
        is_repeated = rival.name in (each.name for each in plan.rivals[:place])
        out.add(f"models[{rival.name + f' ({place + 1})' * is_repeated!r}] = {line}")
    out.add(
        f"each = {{name: {_scores(plan, 'model')} for name, model in models.items()}}",
        "scores = pd.DataFrame(each)",
    )
    out.add(f"leaderboard = scores.mean().sort_values({'' if _sign(plan) else 'ascending=False'})")
    out.add("print(leaderboard)")
    out.report("estimate", f"{_label(plan)} of the best", "leaderboard.iloc[0]")
    out.section("Draw each model's scores")
    out.add(
        'scores[leaderboard.index[::-1]].plot.box(orientation="horizontal")', "plt.tight_layout()"
    )
    out.show(_label(plan), "")


def _learning(out: Source, plan: Resample, estimators: Estimators) -> None:
    out.section("Fit to ever more of each split's training rows")
    estimators.define(_for_measure(plan, plan.learner))
    out.comment("The smaller training sets are not those that Learnscope draws.")
    options = f"cv=splits, scoring=scorer, shuffle=True, random_state={plan.scheme.seed}"
    out.add(f"sizes, trained, tested = learning_curve(model, X, y, {options})")
    out.report("estimate", f"{_label(plan)} with most rows", f"{_sign(plan)}tested[-1].mean()")
    out.section("Draw the curves")
    for name, label in (("trained", "Training rows"), ("tested", "Test rows")):
        out.add(f'plt.plot(sizes, {_sign(plan)}{name}.mean(axis=1), "o-", label={label!r})')
    out.add("plt.legend()")
    out.show("Training rows", _label(plan))
