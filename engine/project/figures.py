"""The edits that a project keeps for a figure, with what the figure showed when they were made."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from learnscope.engine.core.i18n import language, translations
from learnscope.engine.project.page import Page
from learnscope.engine.project.tab import Tab
from learnscope.engine.results.result import Plot

_NUMBER = re.compile(r"(?<![\w.])\d+(?:[.,]\d+)*")


class Subject(NamedTuple):
    """The quantities that a figure shows. Edits hold only while they are the same."""

    study: str
    figure: str
    data: str
    response: str
    """Its name, with any positive class that was chosen."""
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
    """`model` is the id of the model that was shown.

    `words` is the plot's own title with its caption on a second line, in `language`.
    """

    subject: Subject
    model: str
    words: str
    page: Page
    language: str = ""

    def page_now(self, now: "KeptFigure") -> Page:
        """Without words that were written for another heading, or that quote an old value."""
        gone = set(_NUMBER.findall(self.words)) - set(_NUMBER.findall(now.words))
        stale = [
            key
            for key in ("title", "caption", "x_label", "y_label")
            if (text := getattr(self.page, key))
            and (
                gone.intersection(_NUMBER.findall(text))
                or (key in ("title", "caption") and not self._has_heading_of(now))
            )
        ]
        return self.page.changed(dict.fromkeys(stale))

    def _has_heading_of(self, other: "KeptFigure") -> bool:
        """Whether the model is the same, and the plot's own title but for its numbers."""
        titles = {_NUMBER.sub("0", each.words.partition("\n")[0]) for each in (self, other)}
        return self.model == other.model and (len(titles) == 1 or self.language != other.language)


def kept_figure(tab: Tab, plot: Plot, page: Page) -> KeptFigure:
    """The page, as made for this plot of the tab's result."""
    fitting = tab.with_upstream[-1]
    data, model = fitting.data, fitting.study.options().get("model")
    response = "=".join(filter(None, [data.response_name, getattr(data, "positive", "")]))
    about = (data.id, response) if fitting.study.uses_data else ("", "")
    own_axes = [facet.title for facet in plot.facets if facet.x or facet.y]
    subject = Subject(tab.id, plot.key, *about, (plot.x.label, plot.y.label, *own_axes))
    words = f"{plot.title}\n{plot.caption}"
    return KeptFigure(subject, model.id if model else "", words, page, language())


def says_the_same(first: str, second: str) -> bool:
    """Whether two labels are one, or one is the other's translation."""
    return first == second or first in translations(second) or second in translations(first)
