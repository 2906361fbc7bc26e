"""The engine against scikit-learn and NumPy. Each pair must agree before it is timed."""

import numpy as np
from numpy.polynomial import Legendre
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from engine import cache
from engine.data import Mixture
from engine.models.knn import Knn
from engine.presets import preset
from engine.progress import answer, finish
from engine.project import Project
from engine.streams import RStream
from engine.studies.knn.errors import TestSet, error_rates
from engine.studies.knn.scene import Scene
from tests.benchmarks.measure import faster, seconds


def rows():
    yield from bias_variance()
    yield from k_sweep()


def bias_variance():
    project = preset("bias-variance", "lecture").applied(Project())

    def ours():
        cache.forget()
        return [row["variance"] for row in finish(answer(project.run())).json()["tables"]["at_x0"]]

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
    scene, steps = Scene(Mixture(), 7, 0, Knn(k=1, standardize=False)), range(1, 201)
    x, labels = scene.sample.population.draw(250, np.random.default_rng(5))

    def ours():
        return finish(error_rates(scene, scene.fit(steps), steps, TestSet.labelled(x, labels, 2)))

    def peer():
        fits = (KNeighborsClassifier(k).fit(scene.x, scene.sample.labels) for k in steps)
        return np.array([np.mean(fit.predict(x) != labels) for fit in fits])

    # An even K can tie, and scikit-learn gives ties to the first class.
    np.testing.assert_allclose(ours()[::2], peer()[::2])
    work = "KNN errors for K = 1…200, 500 test points"
    yield faster(work, seconds(ours, 101), "scikit-learn", seconds(peer, 3), 300)
