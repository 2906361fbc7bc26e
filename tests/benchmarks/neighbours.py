"""KNN on large tables and many classes, with fitting. A peer must agree before it is timed."""

from functools import partial

import numpy as np
import pandas as pd
from sklearn.model_selection import KFold
from sklearn.neighbors import KNeighborsClassifier

import learnscope
from learnscope.engine.data.rows import Rows
from learnscope.engine.models.neighbours.model import Knn
from learnscope.engine.runtime import cache
from learnscope.engine.runtime.progress import blocks
from tests.benchmarks.measure import faster, seconds, within

ROWS = 100_000


def rows():
    rng = np.random.default_rng(1)
    labels = rng.integers(0, 2, ROWS)
    rounded = rng.normal(size=(ROWS, 2)).round()
    indicators = np.eye(4)[rng.integers(0, 4, (ROWS, 5))].reshape(ROWS, 20)
    # At 2 columns scikit-learn's KD-tree is its best, and at 20 its brute force.
    for tied, count, algorithm in [(rounded, 10_000, "kd_tree"), (indicators, 1_000, "brute")]:
        x, queries = (rng.normal(size=(n, tied.shape[1])) for n in (ROWS, count))
        yield from against_scikit_learn(x, labels, queries, algorithm)
        yield heavy_ties(tied, x, labels, count)
    yield against_faiss()
    yield many_classes()


def table_of(x, labels):
    columns = {f"x{place}": values for place, values in enumerate(x.T)}
    return pd.DataFrame(columns | {"y": [f"c{label}" for label in labels]})


def whole_run(study, frame, **changes):
    cache.clear()
    return learnscope.run(study, data=frame, target="y", **changes)


def against_faiss():
    import faiss

    x = np.random.default_rng(2).normal(size=(50_000, 21))
    x, labels = x[:, 1:], (x[:, :4].sum(axis=1) > 0).astype(int)
    frame = table_of(x, labels)
    settings = {"method": "kfold", "folds": 5, "model": "knn", "model__k": 5}

    def ours():
        result = whole_run("resampling", frame, **settings, model__standardize=False)
        return result.values["estimate"]

    def peer():
        single, errors = x.astype(np.float32), []
        for train, test in KFold(5, shuffle=True, random_state=1).split(x):
            _distances, nearest = faiss.knn(single[test], single[train], 5)
            errors.append(np.mean((labels[train][nearest].sum(axis=1) > 2) != labels[test]))
        return np.mean(errors)

    # faiss stays in float32, which may swap a fifth neighbour with a sixth.
    np.testing.assert_allclose(ours(), peer(), atol=1e-4)
    # The study also measures its training error, which more than doubles its distances.
    work = "5-NN by five folds, 50,000 × 20, the whole run"
    return faster(work, seconds(ours, 3), "`faiss.knn`", seconds(peer, 3), 1)


def many_classes():
    rng = np.random.default_rng(3)
    labels = np.arange(1_000) % 200
    x = 3 * rng.normal(size=(200, 2))[labels] + rng.normal(size=(1_000, 2))
    many, two = (
        seconds(partial(whole_run, "knn", table_of(x, each)), 3) for each in (labels, labels % 2)
    )
    return within("The KNN tab, 1,000 × 2 with 200 classes", many, "two classes", two, 2)


def shares(x, labels, queries, steps):
    fit = Knn(k=steps[-1], standardize=False).fit(Rows(x, labels, ("a", "b")))
    parts = [
        fit.predict(queries[block], steps).probabilities[1] for block in blocks(len(queries), 1_000)
    ]
    return np.hstack(parts)


def against_scikit_learn(x, labels, queries, algorithm):
    for name, steps, target, runs in [("K = 5", [5], 1, 5), ("K = 1…50", range(1, 51), 20, 1)]:

        def ours(steps=steps):
            return shares(x, labels, queries, steps)

        def peer(steps=steps):
            fits = (KNeighborsClassifier(k, algorithm=algorithm).fit(x, labels) for k in steps)
            return [fit.predict_proba(queries)[:, 1] for fit in fits]

        np.testing.assert_allclose(ours(), peer())
        work = f"KNN, {name}, {ROWS:,} × {x.shape[1]}, {len(queries):,} queries"
        yield faster(work, seconds(ours), f"scikit-learn, {algorithm}", seconds(peer, runs), target)


def heavy_ties(tied, continuous, labels, count):
    def time(x):
        return seconds(lambda: shares(x, labels, x[:count], range(1, 51)))

    nearest = shares(tied, labels, tied[:1], [1])
    np.testing.assert_allclose(nearest, labels[(tied == tied[0]).all(axis=1)].mean())
    work = f"KNN, K = 1…50, {ROWS:,} × {tied.shape[1]} of few distinct points"
    return within(work, time(tied), "continuous data", time(continuous), 1)
