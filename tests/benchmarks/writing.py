"""Exports, reports and projects."""

import io
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from learnscope.engine.data.table_source import TableSource
from learnscope.engine.data.tables.table import DataTable, Variable
from learnscope.engine.export.page import FIGURE_FORMATS, Page
from learnscope.engine.export.report import REPORT_FORMATS, ReportOptions
from learnscope.engine.export.report_contents import contents
from learnscope.engine.export.tables import WRITERS
from learnscope.engine.project.project import Project
from learnscope.engine.project.saving.packing import project_bytes
from learnscope.engine.project.saving.unpacking import open_project
from learnscope.engine.results.result import Column, Table
from learnscope.engine.runtime.progress import final_result, run_to_end
from learnscope.engine.studies.registry import STUDIES
from learnscope.gui.export.figures import figure_bytes
from learnscope.gui.export.files import save
from learnscope.gui.export.report.writing import write_report
from learnscope.gui.style.start import start_qt
from tests.benchmarks.measure import faster, seconds, under


def rows():
    start_qt(with_display=True)
    with tempfile.TemporaryDirectory() as folder:
        yield table("csv", 200_000, "`to_csv`", lambda frame: frame.to_csv(index=False))
        yield table("xlsx", 20_000, "`to_excel`", lambda frame: frame.to_excel(io.BytesIO()))
        yield from projects(Path(folder, "large.learnscope"))
        yield from figures()
        yield from reports(Path(folder))


def frame_of(count):
    rng = np.random.default_rng(1)
    return pd.DataFrame({f"x{k}": rng.normal(size=count).round(4) for k in range(10)})


def table(suffix, count, peer_name, peer):
    frame = frame_of(count)
    ours = Table("t", "T", [Column(key, key, frame[key].to_numpy()) for key in frame])
    times = seconds(lambda: run_to_end(WRITERS[suffix](ours)), 1), seconds(partial(peer, frame), 1)
    return faster(f"Exporting {count:,} × 10 as {suffix.upper()}", times[0], peer_name, times[1], 1)


def projects(path):
    frame = frame_of(10**6)
    table = DataTable(tuple(Variable(key, frame[key].to_numpy()) for key in frame))
    project = Project("data").opened(TableSource(id="large", title="large", table=table))
    saving = seconds(lambda: save(path, project_bytes(project)), 3)
    yield under("Saving a project with 10⁶ × 10", saving * 1e3, 1000, "ms")
    yield under("Opening it", seconds(lambda: run_to_end(open_project(path)), 3) * 1e3, 1000, "ms")


def figures():
    plots = [
        plot for name in STUDIES for plot in run_to_end(final_result(Project(name).run())).plots
    ]
    for suffix, title in FIGURE_FORMATS.items():
        slowest = max(seconds(partial(figure_bytes, plot, suffix, Page()), 1) for plot in plots)
        yield under(f"The slowest opening figure as {title}", slowest * 1e3, 1000, "ms")


def reports(folder):
    outline = ReportOptions(tabs=tuple(STUDIES))

    def write(path):
        run_to_end(write_report(path, outline, run_to_end(contents(Project(), outline))))

    for suffix, title in REPORT_FORMATS.items():
        spent = seconds(partial(write, folder / f"report.{suffix}"), 1)
        yield under(f"A report of all seven tabs as {title}", spent * 1e3, 3000, "ms")
