"""A whole report: the items that the user picked, or else a summary and whole tabs."""

from collections.abc import Sequence
from dataclasses import replace

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.data.source import Source
from learnscope.engine.export.report import Chapter, ReportOptions, chapters
from learnscope.engine.export.report_items import item_chapters
from learnscope.engine.export.report_summary import data_chapter, estimate_chapters, summarised
from learnscope.engine.export.views import omission
from learnscope.engine.project.project import Project
from learnscope.engine.results.result import Result
from learnscope.engine.runtime.progress import Task, final_result


def contents(project: Project, options: ReportOptions) -> Task[list[Chapter]]:
    """Asking for tabs, or for every view, passes the project's own items over."""
    if project.outline.items and not (options.tabs or options.every_view):
        return (yield from item_chapters(project.outline.items))
    tabs = yield from chapters(project, options)
    summary = yield from _summary([run for chapter in tabs for run in chapter.runs[:1]])
    # Of several tabs each starts a page, unless that would leave the title alone on the first.
    flowing = 1 if len(tabs) == 1 or not summary else 0
    return [*summary, *(replace(tab, starts_page=k >= flowing) for k, tab in enumerate(tabs))]


def _summary(runs: Sequence[tuple[Project, Result]]) -> Task[list[Chapter]]:
    """Each source of data once, followed by the estimate of each model on it."""
    tabs: list[Project] = []
    for view, _result in runs:
        if (tab := summarised(view)) and not any(map(tab.runs_as, tabs)):
            tabs.append(tab)
    sources: dict[str, Source] = {tab.data.id: tab.data for tab in tabs}
    written = []
    for name, data in sources.items():
        written.append(data_chapter(data))
        for tab in (tab for tab in tabs if tab.data.id == name):
            known = next((result for view, result in runs if view.runs_as(tab)), None)
            try:
                result = known or (yield from final_result(tab.run()))
            except InputError as error:
                # The tabs that were asked for are all there, so this is no cause for alarm.
                written.append(Chapter("", notes=[omission(_("Honest estimate"), error.message)]))
            else:
                written += estimate_chapters(tab, result, [note.text for note in tab.model_notes])
    return written
