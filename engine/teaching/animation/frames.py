"""Running a study at each value of a sweep."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from learnscope.engine.core.errors import InputError
from learnscope.engine.export.views import omission
from learnscope.engine.results.marks import Mark
from learnscope.engine.results.result import Note, Plot, Value
from learnscope.engine.runtime.progress import Progress, Task, as_subtask, final_result
from learnscope.engine.teaching.animation.axes import with_still_axes
from learnscope.engine.teaching.animation.sweep import Sweep
from learnscope.engine.teaching.explanation import explanation
from learnscope.engine.teaching.facts import Facts
from learnscope.engine.teaching.prose import Block


@dataclass(frozen=True, eq=False)
class Frame:
    """What is shown of one result. Its tables may be large, so they are not kept."""

    caption: str
    plots: dict[str, Plot]
    values: Sequence[Value]
    notes: Sequence[Note]
    explanation: Sequence[Block]


@dataclass(frozen=True, eq=False)
class Animation:
    """The frames of a sweep, and a sentence for each reason why some values have none."""

    sweep: Sweep
    frames: list[Frame]
    omissions: list[str]

    @property
    def plot_keys(self) -> list[str]:
        return list(dict.fromkeys(key for frame in self.frames for key in frame.plots))

    def showing(self, key: str) -> list[Frame]:
        """The frames that have this plot."""
        return [frame for frame in self.frames if key in frame.plots]

    def with_plots(self, key: str, change: Callable[[list[Plot]], list[Plot]]) -> "Animation":
        """With the frames of one plot changed together."""
        shown = self.showing(key)
        changed = dict(zip(shown, change([frame.plots[key] for frame in shown]), strict=True))
        frames = [
            replace(frame, plots=frame.plots | {key: changed[frame]}) if frame in changed else frame
            for frame in self.frames
        ]
        return replace(self, frames=frames)


def animate(sweep: Sweep, explained: bool) -> Task[Animation]:
    """Run every value, each from the sweep's own project. One that fails is left out."""
    frames, failures = [], defaultdict[str, list[str]](list)
    for done, value in enumerate(sweep.values):
        yield (progress := Progress(done, len(sweep.values)))
        try:
            project = sweep.project.changed({sweep.key: value})
            result = yield from as_subtask(final_result(project.run()), progress)
        except InputError as error:
            failures[error.message].append(sweep.text(value))
            continue
        frames.append(
            Frame(
                sweep.caption(value),
                {plot.key: _picture_only(plot) for plot in result.plots},
                [each for each in result.values if each.headline],
                [note for note in result.notes if not note.screen_only],
                explanation(Facts(project, result)) if explained else (),
            )
        )
    omissions = [
        omission(f"{sweep.label} = {', '.join(texts)}", why) for why, texts in failures.items()
    ]
    if len(frames) < 2:
        raise InputError(" ".join(omissions))
    animation = Animation(sweep, frames, omissions)
    for key in animation.plot_keys:
        animation = animation.with_plots(key, with_still_axes).with_plots(key, _with_cursors)
    return animation


def _with_cursors(plots: list[Plot]) -> list[Plot]:
    """A still figure leaves cursors out, but one that moves is what there is to watch."""
    places = defaultdict[str, set[bytes]](set)
    for mark in (mark for plot in plots for mark in plot.marks if mark.screen_only):
        places[mark.key].add(b"".join(np.asarray(n).tobytes() for n in mark.numbers().values()))

    def shown(mark: Mark) -> Mark:
        return replace(mark, screen_only=False) if len(places[mark.key]) > 1 else mark

    return [replace(plot, marks=list(map(shown, plot.marks))) for plot in plots]


def _picture_only(plot: Plot) -> Plot:
    """Without the functions that would keep each frame's fits and rows alive."""
    return replace(plot, grab=None, tooltip=None, editable_cells=(), numbers=None, pages=None)
