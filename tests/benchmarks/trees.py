"""Single trees against scikit-learn, sorting included. Each pair must agree before it is timed."""

import numpy as np
from sklearn.datasets import make_classification, make_friedman1
from sklearn.metrics import accuracy_score, r2_score
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from learnscope.engine.models.trees.cart import grow, presort
from tests.benchmarks.measure import faster, seconds

TEST_ROWS = 5000


def rows():
    yield full_tree(200, 2, classes=2)
    yield full_tree(20_000, 20, classes=2)
    yield full_tree(20_000, 20, classes=5)
    yield full_tree(20_000, 20, classes=0)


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
