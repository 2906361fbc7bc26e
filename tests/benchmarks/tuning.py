"""A tuned comparison of six models against the same nested search in scikit-learn.

The peer takes minutes, so it is timed on the first of the ten outer folds, and that time is taken
ten times. Ours is the whole run, which also tunes each model on all rows. Both are CPU time.
"""

import time

import numpy as np
from sklearn import datasets, ensemble, linear_model, neighbors, tree
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import GridSearchCV, KFold, StratifiedKFold
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

from learnscope.engine.data.rows import Rows
from learnscope.engine.evaluation.folds import ResamplingData
from learnscope.engine.evaluation.measures import Measure
from learnscope.engine.evaluation.splits import ResamplingScheme
from learnscope.engine.evaluation.tuning import grid_for, tuned_estimate
from learnscope.engine.models.entries import ModelEntry
from learnscope.engine.models.registry import MODELS
from learnscope.engine.runtime import cache
from learnscope.engine.runtime.progress import run_to_end
from tests.benchmarks.measure import faster, under

SCHEME = ResamplingScheme("kfold", 1)
PEERS_NAMES = {
    "k": "n_neighbors",
    "penalty": "alpha",
    "depth": "max_depth",
    "min_leaf": "min_samples_leaf",
    "columns": "max_features",
    "members": "n_estimators",
    "rate": "learning_rate",
}


def problems():
    """For classes and for numbers: the rows, the measure, and each model's peer."""
    x, labels = datasets.make_classification(900, 10, n_informative=6, flip_y=0.1, random_state=0)
    yield (
        Rows(x, labels, ("0", "1")),
        Measure("accuracy", 2),
        {
            "logistic": linear_model.LogisticRegression(C=np.inf),
            "lda": LinearDiscriminantAnalysis(),
            "knn": neighbors.KNeighborsClassifier(),
            "tree": tree.DecisionTreeClassifier(random_state=0),
            "forest": ensemble.RandomForestClassifier(random_state=0),
            "gradient-boosting": ensemble.GradientBoostingClassifier(random_state=0),
        },
    )
    yield (
        Rows(*datasets.make_friedman1(900, 10, noise=1, random_state=0)),
        Measure("mse"),
        {
            "linear": linear_model.LinearRegression(),
            "ridge": linear_model.Ridge(),
            "knn": neighbors.KNeighborsRegressor(),
            "tree": tree.DecisionTreeRegressor(random_state=0),
            "forest": ensemble.RandomForestRegressor(random_state=0),
            "gradient-boosting": ensemble.GradientBoostingRegressor(random_state=0),
        },
    )


def rows():
    run_to_end(MODELS["tree"]().prepare())
    for table, measure, peers in problems():
        cache.clear()
        data, ours, theirs, longest = ResamplingData(table, np.arange(900)), 0, 0, 0
        for name, peer in peers.items():
            # The first fit imports and loads what the model needs.
            MODELS[name]().fit(table).predict(table.x, [MODELS[name]().complexity])
            score, steps = tuned(data, name, measure)
            expected, took = peer_on_first_fold(data, name, peer)
            # Trees break ties and draw samples in their own ways.
            has_trees = name in {"tree", "forest", "gradient-boosting"}
            np.testing.assert_allclose(score, expected, rtol=0.15 if has_trees else 1e-6)
            ours, theirs, longest = ours + sum(steps), theirs + took, max(longest, *steps)
        kind = "classes" if table.classes else "numbers"
        work = f"Six models tuned and nested, 900 × 10, {kind}"
        yield faster(work, ours, "`GridSearchCV`, one outer fold × 10", 10 * theirs, 10)
        yield under("Its longest step, after which it can stop", 1e3 * longest, 100, "ms")


def tuned(data, name, measure):
    """The first outer fold's score, and the time from each point of cancellation to the next."""
    task = tuned_estimate(data, ModelEntry(MODELS[name](), tuning="best"), SCHEME, measure)
    times = [time.process_time()]
    try:
        while next(task):
            times.append(time.process_time())
    except StopIteration as end:
        return end.value.estimate.scores[0, 0], np.diff([*times, time.process_time()])


def peer_on_first_fold(data, name, peer):
    table, split = data.rows, next(SCHEME.splits(data.rows))
    grid = {}
    for axis in grid_for(data, MODELS[name](), "", SCHEME).axes:
        key = axis.key.removeprefix("base.")
        grid[f"model__{PEERS_NAMES.get(key, key)}"] = axis.values
    scaling = [("scale", StandardScaler())] if name in {"knn", "ridge"} else []
    search = Pipeline([*scaling, ("model", peer)])
    if grid:
        inner = (StratifiedKFold if table.classes else KFold)(5, shuffle=True, random_state=1)
        scoring = "accuracy" if table.classes else "neg_mean_squared_error"
        search = GridSearchCV(search, grid, cv=inner, scoring=scoring)
    start = time.process_time()
    predicted = search.fit(table.x[split.train], table.y[split.train]).predict(table.x[split.test])
    actual = table.y[split.test]
    score = np.mean(predicted == actual if table.classes else (predicted - actual) ** 2)
    return score, time.process_time() - start
