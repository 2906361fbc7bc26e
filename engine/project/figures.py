"""The edits that a project keeps for a figure, with what the figure showed when they were made."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from learnscope.engine.core.i18n import translations
from learnscope.engine.project.page import Page
from learnscope.engine.project.tab import Tab
from learnscope.engine.results.result import Plot

_NUMBER = re.compile(r"(?<![\w.])\d+(?:\.\d+)?")


class Subject(NamedTuple):
    """The quantities that a figure shows. Edits hold only while they are the same."""

    study: str
    figure: str
    data: str
    response: str
    axes: tuple[str, ...]

    def is_same(self, other: "Subject") -> bool:
        """Whether they differ in nothing but the language of their labels."""
        return (
            self._replace(axes=()) == other._replace(axes=())
            and len(self.axes) == len(other.axes)
            and all(map(says_the_same, self.axes, other.axes))
        )


@dataclass(frozen=True)
class KeptFigure:
    """`model` is the id of the model that was shown, and `words` the plot's title and caption."""

    subject: Subject
    model: str
    words: str
    page: Page

    def page_now(self, now: "KeptFigure") -> Page:
        """Without a title or caption that was written for another model, or quotes an old value."""
        gone = set(_NUMBER.findall(self.words)) - set(_NUMBER.findall(now.words))
        texts = {"title": self.page.title, "caption": self.page.caption}
        stale = [
            key
            for key, text in texts.items()
            if text and (self.model != now.model or gone.intersection(_NUMBER.findall(text)))
        ]
        return self.page.changed(dict.fromkeys(stale))


def kept_figure(tab: Tab, plot: Plot, page: Page) -> KeptFigure:
    """The page, as made for this plot of the tab's result."""
    fitting = tab.with_upstream[-1]
    data, model = fitting.data, fitting.study.options().get("model")
    about = (data.id, data.response_name) if fitting.study.uses_data else ("", "")
    own_axes = [facet.title for facet in plot.facets if facet.x or facet.y]
    subject = Subject(tab.id, plot.key, *about, (plot.x.label, plot.y.label, *own_axes))
    return KeptFigure(subject, model.id if model else "", f"{plot.title} {plot.caption}", page)


def says_the_same(first: str, second: str) -> bool:
    """Whether two labels are one, or one is the other's translation."""
    return first == second or first in translations(second) or second in translations(first)
