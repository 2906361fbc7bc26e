"""A plot with room for only some predictors is exported as several figures."""

from collections.abc import Callable
from dataclasses import replace

from learnscope.engine.core.i18n import _
from learnscope.engine.results.result import Plot

MOST_PAGES = 30


def pages_of(draw: Callable[[slice], Plot], count: int, per_page: int) -> list[Plot]:
    """One figure for each run of `per_page` of `count` things. The first keeps its key."""
    firsts = range(0, count, per_page)
    pages = [draw(slice(first, first + per_page)) for first in firsts[:MOST_PAGES]]
    if len(pages) < len(firsts):
        limit = _("Figures stop here. The plot’s exported numbers hold all {count:,}.")
        pages[-1] = replace(pages[-1], caption=f"{pages[-1].caption} {limit.format(count=count)}")
    return [
        replace(page, key=f"{page.key}-{number}") if number > 1 else page
        for number, page in enumerate(pages, 1)
    ]
