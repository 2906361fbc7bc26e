"""Single trees against scikit-learn, and a forest against ranger. Each pair must agree first."""

import numpy as np
from sklearn.datasets import make_classification, make_friedman1
from sklearn.metrics import accuracy_score, r2_score
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from learnscope.engine.data.table_source import TableSource
from learnscope.engine.data.tables.table import DataTable, Variable
from learnscope.engine.models.trees.cart import grow, presort
from learnscope.engine.project.project import Project
from learnscope.engine.runtime import cache
from learnscope.engine.runtime.progress import final_result, run_to_end
from tests.benchmarks.measure import faster, seconds
from tests.benchmarks.r_peer import has_r, skipped, time_in_r

TEST_ROWS = 5000
RANGER_SETUP = """
library(ranger)
d <- data.frame(x, y); d$X6 <- factor(d$X6); d$X7 <- factor(d$X7)
train <- d[-test, ]; test <- d[test, ]
"""
RANGER = """
fit <- ranger(y ~ ., train, 100, respect.unordered.factors = "order", num.threads = 1, seed = 1)
mean((predict(fit, test, num.threads = 1)$predictions - test$y)^2)
"""


def rows():
    yield full_tree(200, 2, classes=2)
    yield full_tree(20_000, 20, classes=2)
    yield full_tree(20_000, 20, classes=5)
    yield full_tree(20_000, 20, classes=0)
    yield forest_with_factors(20_000)


def full_tree(size, columns, classes):
    if classes:
        kind, score, response = DecisionTreeClassifier, accuracy_score, f"{classes} classes"
        shape = {"n_informative": min(columns, 10), "n_redundant": 0, "n_classes": classes}
        x, y = make_classification(size + TEST_ROWS, columns, random_state=0, **shape)
    else:
        kind, score, response = DecisionTreeRegressor, r2_score, "regression"
        x, y = make_friedman1(size + TEST_ROWS, columns, noise=1, random_state=0)
    (x, test_x), (y, test_y) = np.split(x, [size]), np.split(y, [size])

    def ours():
        return grow(presort(x), y, classes, np.ones(size))

    def peer():
        return kind(random_state=0).fit(x, y)

    # Deep trees have tied splits, which scikit-learn breaks at random.
    tree = ours()
    ours_score = score(test_y, tree.value[tree.leaves(test_x)[0]])
    np.testing.assert_allclose(ours_score, peer().score(test_x, test_y), atol=0.02)
    work = f"One fully grown tree, {size:,} × {columns}, {response}"
    return faster(work, seconds(ours), "scikit-learn", seconds(peer, 3), 5)


def forest_with_factors(size):
    """Ours is the study's whole run. Each has its defaults: ranger splits no node of 5 rows."""
    work = f"A forest of 100, {size:,} × 7 with factors of 300 and 40 levels"
    if not has_r("ranger"):
        return skipped(work)
    random = np.random.default_rng(0)
    x, y = make_friedman1(size + TEST_ROWS, 5, noise=1, random_state=0)
    columns = [Variable(f"x{k}", column.copy()) for k, column in enumerate(x.T)]
    for levels in (300, 40):
        codes = random.integers(levels, size=len(y))
        y += random.normal(0, 2, levels)[codes]
        columns.append(Variable(f"of{levels}", 1.0 * codes, tuple(map(str, range(levels)))))
    table = DataTable((*columns, Variable("y", y)))
    project = Project("ensembles").opened(TableSource(id="t", title="t", table=table))
    project = project.changed({"model": "forest", "holdout": TEST_ROWS / len(y)})

    def ours():
        cache.clear()
        return run_to_end(final_result(project.run())).json()["values"]["test_error"]

    _train, test = train_test_split(np.arange(len(y)), test_size=TEST_ROWS, random_state=1)
    x = np.column_stack([each.values for each in columns])
    [peer_error], peer = time_in_r(RANGER, RANGER_SETUP, 1, x=x, y=y, test=test + 1)
    error = ours()
    assert error < 1.03 * peer_error, (error, peer_error)
    work += f" (MSE {error:.2f} against {peer_error:.2f})"
    return faster(work, seconds(ours, 3), "ranger", peer, 2)
