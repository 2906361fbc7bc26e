"""What goes into a report."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, NamedTuple

from engine.errors import InputError
from engine.fields import Flag, Names, Offer, Text
from engine.formatting import is_text, readable, readable_rows, shortened
from engine.i18n import N_, _
from engine.progress import Stage, answer
from engine.project import Project, shown_setting
from engine.results import Plot, Result, Table
from engine.settings import Settings
from engine.studies import STUDIES

REPORT_FORMATS = {"html": "HTML", "pdf": "PDF"}
_MOST_ROWS = 60
_MOST_COLUMNS = 12
_LONGEST_SETTING = 300


class Outline(Settings):
    title: Annotated[str, Text(N_("Title"))] = ""
    author: Annotated[str, Text(N_("Your name"))] = ""
    remarks: Annotated[str, Text(N_("Remarks"), help=N_("Your answers or comments."))] = ""
    tabs: Annotated[
        tuple[str, ...],
        Names(
            N_("Tabs"),
            options={name: entry.title for name, entry in STUDIES.items()},
            help=N_("The tabs to report. With none, it is the current one."),
        ),
    ] = ()
    every_view: Annotated[bool, Flag(N_("Every view of each tab"))] = False


class Sheet(NamedTuple):
    """A table as text. `left` says which of its columns align to the left."""

    title: str
    heads: list[str]
    left: list[bool]
    rows: list[tuple[str, ...]]
    remark: str


@dataclass(frozen=True)
class Chapter:
    title: str
    values: list[tuple[str, str]]
    notes: list[str]
    plots: list[Plot]
    sheets: list[Sheet]
    settings: list[tuple[str, str]]


def chapters(project: Project, outline: Outline) -> Stage[list[Chapter]]:
    written = []
    for tab in [project.on(name) for name in STUDIES if name in outline.tabs] or [project]:
        results = []
        for view in [tab, *(tab.views() if outline.every_view else ())]:
            try:
                results.append((yield from answer(view.run())))
            except InputError as error:
                raise InputError(f"{_(STUDIES[tab.study_id].title)}: {error}") from None
        written.append(_chapter(tab, results))
    return written


def _chapter(tab: Project, results: Sequence[Result]) -> Chapter:
    values = [value for value in results[0].values if value.headline]
    tables = {table.key: table for result in results for table in result.tables}
    notes = [note.text for result in results for note in result.notes]
    credit = getattr(tab.data, "credit", "") if tab.study.uses_data else ""
    return Chapter(
        _(STUDIES[tab.study_id].title),
        [(value.label, readable(value.value, max(value.digits, 4))) for value in values],
        list(
            dict.fromkeys(
                filter(None, [*notes, credit and _("Data: {credit}").format(credit=credit)])
            )
        ),
        list({plot.key: plot for result in results for plot in result.plots}.values()),
        [_sheet(table) for table in tables.values() if len(table)],
        _settings(tab.bare()),
    )


def _sheet(table: Table) -> Sheet:
    columns = [replace(c, cells=c.cells[:_MOST_ROWS]) for c in table.columns[:_MOST_COLUMNS]]
    is_cut = len(table) > _MOST_ROWS or len(table.columns) > _MOST_COLUMNS
    remark = _("Cut short. Export the table for all {rows:,} rows and {columns:,} columns.")
    return Sheet(
        table.title,
        [column.label for column in columns],
        list(map(is_text, columns)),
        readable_rows(replace(table, columns=columns)),
        remark.format(rows=len(table), columns=len(table.columns)) * is_cut,
    )


def _settings(tab: Project) -> list[tuple[str, str]]:
    """Those that bear on the result, with what any automatic ones came to."""
    offers, listed = tab.offers(), []
    for key, kind, value in tab.walk():
        offer = offers.get(key, Offer())
        if isinstance(kind, Names) and offer.options:
            value = tuple(name for name in value if name in offer.options)
        shown = shown_setting(kind, value or offer.automatic or value)
        if shown and (key == "seed" or not offer.hidden):
            listed.append((_(kind.label), shortened(shown, _LONGEST_SETTING)))
    return listed
