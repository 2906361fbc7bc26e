"""An animation against its frames exported one by one."""

import tempfile
from functools import partial
from pathlib import Path

from learnscope.engine.project.project import Project
from learnscope.engine.runtime import cache
from learnscope.engine.runtime.progress import final_result, run_to_end
from learnscope.engine.teaching.animation.frames import animate
from learnscope.engine.teaching.animation.playback import ANIMATION_FORMATS, Playback
from learnscope.engine.teaching.animation.sweep import Sweep
from learnscope.engine.teaching.prose import typeset
from learnscope.gui.cli.embedded import destroy_closed_widgets
from learnscope.gui.export.animation.writing import WRITERS
from learnscope.gui.export.figures import figure_bytes
from learnscope.gui.export.files import save
from learnscope.gui.style.start import start_qt
from tests.benchmarks.measure import seconds, within


def rows():
    start_qt(with_display=True)
    sweep = Sweep.parse(Project("knn"), "model.k", "1..60")
    with tempfile.TemporaryDirectory() as folder:
        for suffix, title in ANIMATION_FORMATS.items():
            ours, peer = (
                seconds(partial(from_cold, work, sweep, suffix, Path(folder)), 1)
                for work in (animation, stills)
            )
            yield within(f"60 frames of K as {title}", ours, "PNGs of the same size", peer, 2)


def from_cold(work, *arguments):
    cache.clear()
    typeset.cache_clear()
    work(*arguments)
    destroy_closed_widgets()


def plots_in(suffix):
    return ["boundary"] if suffix == "gif" else ["boundary", "errors"]


def animation(sweep, suffix, folder):
    frames = run_to_end(animate(sweep, explained=suffix == "html"))
    writer = WRITERS[suffix](frames, plots_in(suffix), {}, Playback())
    run_to_end(writer.draw())
    run_to_end(writer.save(folder / f"k.{suffix}"))


def stills(sweep, suffix, folder):
    for value in sweep.values:
        result = run_to_end(final_result(sweep.project.changed({sweep.key: value}).run()))
        for key in plots_in(suffix):
            content = figure_bytes(result.plot(key), "png", WRITERS[suffix].paper)
            save(folder / f"{key}-{value}.png", content)
