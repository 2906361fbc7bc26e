"""A study's figure, which loads Qt only when it is drawn."""

from typing import Any

import pandas as pd

from learnscope._arguments import FilePath, file_path
from learnscope._host import host_state_kept
from learnscope.engine.core.errors import InputError
from learnscope.engine.core.i18n import _
from learnscope.engine.export.edits import changed_page
from learnscope.engine.export.numbers import plot_table
from learnscope.engine.export.page import FIGURE_FORMATS, Page
from learnscope.engine.export.tables import data_frame
from learnscope.engine.results.result import Plot

_NOTEBOOK_PAGE = Page(dpi=110)


class StudyFigure:
    """One plot of a result. It shows itself in a notebook, and needs no display."""

    def __init__(self, plot: Plot, page: Page | None = None) -> None:
        self._plot, self._page = plot, page or Page()

    @property
    def title(self) -> str:
        """The heading above the plot."""
        return self._plot.title

    @property
    def data(self) -> pd.DataFrame:
        """The numbers that it draws, with a row for each point."""
        with host_state_kept():
            return data_frame(plot_table(self._plot))

    def save(self, path: FilePath, **page: Any) -> None:
        """Write a .png, .svg or .pdf file, with any edits that a saved project keeps for it.

        Args:
            path: The file, whose suffix gives the format.
            **page: The command line's `page.` settings: `size` ("column", "page" or "slide"),
                `width` and `height` in millimetres, `dpi`, `font`, `font_size`, `colours`,
                `background`, `legend`, `title`, `caption`, `x_label`, `y_label`, `x_min`, `x_max`,
                `y_min`, `y_max` and `hide`. An empty text leaves a title or a label out.

        Raises:
            InputError: If a setting is unknown, or does not fit the figure.
        """
        file = file_path(path)
        if (suffix := file.suffix[1:].lower()) not in FIGURE_FORMATS:
            message = _("There is no format “{name}”. There are: {names}.")
            raise InputError(message.format(name=suffix, names=", ".join(FIGURE_FORMATS)))
        content = self._drawn(suffix, changed_page(self._plot, self._page, page))

        from learnscope.gui.export.files import save

        save(file, content)

    def _drawn(self, suffix: str, page: Page) -> bytes:
        with host_state_kept():
            from learnscope.gui.cli.embedded import embedded_figure

            return embedded_figure(self._plot, suffix, page)

    def _repr_png_(self) -> bytes:
        return self._drawn("png", self._page.at_size_of(_NOTEBOOK_PAGE))

    def __repr__(self) -> str:
        return f"<StudyFigure {self.title!r}>"
