"""`learnscope run --animate`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from learnscope.engine.core.errors import errors_within
from learnscope.engine.project.project import Project
from learnscope.engine.settings.base import Changes, changes_under
from learnscope.engine.teaching.animation.frames import animate
from learnscope.engine.teaching.animation.playback import Playback
from learnscope.engine.teaching.animation.sweep import Sweep
from learnscope.gui.cli import terminal
from learnscope.gui.cli.embedded import destroy_closed_widgets
from learnscope.gui.style.start import start_qt


@dataclass(frozen=True)
class AnimationRequest:
    """An animation that has been checked, so that a mistake costs no computing."""

    sweep: Sweep
    playback: Playback
    page_changes: Changes
    formats: Sequence[str]

    @classmethod
    def parse(cls, project: Project, text: str, changes: Changes, formats: Sequence[str]) -> Self:
        """`text` is KEY=VALUES, or a slider's key alone. `changes` are those of `--set`."""
        key, _equals, values = text.partition("=")
        sweep = Sweep.parse(project, key.strip(), values)
        with errors_within("animation"):
            playback = Playback().changed(changes_under("animation", changes))
        start_qt(with_display=False)

        from learnscope.gui.export.animation.writing import WRITERS

        page_changes = changes_under("page", changes)
        with errors_within("page"):
            for suffix in formats:
                WRITERS[suffix].check_size(page_changes, len(sweep.values))
        return cls(sweep, playback, page_changes, formats)

    def write(self, folder: Path) -> list[str]:
        """Write a GIF of each plot, or one page of them all. Returns what was left out."""
        from learnscope.gui.export.animation.writing import WRITERS
        from learnscope.gui.export.files import make_folder

        make_folder(folder)
        animation = terminal.with_progress(animate(self.sweep, explained="html" in self.formats))
        stem, keys = self.sweep.project.study_id, animation.plot_keys
        files = [(f"{stem}-{key}", "gif", [key]) for key in keys] + [(stem, "html", keys)]
        for name, suffix, shown in files:
            if suffix in self.formats:
                writer = WRITERS[suffix](animation, shown, self.page_changes, self.playback)
                terminal.draw_with_progress(writer.draw())
                destroy_closed_widgets()
                terminal.with_progress(writer.save(folder / f"{name}.{suffix}"))
        return animation.omissions
