"""The script of the Bias–variance tab."""

from learnscope.engine.export.code.plan import Decompose
from learnscope.engine.export.code.python.data import Frame
from learnscope.engine.export.code.python.models import define_candidates, estimator_of
from learnscope.engine.export.code.python.simulations import define_truth
from learnscope.engine.export.code.python.source import Source, number


def write_decomposition(out: Source, plan: Decompose) -> None:
    settings, shape = plan.settings, "(repeats, n)"
    low, high = number(settings.x_min), number(settings.x_max)
    define_truth(out, settings.function)
    out.section("Draw the training sets, and for each a fresh y at x0")
    out.add(f"repeats, n = {settings.repeats}, {settings.n}")
    out.add(f"sigma, x0 = {number(settings.noise)}, {settings.x0!r}")
    if settings.generator == "r":
        out.comment(
            "NumPy's draws are not R's, so the numbers differ by chance. Copy as R has R's."
        )
    out.add(
        f"placing, scattering = np.random.default_rng({settings.seed}).spawn(2)",
        f"xs = placing.uniform({low}, {high}, {shape})",
        "noise = sigma * scattering.standard_normal((repeats, n + 1))",
        "ys, y0 = f(xs) + noise[:, :n], f(x0) + noise[:, n]",
    )
    out.section("Fit each model to every set")
    lines = [estimator_of(out, Frame(), each) for each in plan.learners]
    define_candidates(out, "models", plan.learners, lines)
    out.add(
        f"grid = np.linspace({low}, {high}, 101)",
        "points = np.append(grid, x0)[:, None]",
        "fits = {}",
        "for name, model in models.items():",
        "    each = [model.fit(x[:, None], y).predict(points) for x, y in zip(xs, ys)]",
        "    fits[name] = np.array(each)",
    )
    out.section("Split the error at x0 into bias², variance and noise")
    out.add(
        "predictions = pd.DataFrame({name: fit[:, -1] for name, fit in fits.items()})",
        "at_x0 = pd.DataFrame()",
        'at_x0["test_mse"] = (predictions.sub(y0, axis=0) ** 2).mean()',
        'at_x0["bias_squared"] = (predictions.mean() - f(x0)) ** 2',
        'at_x0["variance"] = predictions.var(ddof=0)',
        "print(at_x0)",
        f"curves = fits[{settings.model.complexity!r}][:, :-1]",
    )
    out.comment("Learnscope averages over x on other points, so its last digits differ.")
    average = (
        f"np.trapezoid(curves.var(0, ddof=1), grid) / {number(settings.x_max - settings.x_min)}"
    )
    out.report("variance", "Variance, averaged over x", average)
    out.section("Draw some fits, their mean and the truth")
    out.add(
        'plt.plot(grid, curves[:30].T, color="C0", alpha=0.2)',
        'plt.plot(grid, curves.mean(axis=0), color="C1", label="Mean fit")',
        'plt.plot(grid, f(grid), "k--", label="True f(x)")',
        "plt.legend()",
    )
    out.show("x", "y")
