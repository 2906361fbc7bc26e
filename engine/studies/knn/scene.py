"""A model, the rows it learns from, and its votes over the plane of the picture."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Ints
from engine.cache import cached, cached_stage
from engine.data.population import Grid, Population
from engine.data.rows import Predictor, Rows
from engine.i18n import _
from engine.models.base import ClassificationModel, Classifier, Steps, Votes
from engine.models.capabilities import HasNeighbours
from engine.progress import Progress, Stage, blocks
from engine.results import Axis, Grab, Note

# Distances between two reports of progress: a few milliseconds of work.
_PER_REPORT = 300_000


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
class Picture:
    """The plane that is shown. `points` and `numbers` have one entry for each training row."""

    title: str
    x: Axis
    y: Axis
    points: Floats
    numbers: Ints | None
    class_labels: Sequence[str]
    caption: str
    equal_scales: bool

    @property
    def frame(self) -> Grid:
        return Grid(self.x.low, self.x.high, self.y.low, self.y.high)


@dataclass(frozen=True, eq=False)
class Unseen:
    """Rows for the model to predict. A label is NaN where it is unknown."""

    about: str
    x: Floats
    labels: Floats
    points: Floats
    numbers: Ints


@dataclass(frozen=True)
class Scene(ABC):
    """The model stands at the start of its path, so that one scene serves every K."""

    model: ClassificationModel
    seed: int

    @property
    @abstractmethod
    def training(self) -> Rows: ...

    @property
    @abstractmethod
    def picture(self) -> Picture: ...

    @property
    @abstractmethod
    def predictors(self) -> Sequence[Predictor]:
        """What a probe's values stand for."""

    @property
    @abstractmethod
    def tested_on(self) -> str:
        """Where test points come from, as the end of a title."""

    @abstractmethod
    def in_plane(self, points: Floats) -> Floats:
        """Points of the picture as rows for the model."""

    @abstractmethod
    def locate(self, query: Sequence[str]) -> Floats:
        """The point of the picture where a probe lies."""

    @abstractmethod
    def test_set(self, nodes: int | None) -> TestSet | None:
        """A rough one on about `nodes`² points, or with None the real one."""

    @abstractmethod
    def unseen(self) -> Unseen | None: ...

    @abstractmethod
    def grab(self, tool: str, query: Sequence[str]) -> Grab: ...

    @abstractmethod
    def notes(self) -> list[Note]: ...

    @property
    def population(self) -> Population | None:
        return None

    @property
    def is_whole_space(self) -> bool:
        """Whether the picture's two axes are all the columns that the model sees."""
        return self.training.x.shape[1] == 2

    def unsliced(self) -> "Scene":
        """The scene without what only the picture depends on."""
        return self

    @property
    def rows(self) -> int:
        return len(self.training)

    @property
    def classes(self) -> tuple[str, ...]:
        return self.training.classes

    def fit(self, steps: Steps) -> Classifier:
        return _fit(self.unsliced(), steps[-1])

    def cost(self, steps: Steps) -> float:
        """The work of one prediction along these steps, in distances between points of a plane."""
        fit = self.fit(steps)
        searching = 10 if self.model.path.is_shared else self.rows * len(steps) / 2
        searching = fit.work(100) / 100 if isinstance(fit, HasNeighbours) else searching
        return searching + len(steps) * len(self.classes) / 4

    def blocks(self, queries: int, steps: Steps) -> list[slice]:
        return list(blocks(queries, max(int(_PER_REPORT / self.cost(steps)), 64)))


@cached
def _fit(scene: Scene, step: float) -> Classifier:
    return scene.model.at(step).fit_classes(scene.training)


@dataclass(frozen=True, eq=False)
class VoteMap:
    """The winning class and its share of the vote, shaped (steps, grid rows, grid columns)."""

    grid: Grid
    steps: Steps
    winner: Ints
    share: Floats | None


@cached_stage
def vote_map(scene: Scene, steps: Steps, nodes: int, with_shares: bool) -> Stage[VoteMap]:
    grid = scene.picture.frame.sized(nodes)
    fit, points = scene.fit(steps), grid.nodes()
    winner = np.empty((len(steps), len(points)), dtype=np.uint8)
    share = np.empty(winner.shape, dtype=np.float32) if with_shares else None
    for block in scene.blocks(len(points), steps):
        yield Progress(block.start, len(points))
        votes = fit.classify(scene.in_plane(points[block]), steps)
        winner[:, block] = votes.winner
        if share is not None:
            share[:, block] = votes.shares.max(axis=0)
    shape = (len(steps), nodes, nodes)
    return VoteMap(
        grid, steps, winner.reshape(shape), None if share is None else share.reshape(shape)
    )


@cached_stage
def predicted(scene: Scene, step: float) -> Stage[tuple[Unseen, Votes]]:
    """The votes on the unseen rows, or on the training rows if there are none."""
    training, picture = scene.training, scene.picture
    numbers = np.arange(1, scene.rows + 1) if picture.numbers is None else picture.numbers
    rows = scene.unseen() or Unseen(
        _("its training rows"), training.x, training.y, picture.points, numbers
    )
    fit, winner = scene.fit([step]), np.empty((1, len(rows.x)), dtype=np.uint8)
    shares = np.empty((len(scene.classes), *winner.shape))
    for block in scene.blocks(len(rows.x), [step]):
        yield Progress(block.start, len(rows.x))
        votes = fit.classify(rows.x[block], [step])
        winner[:, block], shares[:, :, block] = votes.winner, votes.shares
    return rows, Votes(winner, shares)
