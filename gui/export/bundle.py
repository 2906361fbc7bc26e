"""A whole tab as a folder of files."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.export.edits import EditedPlot, edited, shared_part
from learnscope.engine.export.numbers import numbers_file
from learnscope.engine.export.page import FIGURE_FORMATS, Page
from learnscope.engine.export.tables import WRITERS
from learnscope.engine.export.views import omission, run_views
from learnscope.engine.project.project import Project
from learnscope.engine.results.result import Plot
from learnscope.engine.runtime.progress import Progress, Task, as_subtask
from learnscope.engine.settings.base import Changes
from learnscope.gui.export.files import make_folder, save, save_task


class WrittenData(NamedTuple):
    """What `write_data` leaves: `figures` for the GUI thread to draw, and what it left out."""

    figures: dict[Path, EditedPlot]
    omissions: list[str]


def write_data(
    project: Project,
    views: Sequence[Project],
    folder: Path,
    formats: Collection[str],
    page_changes: Changes | None = None,
) -> Task[WrittenData]:
    """Run each view, and write its tables, its plots' numbers and a record of the settings.

    What cannot be run, or does not fit a format, is left out, and a text file says why. Each figure
    has its kept edits, and those of `page_changes` that suit any figure.
    """
    results, omissions = yield from run_views([project, *views])
    if not results:
        raise InputError(" ".join(omissions))
    plots: dict[str, tuple[Project, Plot]] = {}
    for view, result in results:
        plots |= {plot.key: (view, plot) for plot in result.plots if plot.key not in plots}
    tables = {t.key.replace("_", "-"): t for _view, result in results for t in result.tables}
    make_folder(folder)
    stem, (first, result) = folder / project.study_id, results[0]
    yield from save_task(stem.with_suffix(".json"), first.record(result).encode())
    suffixes = [suffix for suffix in WRITERS if suffix in formats]
    files = [
        (f"{key}-table", suffix, WRITERS[suffix](t))
        for key, t in tables.items()
        for suffix in suffixes
    ]
    for suffix in {"csv", "xlsx"}.intersection(formats):
        files += [(key, suffix, numbers_file(plot, suffix)) for key, (_view, plot) in plots.items()]
    for done, (name, suffix, writing) in enumerate(files):
        path = Path(f"{stem}-{name}.{suffix}")
        try:
            content = yield from as_subtask(writing, Progress(done, len(files)))
        except InputError as error:
            omissions.append(omission(path.name, error.message))
        else:
            yield from save_task(path, content)
    if omissions:
        yield from save_task(Path(f"{stem}-left-out.txt"), "\n".join([*omissions, ""]).encode())
    drawn = [suffix for suffix in FIGURE_FORMATS if suffix in formats]
    shared, wanted = shared_part(page_changes or {}), plots.values() if drawn else ()
    pages = [edited(view, page, shared) for view, plot in wanted for page in plot.in_full()]
    figures = {Path(f"{stem}-{page.key}.{suffix}"): page for page in pages for suffix in drawn}
    return WrittenData(figures, [*omissions, *missing_fonts(page.page for page in pages)])


def missing_fonts(pages: Iterable[Page]) -> list[str]:
    """A sentence for each font that is asked for, and that this computer lacks."""
    from learnscope.gui.export.figures import font_family

    names = {page.font for page in pages if page.font and not font_family(page)}
    message = _("The font “{name}” is not installed, so the usual one is used.")
    return [message.format(name=name) for name in sorted(names)]


def write_figures(figures: Mapping[Path, EditedPlot]) -> Task[None]:
    """Draw and save each plot in the format of its path. Run this on the GUI thread."""
    from learnscope.gui.export.figures import figure_bytes

    for done, (path, plot) in enumerate(figures.items()):
        yield Progress(done, len(figures))
        save(path, figure_bytes(plot, path.suffix[1:].lower(), plot.page))
