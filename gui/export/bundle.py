"""A whole tab as a folder of files."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from learnscope.engine.core.errors import InputError
from learnscope.engine.export.numbers import plot_table
from learnscope.engine.export.page import FIGURE_FORMATS, Page
from learnscope.engine.export.tables import WRITERS
from learnscope.engine.export.views import omission, run_views
from learnscope.engine.project.project import Project
from learnscope.engine.results.result import Plot
from learnscope.engine.runtime.progress import Progress, Task, as_subtask
from learnscope.gui.export.files import make_folder, save, save_task


class WrittenData(NamedTuple):
    """What `write_data` leaves: `figures` for the GUI thread to draw, and what it left out."""

    figures: dict[Path, Plot]
    omissions: list[str]


def write_data(
    project: Project, views: Sequence[Project], folder: Path, formats: Collection[str]
) -> Task[WrittenData]:
    """Run each view, and write its tables, its plots' numbers and a record of the settings.

    What cannot be run, or does not fit a format, is left out, and a text file says why.
    """
    results, omissions = yield from run_views([project, *views])
    if not results:
        raise InputError(" ".join(omissions))
    plots = {plot.key: plot for _view, result in results for plot in result.plots}
    tables = {t.key.replace("_", "-"): t for _view, result in results for t in result.tables}
    make_folder(folder)
    stem, (first, result) = folder / project.study_id, results[0]
    yield from save_task(stem.with_suffix(".json"), first.record(result).encode())
    suffixes = [suffix for suffix in WRITERS if suffix in formats]
    files = [(f"{key}-table", suffix, t) for key, t in tables.items() for suffix in suffixes]
    for suffix in {"csv", "xlsx"}.intersection(formats):
        files += [(key, suffix, plot_table(plot)) for key, plot in plots.items()]
    for done, (name, suffix, table) in enumerate(files):
        path = Path(f"{stem}-{name}.{suffix}")
        try:
            content = yield from as_subtask(WRITERS[suffix](table), Progress(done, len(files)))
        except InputError as error:
            omissions.append(omission(path.name, error.message))
        else:
            yield from save_task(path, content)
    if omissions:
        yield from save_task(Path(f"{stem}-left-out.txt"), "\n".join([*omissions, ""]).encode())
    drawn = [suffix for suffix in FIGURE_FORMATS if suffix in formats]
    pages = [page for plot in plots.values() for page in plot.in_full()] if drawn else []
    figures = {Path(f"{stem}-{page.key}.{suffix}"): page for page in pages for suffix in drawn}
    return WrittenData(figures, omissions)


def write_figures(figures: Mapping[Path, Plot], page: Page) -> Task[None]:
    """Draw and save each plot in the format of its path. Run this on the GUI thread."""
    from learnscope.gui.export.figures import figure_bytes

    for done, (path, plot) in enumerate(figures.items()):
        yield Progress(done, len(figures))
        save(path, figure_bytes(plot, path.suffix[1:].lower(), page))
