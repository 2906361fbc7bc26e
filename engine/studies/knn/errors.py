"""Training and test error along the path, and the points that they are measured on."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Ints
from engine.cache import cached, cached_stage
from engine.data.population import Grid, Population
from engine.i18n import N_
from engine.models.base import Classifier, Steps
from engine.progress import Progress, Stage
from engine.streams import RStream
from engine.studies.knn.scene import Scene

TEST_POINTS = {
    "population": N_("The population"),
    "lattice": N_("The lattice, by density"),
    "uniform": N_("500 from the lattice"),
}
_UNIFORM_DRAWS = 500
_LABELLINGS = 100


@dataclass(frozen=True, eq=False)
class TestSet:
    """`mass` is each class's share of the whole set at each point, shaped (classes, points)."""

    points: Floats
    mass: Floats
    bayes_error: float | None = None
    simulated_bayes_error: float | None = None

    @classmethod
    def labelled(cls, points: Floats, labels: Ints, classes: int) -> "TestSet":
        return cls(points, (labels == np.arange(classes)[:, None]) / len(labels))


@dataclass(frozen=True, eq=False)
class Errors:
    steps: Steps
    train: Floats
    test: Floats | None
    test_set: TestSet | None

    @property
    def best(self) -> int | None:
        """The smallest step with the least test error, apart from rounding."""
        if self.test is None:
            return None
        return self.steps[int(np.argmax(self.test <= self.test.min() + 1e-12))]


@cached_stage
def errors_along(scene: Scene, steps: Steps, test_points: str, nodes: int) -> Stage[Errors]:
    """`nodes` is the size of the grid on which the population is integrated."""
    fit = scene.fit(steps)
    training = TestSet.labelled(scene.x, scene.sample.labels, scene.classes)
    train = yield from error_rates(scene, fit, steps, training)
    test_set = _test_set(scene, test_points, nodes)
    if test_set is None:
        return Errors(steps, train, None, None)
    noisy = TestSet(scene.with_noise(test_set.points, stream=1), test_set.mass)
    return Errors(steps, train, (yield from error_rates(scene, fit, steps, noisy)), test_set)


def error_rates(scene: Scene, fit: Classifier, steps: Steps, on: TestSet) -> Stage[Floats]:
    rates, losses = np.zeros(len(steps)), on.mass.sum(axis=0) - on.mass
    for block in scene.blocks(len(on.points)):
        winner = fit.classify(on.points[block], steps).winner
        for label, loss in enumerate(losses):
            rates += (winner == label) @ loss[block]
        yield Progress(block.stop, len(on.points))
    # Sums of 1/n should read as the fractions that they are.
    return rates.round(14)


def _test_set(scene: Scene, test_points: str, nodes: int) -> TestSet | None:
    population, lattice = scene.sample.population, scene.sample.lattice
    if population is None or lattice is None:
        return None
    if test_points == "uniform":
        return _drawn_uniformly(population, lattice, scene.seed)
    if test_points == "lattice":
        return by_density(population, lattice, 0)
    return by_density(population, population.extent.sized(nodes), 1e-5)


@cached
def by_density(population: Population, grid: Grid, negligible: float) -> TestSet:
    """The grid's nodes, less the emptiest ones that together hold a `negligible` share."""
    nodes = grid.nodes()
    posterior, density = population.posterior(nodes)
    rising = np.sort(density)
    kept = density >= rising[np.searchsorted(np.cumsum(rising), negligible)]
    mass = posterior[:, kept] * density[kept] / density[kept].sum()
    return TestSet(nodes[kept], mass, float((mass.sum(axis=0) - mass.max(axis=0)).sum()))


@cached
def _drawn_uniformly(population: Population, lattice: Grid, seed: int) -> TestSet:
    """Lattice points and labels in the order in which R would draw them."""
    nodes = lattice.nodes()
    posterior, _density = population.posterior(nodes)
    across, up, chance = RStream(seed).uniforms(3, _UNIFORM_DRAWS)
    picks = (lattice.columns * across).astype(int) + lattice.columns * (lattice.rows * up).astype(
        int
    )
    likeliest_first = np.argsort(-posterior[:, picks], axis=0, kind="stable")
    thresholds = np.cumsum(np.take_along_axis(posterior[:, picks], likeliest_first, 0), axis=0)
    labels = likeliest_first[(chance > thresholds[:-1]).sum(axis=0), np.arange(len(picks))]
    drawn = TestSet.labelled(nodes[picks], labels, population.classes)
    certainty = posterior.max(axis=0)
    simulated = np.mean(RStream(seed).uniforms(_LABELLINGS, len(nodes)) > certainty)
    return TestSet(drawn.points, drawn.mass, float(1 - certainty.mean()), float(simulated))
