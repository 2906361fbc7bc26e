"""Ensembles against scikit-learn and XGBoost. From 20,000 rows, ours is the study's whole run."""

import time
from functools import partial

import numpy as np
from sklearn.datasets import make_classification
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
from xgboost import XGBRFClassifier

from learnscope.engine.data.rows import Rows
from learnscope.engine.data.table_source import TableSource
from learnscope.engine.data.tables.table import DataTable, Variable
from learnscope.engine.models.registry import ENSEMBLES
from learnscope.engine.project.project import Project
from learnscope.engine.runtime import cache
from learnscope.engine.runtime.progress import final_result, run_to_end
from tests.benchmarks.measure import faster, seconds

SIZES = ((200, 2, 100, 9), (20_000, 20, 30, 1), (200_000, 20, 10, 1))


def rows():
    for count, columns, members, runs in SIZES:
        useful = min(columns, 10)
        x, y = make_classification(
            count + 5_000, columns, n_informative=useful, n_redundant=0, random_state=0
        )
        peers = [
            ("bagging", "scikit-learn", RandomForestClassifier(members, max_features=None), 10),
            ("adaboost", "scikit-learn", AdaBoostClassifier(n_estimators=members), 10),
        ]
        if count == 20_000:
            forest = XGBRFClassifier(
                n_estimators=members, max_depth=16, colsample_bynode=1, n_jobs=1
            )
            peers.append(("bagging", "`XGBRFClassifier`", forest, 2))
        for name, peer_name, peer, target in peers:
            model, training = (
                ENSEMBLES[name](members=members),
                Rows(x[:count], y[:count], ("0", "1")),
            )
            winner = model.fit(training).predict(x[count:], [members]).values[0]
            theirs = once(lambda peer=peer, rows=training: peer.fit(rows.x, rows.y), runs)
            assert np.mean(winner == y[count:]) > peer.score(x[count:], y[count:]) - 0.015
            ours = seconds(
                study(model, training) if count >= 20_000 else partial(model.fit, training),
                3 * runs,
            )
            yield faster(
                f"{model.title}, {members} trees, {count:,} × {columns}",
                ours,
                peer_name,
                theirs,
                target,
            )


def once(work, runs):
    """The slow peers are not warmed up, which would make no difference to them."""
    if runs > 1:
        return seconds(work, runs)
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def study(model, training):
    columns = [Variable(f"x{k}", column.copy()) for k, column in enumerate(training.x.T)]
    table = DataTable((*columns, Variable("y", training.y.astype(float))))
    project = Project("ensembles").opened(TableSource(id="t", title="t", table=table))
    project = project.changed({"holdout": 0, "model": model})

    def run():
        cache.clear()
        return run_to_end(final_result(project.run()))

    return run
