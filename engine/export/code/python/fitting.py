"""The script of one fit: by statsmodels where the tab gives tests, and else by scikit-learn."""

from collections.abc import Callable
from dataclasses import replace

from learnscope.engine.export.code.plan import Fit, Simulation
from learnscope.engine.export.code.python import plots
from learnscope.engine.export.code.python.formulas import FormulaWriter
from learnscope.engine.export.code.python.models import Estimators
from learnscope.engine.export.code.python.rows import Roles, take_rows
from learnscope.engine.export.code.python.source import Source, number
from learnscope.engine.models.capabilities import Capability
from learnscope.engine.models.code import Line

Predict = Callable[[str], str]
"""From the name of a data frame to the code that predicts its rows."""


def write_fit(out: Source, plan: Fit) -> None:
    roles, learner = prepared_rows(out, plan), plan.learner
    out.section("Fit the model")
    if learner.model.has(Capability.CONTINGENCY_TABLE):
        _log_linear(out, plan, roles)
        return
    if (
        learner.model.has(Capability.INFERENCE)
        and plan.study == "regression"
        and learner.use.classes < 3
    ):
        roles, predict = _with_inference(out, plan, roles, learner.model.in_python(learner.use))
    else:
        Estimators(out, roles).define(learner)
        out.add(f"model.fit({roles.train}[predictors], {roles.y(roles.train)})")
        _coefficients(out, plan, roles)

        def predict(rows: str) -> str:
            return f"model.predict({rows}[predictors])"

    out.section("Measure it")
    parts = [("train_error", "Training", roles.train), ("test_error", "Test", "test")]
    for name, which, rows in parts[: 1 + plan.has_test_rows]:
        if rows == "test" and isinstance(plan.sample.data, Simulation):
            out.comment(
                "Learnscope takes the whole population, so its test error differs a little."
            )
        if plan.sample.classes:
            out.report(name, f"{which} error", f"np.mean({predict(rows)} != {roles.y(rows)})")
        else:
            out.report(name, f"{which} MSE", f"np.mean(({predict(rows)} - {roles.y(rows)}) ** 2)")
    if plan.study == "regression" and not (
        plan.sample.classes or learner.model.has(Capability.INFERENCE)
    ):
        out.report("r2", "R²", f"1 - train_error / np.var({roles.y(roles.train)})")
    plots.draw_fit(out, plan, roles, predict)


def prepared_rows(out: Source, plan: Fit) -> Roles:
    """The training and any test rows, with their gaps filled."""
    sample = plan.sample
    roles = take_rows(out, sample, plan.learner.use.seed, plan.holdout, plan.has_test_rows)
    if sample.imputed:
        out.add(f"gaps = FillGaps().fit({roles.train}[predictors])")
        for rows in (roles.train, "test")[: 1 + plan.has_test_rows]:
            out.add(f"{rows}[predictors] = gaps.transform({rows}[predictors])")
    return roles


def _with_inference(out: Source, plan: Fit, roles: Roles, line: Line) -> tuple[Roles, Predict]:
    sample, train, family = plan.sample, roles.train, line.with_inference
    writer = FormulaWriter(out, roles.frame)
    left, right = writer.column(sample.response), writer.right_side(plan.learner, line)
    threshold, exposure = plan.learner.model.threshold, sample.exposure
    if line.degree > 1:
        out.comment("These coefficients are of orthogonal polynomials. The fit is Learnscope's.")
    if family == "binomial":
        roles = replace(roles, sample=replace(sample, is_one_against_rest=True))
        positive = roles.frame.value(sample.response, sample.positive or "")
        left = f"{writer.builtin('I')}(1 * ({left} == {positive!r}))"
    arguments = f"{f'{left} ~ {right}'!r}, {train}"
    if family in ("binomial", "poisson"):
        arguments += f", family=sm.families.{family.title()}()"
        arguments += f", exposure={train}[{exposure!r}]" * bool(exposure)
    function = "ols" if family == "ols" else "glm"
    out.add(f"model = smf.{function}({arguments}).fit()", "print(model.summary())")
    if family == "ols":
        out.report("r2", "R²", "model.rsquared")
        out.report("sigma", "Residual SE", "np.sqrt(model.scale)")
        out.comment("Learnscope, like R, counts σ as a parameter. statsmodels does not.")
        out.report("aic", "AIC", "model.aic + 2")
    else:
        out.report("deviance", "Deviance", "model.deviance")
        out.report("aic", "AIC", "model.aic")

    def predict(rows: str) -> str:
        if family == "binomial":
            return f"(model.predict({rows}) >= {number(0.5 if threshold is None else threshold)})"
        return f"model.predict({rows}{f', exposure={rows}[{exposure!r}]' * bool(exposure)})"

    return roles, predict


def _log_linear(out: Source, plan: Fit, roles: Roles) -> None:
    sample, learner, writer = plan.sample, plan.learner, FormulaWriter(out, roles.frame)
    factors = [each.name for each in sample.predictors] + [sample.response] * bool(sample.classes)
    count = sample.response
    while count in factors:
        count = "count" if count == sample.response else f"{count}_"
    out.add(f"factors = {factors!r}", 'data[factors] = data[factors].astype("category")')
    total = ".size()" if sample.classes else f"[{sample.response!r}].sum()"
    out.add(f"cells = data.groupby(factors, observed=False){total}.reset_index(name={count!r})")
    order, added = (
        learner.model.in_python(learner.use).degree,
        " + ".join(map(writer.column, factors)),
    )
    asked = learner.formula.terms if learner.formula else ()
    terms = [f"({added}) ** {order}" if order > 1 else added]
    terms += [
        "*".join(writer.column(a.columns[0]) for a in term) for term in asked if len(term) > 1
    ]
    formula = f"{writer.column(count)} ~ {' + '.join(terms)}"
    out.add(f"model = smf.glm({formula!r}, cells, family=sm.families.Poisson()).fit()")
    out.add("print(model.summary())")
    out.report("deviance", "Deviance", "model.deviance")
    out.report("aic", "AIC", "model.aic")
    out.section("Draw the fit")
    plots.against_fitted(out, f"cells[{count!r}]", "model.fittedvalues", count)


def _coefficients(out: Source, plan: Fit, roles: Roles) -> None:
    """Those of a model that has them, in the columns' own units, from its predictions."""
    model, use = plan.learner.model, plan.learner.use
    if not model.has(Capability.COEFFICIENTS) or plan.study != "regression":
        return
    line = Estimators(out, roles).line(plan.learner)
    if model.formula or model.in_python(use).degree != 1 or line.code.startswith("Dummy"):
        return
    x = f"{roles.train}[predictors]"
    names = f"model[0].transform({x}).columns" if use.has_categories else "predictors"
    steps = [step.code.partition("(")[0] for step in line.steps]
    slopes = f"{'model[-1]' if steps else 'model'}.coef_"
    if "PCA" in steps:
        slopes += ' @ model["pca"].components_'
    if "StandardScaler" in steps:
        slopes += ' / model["standardscaler"].scale_'
    if use.classes:
        first = sorted(roles.classes).index(roles.classes[0])
        out.comment("The slopes of each class's log odds against the first.")
        out.add(f"slopes = {slopes}")
        out.add(f"print(pd.DataFrame(slopes - slopes[{first}], model.classes_, {names}))")
        y = roles.y(roles.train)
        loss = f"metrics.log_loss({y}, model.predict_proba({x}), normalize=False)"
        out.report("deviance", "Deviance", f"2 * {loss}")
        return
    out.add(f"coefficients = pd.Series(np.ravel({slopes}), {names})", "print(coefficients)")
