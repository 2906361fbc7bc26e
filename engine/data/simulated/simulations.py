"""The simulated populations. Each is a mixture of normals, so its Bayes boundary is known."""

from abc import abstractmethod
from typing import Annotated, ClassVar

import numpy as np

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.core.i18n import N_
from learnscope.engine.data.simulated.plane import Plane
from learnscope.engine.data.simulated.population import Population
from learnscope.engine.runtime.cache import cached
from learnscope.engine.settings.fields import Number, Place

# Any stream would do; with this one, seed 1 gives a mixture on which the choice of K matters.
_CENTRES = 34


class Simulation(Plane):
    """A population whose subclass gives the centres. `usual_sd` is the scatter around them."""

    usual_sd: ClassVar[float]

    size: Annotated[
        int,
        Number(
            N_("Points per class"),
            1,
            5_000,
            whole=True,
            slider=(5, 500),
            log=True,
            help=N_("How many training points are drawn from each class."),
            place=Place.DATA,
        ),
    ] = 100
    spread: Annotated[
        float,
        Number(
            N_("Spread"),
            0.2,
            10,
            slider=(0.2, 3),
            help=N_("The scatter around the centres, as a multiple of the usual one."),
            place=Place.DATA,
        ),
    ] = 1.0

    def shape(self) -> tuple[int, int]:
        return self.size * self.class_count, 2

    @staticmethod
    @abstractmethod
    def centres(random: np.random.Generator) -> Floats:
        """Shaped (classes, centres, 2)."""

    def population(self, seed: int) -> Population:
        return _population(type(self), self.spread, seed)

    def draw(self, seed: int) -> tuple[Floats, Ints]:
        return self.population(seed).draw(self.size, np.random.default_rng([seed, 1]))


@cached
def _population(kind: type[Simulation], spread: float, seed: int) -> Population:
    # One object for all sizes and edits, so that what is cached about it is found again.
    return Population(kind.centres(np.random.default_rng([seed, _CENTRES])), kind.usual_sd * spread)


def _arc(count: int, turn: float) -> Floats:
    """Evenly spaced points on this share of the unit circle, shaped (count, 2)."""
    angles = (np.arange(count) + 0.5) * 2 * np.pi * turn / count
    return np.column_stack([np.cos(angles), np.sin(angles)])


class Mixture(Simulation):
    """Ten centres a class, drawn from N((1, 0), I) and N((0, 1), I), as in the textbook."""

    id = "mixture"
    title = N_("Mixture")
    usual_sd = 0.2**0.5

    @staticmethod
    def centres(random: np.random.Generator) -> Floats:
        return np.eye(2)[:, None] + random.standard_normal((2, 10, 2))


class Moons(Simulation):
    """Two interlocking half circles."""

    id = "moons"
    title = N_("Moons")
    usual_sd = 0.3

    @staticmethod
    def centres(random: np.random.Generator) -> Floats:
        return np.stack([_arc(32, 0.5), (1, 0.5) - _arc(32, 0.5)])


class Circles(Simulation):
    """One ring inside another."""

    id = "circles"
    title = N_("Circles")
    usual_sd = 0.45

    @staticmethod
    def centres(random: np.random.Generator) -> Floats:
        return np.stack([2 * _arc(72, 1), _arc(72, 1)])


class Xor(Simulation):
    """Opposite corners of a square share a class, so no straight line separates them."""

    id = "xor"
    title = N_("XOR")
    usual_sd = 0.65

    @staticmethod
    def centres(random: np.random.Generator) -> Floats:
        return np.array([[[1.0, 1], [-1, -1]], [[1, -1], [-1, 1]]])


class Blobs(Simulation):
    """Three normal classes at the corners of a triangle."""

    id = "blobs"
    title = N_("Three blobs")
    usual_sd = 0.7

    @staticmethod
    def centres(random: np.random.Generator) -> Floats:
        return 1.2 * _arc(3, 1)[:, None]


class Noise(Simulation):
    """Two classes with the same distribution, so the Bayes error is 0.5."""

    id = "noise"
    title = N_("Pure noise")
    usual_sd = 1.0

    @staticmethod
    def centres(random: np.random.Generator) -> Floats:
        return np.zeros((2, 1, 2))
