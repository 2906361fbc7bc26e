"""The script of Bias–variance: the simulation at x₀, as a lecture would write it."""

import numpy as np

from learnscope.engine.data.tables.table import Variable
from learnscope.engine.export.code.plan import Decompose
from learnscope.engine.export.code.r.expressions import function_of_x
from learnscope.engine.export.code.r.learners import Learners
from learnscope.engine.export.code.r.syntax import Draft, comment, literal, vector
from learnscope.engine.models.r_code import RANDOM, braced, lines_of


def decompose(plan: Decompose) -> Draft:
    settings = plan.settings
    x = Variable("x", np.linspace(settings.x_min, settings.x_max, settings.n))
    learners = Learners({"x": x}, {"x": "x", "y": "y"}, "y")
    candidates = learners.grid(plan.learners, "learners")
    span = f"{literal(settings.x_min)}, {literal(settings.x_max)}"
    truth = lines_of(
        function_of_x(settings.function),
        f"sigma <- {literal(settings.noise)}",
        f"n <- {settings.n}",
        f"repeats <- {settings.repeats}",
        f"x0 <- {literal(settings.x0)}",
    )
    labels = f"names(learners) <- {vector(each.name for each in plan.learners)}"
    draw = braced(
        f"x <- runif(n, {span})",
        "list(train = data.frame(x, y = f(x) + sigma * rnorm(n)), y0 = f(x0) + sigma * rnorm(1))",
    )
    drawing = lines_of(
        comment(RANDOM + " With the generator set to R, they are the same.")
        * (settings.generator != "r"),
        f"sets <- replicate(repeats, simplify = FALSE, {draw})",
        'y0 <- sapply(sets, `[[`, "y0")',
        "at_x0 <- function(learn) sapply(sets, function(set) learn(set$train)(data.frame(x = x0)))",
        "predictions <- do.call(cbind, lapply(learners, at_x0))",
    )
    numbers = lines_of(
        comment("These are the numbers of the table at x0, and not the averages over x."),
        "test_mse <- colMeans((y0 - predictions)^2)",
        "bias_squared <- (colMeans(predictions) - f(x0))^2",
        "variance <- colMeans(scale(predictions, scale = FALSE)^2)",
        "print(cbind(test_mse, bias_squared, variance, noise_variance = sigma^2))",
    )
    plot = 'boxplot(predictions, ylab = "Prediction at x0")\nabline(h = f(x0), lty = 2)'
    sections = [truth, lines_of(learners.notes(), candidates, labels), drawing, numbers, plot]
    return Draft(sections, tuple(learners.needs), settings.seed)
