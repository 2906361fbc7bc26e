"""The one place that knows which kind of scene shows which kind of data."""

from collections.abc import Sequence

from learnscope.engine.data.simulated.curve import NoisyCurve
from learnscope.engine.data.simulated.plane import Plane
from learnscope.engine.data.source import Source
from learnscope.engine.data.table_source import TableSource
from learnscope.engine.runtime.cache import get_or_compute
from learnscope.engine.studies.scenes.base import Scene
from learnscope.engine.studies.scenes.curve import CurveScene
from learnscope.engine.studies.scenes.plane import PlaneScene
from learnscope.engine.studies.scenes.table import TableScene


def scene_of(
    data: Source,
    seed: int,
    *,
    as_classes: bool = True,
    holdout: float = 0,
    x: str = "",
    y: str = "",
    query: Sequence[str] = (),
    irrelevant: int = 0,
    test_points: str = "population",
) -> Scene:
    """The scene of this data. Each kind takes the options that apply to it, and ignores the rest.

    Without `as_classes`, a table's response of two numbers is taken as a number.
    """
    scene: Scene
    match data:
        case TableSource():
            as_classes = as_classes and data.has_classes
            scene = TableScene(seed, data, holdout, as_classes).sliced(x, y, query)
        case Plane():
            scene = PlaneScene(seed, data, irrelevant, test_points)
        case NoisyCurve():
            scene = CurveScene(seed, data)
        case _:
            raise TypeError(f"No scene shows {type(data).__name__}.")
    # An equal scene from before has its rows and its picture worked out already.
    return get_or_compute(scene, lambda: scene)


def whole_scene(data: Source, seed: int, as_classes: bool) -> Scene:
    """The scene in which every row trains, for resampling, which makes its own test rows."""
    return scene_of(data.without_test_table(), seed, as_classes=as_classes)
