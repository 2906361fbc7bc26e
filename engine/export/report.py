"""What goes into a report."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, NamedTuple, TypeVar

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.formatting import shortened
from learnscope.engine.core.i18n import N_, _
from learnscope.engine.export.views import run_views
from learnscope.engine.project.project import Project
from learnscope.engine.results.display import is_text, readable_rows
from learnscope.engine.results.result import Plot, Result, Table
from learnscope.engine.runtime.progress import Task
from learnscope.engine.settings.base import Settings
from learnscope.engine.settings.fields import ControlState, Flag, Names, Text
from learnscope.engine.studies.registry import STUDIES

T = TypeVar("T")

REPORT_FORMATS = {"html": "HTML", "pdf": "PDF"}
_MOST_ROWS = 60
_MOST_NAMED_ROWS = 250
_MOST_COLUMNS = 12
_LONGEST_SETTING = 300


class ReportOptions(Settings):
    """A report's heading, and which tabs and views it covers."""

    title: Annotated[str, Text(N_("Title"))] = ""
    author: Annotated[str, Text(N_("Your name"))] = ""
    remarks: Annotated[str, Text(N_("Remarks"), help=N_("Your answers or comments."))] = ""
    tabs: Annotated[
        tuple[str, ...],
        Names(
            N_("Tabs"),
            options={name: entry.title for name, entry in STUDIES.items()},
            help=N_(
                "The tabs to report. With none: this one, any leaderboard, and the model in use."
            ),
        ),
    ] = ()
    every_view: Annotated[bool, Flag(N_("Every view of each tab"))] = False


class TextTable(NamedTuple):
    """A table as text. `left` says which of its columns align to the left."""

    title: str
    heads: list[str]
    left: list[bool]
    rows: list[tuple[str, ...]]
    remark: str


@dataclass(frozen=True)
class Chapter:
    """One tab's part of a report. `values` and `settings` are pairs of a label and a text."""

    title: str
    values: list[tuple[str, str]]
    omissions: list[str]
    notes: list[str]
    plots: list[Plot]
    sheets: list[TextTable]
    settings: list[tuple[str, str]]


def chapters(project: Project, outline: ReportOptions) -> Task[list[Chapter]]:
    """Run each tab of the report. A view that fails is left out with the reason; not all may."""
    written, has_result = [], False
    wanted, leaderboard = outline.tabs or usual_tabs(project), _leaderboard(project)
    for tab in [project.on(name) for name in STUDIES if name in wanted]:
        others = tab.views() if outline.every_view else []
        if leaderboard and leaderboard.study_id == tab.study_id:
            others.insert(0, leaderboard)
        ran, omissions = yield from run_views([tab, *others])
        views, results = [view for view, _result in ran], [result for _view, result in ran]
        written.append(_chapter(views or [tab], results, omissions))
        has_result |= bool(ran)
    if not has_result:
        raise InputError(" ".join(omissions_of(written)))
    return written


def usual_tabs(project: Project) -> tuple[str, ...]:
    """The current tab. Once models have been compared, also the leaderboard and the one in use."""
    tabs = {project.study_id}
    if project.study.uses_data and (leaderboard := _leaderboard(project)):
        tabs.add(leaderboard.study_id)
        shown = project.tab.with_upstream[-1].id
        if shown != leaderboard.study_id and STUDIES[shown].upstream_title:
            tabs.add(shown)
        elif "regression" in project.studies:
            tabs.add("regression")
    return tuple(name for name in STUDIES if name in tabs)


def _leaderboard(project: Project) -> Project | None:
    """The comparison of models on the chosen table, if the user has set one up."""
    if "resampling" not in project.studies or not project.source_id:
        return None
    tab = project.on("resampling")
    is_set_up = tab.study.view == "compare" or bool(tab.flat()["rivals"])
    return tab.changed({"view": "compare"}) if is_set_up and tab.chosen.is_table else None


def omissions_of(written: Sequence[Chapter]) -> list[str]:
    """What the chapters had to leave out, and why."""
    return [text for chapter in written for text in chapter.omissions]


def _chapter(views: Sequence[Project], results: Sequence[Result], omissions: list[str]) -> Chapter:
    """Where views share a value, a plot or a table, it is taken from the first."""
    tab = views[0]
    values = _first_by_key((v.key, v) for result in results for v in result.values if v.headline)
    plots = _first_by_key((plot.key, plot) for result in results for plot in result.plots)
    tables = _first_by_key((table.key, table) for result in results for table in result.tables)
    notes = _first_by_key((text, text) for result in results for text in result.printed_notes)
    if tab.study.uses_data and (credit := getattr(tab.data, "credit", "")):
        notes.append(_("Data: {credit}").format(credit=_(credit)))
    return Chapter(
        _(STUDIES[tab.study_id].title),
        [(value.label, value.text) for value in values],
        omissions,
        notes,
        [page for plot in plots for page in plot.in_full()],
        [_sheet(table) for table in tables if len(table)],
        _first_by_key(setting for view in views for setting in shown_settings(view.bare())),
    )


def _first_by_key(keyed: Iterable[tuple[str, T]]) -> list[T]:
    firsts: dict[str, T] = {}
    for key, each in keyed:
        firsts.setdefault(key, each)
    return list(firsts.values())


def _sheet(table: Table) -> TextTable:
    """Rows with names, such as coefficients, are results, so more are kept than of a listing."""
    most = _MOST_NAMED_ROWS if is_text(table.columns[0]) else _MOST_ROWS
    columns = [replace(c, cells=c.cells[:most]) for c in table.columns[:_MOST_COLUMNS]]
    is_cut = len(table) > most or len(table.columns) > _MOST_COLUMNS
    remark = _("Cut short. Export the table for all {rows:,} rows and {columns:,} columns.")
    return TextTable(
        table.title,
        [column.label for column in columns],
        list(map(is_text, columns)),
        readable_rows(replace(table, columns=columns)),
        remark.format(rows=len(table), columns=len(table.columns)) * is_cut,
    )


def shown_settings(tab: Project) -> Iterator[tuple[str, tuple[str, str]]]:
    """The label and the value of those that bear on the result, by key."""
    states, texts = tab.control_states(), tab.shown_settings()
    for key, kind, _value in tab.walk():
        is_hidden = key != "seed" and states.get(key, ControlState()).hidden
        if (shown := texts[key]) and not is_hidden:
            yield key, (_(kind.label), shortened(shown, _LONGEST_SETTING))
