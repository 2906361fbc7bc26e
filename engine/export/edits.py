"""A plot with the user's edits, and keeping those in the project."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from learnscope.engine.core.errors import InputError
from learnscope.engine.core.formatting import listing
from learnscope.engine.core.i18n import _
from learnscope.engine.project.figures import kept_figure, says_the_same
from learnscope.engine.project.page import OWN_KEYS, Page
from learnscope.engine.project.project import Project
from learnscope.engine.results.marks import ColourRole, Mark
from learnscope.engine.results.result import Axis, Plot, Result
from learnscope.engine.settings.base import Changes

_MOST_ZOOM = 1000
_PLAIN_INKS = (ColourRole.TRUTH, ColourRole.DATA, ColourRole.NOISE)


@dataclass(frozen=True, eq=False)
class EditedPlot(Plot):
    """A plot with the edits of `page` made. The page still gives its look and its own size."""

    page: Page = field(kw_only=True)


def page_for(project: Project, plot: Plot) -> Page | None:
    """What the project keeps for this plot of its current tab, if anything."""
    if not project.figures:
        return None
    now = kept_figure(project.tab, plot, Page())
    kept = (each for each in project.figures if each.subject.is_same(now.subject))
    return next((each.page_now(now) for each in kept), None)


def with_page(project: Project, plot: Plot, page: Page) -> Project:
    """Keeping the page for this plot of the current tab."""
    if page == (page_for(project, plot) or Page()):
        return project
    new = kept_figure(project.tab, plot, page)
    others = [each for each in project.figures if not each.subject.is_same(new.subject)]
    return replace(project, figures=(*others, new) if page != Page() else tuple(others))


def with_page_changes(project: Project, result: Result, changes: Changes) -> Project:
    """Keeping a command's changes: all for one figure, and the size and the look for the others."""
    if not changes:
        return project
    parts = {part.key: (plot, part) for plot in result.plots for part in (plot, *plot.in_full())}
    wanted = Page().changed(changes).figure or next(iter(parts), "")
    if wanted and wanted not in parts:
        message = _("This view has no figure “{name}”. It has: {names}.")
        raise InputError(message.format(name=wanted, names=listing([*parts], 20)), "figure")
    for plot, part in parts.values():
        is_wanted = wanted in (plot.key, part.key)
        own = {**changes, "figure": ""} if is_wanted else shared_part(changes)
        page = changed_page(part, page_for(project, part) or Page(), own)
        project = with_page(project, part, page)
    return project


def changed_page(plot: Plot, kept: Page, changes: Changes) -> Page:
    """The page after these changes, which must fit the plot."""
    page = without_misfits(plot, kept).changed(changes)
    check_edits(plot, page)
    return page


def shared_part(changes: Changes) -> Changes:
    """Those that suit any figure: the size, the look, and leaving out titles or captions."""
    page = Page().changed(changes)
    left_out = [key for key in ("title", "caption") if getattr(page, key) == ""]
    return {k: raw for k, raw in changes.items() if k in left_out or k not in (*OWN_KEYS, "figure")}


def edited(project: Project, plot: Plot, changes: Changes | None = None) -> EditedPlot:
    """This plot of the current tab, with the edits that the project keeps, and then these."""
    return on_page(plot, (page_for(project, plot) or Page()).changed(changes or {}))


def on_page(plot: Plot, page: Page) -> EditedPlot:
    """With the page's edits, as far as they fit. An edited plot takes only the page's size."""
    if isinstance(plot, EditedPlot):
        return plot if page is plot.page else replace(plot, page=plot.page.at_size_of(page))
    plot, page = plot.for_export(), without_misfits(plot, page)
    hidden = {name for name in series_of(plot) if is_among(name, page.hide)}
    changes: dict[str, Any] = {
        "title": plot.title if page.title is None else page.title,
        "caption": plot.caption if page.caption is None else page.caption,
        "x": _edited_axis(plot, page, "x"),
        "y": _edited_axis(plot, page, "y"),
        "marks": _shown(plot, plot.marks, hidden),
        "facets": [replace(each, marks=_shown(plot, each.marks, hidden)) for each in plot.facets],
    }
    return EditedPlot(**vars(plot) | changes, page=page)


def check_edits(plot: Plot, page: Page) -> None:
    """Raise `InputError` at the first edit that does not fit the plot."""
    page.check_room()
    for name in "xy":
        _with_range(plot, page, name)
    series = series_of(plot)
    for name in page.hide:
        if not is_among(name, series):
            message = _("This figure has no series “{name}”. It has: {names}.")
            raise InputError(message.format(name=name, names=listing(series, 20) or "–"), "hide")


def without_misfits(plot: Plot, page: Page) -> Page:
    """Without the kept edits that no longer fit: series that are gone, and ends now passed."""
    series = series_of(plot)
    page = page.changed({"hide": [name for name in page.hide if is_among(name, series)]})
    for name in "xy":
        try:
            _with_range(plot, page, name)
        except InputError:
            page = page.changed({f"{name}_min": None, f"{name}_max": None})
    return page


def series_of(plot: Plot) -> list[str]:
    """The names in the exported legend."""
    marks = (mark for panel in plot.for_export().panels for mark in panel.marks)
    return list(dict.fromkeys(mark.label for mark in marks if mark.label))


def is_among(name: str, names: Sequence[str]) -> bool:
    """Whether a series is one of these, in any language."""
    return any(says_the_same(name.strip(), other.strip()) for other in names)


def has_range(plot: Plot, name: str) -> bool:
    """Whether the axis "x" or "y" is a scale that all panels share."""
    is_shared = not any(getattr(facet, name) for facet in plot.facets)
    return plot.has_axes and is_shared and not getattr(plot, name).ticks


def _edited_axis(plot: Plot, page: Page, name: str) -> Axis:
    axis, label = _with_range(plot, page, name), getattr(page, f"{name}_label")
    return axis if label is None else replace(axis, label=label)


def _with_range(plot: Plot, page: Page, name: str) -> Axis:
    axis: Axis = getattr(plot, name)
    ends = {key: getattr(page, key) for key in (f"{name}_min", f"{name}_max")}
    if not (given := [key for key, end in ends.items() if end is not None]):
        return axis
    if not has_range(plot, name):
        raise InputError(_("This axis has no range to set."), given[0])
    own = axis.low, axis.high
    low, high = (old if new is None else new for new, old in zip(ends.values(), own, strict=True))
    if axis.log and min(low, high) <= 0:
        raise InputError(_("A logarithmic axis must stay above 0."), given[0 if low <= 0 else -1])
    if high <= low:
        raise InputError(_("The axis must start below its end."), given[-1])
    scale = math.log if axis.log else float
    ratio = (scale(high) - scale(low)) / (scale(axis.high) - scale(axis.low))
    if not 1 / _MOST_ZOOM <= ratio <= _MOST_ZOOM:
        message = _("A range can be at most {most:,} times as wide or as narrow as the plot’s own.")
        raise InputError(message.format(most=_MOST_ZOOM), given[-1])
    return replace(axis, low=low, high=high)


def _shown(plot: Plot, marks: Sequence[Mark], hidden: set[str]) -> Sequence[Mark]:
    """An unnamed mark, such as a curve's error bars, goes with the series of its colour."""
    if not hidden:
        return marks
    named = [mark for panel in plot.panels for mark in panel.marks if mark.label]
    staying = {mark.colour for mark in named if mark.label not in hidden}
    gone = {mark.colour for mark in named} - staying - {*_PLAIN_INKS}
    return [m for m in marks if (m.label not in hidden if m.label else m.colour not in gone)]
