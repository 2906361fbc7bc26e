"""Labelled points in the plane, which the user can add to, move and erase."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import N_, _
from learnscope.engine.data.simulated.population import Grid, Population
from learnscope.engine.data.source import Source
from learnscope.engine.runtime.cache import cached
from learnscope.engine.settings.fields import ListOf, Number, Place

COORDINATE = Number("", -1e6, 1e6)
COORDINATE_NAMES = ("x₁", "x₂")
Point = tuple[float, ...]


@dataclass(frozen=True, eq=False)
class Sample:
    """Points `x` (points, 2) and their class numbers.

    `ids` stay with points through edits: drawn points come first, then the added ones.
    `drawn` is every point before the edits, and `lattice` the test lattice, if there is one.
    """

    x: Floats
    labels: Ints
    ids: Ints
    drawn: Floats
    classes: tuple[str, ...]
    population: Population | None
    lattice: Grid | None


class Plane(Source, ABC):
    """A drawn sample, with the user's edits laid over it so that they outlive a redraw."""

    id: ClassVar[str]
    title: ClassVar[str]
    has_population = True
    has_canvas = True
    is_books_sample: ClassVar[bool] = False
    """Whether these are the very points behind the textbook's printed numbers."""

    added: Annotated[
        tuple[Point, ...],
        ListOf(
            N_("Added points"),
            ListOf("", COORDINATE, fewest=3, most=3),
            most=2_000,
            help=N_("Points placed by hand, each as x₁,x₂,class."),
            place=Place.NOWHERE,
        ),
    ] = ()
    erased: Annotated[
        tuple[Point, ...],
        ListOf(
            N_("Erased points"),
            ListOf("", COORDINATE, fewest=2, most=2),
            most=10_000,
            help=N_("Drawn points that are left out, each as x₁,x₂."),
            place=Place.NOWHERE,
        ),
    ] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.added and not {label for *_place, label in self.added} <= {
            *range(self.class_count)
        }:
            message = _("A point’s class is a whole number from 0 to {last}.")
            raise InputError(message.format(last=self.class_count - 1), "added")

    @property
    def predictor_levels(self) -> dict[str, None]:
        return dict.fromkeys(COORDINATE_NAMES)

    @property
    def has_classes(self) -> bool:
        return True

    @property
    def class_count(self) -> int:
        population = self.population(seed=0)
        return population.classes if population else 3

    def training_size(self, holdout: float, seed: int) -> int:
        return len(self.sample(seed).x)

    @abstractmethod
    def population(self, seed: int) -> Population | None:
        """The distribution that the points come from, if there is one."""

    @abstractmethod
    def draw(self, seed: int) -> tuple[Floats, Ints]:
        """The points (points, 2) and their class numbers, before any edits."""

    def lattice(self, points: Floats) -> Grid:
        """The textbook's grid of 69 × 99 test points, laid over these points."""
        return Grid.around(points).sized(69, 99)

    @cached
    def sample(self, seed: int) -> Sample:
        """The drawn points, less the erased ones, and then the added ones."""
        population = self.population(seed)
        drawn, labels = self.draw(seed)
        added = np.array(self.added).reshape(-1, 3)
        erased = set(self.erased)
        kept = [tuple(point) not in erased for point in drawn.tolist()] + [True] * len(added)
        ids = np.flatnonzero(kept)
        x = np.vstack([drawn, added[:, :2]])[ids]
        labels = np.concatenate([labels, added[:, 2].astype(int)])[ids]
        lattice = self.lattice(x if len(x) > 1 else drawn) if population else None
        classes = tuple(map(str, range(self.class_count)))
        return Sample(x, labels, ids, drawn, classes, population, lattice)


class BlankCanvas(Plane):
    """Only the points that the user adds."""

    id = "blank"
    title = N_("Blank canvas")
    has_population = False

    def population(self, seed: int) -> None:
        return None

    def draw(self, seed: int) -> tuple[Floats, Ints]:
        return np.empty((0, 2)), np.empty(0, dtype=int)
