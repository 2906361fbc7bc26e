"""KNN on 100,000 rows, fitting included. Each pair must agree before it is timed."""

import numpy as np
from sklearn.neighbors import KNeighborsClassifier

from learnscope.engine.data.rows import Rows
from learnscope.engine.models.neighbours.model import Knn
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
