"""A whole tab as a folder of files."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from engine.progress import Progress, Stage, answer, reporting
from engine.project import Project
from engine.results import Plot, Table
from gui.export.files import make_folder, save
from gui.export.numbers import numbers_of
from gui.export.page import FIGURE_FORMATS, Page
from gui.export.tables import WRITERS, write_table


def write_data(
    project: Project, views: Sequence[Project], folder: Path, formats: Collection[str]
) -> Stage[dict[Path, Plot]]:
    """Run each view, and write its tables, its plots' numbers and a record of the settings.

    Returns the figures that remain to be drawn, which only the GUI thread may do.
    """
    make_folder(folder)
    result = yield from answer(project.run())
    plots: dict[str, Plot] = {}
    tables: dict[str, Table] = {}
    for view in views:
        shown = result if view == project else (yield from answer(view.run()))
        plots |= {plot.key: plot for plot in shown.plots}
        tables |= {table.key.replace("_", "-"): table for table in shown.tables}
    stem = folder / project.study_id
    save(stem.with_suffix(".json"), project.record(result).encode())
    suffixes = [suffix for suffix in WRITERS if suffix in formats]
    files = [
        (f"{key}-table.{suffix}", table) for key, table in tables.items() for suffix in suffixes
    ]
    for suffix in {"csv", "xlsx"}.intersection(formats):
        files += [(f"{key}.{suffix}", numbers_of(plot)) for key, plot in plots.items()]
    for done, (name, table) in enumerate(files):
        yield from reporting(write_table(Path(f"{stem}-{name}"), table), Progress(done, len(files)))
    drawn = [suffix for suffix in FIGURE_FORMATS if suffix in formats]
    return {Path(f"{stem}-{key}.{suffix}"): plot for key, plot in plots.items() for suffix in drawn}


def write_figures(figures: Mapping[Path, Plot], page: Page) -> Stage[None]:
    from gui.export.figures import figure_bytes

    for done, (path, plot) in enumerate(figures.items()):
        yield Progress(done, len(figures))
        save(path, figure_bytes(plot, path.suffix[1:].lower(), page))
