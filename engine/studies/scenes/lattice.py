"""The points of a known population that a classifier is tested on."""

import numpy as np

from learnscope.engine.core.i18n import N_
from learnscope.engine.data.simulated.population import Grid, Population
from learnscope.engine.data.simulated.streams import RStream
from learnscope.engine.runtime.cache import cached
from learnscope.engine.studies.scenes.base import TestSet

TEST_POINTS = {
    "population": N_("The population"),
    "lattice": N_("The lattice, by density"),
    "uniform": N_("500 from the lattice"),
}
_UNIFORM_DRAWS = 500
_LABELLINGS = 100


@cached
def by_density(population: Population, grid: Grid, negligible: float) -> TestSet:
    """The grid's nodes weighted by density, less the emptiest `negligible` share of the mass."""
    nodes = grid.nodes()
    posterior, density = population.posterior(nodes)
    rising = np.sort(density)
    kept = density >= rising[np.searchsorted(np.cumsum(rising), negligible)]
    mass = posterior[:, kept] * density[kept] / density[kept].sum()
    return TestSet(nodes[kept], mass, float((mass.sum(axis=0) - mass.max(axis=0)).sum()))


@cached
def drawn_uniformly(population: Population, lattice: Grid, seed: int) -> TestSet:
    """Lattice points and labels in the order in which R would draw them."""
    nodes = lattice.nodes()
    posterior, _density = population.posterior(nodes)
    across, up, chance = RStream(seed).uniforms(3, _UNIFORM_DRAWS)
    column, row = (lattice.columns * across).astype(int), (lattice.rows * up).astype(int)
    picks = column + lattice.columns * row
    likeliest_first = np.argsort(-posterior[:, picks], axis=0, kind="stable")
    thresholds = np.cumsum(np.take_along_axis(posterior[:, picks], likeliest_first, 0), axis=0)
    labels = likeliest_first[(chance > thresholds[:-1]).sum(axis=0), np.arange(len(picks))]
    drawn = TestSet.labelled(nodes[picks], labels, population.classes)
    certainty = posterior.max(axis=0)
    simulated = np.mean(RStream(seed).uniforms(_LABELLINGS, len(nodes)) > certainty)
    return TestSet(drawn.points, drawn.mass, float(1 - certainty.mean()), float(simulated))
