"""The parts of a report, and the chapters that show whole tabs."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Annotated, Literal, NamedTuple, Self, TypeVar

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.formatting import shortened
from learnscope.engine.core.i18n import N_, _
from learnscope.engine.export.edits import edited
from learnscope.engine.export.views import run_views
from learnscope.engine.project.outline import Outline
from learnscope.engine.project.project import Project
from learnscope.engine.results.display import is_text, readable_rows
from learnscope.engine.results.result import Plot, Result, Table
from learnscope.engine.runtime.progress import Task
from learnscope.engine.settings.base import Settings
from learnscope.engine.settings.fields import ControlState, Flag, Names, Text
from learnscope.engine.studies.registry import STUDIES

T = TypeVar("T")

REPORT_FORMATS = {"html": "HTML", "pdf": "PDF"}
MOST_NAMED_ROWS = 250
_LONGEST_WHOLE_LISTING = 30
_ROWS_OF_A_CUT_LISTING = 5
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
                "The tabs to report. With none: the project’s own report, or else this tab, "
                "any leaderboard, and the model in use."
            ),
        ),
    ] = ()
    every_view: Annotated[bool, Flag(N_("Every view of each tab"))] = False

    @classmethod
    def of(cls, outline: Outline[Project]) -> Self:
        """With the heading that a project keeps."""
        return cls(title=outline.title, author=outline.author, remarks=outline.remarks)


class Passage(NamedTuple):
    """A paragraph of plain text, or with `svg` a formula."""

    text: str
    role: Literal["body", "heading", "quiet", "right", "wrong"] = "body"
    svg: str = ""


class TextTable(NamedTuple):
    """A table as text. `left` says which of its columns align to the left."""

    title: str
    heads: list[str]
    left: list[bool]
    rows: list[tuple[str, ...]]
    remark: str


@dataclass(frozen=True)
class Chapter:
    """A tab, an item or a lesson in a report. Any part may be empty, even the title.

    `values` and `settings` are pairs of a label and a text. `caption` says where an item came
    from, and `runs` are the views that a tab's chapter shows.
    """

    title: str
    values: Sequence[tuple[str, str]] = ()
    omissions: Sequence[str] = ()
    notes: Sequence[str] = ()
    plots: Sequence[Plot] = ()
    sheets: Sequence[TextTable] = ()
    settings: Sequence[tuple[str, str]] = ()
    _: KW_ONLY
    passages: Sequence[Passage] = ()
    caption: str = ""
    settings_title: str = ""
    starts_page: bool = False
    runs: Sequence[tuple[Project, Result]] = ()


class LessonAnswers(NamedTuple):
    """A lesson's title, and the work that gives its questions and answers."""

    title: str
    chapters: Callable[[], Task[list[Chapter]]]


def chapters(project: Project, outline: ReportOptions) -> Task[list[Chapter]]:
    """Run each tab of the report. A view that fails is left out with the reason; not all may."""
    written, has_result = [], False
    wanted, leaderboard = outline.tabs or usual_tabs(project), _leaderboard(project)
    for tab in [project.on(name) for name in STUDIES if name in wanted]:
        others = tab.views() if outline.every_view else []
        if leaderboard and leaderboard.study_id == tab.study_id:
            others.insert(0, leaderboard)
        ran, omissions = yield from run_views([tab, *others])
        written.append(_chapter(tab, ran, omissions))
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


def headline_of(results: Sequence[Result]) -> list[tuple[str, str]]:
    values = _first_by_key((v.key, v) for result in results for v in result.values if v.headline)
    return [(value.label, value.text) for value in values]


def notes_of(tab: Project, results: Sequence[Result]) -> list[str]:
    """The notes that suit a page, with the credit for the data."""
    notes = _first_by_key((text, text) for result in results for text in result.printed_notes)
    credit = getattr(tab.data, "credit", "") if tab.study.uses_data else ""
    if credit and not any(_(credit) in text for text in notes):
        notes.append(_("Data: {credit}").format(credit=_(credit)))
    return notes


def warnings_of(result: Result, earlier: Sequence[str] = ()) -> list[str]:
    """The notes that change the answer, after any `earlier` ones, and each once."""
    own = (note.text for note in result.notes if note.is_warning and not note.screen_only)
    return list(dict.fromkeys([*earlier, *own]))


def _chapter(tab: Project, runs: Sequence[tuple[Project, Result]], omissions: list[str]) -> Chapter:
    """Where views share a value, a plot or a table, it is taken from the first."""
    views, results = [view for view, _result in runs] or [tab], [result for _view, result in runs]
    plots = _first_by_key((p.key, (view, p)) for view, result in runs for p in result.plots)
    tables = _first_by_key((table.key, table) for result in results for table in result.tables)
    return Chapter(
        _(STUDIES[tab.study_id].title),
        headline_of(results),
        omissions,
        notes_of(tab, results),
        [edited(view, page) for view, plot in plots for page in plot.in_full()],
        [text_table(table, _rows_worth_showing(table)) for table in tables if len(table)],
        _first_by_key(setting for view in views for setting in shown_settings(view.bare())),
        settings_title=_("Settings"),
        runs=runs,
    )


def _first_by_key(keyed: Iterable[tuple[str, T]]) -> list[T]:
    firsts: dict[str, T] = {}
    for key, each in keyed:
        firsts.setdefault(key, each)
    return list(firsts.values())


def _rows_worth_showing(table: Table) -> int:
    """Rows with names, such as coefficients, are results. A long listing only needs a sample."""
    is_whole = is_text(table.columns[0]) or len(table) <= _LONGEST_WHOLE_LISTING
    return MOST_NAMED_ROWS if is_whole else _ROWS_OF_A_CUT_LISTING


def text_table(table: Table, most: int) -> TextTable:
    """With at most `most` rows, and a remark if that or its width cuts it."""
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
