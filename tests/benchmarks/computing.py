"""The engine against scikit-learn and NumPy. Each pair must agree before it is timed."""

import numpy as np
from numpy.polynomial import Legendre
from sklearn import metrics
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from learnscope.engine.data.simulated.simulations import Mixture
from learnscope.engine.data.simulated.streams import RStream
from learnscope.engine.evaluation.roc import ThresholdCounts
from learnscope.engine.models.neighbours.model import Knn
from learnscope.engine.project.presets import preset
from learnscope.engine.project.project import Project
from learnscope.engine.runtime import cache
from learnscope.engine.runtime.progress import final_result, run_to_end
from learnscope.engine.studies.knn.errors import error_rates
from learnscope.engine.studies.knn.learner import Learner
from learnscope.engine.studies.scenes.base import TestSet
from learnscope.engine.studies.scenes.plane import PlaneScene
from tests.benchmarks.measure import faster, seconds


def rows():
    yield from bias_variance()
    yield from k_sweep()
    yield from roc()


def bias_variance():
    project = preset("bias-variance", "lecture").applied(Project())

    def ours():
        cache.clear()
        return [
            row["variance"]
            for row in run_to_end(final_result(project.run())).json()["tables"]["at_x0"]
        ]

    uniforms, normals = RStream(project.study.seed).rounds(1000, 100, 101)
    xs = 10 * uniforms
    samples = list(zip(xs, 0.15 * (xs - 5) ** 3 + 5 * normals[:, :100], strict=True))

    def pipeline(x, y, degree):
        steps = make_pipeline(StandardScaler(), PolynomialFeatures(degree), LinearRegression())
        return steps.fit(x[:, None], y).predict([[8]])[0]

    def legendre(x, y, degree):
        return Legendre.fit(x, y, degree)(8)

    for name, fit, target in [("scikit-learn", pipeline, 100), ("`Legendre.fit`", legendre, 8)]:

        def peer(fit=fit):
            return [np.var([fit(x, y, degree) for x, y in samples]) for degree in (1, 3, 6, 12)]

        np.testing.assert_allclose(ours(), peer(), rtol=1e-6)
        work = "Bias–variance, preset `lecture`, the whole run"
        yield faster(work, seconds(ours, 15), name, seconds(peer, 3), target)


def k_sweep():
    scene, steps = PlaneScene(7, Mixture()), range(1, 201)
    learner = Learner(scene, Knn(k=1, standardize=False))
    x, labels = scene.sample.population.draw(250, np.random.default_rng(5))

    def ours():
        fit = learner.model.at(200).fit(scene.training)
        return run_to_end(error_rates(learner, fit, steps, TestSet.labelled(x, labels, 2)))

    def peer():
        fits = (KNeighborsClassifier(k).fit(scene.training.x, scene.training.y) for k in steps)
        return np.array([np.mean(fit.predict(x) != labels) for fit in fits])

    # An even K can tie, and scikit-learn gives ties to the first class.
    np.testing.assert_allclose(ours()[::2], peer()[::2])
    work = "KNN errors for K = 1…200, 500 test points"
    yield faster(work, seconds(ours, 101), "scikit-learn", seconds(peer, 3), 300)


def roc():
    random = np.random.default_rng(3)
    labels = random.random(10**6) < 0.3
    scores = random.standard_normal(10**6) + labels

    def ours():
        ranking = ThresholdCounts.of(scores, labels)
        return ranking.auc, ranking.average_precision

    def peer():
        false, true, _ = metrics.roc_curve(labels, scores)
        return metrics.auc(false, true), metrics.average_precision_score(labels, scores)

    np.testing.assert_allclose(ours(), peer())
    work = "ROC, AUC and average precision, 10⁶ scores"
    yield faster(work, seconds(ours), "scikit-learn", seconds(peer, 3), 4)
