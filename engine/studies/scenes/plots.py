"""The plot of a scene, and the marks for its rows and its decision regions."""

from collections.abc import Sequence

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.data.simulated.population import Grid
from learnscope.engine.results.marks import ColourRole, Line, Mark, Points, Regions
from learnscope.engine.results.result import Facet, Grab, Plot
from learnscope.engine.runtime.cache import cached
from learnscope.engine.studies.common import boundaries
from learnscope.engine.studies.common.scatter import (
    class_points,
    drawn_rows,
    point_size,
    sample_caption,
)
from learnscope.engine.studies.scenes.base import Scene


def scene_plot(
    scene: Scene,
    key: str,
    title: str,
    marks: Sequence[Mark],
    facets: Sequence[Facet] = (),
    grab: Grab | None = None,
) -> Plot:
    """A plot of these marks on the scene's axes."""
    projection = scene.projection
    captions = projection.caption, sample_caption(len(plotted_rows(scene)), scene.rows)
    return Plot(
        key,
        title,
        projection.x,
        projection.y,
        marks,
        caption=" ".join(filter(None, captions)),
        facets=facets,
        equal_scales=projection.equal_scales,
        grab=grab,
    )


def class_regions(
    scene: Scene,
    grid: Grid,
    predicted: Ints,
    score: Floats | None = None,
    width: float = 1,
    label: str = "",
    score_name: str = "{}",
) -> list[Mark]:
    """Each class's region, and the boundary between, which `width` and `label` describe.

    `predicted` and its `score` are shaped (grid rows, grid columns).
    """
    x, y = boundaries.between_labels(grid, predicted)
    return [
        Regions("regions", grid.x, grid.y, predicted, scene.classes, score, score_name),
        Line("boundary", x, y, width=width, label=label),
    ]


@cached
def plotted_rows(scene: Scene) -> Ints:
    """The places of the training rows that are plotted: all, or a sample of very many."""
    return drawn_rows(*scene.projection.points.T)


@cached
def training_points(scene: Scene, scale: float = 1) -> list[Mark]:
    """The training rows as points, `scale` times their usual size."""
    projection, rows = scene.projection, plotted_rows(scene)
    numbers = None if projection.numbers is None else projection.numbers[rows]
    size = scale * point_size(len(rows))
    if not scene.classes:
        return [
            Points(
                "rows",
                *projection.points[rows].T,
                size=size - 1.5,
                colour=ColourRole.DATA,
                rows=numbers,
            )
        ]
    return class_points(
        projection.points[rows], scene.training.y[rows], scene.class_labels, size, numbers
    )
