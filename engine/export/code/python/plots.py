"""The plot of a fit."""

from collections.abc import Callable

from learnscope.engine.export.code.plan import Fit
from learnscope.engine.export.code.python.models import Estimators
from learnscope.engine.export.code.python.rows import Roles
from learnscope.engine.export.code.python.source import Source
from learnscope.engine.models.capabilities import Capability

_OF_THE_FIT = ("fit", "boundary", "members")


def draw_fit(out: Source, plan: Fit, roles: Roles, predict: Callable[[str], str]) -> None:
    """The view's plot, if scripts have it, and else the fit itself."""
    sample, train, model = plan.sample, roles.train, plan.learner.model
    numeric = {each.name for each in sample.predictors if each.levels is None}
    y = roles.y(train)
    if plan.view == "tree" and model.threshold is None:
        _tree(out, plan, roles)
        return
    if plan.view == "diagnostics" and not sample.classes:
        out.section("Draw the residuals")
        out.add(f"fitted = {predict(train)}", f"plt.scatter(fitted, {y} - fitted, s=12)")
        out.add('plt.axhline(0, color="grey")')
        out.show("Fitted", "Residual")
        return
    if plan.view == "importance" and plan.has_test_rows and not model.has(Capability.INFERENCE):
        _importance(out, plan, roles)
        return
    out.section("Draw the fit")
    if plan.view not in _OF_THE_FIT:
        out.comment("The view that was open in Learnscope has no script of its own.")
    if sample.classes and len(plan.axes) == 2 and numeric >= {*plan.axes}:
        _regions(out, plan, roles, predict)
    elif sample.classes:
        out.add(f"metrics.ConfusionMatrixDisplay.from_predictions({y}, {predict(train)})")
        out.show()
    elif len(sample.predictors) == 1 and numeric and not sample.exposure:
        x = f"{train}[{plan.axes[0]!r}]"
        out.add(
            f"grid = pd.DataFrame({{{plan.axes[0]!r}: np.linspace({x}.min(), {x}.max(), 300)}})"
        )
        out.add(f"plt.scatter({x}, {y}, s=12)", f'plt.plot(grid, {predict("grid")}, color="C1")')
        out.show(plan.axes[0], sample.response)
    else:
        against_fitted(out, y, predict(train), sample.response)


def against_fitted(out: Source, actual: str, fitted: str, name: str) -> None:
    out.add(f"plt.scatter({fitted}, {actual}, s=12)")
    out.add(f'plt.axline(({actual}.mean(),) * 2, slope=1, color="grey")')
    out.show("Fitted", name)


def _regions(out: Source, plan: Fit, roles: Roles, predict: Callable[[str], str]) -> None:
    train, predictors = roles.train, plan.sample.predictors
    out.add(f"across, up = {train}[{plan.axes[0]!r}], {train}[{plan.axes[1]!r}]")
    out.add("xs, ys = np.meshgrid(*(np.linspace(v.min(), v.max(), 100) for v in (across, up)))")
    plane = f"{plan.axes[0]!r}: xs.ravel(), {plan.axes[1]!r}: ys.ravel()"
    if len(predictors) > 2:
        out.comment("The other predictors are held at their typical values.")
        out.add(f"X = {train}[predictors]")
        typical = "X.median().to_dict()"
        if plan.learner.use.has_categories:
            typical = "X.mode().iloc[0].to_dict() | X.median(numeric_only=True).to_dict()"
        out.add(f"grid = pd.DataFrame({typical} | {{{plane}}})")
        if plan.learner.use.has_categories:
            out.add('grid = grid.astype(X.select_dtypes("category").dtypes)')
    else:
        out.add(f"grid = pd.DataFrame({{{plane}}})")
    out.add(f"predicted = np.reshape(np.asarray({predict('grid')}), xs.shape)")
    out.add(
        f"for number, label in enumerate({roles.classes!r}):",
        f'    colour, own = f"C{{number}}", {roles.y(train)} == label',
        "    plt.contourf(xs, ys, predicted == label, [0.5, 1], colors=colour, alpha=0.2)",
        "    plt.scatter(across[own], up[own], s=12, color=colour, label=str(label))",
    )
    title = plan.sample.response
    if roles.sample.is_one_against_rest:
        title = f"{title} = {plan.sample.positive}"
    out.add(f"plt.legend(title={title!r})")
    out.show(*plan.axes)


def _tree(out: Source, plan: Fit, roles: Roles) -> None:
    out.section("Draw the tree")
    is_pipeline = bool(Estimators(out, roles).line(plan.learner).steps)
    tree = ("model[-1]" if is_pipeline else "model") + ".tree_" * (
        plan.learner.model.path.field == "leaves"
    )
    out.add(f"tree = {tree}", "plt.figure(figsize=(12, 7))")
    classes = ", class_names=[*map(str, tree.classes_)]" * bool(plan.sample.classes)
    out.add(f"plot_tree(tree, feature_names=tree.feature_names_in_{classes}, filled=True)")
    out.show()


def _importance(out: Source, plan: Fit, roles: Roles) -> None:
    out.section("Shuffle each predictor in turn, and draw how much the test error rises")
    out.comment("The shuffles are not Learnscope's.")
    scoring = "accuracy" if plan.sample.classes else "neg_mean_squared_error"
    options = f"scoring={scoring!r}, random_state={plan.learner.use.seed}"
    out.add(
        f"shuffled = permutation_importance(model, test[predictors], {roles.y('test')}, {options})"
    )
    out.add("pd.Series(shuffled.importances_mean, predictors).sort_values().plot.barh()")
    out.show("Rise in the test error", "")
