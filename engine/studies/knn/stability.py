"""Bias and variance under 0–1 loss, from many training sets of a known population."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.data.simulated.population import Grid
from learnscope.engine.models.base import Steps
from learnscope.engine.runtime.cache import cached_task
from learnscope.engine.runtime.progress import Task
from learnscope.engine.runtime.threads import parallel_map
from learnscope.engine.studies.knn.learner import Learner
from learnscope.engine.studies.scenes.plane import PlaneScene

KEPT_MAPS = 20
_NODES = 96


@dataclass(frozen=True, eq=False)
class Stability:
    """Rates over the population, one for each step, after `sets` training sets.

    Disagreement with the Bayes class = bias + added − removed, and that identity is exact.
    `main` and each of `maps` hold classes, shaped (steps, grid rows, grid columns).
    """

    steps: Steps
    grid: Grid
    sets: int
    maps: list[Ints]
    main: Ints
    bias: Floats
    variance: Floats
    added: Floats
    removed: Floats
    disagreement: Floats


def rounds(sets: int) -> Iterator[int]:
    """The numbers of training sets at which a first look is worth having, and then all."""
    yield from (count for count in (1, 5) if count < sets)
    yield sets


@cached_task
def stability(learner: Learner, steps: Steps, sets: int) -> Task[Stability]:
    scene, population = learner.scene, learner.scene.population
    assert isinstance(scene, PlaneScene)
    assert population is not None
    corners = np.vstack([population.extent.nodes(), scene.picture.frame.nodes()])
    grid = Grid.around(corners).sized(_NODES)
    nodes = grid.nodes()
    points = scene.in_plane(nodes)
    if scene.irrelevant:
        # The picture holds these attributes at 0, but the population's points have them.
        points = np.vstack([points, scene.with_noise(nodes, stream=1)])
    pictured, measured = slice(len(nodes)), slice(-len(nodes), None)
    counts, maps = np.zeros((len(scene.classes), len(steps), len(points)), dtype=np.uint16), []
    model = learner.model.at(steps[-1])

    def winners(number: int) -> Task[Ints]:
        fit = yield from model.fitting(scene.fresh(number))
        parts = yield from learner.in_blocks(
            fit, steps, lambda block: fit.predict(points[block], steps).values, len(points)
        )
        return np.hstack(parts)

    for number, classifying in enumerate(parallel_map(map(winners, range(sets)), sets)):
        winner = yield from classifying
        counts += winner == np.arange(len(scene.classes), dtype=np.uint8)[:, None, None]
        if number < KEPT_MAPS:
            maps.append(winner[:, pictured].reshape(-1, _NODES, _NODES).copy())
    posterior, density = population.posterior(nodes)
    main = counts[:, :, pictured].argmax(axis=0).astype(np.uint8).reshape(-1, _NODES, _NODES)
    rates = decompose(counts[:, :, measured], posterior.argmax(axis=0), density)
    return Stability(steps, grid, sets, maps, main, *rates)


def decompose(counts: Ints, bayes: Ints, density: Floats) -> tuple[Floats, ...]:
    """Bias, variance, its added and removed parts, and disagreement.

    `counts` is shaped (classes, steps, points): how many training sets predicted each class.
    """
    sets = counts[:, 0, 0].sum()
    for_bayes = np.take_along_axis(counts, bayes[None, None], axis=0)[0]
    for_main = counts.max(axis=0)
    # A class that ties for the majority is as much the main prediction as any other.
    biased = for_bayes < for_main
    weights = density / sets
    return (
        biased @ density,
        (sets - for_main) @ weights,
        ((sets - for_main) * ~biased) @ weights,
        (for_bayes * biased) @ weights,
        (sets - for_bayes) @ weights,
    )
