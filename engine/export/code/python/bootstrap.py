"""The scripts that draw bootstrap samples, with Learnscope's own draws."""

from learnscope.engine.core.i18n import _
from learnscope.engine.evaluation.measures import measures_for
from learnscope.engine.export.code.plan import Resample, Statistic
from learnscope.engine.export.code.python.data import prepare, training_rows
from learnscope.engine.export.code.python.models import Estimators
from learnscope.engine.export.code.python.source import Source, no_equivalent, number

_LOSSES = {
    "error_rate": ("1.0 * (actual != predicted)", "{}"),
    "accuracy": ("1.0 * (actual != predicted)", "1 - ({})"),
    "mse": ("(actual - predicted) ** 2", "{}"),
    "rmse": ("(actual - predicted) ** 2", "np.sqrt({})"),
    "mae": ("abs(actual - predicted)", "{}"),
}
"""Each measure's loss for a row, and how it follows from the mean loss."""


def _define_resample(out: Source, count: str, groups: str, seed: int) -> None:
    out.add(f"rng = np.random.default_rng([{seed}, 5])")
    if not groups:
        out.define("resample()", f"return (rng.random({count}) * {count}).astype(int)")
        return
    out.add(f"groups = np.unique({groups}, return_inverse=True)[1]")
    out.define(
        "resample()",
        "count = groups.max() + 1",
        "drawn = (rng.random(count) * count).astype(int)",
        "return np.concatenate([np.flatnonzero(groups == group) for group in drawn])",
    )


def bootstrap_error(out: Source, plan: Resample, estimators: Estimators) -> None:
    label, scheme = measures_for(bool(plan.sample.classes))[plan.measure], plan.scheme
    if plan.measure not in _LOSSES:
        raise no_equivalent(_("the bootstrap of {measure}").format(measure=_(label)))
    loss, from_loss = _LOSSES[plan.measure]
    out.section("Fit to each bootstrap sample, and find the loss of every row")
    estimators.define(plan.learner)
    groups = "" if plan.sample.rows.groups is None else estimators.roles.groups("data")
    _define_resample(out, "len(y)", groups, scheme.seed)
    out.define("loss(actual, predicted)", f"return {loss}")
    out.add(
        "y, losses, left_out = y.to_numpy(), [], []",
        f"for _ in range({scheme.samples}):",
        "    rows = np.sort(resample())",
        "    losses.append(loss(y, model.fit(X.iloc[rows], y[rows]).predict(X)))",
        "    left_out.append(~np.isin(range(len(y)), rows))",
        "oob_losses = pd.DataFrame(losses).where(np.array(left_out))",
    )
    out.section("Estimate the error")
    out.add("fitted = model.fit(X, y).predict(X)")
    out.add("apparent, oob = loss(y, fitted).mean(), oob_losses.mean().mean()")
    mean_loss = "oob" if scheme.method == "oob" else "0.368 * apparent + 0.632 * oob"
    if scheme.method == ".632+":
        out.add("chance = np.mean([loss(value, fitted).mean() for value in y])")
        out.add("excess = max(min(oob, chance) - apparent, 0)")
        out.add("rate = excess and excess / (chance - apparent)")
        out.add("correction = excess * 0.368 * 0.632 * rate / (1 - 0.368 * rate)")
        mean_loss += " + correction"
    elif scheme.method == "han-kamber":
        mean_loss = "(0.632 * oob_losses.mean(axis=1) + 0.368 * np.mean(losses, axis=1)).mean()"
    out.report("estimate", label, from_loss.format(mean_loss))
    out.report("training", "On training rows", from_loss.format("apparent"))
    out.section("Draw each sample's score on the rows that it left out")
    out.add(f"plt.hist({from_loss.format('oob_losses.mean(axis=1)')})")
    out.show(label, "Samples")


def write_statistic(out: Source, plan: Statistic) -> None:
    source, frame = plan.table.source, prepare(out, plan.table)
    training_rows(out, plan.table)
    if source.group_copies:
        raise no_equivalent(_("groups that are joined by copies of a row"))
    groups = ""
    if name := source.group:
        out.add(f"data = data.dropna(subset=[{name!r}])")
        levels = frame.values(name, source.typed.by_name[name].levels or ())
        groups = (
            f"pd.Categorical(data[{name!r}], {levels!r}).codes" if levels else f"data[{name!r}]"
        )
    code = frame.translator(plan.expression.columns, "rows")(plan.expression.tree)
    out.section("Work out the statistic on each resample")
    _define_resample(out, "len(data)", groups, plan.seed)
    out.define("statistic(rows)", f"return {code.text}")
    resamples = f"data.iloc[resample()].reset_index(drop=True)) for _ in range({plan.samples})"
    out.add(f"replicates = pd.Series([statistic({resamples}], dtype=float)")
    out.add("replicates = replicates[np.isfinite(replicates)]")
    out.report("estimate", "Estimate", "statistic(data)")
    out.report("standard_error", "Bootstrap SE", "replicates.std()")
    tails = ", ".join(number(round((1 + side * plan.level) / 2, 12)) for side in (-1, 1))
    out.add(f"low, high = np.quantile(replicates, [{tails}], method='weibull')")
    out.add(f'print(f"{100 * plan.level:g}% percentile interval: {{low:.6g}} to {{high:.6g}}")')
    out.section("Draw the replicates")
    out.add('plt.hist(replicates, bins="auto")', 'plt.axvline(estimate, color="C1")')
    out.show(plan.expression.text, "Resamples")
