"""Estimators of error against scikit-learn and mlxtend."""

import numpy as np
from mlxtend.evaluate import bootstrap_point632_score
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV, LeaveOneOut, StratifiedKFold, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier

from learnscope.engine.data.catalogue import built_in
from learnscope.engine.evaluation.estimators import estimate_error
from learnscope.engine.evaluation.measures import Measure
from learnscope.engine.evaluation.splits import ResamplingScheme
from learnscope.engine.models.linear.models import Linear
from learnscope.engine.models.neighbours.model import Knn
from learnscope.engine.project.project import Project
from learnscope.engine.runtime import cache
from learnscope.engine.runtime.progress import final_result, run_to_end
from learnscope.engine.studies.scenes.factory import whole_scene
from tests.benchmarks.measure import faster, seconds


def rows():
    return [choosing_k(), leave_one_out(), bootstrap()]


def choosing_k():
    pool, steps = (
        whole_scene(built_in("breast_cancer_wisconsin"), 1, True).resampling_data,
        range(1, 51),
    )

    def ours():
        run = estimate_error(
            pool,
            Knn(standardize=False),
            ResamplingScheme("stratified", 1),
            Measure("accuracy", 2),
            steps,
        )
        return run_to_end(run).value

    def peer():
        search = GridSearchCV(
            KNeighborsClassifier(),
            {"n_neighbors": steps},
            cv=StratifiedKFold(10, shuffle=True, random_state=1),
            refit=False,
        )
        return search.fit(pool.rows.x, pool.rows.y).cv_results_["mean_test_score"]

    np.testing.assert_allclose(ours()[::2], peer()[::2])
    return faster(
        "10-fold choice of K = 1…50, 569 × 30",
        seconds(ours, 21),
        "`GridSearchCV`",
        seconds(peer, 3),
        100,
    )


def leave_one_out():
    pool = whole_scene(built_in("diabetes"), 1, False).resampling_data

    def ours():
        return Linear().leave_one_out(pool.rows, [0])[0]

    def peer():
        return cross_val_predict(LinearRegression(), pool.rows.x, pool.rows.y, cv=LeaveOneOut())

    np.testing.assert_allclose(ours(), peer())
    return faster(
        "Leave one out, linear, 442 × 10",
        seconds(ours, 101),
        "`cross_val_predict`",
        seconds(peer, 3),
        300,
    )


def bootstrap():
    changes = {
        "data": "breast_cancer_wisconsin",
        "method": ".632+",
        "measure": "accuracy",
        "model.standardize": False,
    }
    project = Project("resampling").changed(changes)
    rows = whole_scene(project.data, 1, True).resampling_data.rows

    def ours():
        cache.clear()
        values = run_to_end(final_result(project.run())).values
        return next(each.value for each in values if each.key == "estimate")

    def peer():
        return bootstrap_point632_score(
            KNeighborsClassifier(), rows.x, rows.y, method=".632+", random_seed=1
        ).mean()

    np.testing.assert_allclose(ours(), peer(), atol=0.01)
    return faster(
        ".632+ of 5-NN, 200 samples, 569 × 30, the whole run",
        seconds(ours),
        "mlxtend",
        seconds(peer, 1),
        100,
    )
